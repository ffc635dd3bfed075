"""Expected rates are those measured in recordings of the real game."""

import numpy as np
import pytest

from tests.game import CONTINUOUS, DISCRETE, Game, mission

WORLDS = 4000


def first_shown(command, field, timing="malmo"):
    """For each world, which observation after the command first shows it; 1 is the next."""
    game = Game(mission([], CONTINUOUS), WORLDS, timing=timing)
    start, changed = game.all(field), []
    for step in range(10):
        game.step("" if step else command)
        changed.append(game.all(field) != start)
    return np.argmax(changed, axis=0) + 1


def test_a_turn_shows_in_the_third_observation_or_a_little_later():
    shown = first_shown("turn 1", "yaw")
    assert shown.min() == 3
    assert np.mean(shown == 3) == pytest.approx(19 / 22, abs=0.05)
    assert np.mean(shown > 5) < 0.01


def test_a_move_takes_one_more_because_its_first_step_is_withheld():
    shown = first_shown("move 1", "z")
    assert shown.min() == 4
    assert np.mean(shown > 4) == pytest.approx(6 / 28, abs=0.07)


def test_ideal_timing_has_no_lag():
    assert set(first_shown("turn 1", "yaw", "ideal")) == set(first_shown("move 1", "z", "ideal")) == {1}


def test_9_percent_of_observations_repeat_a_tick_and_8_skip():
    steps = np.diff(Game(mission(), timing="malmo").trace("total_time", 10_000))
    assert (np.mean(steps == 0), np.mean(steps > 1)) == pytest.approx((0.09, 0.08), abs=0.01)
    assert steps.min() == 0


def test_turning_jitters_from_tick_to_tick_but_averages_9_degrees_within_4_percent():
    game, yaws = Game(mission([], CONTINUOUS), 500, timing="malmo"), []
    for _ in range(202):
        game.step("turn 1")
        yaws.append(game.simulator.worlds["player"]["yaw"].copy())
    turns = np.diff(yaws[2:], axis=0)
    assert np.percentile(turns / 9 * 50, [5, 95]) == pytest.approx([29, 68], abs=3)
    assert np.abs(turns.mean(axis=0) / 9 - 1).max() < 0.045


def test_a_step_waits_until_its_discrete_move_shows():
    game = Game(mission([], DISCRETE), WORLDS, timing="malmo")
    for moves in range(1, 6):
        game.step("move 1")
        assert (game.all("z") == 0.5 + moves).all()
        assert game.all("ticks").min() == 3


def test_step_lengths_cover_their_range_evenly():
    game = Game(mission(), 21_000, ticks=(10, 30), timing="malmo")
    game.step()
    lengths, counts = np.unique(game.all("ticks"), return_counts=True)
    assert list(lengths) == list(range(10, 31))
    assert counts == pytest.approx(1000, abs=140)
