"""The fire maze's observation and reward, from what Malmo reports."""

import numpy as np

from simcraft.tasks.fire_maze.arena import EMERALD, Memory, Settings
from simcraft.tasks.task import FAILED, PLAYING, SUCCEEDED, TIMED_OUT
from simcraft_sim.backend import DIED, RUNNING, TOUCHED, Senses
from simcraft_sim.blocks import CUBE, FIRE, TRAITS
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import Array, items

RADIUS = 3
VIEW = 2 * RADIUS + 1
WALLS, EXITS, FIRES, VISITS = PLANES = range(4)
MOST_VISITS = 3
VIEW_SIZE = VIEW * VIEW * len(PLANES)
BEARINGS = 2  # how many of the nearest exits are pointed to
NEAR, FAR = 3, 30
BEARING = (1, NEAR, FAR) * 4
HIGHEST = (1, 1, 1, MOST_VISITS) * VIEW * VIEW + BEARING * BEARINGS + (20,)

_BEARING_SIZE, _PLANE_COUNT = len(BEARING), len(PLANES)
_PLANES_OF = np.where(TRAITS & CUBE, 1 << 8 * WALLS, 0).astype(np.uint32)
_PLANES_OF[[EMERALD, FIRE]] = 1 << 8 * EXITS, 1 << 8 * FIRES


@rule
def observe(settings: Settings, memory: Memory, senses: Senses, observation: Array[int]) -> None:
    side, grid, visits = settings.size + 2, items(senses.grid), items(memory.visits)
    x, z = _inside(int(senses.x), side), _inside(int(senses.z), side)
    if senses.ticks == 0:
        _forget(memory, grid, side)
    visits[z * side + x] = min(visits[z * side + x] + 1, MOST_VISITS)

    for k in range(VIEW):
        row = _inside(z + k - RADIUS, side) * side
        for i in range(VIEW):
            cell = np.uintp(row + _inside(x + i - RADIUS, side))
            burning_above = grid[cell + np.uintp(side * side)] == FIRE
            # Built as one word, which the compiler then stores at once.
            planes = np.uint32(_PLANES_OF[grid[cell]] | burning_above << 8 * FIRES | visits[cell] << 8 * VISITS)
            for plane in range(_PLANE_COUNT):
                observation[np.uintp((k * VIEW + i) * _PLANE_COUNT + plane)] = int(planes >> 8 * plane)
    _point_to_exits(memory, x, z, observation)
    observation[VIEW_SIZE + BEARINGS * _BEARING_SIZE] = int(senses.life + 0.5)


@inline_rule
def _inside(coordinate: int, side: int) -> int:
    """Beyond the outer wall, the view shows more wall."""
    return min(max(coordinate, 0), side - 1)


@inline_rule
def _forget(memory: Memory, grid: Array[int], side: int) -> None:
    visits, exits = items(memory.visits), items(memory.exits)
    memory.exit_count = 0
    for cell in range(side * side):
        visits[cell] = 0
        if grid[cell] == EMERALD and memory.exit_count < len(exits):
            exits[memory.exit_count].x, exits[memory.exit_count].z = cell % side, cell // side
            memory.exit_count += 1


@inline_rule
def _point_to_exits(memory: Memory, x: int, z: int, observation: Array[int]) -> None:
    """How far north, south, west and east the nearest exits lie, as the crow flies, on three scales."""
    exits, last = items(memory.exits), -1
    for bearing in range(BEARINGS):
        nearest, dx, dz = 1 << 30, 0, 0
        for index in range(memory.exit_count):
            rank = (abs(exits[index].x - x) + abs(exits[index].z - z)) * len(exits) + index
            if (last < rank) & (rank < nearest):
                nearest, dx, dz = rank, exits[index].x - x, exits[index].z - z
        last, out = nearest, VIEW_SIZE + bearing * _BEARING_SIZE
        for distance in (max(-dz, 0), max(dz, 0), max(-dx, 0), max(dx, 0)):
            observation[out], observation[out + 1] = min(distance, 1), min(distance, NEAR)
            observation[out + 2] = min(distance, FAR)
            out += 3


@rule
def score(settings: Settings, memory: Memory, senses: Senses) -> tuple[float, int]:
    # Malmo ends a mission 20 ticks after death, and until then a dead player can still walk to an exit.
    dead = senses.life <= 0 or senses.ending & DIED
    if dead and not settings.published:
        return settings.death_reward, FAILED
    if senses.ending == RUNNING:
        return senses.reward, PLAYING
    return senses.reward, FAILED if dead else SUCCEEDED if senses.ending & TOUCHED else TIMED_OUT
