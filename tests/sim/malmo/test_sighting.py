import math

import pytest

from simcraft_sim.backend import SEES_BLOCK, SEES_ENTITY, SEES_NOTHING
from simcraft_sim.blocks import state_of
from simcraft_sim.entity_kinds import FIREBALL, GHAST, ITEM, MINECART, PLAYER
from simcraft_sim.item_kinds import ITEM_KINDS
from simcraft_sim.mission import elements as xml
from simcraft_sim.profile import Profile
from tests.game import INVENTORY, NEARBY, Game, block, carrying, fireball, item, mission, mounted_ghast, place

RAY = xml.ObservationFromRay()


def listed(game):
    return game.senses["entities"][: game.senses["entity_count"]]


def test_each_range_lists_the_agent_and_what_is_strictly_inside_it():
    ranges = xml.ObservationFromNearbyEntities((xml.Range("close", 3, 3, 3), xml.Range("far", 3.1, 3, 20)))
    seen = listed(Game(mission([item("apple", 3, 4, 0)], ranges, set_up=[mounted_ghast((0.5, 5, 12.5))])))
    assert sorted(seen[["vicinity", "kind", "life"]].tolist()) == [
        (0, PLAYER, 20),
        (1, PLAYER, 20),
        (1, ITEM, 0),
        (1, MINECART, 0),
        (1, GHAST, 10),
    ]
    (apple,) = seen[seen["kind"] == ITEM]
    assert (place(apple).tolist(), apple["stack"].item()) == ([3.5, 4.5, 0.5], (ITEM_KINDS["apple"], 1))


def test_a_drawn_entity_has_its_exact_place_angles_and_velocity():
    seen = listed(Game(mission([xml.DrawEntity(2.25, 9.5, -3, "Ghast", 45, 10, 0.5, 0, -0.25)], NEARBY)))
    fields = ["x", "y", "z", "yaw", "pitch", "vx", "vy", "vz"]
    assert seen[seen["kind"] == GHAST][fields].tolist() == [(2.25, 9.5, -3, 45, 10, 0.5, 0, -0.25)]


@pytest.mark.parametrize(("late", "z"), [(False, 1.95), (True, 1)])
def test_a_lagging_client_has_entities_where_they_were_a_tick_ago(late, z):
    described = mission([], NEARBY, set_up=[fireball((0, 20, 0), (0, 0, 1))])
    game = Game(described, ticks=2, timing=Profile(late_stats=late))
    game.step()
    assert listed(game)[listed(game)["kind"] == FIREBALL]["z"].tolist() == pytest.approx([z])


@pytest.mark.parametrize(("z", "in_range"), [(4, True), (6, False), (50, False)])
def test_the_ray_reports_the_point_on_a_block_through_liquid(z, in_range):
    (sight,) = Game(mission([block("water", 0, 5, 2), block("wool", 0, 5, z, colour="RED")], RAY)).senses["sight"]
    assert sight[["sees", "state", "in_range"]].item() == (SEES_BLOCK, state_of("wool", colour="RED"), in_range)
    assert (*place(sight), sight["distance"]) == pytest.approx((0.5, 5.62, z, z - 0.5))


def test_the_ray_ends_after_50_blocks():
    assert Game(mission([block("stone", 0, 5, 51)], RAY)).senses["sight"]["sees"].tolist() == [SEES_NOTHING]


def test_the_ray_meets_the_top_of_a_slab():
    (sight,) = Game(mission([block("stone_slab", -1, 4, 0)], RAY, at=(0.5, 4, 0.5, 90, 45))).senses["sight"]
    assert (*place(sight), sight["distance"]) == pytest.approx((-0.62, 4.5, 0.5, 1.12 * math.sqrt(2)), abs=1e-3)


@pytest.mark.parametrize(("z", "in_range"), [(5, True), (6, False)])
def test_the_ray_reports_an_entitys_feet(z, in_range):
    (sight,) = Game(mission([block("stone", 0, 5, 20)], RAY, set_up=[mounted_ghast((0.5, 4, z))])).senses["sight"]
    assert sight[["sees", "kind", "in_range", "x", "y", "z"]].item() == (SEES_ENTITY, GHAST, in_range, 0.5, 4, z)


def test_the_ray_reports_an_item():
    (sight,) = Game(mission([item("coal", 0, 5, 2)], RAY)).senses["sight"]
    assert (sight["kind"], sight["stack"].item()) == (ITEM, (ITEM_KINDS["coal"], 1))


@pytest.mark.parametrize(("handler", "slots", "shown"), [(xml.ObservationFromHotBar(), 9, 10), (INVENTORY, 41, 11)])
def test_the_hotbar_is_the_clients_and_the_full_inventory_a_tick_older(handler, slots, shown):
    described = mission([item("apple", 0, 4, 0)], handler, inventory=carrying((8, "coal", 3), (39, "iron_helmet")))
    game = Game(described, timing=Profile(repeats=0.0))
    assert game.senses["inventory"]["count"].tolist() == ([0] * 8 + [3] + [0] * 30 + [1, 0])[:slots]
    assert [game.step()["inventory"][0]["count"] for _ in range(12)].index(1) + 1 == shown
