"""Probes of Malmo's lag, and of how the player moves."""

import itertools
import math
import statistics

import numpy as np

from simcraft.calibration.probe import CONTINUOUS, DISCRETE, FEET, Measure, Probe, Step, probe_mission, stats_of
from simcraft_bridge.lag import count_lag, lag_figures
from simcraft_bridge.recording import Recording
from simcraft_sim.mission import elements as xml

WARM_UP_TICKS = 20  # for the walk to reach its speed, and the last commands to have run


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
    pairs = itertools.pairwise(stats_of(recording, WARM_UP_TICKS))
    speeds = [
        (later["ZPos"] - earlier["ZPos"]) / (later["TotalTime"] - earlier["TotalTime"]) for earlier, later in pairs
    ]
    return {"walk_speed": Measure(statistics.median(speeds))} if speeds else {}


def _turning(recording: Recording) -> dict[str, Measure]:
    stats = stats_of(recording, WARM_UP_TICKS // 4)
    ticks, turns = np.diff([[each["TotalTime"], each["Yaw"]] for each in stats] or [[0, 0]], axis=0).T
    turns = (turns + 180) % 360 - 180
    if (ticks == 1).sum() < 2 or not turns.any():
        return {}
    speed = turns.sum() / ticks.sum()
    # A tick's length is the difference of two uniform jitters, whose deviation is their limit times the root of 2/3.
    jitter = float(turns[ticks == 1].std() / abs(speed) / math.sqrt(2 / 3))
    return {"turn_speed": Measure(float(speed)), "turn_jitter": Measure(jitter, jitter / math.sqrt(len(ticks)))}


def _jumping(recording: Recording) -> dict[str, Measure]:
    return {"jump_height": Measure(max(each["YPos"] for each in stats_of(recording)) - FEET)}


_TRACK = (xml.DrawCuboid(0, FEET, 0, 0, FEET + 1, 60, type="air"),)
_PACING = [Step(ticks=5), *[Step("movesouth 1", 6), Step("movenorth 1", 6)] * 25]

LAG = Probe("lag", probe_mission("lag", (), DISCRETE), _PACING, _lag)
WALKING = Probe("walking", probe_mission("walking", _TRACK, CONTINUOUS), [Step("move 1"), Step(ticks=50)], _walking)
TURNING = Probe("turning", probe_mission("turning", (), CONTINUOUS), [Step("turn 1"), Step(ticks=100)], _turning)
JUMPING = Probe("jumping", probe_mission("jumping", (), CONTINUOUS), [Step("jump 1"), Step(ticks=40)], _jumping)
