"""What the agent observes, and what it is paid: all from nearby entities and a grid of the pen."""

import math

import numpy as np

from simcraft.tasks.bearings import clamped, right_and_ahead
from simcraft.tasks.catch_the_mob.pen import DEGREES_A_TICK, STEP_TICKS, Memory, Settings
from simcraft.tasks.task import FAILED, PLAYING, SUCCEEDED, TIMED_OUT
from simcraft_sim.backend import DIED, Senses
from simcraft_sim.blocks import COLLIDES
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.entity_kinds import PLAYER
from simcraft_sim.minecraft.angles import sine_and_cosine, wrapped, yaw_towards
from simcraft_sim.minecraft.cells import traits

REACH = 1.2  # between the feet; through a wall they are at least 1.5 apart
CATCH, HEADWAY, STEP_COST = 1.0, 0.05, 0.01

_BEARINGS = np.radians([0, -15, 15, -35, 35, -60, 60, -90, 90, -135, 135, 180])
_FEELERS = np.stack([np.cos(_BEARINGS), np.sin(_BEARINGS)], 1)
FEELER_LENGTH = 4.0
FIRST_FEELER = 11
WIDTH = FIRST_FEELER + len(_FEELERS)


@inline_rule
def _find(senses: Senses, kind: int) -> int:
    """The index of the first nearby entity of this kind, or -1."""
    entities = items(senses.entities)
    for index in range(senses.entity_count):
        if entities[index].kind == kind:
            return index
    return -1


@inline_rule
def _distance(settings: Settings, senses: Senses) -> float:
    """To the animal, or infinity if it is not reported."""
    entities, own, animal = items(senses.entities), _find(senses, PLAYER), _find(senses, settings.animal + 0)
    if min(own, animal) < 0:
        return math.inf
    dx, dz = entities[animal].x - entities[own].x, entities[animal].z - entities[own].z
    return math.sqrt(dx * dx + dz * dz)


@rule
def score(settings: Settings, memory: Memory, senses: Senses) -> tuple[float, int]:
    distance = _distance(settings, senses)
    reward = -STEP_COST + (HEADWAY * (memory.distance - distance) if memory.sighted and distance < math.inf else 0.0)
    if distance < REACH:
        return reward + CATCH, SUCCEEDED
    return reward, FAILED if senses.ending & DIED else TIMED_OUT if senses.ending else PLAYING


@rule
def observe(settings: Settings, memory: Memory, senses: Senses, observation: Array[float]) -> None:
    for place in range(WIDTH):
        observation[place] = 0.0
    distance, going = _distance(settings, senses), memory.sighted and senses.ticks > 0
    memory.sighted = distance < math.inf
    if not memory.sighted:
        return
    entities = items(senses.entities)
    own, animal = entities[_find(senses, PLAYER)], entities[_find(senses, settings.animal + 0)]
    sine, cosine = sine_and_cosine(own.yaw)
    ahead = -sine + 0.0, cosine + 0.0
    way = (animal.x - own.x) / max(distance, 1e-6), (animal.z - own.z) / max(distance, 1e-6)

    _show(observation, 0, ahead, way[0], way[1])
    observation[2] = wrapped(yaw_towards(way[0], way[1]) - own.yaw) / 180
    observation[3] = min(distance / (1.5 * settings.size), 1.0)
    observation[4] = max(1 - distance / FEELER_LENGTH, 0.0)
    clear = _feel(settings, senses, own.x, own.z, way[0], way[1])
    observation[5] = 1 - clear / FEELER_LENGTH if clear < distance else 0.0
    if going:
        # From positions, since a client does not know a mob's velocity.
        _show(observation, 6, ahead, animal.x - memory.animal_x, animal.z - memory.animal_z)
        _show(observation, 8, ahead, own.x - memory.x, own.z - memory.z)
        observation[10] = clamped(wrapped(own.yaw - memory.yaw) / (DEGREES_A_TICK * STEP_TICKS))
    for feeler in range(len(_FEELERS)):
        along, aside = _FEELERS[feeler, 0], _FEELERS[feeler, 1]
        dx, dz = along * ahead[0] - aside * ahead[1], along * ahead[1] + aside * ahead[0]
        observation[FIRST_FEELER + feeler] = 1 - _feel(settings, senses, own.x, own.z, dx, dz) / FEELER_LENGTH
    memory.x, memory.z, memory.yaw, memory.distance = own.x, own.z, own.yaw, distance
    memory.animal_x, memory.animal_z = animal.x, animal.z


@inline_rule
def _show(observation: Array[float], place: int, ahead: tuple[float, float], dx: float, dz: float) -> None:
    """How far a vector goes ahead, and to the right."""
    right, forward = right_and_ahead(ahead[0], ahead[1], dx, dz)
    observation[place], observation[place + 1] = clamped(forward), clamped(right)


@rule
def _feel(settings: Settings, senses: Senses, x: float, z: float, dx: float, dz: float) -> float:
    """How far it is this way to an obstacle or to the fence's cells, up to the feelers' length."""
    grid, size = items(senses.grid), settings.size + 0
    # The fence is thin, so the agent can stand just within its cells.
    x, z = min(max(x, 0.0), size - 1e-6), min(max(z, 0.0), size - 1e-6)
    column, row, across_x, across_z = int(x), int(z), 1 / max(abs(dx), 1e-9), 1 / max(abs(dz), 1e-9)
    next_x, next_z = abs(column + (dx > 0) - x) * across_x, abs(row + (dz > 0) - z) * across_z
    while min(next_x, next_z) < FEELER_LENGTH:
        gone = min(next_x, next_z)
        if next_x < next_z:
            column, next_x = column + (1 if dx > 0 else -1), next_x + across_x
        else:
            row, next_z = row + (1 if dz > 0 else -1), next_z + across_z
        if not (0 <= column < size and 0 <= row < size) or traits(grid[np.uintp(row * size + column)] + 0) & COLLIDES:
            return gone
    return FEELER_LENGTH
