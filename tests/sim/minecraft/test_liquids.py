"""Expected values are the reference's check values, or are worked by hand from its rules."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.game import ROOMY, Game, block, cuboid, grid, item, mission, place

ASIDE = (-11.5, 4, -11.5)
BASIN = [cuboid("glass", -4, 4, -4, 4, 8, 4), cuboid("air", -3, 4, -3, 3, 8, 3)]


def pour(draws, **options):
    return Game(mission(draws, at=ASIDE), capacity=ROOMY, **options)


def diamond(radius, thinning):
    cells = itertools.product(range(-radius, radius + 1), repeat=2)
    return {(x, 4, z): thinning * (abs(x) + abs(z)) for x, z in cells if abs(x) + abs(z) <= radius}


@pytest.mark.parametrize(("name", "delay", "thinning", "reach"), [("water", 5, 1, 7), ("lava", 30, 2, 3)])
def test_a_source_spreads_a_block_at_a_time_as_far_as_its_reach(name, delay, thinning, reach):
    game = pour([block(f"flowing_{name}", 0, 4, 0)])
    for tick in range(1, delay * (reach + 3)):
        game.step()
        assert game.cells(name) == diamond(min(tick // delay, reach), thinning), tick


def test_still_liquid_stays_put_until_a_neighbour_changes():
    game = pour([block("lava", 0, 4, 0)], ticks=200)
    game.step()
    assert game.cells("lava") == {(0, 4, 0): 0}
    game.draw([block("glass", 0, 5, 0)])
    game.step()
    assert game.cells("lava") == diamond(3, 2)


@pytest.mark.parametrize(
    ("name", "distance", "finds"), [("water", 5, True), ("water", 6, False), ("lava", 3, True), ("lava", 4, False)]
)
def test_liquid_goes_only_towards_a_drop_that_is_in_range(name, distance, finds):
    game = pour([block("air", distance, 3, 0), block(f"flowing_{name}", 0, 4, 0)], ticks=5 if name == "water" else 30)
    game.step()
    assert game.cells(name).keys() == ({(0, 4, 0), (1, 4, 0)} if finds else diamond(1, 1).keys())


def test_a_wall_of_lava_falls_and_then_reaches_three_blocks_further():
    game, arrivals = pour([cuboid("lava", 10, 4, -3, 10, 10, 3)]), {}
    for tick in range(1, 400):
        game.step()
        arrivals.setdefault(min(x for x, _, _ in game.cells("lava")), tick)
    assert arrivals == {10: 1, 9: 30, 8: 60, 7: 90, 6: 120}


@pytest.mark.parametrize(("name", "level"), [("water", 0), ("lava", 2)])
def test_only_water_becomes_a_source_between_two(name, level):
    game = pour([block(f"flowing_{name}", x, 4, 0) for x in (-1, 1)], ticks=200)
    game.step()
    assert game.cells(name)[0, 4, 0] == level


@pytest.mark.parametrize(("water_at", "rock", "rock_at"), [(1, "obsidian", 0), (2, "cobblestone", 1)])
def test_water_turns_a_source_of_lava_to_obsidian_and_its_flow_to_cobblestone(water_at, rock, rock_at):
    game = pour([block("flowing_lava", 0, 4, 0)], ticks=30)
    game.step()
    game.draw([block("water", water_at, 4, 0)])
    assert game.cells("obsidian", "cobblestone") == game.cells(rock) == {(rock_at, 4, 0): 0}


def test_lava_that_falls_into_water_turns_it_to_stone():
    game = pour([block("water", 0, 3, 0), block("flowing_lava", 0, 4, 0)], ticks=30)
    assert (0, 3, 0) not in game.cells("stone")
    game.step()
    assert (0, 3, 0) in game.cells("stone")


@pytest.mark.parametrize(("name", "drops"), [("water", {"carpet": 1}), ("lava", {})])
def test_liquid_destroys_carpet_and_only_water_leaves_its_drop(name, drops):
    game = pour([block("carpet", 1, 4, 0), block(f"flowing_{name}", 0, 4, 0)], ticks=5 if name == "water" else 30)
    game.step()
    assert (game.cells("carpet"), game.lying) == ({}, drops)


@pytest.mark.parametrize(("name", "push"), [("water", 0.014), ("lava", 0)])
def test_only_water_has_a_current(name, push):
    game = Game(mission([block(f"flowing_{name}", 0, 4, -2)]), capacity=ROOMY)
    while (0, 4, 0) not in game.cells(name):
        game.step()
    game.step()
    assert game.position == pytest.approx((0.5, 4, 0.5 + push))


def test_a_current_carries_an_item_to_its_end():
    game = pour([block("flowing_water", 0, 4, 0), item("apple", 0, 4, 2)], ticks=400)
    game.step()
    assert place(game.entities()[0]) == pytest.approx((0.5, 4, 8.2), abs=0.2)


def test_lava_lights_fires_at_the_rate_of_random_updates():
    # Under this roof a walk of one or two steps lights its first cell, and with no steps nothing burnable is tried.
    draws = [cuboid("planks", -2, 5, -2, 2, 5, 2), block("lava", 0, 3, 0)]
    game = Game(mission(draws, at=ASIDE), 4000, ticks=25)
    game.step()
    lit = np.mean([bool(game.cells("fire", world=world)) for world in range(game.count)])
    assert lit == pytest.approx(25 * 3 / 4096 * 2 / 3, rel=0.35)


def test_lava_does_not_light_hay():
    game = Game(mission([cuboid("hay_block", -2, 5, -2, 2, 5, 2), block("lava", 0, 3, 0)], at=ASIDE), 1000, ticks=25)
    game.step()
    assert not any(game.cells("fire", world=world) for world in range(game.count))


def in_basin(names, **sizes):
    side = st.integers(-3, 3)
    return st.lists(st.builds(block, st.sampled_from(names), side, st.integers(4, 7), side), **sizes)


@given(
    in_basin(["stone", "stone_slab", "ladder", "glass"], max_size=50),
    in_basin(["flowing_water", "flowing_lava"], min_size=1, max_size=6),
    st.integers(0, 2**62),
)
def test_liquid_settles_and_dries_up_without_a_source(solids, sources, seed):
    game = pour([*BASIN, *solids, *sources], ticks=5000, seed=seed)
    game.step()
    assert game.simulator.worlds[0]["update_count"] == 0
    wet = game.cells("water", "lava")
    assert wet or game.cells("obsidian")
    game.draw([block("glass", *cell) for cell, level in wet.items() if level == 0] or [block("glass", 0, 9, 0)])
    game.step()
    assert game.cells("water", "lava") == {}


def test_a_drawn_pool_starts_still_unless_it_can_flow():
    game = Game(
        mission(
            [cuboid("lava", 2, 3, -1, 4, 3, 1), block("stone", 3, 3, 0), block("flowing_water", -3, 4, 0)],
            grid((2, 3, 0), (4, 3, 0)),
        )
    )
    assert game.simulator.worlds["update_count"][0] == 1
    assert game.names == ["lava", "stone", "lava"]
