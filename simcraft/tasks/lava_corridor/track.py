"""What the lava corridor's parts share. The track runs along +z, with a wall across it on every fourth row."""

from simcraft_sim.blocks import BY_NAME
from simcraft_sim.compiled.chance import Stream
from simcraft_sim.compiled.records import F64, I32, Bool, Record
from simcraft_sim.item_kinds import ITEM_KINDS
from simcraft_sim.mission import elements as xml

GROUND = "3;7,2;1;"
SHORTEST, LONGEST = 20, 2000
FLOOR, FEET, HEAD, LAVA_TOP = 1, 2, 3, 10
EDGE, LAVA_WALL = 5, 10  # in x, either way
SPACING = 4
LAVA_SETTLES = 270
"""Ticks until the lava has reached the track's edge and lies still."""

BRICK, DIAMOND_ORE, COAL_ORE, PRESSURE_PLATE, FINISH = (
    BY_NAME[name].kind for name in ("brick_block", "diamond_ore", "coal_ore", "stone_pressure_plate", "diamond_block")
)
DIAMOND, COAL = ITEM_KINDS["diamond"], ITEM_KINDS["coal"]

# The actions. A track has those before the first that it has no use for.
FORWARD, LEFT, RIGHT, MINE, JUMP = range(5)
VEER_LEFT, VEER_RIGHT = JUMP, JUMP + 1  # with continuous movement, which has no jump


class Settings(Record):
    length: I32
    loose: Bool
    hazards: Bool
    smooth: Bool
    published: Bool


class Memory(Record):
    chance: Stream
    walls_drawn: I32
    furthest: I32
    diamonds: I32
    coal: I32
    stalls: I32
    x: F64
    z: F64
    """Where the player was at the last step."""


def bare_track(length: int) -> tuple[xml.Drawing, ...]:
    """With no gaps in its walls: each level cuts its own."""
    rows = range(0, length + 1, SPACING)
    return (
        xml.DrawCuboid(-EDGE - 1, FLOOR, 0, EDGE + 1, FLOOR, length + 1, type="stone"),
        *(xml.DrawCuboid(-EDGE, FLOOR, z, EDGE, FLOOR, z, type="gold_block") for z in rows),
        *(xml.DrawCuboid(-EDGE, FEET, z, EDGE, FEET, z, type="brick_block") for z in rows),
        xml.DrawCuboid(-EDGE, FLOOR, length + 1, EDGE, FLOOR, length + 1, type="diamond_block"),
        *(xml.DrawCuboid(x, FEET, 0, x, LAVA_TOP, length, type="lava") for x in (-LAVA_WALL, LAVA_WALL)),
    )
