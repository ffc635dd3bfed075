"""Expected values are worked by hand from the reference's rules."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcraft_sim.entity_kinds import ITEM
from simcraft_sim.item_kinds import ITEM_KINDS
from simcraft_sim.mission import elements as xml
from tests.game import (
    CONTINUOUS,
    DISCRETE,
    INVENTORY,
    ROOMY,
    Game,
    block,
    carrying,
    collecting,
    fireball,
    item,
    mission,
    place,
    velocity,
)

APPLE = ITEM_KINDS["apple"]


def test_an_item_falls_and_comes_to_rest():
    game, heights = Game(mission([item("apple", 3, 10, 0)])), []
    for _ in range(40):
        game.step()
        heights.append(game.entities()[0]["y"])
    assert heights[:3] == pytest.approx([10.46, 10.3808, 10.263184])
    assert heights[-1] == min(heights) == 4


@pytest.mark.parametrize(("z", "taken"), [(1.1, True), (1.05, False)])
def test_an_item_in_reach_is_picked_up_after_10_ticks(z, taken):
    game = Game(mission([item("apple", 0, 4, 2)], collecting(apple=10, coal=-1), at=(0.5, 4, z)))
    assert game.trace("reward", 12) == [0] * 9 + [10 * taken, 0, 0]
    assert (game.carried, game.lying) == (({"apple": 1}, {}) if taken else ({}, {"apple": 1}))


def test_a_reward_can_ask_for_a_colour():
    draws = [item("wool", 0, 4, 0, colour=colour) for colour in ("RED", "BLUE", "RED")]
    paid = xml.RewardForCollectingItem((xml.ItemReward(5, type="wool", colour="RED"),))
    game = Game(mission(draws, paid), ticks=20)
    assert (game.step()["reward"], game.carried) == (10, {"wool": 3})


def test_like_stacks_are_topped_up_before_an_empty_slot_is_used():
    game = Game(mission([item("apple", 0, 4, 0)] * 3, INVENTORY, inventory=carrying((5, "apple", 63))), ticks=20)
    assert game.step()["inventory"][:6].tolist() == [(APPLE, 2), *[(0, 0)] * 4, (APPLE, 64)]


def test_what_does_not_fit_stays_and_is_not_paid():
    full = carrying((0, "apple", 63), *((slot, "dirt", 64) for slot in range(1, 36)))
    game = Game(mission([item("apple", 0, 4, 0)] * 3, collecting(apple=1), inventory=full), ticks=40)
    assert (game.step()["reward"], game.carried["apple"], game.lying) == (1, 64, {"apple": 2})


@pytest.mark.parametrize(
    ("names", "stacks"), [(["apple"] * 3, [3]), (["apple", "coal"], [1, 1]), (["bow"] * 2, [1, 1]), (["air"], [])]
)
def test_only_equal_items_that_stack_merge(names, stacks):
    game = Game(mission([item(name, 3, 4, 0) for name in names]), ticks=30)
    game.step()
    assert game.entities()["stack"]["count"].tolist() == stacks


@pytest.mark.parametrize(
    ("draws", "ticks"),
    [([], 6000), ([block("netherrack", 3, 3, 0), block("fire", 3, 4, 0)], 5), ([block("lava", 3, 4, 0)], 1)],
)
def test_an_item_despawns_or_burns(draws, ticks):
    described = mission([*draws, item("apple", 3, 4, 0)])
    for length in {max(ticks - 1, 1), ticks}:
        game = Game(described, ticks=length)
        game.step()
        assert game.lying["apple"] == (length < ticks)


def test_an_item_that_a_blast_destroys_cannot_be_picked_up():
    game = Game(mission([item("apple", 0, 4, 1)], xml.ChatCommands()))
    game.trace("life", 9)
    game.step(f"chat {fireball((0.5, 4, 2), (0, -1, 0))}")
    assert (game.carried, game.lying) == ({}, {})


def test_a_resting_item_falls_when_its_block_goes():
    game = Game(mission([block("stone", 3, 7, 0), item("apple", 3, 8, 0)]), ticks=50)
    game.step()
    assert game.entities()[0]["y"] == 8
    game.draw([block("air", 3, 7, 0)])
    game.step()
    assert game.entities()[0]["y"] == 4


def test_a_drop_is_tossed_from_the_middle_of_its_cell():
    game = Game(mission([block("snow", 0, 5, 3)], CONTINUOUS, inventory=carrying((0, "diamond_shovel"))), 100)
    game.step("attack 1")
    drops = np.concatenate([game.entities(ITEM, world) for world in range(game.count)])
    speeds = velocity(drops).T / 0.98  # as they were during their first tick
    starts = place(drops).T - speeds - (0, 5, 3)
    assert drops["stack"]["count"].sum() == 4 * game.count
    assert (*starts.min(axis=0), *starts.max(axis=0)) == pytest.approx([0.25] * 3 + [0.75] * 3, abs=0.02)
    assert (*speeds.min(axis=0), *speeds.max(axis=0)) == pytest.approx([-0.1, 0.16, -0.1, 0.1, 0.16, 0.1], abs=0.01)


def near(kind, names, **sizes):
    side = st.integers(-2, 2)
    return st.lists(st.builds(kind, st.sampled_from(names), side, st.integers(4, 6), side), **sizes)


@given(
    near(block, ["dirt", "dirt", "dirt", "glass", "flowing_water"], min_size=10, max_size=40),
    near(item, ["dirt", "apple", "egg", "bow"], min_size=5, max_size=40),
    st.sampled_from([0, 33, 35]),
    st.sampled_from([DISCRETE, CONTINUOUS]),
    st.lists(st.sampled_from(["attack 1", "attack 1", "use 1", "move 1", "turn 1", "jump 1"]), min_size=5, max_size=12),
)
def test_items_are_neither_made_nor_lost(blocks, loose, filled, handler, script):
    def total():
        return game.lying + game.carried + Counter(dirt=len(game.cells("dirt")))

    inventory = carrying((0, "dirt", 2), *((1 + slot, "coal", 64) for slot in range(filled)))
    draws = [*blocks, block("air", 0, 5, 0), block("air", 0, 4, 0), *loose]
    described = mission(
        draws, handler, collecting(apple=1), at=(0.5, 4, 0.5, 0, 20), ground="3;7,3*20;1;", inventory=inventory
    )
    game = Game(described, ticks=16, capacity=ROOMY)
    start, paid = total(), 0
    assert game.lying == Counter(each.type for each in loose)
    for command in script:
        paid += game.step("" if command == "use 1" and handler == CONTINUOUS else command)["reward"]
        assert total() == start
    assert paid == game.carried["apple"]
