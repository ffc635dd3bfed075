"""Setting a block, and what that does to its neighbours."""

from simcraft_sim.blocks import (
    AIR,
    CARPET,
    FALLS,
    FENCE,
    FIRE,
    FRAGILE,
    FUEL,
    KIND,
    LEAFY,
    LIQUID,
    POWERS,
    SLAB,
    SOLID_TOP,
    SPRIG,
    TORCH,
    UNCOMMON,
    WIRED,
)
from simcraft_sim.compiled.chance import bits, scaled
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.errors import Fault
from simcraft_sim.minecraft.cells import (
    DEVICE_DUE,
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
    write_row,
)
from simcraft_sim.minecraft.changing import change_cell, widen_heights
from simcraft_sim.minecraft.drops import drop_block
from simcraft_sim.minecraft.leaves import note_felling, note_leaves
from simcraft_sim.minecraft.redstone import is_lamp, is_on, light_lamp, signal
from simcraft_sim.minecraft.shapes import FENCE_HEIGHT
from simcraft_sim.minecraft.state import PACE_SHIFT, USUAL_PACE, Terrain, World, if_full, refuse, unless_plain
from simcraft_sim.minecraft.support import is_hollow, is_supported
from simcraft_sim.minecraft.updates import schedule, schedule_once
from simcraft_sim.minecraft.waking import note_lava, wake_liquid
from simcraft_sim.mission.flat import HEIGHT

FALL_DELAY = 2
LIVELY = LIQUID | LEAFY | FENCE | UNCOMMON
"""What a plain world has no rules for."""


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
    _replace(world, terrain, x, y, z, old, state | pending)
    note_felling(world, terrain, x, y, z, traits(old) & ~traits(state))
    if traits(state) & LIVELY:
        _note_lively(world, traits(state), x, x, y, z)
    if traits(state) & LIQUID:
        rock = wake_liquid(world, terrain, x, y, z, False) + 0
        if rock:
            _replace(world, terrain, x, y, z, state, rock | pending)
    weaker = state == AIR or traits(old) & ~traits(state) & (SOLID_TOP | FUEL | FENCE) or traits(old) & SLAB
    wary = weaker or world.precarious or world.heights.traits & (SPRIG | UNCOMMON)  # these are choosy about holders
    sensitive = (FRAGILE if wary else 0) | world.heights.traits & LIQUID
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
    widen_heights(world.heights, y, written)
    if written & LIVELY:
        _note_lively(world, written, x, x + length - 1, y, z)


@unless_plain(refuse, rare=True)
def _note_lively(world: World, written: int, x0: int, x1: int, y: int, z: int) -> None:
    """For a row that has such blocks."""
    if written & UNCOMMON:
        _admit_uncommon(world)
    note_lava(world, written, x0, x1, y, z)
    if written & LEAFY:
        note_leaves(world, x0, x1, y, z)
    if written & FENCE:
        world.heights.surface = max(world.heights.surface, y + FENCE_HEIGHT)


@if_full(refuse)
def _admit_uncommon(world: World) -> None:
    """Only a full world has their rules."""


@inline_rule
def schedule_fire(world: World, place: int) -> None:
    random = bits(world.chance)
    wait = (30 + scaled(random, 10)) * world.fire_pace + USUAL_PACE // 2 >> PACE_SHIFT
    schedule(world, place, FIRE_DUE, world.tick + 0, world.tick + wait, random)


@inline_rule
def _replace(world: World, terrain: Terrain, x: int, y: int, z: int, old: int, cell: int) -> None:
    change_cell(world, terrain, x, y, z, cell)
    _unsettle(world, terrain, x, y, z, old, cell)


@if_full()
def _unsettle(world: World, terrain: Terrain, x: int, y: int, z: int, old: int, cell: int) -> None:
    if world.heights.traits & FALLS or (traits(old) | traits(cell)) & (POWERS | WIRED):
        _loosen_and_signal(world, terrain, x, y, z, old, cell)


@rare_rule
def _loosen_and_signal(world: World, terrain: Terrain, x: int, y: int, z: int, old: int, cell: int) -> None:
    for height in range(y if traits(cell) & FALLS else y + 1, y + 1 + is_hollow(cell)):
        falls = traits(cell_at(world, terrain, x, height, z)) & FALLS
        if falls and is_hollow(cell_at(world, terrain, x, height - 1, z)):
            schedule_once(world, terrain, x, height, z, DEVICE_DUE + 0, FALL_DELAY + 0)
    if is_on(old) or is_on(cell):
        signal(world, terrain, x, y, z, cell if is_on(cell) else old, is_on(cell))
    if is_lamp(cell):
        light_lamp(world, terrain, x, y, z)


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
            _replace(world, terrain, i, j, k, cell, cell & PENDING | state)
            disturbed[count] = place_of(i, j, k)
            count += 1
        if count == 0:
            return
        count -= 1
        x, y, z = coordinates(disturbed[count])
