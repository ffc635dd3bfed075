"""Setting a block, and what that does to its neighbours."""

from simcraft_sim.blocks import AIR, CARPET, FIRE, FRAGILE, FUEL, IS_AIR, KIND, LADDER, META_SHIFT, SLAB, SOLID_TOP
from simcraft_sim.compiled.chance import bits, scaled
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.errors import Fault
from simcraft_sim.minecraft.cells import (
    PENDING,
    STATE,
    beside,
    cell_at,
    coordinates,
    neighbours,
    place_of,
    traits,
    traits_of,
    write_cell,
    write_row,
)
from simcraft_sim.minecraft.state import PACE_SHIFT, USUAL_PACE, Heights, Player, Terrain, World
from simcraft_sim.minecraft.updates import schedule
from simcraft_sim.mission.flat import HEIGHT

UPPER_HALF = 8 << META_SHIFT


@rule
def set_block(world: World, terrain: Terrain, x: int, y: int, z: int, state: int) -> None:
    old = cell_at(world, terrain, x, y, z)
    if not 0 <= y < HEIGHT or old & STATE == state:
        return
    if traits(state) & FRAGILE and not is_supported(world, terrain, x, y, z, state):
        if state & KIND == FIRE:
            state = AIR
        else:
            world.precarious = True  # it stays until a neighbour changes
    pending = old & PENDING
    if state & KIND == FIRE and not pending:
        pending = PENDING
        schedule_fire(world, place_of(x, y, z))
    _replace(world, terrain, x, y, z, state | pending)
    weaker = state == AIR or traits(old) & ~traits(state) & (SOLID_TOP | FUEL) or traits(old) & SLAB
    if (weaker or world.precarious) and traits_of(neighbours(world, terrain, x, y, z)) & FRAGILE:
        _notify(world, terrain, x, y, z)


@inline_rule
def stamp_row(
    world: World, terrain: Terrain, x: int, y: int, z: int, length: int, states: Array[int], start: int
) -> None:
    """Set blocks that need no updates: none is fire, each has its support, and none takes support away."""
    world.changes += 1
    _widen(world.heights, y, write_row(world, terrain, (x, y, z), length, states, start))


@inline_rule
def _widen(heights: Heights, y: int, written: int) -> None:
    if written & IS_AIR:
        heights.lowest_air = min(heights.lowest_air, y)
    if written & FUEL:
        heights.lowest_fuel, heights.highest_fuel = min(heights.lowest_fuel, y), max(heights.highest_fuel, y)


@inline_rule
def schedule_fire(world: World, place: int) -> None:
    random = bits(world.chance)
    wait = (30 + scaled(random, 10)) * world.fire_pace + USUAL_PACE // 2 >> PACE_SHIFT
    schedule(world, place, world.tick + 0, world.tick + wait, random)


@inline_rule
def carries_fire(cell: int) -> bool:
    return bool(traits(cell) & SOLID_TOP or (traits(cell) & SLAB and cell & UPPER_HALF))


@rule
def is_supported(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int) -> bool:
    """Whether a fragile block can stay."""
    if cell & KIND == LADDER:
        face = (cell & STATE) >> META_SHIFT
        x, z = x + (face == 4) - (face == 5), z + (face == 2) - (face == 3)
        return bool(traits(cell_at(world, terrain, x, y, z)) & SOLID_TOP)
    under = cell_at(world, terrain, x, y - 1, z)
    if cell & KIND == CARPET:
        return under & KIND != AIR
    return carries_fire(under) or bool(traits_of(neighbours(world, terrain, x, y, z)) & FUEL)


@inline_rule
def _replace(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int) -> None:
    write_cell(world, terrain, x, y, z, cell)
    world.changes += 1
    _widen(world.heights, y, traits(cell))
    _stir(world.player, x, y, z)


@inline_rule
def _stir(player: Player, x: int, y: int, z: int) -> None:
    """Wake the player if the cell is touched, or is the one that gives the floor its slip."""
    near_x = (x + 1.01 > player.x0) & (x - 0.01 < player.x1)
    near_z = (z + 1.01 > player.z0) & (z - 0.01 < player.z1)
    if near_x & near_z & (y + 2 > player.y0) & (y - 0.01 < player.y1):
        player.resting, player.stirred = False, True


@rule
def _notify(world: World, terrain: Terrain, x: int, y: int, z: int) -> None:
    """Break the neighbours that have lost their support, and theirs in turn."""
    disturbed, count = items(world.disturbed), 0
    while True:
        for face in range(6):
            i, j, k = beside(x, y, z, face)
            cell = cell_at(world, terrain, i, j, k)
            spared = (cell & KIND == CARPET) & (j <= y) & (not world.precarious)  # carpet leans on what is under it
            if (traits(cell) & FRAGILE != 0) & (not spared) and not is_supported(world, terrain, i, j, k, cell):
                if count == len(disturbed):
                    world.fault = Fault.DISTURBED_FULL.value
                    return
                _replace(world, terrain, i, j, k, cell & PENDING)
                disturbed[count] = place_of(i, j, k)
                count += 1
        if count == 0:
            return
        count -= 1
        x, y, z = coordinates(disturbed[count])
