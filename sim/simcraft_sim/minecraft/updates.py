"""Scheduled and random block updates, as one queue of events, so that ticks with none cost nothing.

The queue is a sorted array: delays are much alike, so a new event belongs at or near the back. A cell has at most
one event of each sort. When a random update falls before a scheduled one, the event stands for the random update,
and carries the ticks that the scheduled one must still wait.
"""

import numpy as np

from simcraft_sim.compiled.chance import fraction
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.errors import Fault
from simcraft_sim.minecraft.cells import Cell, cell_at, place_of, write_cell
from simcraft_sim.minecraft.state import FOREVER, Region, Terrain, World

RANDOM_UPDATE_CHANCE = 3 / 4096
LOADED = 96  # the game updates blocks this near a player
SLACK = 12  # how far the queue may creep from the front, where it stays in the cache


@inline_rule
def widen(region: Region, low: Cell, high: Cell) -> None:
    region.x0, region.y0, region.z0 = min(region.x0, low[0]), min(region.y0, low[1]), min(region.z0, low[2])
    region.x1, region.y1, region.z1 = max(region.x1, high[0]), max(region.y1, high[1]), max(region.z1, high[2])


@inline_rule
def empty(region: Region) -> None:
    region.x0 = region.y0 = region.z0 = FOREVER
    region.x1 = region.y1 = region.z1 = -FOREVER


@inline_rule
def clear_updates(world: World) -> None:
    world.update_count, world.first_update, world.next_due = 0, 0, FOREVER


@inline_rule
def schedule(world: World, place: int, flag: int, first: int, due: int, random: np.uint64) -> None:
    """Update a cell at tick `due`, and at random on the ticks from `first` until then."""
    queue, wait = items(world.updates), 0
    if world.update_count == len(queue):
        world.fault = Fault.UPDATES_FULL.value
        return
    if world.first_update > world.update_count + SLACK or world.first_update + world.update_count == len(queue):
        move_to_front(world)
    if fraction(random) < (due - first) * RANDOM_UPDATE_CHANCE:
        wait = due - _first_random_update(first, due, fraction(random))
    rank = 2 * (due - wait) + (wait > 0)  # within a tick, random updates come last

    hole = world.first_update + world.update_count
    while hole > world.first_update and queue[np.uintp(hole - 1)].rank > rank:
        queue[np.uintp(hole)] = queue[np.uintp(hole - 1)]
        hole -= 1
    event = queue[np.uintp(hole)]
    event.place, event.rank, event.wait, event.flag = place, rank, wait, flag
    world.update_count += 1
    world.next_due = min(world.next_due, due - wait)


@rule
def schedule_once(world: World, terrain: Terrain, x: int, y: int, z: int, flag: int, delay: int) -> None:
    """As in the game, a second request for a cell is dropped."""
    cell = cell_at(world, terrain, x, y, z)
    if not cell & flag:
        write_cell(world, terrain, x, y, z, cell | flag)
        schedule(world, place_of(x, y, z), flag, world.tick + delay, world.tick + delay, np.uint64(0))


@rare_rule
def move_to_front(world: World) -> None:
    queue = items(world.updates)
    for index in range(world.update_count):
        queue[index] = queue[world.first_update + index]
    world.first_update = 0


@rare_rule
def _first_random_update(first: int, due: int, draw: float) -> int:
    spared = 1.0
    for tick in range(first, due):
        spared *= 1 - RANDOM_UPDATE_CHANCE
        if draw < 1 - spared:
            return tick
    return due


@inline_rule
def take_next(world: World) -> tuple[int, int, int]:
    """Remove the first event. Gives its place, its flag, and for a random update the tick of the scheduled one."""
    queue = items(world.updates)
    event = queue[np.uintp(world.first_update)]
    world.first_update += 1
    world.update_count -= 1
    world.next_due = queue[np.uintp(world.first_update)].rank >> 1 if world.update_count else FOREVER
    return event.place, event.flag + 0, (event.rank >> 1) + event.wait if event.wait else 0
