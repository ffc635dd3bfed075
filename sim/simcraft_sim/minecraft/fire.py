"""Fire: ageing, burning its neighbours, spreading and dying."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from simcraft_sim.blocks import AIR, ENCOURAGEMENT, FIRE, FLAMMABILITY, FUEL, KIND, META_SHIFT, NETHERRACK
from simcraft_sim.compiled.chance import below, bits
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.minecraft.cells import (
    PENDING,
    STATE,
    beside,
    cell_at,
    coordinates,
    kind_at,
    traits,
    traits_beside,
    write_cell,
)
from simcraft_sim.minecraft.placing import carries_fire, schedule_fire, set_block
from simcraft_sim.minecraft.state import Terrain, World
from simcraft_sim.minecraft.updates import schedule, take_next

OLDEST = 15
DIFFICULTY = 2  # Normal, as Malmo ships


@rule
def update_next_fire(world: World, terrain: Terrain) -> None:
    """Run the first update that is due."""
    place, still_due = take_next(world)
    x, y, z = coordinates(place)
    cell = cell_at(world, terrain, x, y, z)
    if still_due:
        schedule(world, place, world.tick + 1, still_due)
    elif cell & KIND == FIRE:
        schedule_fire(world, place)
    else:
        write_cell(world, terrain, x, y, z, cell & STATE)
    if cell & KIND != FIRE:
        return

    age = (cell & STATE) >> META_SHIFT
    older = min(age + below(world.chance, 3) // 2, OLDEST)
    write_cell(world, terrain, x, y, z, FIRE | older << META_SHIFT | PENDING)

    under = cell_at(world, terrain, x, y - 1, z)
    fuelled = traits_beside(world, terrain, x, y, z) & FUEL
    if under & KIND != NETHERRACK:
        if not fuelled:
            if age > 3 or not carries_fire(under):
                set_block(world, terrain, x, y, z, AIR)
            return
        if age == OLDEST and not traits(under) & FUEL and below(world.chance, 4) == 0:
            set_block(world, terrain, x, y, z, AIR)
            return
    if fuelled:
        _burn_neighbours(world, terrain, x, y, z, age)
    _spread(world, terrain, x, y, z, age)


@inline_rule
def _new_fire(world: World, age: int) -> int:
    return FIRE | min(age + below(world.chance, 5) // 4, OLDEST) << META_SHIFT


@inline_rule
def _burn_neighbours(world: World, terrain: Terrain, x: int, y: int, z: int, age: int) -> None:
    for face in range(6):
        i, j, k = beside(x, y, z, face)
        odds = (300 if j == y else 250) - 50 * terrain.humid
        if below(world.chance, odds) < FLAMMABILITY[kind_at(world, terrain, i, j, k)]:
            set_block(world, terrain, i, j, k, _new_fire(world, age) if below(world.chance, age + 10) < 5 else AIR)


@inline_rule
def _spread(world: World, terrain: Terrain, x: int, y: int, z: int, age: int) -> None:
    """Light the air in a 3x6x3 box.

    No cell's chance is above 4%, so each is picked with chance 1/16, as a bit of four random words, and a picked
    one is lit with 16 times its chance. That is the game's distribution, from a few look-ups in place of 53.
    """
    picked = bits(world.chance) & bits(world.chance) & bits(world.chance) & bits(world.chance)
    lowest, highest = max(world.fuel_low - y, 0), min(world.fuel_high - y + 2, 5)  # layers that can have fuel beside
    if lowest > highest:
        return
    picked &= np.uint64((1 << 9 * (highest + 1)) - (1 << 9 * lowest))
    while picked:
        bit = int(np.int64(trailing_zeros(picked)))
        picked &= picked - np.uint64(1)
        i, j, k = x + bit % 3 - 1, y + bit // 9 - 1, z + bit // 3 % 3 - 1
        if kind_at(world, terrain, i, j, k) != AIR or not traits_beside(world, terrain, i, j, k) & FUEL:
            continue
        odds = (_encouragement(world, terrain, i, j, k) + 40 + 7 * DIFFICULTY) // (age + 30) >> terrain.humid
        if odds > 0 and below(world.chance, 100 * max(1, j - y)) < 16 * (odds + 1):
            set_block(world, terrain, i, j, k, _new_fire(world, age))


@inline_rule
def _encouragement(world: World, terrain: Terrain, x: int, y: int, z: int) -> int:
    most = 0
    for face in range(6):
        i, j, k = beside(x, y, z, face)
        most = max(most, ENCOURAGEMENT[kind_at(world, terrain, i, j, k)])
    return most
