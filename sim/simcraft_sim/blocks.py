"""The blocks that are simulated.

A block's *kind* is its Minecraft id, and its *state* is the kind plus 256 times its metadata.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcraft_sim.errors import MissionError

KIND, META_SHIFT = 0xFF, 8
UPPER_HALF = 8 << META_SHIFT
UNKNOWN = 254  # an id that Minecraft leaves free, for a block that the game reports and this table lacks

# Traits: what the rules ask of a kind.
COLLIDES = 1 << 0
CUBE = 1 << 1
OPAQUE = 1 << 2  # suffocates, and pushes the player out
SOLID_TOP = 1 << 3  # carries fire and ladders
FUEL = 1 << 4
FRAGILE = 1 << 5  # breaks when its support goes
BURNS = 1 << 6  # sets the player on fire
IS_WATER = 1 << 7
IS_LAVA = 1 << 8
CLIMBABLE = 1 << 9
SLIPPERY = 1 << 10
SLAB = 1 << 11
IS_AIR = 1 << 12
PLATE = 1 << 13
STICKY = 1 << 14
SCALDS = 1 << 15
FENCE = 1 << 16
LEAFY = 1 << 17
TRUNK = 1 << 18  # keeps leaves from decaying
SPRIG = 1 << 19  # stops the crosshair, and nothing else

LIQUID = IS_WATER | IS_LAVA
CLEAR_CUBE = COLLIDES | CUBE
STONY = CLEAR_CUBE | OPAQUE | SOLID_TOP

COLOURS = (
    *("WHITE", "ORANGE", "MAGENTA", "LIGHT_BLUE", "YELLOW", "LIME", "PINK", "GRAY"),
    *("SILVER", "CYAN", "PURPLE", "BLUE", "BROWN", "GREEN", "RED", "BLACK"),
)
STONES = ("stone", "granite", "smooth_granite", "diorite", "smooth_diorite", "andesite", "smooth_andesite")
WOODS = ("oak", "spruce", "birch", "jungle", "acacia", "dark_oak")


class Block(NamedTuple):
    name: str
    kind: int
    traits: int = STONY
    encouragement: int = 0
    flammability: int = 0
    attribute: str = ""
    """The XML attribute that chooses its metadata."""
    metas: tuple[tuple[int, str], ...] = ()
    """Each metadata value with its word in that attribute. The first is the default."""
    approximated: str = ""
    """What of its behaviour is left out, if that could matter."""


def _cubes(**kinds: int) -> list[Block]:
    return [Block(name, kind) for name, kind in kinds.items()]


_COLOURED = tuple(enumerate(COLOURS))
_HALVES = ((0, "bottom"), (8, "top"))
_FACES = ((2, "NORTH"), (3, "SOUTH"), (4, "WEST"), (5, "EAST"))
_LEANINGS = ((5, "UP"), (1, "EAST"), (2, "WEST"), (3, "SOUTH"), (4, "NORTH"))
_FENCES = {"fence": 85} | {
    f"{wood}_fence": kind for kind, wood in enumerate(("spruce", "birch", "jungle", "dark_oak", "acacia"), 188)
}

_TABLE = [
    Block("air", 0, IS_AIR),
    Block("stone", 1, STONY, 0, 0, "variant", tuple(enumerate(STONES))),
    Block("planks", 5, STONY, 5, 20, "variant", tuple(enumerate(WOODS))),
    Block("sapling", 6, SPRIG | FRAGILE, 0, 0, "variant", tuple(enumerate(WOODS))),
    Block("flowing_water", 8, IS_WATER),
    Block("water", 9, IS_WATER),
    Block("flowing_lava", 10, IS_LAVA | BURNS),
    Block("lava", 11, IS_LAVA | BURNS),
    Block("log", 17, STONY | TRUNK, 5, 5, "variant", tuple(enumerate(WOODS[:4]))),
    Block("leaves", 18, CLEAR_CUBE | LEAFY, 30, 60, "variant", tuple(enumerate(WOODS[:4]))),
    Block("glass", 20, CLEAR_CUBE),
    Block("dispenser", 23, STONY, 0, 0, "face", _FACES),
    Block("wool", 35, STONY, 30, 60, "colour", _COLOURED),
    Block("stone_slab", 44, COLLIDES | SLAB, 0, 0, "variant", _HALVES),
    Block("bookshelf", 47, STONY, 30, 20),
    Block("torch", 50, SPRIG | FRAGILE, 0, 0, "face", _LEANINGS),
    Block("fire", 51, BURNS | FRAGILE),
    Block("ladder", 65, COLLIDES | CLIMBABLE | FRAGILE, 0, 0, "face", _FACES),
    Block("stone_pressure_plate", 70, PLATE | FRAGILE),
    Block("ice", 79, CLEAR_CUBE | SLIPPERY),
    Block("soul_sand", 88, COLLIDES | OPAQUE | SOLID_TOP | STICKY),
    Block("glowstone", 89, CLEAR_CUBE),
    Block("stained_glass", 95, CLEAR_CUBE, 0, 0, "colour", _COLOURED),
    Block("wooden_slab", 126, COLLIDES | SLAB, 5, 20, "variant", _HALVES),
    Block("beacon", 138, CLEAR_CUBE),
    Block("stained_hardened_clay", 159, STONY, 0, 0, "colour", _COLOURED),
    Block("sea_lantern", 169, CLEAR_CUBE),
    Block("hay_block", 170, STONY, 60, 20),
    Block("carpet", 171, COLLIDES | FRAGILE, 60, 20, "colour", _COLOURED),
    Block("coal_block", 173, STONY, 5, 5),
    Block("packed_ice", 174, STONY | SLIPPERY),
    Block("magma", 213, STONY | SCALDS),
    *(Block(name, kind, COLLIDES | FENCE, 5, 20) for name, kind in _FENCES.items()),
    *_cubes(grass=2, dirt=3, cobblestone=4, bedrock=7, gold_ore=14, iron_ore=15, coal_ore=16, lapis_ore=21),
    *_cubes(lapis_block=22, sandstone=24, gold_block=41, iron_block=42, double_stone_slab=43, brick_block=45),
    *_cubes(mossy_cobblestone=48, obsidian=49, diamond_ore=56, diamond_block=57, redstone_ore=73, snow=80, clay=82),
    *_cubes(netherrack=87, stonebrick=98, nether_brick=112, end_stone=121, emerald_ore=129, emerald_block=133),
    *_cubes(redstone_block=152, quartz_ore=153, quartz_block=155, prismarine=168, hardened_clay=172),
    *_cubes(red_sandstone=179, purpur_block=201, end_bricks=206, bone_block=216),
]
BY_NAME = {block.name: block for block in _TABLE}
BY_KIND = {block.kind: block for block in _TABLE}


def _column(value: Callable[[Block], int], dtype: type[np.integer]) -> NDArray[np.integer]:
    return np.array([value(BY_KIND[kind]) if kind in BY_KIND else 0 for kind in range(256)], dtype)


TRAITS = _column(lambda block: block.traits | (FUEL if block.encouragement else 0), np.int32)
ENCOURAGEMENT = _column(lambda block: block.encouragement, np.uint8)
FLAMMABILITY = _column(lambda block: block.flammability, np.uint8)

AIR, FIRE, CARPET, LADDER, NETHERRACK, SOUL_SAND = (
    BY_NAME[name].kind for name in ("air", "fire", "carpet", "ladder", "netherrack", "soul_sand")
)
WATER, LAVA, DISPENSER, STONE, COBBLESTONE, OBSIDIAN = (
    BY_NAME[name].kind for name in ("water", "lava", "dispenser", "stone", "cobblestone", "obsidian")
)
GRASS, DIRT, LEAVES, SAPLING, TORCH, GLASS, STAINED_GLASS = (
    BY_NAME[name].kind for name in ("grass", "dirt", "leaves", "sapling", "torch", "glass", "stained_glass")
)
FLOWING_WATER, FLOWING_LAVA = WATER - 1, LAVA - 1


def block_named(name: str) -> Block:
    if name not in BY_NAME:
        raise MissionError(f"the block {name!r} is not simulated; use one of {', '.join(sorted(BY_NAME))}")
    return BY_NAME[name]


def state_of(name: str, **attributes: str | None) -> int:
    """The state that Malmo draws. Like Malmo, this ignores an attribute that the block does not have."""
    block = block_named(name)
    if not block.metas:
        return block.kind
    metas = {word: meta for meta, word in block.metas}
    word = attributes.get(block.attribute) or block.metas[0][1]
    if word not in metas:
        raise MissionError(f"{name} with {block.attribute}={word!r} is not simulated; use one of {', '.join(metas)}")
    return block.kind | metas[word] << META_SHIFT


def attributes_of(state: int) -> dict[str, str]:
    """The XML attributes that draw this state."""
    block, meta = BY_KIND[state & KIND], state >> META_SHIFT
    chosen = dict(block.metas[1:])
    return {"type": block.name} | ({block.attribute: chosen[meta]} if meta in chosen else {})
