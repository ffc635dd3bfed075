"""What a task sees of the game: commands go in, and senses come out."""

import functools
import math
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple, Protocol

from simcraft_sim.compiled.kernels import Device, Launch, inline_rule
from simcraft_sim.compiled.records import F32, F64, I16, I32, U8, U16, U64, Bool, Record, Span, Table, items
from simcraft_sim.errors import InputError, MissionError
from simcraft_sim.item_kinds import Stack
from simcraft_sim.mission import arguments
from simcraft_sim.mission.orders import Order, RejectedError, encoded, order_text, order_with, read_order
from simcraft_sim.mission.orders.words import warn_once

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
    TP = 32
    TPX = 33
    TPY = 34
    TPZ = 35
    SETYAW = 36
    SETPITCH = 37
    SWAP = 38
    COMBINE = 39
    DISCARD = 40
    CRAFT = 41
    CRAFT_NEARBY = 42
    SMELT_NEARBY = 43
    PLACE = 44


_SPELLINGS = {
    Verb.SETYAW: "setYaw",
    Verb.SETPITCH: "setPitch",
    Verb.SWAP: "swapInventoryItems",
    Verb.COMBINE: "combineInventoryItems",
    Verb.DISCARD: "discardCurrentItem",
    Verb.CRAFT_NEARBY: "craftNearby",
    Verb.SMELT_NEARBY: "smeltNearby",
}
WORDS = tuple(_SPELLINGS.get(verb, verb.name.lower().replace("_", ".")) for verb in Verb)
"""Each verb as Malmo's schema spells it."""
VERB_NAMED = {WORDS[verb].lower(): verb for verb in Verb}
VERBS = len(Verb)

_ARGUMENTS: dict[Verb, Callable[[str], dict[str, Any]]] = {
    Verb.CHAT: lambda _: {},
    Verb.TP: arguments.destination,
    **dict.fromkeys((Verb.SWAP, Verb.COMBINE), arguments.slots),
    **dict.fromkeys((Verb.CRAFT, Verb.CRAFT_NEARBY, Verb.SMELT_NEARBY), arguments.product),
    Verb.PLACE: arguments.named_item,
}
ORDERED = sum(1 << verb for verb in _ARGUMENTS)
"""A bit for each verb whose argument is more than a number."""
_KEYS = {Verb.JUMP, Verb.CROUCH, Verb.ATTACK, Verb.USE, *range(Verb.HOTBAR_1, Verb.HOTBAR_9 + 1)}
_BARE = {
    Verb.QUIT,
    Verb.DISCARD,
    Verb.JUMPUSE,
    *range(Verb.MOVENORTH, Verb.MOVE),
    *range(Verb.JUMPNORTH, Verb.JUMPMOVE),
}


class Command(Record):
    value: F32
    """The argument, or for a verb in `ORDERED` the number of its order, from 1."""
    verb: U8


class Commands(Record):
    """What one world is sent in one step, in order. Unused places have `Verb.NONE`."""

    lines: Span[Command]
    orders: Span[Order]


# Why a mission ended: flags, because several can hold at once.
RUNNING, DIED, TOUCHED, QUIT, TIME_UP, QUOTA, REACHED, CAUGHT = 0, 1, 2, 4, 8, 16, 32, 128
LOST = 64  # the game stopped answering, so nobody knows
OBTAINED = 256  # an item, by any means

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
    ending: U16
    descriptions: U64
    """A bit for each of the back end's `descriptions` that the quit code holds."""
    grid: Span[U8]
    """The block kinds of all the mission's grids, one after another: x fastest, then z, then y."""
    readings: Span[F32]
    """The numbers that `HandlerTable.readings` names, such as `yawDelta`. All are finite."""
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


@inline_rule
def copy_commands(source: Commands, target: Commands) -> None:
    """Both rows must be of tables with the same lengths."""
    lines, copies = items(source.lines), items(target.lines)
    for line in range(len(lines)):
        verb, value = lines[line].verb + 0, lines[line].value
        copies[line].verb, copies[line].value = verb, value
        if ORDERED >> verb & 1 and value:
            items(target.orders)[int(value) - 1] = items(source.orders)[int(value) - 1]


def command_texts(commands: Any) -> list[str]:
    """One row of a table of commands, as Malmo takes them."""
    return [
        f"{WORDS[verb]} {order_text(commands['orders'][int(value) - 1])}"
        if ORDERED >> verb & 1 and value
        else command_text(verb, value)
        for value, verb in commands["lines"].tolist()
        if verb
    ]


def command_text(verb: int, value: float) -> str:
    """A command that takes a number."""
    return f"{WORDS[verb]} {value:.9g}"


@functools.lru_cache(1024)
def read_command(line: str) -> Said:
    """Raises `MissionError` for a command that is not simulated, and `InputError` for one that Malmo would ignore."""
    word, _, argument = line.strip().partition(" ")
    if not (verb := VERB_NAMED.get(word.lower())):
        raise InputError(f"cannot read the command {line!r}; start with one of {', '.join(WORDS[1:])}")
    if verb == Verb.CHAT and argument.lstrip().startswith("/"):
        try:
            return Said(0.0, verb, read_order(argument))
        except RejectedError as error:
            warn_once(f"Taken as mere talk, since {error}.")
    try:
        if verb in _ARGUMENTS:
            return Said(0.0, verb, order_with(text=encoded(argument), **_ARGUMENTS[verb](argument)))
        return Said(_number(verb, argument), verb)
    except MissionError:
        raise
    except ValueError as error:
        raise InputError(f"cannot read the command {line!r}: {error}") from None


def _number(verb: Verb, argument: str) -> float:
    if verb in _KEYS or verb in _BARE:
        return {"0": 0.0, "1": 1.0}.get(argument, -1.0 if verb in _KEYS else 1.0)  # even `1.0` presses no key
    if math.isnan(value := float(argument)):
        raise ValueError("its argument is not a number")
    if Verb.TPX <= verb <= Verb.TPZ:
        return arguments.coordinate(value)
    return min(max(value, -LARGEST_VALUE), LARGEST_VALUE)
