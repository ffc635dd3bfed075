"""Each episode's own lag and constants, drawn from the ranges of a profile."""

import numpy as np

from simcraft_sim.compiled.chance import LAG_STREAM, PROFILE_STREAM, bits_at, fraction, split
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.malmo.state import Agent, Range, Ranges
from simcraft_sim.minecraft.state import USUAL_PACE, World


@inline_rule
def randomise(world: World, agent: Agent, ranges: Ranges, seed: np.uint64) -> None:
    key, lag, delays = split(seed, PROFILE_STREAM), agent.lag, ranges.command_delay
    lag.key = split(seed, LAG_STREAM)
    lag.command_delay = int(delays.low + (delays.high + 1 - delays.low) * fraction(bits_at(key, 0)))
    lag.slow_commands = _within(ranges.slow_commands, key, 1)
    lag.repeats = _within(ranges.repeats, key, 2)
    lag.turn_jitter = _within(ranges.turn_jitter, key, 3)
    lag.turn_drift = _within(ranges.turn_drift, key, 4)
    world.fire_pace = int(USUAL_PACE / _within(ranges.fire_spread, key, 5))
    world.player.fire_damage = _within(ranges.fire_damage, key, 6)


@inline_rule
def _within(ends: Range, key: np.uint64, counter: int) -> float:
    return ends.low + (ends.high - ends.low) * fraction(bits_at(key, counter))
