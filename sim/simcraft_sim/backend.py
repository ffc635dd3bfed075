"""What a task sees of the game: commands go in, and senses come out."""

import contextlib
import math
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, Protocol

from simcraft_sim.compiled.kernels import Device, Launch
from simcraft_sim.compiled.records import F32, F64, I16, I32, U8, U64, Record, Span, Table
from simcraft_sim.errors import InputError, MissionError

LARGEST_VALUE = 1e38  # so that an argument fits its 32 bits


class Verb(IntEnum):
    NONE = 0
    MOVENORTH = 1
    MOVESOUTH = 2
    MOVEWEST = 3
    MOVEEAST = 4
    MOVE = 5
    STRAFE = 6
    JUMPNORTH = 7
    JUMPSOUTH = 8
    JUMPWEST = 9
    JUMPEAST = 10
    JUMPMOVE = 11
    JUMPSTRAFE = 12
    JUMP = 13
    TURN = 14
    LOOK = 15
    PITCH = 16
    CROUCH = 17
    ATTACK = 18
    USE = 19
    JUMPUSE = 20
    QUIT = 21
    CHAT = 22


class Command(Record):
    value: F32
    verb: U8


class Commands(Record):
    """What one world is sent in one step, in order. Unused places have `Verb.NONE`."""

    lines: Span[Command]


# Why a mission ended: flags, because several can hold at once.
RUNNING, DIED, TOUCHED, QUIT, TIME_UP, QUOTA, REACHED = 0, 1, 2, 4, 8, 16, 32
LOST = 64  # the game stopped answering, so nobody knows

CLEAR_EFFECTS = "chat /effect @p clear"  # the one slash command that can be simulated, there being no effects


class Senses(Record):
    """What Malmo would report. An ending brings no observation, so it changes only the last four numbers."""

    x: F64
    y: F64
    z: F64
    yaw: F32
    pitch: F32
    life: F32
    food: I16
    air: I16
    distance_travelled: I32
    damage_taken: I32
    time_alive: I32
    world_time: I32
    total_time: I32
    ticks: I32
    """How long the step took."""
    reward: F64
    """All that was paid during the step."""
    ending: U8
    descriptions: U64
    """A bit for each of the back end's `descriptions` that the quit code holds."""
    grid: Span[U8]
    """The block kinds of all the mission's grids, one after another: x fastest, then z, then y."""


class Backend(Protocol):
    """Resets chosen worlds to given levels, and turns commands into senses. Arrays are on its device."""

    device: Device
    senses: Table
    descriptions: tuple[str, ...]

    def resetter(self, levels: Table, choices: Any, seeds: Any) -> Launch:
        """A launch that starts `levels[choices[i]]` in world i, with `seeds[i]`. A negative choice leaves it alone."""

    def stepper(self, commands: Table, chosen: Any) -> Launch:
        """A launch that steps the chosen worlds."""

    def state(self) -> list[Any]:
        """The arrays that change as worlds play. A copy of them is a snapshot."""

    def check(self) -> None:
        """Wait for all launches, and raise if a world has a fault."""

    def close(self) -> None:
        """Give back whatever is held beyond memory."""


def command_table(rows: Sequence[str]) -> Table:
    """Commands from Malmo's text, such as "move 1". A new line within a row starts another command."""
    parsed = [[read_command(line) for line in row.splitlines()] for row in rows]
    table = Table(Commands, len(rows), lines=max(1, *map(len, parsed)))
    for lines, commands in zip(table["lines"], parsed, strict=True):
        lines[: len(commands)] = commands
    return table


def read_command(line: str) -> tuple[float, Verb]:
    """Raises `MissionError` for a command that is not simulated, and `InputError` for one that Malmo would ignore."""
    verb, _, argument = line.strip().partition(" ")
    if verb.lower() == "chat":
        if argument.startswith("/") and line.strip() != CLEAR_EFFECTS:
            raise MissionError(f"the command {line!r} is not simulated")
        return 0.0, Verb.CHAT
    with contextlib.suppress(KeyError, ValueError):
        if not math.isnan(value := float(argument or 0)):
            return min(max(value, -LARGEST_VALUE), LARGEST_VALUE), Verb[verb.upper()]
    verbs = ", ".join(verb.name.lower() for verb in Verb if verb)
    raise InputError(f"cannot read the command {line!r}; give a number after one of {verbs}")
