"""Water and lava: flowing, settling and drying up."""

from simcraft_sim.blocks import AIR, FLOWING_LAVA, FLOWING_WATER, IS_LAVA, IS_WATER, KIND, META_SHIFT, STONE
from simcraft_sim.compiled.chance import below
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.minecraft.cells import LAVA_DUE, STATE, cell_at, count_change, place_of, traits, write_cell
from simcraft_sim.minecraft.currents import DRY, FALLING, level_of, sideways, stops_liquid
from simcraft_sim.minecraft.drops import drop_block
from simcraft_sim.minecraft.entities import chance_at
from simcraft_sim.minecraft.placing import set_block
from simcraft_sim.minecraft.state import Terrain, World
from simcraft_sim.minecraft.updates import schedule_once
from simcraft_sim.minecraft.waking import LAVA_DELAY

WATER_SEARCH, LAVA_SEARCH = 5, 3  # how far each looks for a drop


@rule
def update_liquid(world: World, terrain: Terrain, x: int, y: int, z: int, flag: int) -> None:
    liquid, flowing, thinning = (IS_LAVA, FLOWING_LAVA, 2) if flag == LAVA_DUE else (IS_WATER, FLOWING_WATER, 1)
    cell = cell_at(world, terrain, x, y, z)
    if cell & KIND != flowing:
        return
    old = level_of(cell, liquid)
    level = _fed_level(world, terrain, x, y, z, liquid, thinning) if old else 0
    if level == old:
        write_cell(world, terrain, x, y, z, cell + 1)  # the still kind follows the flowing one
        count_change(world, place_of(x, y, z))
    else:
        if liquid == IS_LAVA and old < level < FALLING and below(chance_at(world, x, y, z), 4):
            schedule_once(world, terrain, x, y, z, flag, 4 * LAVA_DELAY)
        set_block(world, terrain, x, y, z, AIR if level == DRY else flowing | level << META_SHIFT)
    if level == DRY:
        return

    under, onward = cell_at(world, terrain, x, y - 1, z), 1 if level >= FALLING else level + thinning
    if admits(under, liquid):
        quenched = liquid == IS_LAVA and traits(under) & IS_WATER
        _enter(world, terrain, x, y - 1, z, STONE if quenched else flowing | (level | FALLING) << META_SHIFT)
    elif (level == 0 or stops_liquid(under)) and onward < FALLING:
        ways = _best_ways(world, terrain, x, y, z, liquid)
        for way in range(4):
            i, k = sideways(way)
            if ways >> way & 1 and admits(cell_at(world, terrain, x + i, y, z + k), liquid):
                _enter(world, terrain, x + i, y, z + k, flowing | onward << META_SHIFT)


@inline_rule
def _fed_level(world: World, terrain: Terrain, x: int, y: int, z: int, liquid: int, thinning: int) -> int:
    """The level that its neighbours give a cell that is no source."""
    least, sources = FALLING, 0
    for way in range(4):
        i, k = sideways(way)
        level = level_of(cell_at(world, terrain, x + i, y, z + k), liquid)
        if level != DRY:
            least, sources = min(least, level if level < FALLING else 0), sources + (level == 0)
    under = cell_at(world, terrain, x, y - 1, z)
    if liquid == IS_WATER and sources >= 2 and (stops_liquid(under) or level_of(under, liquid) == 0):
        return 0
    over = level_of(cell_at(world, terrain, x, y + 1, z), liquid)
    if over != DRY:
        return over | FALLING
    return least + thinning if least + thinning < FALLING else DRY


@inline_rule
def admits(cell: int, liquid: int) -> bool:
    return not (traits(cell) & (liquid | IS_LAVA) or stops_liquid(cell))


@rule
def _enter(world: World, terrain: Terrain, x: int, y: int, z: int, state: int) -> None:
    old = cell_at(world, terrain, x, y, z) & STATE
    if old != AIR and traits(state) & IS_WATER:
        drop_block(world, x, y, z, old)
    set_block(world, terrain, x, y, z, state)


@inline_rule
def _best_ways(world: World, terrain: Terrain, x: int, y: int, z: int, liquid: int) -> int:
    """A bit for each way that starts a shortest path to a drop. With no drop in range, that is all of them."""
    reach, near = LAVA_SEARCH if liquid == IS_LAVA else WATER_SEARCH, False
    for k in range(-reach, reach + 1):
        for i in range(abs(k) - reach, reach - abs(k) + 1):
            near |= not stops_liquid(cell_at(world, terrain, x + i, y - 1, z + k))
    for steps in range(1, reach + 1 if near else 0):
        ways = 0
        for way in range(4):
            ways |= int(_finds_drop(world, terrain, x, y, z, liquid, way, steps)) << way
        if ways:
            return ways
    return 0b1111


@rule
def _finds_drop(world: World, terrain: Terrain, x: int, y: int, z: int, liquid: int, first: int, steps: int) -> bool:
    """Whether any path of this length that starts this way ends over a drop. A path's turns are digits in base 3."""
    paths = 1
    for _ in range(steps - 1):
        paths *= 3
    for path in range(paths):
        i, k, way, turns, taken = x, z, first, path, 0
        while taken < steps:
            dx, dz = sideways(way)
            i, k = i + dx, k + dz
            cell = cell_at(world, terrain, i, y, k)
            if stops_liquid(cell) or level_of(cell, liquid) == 0:
                break
            way, turns, taken = (way + turns % 3 - 1) & 3, turns // 3, taken + 1
        if taken == steps and not stops_liquid(cell_at(world, terrain, i, y - 1, k)):
            return True
    return False
