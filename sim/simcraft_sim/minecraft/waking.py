"""What a liquid does at once when it is placed, or when a neighbour changes."""

from simcraft_sim.blocks import (
    AIR,
    COBBLESTONE,
    FLOWING_LAVA,
    FLOWING_WATER,
    IS_LAVA,
    IS_WATER,
    KIND,
    META_SHIFT,
    OBSIDIAN,
)
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.minecraft.cells import (
    LAVA_DUE,
    STATE,
    WATER_DUE,
    cell_at,
    count_change,
    neighbours,
    place_of,
    traits,
    write_cell,
)
from simcraft_sim.minecraft.state import Terrain, World, refuse, unless_plain
from simcraft_sim.minecraft.updates import schedule_once, widen

WATER_DELAY, LAVA_DELAY = 5, 30


@unless_plain(refuse, rare=True)
def wake_liquid(world: World, terrain: Terrain, x: int, y: int, z: int, disturbed: bool) -> int:
    """Gives the rock that lava becomes beside water, and otherwise air. Still liquid wakes only if `disturbed`."""
    cell = cell_at(world, terrain, x, y, z)
    is_lava, level = traits(cell) & IS_LAVA != 0, (cell & STATE) >> META_SHIFT
    if is_lava and level <= 4 and world.heights.traits & IS_WATER:
        east, west, _, over, north, south = neighbours(world, terrain, x, y, z)
        if (traits(east) | traits(west) | traits(over) | traits(north) | traits(south)) & IS_WATER:
            return COBBLESTONE if level else OBSIDIAN
    flowing = FLOWING_LAVA if is_lava else FLOWING_WATER
    if disturbed and cell & KIND != flowing:
        cell = cell & ~KIND | flowing
        write_cell(world, terrain, x, y, z, cell)
        count_change(world, place_of(x, y, z))
    if cell & KIND == flowing:
        schedule_flow(world, terrain, x, y, z, cell)
    return AIR


@inline_rule
def schedule_flow(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int) -> None:
    flag, delay = (LAVA_DUE, LAVA_DELAY) if traits(cell) & IS_LAVA else (WATER_DUE, WATER_DELAY)
    schedule_once(world, terrain, x, y, z, flag, delay)


@inline_rule
def note_lava(world: World, written: int, x0: int, x1: int, y: int, z: int) -> None:
    """Widen the region that holds all lava, if these traits of a row include it."""
    if written & IS_LAVA:
        widen(world.lava, (x0, y, z), (x1, y, z))
