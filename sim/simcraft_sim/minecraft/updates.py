"""Scheduled and random block updates, as one heap of events, so that ticks with none cost nothing.

A cell has at most one event. When a random update falls before a scheduled one, the event stands for the
random update, and carries the ticks that the scheduled one must still wait.
"""

import numpy as np
from numpy.typing import NDArray

from simcraft_sim.compiled.chance import uniform
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.errors import Fault
from simcraft_sim.minecraft.state import FOREVER, World

RANDOM_UPDATE_CHANCE = 3 / 4096

# From its top, a rank holds the due tick, whether the update is random, the order of scheduling, and the wait.
_DUE_SHIFT, _RANDOM, _ORDER_SHIFT, _ORDERS, _WAIT = 32, 1 << 31, 8, 1 << 23, 0xFF


@inline_rule
def next_due(world: World) -> int:
    return items(world.updates)[0].rank >> _DUE_SHIFT if world.update_count else FOREVER


@rule
def schedule(world: World, place: int, first: int, due: int) -> None:
    """Update a cell at tick `due`, and at random on the ticks from `first` until then."""
    rank = due << _DUE_SHIFT
    draw = uniform(world.chance)
    if draw < (due - first) * RANDOM_UPDATE_CHANCE:
        spared = 1.0
        for tick in range(first, due):
            spared *= 1 - RANDOM_UPDATE_CHANCE
            if draw < 1 - spared:
                rank = tick << _DUE_SHIFT | _RANDOM | (due - tick)
                break
    rank |= world.update_order << _ORDER_SHIFT
    world.update_order = (world.update_order + 1) % _ORDERS

    heap, hole = items(world.updates), world.update_count + 0
    if hole == len(heap):
        world.fault = Fault.UPDATES_FULL.value
        return
    world.update_count += 1
    while hole > 0 and heap[(hole - 1) >> 1].rank > rank:
        parent = heap[(hole - 1) >> 1]
        heap[hole].rank, heap[hole].place = parent.rank, parent.place
        hole = (hole - 1) >> 1
    heap[hole].rank, heap[hole].place = rank, place


@inline_rule
def take_next(world: World) -> tuple[int, int]:
    """Remove the first event. Gives its place, and for a random update the tick of the scheduled one (else 0)."""
    heap, count = items(world.updates), world.update_count - 1
    first, place = heap[0].rank, heap[0].place
    world.update_count = count
    hole, child = 0, 1
    while child < count:
        child += heap[child + 1].rank < heap[child].rank
        if heap[child].rank >= heap[count].rank:
            break
        heap[hole].rank, heap[hole].place = heap[child].rank, heap[child].place
        hole, child = child, 2 * child + 1
    heap[hole].rank, heap[hole].place = heap[count].rank, heap[count].place
    return place, (first >> _DUE_SHIFT) + (first & _WAIT) if first & _RANDOM else 0


def in_order_of_scheduling(updates: NDArray[np.void]) -> NDArray[np.void]:
    return updates[np.argsort((updates["rank"] >> _ORDER_SHIFT) % _ORDERS)]
