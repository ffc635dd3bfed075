import numpy as np
import pytest

from simcraft_sim.backend import QUIT, Verb
from simcraft_sim.errors import InputError, WorldFaultError
from simcraft_sim.mission import elements as xml
from tests.game import CONTINUOUS, DISCRETE, Game, block, cuboid, mission, row

PAID = xml.RewardForSendingCommand(-1)


@pytest.mark.parametrize(
    ("yaw", "command", "step"),
    [
        (0, "movenorth 1", (0, -1)), (0, "movesouth 0", (0, 1)), (0, "movewest 1", (-1, 0)), (0, "moveeast -1", (1, 0)),
        (0, "move 0.1", (0, 1)), (0, "move -5", (0, -1)), (90, "move 1", (-1, 0)), (270, "move 1", (1, 0)),
        (-90, "move 1", (0, 1)), (0, "strafe 1", (-1, 0)), (180, "strafe 1", (1, 0)),
    ],
)  # fmt: skip
def test_discrete_moves(yaw, command, step):
    game = Game(mission([], DISCRETE, at=(0.5, 4, 0.5, yaw)))
    game.step(command)
    assert game.position == (0.5 + step[0], 4, 0.5 + step[1])


def test_discrete_turns_and_looks():
    game = Game(mission([], DISCRETE, at=(0.5, 4, 0.5, 10)))
    assert [game.step(f"turn {sign}")["yaw"] for sign in (0, -1, 1, 1)] == [0, 270, 0, 90]
    assert [game.step(f"look {sign}")["pitch"] for sign in (1, 1, -1)] == [45, 90, 45]


def test_a_blocked_move_returns_to_the_centre_and_an_off_centre_player_cannot_walk():
    blocked, off_centre = Game(mission(row(" #"), DISCRETE)), Game(mission([], DISCRETE, at=(0.25, 4, 0.5)))
    for game in (blocked, off_centre):
        start = game.position
        game.step("movesouth 1")
        assert game.position == start


def test_a_player_who_starts_inside_glass_walks_out_onto_carpet():
    game = Game(mission(row("g."), DISCRETE))
    assert game.step("movesouth 1")["y"] == 4.0625
    assert game.step("movenorth 1")["z"] == 1.5


@pytest.mark.parametrize(
    ("handler", "command"), [(DISCRETE, "jumpsouth 1"), (xml.DiscreteMovementCommands(auto_jump=True), "move 1")]
)
def test_jumping_onto_a_block(handler, command):
    game = Game(mission(row(" #"), handler), ticks=5)
    game.step(command)
    assert game.position == (0.5, 5, 1.5)


def test_auto_fall_lands_at_once():
    pit = [cuboid("air", 0, 2, 1, 0, 3, 1)]
    assert Game(mission(pit, xml.DiscreteMovementCommands(auto_fall=True))).step("move 1")["y"] == 2
    assert Game(mission(pit, DISCRETE)).step("move 1")["y"] > 3.7


def test_move_ramps_over_6_ticks_and_repeating_it_does_not_restart_the_ramp():
    game, inputs = Game(mission([], CONTINUOUS)), []
    for _ in range(7):
        game.step("move 7")
        inputs.append(game.player["forward"].item())
    assert inputs == pytest.approx([1 / 6, 4 / 9, 13 / 18, 49 / 54, 319 / 324, 1, 1])


def test_turning_and_pitching_are_9_degrees_a_tick():
    game = Game(mission([], CONTINUOUS))
    assert game.trace("yaw", 42, "turn 1\npitch -0.5")[::41] == [9, 18]
    assert game.senses["pitch"] == -90


def test_strafing_right_goes_west_and_dies_away_when_crouching():
    upright, crouching = (Game(mission([], CONTINUOUS)) for _ in range(2))
    assert np.diff(upright.trace("x", 40, "strafe 1"))[-1] == pytest.approx(-0.21586, abs=1e-5)
    assert np.diff(crouching.trace("x", 40, "strafe 1\ncrouch 1"))[-1] == 0


@pytest.mark.parametrize(
    ("handlers", "command", "paid"),
    [
        ([DISCRETE], "move 0", 0), ([DISCRETE], "turn 0", -1), ([DISCRETE], "pitch 1", 0), ([DISCRETE], "quit", 0),
        ([DISCRETE, CONTINUOUS], "move 0", -1), ([CONTINUOUS], "move 1\nturn 1", -2),
        ([xml.DiscreteMovementCommands(modifiers=xml.ModifierList(("move",)))], "move 1", 0),
        ([xml.DiscreteMovementCommands(modifiers=xml.ModifierList(("move",), "allow-list"))], "move 1\nturn 1", -1),
    ],
)  # fmt: skip
def test_only_accepted_commands_are_paid(handlers, command, paid):
    assert Game(mission([], *handlers, PAID)).step(command)["reward"] == paid


def test_a_quit_between_two_commands_drops_the_second():
    lava_quits = xml.AgentQuitFromTouchingBlockType((xml.BlockQuit(type="lava"),))
    senses = Game(mission([block("lava", 0, 3, 1)], DISCRETE, PAID, lava_quits)).step("move 1\nmove 1")
    assert senses["ending"]
    assert senses["reward"] == -1


def test_the_quit_command():
    game = Game(mission([], xml.MissionQuitCommands("gave up")))
    assert game.step("quit")["ending"] == QUIT
    assert game.descriptions == ["gave up"]


def test_commands_that_cannot_be_run_are_errors():
    game = Game(mission([], CONTINUOUS))
    with pytest.raises(InputError, match="'fly 1'"):
        game.step("fly 1")
    with pytest.raises(InputError, match="'move nan'"):
        game.step("move nan")
    with pytest.raises(InputError, match="'/xp 5' is not simulated"):
        game.step("chat /xp 5")
    game.commands["lines"][0, 0] = (float("nan"), Verb.MOVE)
    game._step(0, 1)
    with pytest.raises(WorldFaultError, match="not a number"):
        game.simulator.check()
    assert max(Verb) < 63  # verbs are bits of a signed 64-bit word
