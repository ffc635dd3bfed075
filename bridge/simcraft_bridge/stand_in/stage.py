"""One world under one mission's rules. Its blocks and entities outlast the rules, so stages share them."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from simcraft_sim.backend import Commands, Said, write_commands
from simcraft_sim.capacity import Capacity
from simcraft_sim.compiled.records import Table
from simcraft_sim.minecraft.pausing import pause_updates, resume_updates
from simcraft_sim.mission.elements import Mission
from simcraft_sim.profile import Profile
from simcraft_sim.simulator import Simulator

COMMANDS_A_TICK = 16
ROOM = Capacity(chunks=1 << 15, updates=1 << 18, disturbed=1 << 12, entities=1 << 12, stocks=1 << 12, touched=1 << 14)
# A simulator makes its terrain in a scratch world of its own size, and its own world is swapped for the shared one.
CRAMPED = dataclasses.replace(ROOM, chunks=1, updates=1, disturbed=1)
KEPT_STAGES = 16


class Stage:
    def __init__(self, profile: Profile, worlds: Table, rules: Mission) -> None:
        self.rules, self.kinds = rules, set(map(type, rules.handlers))
        self.simulator = simulator = Simulator(
            rules, profile=profile, wait_for_moves=False, commands_a_step=COMMANDS_A_TICK, capacity=CRAMPED
        )
        simulator.worlds = worlds
        commands = Table(Commands, 1, lines=COMMANDS_A_TICK, orders=COMMANDS_A_TICK)
        self._row, self._step = commands[0], simulator.stepper(commands, np.ones(1, bool))
        self._blank = commands.memory.tobytes()
        self._sent = commands.memory.data.cast("B")
        self.world, self.senses = worlds[0], simulator.senses[0]
        self.waiting: Callable[[], int] = simulator.agents["waiting_count"].item
        self.accepted: Callable[[], int] = simulator.agents["accepted"].item
        self.ending: Callable[[], int] = simulator.senses["ending"].item
        self.reward: Callable[[], float] = simulator.senses["reward"].item

    def start(self, level: Table, seed: int, reused: bool) -> None:
        simulator = self.simulator
        self.world["reused"] = reused
        places = np.zeros(self.world["update_count"] * reused, np.int64)
        self._carry(pause_updates, places)
        simulator.resetter(level, np.zeros(1, np.int32), np.array([seed], np.uint64))(0, 1)
        self._carry(resume_updates, places)
        simulator.check()

    def tick(self, all_said: Sequence[Said] = ()) -> None:
        if all_said:
            write_commands(self._row, all_said)
        faulted = self._step(0, 1)
        if all_said:
            self._sent[:] = self._blank
        if faulted:
            self.simulator.check()

    def _carry(self, kernel: Any, places: Any) -> None:
        if len(places):
            simulator = self.simulator
            simulator.device.bind(kernel, simulator.worlds.records, simulator.terrain.records, places)(0, 1)


def new_stages(profile: Profile) -> Callable[[Mission], Stage]:
    """Gives the stage for some rules, always in the same new world."""
    return functools.lru_cache(KEPT_STAGES)(functools.partial(Stage, profile, ROOM.worlds(1)))
