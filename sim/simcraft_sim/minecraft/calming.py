"""Drawn pools start still. The game's world runs for a while before a mission does, and that is all it does to them."""

from simcraft_sim.blocks import FLOWING_LAVA, FLOWING_WATER, IS_LAVA, IS_WATER, LIQUID
from simcraft_sim.compiled.kernels import rare_rule
from simcraft_sim.compiled.records import items
from simcraft_sim.minecraft.cells import (
    LAVA_DUE,
    STATE,
    WATER_DUE,
    cell_at,
    coordinates,
    neighbours,
    traits,
    write_cell,
)
from simcraft_sim.minecraft.liquids import admits
from simcraft_sim.minecraft.state import FOREVER, Terrain, World, unless_plain


@unless_plain()
def calm_pools(world: World, terrain: Terrain) -> None:
    if world.changes and world.update_count and world.heights.traits & LIQUID:
        _calm(world, terrain)


@rare_rule
def _calm(world: World, terrain: Terrain) -> None:
    """Drop the update of each source that has nowhere to flow, and of each that was drawn over."""
    queue, first, kept = items(world.updates), world.first_update + 0, 0
    for index in range(first, first + world.update_count):
        flag = queue[index].flag
        x, y, z = coordinates(queue[index].place)
        liquid, source = (IS_LAVA, FLOWING_LAVA) if flag == LAVA_DUE else (IS_WATER, FLOWING_WATER)
        cell = cell_at(world, terrain, x, y, z)
        east, west, under, _, north, south = neighbours(world, terrain, x, y, z)
        enclosed = cell & STATE == source
        for beside in (east, west, under, north, south):
            enclosed &= not admits(beside + 0, liquid)
        if flag in (LAVA_DUE, WATER_DUE) and (enclosed or not traits(cell) & liquid):
            write_cell(world, terrain, x, y, z, (cell & ~flag) + enclosed)  # the still kind follows the flowing one
        else:
            queue[first + kept] = queue[index]
            kept += 1
    world.update_count, world.next_due = kept, queue[first].rank >> 1 if kept else FOREVER
