"""Levels: pillars in each quarter of the arena, or a forest."""

import numpy as np

from simcraft.tasks.wood_harvest.arena import BLOCK_WORTH, BLOCKS, FLOOR, LOG, PILLAR, QUARRY, RADIUS, Memory, Settings
from simcraft.tasks.wood_harvest.forest import grow_forest
from simcraft_sim.compiled.chance import LEVEL_STREAM, below, split
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.mission.level import CUBOID, Level, add_draw


@rule
def generate(settings: Settings, memory: Memory, level: Level, seed: np.uint64) -> None:
    memory.chance.state, memory.everything, level.count = split(seed, LEVEL_STREAM), 0, 0
    level.x, level.y, level.z, level.yaw, level.pitch, level.placed = 0.0, FLOOR, 0.0, 0.0, 0.0, True
    if settings.forest:
        grow_forest(settings, memory, level)
        return
    quarter = below(memory.chance, 4)
    while level.count < settings.trees:
        quarter_now = quarter + level.count
        x = (1 + below(memory.chance, RADIUS - 1)) * (1 - 2 * (quarter_now & 1))
        z = (1 + below(memory.chance, RADIUS - 1)) * (1 - (quarter_now & 2))
        if _is_free(level, x, z):
            state = BLOCKS[QUARRY[level.count % len(QUARRY)]] + 0 if settings.quarry else LOG
            memory.everything += PILLAR * BLOCK_WORTH[state]
            add_draw(level, CUBOID, state, (x, FLOOR, z), (x, FLOOR + PILLAR - 1, z))


@inline_rule
def _is_free(level: Level, x: int, z: int) -> bool:
    """The player starts on the corner of four cells, and the published pillars could stand in one of those."""
    draws, free = items(level.draws), x != -1 or z != -1
    for index in range(level.count):
        free &= draws[index].x0 != x or draws[index].z0 != z
    return free
