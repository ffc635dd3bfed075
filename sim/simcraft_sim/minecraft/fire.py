"""Fire: ageing, burning its neighbours, spreading and dying."""

import numpy as np

from simcraft_sim.blocks import AIR, ENCOURAGEMENT, FIRE, FLAMMABILITY, FUEL, KIND, META_SHIFT, NETHERRACK
from simcraft_sim.compiled.bits import lowest_bit
from simcraft_sim.compiled.chance import below, bits, scaled
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.minecraft.cells import (
    PENDING,
    STATE,
    Six,
    beside,
    cell_at,
    coordinates,
    kind_at,
    neighbours,
    traits,
    traits_of,
    write_cell,
)
from simcraft_sim.minecraft.placing import carries_fire, schedule_fire, set_block
from simcraft_sim.minecraft.state import Terrain, World
from simcraft_sim.minecraft.updates import schedule, take_next

OLDEST = 15
DIFFICULTY = 2  # Normal, as Malmo ships
DOWN = 2


@inline_rule
def update_next_fire(world: World, terrain: Terrain) -> None:
    """Run the first update that is due."""
    place, still_due = take_next(world)
    x, y, z = coordinates(place)
    cell = cell_at(world, terrain, x, y, z)
    if still_due:
        schedule(world, place, world.tick + 1, still_due, bits(world.chance))
    elif cell & KIND == FIRE:
        schedule_fire(world, place)
    else:
        write_cell(world, terrain, x, y, z, cell & STATE)
    if cell & KIND != FIRE:
        return

    age = (cell & STATE) >> META_SHIFT
    older = min(age + (below(world.chance, 3) >> 1), OLDEST)
    write_cell(world, terrain, x, y, z, FIRE | older << META_SHIFT | PENDING)

    around = neighbours(world, terrain, x, y, z)
    under, starved = around[DOWN], traits_of(around) & FUEL == 0
    mortal = under & KIND != NETHERRACK
    if mortal & starved:
        if age > 3 or not carries_fire(under):
            set_block(world, terrain, x, y, z, AIR)
    elif mortal & (age == OLDEST) and not traits(under) & FUEL and below(world.chance, 4) == 0:
        set_block(world, terrain, x, y, z, AIR)
    else:
        _burn_neighbours(world, terrain, x, y, z, age, around)
        _spread(world, terrain, x, y, z, age)


@inline_rule
def _new_fire(world: World, age: int) -> int:
    return FIRE | min(age + (below(world.chance, 5) >> 2), OLDEST) << META_SHIFT


@inline_rule
def _burn_neighbours(world: World, terrain: Terrain, x: int, y: int, z: int, age: int, around: Six) -> None:
    sideways, vertical, burnt = 300 - 50 * terrain.humid, 250 - 50 * terrain.humid, 0
    for face in range(0, 6, 2):  # opposite faces share a random word, a half each
        random, odds = bits(world.chance), vertical if face == DOWN else sideways
        burnt |= (scaled(random, odds) < FLAMMABILITY[np.uint8(around[face])]) << face
        burnt |= (scaled(random << np.uint64(32), odds) < FLAMMABILITY[np.uint8(around[face + 1])]) << face + 1
    while burnt:
        i, j, k = beside(x, y, z, lowest_bit(burnt))
        burnt &= burnt - 1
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
        bit = lowest_bit(picked)
        picked &= picked - np.uint64(1)
        i, j, k = x + bit % 3 - 1, y + bit // 9 - 1, z + bit // 3 % 3 - 1
        if kind_at(world, terrain, i, j, k) != AIR:
            continue
        encouragement = 0
        for cell in neighbours(world, terrain, i, j, k):
            encouragement = max(encouragement, ENCOURAGEMENT[np.uint8(cell)])
        if encouragement:
            odds = int(np.int64(np.uint32(encouragement + 40 + 7 * DIFFICULTY) // np.uint32(age + 30))) >> terrain.humid
            if odds > 0 and below(world.chance, 100 * max(1, j - y)) < 16 * (odds + 1):
                set_block(world, terrain, i, j, k, _new_fire(world, age))
