"""Boxes, and how they meet blocks. Boxes that only touch do not overlap."""

import math
from typing import Any, NamedTuple

import numpy as np

from simcraft_sim.block_shapes import BOXES, COLLISION, UNITS
from simcraft_sim.blocks import COLLIDES, CUBE, INTRICATE
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.cells import cell_at, traits
from simcraft_sim.minecraft.shapes import FENCE_HEIGHT, meta_of, parts_at, parts_of
from simcraft_sim.minecraft.state import Terrain, World, unless_plain

X, Y, Z = range(3)

Point = tuple[float, float, float]


class Box(NamedTuple):
    x0: float
    y0: float
    z0: float
    x1: float
    y1: float
    z1: float


@inline_rule
def box_of(player: Player) -> Box:
    return Box(player.x0, player.y0, player.z0, player.x1, player.y1, player.z1)


@inline_rule
def set_box(player: Player, box: Box) -> None:
    player.x0, player.y0, player.z0, player.x1, player.y1, player.z1 = box


@inline_rule
def position(player: Player) -> Point:
    return (player.x0 + player.x1) / 2, player.y0, (player.z0 + player.z1) / 2


@inline_rule
def eyes(player: Player) -> Point:
    x, y, z = position(player)
    return x, y + (1.54 if player.sneaking else 1.62), z


@inline_rule
def length(x: float, y: float, z: float) -> float:
    return math.sqrt(x * x + y * y + z * z)


@inline_rule
def floor(value: float) -> int:
    return int(math.floor(value))  # noqa: RUF046 (on CUDA, floor gives a float)


@inline_rule
def ceil(value: float) -> int:
    return -floor(-value)


@inline_rule
def shifted(box: Box, dx: float, dy: float, dz: float) -> Box:
    return Box(box.x0 + dx, box.y0 + dy, box.z0 + dz, box.x1 + dx, box.y1 + dy, box.z1 + dz)


@inline_rule
def grown(box: Box, sideways: float, vertically: float) -> Box:
    x0, y0, z0, x1, y1, z1 = box
    return Box(x0 - sideways, y0 - vertically, z0 - sideways, x1 + sideways, y1 + vertically, z1 + sideways)


@inline_rule
def swept(box: Box, dx: float, dy: float, dz: float) -> Box:
    x0, y0, z0, x1, y1, z1 = box
    return Box(
        min(x0, x0 + dx), min(y0, y0 + dy), min(z0, z0 + dz), max(x1, x1 + dx), max(y1, y1 + dy), max(z1, z1 + dz)
    )


@inline_rule
def overlap(a: Box, b: Box) -> bool:
    return (a.x0 < b.x1) & (b.x0 < a.x1) & (a.y0 < b.y1) & (b.y0 < a.y1) & (a.z0 < b.z1) & (b.z0 < a.z1)


@inline_rule
def listed_box(part: int) -> Box:
    """From the corner of its cell."""
    box = BOXES[np.uintp(part)]
    return Box(box[0] / UNITS, box[1] / UNITS, box[2] / UNITS, box[3] / UNITS, box[4] / UNITS, box[5] / UNITS)


@inline_rule
def _is_one_box(cell: int) -> bool:
    return traits(cell) & (COLLIDES | INTRICATE) == COLLIDES


@inline_rule
def shape_of(cell: int) -> Box:
    """What a block that collides fills of its cell. For an intricate one, this is the whole cell."""
    if traits(cell) & (CUBE | INTRICATE):
        return Box(0.0, 0.0, 0.0, 1.0, 1.0, 1.0)
    return listed_box(parts_of(cell, COLLISION, meta_of(cell))[0])


@rule
def traits_within(world: World, terrain: Terrain, box: Box) -> int:
    """The traits of all the cells that the box overlaps, together."""
    found = 0
    for z in range(floor(box.z0), ceil(box.z1)):
        for x in range(floor(box.x0), ceil(box.x1)):
            for y in range(floor(box.y0), ceil(box.y1)):
                found |= traits(cell_at(world, terrain, x, y, z))
    return found


@inline_rule
def traits_among(world: World, terrain: Terrain, box: Box, wanted: int) -> int:
    """Those of the wanted traits that the box overlaps."""
    return traits_within(world, terrain, box) & wanted if world.heights.traits & wanted else 0


@rule
def obstructed(world: World, terrain: Terrain, box: Box) -> bool:
    for z in range(floor(box.z0), ceil(box.z1)):
        for x in range(floor(box.x0), ceil(box.x1)):
            for y in range(floor(box.y0), ceil(box.y1)):
                cell = cell_at(world, terrain, x, y, z)
                if _is_one_box(cell) and overlap(box, shifted(shape_of(cell), x, y, z)):
                    return True
    return _part_gap(world, terrain, box, Y, box.y0 - 2, 1.0) < math.inf  # from below any that the box could overlap


@inline_rule
def clip(world: World, terrain: Terrain, box: Box, axis: int, distance: float) -> float:
    """How much of a move along one axis the blocks allow. Those that the box already overlaps do not count."""
    clearance = box.y0 - world.heights.surface
    if distance == 0 or clearance + min(distance * (axis == Y), 0.0) >= 0:
        return distance
    if world.heights.level and clearance >= 0:
        return -clearance
    # Only the space ahead of the leading face can hold a block that clips.
    x0, y0, z0, x1, y1, z1 = box
    face = (
        (x1 if axis == X else y1 if axis == Y else z1)
        if distance > 0
        else (x0 if axis == X else y0 if axis == Y else z0)
    )
    low, high = min(face, face + distance), max(face, face + distance)
    ahead = (
        Box(low, y0, z0, high, y1, z1)
        if axis == X
        else Box(x0, low, z0, x1, high, z1)
        if axis == Y
        else Box(x0, y0, low, x1, y1, high)
    )
    return _clip_ahead(world, terrain, ahead, axis, face, distance)


@rule
def _clip_ahead(world: World, terrain: Terrain, ahead: Box, axis: int, face: float, distance: float) -> float:
    allowed = abs(distance)
    for z in range(floor(ahead.z0), ceil(ahead.z1)):
        for x in range(floor(ahead.x0), ceil(ahead.x1)):
            for y in range(floor(ahead.y0), ceil(ahead.y1)):
                cell = cell_at(world, terrain, x, y, z)
                if _is_one_box(cell):
                    block = shifted(shape_of(cell), x, y, z)
                    gap = block[axis] - face if distance > 0 else face - block[axis + 3]
                    if gap >= 0 and overlap(ahead, block):
                        allowed = min(allowed, gap)
    return math.copysign(min(allowed, _part_gap(world, terrain, ahead, axis, face, distance)), distance)


def _no_gap(*_: Any) -> float:
    return math.inf


@unless_plain(_no_gap)
def _part_gap(world: World, terrain: Terrain, ahead: Box, axis: int, face: float, distance: float) -> float:
    """From a face to the nearest box of an intricate block in the space ahead of it."""
    return _nearest_part(world, terrain, ahead, axis, face, distance) if world.heights.traits & INTRICATE else math.inf


@rule
def _nearest_part(world: World, terrain: Terrain, ahead: Box, axis: int, face: float, distance: float) -> float:
    nearest = math.inf
    for z in range(floor(ahead.z0), ceil(ahead.z1)):
        for x in range(floor(ahead.x0), ceil(ahead.x1)):
            for y in range(floor(ahead.y0 + 1 - FENCE_HEIGHT), ceil(ahead.y1)):
                cell = cell_at(world, terrain, x, y, z)
                if not traits(cell) & INTRICATE:
                    continue
                first, stop = parts_at(world, terrain, x, y, z, cell, COLLISION)
                for index in range(first, stop):
                    part = shifted(listed_box(index), x, y, z)
                    gap = part[axis] - face if distance > 0 else face - part[axis + 3]
                    if gap >= 0 and overlap(ahead, part):
                        nearest = min(nearest, gap)
    return nearest
