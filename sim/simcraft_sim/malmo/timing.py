"""Malmo's lag. Each draw is a function of the seed and the tick, so skipping ticks changes none."""

import numpy as np

from simcraft_sim.compiled.chance import LAG_STREAM, bits_at, fraction, scaled, split
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import Array
from simcraft_sim.malmo.state import Agent, Handlers, Pace

_STEP, _REPEAT, _CLOCK, _DRIFT = range(4)


@inline_rule
def _draw(key: np.uint64, tick: int, purpose: int) -> np.uint64:
    return bits_at(key, 4 * tick + purpose)


@inline_rule
def _step_length(pace: Pace, key: np.uint64, tick: int) -> int:
    return pace.shortest + scaled(_draw(key, tick, _STEP), pace.longest - pace.shortest + 1)


@inline_rule
def plan_step(pace: Pace, agent: Agent, tick: int) -> tuple[int, int]:
    """For a step that starts at this tick: the tick after which its commands run, and its last tick."""
    lag = agent.lag
    due = tick + lag.command_delay + (fraction(_draw(lag.key, tick, _STEP)) < lag.slow_commands)
    return due, tick + _step_length(pace, lag.key, tick)


@inline_rule
def step_lengths(
    index: int, lengths: Array[int], handler_table: Array[Handlers], seeds: Array[np.uint64], ticks: Array[int]
) -> bool:
    """The kernel by which another back end gives its steps the lengths that they have in the simulator."""
    lengths[index] = _step_length(handler_table[0].pace, split(seeds[index], LAG_STREAM), ticks[index])
    return False


@inline_rule
def shown_at(handlers: Handlers, agent: Agent, tick: int) -> int:
    """The tick whose stats and grids this tick's observation holds."""
    while tick > 0 and fraction(_draw(agent.lag.key, tick, _REPEAT)) < agent.lag.repeats:
        tick -= 1
    return tick - handlers.late_stats


@inline_rule
def wall_clock_ticks(agent: Agent, tick: int) -> float:
    """How long this tick lasts by the wall clock. The jitter does not add up over ticks."""
    lag = agent.lag
    jitter = fraction(_draw(lag.key, tick, _CLOCK)) - fraction(_draw(lag.key, tick - 1, _CLOCK))
    return 1 + lag.turn_drift * (2 * fraction(_draw(lag.key, 0, _DRIFT)) - 1) + 2 * lag.turn_jitter * jitter
