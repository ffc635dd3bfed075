"""Which of its shapes a block has where it stands: fences, panes, stairs and doors follow their neighbours."""

from typing import Any

import numpy as np

from simcraft_sim.block_shapes import COUNT_BITS, FACING, ROWS, SHAPES
from simcraft_sim.blocks import (
    CUBE,
    DOWN,
    EAST,
    FORMS,
    INTRICATE,
    KIND,
    META_SHIFT,
    NORTH,
    OPAQUE,
    OPEN,
    SOUTH,
    TRAITS,
    UP,
    UPPER_HALF,
    UPSIDE_DOWN,
    WEST,
    Form,
    column,
    kinds_like,
)
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.minecraft.cells import STATE, Cell, cell_at, neighbours, traits
from simcraft_sim.minecraft.state import Terrain, World, if_full, unless_plain

FENCE_HEIGHT = 1.5
"""To what moves. Rays meet it only within its cell."""
RIGHT_HINGE = 1 << META_SHIFT

# A block has an arm to each neighbour that joins its sort.
_WOODEN, _NETHER, _WALL, _PANE, _CHEST, _TRAPPED = (1 << bit for bit in range(6))
_SORTS = column({"*fence": _WOODEN, "nether_brick_fence": _NETHER, "*_wall": _WALL, "*_pane iron_bars": _PANE})
_SORTS[kinds_like("chest trapped_chest")] = _CHEST, _TRAPPED
_JOINS = _SORTS.copy()
_JOINS[(TRAITS & OPAQUE != 0) | (FORMS == Form.GATE)] = _WOODEN | _NETHER | _WALL
_JOINS[kinds_like("*pumpkin melon_block tnt barrier")] = 0
_JOINS[TRAITS & (CUBE | OPAQUE) != 0] |= _PANE


@inline_rule
def meta_of(cell: int) -> int:
    return (cell & STATE) >> META_SHIFT


@inline_rule
def form_of(cell: int) -> int:
    return int(np.int64(FORMS[np.uint8(cell)]))


@inline_rule
def facing_of(cell: int) -> int:
    return int(np.int64(FACING[np.uintp(cell & STATE)]))


@inline_rule
def opposite(facing: int) -> int:
    return facing ^ (2 if facing < DOWN else 1)


@inline_rule
def toward(x: int, y: int, z: int, facing: int) -> Cell:
    dx, dz = int(facing == EAST) - int(facing == WEST), int(facing == SOUTH) - int(facing == NORTH)
    return x + dx, y + int(facing == UP) - int(facing == DOWN), z + dz


@rule
def cell_toward(world: World, terrain: Terrain, x: int, y: int, z: int, facing: int) -> int:
    i, j, k = toward(x, y, z, facing)
    return cell_at(world, terrain, i, j, k)


@inline_rule
def parts_of(cell: int, aspect: int, key: int) -> tuple[int, int]:
    """Where a shape's boxes start and stop, for `listed_box`."""
    shape = np.int64(SHAPES[np.uintp(np.int64(ROWS[np.uintp(aspect), np.uint8(cell)]) + key)])
    return int(shape >> COUNT_BITS), int((shape >> COUNT_BITS) + (shape & (1 << COUNT_BITS) - 1))


@inline_rule
def parts_at(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int, aspect: int) -> tuple[int, int]:
    return parts_of(cell, aspect, _key(world, terrain, x, y, z, cell) if traits(cell) & INTRICATE else meta_of(cell))


def _no_key(*_: Any) -> int:
    return 0


@unless_plain(_no_key)
def _key(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int) -> int:
    sort = np.int64(_SORTS[np.uint8(cell)])
    return _links(world, terrain, x, y, z, int(sort)) if sort else _other_key(world, terrain, x, y, z, cell)


@rule
def _links(world: World, terrain: Terrain, x: int, y: int, z: int, sort: int) -> int:
    """A bit for each heading that has an arm."""
    east, west, _, _, north, south = neighbours(world, terrain, x, y, z)
    sides, links = (south, west, north, east), 0
    for heading in range(4):
        links |= int(_JOINS[np.uint8(sides[heading])] & sort != 0) << heading
    return links


@if_full(_no_key, rare=True)
def _other_key(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int) -> int:
    if form_of(cell) == Form.STAIRS:
        return _steps(world, terrain, x, y, z, cell) | (16 if cell & UPSIDE_DOWN else 0)
    if form_of(cell) != Form.DOOR:
        return meta_of(cell)
    lower, upper = halves_of(world, terrain, x, y, z, cell)
    swing = 0 if not lower & OPEN else -1 if upper & UPPER_HALF and upper & RIGHT_HINGE else 1
    return facing_of(lower) + swing & 3


@inline_rule
def halves_of(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int) -> tuple[int, int]:
    """A door's lower half knows its facing and whether it is open, and its upper half the rest.

    This cell stands for a half that is missing.
    """
    other = cell_at(world, terrain, x, y - 1 if cell & UPPER_HALF else y + 1, z)
    other = cell if (other ^ cell) & (KIND | UPPER_HALF) != UPPER_HALF else other
    return (other, cell) if cell & UPPER_HALF else (cell, other)


@inline_rule
def _steps(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int) -> int:
    """The quarters that the step fills. Crossing stairs behind it make an outer corner, and before it an inner one."""
    facing = facing_of(cell)
    for inner in range(2):
        turn = _facing_alike(world, terrain, x, y, z, cell, facing ^ 2 * inner)
        crosses = turn >= 0 and (turn ^ facing) & 1
        if crosses and _facing_alike(world, terrain, x, y, z, cell, turn if inner else turn ^ 2) != facing:
            return _quarters(facing) | _quarters(turn) if inner else _quarters(facing) & _quarters(turn)
    return _quarters(facing)


@rule
def _facing_alike(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int, heading: int) -> int:
    """That of the neighbour, if it is stairs that are the same way up, and else -1."""
    other = cell_toward(world, terrain, x, y, z, heading)
    return facing_of(other) if form_of(other) == Form.STAIRS and not (other ^ cell) & UPSIDE_DOWN else -1


@inline_rule
def _quarters(heading: int) -> int:
    return 1 << heading | 1 << (heading - 1 & 3)
