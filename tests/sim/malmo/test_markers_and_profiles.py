import numpy as np
import pytest

from simcraft_sim.backend import REACHED
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import levels_of
from simcraft_sim.profile import Profile
from tests.game import DISCRETE, Game, block, grid, mission

HEARTH = [block("netherrack", 0, 3, 0), block("fire", 0, 4, 0)]


@pytest.mark.parametrize(("oneshot", "rewards"), [(True, [0, 5, 0, 0, 0]), (False, [0, 50, 50, 50, 0])])
def test_a_marker_pays_once_or_on_every_tick_within_its_tolerance(oneshot, rewards):
    marker = xml.MarkerReward(0.5, 4, 3.0, 5.0, 0.5, oneshot)
    game = Game(mission([], DISCRETE, xml.RewardForReachingPosition((marker,))), ticks=10)
    assert [game.step(command)["reward"] for command in ("move 1", "move 1", "", "move 1", "move 1")] == rewards


def test_the_first_marker_reached_ends_the_mission():
    markers = xml.MarkerQuit(0.5, 4, 2.5, description="near"), xml.MarkerQuit(0.5, 4, 3.5, 1.0, "far")
    game = Game(mission([], DISCRETE, xml.AgentQuitFromReachingPosition(markers)), ticks=10)
    assert [game.step("move 1")["ending"] for _ in range(2)] == [0, REACHED]
    assert game.descriptions == ["near"]


def test_a_line_fills_its_diagonal_steps_and_marks_its_rises():
    line = xml.DrawLine(0, 4, 0, 4, 5, 2, type="glass", steptype="stone")
    drawn = [(*row[:3], row[6]) for row in levels_of([mission([line])])[0]["draws"].tolist()]
    glass, stone = 20, 1
    assert drawn == [
        *[(0, 4, 0, glass), (1, 4, 1, glass), (1, 4, 0, glass), (2, 5, 1, stone)],
        *[(3, 5, 2, glass), (3, 5, 1, glass), (4, 5, 2, glass)],
    ]


def test_each_episode_draws_its_own_constants_from_a_range():
    game = Game(mission(HEARTH), 2000, timing=Profile(fire_damage=(2, 4)).without_lag())
    game.step()
    damage = 20 - game.all("life")
    assert (damage.min(), damage.mean(), damage.max()) == pytest.approx((2, 3, 4), abs=0.05)
    game.reset()
    game.step()
    assert (20 - game.all("life") == damage).all()


def test_a_range_of_delays_takes_in_both_its_ends():
    profile = Profile(command_delay=(1, 3), slow_commands=0, repeats=0, late_stats=False)
    game = Game(mission([], DISCRETE), 900, timing=profile)
    game.step("move 1")
    assert np.bincount(game.all("ticks")) == pytest.approx([0, 0, 300, 300, 300], abs=50)


@pytest.mark.parametrize("rate", [0.5, 1, 4])
def test_fire_spread_scales_the_wait_for_a_fires_first_update(rate):
    """That comes after 30 to 39 ticks, and burns a carpet with chance 20 in 300."""
    described = mission([*HEARTH, block("carpet", 1, 4, 0)], grid((1, 4, 0), (1, 4, 0)), at=(0.5, 4, 4.5))
    burnt = []
    for ticks in (25 / rate, 40 / rate):
        game = Game(described, 2000, ticks=int(ticks), timing=Profile(fire_spread=rate).without_lag())
        game.step()
        burnt.append((game.all("grid") != 171).mean())
    assert burnt == pytest.approx([0, 20 / 300], abs=0.015)
