"""What a probe is: a short mission, a script of commands, and the figures that its recording shows."""

import dataclasses
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from simcraft_bridge.frames import for_a_window
from simcraft_bridge.lag import count_lag
from simcraft_bridge.observations import parse_observation
from simcraft_bridge.recording import Recording
from simcraft_sim.mission import elements as xml

GROUND = "3;7,2*3,1;1;"  # stone on top, which neither burns nor grows
FEET = 4
START = xml.Placement(0.5, FEET, 0.5)
ARENA = xml.DrawCuboid(-6, FEET, -21, 6, FEET + 2, 6, type="air")
"""Where probes put lava and entities. Each draws it first, which also clears up after a run that was cut short."""
DISCRETE, CONTINUOUS = xml.DiscreteMovementCommands(), xml.ContinuousMovementCommands()

Json = dict[str, Any]


class Measure(NamedTuple):
    value: float
    error: float = 0.0
    """Its standard error, where chance limits it."""


class Step(NamedTuple):
    command: str = ""
    ticks: int = 1
    waits: bool = True
    """Whether it also lasts until its command has run."""


NO_LOOT = Step('chat /entitydata @e[type=!player] {DeathLootTable:"minecraft:empty"}')
CLEAR_UP = Step("chat /kill @e[type=!player]")


class Probe(NamedTuple):
    name: str
    mission: xml.Mission
    script: Sequence[Step]
    figures: Callable[[Recording], dict[str, Measure]]
    """Those that the recording shows."""
    runs: int = 8
    """On the simulator. Few will do where little is chance."""
    decorators: tuple[xml.ClassroomDecorator, ...] = ()
    """For the game itself to build. Those of a mission are sent as the blocks that the simulator makes of them."""


def probe_mission(
    name: str,
    draws: Sequence[xml.Drawing],
    *handlers: xml.AgentHandler,
    start: xml.Placement = START,
    inventory: xml.Inventory | None = None,
) -> xml.Mission:
    return xml.Mission(
        summary=f"SimCraft's {name} probe",
        start_time=6000,
        time_passes=False,
        weather="clear",
        world=xml.FlatWorldGenerator(GROUND),
        decorators=(xml.DrawingDecorator((ARENA, *draws)),),
        server_quits=(xml.ServerQuitFromTimeUp(600_000.0),),
        placement=start,
        inventory=inventory,
        handlers=handlers,
    )


def filmed(mission: xml.Mission, width: int, height: int) -> xml.Mission:
    """With the frames that a task would get."""
    return for_a_window(dataclasses.replace(mission, handlers=(*mission.handlers, xml.DepthProducer(width, height))))


def observations_of(recording: Recording) -> list[Json]:
    """One for each of the client's ticks."""
    return [parse_observation(line.text) for line in recording.observations]


def stats_of(recording: Recording, since: int = 0) -> list[Json]:
    """The observations that do not repeat a tick, from this many ticks after the script's first command has run."""
    start = recording.observations_before(recording.commands[1]) + count_lag(recording).delays[-1] if since else 0
    timed = (observation for observation in observations_of(recording)[start + since :] if "TotalTime" in observation)
    return [list(same)[-1] for _, same in itertools.groupby(timed, lambda observation: observation["TotalTime"])]


def between(low: float, high: float) -> Measure:
    """A value that may lie anywhere in this range."""
    return Measure((low + high) / 2, abs(high - low) / math.sqrt(12))


def carried(observation: Json, item: str) -> int:
    return sum(stack["quantity"] for stack in observation.get("inventory", ()) if stack["type"] == item)
