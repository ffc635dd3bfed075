"""Fire: ageing, burning its neighbours, spreading and dying."""

import itertools

import numpy as np

from simcraft_sim.blocks import AIR, ENCOURAGEMENT, FIRE, FLAMMABILITY, FUEL, KIND, META_SHIFT, NETHERRACK
from simcraft_sim.compiled.chance import below, bits, bits_at, reserve, scaled
from simcraft_sim.compiled.instructions import lowest_bit
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.minecraft.cells import (
    FIRE_DUE,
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
from simcraft_sim.minecraft.placing import schedule_fire, set_block
from simcraft_sim.minecraft.state import FIRE_TICK, Terrain, World
from simcraft_sim.minecraft.support import carries_fire
from simcraft_sim.minecraft.updates import schedule

OLDEST = 15
DOWN, UP = 2, 3
_REACH = np.array(list(itertools.product(range(-1, 5), range(-1, 2), range(-1, 2))), np.int8)  # dy, dz, dx


@inline_rule
def update_fire(world: World, terrain: Terrain, place: int, still_due: int) -> None:
    """`still_due` is the tick of the scheduled update, if this is a random one."""
    x, y, z = coordinates(place)
    cell = cell_at(world, terrain, x, y, z)
    if still_due:
        schedule(world, place, FIRE_DUE, world.tick + 1, still_due, bits(world.chance))
    elif cell & KIND == FIRE:
        schedule_fire(world, place)
    else:
        write_cell(world, terrain, x, y, z, cell & ~FIRE_DUE)
    if (cell & KIND != FIRE) | (world.rules_off & FIRE_TICK != 0):
        return

    # Words are set aside whether or not they are needed, so that looking at fewer cells changes no later draw.
    key, age = reserve(world.chance, 9), (cell & STATE) >> META_SHIFT
    fate = bits_at(key, 0)
    around = neighbours(world, terrain, x, y, z)
    older = min(age + (scaled(fate, 3) >> 1), OLDEST)
    write_cell(world, terrain, x, y, z, FIRE | older << META_SHIFT | cell & PENDING)

    under, starved = around[DOWN], traits_of(around) & FUEL == 0
    mortal = under & KIND != NETHERRACK
    spent = (age == OLDEST) & (traits(under) & FUEL == 0) & (fate & np.uint64(3) == 0)
    if not mortal & (starved | spent):
        _burn_neighbours(world, terrain, x, y, z, age, around, key)
        _spread(world, terrain, x, y, z, age, key)
    elif not starved or age > 3 or not carries_fire(under):
        set_block(world, terrain, x, y, z, AIR)


@inline_rule
def _new_fire(world: World, age: int) -> int:
    return FIRE | min(age + (below(world.chance, 5) >> 2), OLDEST) << META_SHIFT


@inline_rule
def _burn_neighbours(
    world: World, terrain: Terrain, x: int, y: int, z: int, age: int, around: Six, key: np.uint64
) -> None:
    burnt = 0
    for face in range(6):
        draw = np.int64(bits_at(key, 1 + face // 3) >> np.uint64(21 * (face % 3))) & 0x1FFFFF  # three to a word
        odds = (250 if face in (DOWN, UP) else 300) - 50 * terrain.humid
        burnt |= int(draw * odds >> 21 < FLAMMABILITY[np.uint8(around[face])]) << face
    while burnt:
        i, j, k = beside(x, y, z, lowest_bit(burnt))
        burnt &= burnt - 1
        set_block(world, terrain, i, j, k, _new_fire(world, age) if below(world.chance, age + 10) < 5 else AIR)


@inline_rule
def _spread(world: World, terrain: Terrain, x: int, y: int, z: int, age: int, key: np.uint64) -> None:
    """Light the air in a 3x6x3 box.

    No cell's chance is above 4%, so each is picked with chance 3/64, by six random bits, and a picked one is lit
    with 64/3 times its chance. That is the game's distribution, from a look-up or two in place of 53.
    """
    heights = world.heights
    lowest = max(max(heights.lowest_air, heights.lowest_fuel - 1) - y + 1, 0)
    highest = min(heights.highest_fuel - y + 2, 5)
    if lowest > highest:
        return
    picked = _pick_27(key, 3) | (_pick_27(key, 6) << 27 if highest > 2 else 0)
    picked &= (1 << 9 * (highest + 1)) - (1 << 9 * lowest)
    while picked:
        offset = _REACH[np.uintp(lowest_bit(picked))]
        picked &= picked - 1
        i, j, k = x + offset[2], y + offset[0], z + offset[1]
        if kind_at(world, terrain, i, j, k) != AIR:
            continue
        encouragement = 0
        for cell in neighbours(world, terrain, i, j, k):
            encouragement = max(encouragement, ENCOURAGEMENT[np.uint8(cell)])
        if encouragement:
            urge = np.uint32(encouragement + 40 + 7 * np.int64(world.difficulty))
            odds = int(np.int64(urge // np.uint32(age + 30))) >> terrain.humid
            if odds > 0 and below(world.chance, 3 * 100 * max(1, j - y)) < 64 * (odds + 1):
                set_block(world, terrain, i, j, k, _new_fire(world, age))


@inline_rule
def _pick_27(key: np.uint64, counter: int) -> int:
    """27 bits, each set with chance 3/64. Each half of a word gives one of the six bits."""
    both, either = bits_at(key, counter) & bits_at(key, counter + 1), bits_at(key, counter + 2)
    return int(np.int64(both & both >> np.uint64(32) & (either | either >> np.uint64(32)))) & (1 << 27) - 1
