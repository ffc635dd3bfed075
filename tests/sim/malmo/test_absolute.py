import pytest

from simcraft_sim.backend import Commands, command_table, command_texts, copy_commands
from simcraft_sim.compiled.cpu import Cpu
from simcraft_sim.compiled.kernels import rule
from simcraft_sim.compiled.records import Table
from simcraft_sim.malmo.handlers import HandlerTable
from simcraft_sim.mission import elements as xml
from tests.game import CONTINUOUS, DISCRETE, Game, mission

ABSOLUTE, PAID = xml.AbsoluteMovementCommands(), xml.RewardForSendingCommand(-1)


def test_teleports_set_only_their_own_axes_in_32_bits():
    game = Game(mission([], ABSOLUTE))
    game.step("tp 100.1 4 -7")
    assert game.position == pytest.approx((100.09999847412109, 4, -7), abs=1e-12)
    game.step("tpz 3.5\ntpx -2")
    assert game.position == pytest.approx((-2, 4, 3.5))
    assert game.trace("y", 3, "tpy 20") == pytest.approx([20, 19.9216, 19.7664], abs=1e-3)


def test_angles_are_set_and_a_held_key_stays_held():
    game = Game(mission([], ABSOLUTE, CONTINUOUS), ticks=10)
    game.step("move 1")
    senses = game.step("setYaw 450\nsetPitch 120\ntp 0 4 0")
    assert (senses["yaw"], senses["pitch"], senses["z"]) == (90, 90, pytest.approx(0, abs=1e-6))
    assert senses["x"] < -1.5


@pytest.mark.parametrize(
    ("kind", "verbs"), [("deny-list", ["tpx", "tpy", "tpz", "setYaw", "setPitch"]), ("allow-list", ["tp"])]
)
def test_a_modifier_with_capitals_matches_nothing(kind, verbs):
    described = mission([], xml.AbsoluteMovementCommands(modifiers=xml.ModifierList(("tp", "setYaw"), kind)), PAID)
    assert HandlerTable(described).verbs == {"AbsoluteMovementCommands": verbs}
    assert Game(described).step("setYaw 9")["reward"] == -("setYaw" in verbs)


@rule
def _copy(index, sources, targets):
    copy_commands(sources[index], targets[index])
    return False


def test_any_command_is_copied_and_written_back():
    rows = [
        ["tp 1 2.5 3", "craft planks oak", "move 0.5"],
        ["swapInventoryItems 0 9", "chat /kill", "chat héllo  there"],
        ["setYaw -90", "place stone", "discardCurrentItem 1", "smeltNearby iron_ingot"],
    ]
    table = command_table(["\n".join(row) for row in rows])
    copies = Table(Commands, len(rows), **table.lengths)
    Cpu().bind(_copy, table.records, copies.records)(0, len(rows))
    assert [command_texts(copies[index]) for index in range(len(rows))] == rows


def test_only_exactly_1_or_0_works_a_key():
    assert Game(mission([], CONTINUOUS, PAID)).step("attack 1.0\nuse\nattack 0")["reward"] == -1
    assert Game(mission([], DISCRETE, PAID)).step("attack 1.0\nuse\nmovesouth please")["reward"] == -3
