"""The boxes that a block is drawn as, within its cell."""

import numpy as np

from simcraft_sim.block_shapes import ORNAMENT_PARTS, PICTURE
from simcraft_sim.blocks import CUBE, LIQUID
from simcraft_sim.camera.state import GRAIN
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.minecraft.boxes import Box, Y, floor, listed_box
from simcraft_sim.minecraft.cells import cell_at, traits
from simcraft_sim.minecraft.shapes import meta_of, parts_at
from simcraft_sim.minecraft.state import Terrain, World


@inline_rule
def ornament_parts(cell: int) -> int:
    """How many boxes it has, or 0 for a block that is one box as wide and as long as its cell."""
    return int(np.int64(ORNAMENT_PARTS[np.uint8(cell)]))


@rule
def part_of(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int, part: int) -> Box:
    """A part that is missing, such as a fence's rail that joins nothing, has no height."""
    if traits(cell) & LIQUID:
        level = meta_of(cell)
        covered = traits(cell_at(world, terrain, x, y + 1, z)) & traits(cell) & LIQUID
        top = 1.0 if covered else floor(GRAIN * (8 - level * (level < 8)) / 9 + 0.5) / GRAIN
        return Box(0.0, 0.0, 0.0, 1.0, top, 1.0)
    first, stop = parts_at(world, terrain, x, y, z, cell, PICTURE)
    return listed_box(first + part if first + part < stop else 0)


@inline_rule
def is_exposed(state: int, beyond: int, to_bottom: bool, to_top: bool, side: int) -> bool:
    """Whether a side of a block that is no ornament is drawn, given the state beyond it and how far its box reaches."""
    if side >> 1 != Y:
        return not (traits(beyond) & CUBE or beyond == state)
    flush = to_top if side & 1 else to_bottom
    return not (flush and (traits(beyond) & CUBE or traits(beyond) & traits(state) & LIQUID))
