"""What the fire maze's parts share. A cell's index is z * side + x, where the side counts the outer wall."""

from simcraft_sim.blocks import BY_NAME
from simcraft_sim.compiled.chance import Stream
from simcraft_sim.compiled.records import F64, I32, U8, U16, Bool, Record, Span
from simcraft_sim.item_kinds import ITEM_KINDS

GROUND = "3;7,220*1,5*3,2;3;,biome_1"
SMALLEST, LARGEST = 5, 31
FLOOR, FEET, HEAD, TOP = 226, 227, 228, 246
GLASS, LANTERN, BEACON, EMERALD = (BY_NAME[name].kind for name in ("glass", "sea_lantern", "beacon", "emerald_block"))
MAX_EXITS = 6
DIAMOND = ITEM_KINDS["diamond"]


class Settings(Record):
    size: I32
    exits: I32
    fires: I32
    items: I32
    netherrack: F64
    loops: F64
    published: Bool
    death_reward: F64
    """With the cost of the last step."""


class Exit(Record):
    x: U8
    z: U8


class Memory(Record):
    chance: Stream
    exit_count: I32
    diamonds: I32
    exits: Span[Exit]
    chart: Span[U8]
    """Planes of walls, exits and visits, each with a margin for the view."""
    grids: Span[U8]
    """The published inputs, if they are observed."""
    sketch: Span[U8]
    queue: Span[U16]
    """The generator's working space."""
