"""Liquids' levels, and the push of flowing water. Level 0 is a source, 1 to 7 are ever thinner, and 8 up is falling."""

from typing import Any

from simcraft_sim.blocks import DAMS, IS_WATER, META_SHIFT
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.minecraft.boxes import Box, Point, ceil, floor, length
from simcraft_sim.minecraft.cells import STATE, cell_at, traits
from simcraft_sim.minecraft.state import Terrain, World, unless_plain

DRY, FALLING = -1, 8
PUSH = 0.014


@inline_rule
def level_of(cell: int, liquid: int) -> int:
    """`liquid` is a trait."""
    return (cell & STATE) >> META_SHIFT if traits(cell) & liquid else DRY


@inline_rule
def stops_liquid(cell: int) -> bool:
    return traits(cell) & DAMS != 0


@inline_rule
def sideways(way: int) -> tuple[int, int]:
    """The x and z of one of four ways, each a quarter turn from the last."""
    return int(way == 1) - int(way == 3), int(way == 2) - int(way == 0)


def _no_current(*_: Any) -> Point:
    return 0.0, 0.0, 0.0


@unless_plain(_no_current, rare=True)
def current_in(world: World, terrain: Terrain, box: Box) -> Point:
    """What the water that a box meets adds to its velocity in a tick."""
    dx = dy = dz = 0.0
    for z in range(floor(box.z0), ceil(box.z1)):
        for x in range(floor(box.x0), ceil(box.x1)):
            for y in range(floor(box.y0), ceil(box.y1)):
                if traits(cell_at(world, terrain, x, y, z)) & IS_WATER:
                    along_x, along_y, along_z = _flow(world, terrain, x, y, z)
                    dx, dy, dz = dx + along_x, dy + along_y, dz + along_z
    return _scaled(dx, dy, dz, PUSH)


@rule
def _flow(world: World, terrain: Terrain, x: int, y: int, z: int) -> Point:
    """Towards thinner water and towards edges, and in a fall along a wall mostly down."""
    own, dx, dz, walled = level_of(cell_at(world, terrain, x, y, z), IS_WATER), 0.0, 0.0, False
    for way in range(4):
        i, k = sideways(way)
        cell = cell_at(world, terrain, x + i, y, z + k)
        level, under = level_of(cell, IS_WATER), level_of(cell_at(world, terrain, x + i, y - 1, z + k), IS_WATER)
        slope = 0
        if level != DRY:
            slope = _thinness(level) - _thinness(own)
        elif under != DRY and not stops_liquid(cell):
            slope = _thinness(under) - _thinness(own) + FALLING
        dx, dz = dx + i * slope, dz + k * slope
        walled |= stops_liquid(cell) or stops_liquid(cell_at(world, terrain, x + i, y + 1, z + k))
    dx, _, dz = _scaled(dx, 0.0, dz, 1.0)
    return _scaled(dx, -6.0 if own >= FALLING and walled else 0.0, dz, 1.0)


@inline_rule
def _thinness(level: int) -> int:
    return level if level < FALLING else 0


@inline_rule
def _scaled(x: float, y: float, z: float, size: float) -> Point:
    scale = size / max(length(x, y, z), 1e-4)
    return x * scale, y * scale, z * scale
