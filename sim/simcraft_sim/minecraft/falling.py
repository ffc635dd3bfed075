"""Sand, gravel and anvils fall.

One that is in the air is no entity, but an event at the cell where it will land, with its state for a flag.
"""

import numpy as np

from simcraft_sim.blocks import AIR, COLLIDES, CUBE, IS_AIR, KIND, REPLACEABLE
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.minecraft.boxes import shape_of
from simcraft_sim.minecraft.cells import STATE, cell_at, coordinates, place_of, traits
from simcraft_sim.minecraft.drops import scatter
from simcraft_sim.minecraft.placing import set_block
from simcraft_sim.minecraft.state import Terrain, World, if_full
from simcraft_sim.minecraft.support import is_hollow
from simcraft_sim.minecraft.updates import schedule

GRAVITY, DRAG = 0.04, 0.98
LIFT = 0.01  # the entity is a little smaller than its cell, and starts in the middle


@rule
def let_fall(world: World, terrain: Terrain, x: int, y: int, z: int) -> None:
    state, ground = cell_at(world, terrain, x, y, z) & STATE, y - 1
    if not is_hollow(cell_at(world, terrain, x, ground, z)):
        return
    set_block(world, terrain, x, y, z, AIR + 0)
    while ground >= 0 and not traits(cell_at(world, terrain, x, ground, z)) & COLLIDES:
        ground -= 1
    if ground < 0:
        return
    rest = min(ground + shape_of(cell_at(world, terrain, x, ground, z)).y1 + _in_the_air(world, x, ground, y, z), y)
    height, speed, due = y + LIFT - GRAVITY, GRAVITY, world.tick + 0
    while height >= rest:
        speed = speed * DRAG + GRAVITY
        height, due = height - speed, due + 1
    schedule(world, place_of(x, int(rest), z), state, due, due, np.uint64(0))


@inline_rule
def _in_the_air(world: World, x: int, low: int, high: int, z: int) -> int:
    """How many will land in this part of a column."""
    queue, count = items(world.updates), 0
    for index in range(world.first_update, world.first_update + world.update_count):
        i, j, k = coordinates(queue[np.uintp(index)].place)
        count += (i == x) & (k == z) & (low < j) & (j < high) & (queue[np.uintp(index)].flag & STATE != 0)
    return count


@if_full(rare=True)
def land_block(world: World, terrain: Terrain, x: int, y: int, z: int, state: int) -> None:
    """In a cell that holds a torch, a slab or the like, it breaks."""
    while traits(cell_at(world, terrain, x, y, z)) & CUBE:
        y += 1
    if traits(cell_at(world, terrain, x, y, z)) & (IS_AIR | REPLACEABLE):
        set_block(world, terrain, x, y, z, state)
    else:
        scatter(world, x, y, z, state & KIND, 1)
