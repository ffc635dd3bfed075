"""Expected values are worked by hand from what Malmo's handlers do."""

import pytest

from simcraft_sim.backend import CAUGHT, RUNNING
from simcraft_sim.mission import elements as xml
from tests.game import DISCRETE, Game, block, mission

PAID = xml.RewardForCatchingMob((xml.MobReward(2, type="Cow Pig"), xml.MobReward(100, type="Chicken Sheep")))
QUITS = xml.AgentQuitFromCatchingMob((xml.MobQuit(type="Pig", description="caught"),))


def nook(x=1, z=3, back="fence"):
    """A pig in a cell that is open to the north."""
    walls = [block("fence", x - 1, 4, z), block("fence", x + 1, 4, z), block(back, x, 4, z + 1)]
    return [*walls, xml.DrawEntity(x + 0.5, 4, z + 0.5, "Pig")]


@pytest.mark.parametrize(
    ("draws", "at", "caught"),
    [
        (nook(), (1.5, 4, 2.5), True),
        (nook(back="torch"), (1.5, 4, 2.5), True),
        (nook(back="air"), (1.5, 4, 2.5), False),
        (nook(), (1.5, 4, 1.5), False),
        ([block("stone", 1, 4, 2), *nook()], (1.5, 5, 2.5), False),
        (nook(x=-2), (-1.5, 4, 2.5), False),
    ],
)
def test_every_tick_pays_while_a_mob_beside_the_agent_has_no_free_side(draws, at, caught):
    assert Game(mission(draws, PAID, at=at), ticks=5).trace("reward", 2) == [2 * 5 * caught] * 2


@pytest.mark.parametrize("anywhere", [False, True])
def test_global_pays_for_a_mob_that_is_shut_in_far_away(anywhere):
    paid = xml.RewardForCatchingMob((xml.MobReward(1, type="Pig", anywhere=anywhere),))
    game = Game(mission([block("fence", 1, 4, 2), *nook()], paid, at=(-2.5, 4, -2.5)), ticks=500)
    assert game.step()["reward"] == 500 * anywhere


def test_stepping_into_the_last_gap_pays_once_and_ends_the_mission():
    game = Game(mission(nook(), DISCRETE, PAID, QUITS, at=(1.5, 4, 0.5)))
    assert [game.step("move 1")[["reward", "ending"]].item() for _ in range(2)] == [(0, RUNNING), (2, CAUGHT)]
    assert game.descriptions == ["caught"]
