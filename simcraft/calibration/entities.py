"""Probes of items, ghasts, fireballs and arrows. The client lists entities, so their clock is its observations."""

import itertools
import math
import statistics
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from simcraft.calibration.probe import (
    CLEAR_UP,
    CONTINUOUS,
    DISCRETE,
    FEET,
    NO_LOOT,
    Json,
    Measure,
    Probe,
    Step,
    between,
    carried,
    observations_of,
    probe_mission,
    stats_of,
)
from simcraft_bridge.observations import RECENT_COMMANDS
from simcraft_bridge.recording import Recording
from simcraft_sim.mission import elements as xml

ITEM_Z = -3
PERCH = np.array([0.5, FEET + 1, -19.5])
MUZZLE = PERCH + np.array([0, 2.5, 4])
MARKS = 3.752, 13.622  # the blocks that a fireball has flown after 10 ticks, and after 20
FIREBALL_DRAG, FIREBALL_THRUST = 0.95, 0.1
ARROW_SCATTER = 0.05  # the deviation of one arrow's speed
EYES = np.array([0.5, FEET + 1.62, 0.5])
YAW, PITCH = 150, -10  # along no axis, and clear of the ground
_YAW, _PITCH = math.radians(YAW), math.radians(PITCH)
LOOK = np.array([-math.sin(_YAW) * math.cos(_PITCH), -math.sin(_PITCH), math.cos(_YAW) * math.cos(_PITCH)])


class Track(NamedTuple):
    """One entity, in each observation that lists it."""

    ticks: Any
    places: Any
    speeds: Any


def tracks(observations: list[Json], name: str) -> list[Track]:
    """In the order in which they appear."""
    rows = defaultdict(list)
    for tick, observation in enumerate(observations):
        for entity in observation.get("entities", ()):
            if entity["name"] == name:
                speed = math.hypot(*(entity[f"motion{axis}"] for axis in "XYZ"))
                rows[entity["id"]].append((tick, *(entity[axis] for axis in "xyz"), speed))
    tables = (np.array(each, float) for each in rows.values())
    return [Track(table[:, 0], table[:, 1:4], table[:, 4]) for table in tables if np.isfinite(table).all()]


def _listed_at(observations: list[Json], command: str) -> int:
    return [command in each.get(RECENT_COMMANDS, ()) for each in observations].index(True)


def _pickup(recording: Recording) -> dict[str, Measure]:
    for earlier, later in itertools.pairwise(stats_of(recording)):
        if carried(later, "apple") > carried(earlier, "apple"):
            return {"pickup_distance": between(*(each["ZPos"] - (ITEM_Z + 0.5) for each in (earlier, later)))}
    return {}


def _ghast(recording: Recording) -> dict[str, Measure]:
    shots, figures = tracks(observations_of(recording), "Fireball"), {}
    if len(shots) > 1:
        figures["ghast_period"] = Measure(float(shots[1].ticks[0] - shots[0].ticks[0]))
    if shots and len(shots[0].ticks) > 1:
        ticks, places, speeds = shots[0]
        figures["fireball_thrust"] = Measure(float(np.median(speeds[1:] / FIREBALL_DRAG - speeds[:-1])))
        flown = np.maximum.accumulate(np.linalg.norm(places - MUZZLE, axis=1))
        if flown[0] < MARKS[0] and flown[-1] > MARKS[1]:
            figures["fireball_flight"] = Measure(float(np.ptp(np.interp(MARKS, flown, ticks))))
    return figures


def _deflection(recording: Recording) -> dict[str, Measure]:
    """The first stride away from the player. A shorter one may be the server's correction of the client."""
    observations = observations_of(recording)
    clicked = _listed_at(observations, "attack 1")
    for ticks, places, _ in tracks(observations, "Fireball"):
        for tick, stride in zip(ticks[1:], np.diff(places, axis=0), strict=True):
            if tick >= clicked and (speed := float(stride @ LOOK)) > 0.5:
                angle = math.degrees(math.atan2(np.linalg.norm(np.cross(stride, LOOK)), speed))
                figures = {"deflection_speed": speed, "deflection_angle": angle, "deflection_lag": tick - clicked}
                return {name: Measure(round(float(value), 3)) for name, value in figures.items()}
    return {}


def _blast(recording: Recording) -> dict[str, Measure]:
    stats = stats_of(recording)
    return {"blast_damage": Measure((stats[-1]["DamageTaken"] - stats[0]["DamageTaken"]) / 10)}


def _dispensers(recording: Recording) -> dict[str, Measure]:
    observations = observations_of(recording)
    if not (arrows := tracks(observations, "Arrow")):
        return {}
    speed = statistics.fmean(arrow.speeds[0] for arrow in arrows)
    return {
        "dispenser_delay": Measure(float(arrows[0].ticks[0] - _listed_at(observations, "movenorth 1"))),
        "arrow_speed": Measure(speed, ARROW_SCATTER / math.sqrt(len(arrows))),
    }


def _decimals(numbers: Any, separator: str) -> str:
    return separator.join(f"{number + 0:.4f}" for number in numbers)


def _fireball(place: Any, heading: Any, speed: float) -> str:
    """With a ghast's thrust, since a client is told only the direction of that."""
    direction, power = (_decimals(np.multiply(heading, scale), ",") for scale in (speed, FIREBALL_THRUST))
    return f"chat /summon fireball {_decimals(place, ' ')} {{direction:[{direction}],power:[{power}]}}"


NEARBY = xml.ObservationFromNearbyEntities((xml.Range("entities", 30, 30, 30),))
_SETTLE = Step(ticks=5)
_BATTERY: tuple[xml.Drawing, ...] = (
    xml.DrawBlock(0, FEET, -1, type="stone_pressure_plate"),
    *(
        xml.DrawContainer(x, FEET, z, "dispenser", "NORTH", (xml.Object("arrow"),))
        for x, z in ((-1, -1), (0, -2), (1, -1))
    ),
)

PICKUP = Probe(
    "pickup",
    probe_mission(
        "pickup",
        (xml.DrawItem(0, FEET, ITEM_Z, type="apple"),),
        CONTINUOUS,
        xml.ObservationFromFullInventory(flat=False),
        start=xml.Placement(0.5, FEET, 0.5, 180),
    ),
    [Step("move 0.3"), Step(ticks=45)],
    _pickup,
    runs=2,
)
GHAST = Probe(
    "ghast",
    probe_mission("ghast", (), NEARBY),
    [
        Step("chat /effect @p resistance 30 4 true"),
        Step(f"chat /summon minecart {_decimals(PERCH, ' ')} {{NoGravity:1b,Passengers:[{{id:ghast}}]}}"),
        Step(ticks=90),
        NO_LOOT,
        CLEAR_UP,
        Step("chat /effect @p clear"),
    ],
    _ghast,
    runs=2,
)
DEFLECTION = Probe(
    "deflection",
    probe_mission("deflection", (), CONTINUOUS, NEARBY, start=xml.Placement(0.5, FEET, 0.5, YAW, PITCH)),
    [
        _SETTLE,
        # It is in reach for ten ticks, so the click follows at a fixed time, whatever the commands' delay.
        Step(_fireball(EYES + 4.4 * LOOK - (0, 0.5, 0), -LOOK, 0), 6, waits=False),
        Step("attack 1"),
        Step(ticks=8),
        CLEAR_UP,
    ],
    _deflection,
    runs=2,
)
BLAST = Probe(
    "blast",
    # Slabs bear no fire, which would add to the damage.
    probe_mission(
        "blast",
        (xml.DrawCuboid(-4, FEET, -4, 4, FEET, 4, type="stone_slab"),),
        start=xml.Placement(0.5, FEET + 0.5, 0.5),
    ),
    # Its first stride meets the floor, so it bursts where it is summoned: one block from the player's feet.
    [_SETTLE, Step(_fireball((0.5, FEET + 1.1, -0.3), (0, -1, 0), 1)), Step(ticks=12), CLEAR_UP],
    _blast,
    runs=2,
)
DISPENSERS = Probe(
    "dispensers",
    probe_mission("dispensers", _BATTERY, DISCRETE, NEARBY),
    [_SETTLE, Step("movenorth 1"), Step(ticks=12), CLEAR_UP],
    _dispensers,
    runs=4,
)
