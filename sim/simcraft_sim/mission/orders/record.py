"""What a command that takes more than a number has been read as."""

import zlib
from typing import Annotated, Any

import numpy as np

from simcraft_sim.compiled.kernels import rule
from simcraft_sim.compiled.records import F32, F64, I32, I64, U8, U16, Bool, Record
from simcraft_sim.entity_kinds import ENTITY_KINDS, PLAYER

TALK, SUMMON = 0, 1
# These act on whom they select. The built-in tasks' worlds have those up to `CURE`.
KILL, RESIST, NO_LOOT, CURE, EFFECT, TELEPORT, VISIT, GIVE, CLEAR, REPLACE_ITEM, SET_MODE = range(2, 13)
FILL, SET_RULE, SET_DIFFICULTY, SET_TIME, ADD_TIME = range(13, 18)

REPLACE, DESTROY, KEEP, HOLLOW, OUTLINE = range(5)
BOXED, RANGED, NAMED, NOT_NAMED, COUNTED = (8 << bit for bit in range(5))
ALL_AXES, HELD = 0b111, 255

EVERYONE = (1 << len(ENTITY_KINDS)) - 1
BORDER = 30_000_000  # Minecraft's world ends here
FASTEST = 10  # the game ignores a greater speed along an axis
LONGEST_CHAT = 256


class Selector(Record):
    """What narrows a selection beyond its kinds."""

    name: I64
    """The `name_key` that the player must have, or not have."""
    x: I32
    y: I32
    z: I32
    dx: I32
    dy: I32
    dz: I32
    nearest: F32
    furthest: F32
    count: I32
    """How many of the nearest are taken, or below 0 of the furthest."""
    given: U8
    """A bit for each axis that does not count from the player, and then `BOXED` and the like."""


class Order(Record):
    what: U8
    kind: I64
    """What is summoned, or a bit for each kind that is selected."""
    who: Selector
    spoken: Bool
    """Whether it is a level's set-up, and not one of its drawn entities."""
    reward: F32
    """What the mission pays for saying it."""

    x: F64
    y: F64
    z: F64
    to_x: F64
    to_y: F64
    to_z: F64
    yaw: F32
    pitch: F32
    relative: U8
    """A bit for each axis that is an offset, and then for each of the second corner's, or for each angle."""
    from_player: Bool
    """Whether a teleport's offsets count from the player, and not from whom it moves."""

    vx: F64
    vy: F64
    vz: F64
    thrust_x: F64
    thrust_y: F64
    thrust_z: F64
    rider_yaw: F32
    health: F32
    """0 for the usual."""
    colour: U8
    """One more than the wool's metadata, or 0 for the usual."""
    floats: Bool
    ridden: Bool
    """Whether a ghast rides what is summoned."""
    mindless: Bool
    invulnerable: Bool
    lootless: Bool
    sheared: Bool

    seconds: I32
    """Of an effect, which 0 take away. For an instant one they are ticks."""
    amplifier: U8
    item: U16
    exact: Bool
    """Whether the item's metadata matters."""
    slot: U8
    other_slot: U8
    state: U16
    old_kind: U8
    old_metas: U16
    """The blocks that a fill is confined to. With no metadata, any."""
    choice: U8
    """An effect's id, a game mode, a game rule's bit, or a way to fill."""
    amount: I32

    text: Annotated[bytes, f"S{LONGEST_CHAT}"]
    """What followed the verb, in UTF-8. An order that a rule made has none."""


@rule
def blank(order: Order, what: int, kind: int) -> Order:
    """For a level's generator, which may make `SUMMON`, `KILL`, `RESIST` and `NO_LOOT`, with the fields reset here."""
    order.x = order.y = order.z = order.vx = order.vy = order.vz = 0.0
    order.thrust_x = order.thrust_y = order.thrust_z = order.yaw = order.pitch = order.rider_yaw = 0.0
    order.seconds = order.amplifier = order.relative = 0
    order.floats, order.ridden, order.mindless, order.spoken = False, False, False, True
    order.what, order.kind = what, 1 << PLAYER if what == RESIST else kind
    return order


def order_with(**fields: Any) -> Any:
    order, who = np.zeros(1, Order.dtype)[0], fields.pop("who", {})
    for record, values in ((order, fields), (order["who"], who)):
        for name, value in values.items():
            record[name] = value
    return order


def encoded(text: str) -> bytes:
    """The game, too, cuts a line of chat short."""
    return text.encode(errors="replace")[:LONGEST_CHAT]


def name_key(name: str) -> int:
    return zlib.crc32(encoded(name.lower()))
