"""The boxes that a block is drawn as, within its cell."""

import numpy as np

from simcraft_sim.blocks import CUBE, FENCE, FIRE, KIND, LADDER, LIQUID, META_SHIFT, PLATE, SAPLING, TORCH, TRAITS
from simcraft_sim.camera.state import GRAIN
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.minecraft.boxes import Box, Y, floor, shape_of, torch_outline
from simcraft_sim.minecraft.cells import STATE, cell_at, traits
from simcraft_sim.minecraft.fences import fence_links
from simcraft_sim.minecraft.state import Terrain, World

_FLAMES = [(1, 0, 0, 1, 16, 16), (15, 0, 0, 15, 16, 16), (0, 0, 1, 16, 16, 1), (0, 0, 15, 16, 16, 15)]
_SAPLING = [(8, 0, 2, 8, 13, 14), (2, 0, 8, 14, 13, 8)]
_ARMS = [(10, 7, 16, 9), (0, 7, 6, 9), (7, 0, 9, 6), (7, 10, 9, 16)]  # in the order of `fence_links`
_FENCE = [(x0, y, z0, x1, y + 3, z1) for x0, z0, x1, z1 in _ARMS for y in (6, 12)] + [(6, 0, 6, 10, 16, 10)]
_SIXTEENTHS = np.array(_FLAMES + _SAPLING + _FENCE, np.uint8)
_FIRST_SPRIG, _FIRST_RAIL, _POST = len(_FLAMES), len(_FLAMES + _SAPLING), len(_FENCE) - 1

_PARTS = np.where(TRAITS & FENCE, len(_FENCE), TRAITS & PLATE != 0).astype(np.uint8)
_PARTS[[LADDER, TORCH, FIRE, SAPLING]] = 1, 1, len(_FLAMES), len(_SAPLING)


@inline_rule
def ornament_parts(cell: int) -> int:
    """How many boxes it has, or 0 for a block that is one box as wide and as long as its cell."""
    return int(np.int64(_PARTS[np.uint8(cell)]))


@rule
def part_of(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int, part: int) -> Box:
    """A part that is missing, such as a fence's rail that joins nothing, has no height."""
    if traits(cell) & LIQUID:
        level = (cell & STATE) >> META_SHIFT
        covered = traits(cell_at(world, terrain, x, y + 1, z)) & traits(cell) & LIQUID
        top = 1.0 if covered else floor(GRAIN * (8 - level * (level < 8)) / 9 + 0.5) / GRAIN
        return Box(0.0, 0.0, 0.0, 1.0, top, 1.0)
    if cell & KIND in (FIRE, SAPLING):
        return _listed(part + _FIRST_SPRIG * (cell & KIND == SAPLING))
    if traits(cell) & FENCE:
        joined = part == _POST or fence_links(world, terrain, x, y, z) >> (part >> 1) & 1 != 0
        return _listed(_FIRST_RAIL + part) if joined else Box(0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    if cell & KIND == TORCH:
        box = torch_outline(cell)
        mid_x, mid_z = floor((box.x0 + box.x1) * 8 + 0.5) / 16, floor((box.z0 + box.z1) * 8 + 0.5) / 16
        bottom = floor(box.y0 * 16) / 16
        return Box(mid_x - 1 / 16, bottom, mid_z - 1 / 16, mid_x + 1 / 16, bottom + 10 / 16, mid_z + 1 / 16)
    return shape_of(cell)


@inline_rule
def is_exposed(state: int, beyond: int, to_bottom: bool, to_top: bool, side: int) -> bool:
    """Whether a side of a block that is no ornament is drawn, given the state beyond it and how far its box reaches."""
    if side >> 1 != Y:
        return not (traits(beyond) & CUBE or beyond == state)
    flush = to_top if side & 1 else to_bottom
    return not (flush and (traits(beyond) & CUBE or traits(beyond) & traits(state) & LIQUID))


@inline_rule
def _listed(row: int) -> Box:
    box = _SIXTEENTHS[np.uintp(row)]
    return Box(box[0] / 16, box[1] / 16, box[2] / 16, box[3] / 16, box[4] / 16, box[5] / 16)
