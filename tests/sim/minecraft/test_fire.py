"""Rates are counted over many seeds, and must lie within 4.5 standard errors of the game's formulas."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcraft_sim.blocks import AIR, BY_NAME, CARPET, FIRE
from simcraft_sim.capacity import Capacity
from tests.game import Game, block, cuboid, grid, mission

SMALL = Capacity(corner=(-2, 2, -2), sides=(6, 9, 5), chunks=0, updates=32, disturbed=8, entities=0, touched=0)
WORLDS = 60_000
FAR_AWAY = (40.5, 4, 40.5)
# By tick 39 there has been one scheduled update, and a random one on each of 40 ticks with chance 3/4096.
RANDOM_UPDATES = 40 * 3 / 4096


def assert_rate(happened, chance_an_update):
    expected = 1 - (1 - chance_an_update) * math.exp(-RANDOM_UPDATES * chance_an_update)
    assert happened.mean() == pytest.approx(expected, abs=4.5 * math.sqrt(expected * (1 - expected) / len(happened)))


def after_one_update(draws, low, high, ground="3;4*1;1;", age=0):
    fire = [block("netherrack", 0, 3, 0), *draws, block("fire", 0, 4, 0)]
    game = Game(mission(fire, grid(low, high), at=FAR_AWAY, ground=ground), WORLDS, ticks=39, capacity=SMALL)
    window = game.simulator.worlds["window"]
    window[window & 0xFF == FIRE] |= age << 8
    game.step()
    return game.all("grid")


def test_fire_burns_carpet_beside_it_once_in_15_updates_and_half_of_that_becomes_fire():
    draws = [block("carpet", 1, 4, 0), block("stone", 1, 5, 0)]
    cells = after_one_update(draws, (1, 4, 0), (1, 4, 0))[:, 0]
    assert_rate(cells != CARPET, 20 / 300)
    assert_rate(cells == FIRE, 20 / 300 * 5 / 10)


def test_fire_burns_upward_faster_and_a_humid_biome_faster_still():
    above = [block("wool", 0, 5, 0)]
    assert_rate(after_one_update(above, (0, 5, 0), (0, 5, 0))[:, 0] != BY_NAME["wool"].kind, 60 / 250)
    assert_rate(after_one_update(above, (0, 5, 0), (0, 5, 0), "3;4*1;21;")[:, 0] != BY_NAME["wool"].kind, 60 / 200)


@pytest.mark.parametrize(("age", "chance"), [(0, 0.04), (9, 0.03)])
def test_fire_lights_the_air_above_diagonal_carpet(age, chance):
    assert_rate(after_one_update([block("carpet", 1, 4, 1)], (1, 5, 1), (1, 5, 1), age=age)[:, 0] == FIRE, chance)


def test_spread_thins_with_height_and_stops_above_4():
    tower = [cuboid("hay_block", 2, 4, 0, 2, 9, 0)]
    cells = after_one_update(tower, (1, 4, 0), (1, 9, 0))
    for rise in range(5):
        assert_rate(cells[:, rise] == FIRE, 4 / (100 * max(1, rise)))
    assert np.mean(cells[:, 5] == FIRE) < 0.001  # only a second fire's random update can reach it


def test_a_lone_fire_on_stone_lasts_as_the_reference_says():
    game = Game(
        mission([block("fire", 0, 4, 0)], grid((0, 4, 0), (0, 4, 0)), at=FAR_AWAY), 8000, ticks=5, capacity=SMALL
    )
    alight = 0
    for _ in range(500):
        game.step()
        alight += np.mean(game.all("grid") == FIRE)
    # 13 updates on average, at 1/34.5 scheduled and 3/4096 random a tick: 448.5 ticks without the random ones.
    assert 5 * alight + 2.5 == pytest.approx(13 / (1 / 34.5 + 3 / 4096), abs=9)


def test_fire_on_netherrack_never_dies():
    draws = [block("netherrack", 0, 3, 0), block("fire", 0, 4, 0)]
    game = Game(mission(draws, grid((0, 4, 0), (0, 4, 0)), at=FAR_AWAY), 50, ticks=20_000)
    game.step()
    assert (game.all("grid") == FIRE).all()


@pytest.mark.parametrize(
    ("under", "stays"),
    [({"name": "stone"}, True), ({"name": "glass"}, False), ({"name": "sea_lantern"}, False),
     ({"name": "stone_slab"}, False), ({"name": "stone_slab", "variant": "top"}, True), ({"name": "carpet"}, True)],
)  # fmt: skip
def test_fire_needs_a_solid_top_or_fuel(under, stays):
    draws = [block(x=0, y=4, z=0, **under), block("fire", 0, 5, 0)]
    assert Game(mission(draws, grid((0, 5, 0), (0, 5, 0)), at=FAR_AWAY)).names == ["fire" if stays else "air"]


def test_taking_the_floor_breaks_the_carpet_and_the_fire_that_fed_on_it():
    draws = [block("carpet", 0, 4, 0), block("fire", 0, 5, 0), block("air", 0, 3, 0)]
    assert Game(mission(draws, grid((0, 3, 0), (0, 5, 0)), at=FAR_AWAY)).names == ["air"] * 3


cells = st.tuples(st.integers(-2, 2), st.integers(4, 6), st.integers(-2, 2))
materials = st.sampled_from(["carpet", "wool", "planks", "hay_block", "glass", "stone", "netherrack", "fire", "fire"])


@given(st.lists(st.tuples(materials, cells), min_size=8, max_size=40), st.integers(0, 2**32))
def test_fire_appears_only_where_the_rules_allow(blocks, seed):
    draws = [block(name, *cell) for name, cell in blocks]
    game = Game(mission(draws, grid((-4, 2, -4), (4, 12, 4)), at=FAR_AWAY), seed=seed)
    fuels = [kind.kind for kind in BY_NAME.values() if kind.encouragement]
    faces = [np.roll(np.eye(3, dtype=int)[0], axis) * sign for axis in range(3) for sign in (1, -1)]
    before = game.senses["grid"].reshape(11, 9, 9)
    for _ in range(250):
        after = game.step()["grid"].reshape(11, 9, 9)
        sources = np.argwhere((before == FIRE) | (after == FIRE))
        for cell in np.argwhere(before != after):
            old, new, offsets = before[tuple(cell)], after[tuple(cell)], cell - sources
            assert new in (AIR, FIRE)
            assert old in (AIR, FIRE, *fuels)
            if old == AIR:
                assert any(before[tuple(cell + face)] in fuels for face in faces)
                assert any(
                    -1 <= dy <= 4 and max(abs(dz), abs(dx)) <= 1 and (dy, dz, dx) != (0, 0, 0) for dy, dz, dx in offsets
                )
            elif old not in (FIRE, CARPET):
                assert (np.abs(offsets).sum(axis=1) == 1).any()
        before = after
