"""What a task sees of the game: commands go in, and senses come out."""

import contextlib
import math
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple, Protocol

from simcraft_sim.compiled.kernels import Device, Launch
from simcraft_sim.compiled.records import F32, F64, I16, I32, U8, U16, U64, Bool, Record, Span, Table
from simcraft_sim.errors import InputError, MissionError
from simcraft_sim.item_kinds import Stack
from simcraft_sim.mission.orders import Order, read_order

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
    HOTBAR_1 = 23
    HOTBAR_2 = 24
    HOTBAR_3 = 25
    HOTBAR_4 = 26
    HOTBAR_5 = 27
    HOTBAR_6 = 28
    HOTBAR_7 = 29
    HOTBAR_8 = 30
    HOTBAR_9 = 31


VERB_NAMED = {verb.name.lower().replace("_", "."): verb for verb in Verb}
_WORDS = tuple(VERB_NAMED)
_UNSIMULATED_VERBS = ("swapinventoryitems", "combineinventoryitems", "discardcurrentitem")


class Command(Record):
    value: F32
    """For `chat`, 0 is mere talk, and a slash command is the number of its order, from 1."""
    verb: U8


class Commands(Record):
    """What one world is sent in one step, in order. Unused places have `Verb.NONE`."""

    lines: Span[Command]
    orders: Span[Order]


# Why a mission ended: flags, because several can hold at once.
RUNNING, DIED, TOUCHED, QUIT, TIME_UP, QUOTA, REACHED, CAUGHT = 0, 1, 2, 4, 8, 16, 32, 128
LOST = 64  # the game stopped answering, so nobody knows

SEES_NOTHING, SEES_BLOCK, SEES_ENTITY = range(3)


class Seen(Record):
    """A nearby entity. The player is one, in no fixed place in the list."""

    x: F64
    y: F64
    z: F64
    vx: F32
    vy: F32
    vz: F32
    yaw: F32
    pitch: F32
    life: F32
    id: I32
    """The same for as long as the entity lasts, and nothing more."""
    stack: Stack
    kind: U8
    vicinity: U8
    """Which of the mission's ranges lists it."""


class Sight(Record):
    x: F64
    y: F64
    z: F64
    """The point on a block, or an entity's feet."""
    distance: F64
    yaw: F32
    pitch: F32
    stack: Stack
    state: U16
    kind: U8
    sees: U8
    in_range: Bool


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
    held_slot: U8
    """From 0 to 8. It comes with the full inventory."""
    distance_travelled: I32
    damage_taken: I32
    damage_dealt: I32
    mobs_killed: I32
    time_alive: I32
    world_time: I32
    total_time: I32
    entity_count: I32
    ticks: I32
    """How long the step took."""
    reward: F64
    """All that was paid during the step."""
    ending: U8
    descriptions: U64
    """A bit for each of the back end's `descriptions` that the quit code holds."""
    grid: Span[U8]
    """The block kinds of all the mission's grids, one after another: x fastest, then z, then y."""
    readings: Span[F32]
    """The numbers that `HandlerTable.readings` names, such as `yawDelta`."""
    entities: Span[Seen]
    sight: Span[Sight]
    inventory: Span[Stack]
    """One line of sight or none, and all slots, the hotbar's or none, as the mission observes."""
    spots: Span[I32]
    """The depth and the colour map together, as `camera.spots` has them, with the top row first."""
    video: Span[U8]
    """RGB or RGB-D, likewise."""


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


class Said(NamedTuple):
    value: float
    verb: Verb
    order: Any = None


def command_table(rows: Sequence[str]) -> Table:
    """Commands from Malmo's text, such as "move 1". A new line within a row starts another command."""
    parsed = [[read_command(line) for line in row.splitlines()] for row in rows]
    orders = max(sum(said.order is not None for said in row) for row in parsed)
    table = Table(Commands, len(rows), lines=max(1, *map(len, parsed)), orders=orders)
    for index, row in enumerate(parsed):
        write_commands(table[index], row)
    return table


def write_commands(commands: Any, all_said: Sequence[Said]) -> None:
    """Fill one row of a table of commands."""
    lines, orders = commands["lines"], 0
    lines["verb"] = Verb.NONE
    for place, (value, verb, order) in enumerate(all_said):
        if order is not None:
            commands["orders"][orders] = order
            value = orders = orders + 1
        lines[place] = value, verb


def read_command(line: str) -> Said:
    """Raises `MissionError` for a command that is not simulated, and `InputError` for one that Malmo would ignore."""
    verb, _, argument = line.strip().partition(" ")
    if verb.lower() == "chat":
        return Said(0.0, Verb.CHAT, read_order(argument) if argument.startswith("/") else None)
    if verb.lower() in _UNSIMULATED_VERBS:
        raise MissionError(f"the command {verb} is not simulated; of the inventory's, use hotbar.1 to hotbar.9")
    with contextlib.suppress(KeyError, ValueError):
        if not math.isnan(value := float(argument or 0)):
            return Said(min(max(value, -LARGEST_VALUE), LARGEST_VALUE), VERB_NAMED[verb.lower()])
    raise InputError(f"cannot read the command {line!r}; give a number after one of {', '.join(_WORDS[1:])}")


def command_text(verb: int, value: float) -> str:
    """As Malmo takes it."""
    return f"{_WORDS[verb]} {value:.9g}"
