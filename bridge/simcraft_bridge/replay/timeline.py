"""A recording on the client's clock. Malmo sends one observation a client tick, so the nth of them is tick n."""

import bisect
import itertools
import math
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcraft_bridge.observations import RECENT_COMMANDS
from simcraft_bridge.recording import Line, Recording
from simcraft_bridge.replay.scope import Scope
from simcraft_bridge.wire import WireError, read_rewards
from simcraft_sim.backend import Said, Verb
from simcraft_sim.entity_kinds import ARROW, ENTITY_KINDS, FIREBALL, MINECART
from simcraft_sim.errors import InputError
from simcraft_sim.mission.elements import DiscreteMovementCommands
from simcraft_sim.mission.orders import BORDER, SUMMON

# Each allowance is so many ticks or so many seconds, whichever is longer.
SLACK = 5, 0.12
"""How old stats may be, and how far life and rewards may be out of step."""
DELAY = 3, 0.01
"""How long a command may wait, beyond the first tick that could run it."""
OPENING_DELAY = 12, 0.6
"""The same for one that changes a setting again while the game is starting. Recordings show such a key stuck."""
MOST_UNSEEN_TICKS = 40
SHOT_REACH = 8
"""A shot that is listed this near the player could hit it: a blast's 2 blocks, and 3 ticks at a fireball's fastest."""
_SHOTS = [ENTITY_KINDS[kind].name for kind in (ARROW, FIREBALL)]

Floats = NDArray[np.float64]


class Sighting(NamedTuple):
    """An observation whose stats are new."""

    tick: int
    position: tuple[float, float, float]
    yaw: float
    pitch: float
    life: float
    server_tick: int


class Sent(NamedTuple):
    """A command, with the ticks before whose movement it may run."""

    said: Said
    earliest: int
    usual: int
    latest: int


class Timeline:
    def __init__(self, recording: Recording, observations: Sequence[Mapping[str, Any]], scope: Scope) -> None:
        self._origin = recording.observations[0].time
        self._tick_seconds = max(scope.mission.ms_per_tick, 1) / 1000
        # A wall clock can be set back.
        self._times = list(itertools.accumulate((self._since(line.time) for line in recording.observations), max))
        self.length = len(self._times)
        self.sightings = _sightings(observations)

        sent = sorted(recording.commands, key=lambda line: line.time)
        unseen = math.ceil(max(-self._since(sent[0].time), 0) / self._tick_seconds)
        self.opening = -min(unseen, MOST_UNSEEN_TICKS)
        """The first tick of play. The client sends nothing until the server has answered it."""
        ran, self.never_sent = self._listed(sent, observations)
        heard = max(line.time for line in (*recording.observations, *recording.rewards))
        self.commands: list[Sent] = []
        settings: dict[Verb, float] = {}
        for index, line in enumerate(sent):
            if (said := scope.command(line.text)) and line.time <= heard:
                value, verb, order = said
                window = self._window(line, undoes=settings.get(verb, value) != value)
                earliest, usual, latest = (ran[index],) * 3 if index in ran else window
                if settings.get(verb) == value and latest < self.length:
                    usual = latest = earliest  # repeating a setting changes nothing, so one timing will do
                self.commands.append(Sent(said, earliest, usual, latest))
                if order is not None or (verb, value) == (Verb.ATTACK, 1):  # each of these acts anew
                    settings.pop(verb, None)
                elif not scope.has(DiscreteMovementCommands) and verb != Verb.CHAT:
                    settings[verb] = value
        self.attacks = any(command.said.verb == Verb.ATTACK and command.said.value for command in self.commands)
        armed = [0] * scope.draws_shooters + [each.earliest for each in self.commands if _arms(each.said.order)]
        self.has_shots = bool(armed)
        if armed and scope.ranges:
            armed = [tick for tick, each in enumerate(observations) if _lists_a_near_shot(each, scope.ranges)]
        self.first_threat = min(armed, default=math.inf)
        """The first tick on which the game's shots could have reached the player."""

        paid = np.zeros(self.length)
        for line in recording.rewards:
            paid[max(self._next_tick(line) - 1, 0)] += read_rewards(line.text).get(0, 0.0)
        self.rewards: Floats = paid.cumsum()
        """The total so far, at each tick."""

    def seconds(self, tick: int) -> float:
        """Since the first observation."""
        nearest = min(max(tick, 0), self.length - 1)
        return self._times[nearest] + (tick - nearest) * self._tick_seconds

    def pace(self, tick: int) -> float:
        """How long a tick took by the wall clock, where 1 is on time."""
        return (self.seconds(tick) - self.seconds(tick - 1)) / self._tick_seconds

    def earlier(self, tick: int) -> int:
        """The first tick within the slack."""
        ticks, seconds = SLACK
        return min(tick - ticks, bisect.bisect_left(self._times, self.seconds(tick) - seconds))

    def later(self, tick: int, allowance: tuple[int, float] = SLACK) -> int:
        """The last tick within an allowance."""
        ticks, seconds = allowance
        return max(tick + ticks, bisect.bisect_right(self._times, self.seconds(tick) + seconds) - 1)

    def bands(self, ticks: Sequence[int], known: Sequence[int], values: Floats) -> list[tuple[float, float]]:
        """The least and the most that a series holds within the slack of each tick."""
        starts = (max(bisect.bisect_right(known, self.earlier(tick)) - 1, 0) for tick in ticks)
        stops = (bisect.bisect_left(known, self.later(tick)) + 1 for tick in ticks)
        windows = (values[start:stop] for start, stop in zip(starts, stops, strict=True))
        return [(float(window.min()), float(window.max())) for window in windows]

    def _since(self, time: datetime) -> float:
        return (time - self._origin).total_seconds()

    def _next_tick(self, line: Line) -> int:
        return bisect.bisect_right(self._times, self._since(line.time))

    def _window(self, line: Line, undoes: bool) -> tuple[int, int, int]:
        """Commands run just after an observation: usually the next, but at best the one that they answer."""
        tick = self._next_tick(line)
        stuck = undoes and tick <= self.sightings[0].tick + 1
        return tick or self.opening, tick + 1, self.later(tick, OPENING_DELAY if stuck else DELAY)

    def _listed(
        self, sent: Sequence[Line], observations: Sequence[Mapping[str, Any]]
    ) -> tuple[dict[int, int], tuple[int, str] | None]:
        """The tick of each command that the game says it ran, and the first of them that nobody had sent."""
        ran: dict[int, int] = {}
        start = 0
        for tick, observation in enumerate(observations):
            listed = observation.get(RECENT_COMMANDS)
            for text in map(str, listed if isinstance(listed, list) else ()):
                waiting = range(start, bisect.bisect_right(sent, tick, key=self._next_tick))
                index = next((i for i in waiting if sent[i].text.lower().split() == text.lower().split()), None)
                if index is None:
                    return ran, (tick, text)
                ran[index], start = tick, index + 1
        return ran, None


def _sightings(observations: Sequence[Mapping[str, Any]]) -> list[Sighting]:
    every = (
        Sighting(
            tick,
            (stats["XPos"], stats["YPos"], stats["ZPos"]),
            *(stats.get(key, 0) for key in ("Yaw", "Pitch", "Life", "TotalTime")),
        )
        for tick, stats in enumerate(observations)
        if has_position(stats)
    )
    sightings = [next(repeats) for _, repeats in itertools.groupby(every, key=lambda sighting: sighting[1:])]
    for sighting in sightings:
        if max(map(abs, (*sighting.position, sighting.yaw, sighting.pitch, sighting.life))) >= BORDER:
            raise InputError(f"observation {sighting.tick} of the recording lies outside the world")
    return sightings


def _arms(order: Any) -> bool:
    return order is not None and order["what"] == SUMMON and bool(order["kind"] != MINECART or order["ridden"])


def _lists_a_near_shot(observation: Mapping[str, Any], ranges: Sequence[str]) -> bool:
    if not has_position(observation):
        return False
    player = [observation[f"{axis}Pos"] for axis in "XYZ"]
    try:
        shots = [entity for name in ranges for entity in observation.get(name, ()) if entity["name"] in _SHOTS]
        return any(math.dist([shot[axis] for axis in "xyz"], player) < SHOT_REACH for shot in shots)
    except (KeyError, TypeError, OverflowError):
        raise WireError("an observation's nearby entities cannot be read") from None


def has_position(observation: Mapping[str, Any]) -> bool:
    return {"XPos", "YPos", "ZPos"} <= observation.keys()
