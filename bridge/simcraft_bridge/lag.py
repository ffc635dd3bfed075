"""Malmo's lag, as a recording shows it."""

import itertools
import math
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from simcraft_bridge.observations import RECENT_COMMANDS, parse_observation
from simcraft_bridge.recording import Recording

POSITION = ("XPos", "ZPos")


@dataclass
class LagCounts:
    """Counts, so that those of several recordings add up."""

    delays: list[int] = field(default_factory=list)
    """For each command, the ticks that it waited before it ran."""
    lateness: list[int] = field(default_factory=list)
    """For each discrete move of a resting player, the ticks from its being listed until the position showed it."""
    ticks: int = 0
    repeats: int = 0
    skips: int = 0
    seconds: float = 0.0


def count_lag(recording: Recording) -> LagCounts:
    """The recording must have full stats and recent commands."""
    counts, sent = LagCounts(), deque(recording.commands)
    observations = [parse_observation(line.text) for line in recording.observations]
    places = [tuple(map(observation.get, POSITION)) for observation in observations]
    for tick, observation in enumerate(observations):
        listed = observation.get(RECENT_COMMANDS)
        for command in map(str, listed if isinstance(listed, list) else ()):
            while sent and sent[0].text.strip() != command.strip():  # no handler took it
                sent.popleft()
            if sent:
                counts.delays.append(max(tick - recording.observations_before(sent.popleft()), 0))
            moved = [late for late, place in enumerate(places[tick : tick + 3]) if place != places[tick - 1]]
            resting = tick >= 2 and places[tick - 2] == places[tick - 1]
            if (
                moved
                and resting
                and command.startswith("move")
                and _is_a_stride(places[tick - 1], places[tick + moved[0]])
            ):
                counts.lateness.append(moved[0])
    times = [observation["TotalTime"] for observation in observations if "TotalTime" in observation]
    gaps = [later - earlier for earlier, later in itertools.pairwise(times)]
    counts.ticks, counts.repeats, counts.skips = len(gaps), gaps.count(0), sum(gap > 1 for gap in gaps)
    if gaps:
        counts.seconds = (recording.observations[-1].time - recording.observations[-len(times)].time).total_seconds()
    return counts


def _is_a_stride(start: tuple[Any, ...], end: tuple[Any, ...]) -> bool:
    """Whether a move was discrete. A walking player only seems to rest, whenever its stats are repeated."""
    return None not in start + end and math.dist(start, end) > 0.9


def lag_figures(all_counts: Iterable[LagCounts]) -> dict[str, Any]:
    """Under the names that a profile has for them. A figure that nothing showed is None."""
    counts = list(all_counts)
    delays, lateness = ([each for count in counts for each in getattr(count, name)] for name in ("delays", "lateness"))
    ticks = sum(count.ticks for count in counts)
    usual = Counter(delays).most_common(1)[0][0] if delays else None

    def a_tick(total: float) -> float | None:
        return total / ticks if ticks else None

    return {
        "commands": len(delays),
        "ticks": ticks,
        "command_delay": usual,
        "slow_commands": None if usual is None else sum(delay > usual for delay in delays) / len(delays),
        "late_stats": 2 * lateness.count(0) < len(lateness) if lateness else None,
        "repeats": a_tick(sum(count.repeats for count in counts)),
        "skips": a_tick(sum(count.skips for count in counts)),
        "ms_a_tick": a_tick(1000 * sum(count.seconds for count in counts)),
    }
