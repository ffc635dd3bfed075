import numpy as np
import pytest

from simcraft_sim.backend import command_table
from simcraft_sim.errors import InputError, WorldFaultError
from simcraft_sim.mission.level import levels_of
from simcraft_sim.profile import Profile
from simcraft_sim.simulator import Simulator
from tests.game import CONTINUOUS, Game, mission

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
