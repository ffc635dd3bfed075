"""How much memory a mission's worlds need, from what it draws and what its agent can do."""

import dataclasses
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcraft.tasks.mission.pool import Pool
from simcraft_sim.blocks import AIR, FALLS, FUEL, IS_LAVA, KIND, LEAFY, LIQUID
from simcraft_sim.capacity import Capacity
from simcraft_sim.malmo.handlers import HandlerTable
from simcraft_sim.mission.flat import HEIGHT, flat_world
from simcraft_sim.mission.level import ITEM
from simcraft_sim.terrain import build_terrain

# Past this, each world's own copy falls out of the cache, and the chunks that all share are the faster.
LARGEST_WINDOW = 1 << 15
MARGIN = np.array([2, 3, 2])
STILL = Capacity(chunks=8, updates=1024, entities=64)
DUG = Capacity(chunks=256, updates=2048, disturbed=256, entities=256)
OPEN_GROUND = 1 << 13  # touches of a block whose number the drawing does not give


def blocks_of(pool: Pool) -> NDArray[np.void]:
    draws = pool.draws
    blocks: NDArray[np.void] = draws[draws["shape"] < ITEM]
    return blocks


def _corners(draws: NDArray[np.void]) -> NDArray[np.int64]:
    return np.array([[draws[f"{axis}{end}"] for axis in "xyz"] for end in "01"], np.int64).transpose(0, 2, 1)


def bounds_of(pool: Pool) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The corners of a box around the starts and all that is drawn, apart from air."""
    draws, levels = pool.draws, pool.levels
    layers = flat_world(pool.variants[0].world.generator_string).layers
    places = np.floor([levels[axis] for axis in "xyz"]).T
    starts = np.where(levels["placed"][:, None], places, (0, np.flatnonzero(layers).max(initial=0), 0))
    points = np.concatenate([*_corners(draws[(draws["shape"] >= ITEM) | (draws["state"] != AIR)]), starts.astype(int)])
    return points.min(0) - MARGIN, points.max(0) + MARGIN


def capacity_for(pool: Pool, handlers: HandlerTable, has_hands: bool, times: int) -> Capacity:
    (low, high), blocks = bounds_of(pool), blocks_of(pool)
    low[1], high[1] = np.clip((low[1], high[1]), 0, HEIGHT - 1)
    window: Any = {"corner": tuple(low.tolist()), "sides": tuple((high - low + 1).tolist())}
    fits = math.prod(window["sides"]) <= LARGEST_WINDOW
    room = dataclasses.replace(DUG if has_hands else STILL, **window if fits else {})

    # The shared drawing takes no chunk or update of a world's own, unless it burns, flows, falls or decays,
    # or a level could set it doing so.
    shared = Capacity.for_levels(pool.shared, room)
    terrain = build_terrain(pool.variants[0], shared)[0]
    traits = terrain["heights"]["traits"]
    restless = len(terrain["updates"]) or traits & LEAFY or (traits & IS_LAVA and traits & FUEL)
    restless = restless or (traits & (LIQUID | FALLS) and (pool.levels["count"].any() or pool.orders["spoken"].any()))
    room = shared if restless else dataclasses.replace(shared, chunks=room.chunks, updates=room.updates)
    room = Capacity.for_levels(pool.levels, room)
    room = dataclasses.replace(room, touched=_touches(pool, blocks, handlers))
    buffers = ("chunks", "updates", "disturbed", "entities", "stocks", "touched")
    return dataclasses.replace(room, **{name: times * getattr(room, name) for name in buffers})


def _touches(pool: Pool, blocks: NDArray[np.void], handlers: HandlerTable) -> int:
    """The most that can be paid once a block."""
    if not len(touches := handlers.table["touches"][0]):
        return 0
    layers = np.array(flat_world(pool.variants[0].world.generator_string).layers) & KIND
    first, last = _corners(blocks[np.isin(blocks["state"] & KIND, touches["kind"])])
    drawn = int((last - first + 1).clip(0).prod(1).sum()) * len(touches)
    return OPEN_GROUND if np.isin(touches["kind"], layers).any() else min(drawn + Capacity.touched // 4, OPEN_GROUND)
