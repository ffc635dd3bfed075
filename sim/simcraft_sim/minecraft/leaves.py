"""Leaves that no log feeds decay on a random update.

The ticks of a cell's random updates depend on the seed and the place alone. So only unfed leaves need an event, and
neither the order of drawing nor an event too many changes what happens.
"""

import math

import numpy as np

from simcraft_sim.blocks import LEAFY, META_SHIFT, TRUNK
from simcraft_sim.compiled.chance import bits_at, fraction, split
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.boxes import floor
from simcraft_sim.minecraft.cells import Cell, beside, cell_at, neighbours, place_of, traits, traits_of
from simcraft_sim.minecraft.state import Terrain, World, unless_plain
from simcraft_sim.minecraft.updates import LOADED, RANDOM_UPDATE_CHANCE, empty, schedule, widen

FED_WITHIN = 4
PERSISTENT = 4 << META_SHIFT  # placed by the player
LEAF_DUE = 0  # no bit marks its cell
_LOG_OF_SPARED = math.log(1 - RANDOM_UPDATE_CHANCE)


@inline_rule
def note_leaves(world: World, x0: int, x1: int, y: int, z: int) -> None:
    """For a row in which leaves were placed."""
    widen(world.foliage, (x0, y, z), (x1, y, z))
    widen(world.unsettled, (x0, y, z), (x1, y, z))
    world.entities_due = 0


@unless_plain()
def note_felling(world: World, terrain: Terrain, x: int, y: int, z: int, lost: int) -> None:
    """For a cell that has lost these traits."""
    if lost & (TRUNK | LEAFY) and world.heights.traits & LEAFY and (lost & TRUNK or _is_fed(world, terrain, x, y, z)):
        reach = FED_WITHIN
        widen(world.unsettled, (x - reach, y - reach, z - reach), (x + reach, y + reach, z + reach))
        world.entities_due = 0


@rare_rule
def survey_leaves(world: World, terrain: Terrain, player: Player) -> None:
    """Give each unfed leaf in the unsettled region its event."""
    region, foliage, at_x, at_z = world.unsettled, world.foliage, floor(player.x0), floor(player.z0)
    for y in range(max(region.y0, foliage.y0), min(region.y1, foliage.y1) + 1):
        for z in range(max(region.z0, foliage.z0, at_z - LOADED), min(region.z1, foliage.z1, at_z + LOADED) + 1):
            for x in range(max(region.x0, foliage.x0, at_x - LOADED), min(region.x1, foliage.x1, at_x + LOADED) + 1):
                if is_withered(world, terrain, x, y, z):
                    _schedule_decay(world, place_of(x, y, z))
    empty(region)


@inline_rule
def is_withered(world: World, terrain: Terrain, x: int, y: int, z: int) -> bool:
    cell = cell_at(world, terrain, x, y, z)
    return traits(cell) & LEAFY != 0 and not cell & PERSISTENT and not _is_fed(world, terrain, x, y, z)


@inline_rule
def _schedule_decay(world: World, place: int) -> None:
    queue = items(world.updates)
    for index in range(world.first_update, world.first_update + world.update_count):
        if queue[index].place == place and queue[index].flag == LEAF_DUE:
            return
    key, due, count = split(world.key ^ np.uint64(place), -1), 0, 0
    while due <= world.tick:
        due += 1 + floor(math.log(1 - fraction(bits_at(key, count))) / _LOG_OF_SPARED)
        count += 1
    schedule(world, place, LEAF_DUE, due, due, np.uint64(0))


@rare_rule
def _is_fed(world: World, terrain: Terrain, x: int, y: int, z: int) -> bool:
    """Whether a log touches this cell, or a leaf up to three steps through leaves from it."""
    if traits_of(neighbours(world, terrain, x, y, z)) & TRUNK:
        return True
    for first in range(6):
        near, found = _climb(world, terrain, (x, y, z), first, -1)
        for second in range(6 if found == LEAFY else 0):
            further, found = _climb(world, terrain, near, second, first)
            for third in range(6 if found == LEAFY else 0):
                if _climb(world, terrain, further, third, second)[1] == TRUNK:
                    return True
            if found == TRUNK:
                break
        if found == TRUNK:
            return True
    return False


@rule
def _climb(world: World, terrain: Terrain, start: Cell, face: int, last: int) -> tuple[Cell, int]:
    """The next cell, with `TRUNK` for a leaf that touches a log, `LEAFY` for any other, and else, or going back, 0."""
    x, y, z = beside(start[0], start[1], start[2], face)
    if face == last ^ 1 or not traits(cell_at(world, terrain, x, y, z)) & LEAFY:
        return (x, y, z), 0
    return (x, y, z), TRUNK if traits_of(neighbours(world, terrain, x, y, z)) & TRUNK else LEAFY
