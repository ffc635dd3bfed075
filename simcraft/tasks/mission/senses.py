"""A mission's observation, from -1 to 1, and how its endings are judged."""

import math

import numpy as np

from simcraft.tasks.bearings import clamped, right_and_ahead
from simcraft.tasks.task import FAILED, LASTED, PLAYING, SUCCEEDED, TIMED_OUT
from simcraft_sim.backend import (
    CAUGHT,
    DIED,
    OBTAINED,
    QUOTA,
    REACHED,
    RUNNING,
    SEES_BLOCK,
    SEES_ENTITY,
    TIME_UP,
    TOUCHED,
    Senses,
)
from simcraft_sim.blocks import KIND
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import F32, F64, I16, I32, U64, Array, Record, Span, items
from simcraft_sim.entity_kinds import ITEM, PLAYER
from simcraft_sim.item_kinds import HOTBAR_SLOTS, ITEM_KIND, KINDS, SLOTS, Stack
from simcraft_sim.minecraft.angles import sine_and_cosine, wrapped
from simcraft_sim.minecraft.health import FULL, FULL_AIR

WAVES = (1, 4, 16)  # blocks; a position alone is too smooth for a network to tell one cell from the next
STATS = 15 + 4 * len(WAVES)
ENTITY_NUMBERS, RAY_NUMBERS = 5, 3
FAST, TURNING = 0.4, 30.0  # blocks and degrees a tick
NEAR, HANDFUL = 8.0, 4.0
_GOALS = REACHED | CAUGHT | OBTAINED


class Settings(Record, read_only=True):
    """A part of the observation starts at its own place, and is left out if that is where the next one starts."""

    x: F64
    y: F64
    z: F64
    """The middle of the levels."""
    x_scale: F64
    y_scale: F64
    z_scale: F64
    time_scale: F64
    goals: U64
    """The descriptions that are successes, or 0 to go by the ending and its reward."""
    least_reward: F32
    """Of a step that is not punished."""
    max_steps: I32
    readings_at: I32
    grids_at: I32
    entities_at: I32
    ray_at: I32
    inventory_at: I32
    width: I32
    block_sorts: I32
    thing_sorts: I32
    vicinity: I32
    block_sort: Span[I16]
    """For each kind of block, its place among the ones and zeros, or -1 for air."""
    thing_sort: Span[I16]
    """Likewise for each kind of item, and then of entity."""
    reading_scales: Span[F32]


class Memory(Record):
    x: F64
    y: F64
    z: F64
    yaw: F32
    pitch: F32
    time: I32
    """The latest stats."""
    vx: F32
    vy: F32
    vz: F32
    turned: F32
    tilted: F32
    """In a tick, on the way to those."""
    steps: I32


@rule
def score(settings: Settings, memory: Memory, senses: Senses) -> tuple[float, int]:
    memory.steps += 1
    ending, reward = senses.ending, senses.reward
    if ending == RUNNING:
        return reward, PLAYING if memory.steps < settings.max_steps else TIMED_OUT
    if ending & DIED:
        return reward, FAILED
    clocked = not ending & ~(TIME_UP | QUOTA)
    # A block is as often a pit as a goal, so touching one must pay.
    won = (ending & TOUCHED != 0 and reward > 0) or (ending & _GOALS != 0 and reward >= settings.least_reward)
    won = senses.descriptions & settings.goals != 0 if settings.goals else won
    if clocked:
        return reward, LASTED if won else TIMED_OUT
    return reward, SUCCEEDED if won else FAILED


@rule
def observe(settings: Settings, memory: Memory, senses: Senses, observation: Array[float]) -> None:
    _follow(memory, senses)
    sine, cosine = sine_and_cosine(senses.yaw)
    if settings.readings_at:
        _stats(settings, memory, senses, sine, cosine, observation)
    readings, scales = items(senses.readings), items(settings.reading_scales)
    for place in range(settings.grids_at - settings.readings_at):
        observation[settings.readings_at + place] = clamped(readings[place] * scales[place])
    for place in range(settings.grids_at, settings.width):
        observation[np.uintp(place)] = 0.0
    grid, sorts = items(senses.grid), items(settings.block_sort)
    for cell in range((settings.entities_at - settings.grids_at) // settings.block_sorts):
        sort = sorts[grid[np.uintp(cell)]]
        if sort >= 0:
            observation[np.uintp(settings.grids_at + cell * settings.block_sorts + sort)] = 1.0
    if settings.entities_at < settings.ray_at:
        _entities(settings, senses, sine, cosine, observation)
    if settings.ray_at < settings.inventory_at:
        _ray(settings, senses, observation)
    if settings.inventory_at < settings.width:
        _inventory(settings, senses, observation)


@inline_rule
def _follow(memory: Memory, senses: Senses) -> None:
    """Malmo reports no speeds. Stats that only repeat the last ones leave them as they were."""
    ticks = senses.total_time - memory.time
    if senses.ticks == 0:
        memory.vx = memory.vy = memory.vz = memory.turned = memory.tilted = 0.0
        memory.steps = 0
    elif ticks > 0:
        share = 1 / ticks
        memory.vx, memory.vy = (senses.x - memory.x) * share, (senses.y - memory.y) * share
        memory.vz, memory.tilted = (senses.z - memory.z) * share, (senses.pitch - memory.pitch) * share
        memory.turned = wrapped(senses.yaw - memory.yaw) * share
    memory.x, memory.y, memory.z, memory.time = senses.x, senses.y, senses.z, senses.total_time
    memory.yaw, memory.pitch = senses.yaw, senses.pitch


@inline_rule
def _stats(
    settings: Settings, memory: Memory, senses: Senses, sine: float, cosine: float, observation: Array[float]
) -> None:
    drift, pace = right_and_ahead(-sine, cosine, memory.vx, memory.vz)
    numbers = (
        (senses.x - settings.x) * settings.x_scale,
        (senses.y - settings.y) * settings.y_scale,
        (senses.z - settings.z) * settings.z_scale,
        np.float64(sine),
        np.float64(cosine),
        senses.pitch * (1 / 90),
        drift * (1 / FAST),
        memory.vy * (1 / FAST),
        pace * (1 / FAST),
        memory.turned * (1 / TURNING),
        memory.tilted * (1 / TURNING),
        senses.life * (1 / FULL),
        senses.food * (1 / FULL),
        senses.air * (1 / FULL_AIR),
        senses.total_time * settings.time_scale,
    )
    for place in range(len(numbers)):
        observation[place] = clamped(numbers[place])
    for wave in range(len(WAVES)):
        at, x, z = len(numbers) + 4 * wave, senses.x / WAVES[wave], senses.z / WAVES[wave]
        observation[at], observation[at + 1] = _zigzag(x), _zigzag(x + 0.25)
        observation[at + 2], observation[at + 3] = _zigzag(z), _zigzag(z + 0.25)


@inline_rule
def _zigzag(turns: float) -> float:
    return 4 * abs(turns - math.floor(turns) - 0.5) - 1


@inline_rule
def _sort_of(settings: Settings, kind: int, stack: Stack) -> int:
    return items(settings.thing_sort)[stack.item & ITEM_KIND if kind == ITEM else KINDS + kind]


@rule
def _entities(settings: Settings, senses: Senses, sine: float, cosine: float, observation: Array[float]) -> None:
    """The nearest first."""
    entities, last = items(senses.entities), (-1.0, -1)
    for at in range(settings.entities_at, settings.ray_at, ENTITY_NUMBERS + settings.thing_sorts):
        nearest = math.inf, -1
        for index in range(senses.entity_count):
            seen = entities[index]
            dx, dy, dz = seen.x - senses.x, seen.y - senses.y, seen.z - senses.z
            rank = dx * dx + dy * dy + dz * dz, index + 0
            if seen.kind != PLAYER and seen.vicinity == settings.vicinity and last < rank < nearest:
                nearest = rank
        if nearest[1] < 0:
            return
        seen, last = entities[nearest[1]], nearest
        right, ahead = right_and_ahead(-sine, cosine, seen.x - senses.x, seen.z - senses.z)
        distance = max(math.sqrt(nearest[0]), 1e-3)
        observation[at], observation[at + 1] = clamped(right / distance), clamped(ahead / distance)
        observation[at + 2], observation[at + 3] = clamped((seen.y - senses.y) / distance), NEAR / (NEAR + distance)
        observation[at + 4] = clamped(seen.life / FULL)
        observation[at + ENTITY_NUMBERS + _sort_of(settings, seen.kind, seen.stack)] = 1.0


@inline_rule
def _ray(settings: Settings, senses: Senses, observation: Array[float]) -> None:
    sight, at = items(senses.sight)[0], settings.ray_at
    if sight.sees == SEES_BLOCK:
        observation[at + RAY_NUMBERS + max(items(settings.block_sort)[sight.state & KIND], 0)] = 1.0
    elif sight.sees == SEES_ENTITY:
        observation[at + RAY_NUMBERS + settings.block_sorts + _sort_of(settings, sight.kind, sight.stack)] = 1.0
    else:
        return
    observation[at], observation[at + 1] = NEAR / (NEAR + sight.distance), 1.0 if sight.in_range else 0.0
    observation[at + 2] = 1.0 if sight.sees == SEES_ENTITY else 0.0


@inline_rule
def _inventory(settings: Settings, senses: Senses, observation: Array[float]) -> None:
    stacks, at = items(senses.inventory), settings.inventory_at + HOTBAR_SLOTS
    observation[settings.inventory_at + senses.held_slot] = 1.0 if len(stacks) == SLOTS else 0.0
    for slot in range(len(stacks)):
        observation[at + _sort_of(settings, ITEM, stacks[slot])] += stacks[slot].count
    for place in range(at, settings.width):
        observation[place] /= observation[place] + HANDFUL
