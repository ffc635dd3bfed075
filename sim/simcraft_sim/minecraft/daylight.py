"""The sun, as far as mobs mind it."""

import math

from simcraft_sim.blocks import IS_WATER, LEAFY, OPAQUE, SLAB
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.minecraft.boxes import Box, Point, traits_within
from simcraft_sim.minecraft.state import DAYLIGHT_CYCLE, FullWorld, Terrain

DAY = 24_000
SHADE = OPAQUE | LEAFY | IS_WATER | SLAB


@inline_rule
def _cosine(half_turns: float) -> float:
    return math.sin(math.pi * (half_turns + 0.5))


@inline_rule
def time_now(world: FullWorld) -> int:
    return world.time_of_day + (0 if world.rules_off & DAYLIGHT_CYCLE else world.tick + 0)


@rule
def sunlight(world: FullWorld, terrain: Terrain, at: Point) -> float:
    """The game's brightness, from 1 at noon to 0.083 at night. Under any roof it counts as 0."""
    x, y, z = at
    if traits_within(world, terrain, Box(x, y, z, x + 1e-6, max(world.heights.surface + 0.0, y), z + 1e-6)) & SHADE:
        return 0.0
    since_noon = (time_now(world) + DAY - DAY // 4) % DAY / DAY
    angle = since_noon + ((1 - _cosine(since_noon)) / 2 - since_noon) / 3
    darkness = int(11 * (1 - min(max(2 * _cosine(2 * angle) + 0.5, 0.0), 1.0)))
    return (15 - darkness) / (15 + 3 * darkness)
