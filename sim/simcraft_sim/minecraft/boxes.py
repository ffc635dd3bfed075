"""Boxes, and how they meet blocks. Boxes that only touch do not overlap."""

import math
from typing import Any, NamedTuple

from simcraft_sim.blocks import (
    CARPET,
    COLLIDES,
    CUBE,
    FENCE,
    KIND,
    LADDER,
    META_SHIFT,
    PLATE,
    SAPLING,
    SOUL_SAND,
    TORCH,
    UPPER_HALF,
)
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.cells import STATE, cell_at, traits
from simcraft_sim.minecraft.fences import FAR, FENCE_HEIGHT, NEAR, fence_links, fence_outline, fence_part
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
def shape_of(cell: int) -> Box:
    """What a block that collides, or a plate, fills of its cell. Of a fence, that is the post."""
    if traits(cell) & CUBE:
        return Box(0.0, 0.0, 0.0, 1.0, 1.0, 1.0)
    if cell & KIND == CARPET:
        return Box(0.0, 0.0, 0.0, 1.0, 1 / 16, 1.0)
    if traits(cell) & PLATE:
        return Box(1 / 16, 0.0, 1 / 16, 15 / 16, 1 / 16, 15 / 16)
    if cell & KIND == SOUL_SAND:
        return Box(0.0, 0.0, 0.0, 1.0, 14 / 16, 1.0)
    if cell & KIND == LADDER:
        face, clear = (cell & STATE) >> META_SHIFT, 13 / 16
        return Box(clear * (face == 4), 0.0, clear * (face == 2), 1 - clear * (face == 5), 1.0, 1 - clear * (face == 3))
    if traits(cell) & FENCE:
        return Box(NEAR, 0.0, NEAR, FAR, 1.0, FAR)
    bottom = 0.5 if cell & UPPER_HALF else 0.0
    return Box(0.0, bottom, 0.0, 1.0, bottom + 0.5, 1.0)


@inline_rule
def outline_of(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int) -> Box:
    """What rays meet of the block in this cell, from the cell's corner."""
    if traits(cell) & FENCE:
        x0, z0, x1, z1 = fence_outline(fence_links(world, terrain, x, y, z))
        return Box(x0, 0.0, z0, x1, 1.0, z1)
    if cell & KIND == SAPLING:
        return Box(0.1, 0.0, 0.1, 0.9, 0.8, 0.9)
    return torch_outline(cell) if cell & KIND == TORCH else shape_of(cell)


@inline_rule
def torch_outline(cell: int) -> Box:
    face = (cell & STATE) >> META_SHIFT
    if face == 5:
        return Box(0.4, 0.0, 0.4, 0.6, 0.6, 0.6)
    x, z = 0.35 * (1 + (face == 2) - (face == 1)), 0.35 * (1 + (face == 4) - (face == 3))
    return Box(x, 0.2, z, x + 0.3, 0.8, z + 0.3)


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
                if traits(cell) & COLLIDES and overlap(box, shifted(shape_of(cell), x, y, z)):
                    return True
    return _fence_gap(world, terrain, box, Y, box.y0 - 2, 1.0) < math.inf  # from below any that the box could overlap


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
                if traits(cell) & COLLIDES:
                    block = shifted(shape_of(cell), x, y, z)
                    gap = block[axis] - face if distance > 0 else face - block[axis + 3]
                    if gap >= 0 and overlap(ahead, block):
                        allowed = min(allowed, gap)
    return math.copysign(min(allowed, _fence_gap(world, terrain, ahead, axis, face, distance)), distance)


def _no_gap(*_: Any) -> float:
    return math.inf


@unless_plain(_no_gap)
def _fence_gap(world: World, terrain: Terrain, ahead: Box, axis: int, face: float, distance: float) -> float:
    """From a face to the nearest post or arm in the space ahead of it."""
    return _nearest_fence(world, terrain, ahead, axis, face, distance) if world.heights.traits & FENCE else math.inf


@rule
def _nearest_fence(world: World, terrain: Terrain, ahead: Box, axis: int, face: float, distance: float) -> float:
    nearest = math.inf
    for z in range(floor(ahead.z0), ceil(ahead.z1)):
        for x in range(floor(ahead.x0), ceil(ahead.x1)):
            for y in range(floor(ahead.y0 + 1 - FENCE_HEIGHT), ceil(ahead.y1)):
                if not traits(cell_at(world, terrain, x, y, z)) & FENCE:
                    continue
                links = fence_links(world, terrain, x, y, z)
                for link in range(5):  # for a side with no arm, this gives the post
                    x0, z0, x1, z1 = fence_part(links & 1 << link)
                    part = Box(x + x0, y + 0.0, z + z0, x + x1, y + FENCE_HEIGHT, z + z1)
                    gap = part[axis] - face if distance > 0 else face - part[axis + 3]
                    if gap >= 0 and overlap(ahead, part):
                        nearest = min(nearest, gap)
    return nearest
