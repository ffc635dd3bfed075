"""One simulated world that can be stepped a tick at a time, and put back to any earlier moment."""

import dataclasses
import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from simcraft_bridge.replay.scope import Scope
from simcraft_bridge.replay.timeline import Sent, Timeline
from simcraft_sim.backend import Commands, write_commands
from simcraft_sim.capacity import Capacity
from simcraft_sim.compiled.records import Table
from simcraft_sim.entity_kinds import ITEM
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.state import FOREVER
from simcraft_sim.mission.elements import Placement
from simcraft_sim.mission.level import levels_of
from simcraft_sim.mission.orders import SUMMON
from simcraft_sim.profile import TIMINGS
from simcraft_sim.simulator import Simulator

Snapshot = list[Any]
Position = tuple[float, float, float]

COMMANDS_A_TICK = 64
MOST_SUMMONS = 256  # whose entities are there at once
_GAP = 1e-7
_PHYSICAL = [name for name in Player.dtype.names or () if not name.startswith(("sent_", "distance_", "peak"))]
_HAND = ["digging", "progress", "pressed", "dig_delay", "miss_delay"]
_ENTITY = ["x", "y", "z", "vx", "vy", "vz", "health", "timer"]


class World:
    """It has no lag and no time limit: the search supplies the one, and the server's clock decides the other."""

    def __init__(self, scope: Scope, timeline: Timeline) -> None:
        mission = scope.mission
        bare = dataclasses.replace(mission, decorators=())
        # A shared drawing keeps snapshots small, but only a level lights its fires in the order that a task does.
        shared, drawn = (bare, mission) if scope.has_fire else (mission, bare)
        self._levels = levels_of([drawn])
        room = Capacity.for_levels(levels_of([mission]), Capacity())
        summons = sum(command.said.order is not None for command in timeline.commands)
        flows = room.updates > Capacity.updates
        chunks = room.chunks if scope.has_fire or flows else Capacity.chunks
        self._simulator = simulator = Simulator(
            shared,
            profile=TIMINGS["ideal"],
            wait_for_moves=False,
            commands_a_step=COMMANDS_A_TICK,
            capacity=dataclasses.replace(room, chunks=chunks, entities=room.entities + 2 * min(summons, MOST_SUMMONS)),
        )
        commands = Table(Commands, 1, lines=COMMANDS_A_TICK, orders=COMMANDS_A_TICK)
        self._reset = simulator.resetter(self._levels, np.zeros(1, np.int32), np.array([scope.seed or 0], np.uint64))
        self._step = simulator.stepper(commands, np.ones(1, bool))
        self._commands, self._state, self._world = commands[0], simulator.state(), simulator.worlds[0]
        self._player, self._agent = simulator.worlds["player"][0], simulator.agents[0]
        self._physical = simulator.worlds["player"][_PHYSICAL]
        self._box = simulator.worlds["player"][["x0", "x1", "y0", "z0", "z1"]]
        self._senses, self._handlers = simulator.senses[0], simulator.handlers[0]
        self._clock = simulator.worlds["tick"] if scope.has_fire or timeline.has_shots else np.zeros(1)
        self._hand, self._entities = simulator.worlds["hand"][_HAND], self._world["entities"][_ENTITY]
        self.calm = False
        """Whether it starts with nothing that shoots or is shot, and summons nothing."""
        self._degrees_a_tick = float(self._handlers["degrees_a_tick"])
        self.has_time_limit = bool(self._handlers["time_limit"] != FOREVER)
        self._handlers["time_limit"] = FOREVER

    def start(self, place: Placement) -> None:
        for name, value in {**dataclasses.asdict(place), "placed": True}.items():
            self._levels[name][0] = value
        self._reset(0, 1)
        self._simulator.check()
        if self.calm:
            entities = self._world["entities"]
            entities["gone"] |= entities["kind"] != ITEM
            self._world["stock_count"] = self._world["entities_due"] = 0

    def aim_late(self, late: bool) -> None:
        """Whether a click meets entities where a lagging client has them."""
        self._handlers["late_stats"] = late

    def save(self) -> Snapshot:
        return [array.copy() for array in self._state]

    def restore(self, snapshot: Snapshot) -> None:
        for array, saved in zip(self._state, snapshot, strict=True):
            array[...] = saved

    def tick(self, commands: Sequence[Sent] = (), pace: float = 1.0, time_up: bool = False) -> float:
        """Run these commands and a tick that lasts `pace` ticks of the wall clock. Gives the reward."""
        all_said = [command.said for command in commands]
        if self.calm:
            all_said = [said._replace(order=None) if _summons(said.order) else said for said in all_said]
        write_commands(self._commands, all_said)
        self._handlers["degrees_a_tick"] = self._degrees_a_tick * pace
        self._handlers["time_limit"] = self._simulator.worlds["tick"][0] + 1 if time_up else FOREVER
        if self._step(0, 1):
            self._simulator.check()
        return float(self._senses["reward"])

    @property
    def position(self) -> Position:
        x0, x1, y0, z0, z1 = self._box.item(0)
        return (x0 + x1) / 2, y0, (z0 + z1) / 2

    @property
    def head(self) -> tuple[float, float]:
        return float(self._player["yaw"]), float(self._player["pitch"])

    @property
    def turning(self) -> tuple[float, float]:
        """The degrees of yaw and of pitch that the commands in force ask of a tick."""
        yaw, pitch = (abs(float(self._agent[name]) * self._degrees_a_tick) for name in ("turn", "pitch"))
        return yaw, pitch

    @property
    def on_ground(self) -> bool:
        return bool(self._player["on_ground"])

    @property
    def walking(self) -> bool:
        return bool(self._player["forward"] or self._player["left"])

    @property
    def life(self) -> float:
        return float(self._player["health"])

    @property
    def ended(self) -> bool:
        return bool(self._agent["ending"])

    def likeness(self) -> Hashable:
        """Equal for moments from which the same commands lead to the same things."""
        player = tuple(round(value * 4096) for value in self._physical.item(0))
        world = self._world
        blocks = int(world["changes"]), int(world["next_due"] - world["tick"]) if world["update_count"] else 0
        things = self._hand.item(0), *self._entities[: world["entity_count"]].tolist()
        return player, blocks, things, int(self._agent["ramp"]), int(self._agent["ending"]), int(self._clock[0])

    def set_life(self, life: float) -> None:
        self._player["health"], self._player["quiet"] = life, 0
        self._player["death_ticks"] *= life <= 0

    def set_fall(self, speed: float) -> None:
        self._player["vy"], self._player["on_ground"], self._player["resting"] = -speed, False, False

    def turn(self, yaw: float, pitch: float) -> None:
        self._player["yaw"] += yaw
        self._player["pitch"] += pitch

    def nudge(self, x: float, z: float) -> None:
        """Move sideways by just under this much, so that rounding cannot put the player inside a wall."""
        for axis, offset in (("x", x), ("z", z)):
            if abs(offset) > 2 * _GAP:
                for side in "01":
                    self._player[axis + side] += offset - math.copysign(_GAP, offset)
                self._player["resting"] = False


def _summons(order: Any) -> bool:
    return order is not None and bool(order["what"] == SUMMON)
