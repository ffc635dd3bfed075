"""Expected values are worked by hand from the reference's rules for mobs, hits and armour."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from simcraft_sim.entity_kinds import ENTITY_KINDS, MOBS, PLAYER_ID, SHEEP, VILLAGER, ZOMBIE
from simcraft_sim.errors import WorldFaultError
from simcraft_sim.mission import elements as xml
from tests.filming import filmed
from tests.game import CHAT, CONTINUOUS, INVENTORY, NEARBY, ROOMY, Game, carrying, cuboid, mission, summon
from tests.sim.minecraft.test_animals import first, ring, watch
from tests.sim.test_lively_properties import outcome, points, scripts, seeds, wake_everything

NOON, MIDNIGHT = 6000, 18000
NO_HEALING = "/gamerule naturalRegeneration false"


def arena(*set_up, draws=(), worlds=1, ticks=1, time=MIDNIGHT, **fields):
    set_up = ("/gamerule doDaylightCycle false", f"/time set {time}", *set_up)
    return Game(
        mission(draws, CHAT, CONTINUOUS, xml.InventoryCommands(), set_up=set_up, **fields),
        worlds,
        ticks=ticks,
        capacity=ROOMY,
    )


def zombie(x=0.5, z=6.5, **tags):
    return summon("zombie", (x, 4, z), **tags)


def test_a_zombie_notices_at_one_check_in_10_and_chases_at_its_speed():
    game = arena(zombie(z=30.5), worlds=400)
    seen = watch(game, 60)
    assert seen["has_target"][29].mean() == pytest.approx(1 - 0.9**10, abs=0.07)
    assert -np.diff(seen["z"], axis=0).min() == pytest.approx(2.16 * 0.23**2, rel=0.005)


@pytest.mark.parametrize(
    ("z", "fields"),
    [(50.5, {}), (6.5, {"mode": "Creative"}), (6.5, {"draws": ring("glass", 2, high=6)})],
    ids=["too far", "creative", "out of sight"],
)
def test_a_zombie_leaves_a_player_alone(z, fields):
    assert not watch(arena(zombie(z=z), worlds=16, ticks=10, **fields), 10)["has_target"].any()


@pytest.mark.parametrize(("difficulty", "damage"), [("easy", 2.5), ("normal", 3), ("hard", 4.5)])
def test_a_zombie_strikes_every_20_ticks(difficulty, damage):
    cell = ring("stone", 1, high=5)
    game = arena(NO_HEALING, f"/difficulty {difficulty}", zombie(z=0.6), draws=cell)
    lost = -np.diff([20, *game.trace("life", 200)])
    assert list(lost[lost > 0][:3]) == [damage] * 3
    assert list(np.diff(np.flatnonzero(lost))[:2]) == [20, 20]


def test_a_zombie_reaches_1_43():
    game = arena(zombie())
    for _ in range(400):
        gap = first(game)["z"][0] - 0.5
        if game.step()["life"] < 20:
            break
    assert 1.43 - 0.115 < gap <= 1.43


def test_a_zombie_walks_a_long_way_round_a_ditch():
    ditch = cuboid("air", -9, 0, 3, 9, 3, 4)
    game = arena(zombie(), draws=[ditch], worlds=8, ticks=50)
    game.trace("life", 8)
    assert (game.all("damage_taken") > 0).all()


def test_hostile_mobs_vanish_in_peaceful():
    game = arena(zombie(), summon("ghast", (0, 30, 0)), summon("sheep", (5, 4, 5)))
    game.trace("life", 3, "chat /difficulty peaceful")
    assert list(game.entities()["kind"]) == [SHEEP]


@pytest.mark.parametrize(
    ("name", "time", "roofed", "burns"),
    [
        ("zombie", NOON, False, True),
        ("zombie", NOON, True, False),
        ("zombie", 13000, False, False),
        ("husk", NOON, False, False),
    ],
)
def test_the_sun_lights_a_zombie_on_one_tick_in_25(name, time, roofed, burns):
    roof = [cuboid("stone", -1, 9, 5, 1, 9, 7)] * roofed
    game = arena(summon(name, (0.5, 4, 6.5), NoAI=1), draws=roof, worlds=400, ticks=25, time=time)
    game.step()
    assert (first(game)["fire"] > 0).mean() == pytest.approx((1 - 0.96**25) * burns, abs=0.07 * burns)


def test_a_zombies_armour_takes_a_little_off_a_sword_and_it_leaves_flesh():
    game = arena(zombie(z=2.5, NoAI=1), worlds=64, ticks=20, inventory=carrying((0, "diamond_sword")))
    health = watch(game, 3, commands="attack 1")["health"][:, 0]
    assert health == pytest.approx([20 - 6.888, 20 - 2 * 6.888, 0])
    game.step()
    assert {game.entities(world=world)["stack"]["count"].sum() for world in range(64)} == {0, 1, 2}


def test_a_sword_sweeps_the_mobs_beside_its_target():
    game = arena(
        *(summon("pig", (x, 4, 2.5), NoAI=1) for x in (0.5, 1.5, 3.0)),
        at=(0.5, 4, 0.5, 0, 25),
        inventory=carrying((0, "wooden_sword")),
    )
    game.step("attack 1")
    assert list(game.entities()["health"]) == [6, 9, 10]


def test_a_zombie_kills_a_penned_villager():
    game = arena(
        summon("villager", (2.5, 4, 2.5)),
        zombie(-2.5, -2.5),
        draws=ring("stone", 4, high=6),
        at=(60.5, 4, 0.5),
        ticks=3000,
    )
    game.step()
    assert list(game.entities()["kind"]) == [ZOMBIE]


def test_a_villager_runs_from_a_zombie():
    game = arena(summon("villager", (0.5, 4, 8.5)), zombie(NoAI=1), worlds=64, ticks=100, at=(60.5, 4, 0.5))
    game.step()
    villagers = first(game)
    assert (villagers["kind"] == VILLAGER).all()
    assert (np.hypot(villagers["x"] - 0.5, villagers["z"] - 6.5) > 5).mean() > 0.9


def test_a_pigman_attacks_only_once_it_is_hit():
    game = arena(NO_HEALING, summon("zombie_pigman", (0.5, 4, 0.7)), draws=ring("stone", 1, high=5), ticks=15)
    assert game.trace("life", 20)[-1] == 20
    assert game.step("attack 1")["life"] == 15


@pytest.mark.parametrize(("held", "follows"), [("wheat", True), ("carrot", False)])
def test_a_sheep_follows_wheat_and_stops_short(held, follows):
    game = arena(summon("sheep", (0.5, 4, 9.5)), worlds=16, ticks=10, inventory=carrying((1, held)))
    game.step()
    game.trace("life", 9, "hotbar.2 1")
    gaps = np.hypot(first(game)["x"] - 0.5, first(game)["z"] - 0.5)
    assert ((gaps > 2) & (gaps < 2.5)).all() == follows


def test_a_sheep_grazes_and_its_wool_grows_back():
    game = arena(
        summon("sheep", (0.5, 4, 0.5)),
        draws=ring("stone", 3, high=6),
        ground="3;3*1,2;1;",
        at=(60.5, 4, 0.5),
        ticks=30_000,
    )
    first(game)["sheared"] = True
    game.step()
    assert game.cells("dirt")
    assert not first(game)["sheared"][0]


@pytest.mark.parametrize("loot", [True, False])
def test_a_dead_sheep_leaves_its_wool_if_mobs_have_loot(loot):
    game = arena(f"/gamerule doMobLoot {str(loot).lower()}", summon("sheep", (0.5, 4, 9.5), Color=14))
    game.trace("life", 2, "chat /kill @e[type=sheep]")
    assert (35 | 14 << 12 in game.entities()["stack"]["item"]) == loot
    assert set(game.lying) == ({"wool", "mutton"} if loot else set())


def test_a_mindless_mob_hangs_still_and_an_invulnerable_one_is_unhurt():
    game = arena(summon("cow", (0.5, 5, 2.5), NoAI=1, Invulnerable=1), ticks=1000)
    game.step("attack 1")
    assert game.entities()[["x", "y", "z", "health"]].tolist() == [(0.5, 5, 2.5, 10)]


def test_every_mob_lands_and_can_be_killed():
    walkers = MOBS[1:]
    calls = [summon(ENTITY_KINDS[kind].id, (100.5 + 30 * kind, 5, 0.5)) for kind in walkers]
    game = arena(*calls, "/gamerule doMobLoot false", ticks=30)
    game.step()
    assert game.entities()[["kind", "y"]].tolist() == [(kind, 4) for kind in walkers]
    game.step("chat /kill @e[type=!player]")
    assert len(game.entities()) == 0


def test_a_lean_world_refuses_the_mobs_that_it_has_no_minds_for():
    game = Game(mission(set_up=[zombie()]), capacity=replace(ROOMY, full=False))
    with pytest.raises(WorldFaultError, match=r"Capacity\.full"):
        game.step()


@pytest.mark.parametrize("opened", [False, True])
def test_a_zombie_comes_through_a_door_only_if_it_is_open(opened):
    door = [f"/setblock 0 4 3 wooden_door {1 + 4 * opened}", "/setblock 0 5 3 wooden_door 8"]
    game = arena(*door, zombie(1.5, 4.5), draws=ring("glass", 3, high=6), ticks=150)
    first(game)["owner"] = PLAYER_ID
    assert (game.step()["damage_taken"] > 0) == opened


def test_a_web_holds_a_falling_mob():
    game = arena(summon("cow", (0.5, 8, 6.5)), draws=[cuboid("web", 0, 8, 6, 0, 8, 6)])
    assert np.diff(watch(game, 5)["y"][:, 0])[-1] == pytest.approx(-0.08 * 0.98 * 0.05)


def test_a_mob_that_shares_a_look_keeps_its_size_and_a_sheep_its_colour():
    def rows_showing(look, name, **tags):
        game = filmed(size=(64, 64), set_up=[summon(name, (0.5, 4, 4.5), **tags)], settings={"capacity": ROOMY})
        return (game.seen == look).any(1).sum(), game.spots()[game.seen == look] >> 8 & 15

    assert rows_showing("Skeleton", "enderman")[0] == pytest.approx(
        rows_showing("Skeleton", "skeleton")[0] * 2.9 / 1.99, abs=2
    )
    assert set(rows_showing("Sheep", "sheep", Color=14)[1]) == {14}


EFFECTS = ["poison 2", "regeneration 1 2", "speed 1", "absorption 1", "hunger 3 99", "fire_resistance 1", "clear"]
HELD = [
    "wheat",
    "golden_apple",
    "spider_eye",
    "shears",
    "wooden_sword",
    "lava_bucket",
    "golden_boots",
    "flint_and_steel",
]
calls = st.one_of(
    st.builds(summon, st.sampled_from(["zombie", "sheep", "villager", "cow", "spider", "squid"]), points),
    st.sampled_from([*(f"/effect @p {effect}" for effect in EFFECTS), "/difficulty peaceful", "/time set 6000"]),
    st.sampled_from(["/gamemode 1", "/gamemode 0", "/gamerule naturalRegeneration false"]),
)
keys = st.sampled_from([f"{key} {down}" for key in ("use", "attack", "move", "jump") for down in (0, 1)])
slots = st.integers(1, len(HELD)).map("hotbar.{} 1".format)


@settings(max_examples=25, phases=[Phase.generate])
@given(
    st.lists(calls, min_size=2, max_size=4),
    scripts(keys, keys, slots, "", calls.map("chat {}".format)),
    st.integers(4, 40),
    seeds,
)
def test_long_steps_and_sleep_give_the_same_as_single_waking_ticks(set_up, script, ticks, seed):
    handlers = CHAT, CONTINUOUS, NEARBY, INVENTORY, xml.InventoryCommands()
    described = mission([], *handlers, at=(0.5, 4, 0.5, 0, 30), inventory=carrying(*enumerate(HELD)), set_up=set_up)
    skipping, single = (Game(described, ticks=n, seed=seed, capacity=ROOMY) for n in (ticks, 1))
    for command in script:
        if skipping.step(command)["ending"]:
            break
        for tick in range(ticks):
            wake_everything(single)
            single.step("" if tick else command)
        assert outcome(skipping, ["ticks"]) == outcome(single, ["ticks"])
