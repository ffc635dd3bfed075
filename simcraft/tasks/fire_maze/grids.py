"""Vivere's own inputs: the last four grids of the blocks around the player's feet."""

import math

import numpy as np

from simcraft.tasks.fire_maze.arena import BEACON, EMERALD, LANTERN, Memory, Settings
from simcraft_sim.backend import Senses
from simcraft_sim.blocks import AIR, CARPET, FIRE, KIND
from simcraft_sim.compiled.kernels import rule
from simcraft_sim.compiled.records import Array, items

SIDE, STACKED = 13, 4
SHAPE = SIDE, SIDE, STACKED
LENGTH = math.prod(SHAPE)
HIGHEST = 10  # what the authors divide by

_CODES = np.full(KIND + 1, 7, np.uint8)
_CODES[[CARPET, LANTERN, FIRE, EMERALD, BEACON]] = 0, 1, 4, 5, 6


@rule
def observe(settings: Settings, memory: Memory, senses: Senses, observation: Array[int]) -> None:
    """Each cell has its four codes together, the newest last. An episode starts with its first grid four times."""
    side, grid, stack = settings.size + 2, items(senses.grid), items(memory.grids)
    for cell in range(SIDE * SIDE):
        x, z = int(senses.x) + cell % SIDE - SIDE // 2, int(senses.z) + cell // SIDE - SIDE // 2
        code = _CODES[grid[z * side + x] + 0 if 0 <= x < side and 0 <= z < side else AIR]
        for place in range(STACKED * cell, STACKED * (cell + 1)):
            is_new = senses.ticks == 0 or place % STACKED == STACKED - 1
            stack[place] = observation[place] = code if is_new else stack[place + 1]
