"""Setting a block, and what that does to its neighbours."""

from simcraft_sim.blocks import (
    AIR,
    CARPET,
    FIRE,
    FRAGILE,
    FUEL,
    IS_AIR,
    KIND,
    LADDER,
    LIQUID,
    META_SHIFT,
    PLATE,
    SLAB,
    SOLID_TOP,
    UPPER_HALF,
)
from simcraft_sim.compiled.chance import bits, scaled
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.errors import Fault
from simcraft_sim.minecraft.cells import (
    FIRE_DUE,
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
from simcraft_sim.minecraft.drops import drop_block
from simcraft_sim.minecraft.entities import wake_entities
from simcraft_sim.minecraft.state import PACE_SHIFT, USUAL_PACE, Heights, Player, Terrain, World
from simcraft_sim.minecraft.updates import schedule
from simcraft_sim.minecraft.waking import note_lava, wake_liquid
from simcraft_sim.mission.flat import HEIGHT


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
    if state & KIND == FIRE and not pending & FIRE_DUE:
        pending |= FIRE_DUE
        schedule_fire(world, place_of(x, y, z))
    _replace(world, terrain, x, y, z, state | pending)
    if traits(state) & LIQUID:
        note_lava(world, traits(state), x, x, y, z)
        rock = wake_liquid(world, terrain, x, y, z, False) + 0
        if rock:
            _replace(world, terrain, x, y, z, rock | pending)
    weaker = state == AIR or traits(old) & ~traits(state) & (SOLID_TOP | FUEL) or traits(old) & SLAB
    sensitive = (FRAGILE if weaker or world.precarious else 0) | world.heights.traits & LIQUID
    if sensitive and traits_of(neighbours(world, terrain, x, y, z)) & sensitive:
        _notify(world, terrain, x, y, z)


@inline_rule
def stamp_row(
    world: World, terrain: Terrain, x: int, y: int, z: int, length: int, states: Array[int], start: int
) -> None:
    """Set blocks that need no updates: none is fire, each has its support, and none takes support away,
    and no liquid could flow."""
    world.changes += 1
    written = write_row(world, terrain, (x, y, z), length, states, start)
    _widen(world.heights, y, written)
    if written & LIQUID:
        note_lava(world, written, x, x + length - 1, y, z)


@inline_rule
def _widen(heights: Heights, y: int, written: int) -> None:
    heights.traits, heights.level = heights.traits | written, False
    if written & ~IS_AIR:
        heights.surface = max(heights.surface, y + 1)
    if written & IS_AIR:
        heights.lowest_air = min(heights.lowest_air, y)
    if written & FUEL:
        heights.lowest_fuel, heights.highest_fuel = min(heights.lowest_fuel, y), max(heights.highest_fuel, y)


@inline_rule
def schedule_fire(world: World, place: int) -> None:
    random = bits(world.chance)
    wait = (30 + scaled(random, 10)) * world.fire_pace + USUAL_PACE // 2 >> PACE_SHIFT
    schedule(world, place, FIRE_DUE, world.tick + 0, world.tick + wait, random)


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
    if traits(cell) & PLATE:
        return carries_fire(under)
    return carries_fire(under) or bool(traits_of(neighbours(world, terrain, x, y, z)) & FUEL)


@inline_rule
def _replace(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int) -> None:
    write_cell(world, terrain, x, y, z, cell)
    world.changes += 1
    _widen(world.heights, y, traits(cell))
    _stir(world.player, x, y, z)
    wake_entities(world, x, y, z)


@inline_rule
def _stir(player: Player, x: int, y: int, z: int) -> None:
    """Wake the player if the cell is touched, or is the one that gives the floor its slip."""
    near_x = (x + 1.01 > player.x0) & (x - 0.01 < player.x1)
    near_z = (z + 1.01 > player.z0) & (z - 0.01 < player.z1)
    if near_x & near_z & (y + 2 > player.y0) & (y - 0.01 < player.y1):
        player.resting, player.stirred = False, True


@rule
def _notify(world: World, terrain: Terrain, x: int, y: int, z: int) -> None:
    """Wake the liquids beside a cell, and break the neighbours that have lost their support, and theirs in turn."""
    disturbed, count = items(world.disturbed), 0
    while True:
        for face in range(6):
            i, j, k = beside(x, y, z, face)
            cell = cell_at(world, terrain, i, j, k)
            spared = (cell & KIND == CARPET) & (j <= y) & (not world.precarious)  # carpet leans on what is under it
            if (traits(cell) & FRAGILE != 0) & (not spared) and not is_supported(world, terrain, i, j, k, cell):
                drop_block(world, i, j, k, cell & STATE)
                state = AIR
            else:
                state = wake_liquid(world, terrain, i, j, k, True) + 0 if traits(cell) & LIQUID else AIR
                if state == AIR:
                    continue
            if count == len(disturbed):
                world.fault = Fault.DISTURBED_FULL.value
                return
            _replace(world, terrain, i, j, k, cell & PENDING | state)
            disturbed[count] = place_of(i, j, k)
            count += 1
        if count == 0:
            return
        count -= 1
        x, y, z = coordinates(disturbed[count])
