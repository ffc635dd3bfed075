"""One guess of the search beside the recording: the errors, and where the two first part."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from simcraft_bridge.replay.search import Guess, Moment
from simcraft_bridge.replay.timeline import Floats, Timeline

LIFE, REWARD = 1e-4, 1e-4
"""Tolerances, for the rounding of 32-bit numbers. That of a reward grows with the total."""


@dataclass(frozen=True)
class Difference:
    field: str
    observation: int
    """Counted from 0."""
    seconds: float
    """Since the first observation."""
    recorded: Any
    simulated: Any


class Comparison:
    def __init__(self, guess: Guess, timeline: Timeline, misturned: set[int], not_compared: dict[str, str]) -> None:
        self.placed, self.not_compared, self._timeline = guess.placed, not_compared, timeline
        self.played = guess.commands
        self._path = list(guess.moment.history())[::-1]
        self._ticks = [moment.tick for moment in self._path]
        self._differences: list[Difference] = []
        if timeline.never_sent:
            self._differ("command", *timeline.never_sent, None)
        self.errors = {
            "position": self._position(guess, misturned),
            "life": None if "life" in not_compared else self._life(),
            "reward": None if "reward" in not_compared else self._reward(),
        }
        self.parts = min(self._differences, key=self._certain_by, default=None)

    def _certain_by(self, difference: Difference) -> int:
        """Life and rewards are judged ahead of positions, so a wrong path would otherwise be blamed on them."""
        early = difference.field in ("life", "reward")
        return self._timeline.later(self._timeline.later(difference.observation)) if early else difference.observation

    def _differ(self, name: str, tick: int, recorded: Any, simulated: Any) -> None:
        tick = min(max(tick, 0), self._timeline.length - 1)
        self._differences.append(Difference(name, tick, self._timeline.seconds(tick), recorded, simulated))

    def _position(self, guess: Guess, misturned: set[int]) -> float:
        missed = self._timeline.sightings[guess.sightings :]
        nearest = [
            min((moment.position for moment in self._shown_by(seen.tick)), key=partial(math.dist, seen.position))
            for seen in missed
        ]
        if missed:
            first, moment = missed[0], self._shown_by(missed[0].tick)[-1]
            if guess.ended and guess.moment.tick <= first.tick:
                self._differ("ending", first.tick, "running", "ended")
            elif guess.sightings in misturned:
                self._differ("turning", first.tick, [first.yaw, first.pitch], list(moment.head))
            else:
                self._differ("position", first.tick, list(first.position), list(nearest[0]))
        return max([guess.error, *map(math.dist, nearest, (seen.position for seen in missed))])

    def _shown_by(self, tick: int) -> list[Moment]:
        start, stop = (max(at - self._ticks[0], 0) for at in (self._timeline.earlier(tick), tick + 1))
        return self._path[start:stop] or self._path[-1:]

    def _life(self) -> float:
        ticks, lives = zip(*((sighting.tick, sighting.life) for sighting in self._timeline.sightings), strict=True)
        return self._series("life", ticks, np.array(lives), LIFE)

    def _reward(self) -> float:
        recorded, simulated = self._timeline.rewards, self._path[-1].reward
        tolerance = REWARD * max(float(np.abs(recorded).max()), 1.0)
        error = self._series("reward", range(len(recorded)), recorded, tolerance)
        if (at_end := abs(float(recorded[-1]) - simulated)) > tolerance:
            self._differ("reward", len(recorded), float(recorded[-1]), simulated)
        return max(error, at_end)

    def _series(self, name: str, ticks: Sequence[int], recorded: Floats, tolerance: float) -> float:
        """Each side's values must lie among those that the other has within the slack."""
        timeline, simulated = self._timeline, np.array([getattr(moment, name) for moment in self._path])
        judged = [tick for tick in self._ticks if timeline.later(tick) <= ticks[-1]]
        pairs = [
            (tick, float(value), float(np.clip(value, *band)))
            for tick, value, band in zip(ticks, recorded, timeline.bands(ticks, self._ticks, simulated), strict=True)
        ] + [
            (tick, float(np.clip(value, *band)), float(value))
            for tick, value, band in zip(judged, simulated, timeline.bands(judged, ticks, recorded), strict=False)
        ]
        if apart := [pair for pair in pairs if abs(pair[1] - pair[2]) > tolerance]:
            self._differ(name, *min(apart))
        return max(abs(theirs - ours) for _, theirs, ours in pairs)
