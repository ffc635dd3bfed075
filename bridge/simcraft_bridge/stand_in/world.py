"""The stand-in's one world, played a tick at a time. As in Malmo, a mission finds what the last one left."""

import dataclasses
import zlib
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from simcraft_bridge.frames import FrameFormat, streams_of
from simcraft_bridge.messages import DEATH_CODE, ENDED, PLAYER_DIED, MissionEnded
from simcraft_bridge.observations import COUNTERS, ObservationFormat
from simcraft_sim.backend import DIED, TIME_UP, Commands, read_command, write_commands
from simcraft_sim.capacity import Capacity
from simcraft_sim.colour_map import check_textures
from simcraft_sim.compiled.kernels import Kernel
from simcraft_sim.compiled.records import Table
from simcraft_sim.errors import InputError, MissionError
from simcraft_sim.minecraft.health import DEATH_TICKS
from simcraft_sim.minecraft.pausing import pause_updates, resume_updates
from simcraft_sim.mission.approximations import name_approximations
from simcraft_sim.mission.decorators import drawn_out, is_unseeded
from simcraft_sim.mission.elements import Mission
from simcraft_sim.mission.level import levels_of
from simcraft_sim.profile import Profile
from simcraft_sim.simulator import Simulator

COMMANDS_A_TICK = 16
ROOM = Capacity(chunks=1 << 15, updates=1 << 18, disturbed=1 << 12, entities=1 << 12, stocks=1 << 12, touched=1 << 14)


class Tick(NamedTuple):
    observation: str
    reward: float
    frames: Mapping[str, bytes]
    ended: MissionEnded | None = None


class World:
    _simulator: Simulator
    _senses: Any

    def __init__(self, profile: Profile) -> None:
        self._profile, self._label = profile, f"{zlib.crc32(repr(profile).encode()):08x}"
        self._rules: Mission | None = None
        check_textures(profile.colours)
        self._carried = dict.fromkeys(COUNTERS, 0)
        self._commands = Table(Commands, 1, lines=COMMANDS_A_TICK, orders=COMMANDS_A_TICK)
        self._row = self._commands[0]

    def load(self, mission: Mission) -> None:
        """Get ready for a mission, or raise `MissionError` and stay as it is."""
        self._level, self._mission = levels_of([mission]), mission
        # All drawing is the level's, so that missions which differ only in that share a simulator.
        rules, last = dataclasses.replace(mission, decorators=(), placement=None, description=None), self._rules
        reused = last is not None and not mission.world.force_reset and _world_of(last) == _world_of(rules)
        if rules != last:
            simulator = Simulator(
                rules, profile=self._profile, wait_for_moves=False, commands_a_step=COMMANDS_A_TICK, capacity=ROOM
            )
        else:
            simulator = self._simulator
        name_approximations(mission)
        self._carried = {name: self._carried[name] + int(self._senses[name]) if reused else 0 for name in COUNTERS}
        if rules != last:
            simulator.worlds = self._simulator.worlds if reused else simulator.worlds
            self._rules, self._simulator, self._format = rules, simulator, ObservationFormat(rules)
            self._frame_format = FrameFormat(rules, self._profile.colours) if streams_of(rules) else None
            self._step = simulator.stepper(self._commands, np.ones(1, bool))
            self._senses, self._agent = simulator.senses[0], simulator.agents[0]
        simulator.worlds["reused"][0] = reused

    def start(self, seed: int) -> Tick:
        simulator, world = self._simulator, self._simulator.worlds[0]
        if is_unseeded(self._mission):
            self._level = levels_of([drawn_out(self._mission, seed)])
        places = np.zeros(world["update_count"] * world["reused"], np.int64)
        self._run(pause_updates, places)
        simulator.resetter(self._level, np.zeros(1, np.int32), np.array([seed], np.uint64))(0, 1)
        self._run(resume_updates, places)
        simulator.check()
        self._waiting: deque[str] = deque()
        return Tick(self._format.write(self._senses, self._carried, (), self._label), 0.0, self._frames())

    def tick(self, commands: Sequence[str]) -> Tick:
        """Takes up to `COMMANDS_A_TICK` commands. Raises `InputError` or `RunError` for what is not simulated."""
        all_said = []
        for command in commands:
            try:
                said = read_command(command)
            except MissionError:
                raise
            except InputError:
                continue  # the mod, too, says nothing about a command that it cannot read
            if said.verb:
                verb, _, argument = command.strip().partition(" ")
                self._waiting.append(f"{verb.lower()} {argument}")
                all_said.append(said)
        if all_said:
            write_commands(self._row, all_said)
        faulted = self._step(0, 1)
        if all_said:
            write_commands(self._row, ())
        if faulted:
            self._simulator.check()
        if self._senses["ending"]:
            return Tick("", 0.0, self._frames() if self._senses["ending"] & TIME_UP else {}, self._ending())
        ran = self._accepted() if self._waiting else ()
        observation = self._format.write(self._senses, self._carried, ran, self._label)
        return Tick(observation, float(self._senses["reward"]), self._frames())

    def _frames(self) -> dict[str, bytes]:
        """Their pose is the client's own, which stats may lag behind."""
        if not self._frame_format:
            return {}
        x0, x1, y, z0, z1, *head = self._simulator.worlds["player"][["x0", "x1", "y0", "z0", "z1", "yaw", "pitch"]][0]
        return self._frame_format.write(self._senses, ((x0 + x1) / 2, y, (z0 + z1) / 2, *head))

    def _accepted(self) -> list[str]:
        ran = [self._waiting.popleft() for _ in range(len(self._waiting) - self._agent["waiting_count"])]
        bits = int(self._agent["accepted"])
        return [command for age, command in zip(reversed(range(len(ran))), ran, strict=True) if bits >> age & 1]

    def _ending(self) -> MissionEnded:
        senses, simulator = self._senses, self._simulator
        rewards = {0: float(senses["reward"])} if senses["reward"] else {}
        if simulator.worlds["player"]["death_ticks"][0] >= DEATH_TICKS and not int(senses["ending"]) & ~(
            DIED | TIME_UP
        ):
            return MissionEnded(PLAYER_DIED, DEATH_CODE, rewards)
        words = (words for bit, words in enumerate(simulator.descriptions) if int(senses["descriptions"]) >> bit & 1)
        return MissionEnded(ENDED, ";".join(words), rewards)

    def _run(self, kernel: Kernel, places: Any) -> None:
        simulator = self._simulator
        simulator.device.bind(kernel, simulator.worlds.records, simulator.terrain.records, places)(0, 1)


def _world_of(mission: Mission) -> tuple[str, str]:
    """What Malmo compares to decide whether a mission needs a new world."""
    return mission.world.generator_string, mission.name
