"""Expected values are the reference's check values, or are worked by hand from its rules."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcraft_sim.entity_kinds import ARROW, FIREBALL, GHAST, MINECART
from tests.game import (
    CHAT,
    CONTINUOUS,
    ROOMY,
    Game,
    block,
    carrying,
    cuboid,
    fireball,
    mission,
    mounted_ghast,
    place,
    summon,
    velocity,
)

PILLAR = [block("stone", 0, 39, 0)]


def towards(yaw, pitch):
    yaw, pitch = math.radians(yaw), math.radians(pitch)
    return np.array([-math.sin(yaw) * math.cos(pitch), -math.sin(pitch), math.cos(yaw) * math.cos(pitch)])


def flight(game, kind, ticks, commands=""):
    """Where the first of this kind is, before the first tick and after each."""
    places = [place(game.entities(kind)[0])]
    for tick in range(ticks):
        game.step("" if tick else commands)
        places.append(place(game.entities(kind)[0]))
    return np.array(places)


def test_a_fireball_gathers_speed_from_rest():
    z = flight(Game(mission(set_up=[fireball((0, 20, 0), power=(0, 0, 0.1))])), FIREBALL, 80)[:, 2]
    steps = [0, 0.095, 0.1853, 0.2710, 0.3524, 0.4298, 0.5033, 0.5732, 0.6395, 0.7025]
    assert np.diff(z)[:10] == pytest.approx(steps, abs=1e-4)
    assert z[[10, 15, 20, 30]] == pytest.approx([3.752, 8.105, 13.622, 27.156], abs=1e-3)
    assert 1.85 < z[-1] - z[-2] < 1.9


@given(st.floats(-360, 360), st.floats(-90, 45), st.tuples(*[st.floats(-0.4, 0.4)] * 3), st.floats(-1, 1))
def test_a_deflected_fireball_follows_the_look_vector_from_where_it_is(yaw, pitch, offset, speed):
    look = towards(yaw, pitch)
    start = np.array([0.5, 41.62, 0.5]) + 3 * look + offset
    set_up = [fireball(start, (speed, 0, speed), (0, 0.1, 0))]
    game = Game(mission(PILLAR, CONTINUOUS, at=(0.5, 40, 0.5, yaw, pitch), set_up=set_up))
    places = flight(game, FIREBALL, 10, "attack 1")
    assert np.diff(places, axis=0)[:4] == pytest.approx(np.outer([1, 1.045, 1.0878, 1.1284], look), abs=5e-4)
    assert places[10] == pytest.approx(start + 11.777 * look, abs=4e-3)


def test_an_arrow_slows_and_drops():
    places = flight(Game(mission(set_up=[summon("arrow", (0, 20, 0), Motion=(1, 0, 0))])), ARROW, 3)
    assert places[1:, :2] == pytest.approx(np.array([(1, 20), (1.99, 19.95), (2.9701, 19.8505)]))


@pytest.mark.parametrize(
    ("shot", "kind", "left"),
    [
        (fireball((3.5, 6, 0.5), (0, 0, 1)), FIREBALL, 0.8),
        (summon("arrow", (3.5, 6, 0.5), Motion=(0, 0, 1)), ARROW, 0.6),
    ],
)
def test_water_slows_a_shot(shot, kind, left):
    game = Game(mission([cuboid("water", 3, 5, 0, 3, 7, 3)], set_up=[shot]))
    game.step()
    assert game.entities(kind)[0]["vz"] == pytest.approx(left)


@pytest.mark.parametrize(("speed", "damage"), [(0.9, 2), (1.1, 3), (2.9, 6)])
def test_an_arrow_hurts_by_its_speed_and_knocks_back(speed, damage):
    game = Game(mission(set_up=[summon("arrow", (0.5, 5, 1.5), Motion=(0, 0, -speed))]))
    assert game.step()["life"] == 20 - damage
    assert velocity(game.player) == pytest.approx((0, -0.0784 / 2 + 0.4, -0.4), abs=2e-4)
    assert not len(game.entities())


@pytest.mark.parametrize(
    ("worn", "effect", "damage"),
    [
        ([], [], 6),
        ([(39, "diamond_helmet")], [], 5.856),
        ([(0, "diamond_helmet")], [], 6),
        ([(36, "iron_boots"), (37, "iron_leggings"), (38, "iron_chestplate"), (39, "iron_helmet")], [], 6 * 13 / 25),
        ([], ["/effect @p resistance 10 1"], 3.6),
        ([(39, "diamond_helmet")], ["/effect @p resistance 10 0"], 5.856 * 0.8),
        ([], ["/effect @p resistance 10 4"], 0),
        ([], ["/effect @p resistance 10 255"], 0),
    ],
)
def test_a_fireballs_6_against_armour_and_resistance(worn, effect, damage):
    game = Game(mission(inventory=carrying(*worn), set_up=[*effect, fireball((0.5, 5, 3.5), (0, 0, -3))]))
    assert game.step()["life"] == pytest.approx(20 - damage)
    assert not len(game.entities())


def test_knockback_remains_under_full_resistance():
    game = Game(mission(set_up=["/effect @p resistance 10 4", summon("arrow", (0.5, 5, 1.5), Motion=(0, 0, -1))]))
    assert game.trace("z", 2) == pytest.approx([0.5, 0.1])
    assert game.senses["life"] == 20


STICKING = summon("arrow", (3.5, 6.5, 0.5), Motion=(0, 0, 3))


def test_an_arrow_sticks_for_1200_ticks():
    game = Game(mission([block("stone", 3, 6, 2)], set_up=[STICKING]), ticks=600)
    game.trace("life", 2)
    assert place(game.entities(ARROW)[0]) == pytest.approx((3.5, 6.5, 2), abs=0.06)
    game.step()
    assert not len(game.entities())


def test_a_stuck_arrow_outlasts_a_blast_and_falls_when_its_block_goes():
    game = Game(mission([block("stone", 3, 6, 2)], CHAT, set_up=[STICKING]), ticks=40)
    game.step()
    game.step(f"chat {fireball((3.9, 6.5, 1.99), (0, 0, 1))}")
    assert place(game.entities(ARROW)[0]) == pytest.approx((3.5, 6.5, 2), abs=0.06)
    game.draw([block("air", 3, 6, 2)])
    game.step()
    assert all(arrow["y"] < 4.1 for arrow in game.entities(ARROW))


def test_a_fireball_outlasts_an_arrow_that_hits_it():
    game = Game(mission(set_up=[fireball((0, 20, 0)), summon("arrow", (1.5, 20.5, 0), Motion=(-1, 0, 0))]), ticks=5)
    game.step()
    assert game.entities()["kind"].tolist() == [FIREBALL]


def shot(kind, start, stride):
    if kind == FIREBALL:
        return fireball(start, tuple(stride), tuple(0.1 * stride / np.linalg.norm(stride)))
    return summon("arrow", start, Motion=tuple(stride), NoGravity=1)


kinds = st.sampled_from([FIREBALL, ARROW])
speeds = st.floats(0.3, 10) | st.sampled_from([0.5, 1, 10])
yaws = st.floats(-180, 180) | st.sampled_from([0, 45, 90, 135, 180, -45, -90])


@given(
    kinds,
    st.tuples(*[st.floats(0.01, 2.99) | st.sampled_from([0.5, 1, 2])] * 3),
    yaws,
    st.floats(-90, 90) | st.sampled_from([0, 45, -45]),
    speeds,
    st.sampled_from(["stone", "glass", "stone_slab"]),
)
def test_no_shot_leaves_a_closed_room_at_any_speed(kind, start, yaw, pitch, speed, roof):
    room = [cuboid("obsidian", -1, 19, -1, 3, 23, 3), cuboid("air", 0, 20, 0, 2, 22, 2), block(roof, 1, 23, 1)]
    game = Game(mission(room, set_up=[shot(kind, np.add(start, (0, 20, 0)), speed * towards(yaw, pitch))]))
    for _ in range(25):
        game.step()
        for flying in game.entities(kind):
            assert np.abs(place(flying) - (1.5, 21.5, 1.5)).max() <= 1.55
    assert game.entities(kind)["on_ground"].tolist() == [True] * (kind == ARROW)


@given(kinds, st.sampled_from([None, MINECART, GHAST]), yaws, st.floats(-30, 30), speeds, st.floats(4, 9))
def test_no_shot_passes_through_a_target_at_any_speed(kind, target, yaw, pitch, speed, distance):
    way, centre = towards(yaw, pitch), np.array([0.5, {None: 40.9, MINECART: 60.35, GHAST: 62}[target], 0.5])
    body = {MINECART: [summon("minecart", (0.5, 60, 0.5), NoGravity=1)], GHAST: [mounted_ghast((0.5, 60, 0.5))]}
    set_up = [*body.get(target, []), shot(kind, centre - distance * way, speed * way)]
    game = Game(mission(PILLAR, at=(0.5, 40, 0.5), set_up=set_up))
    for _ in range(60):
        game.step()
        if not len(game.entities(kind)):
            break
        assert (place(game.entities(kind)[0]) - centre) @ way < 0
    assert not len(game.entities(kind))
    if target is None:
        assert game.senses["life"] < 20
    elif target == MINECART or kind == ARROW:
        assert all(hit["health"] < (4 if target == MINECART else 10) for hit in game.entities(target))


def blast(x, y=4, z=0.5):
    """A fireball that strikes what is under it at once."""
    return fireball((x, y, z), (0, -1, 0))


@pytest.mark.parametrize(("distance", "damage"), [(0, 15), (0.5, 10), (1, 6), (1.5, 3), (2, 1), (2.1, 0)])
def test_blast_damage_in_the_open(distance, damage):
    assert Game(mission(set_up=[blast(0.5 + distance)])).step()["life"] == 20 - damage


@pytest.mark.parametrize(("wall", "damage"), [("air", 4), ("stone", 1)])
def test_cover_leaves_a_blast_only_its_last_point(wall, damage):
    game = Game(mission([cuboid(wall, 1, 4, -1, 1, 6, 1)], at=(0.69, 4, 0.5), set_up=[blast(2.01)]))
    assert game.step()["life"] == 20 - damage


def test_a_blast_pushes_from_its_centre_towards_the_eyes():
    game = Game(mission(set_up=[blast(1.5)]))
    game.step()
    push = 0.5 * np.array([-1, 1.62, 0]) / math.hypot(1, 1.62)
    assert velocity(game.player) == pytest.approx(push - (0, 0.0784, 0), abs=2e-4)


@pytest.mark.parametrize(("name", "drops"), [("dirt", {"dirt": 1}), ("planks", {"planks": 1}), ("stone", None)])
def test_a_blast_breaks_and_drops_only_weak_blocks(name, drops):
    game = Game(mission([block(name, 5, 7, 0)], set_up=[blast(5.5, 8)]), capacity=ROOMY)
    game.step()
    assert ((5, 7, 0) in game.cells(name), game.lying) == (drops is None, drops or {})


@pytest.mark.parametrize(("floor", "share"), [("stone", 1 / 3), ("glass", 0), ("stone_slab", 0)])
def test_a_blast_lights_a_third_of_the_cells_over_opaque_cubes(floor, share):
    game = Game(mission([block(floor, 3, 3, 0)], set_up=[fireball((3.5, 4.5, 0.5), (0, -2, 0))]), 600)
    game.step()
    lit = [(3, 4, 0) in game.cells("fire", world=world) for world in range(game.count)]
    assert np.mean(lit) == pytest.approx(share, rel=0.2)
