import numpy as np
import pytest

from simcraft_sim.backend import TIME_UP, command_table
from simcraft_sim.errors import InputError, WorldFaultError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import levels_of
from simcraft_sim.profile import Profile
from simcraft_sim.simulator import Simulator
from tests.game import CONTINUOUS, DISCRETE, ROOMY, Game, block, collecting, cuboid, item, mission

LEVELS, COMMANDS = levels_of([mission()]), command_table(["move 1"] * 2)
CHOICES, SEEDS, CHOSEN = np.zeros(2, np.int32), np.zeros(2, np.uint64), np.ones(2, bool)


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda sim: sim.stepper(command_table(["move 1"]), CHOSEN), InputError, "commands must be"),
        (lambda sim: Profile(command_delay=-2), InputError, "command_delay must lie from 0"),
        (lambda sim: sim.stepper(COMMANDS, CHOSEN[:1]), InputError, "chosen must be"),
        (lambda sim: sim.stepper(COMMANDS, np.ones(4, bool)[::-2]), InputError, "contiguous"),
        (lambda sim: sim.resetter(LEVELS, CHOICES, [0, 1]), InputError, "seeds must be an array of uint64"),
        (lambda sim: sim.resetter(LEVELS, CHOICES, SEEDS)(0, 3), IndexError, "within the batch"),
        (lambda sim: sim.resetter(LEVELS, CHOICES + 1, SEEDS)(0, 2) and sim.check(), WorldFaultError, "past the end"),
        (lambda sim: sim.stepper(COMMANDS, CHOSEN)(0, 2) and sim.check(), WorldFaultError, "before it was reset"),
    ],
)
def test_misuse_is_an_error_before_any_memory_is_touched(misuse, error, message):
    with pytest.raises(error, match=message):
        misuse(Simulator(mission(), 2))


@pytest.mark.parametrize("ticks", [1, 2, 3])
def test_the_command_queue_holds_full_steps_under_any_lag(ticks):
    game = Game(mission([], CONTINUOUS), 300, ticks=ticks, timing="malmo")
    for _ in range(100):
        game.step("move 1\nturn 1\npitch 1\nstrafe 1")
    # Bounds checks are on, so a queue that was too short has raised by now.
    assert (game.all("pitch") == 90).all()


@pytest.mark.parametrize("as_level", [False, True])
@pytest.mark.parametrize(("head_start", "cells"), [(29, 1), (30, 5), (60, 13), (500, 25)])
def test_a_head_start_lets_the_world_run_before_the_first_senses(head_start, cells, as_level):
    game = Game(mission([block("flowing_lava", 6, 4, 0)]), head_start=head_start, as_level=as_level, capacity=ROOMY)
    assert len(game.cells("lava")) == cells
    assert game.senses[["ticks", "total_time", "reward"]].item() == (0, 0, 0)


def test_the_time_limit_counts_from_the_end_of_the_head_start_and_its_rewards_are_kept():
    described = mission([item("apple", 0, 4, 0)], collecting(apple=7), xml.AgentQuitFromTimeUp(150))
    game = Game(described, head_start=40)
    assert game.senses["reward"] == 0
    assert [game.step()[["reward", "ending"]].item() for _ in range(3)] == [(7, 0), (0, 0), (0, TIME_UP)]


def test_a_fire_that_burns_out_within_the_head_start_differs_between_worlds():
    game = Game(mission([block("log", 3, 4, 0), block("fire", 3, 4, 1)]), 300, head_start=5000)
    assert {bool(game.cells("log", world=world)) for world in range(game.count)} == {False, True}


def test_a_level_that_continues_is_drawn_with_no_reset():
    game = Game(mission([block("gold_block", 2, 4, 0)], DISCRETE, collecting(apple=1)), ticks=10)
    game.step("move 1")
    game.draw([cuboid("glass", 2, 5, 0, 2, 5, 1), item("apple", 0, 4, 1)])
    assert game.step()[["z", "total_time", "reward"]].item() == (1.5, 20, 1)
    assert game.cells("gold_block", "glass").keys() == {(2, 4, 0), (2, 5, 0), (2, 5, 1)}
    game.reset()
    assert not game.cells("glass")
