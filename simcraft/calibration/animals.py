"""Probes of animals, and of what pens them."""

import itertools

import numpy as np

from simcraft.calibration.entities import NEARBY, tracks
from simcraft.calibration.probe import (
    CLEAR_UP,
    CONTINUOUS,
    DISCRETE,
    FEET,
    NO_LOOT,
    Measure,
    Probe,
    Step,
    observations_of,
    probe_mission,
    stats_of,
)
from simcraft_bridge.lag import count_lag
from simcraft_bridge.recording import Recording
from simcraft_sim.minecraft.health import DEATH_TICKS
from simcraft_sim.mission import elements as xml

SYNC_TICKS = 3  # the server tells the client where an animal is this often
STIRRING = 0.03  # blocks a tick, below which an animal is starting or stopping
KNOCKED_TICKS = 20  # from the click until the knock has died away
LAG_TICKS = 4


def _speed(name: str, recording: Recording, since: int) -> dict[str, Measure]:
    """The upper quartile, since an animal is slower while it starts, turns and stops."""
    paths = [track.places[:, ::2] for track in tracks(observations_of(recording)[since:], "Pig")]
    strides = [each for path in paths for each in np.linalg.norm(path[SYNC_TICKS:] - path[:-SYNC_TICKS], axis=1)]
    speeds = [stride / SYNC_TICKS for stride in strides if stride > STIRRING * SYNC_TICKS]
    return {name: Measure(float(np.quantile(speeds, 0.75)))} if speeds else {}


def _sent_at(recording: Recording, command: str) -> int:
    return recording.observations_before({line.text: line for line in recording.commands}[command])


def _walking(recording: Recording) -> dict[str, Measure]:
    return _speed("animal_speed", recording, 0)


def _panic(recording: Recording) -> dict[str, Measure]:
    return _speed("panic_speed", recording, _sent_at(recording, "attack 1") + KNOCKED_TICKS)


def _fence(recording: Recording) -> dict[str, Measure]:
    return {"fence_height": Measure(round(stats_of(recording)[-1]["YPos"] - FEET, 3))}


def _catching(recording: Recording) -> dict[str, Measure]:
    left = _sent_at(recording, "movenorth 1")
    paid = [(recording.observations_before(line), float(line.text.partition(":")[2])) for line in recording.rewards]
    delay = LAG_TICKS + max(count_lag(recording).delays)
    return {
        "catch_reward": Measure(sum(reward for tick, reward in paid if left - 10 < tick <= left) / 10),
        "escape_reward": Measure(sum(reward for tick, reward in paid if tick > left + delay)),
    }


_CULL = NO_LOOT, CLEAR_UP, Step(ticks=DEATH_TICKS + 1)  # some have left the arena, which the next probe clears
_HERD = [xml.DrawEntity(x + 0.5, FEET, z + 0.5, "Pig") for x, z in itertools.product((-6, -2, 2, 6), range(-20, 0, 3))]
# South of the origin, since Malmo looks around the wrong cell at negative coordinates.
_DEAD_END = (
    xml.DrawCuboid(-1, FEET, 1, 1, FEET + 1, 2, type="stone"),
    xml.DrawCuboid(0, FEET, 1, 0, FEET + 1, 1, type="air"),
)

FENCE = Probe(
    "fence",
    probe_mission("fence", [xml.DrawBlock(0, FEET, 0, type="fence")], start=xml.Placement(0.5, FEET + 2, 0.5)),
    [Step(ticks=15)],
    _fence,
    runs=1,
)
WALKING = Probe("animals", probe_mission("animals", _HERD, NEARBY), [Step(ticks=120), *_CULL], _walking, 2)
PANIC = Probe(
    "panic",
    probe_mission("panic", (), CONTINUOUS, NEARBY, start=xml.Placement(0.5, FEET, 0.5, 180, 30)),
    [
        Step(f"chat /summon pig 0.5 {FEET} -1.5", 5, waits=False),
        *(Step("attack 1", waits=False), Step("attack 0", 90), *_CULL),
    ],
    _panic,
    runs=4,
)
CATCHING = Probe(
    "catching",
    probe_mission("catching", _DEAD_END, DISCRETE, xml.RewardForCatchingMob((xml.MobReward(1.0, type="Pig"),))),
    [Step(f"chat /summon pig 0.5 {FEET} 1.5"), Step(ticks=15), Step("movenorth 1"), Step(ticks=10), *_CULL],
    _catching,
    runs=1,
)
