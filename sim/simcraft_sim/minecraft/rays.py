"""Where a segment first meets a block or an entity. A segment is a start and a stride, and a hit a share of that."""

import math
from typing import NamedTuple

from simcraft_sim.block_shapes import OUTLINE
from simcraft_sim.blocks import COLLIDES, PLATE, SPRIG
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import FIREBALL
from simcraft_sim.minecraft.boxes import Box, Point, X, Y, Z, floor, grown, listed_box, shifted
from simcraft_sim.minecraft.cells import cell_at, traits
from simcraft_sim.minecraft.entities import box_at, is_solid, where
from simcraft_sim.minecraft.shapes import parts_at
from simcraft_sim.minecraft.state import Terrain, World

MISS = 2.0
OUTLINED = COLLIDES | PLATE | SPRIG


class BlockHit(NamedTuple):
    share: float
    x: int
    y: int
    z: int
    axis: int
    """The axis that the face is square to."""


@inline_rule
def along(start: Point, stride: Point, share: float) -> Point:
    return start[X] + stride[X] * share, start[Y] + stride[Y] * share, start[Z] + stride[Z] * share


@inline_rule
def _between(low: float, high: float, start: float, stride: float) -> tuple[float, float]:
    """The shares at which a line comes between two planes, and leaves."""
    if stride == 0:
        return (-math.inf, math.inf) if low <= start < high else (math.inf, -math.inf)
    first, second = (low - start) / stride, (high - start) / stride
    return min(first, second), max(first, second)


@rule
def meet_box(box: Box, start: Point, stride: Point) -> tuple[float, int]:
    """The share and the axis of the first face that is crossed. As in the game, from inside that is on the way out."""
    in_x, out_x = _between(box.x0, box.x1, start[X], stride[X])
    in_y, out_y = _between(box.y0, box.y1, start[Y], stride[Y])
    in_z, out_z = _between(box.z0, box.z1, start[Z], stride[Z])
    enters, leaves = max(in_x, in_y, in_z), min(out_x, out_y, out_z)
    share = enters if enters >= 0 else leaves
    if enters > leaves or leaves <= 0 or share > 1:
        return MISS, X
    return share, Y if share in (in_y, out_y) else Z if share in (in_z, out_z) else X


@inline_rule
def meet_block(world: World, terrain: Terrain, start: Point, stride: Point, wanted: int) -> BlockHit:
    """The first block with any of the `wanted` traits."""
    if start[Y] + min(stride[Y], 0.0) >= world.heights.surface:
        return BlockHit(MISS, 0, 0, 0, X)
    return _walk(world, terrain, start, stride, wanted)


@inline_rule
def _leaves_at(cell: int, start: float, stride: float) -> float:
    return (cell + (stride > 0) - start) / stride if stride else math.inf


@rule
def _walk(world: World, terrain: Terrain, start: Point, stride: Point, wanted: int) -> BlockHit:
    x, y, z = floor(start[X]), floor(start[Y]), floor(start[Z])
    next_x, next_y = _leaves_at(x, start[X], stride[X]), _leaves_at(y, start[Y], stride[Y])
    next_z = _leaves_at(z, start[Z], stride[Z])
    while True:
        cell = cell_at(world, terrain, x, y, z)
        if traits(cell) & wanted:
            (first, stop), share, axis = parts_at(world, terrain, x, y, z, cell, OUTLINE), MISS, X
            for part in range(first, stop):
                met, across = meet_box(shifted(listed_box(part), x, y, z), start, stride)
                share, axis = (met, across) if met < share else (share, axis)
            if share != MISS:
                return BlockHit(share, x, y, z, axis)
        nearest = min(next_x, next_y, next_z)
        if not nearest <= 1:
            return BlockHit(MISS, 0, 0, 0, X)
        if nearest == next_y:
            y += 1 if stride[Y] > 0 else -1
            next_y = _leaves_at(y, start[Y], stride[Y])
        elif nearest == next_z:
            z += 1 if stride[Z] > 0 else -1
            next_z = _leaves_at(z, start[Z], stride[Z])
        else:
            x += 1 if stride[X] > 0 else -1
            next_x = _leaves_at(x, start[X], stride[X])


@inline_rule
def in_sight(world: World, terrain: Terrain, start: Point, end: Point) -> bool:
    stride = end[X] - start[X], end[Y] - start[Y], end[Z] - start[Z]
    return meet_block(world, terrain, start, stride, COLLIDES).share == MISS


@inline_rule
def facing_cell(hit: BlockHit, stride: Point) -> tuple[int, int, int]:
    """The cell on the face that was hit."""
    back = -1 if stride[hit.axis] > 0 else 1
    return hit.x + back * (hit.axis == X), hit.y + back * (hit.axis == Y), hit.z + back * (hit.axis == Z)


@rule
def pointed_at(world: World, eye: Point, stride: Point, before: float, late: bool, any_kind: bool) -> tuple[float, int]:
    """The share and the index of the first entity on the player's line of sight, if that is `before`; else index -1."""
    entities, nearest = items(world.entities), -1
    for index in range(world.entity_count):
        entity = entities[index]
        if is_solid(entity) or (any_kind and not entity.gone):
            border = 1.0 * (entity.kind == FIREBALL)
            box = grown(box_at(entity.kind + 0, where(entity, late)), border, border)
            inside = (box.x0 < eye[X] < box.x1) & (box.y0 < eye[Y] < box.y1) & (box.z0 < eye[Z] < box.z1)
            share = 0.0 if inside else meet_box(box, eye, stride)[0]
            if share < before:
                before, nearest = share, index
    return before, nearest
