"""What holds a fragile block in place, and what lets a loose one fall."""

from typing import Any

import numpy as np

from simcraft_sim.blocks import (
    AIR,
    CARPET,
    CROPS,
    CUBE,
    DAMS,
    DIODES,
    DOWN,
    FIRE,
    FUEL,
    HERBS,
    IS_AIR,
    IS_LAVA,
    IS_WATER,
    KIND,
    LEAFY,
    LIQUID,
    OPAQUE,
    SLAB,
    SOLID_TOP,
    TRAITS,
    UNCOMMON,
    UPPER_HALF,
    UPSIDE_DOWN,
    Form,
    column,
    kinds_like,
)
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.minecraft.cells import cell_at, neighbours, traits, traits_of
from simcraft_sim.minecraft.shapes import cell_toward, facing_of, form_of, meta_of, opposite
from simcraft_sim.minecraft.state import Terrain, World, if_full

CACTUS, REEDS, VINE, COCOA = kinds_like("cactus reeds vine cocoa")

# The sorts of holder. The first two hold only what stands on them.
_POST, _GLASS, FIRM, _SOLID, _SOIL, _TILLED, _DESERT, _SAND, _BANK, _SOUL, _POND, _COLD, _TIMBER = (
    1 << bit for bit in range(13)
)
_OFFERS = {
    _POST: "*fence",
    _GLASS: "*glass *_wall",
    _SOIL: "grass dirt farmland",
    _TILLED: "farmland",
    _DESERT: "sand *hardened_clay dirt",
    _SAND: "sand cactus",
    _BANK: "grass dirt sand",
    _SOUL: "soul_sand",
    _POND: "*water ice frosted_ice",
    _TIMBER: "log",
}
OFFERS = np.zeros(KIND + 1, np.uint16)
for _sort, _names in _OFFERS.items():
    OFFERS[kinds_like(_names)] |= _sort
for _sort, _trait in ((FIRM, SOLID_TOP), (_SOLID, DAMS), (_COLD, OPAQUE | LEAFY)):
    OFFERS[TRAITS & _trait != 0] |= _sort
NEEDS = column(
    {
        f"ladder lever *_button tripwire_hook *_door *rail redstone_wire {DIODES} flower_pot *_mushroom": FIRM,
        "*torch": FIRM | _POST | _GLASS,
        "*_plate": FIRM | _POST,
        "cake *_sign *_banner": _SOLID,
        f"sapling {HERBS} double_plant": _SOIL,
        CROPS: _TILLED,
        "deadbush": _DESERT,
        "cactus": _SAND,
        "reeds": _BANK,
        "nether_wart": _SOUL,
        "waterlily": _POND,
        "snow_layer": _COLD,
        "cocoa": _TIMBER,
    },
    np.uint16,
)
HANGS = column({"ladder *torch lever *_button tripwire_hook wall_*": 1})
"""Whether it faces away from its holder. The others stand on theirs, but for cocoa."""


@inline_rule
def carries_fire(cell: int) -> bool:
    if traits(cell) & SOLID_TOP or (traits(cell) & SLAB and cell & UPPER_HALF):
        return True
    return form_of(cell) == Form.STAIRS and cell & UPSIDE_DOWN != 0


@inline_rule
def is_hollow(cell: int) -> bool:
    """Whether sand over it starts to fall."""
    return traits(cell) & (IS_AIR | LIQUID) != 0 or cell & KIND == FIRE


@inline_rule
def holder_of(cell: int) -> int:
    """The face that a fragile block is held by."""
    return opposite(facing_of(cell)) if HANGS[np.uint8(cell)] else facing_of(cell) if cell & KIND == COCOA else DOWN


@rule
def is_supported(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int) -> bool:
    """Whether a fragile block can stay."""
    under = cell_at(world, terrain, x, y - 1, z)
    if cell & KIND == CARPET:
        return under & KIND != AIR
    if cell & KIND == FIRE:
        return carries_fire(under) or bool(traits_of(neighbours(world, terrain, x, y, z)) & FUEL)
    if traits(cell) & UNCOMMON:
        return _is_whole(world, terrain, x, y, z, cell)
    return is_held(world, terrain, x, y, z, cell)


@rare_rule
def is_held(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int) -> bool:
    face = holder_of(cell)
    holder = cell_toward(world, terrain, x, y, z, face)
    offers = int(np.int64(OFFERS[np.uint8(holder)]))
    offers = offers | FIRM * carries_fire(holder) if face == DOWN else offers & ~(_POST | _GLASS)
    return bool(offers & NEEDS[np.uint8(cell)])


def _stays(*_: Any) -> bool:
    return True


@if_full(_stays, rare=True)
def _is_whole(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int) -> bool:
    """For the blocks that need more than a holder, or other than one."""
    kind, form = cell & KIND, form_of(cell)
    east, west, under, over, north, south = neighbours(world, terrain, x, y, z)
    sides, held = (south, west, north, east), is_held(world, terrain, x, y, z, cell)
    if form == Form.DOOR or form == Form.TALL_PLANT:
        return under & KIND == kind if cell & UPPER_HALF else held and over & KIND == kind
    if form == Form.BED:
        return sides[facing_of(cell) ^ (2 if cell & UPPER_HALF else 0)] & KIND == kind
    if kind == CACTUS:
        return held and not (traits(east) | traits(west) | traits(north) | traits(south)) & (DAMS | IS_LAVA)
    if kind == REEDS:
        return under & KIND == kind or (held and traits_of(neighbours(world, terrain, x, y - 1, z)) & IS_WATER != 0)
    if kind == VINE:
        walls = meta_of(over) if over & KIND == kind else 0
        for heading in range(4):
            walls |= int(traits(sides[heading]) & CUBE != 0) << heading
        return meta_of(cell) & walls != 0
    return held
