"""The probes: a short mission, a script of commands, and the figures that its recording shows."""

import itertools
import math
import statistics
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from simcraft_bridge.lag import count_lag, lag_figures
from simcraft_bridge.observations import parse_observation
from simcraft_bridge.recording import Recording
from simcraft_sim.mission import elements as xml

GROUND = "3;7,2*3,1;1;"  # stone on top, which neither burns nor grows
FEET = 4
FIRES_A_SIDE, FIRE_SPACING = 12, 4
WARM_UP_TICKS = 20  # for the walk to reach its speed, and the last commands to have run


class Measure(NamedTuple):
    value: float
    error: float = 0.0
    """Its standard error, where chance limits it."""


class Probe(NamedTuple):
    name: str
    mission: xml.Mission
    script: Sequence[tuple[str, int]]
    """A command or none, and the ticks until the next. Each step also waits until its command has run."""
    figures: Callable[[Recording], dict[str, Measure]]
    """Those that the recording shows."""


def _mission(name: str, draws: Sequence[xml.Drawing], *handlers: xml.AgentHandler) -> xml.Mission:
    return xml.Mission(
        summary=f"SimCraft's {name} probe",
        start_time=6000,
        time_passes=False,
        weather="clear",
        world=xml.FlatWorldGenerator(GROUND),
        decorators=(xml.DrawingDecorator((xml.DrawCuboid(-1, FEET, -1, 1, FEET, 1, type="air"), *draws)),),
        server_quits=(xml.ServerQuitFromTimeUp(600_000.0),),
        placement=xml.Placement(0.5, FEET, 0.5),
        handlers=handlers,
    )


def _stats(recording: Recording, since: int = 0) -> list[dict[str, Any]]:
    """The observations that do not repeat a tick, from this many ticks after the script's first command has run."""
    observations = [parse_observation(line.text) for line in recording.observations]
    start = recording.observations_before(recording.commands[1]) + count_lag(recording).delays[-1] if since else 0
    timed = (observation for observation in observations[start + since :] if "TotalTime" in observation)
    return [list(same)[-1] for _, same in itertools.groupby(timed, lambda observation: observation["TotalTime"])]


def _share(share: float, count: int) -> Measure:
    return Measure(share, math.sqrt((share * (1 - share) + 1 / count) / count))


def _lag(recording: Recording) -> dict[str, Measure]:
    lag = lag_figures([count_lag(recording)])
    figures = {name: Measure(float(lag[name])) for name in ("command_delay", "late_stats") if lag[name] is not None}
    if lag["commands"] and lag["ticks"]:
        figures["slow_commands"] = _share(lag["slow_commands"], lag["commands"])
        figures["repeats"] = _share(lag["repeats"], lag["ticks"])
    return figures


def _walking(recording: Recording) -> dict[str, Measure]:
    pairs = itertools.pairwise(_stats(recording, WARM_UP_TICKS))
    speeds = [
        (later["ZPos"] - earlier["ZPos"]) / (later["TotalTime"] - earlier["TotalTime"]) for earlier, later in pairs
    ]
    return {"walk_speed": Measure(statistics.median(speeds))} if speeds else {}


def _turning(recording: Recording) -> dict[str, Measure]:
    stats = _stats(recording, WARM_UP_TICKS // 4)
    ticks, turns = np.diff([[each["TotalTime"], each["Yaw"]] for each in stats] or [[0, 0]], axis=0).T
    turns = (turns + 180) % 360 - 180
    if (ticks == 1).sum() < 2 or not turns.any():
        return {}
    speed = turns.sum() / ticks.sum()
    # A tick's length is the difference of two uniform jitters, whose deviation is their limit times the root of 2/3.
    jitter = float(turns[ticks == 1].std() / abs(speed) / math.sqrt(2 / 3))
    return {"turn_speed": Measure(float(speed)), "turn_jitter": Measure(jitter, jitter / math.sqrt(len(ticks)))}


def _jumping(recording: Recording) -> dict[str, Measure]:
    return {"jump_height": Measure(max(each["YPos"] for each in _stats(recording)) - FEET)}


def _fire_spread(recording: Recording) -> dict[str, Measure]:
    """Carpet that is lost, over the time for which carpet lay beside fire. Nobody knows when the fires were lit."""
    stats = [each for each in _stats(recording) if "fires" in each]
    carpets, ticks = np.array([(each["fires"].count("carpet"), each["TotalTime"]) for each in stats]).T
    lost, exposure = int(carpets[0] - carpets[-1]), float(carpets[:-1] @ np.diff(ticks))
    return {"fire_spread": Measure(1000 * lost / exposure, 1000 * math.sqrt(lost + 1) / exposure)} if exposure else {}


def _fire_damage(recording: Recording) -> dict[str, Measure]:
    """`DamageTaken` is in tenths, and healing does not lessen it. A player who has caught fire is also hurt by that."""
    hits = [
        (later["DamageTaken"] - earlier["DamageTaken"]) / 10 / (later["TotalTime"] - earlier["TotalTime"])
        for earlier, later in itertools.pairwise(_stats(recording))
        if earlier["Life"] > 0 and (earlier["ZPos"] > 1 or later["DamageTaken"] > earlier["DamageTaken"])
    ]
    return {"fire_damage": Measure(statistics.median_high(hits))} if hits else {}


def _fires() -> xml.Mission:
    """Rows of fires that never die, too far apart to reach each other, each between two carpets."""
    starts = range(FIRE_SPACING, FIRE_SPACING * (FIRES_A_SIDE + 1), FIRE_SPACING)
    draws = [
        xml.DrawBlock(x + dx, y, z, type=name)
        for x, z in itertools.product(starts, starts)
        for dx, y, name in ((0, FEET - 1, "netherrack"), (-1, FEET, "carpet"), (1, FEET, "carpet"), (0, FEET, "fire"))
    ]
    corners = xml.Pos(starts[0] - 1, FEET, starts[0]), xml.Pos(starts[-1] + 1, FEET, starts[-1])
    return _mission("fire spread", draws, xml.ObservationFromGrid((xml.Grid("fires", *corners, absolute_coords=True),)))


_DISCRETE, _CONTINUOUS = xml.DiscreteMovementCommands(), xml.ContinuousMovementCommands()
_HEARTH = xml.DrawBlock(0, FEET - 1, 1, type="netherrack"), xml.DrawBlock(0, FEET, 1, type="fire")
_TRACK = (xml.DrawCuboid(0, FEET, 0, 0, FEET + 1, 60, type="air"),)

FIRE_SPREAD = Probe("fire spread", _fires(), [("", 300)], _fire_spread)
PROBES = (
    Probe("lag", _mission("lag", (), _DISCRETE), [("", 5), *[("movesouth 1", 6), ("movenorth 1", 6)] * 25], _lag),
    Probe("walking", _mission("walking", _TRACK, _CONTINUOUS), [("move 1", 1), ("", 50)], _walking),
    Probe("turning", _mission("turning", (), _CONTINUOUS), [("turn 1", 1), ("", 100)], _turning),
    Probe("jumping", _mission("jumping", (), _CONTINUOUS), [("jump 1", 1), ("", 40)], _jumping),
    FIRE_SPREAD,
    Probe("fire damage", _mission("fire damage", _HEARTH, _DISCRETE), [("movesouth 1", 1), ("", 12)], _fire_damage),
)
