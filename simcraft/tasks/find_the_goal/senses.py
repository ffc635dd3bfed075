"""Find-the-goal's observation, from -1 to 1, and its reward."""

import math

import numpy as np

from simcraft.tasks.bearings import clamped, right_and_ahead
from simcraft.tasks.find_the_goal.room import DEGREES_A_TICK, Memory, Settings, is_goal
from simcraft.tasks.task import FAILED, PLAYING, SUCCEEDED, TIMED_OUT
from simcraft_sim.backend import DIED, RUNNING, TOUCHED, Senses
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.minecraft.angles import sine_and_cosine, wrapped

WIDTH = 12
NEAR, FAST = 3.0, 0.3  # blocks, and blocks a tick


@rule
def score(settings: Settings, memory: Memory, senses: Senses) -> tuple[float, int]:
    if senses.ending == RUNNING:
        return senses.reward, PLAYING
    return senses.reward, FAILED if senses.ending & DIED else SUCCEEDED if senses.ending & TOUCHED else TIMED_OUT


@rule
def observe(settings: Settings, memory: Memory, senses: Senses, observation: Array[float]) -> None:
    _follow(memory, senses)
    if not memory.found:
        _look_for_goal(settings, memory, senses)
    sine, cosine = sine_and_cosine(senses.yaw)
    dx, dz = (memory.goal_x - senses.x) * memory.found, (memory.goal_z - senses.z) * memory.found
    right, ahead = right_and_ahead(-sine, cosine, dx, dz)
    drift, pace = right_and_ahead(-sine, cosine, memory.vx, memory.vz)
    distance = max(math.sqrt(dx * dx + dz * dz), 0.1)
    numbers = (
        right / distance,
        ahead / distance,
        right / NEAR,
        ahead / NEAR,
        distance / (settings.width + settings.length) * 2 - 1,
        drift / FAST,
        pace / FAST,
        memory.turned / DEGREES_A_TICK,
        2 * senses.x / settings.width - 1,
        2 * senses.z / settings.length - 1,
        np.float64(sine),
        np.float64(cosine),
    )
    for place in range(WIDTH):
        observation[place] = clamped(numbers[place])


@inline_rule
def _follow(memory: Memory, senses: Senses) -> None:
    """Malmo reports no speeds. Stats that only repeat the last ones leave them as they were."""
    ticks = senses.total_time - memory.time
    if senses.ticks == 0:
        memory.found, memory.vx, memory.vz, memory.turned = False, 0.0, 0.0, 0.0
    elif ticks > 0:
        memory.vx, memory.vz = (senses.x - memory.x) / ticks, (senses.z - memory.z) / ticks
        memory.turned = wrapped(senses.yaw - memory.yaw) / ticks
    memory.time, memory.x, memory.z, memory.yaw = senses.total_time, senses.x, senses.z, senses.yaw


@inline_rule
def _look_for_goal(settings: Settings, memory: Memory, senses: Senses) -> None:
    grid = items(senses.grid)
    for cell in range(settings.width * settings.length - 1, -1, -1):  # from the south, where it usually is
        if is_goal(grid[cell] + 0):
            memory.found, memory.goal_x, memory.goal_z = True, cell % settings.width + 0.5, cell // settings.width + 0.5
            return
