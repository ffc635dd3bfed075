"""Setting a block, and what that does to its neighbours."""

from simcraft_sim.blocks import (
    AIR,
    CARPET,
    DIRT,
    FENCE,
    FIRE,
    FRAGILE,
    FUEL,
    GLASS,
    GRASS,
    IS_AIR,
    KIND,
    LADDER,
    LEAFY,
    LIQUID,
    META_SHIFT,
    PLATE,
    SAPLING,
    SLAB,
    SOLID_TOP,
    SPRIG,
    STAINED_GLASS,
    TORCH,
    UPPER_HALF,
)
from simcraft_sim.compiled.chance import bits, scaled
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.errors import Fault
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.cells import (
    FIRE_DUE,
    PENDING,
    STATE,
    beside,
    cell_at,
    coordinates,
    count_change,
    neighbours,
    place_of,
    traits,
    traits_of,
    write_cell,
    write_row,
)
from simcraft_sim.minecraft.drops import drop_block
from simcraft_sim.minecraft.entities import wake_entities
from simcraft_sim.minecraft.fences import FENCE_HEIGHT
from simcraft_sim.minecraft.leaves import note_felling, note_leaves
from simcraft_sim.minecraft.state import PACE_SHIFT, USUAL_PACE, Heights, Terrain, World, refuse, unless_plain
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
        elif state & KIND == TORCH:
            drop_block(world, x, y, z, state)
            state = AIR
        else:
            world.precarious = True  # it stays until a neighbour changes
    pending = old & PENDING
    if state & KIND == FIRE and not pending & FIRE_DUE:
        pending |= FIRE_DUE
        schedule_fire(world, place_of(x, y, z))
    _replace(world, terrain, x, y, z, state | pending)
    note_felling(world, terrain, x, y, z, traits(old) & ~traits(state))
    if traits(state) & (LIQUID | LEAFY | FENCE):
        _note_lively(world, traits(state), x, x, y, z)
    if traits(state) & LIQUID:
        rock = wake_liquid(world, terrain, x, y, z, False) + 0
        if rock:
            _replace(world, terrain, x, y, z, rock | pending)
    weaker = state == AIR or traits(old) & ~traits(state) & (SOLID_TOP | FUEL | FENCE) or traits(old) & SLAB
    sensitive = (FRAGILE if weaker or world.precarious else 0) | world.heights.traits & LIQUID
    if sensitive and traits_of(neighbours(world, terrain, x, y, z)) & sensitive:
        _notify(world, terrain, x, y, z)


@inline_rule
def stamp_row(
    world: World, terrain: Terrain, x: int, y: int, z: int, length: int, states: Array[int], start: int
) -> None:
    """Set blocks that need no updates: none is fire, each has its support, and none takes support away,
    and no liquid could flow."""
    count_change(world, 0)
    written = write_row(world, terrain, (x, y, z), length, states, start)
    _widen(world.heights, y, written)
    if written & (LIQUID | LEAFY | FENCE):
        _note_lively(world, written, x, x + length - 1, y, z)


@unless_plain(refuse, rare=True)
def _note_lively(world: World, written: int, x0: int, x1: int, y: int, z: int) -> None:
    """For a row with blocks that a plain world has no rules for."""
    note_lava(world, written, x0, x1, y, z)
    if written & LEAFY:
        note_leaves(world, x0, x1, y, z)
    if written & FENCE:
        world.heights.surface = max(world.heights.surface, y + FENCE_HEIGHT)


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
    if traits(cell) & (PLATE | SPRIG):
        return _is_rooted(world, terrain, x, y, z, cell)
    return carries_fire(under) or bool(traits_of(neighbours(world, terrain, x, y, z)) & FUEL)


@rare_rule
def _is_rooted(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int) -> bool:
    """Whether a plate, a sapling or a torch can stay."""
    under, face = cell_at(world, terrain, x, y - 1, z), (cell & STATE) >> META_SHIFT
    if cell & KIND == SAPLING:
        return under & KIND in (GRASS, DIRT)
    if cell & KIND == TORCH and face < 5:
        x, z = x + (face == 2) - (face == 1), z + (face == 4) - (face == 3)
        return traits(cell_at(world, terrain, x, y, z)) & SOLID_TOP != 0
    on_glass = under & KIND in (GLASS, STAINED_GLASS)
    return carries_fire(under) or traits(under) & FENCE != 0 or (cell & KIND == TORCH and on_glass)


@inline_rule
def _replace(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int) -> None:
    write_cell(world, terrain, x, y, z, cell)
    count_change(world, place_of(x, y, z))
    _widen(world.heights, y, traits(cell))
    _stir(world.player, x, y, z)
    wake_entities(world, x, y, z)
    _stir_by_fences(world, x, y, z)


@unless_plain()
def _stir_by_fences(world: World, x: int, y: int, z: int) -> None:
    """What stands on a fence is in the cell above it, and perhaps on an arm that joins this cell."""
    if world.heights.traits & FENCE:
        for face in (0, 1, 4, 5):
            i, _, k = beside(x, y, z, face)
            _stir(world.player, i, y, k)
            wake_entities(world, i, y + 1, k)
        wake_entities(world, x, y + 1, z)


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
