"""Laws that hold in any world with liquids, entities and hands."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcraft_sim.backend import Senses
from simcraft_sim.entity_kinds import ITEM
from simcraft_sim.mission import elements as xml
from tests.game import (
    CHAT,
    CONTINUOUS,
    DISCRETE,
    INVENTORY,
    NEARBY,
    PLAIN,
    ROOMY,
    WINDOW,
    Game,
    block,
    carrying,
    collecting,
    cuboid,
    dispenser,
    fireball,
    grid,
    item,
    mission,
    mounted_ghast,
    place,
    summon,
    velocity,
)

AROUND = grid((-4, 3, -4), (4, 7, 4))
TOUCHES = xml.RewardForTouchingBlockType((xml.BlockReward(1, "constant", type="wool fire"),))
WATCHING = (AROUND, NEARBY, INVENTORY, xml.ObservationFromRay(), CHAT, collecting(dirt=64, apple=4096), TOUCHES)
SOLIDS = ["stone", "dirt", "dirt", "wool", "ice", "stone_slab", "carpet", "ladder", "stone_pressure_plate", "fire"]
KIT = carrying((0, "dirt", 3), (39, "diamond_helmet"))

sides, heights, seeds = st.integers(-2, 2), st.integers(3, 6), st.integers(0, 2**62)
points = st.tuples(st.floats(-3, 3), st.floats(4.1, 8), st.floats(-3, 3))
motions = st.tuples(*[st.floats(-1, 1)] * 3)


def blocks(names, **sizes):
    return st.lists(st.builds(block, st.sampled_from(names), sides, heights, sides), **sizes)


def scripts(*commands):
    return st.lists(
        st.one_of(st.just(each) if isinstance(each, str) else each for each in commands), min_size=5, max_size=12
    )


orders = st.one_of(
    st.builds(fireball, points, motions),
    st.builds(summon, st.sampled_from(["arrow", "minecart", "pig", "chicken"]), points, Motion=motions),
    st.sampled_from([mounted_ghast((0.5, 4, 12.5)), summon("ghast", (9, 6, 0)), "/kill @e[type=!player]"]),
    st.sampled_from(["/effect @p resistance 1 4", "/effect @p resistance 3 2", "/effect @p resistance 99 4"]),
)
things = st.lists(
    st.builds(item, st.sampled_from(["apple", "dirt", "coal", "bow"]), sides, st.integers(4, 8), sides), max_size=6
)
TRAP = [block("stone_pressure_plate", 0, 4, 1), dispenser(1, 4, 1, "WEST", 2)]
scenes = st.builds(
    lambda solid, trap, loose: [*solid, cuboid("air", 0, 4, 0, 0, 5, 1), *TRAP * trap, *loose],
    blocks([*SOLIDS, *SOLIDS, "flowing_water", "flowing_lava", "fence", "leaves", "log"], min_size=5, max_size=25),
    st.booleans(),
    things,
)
chats = orders.map("chat {}".format)
plays = st.one_of(
    st.tuples(st.just(DISCRETE), scripts("move 1", "turn 1", "look 1", "attack 1", "use 1", "jumpuse 1", "", chats)),
    st.tuples(st.just(CONTINUOUS), scripts("move 1", "move 0", "pitch 0.1", "attack 1", "attack 0", "", chats)),
)


def outcome(game, ignored=()):
    senses = game.senses
    fields = {name: senses[name].tolist() for name in senses.dtype.names if name not in ignored}
    return fields | {"entities": fields["entities"][: senses["entity_count"]]}


def wake_everything(game):
    """But for an item that has a like: one that falls asleep looks for a merge, which it otherwise seldom does."""
    world = game.simulator.worlds[0]
    entities = world["entities"][: world["entity_count"]]
    held = entities["stack"]["item"]
    entities["asleep"] &= (entities["kind"] == ITEM) & ((held[:, None] == held).sum(axis=1) > 1)
    world["entities_due"], game.player["resting"], game.player["stirred"] = 0, False, True


@given(scenes, st.lists(orders, max_size=3), plays, st.integers(4, 50), st.sampled_from(["ideal", "malmo"]), seeds)
def test_long_steps_and_sleep_give_the_same_as_single_waking_ticks(draws, set_up, play, ticks, timing, seed):
    handler, script = play
    described = mission(draws, handler, *WATCHING, at=(0.5, 4, 0.5, 0, 30), inventory=KIT, set_up=set_up)
    skipping, single = (Game(described, ticks=n, timing=timing, seed=seed, capacity=ROOMY) for n in (ticks, 1))
    for command in script:
        at_once, reward, done = skipping.step(command), 0, 0
        while done < at_once["ticks"]:
            wake_everything(single)
            senses = single.step("" if done else command)
            reward, done = reward + senses["reward"], done + senses["ticks"]
            assert senses["ticks"]
        assert (reward, single.senses["ending"]) == (at_once["reward"], at_once["ending"])
        if at_once["ending"]:
            break
        assert outcome(single, ("ticks", "reward")) == outcome(skipping, ("ticks", "reward"))
        assert single.player[["health", "fire", "saturation"]] == skipping.player[["health", "fire", "saturation"]]


@settings(max_examples=25)
@given(scenes, st.lists(orders, max_size=3), plays, st.booleans(), st.sampled_from([0, 7, 200]), seeds)
def test_nothing_of_one_episode_reaches_the_next(draws, set_up, play, as_level, head_start, seed):
    handler, script = play
    described = mission(draws, handler, *WATCHING, at=(0.5, 4, 0.5, 0, 30), inventory=KIT, set_up=set_up)
    options = {"ticks": (1, 30), "timing": "malmo", "as_level": as_level, "head_start": head_start}
    used, fresh = (Game(described, capacity=replace(ROOMY, sides=(13, 9, 25)), seed=s, **options) for s in (1, seed))
    for command in script:
        used.step(command)
    used.reset(seed)
    assert outcome(used) == outcome(fresh)
    for command in reversed(script):
        used.step(command)
        fresh.step(command)
        assert outcome(used) == outcome(fresh)


@settings(max_examples=25)
@given(
    blocks([*SOLIDS, "fire", "netherrack", "magma", "dispenser", "air"], min_size=10, max_size=60),
    st.sampled_from([DISCRETE, CONTINUOUS]),
    scripts("move 1", "move 1", "strafe -1", "turn 1", "jump 1", "jumpmove 1", "crouch 1", "move 0", ""),
    st.sampled_from(["ideal", "malmo"]),
    seeds,
)
def test_a_plain_world_plays_as_a_full_one(draws, handler, script, timing, seed):
    described = mission(draws, handler, AROUND, TOUCHES)
    plain, full = (Game(described, ticks=(1, 60), timing=timing, seed=seed, capacity=each) for each in (PLAIN, WINDOW))
    numbers = [name for name in plain.senses.dtype.names if name not in Senses.spans]
    for command in script:
        assert plain.step(command)[numbers] == full.step(command)[numbers]
        assert plain.names == full.names


def turned(draw):
    """A quarter turn about the middle of the cell at the origin, which adds 90 to a yaw."""
    return replace(draw, x=-draw.z, z=draw.x)


def turned_cells(cells):
    return {(-z, y, x): meta for (x, y, z), meta in cells.items()}


@settings(max_examples=25)
@given(blocks(["stone", "air", "stone_slab"], max_size=60), st.sampled_from(["water", "lava"]), sides, sides)
def test_turning_a_scene_turns_where_liquid_settles(solids, name, x, z):
    draws = [*solids, block(f"flowing_{name}", x, 7, z)]
    wide = replace(ROOMY, corner=(-20, 2, -20), sides=(41, 7, 41))
    games = [Game(mission(each, at=(40, 4, 40)), ticks=3000, capacity=wide) for each in (draws, map(turned, draws))]
    for game in games:
        game.step()
    assert len(games[0].cells(name)) > 1
    assert turned_cells(games[0].cells(name)) == games[1].cells(name)


@settings(max_examples=25)
@given(blocks(["stone", "stone_slab", "obsidian"], min_size=10, max_size=60), seeds)
def test_turning_a_scene_turns_the_flight_of_shots(draws, seed):
    # Drawn by NumPy, since round numbers would meet edges, where the order of the axes decides.
    chance = np.random.default_rng(seed)
    starts, strides = chance.uniform((-3, 4, -3), (3, 9, 3), (5, 3)).round(6), chance.uniform(-1, 1, (5, 3)).round(6)
    turn, shift = np.array([(0, 0, 1), (0, 1, 0), (-1, 0, 0)]), np.array([1, 0, 0])

    def play(draws, starts, strides):
        arrows = [summon("arrow", start, Motion=tuple(stride)) for start, stride in zip(starts, strides, strict=True)]
        ball = fireball(starts[0] + (0, 4, 0), power=tuple(strides[0] / 10))
        return [Game(mission(draws, at=(40, 4, 40), set_up=set_up), ticks=3) for set_up in (arrows, [ball])]

    pairs = zip(
        play(draws, starts, strides), play([*map(turned, draws)], starts @ turn + shift, strides @ turn), strict=True
    )
    for first, second in pairs:
        for _ in range(12):
            first.step()
            second.step()
            assert pytest.approx(place(first.entities()).T @ turn + shift, abs=1e-6) == place(second.entities()).T
            assert pytest.approx(velocity(first.entities()).T @ turn, abs=1e-6) == velocity(second.entities()).T


@settings(max_examples=25)
@given(
    blocks(["dirt", "stone", "coal_ore", "stone_slab"], min_size=10, max_size=50),
    scripts("attack 1", "use 1", "move 1", "strafe 1", "turn 1", "jumpmove 1"),
    st.sampled_from([0, 20, 55]),
)
def test_turning_a_scene_turns_what_is_dug_and_built(solids, script, pitch):
    draws = [*solids, block("air", 0, 4, 0), block("air", 0, 5, 0)]
    first, second = (
        Game(mission(each, DISCRETE, at=(0.5, 4, 0.5, yaw, pitch), inventory=KIT), ticks=12, capacity=ROOMY)
        for each, yaw in ((draws, 0), (map(turned, draws), 90))
    )
    for command in script:
        first.step(command)
        second.step(command)
        x, y, z = first.position
        assert second.position == pytest.approx((1 - z, y, x))
        assert second.carried == first.carried
    names = ("dirt", "stone", "coal_ore", "stone_slab")
    assert second.cells(*names) == turned_cells(first.cells(*names))
