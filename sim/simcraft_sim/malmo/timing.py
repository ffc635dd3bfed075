"""Malmo's lag. Each draw is a function of the seed and the tick, so skipping ticks changes none."""

from dataclasses import dataclass

import numpy as np

from simcraft_sim.compiled.chance import bits_at, fraction, scaled
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.errors import InputError
from simcraft_sim.malmo.state import Agent, Pace


@dataclass(frozen=True)
class Lag:
    command_delay: int = 0
    """Ticks from an observation until the commands that answer it run."""
    slow_commands: float = 0.0
    """The share of steps whose commands wait one tick more."""
    late_stats: bool = False
    """Whether stats and grids are the server's, from the tick before."""
    repeats: float = 0.0
    """The share of observations that repeat the last one's stats. The next fresh one skips a tick."""
    turn_jitter: float = 0.0
    """Turning follows the wall clock, on which a tick falls up to this share of a tick early or late."""
    turn_drift: float = 0.0
    """The most that an episode's clock runs fast or slow."""

    def __post_init__(self) -> None:
        shares = self.slow_commands, self.repeats, self.turn_jitter, self.turn_drift
        if not (0 <= self.command_delay <= 200 and all(0 <= share < 1 for share in shares)):
            raise InputError(f"{self} must have a delay of 0 to 200 ticks, and shares from 0 to below 1")

    @property
    def shortest_move(self) -> int:
        """The fewest ticks in which a discrete move can show."""
        return 1 + self.command_delay + self.late_stats


TIMINGS = {
    "malmo": Lag(command_delay=1, slow_commands=0.08, late_stats=True, repeats=0.09, turn_jitter=0.28, turn_drift=0.04),
    "ideal": Lag(),
}

_STEP, _REPEAT, _CLOCK, _DRIFT = range(4)


@inline_rule
def _draw(agent: Agent, tick: int, purpose: int) -> np.uint64:
    return bits_at(agent.lag_key, 4 * tick + purpose)


@inline_rule
def plan_step(pace: Pace, agent: Agent, tick: int) -> tuple[int, int]:
    """For a step that starts at this tick: the tick after which its commands run, and its last tick."""
    draw = _draw(agent, tick, _STEP)
    due = tick + pace.command_delay + (fraction(draw) < pace.slow_commands)
    return due, tick + pace.shortest + scaled(draw, pace.longest - pace.shortest + 1)


@inline_rule
def shown_at(pace: Pace, agent: Agent, tick: int) -> int:
    """The tick whose stats and grids this tick's observation holds."""
    while tick > 0 and fraction(_draw(agent, tick, _REPEAT)) < pace.repeats:
        tick -= 1
    return tick - pace.late_stats


@inline_rule
def wall_clock_ticks(pace: Pace, agent: Agent, tick: int) -> float:
    """How long this tick lasts by the wall clock. The jitter does not add up over ticks."""
    jitter = fraction(_draw(agent, tick, _CLOCK)) - fraction(_draw(agent, tick - 1, _CLOCK))
    return 1 + pace.turn_drift * (2 * fraction(_draw(agent, 0, _DRIFT)) - 1) + 2 * pace.turn_jitter * jitter
