"""A tiny task with continuous actions, float32 observations and figures: turn to face south.

It has a folder to itself because kernels are cached by a hash of their folder's sources.
"""

import math
from typing import ClassVar

import numpy as np
from gymnasium.spaces import Box

from simcraft.tasks import Entry
from simcraft.tasks.task import PLAYING, SUCCEEDED, TIMED_OUT, Options, Task
from simcraft_sim.capacity import Capacity
from simcraft_sim.compiled.chance import LEVEL_STREAM, fraction, split
from simcraft_sim.compiled.kernels import rule
from simcraft_sim.compiled.records import F32, I32, Record, Table
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import Level

ENTRY = Entry("simcraft/Facing-v0", "tests.facing.task:Facing")
STEPS, CLOSE = 12, 10.0


class Settings(Record):
    steps: I32


class Memory(Record):
    turns: I32
    degrees_off: F32


@rule
def off_south(yaw):
    return yaw - 360 * math.floor(yaw / 360 + 0.5)


@rule
def generate(settings, memory, level, seed):
    level.x, level.y, level.z, level.placed = 0.5, 4.0, 0.5, True
    level.yaw = 240 * fraction(split(seed, LEVEL_STREAM)) - 120


@rule
def observe(settings, memory, senses, observation):
    if senses.ticks == 0:
        memory.turns = 0
    observation[0], observation[1] = off_south(senses.yaw) / 180, memory.turns / settings.steps


@rule
def score(settings, memory, senses):
    memory.turns += 1
    memory.degrees_off = abs(off_south(senses.yaw))
    verdict = PLAYING if memory.turns < settings.steps else SUCCEEDED if memory.degrees_off < CLOSE else TIMED_OUT
    return -memory.degrees_off / 180, verdict


@rule
def leftwards(settings, plan, world, terrain):
    return 1


class Facing(Task):
    """Face south when the steps are up."""

    name = "facing"
    options_class = Options
    presets: ClassVar = {"plain": {}}
    map_key = "all is ground"
    generate, observe, score = staticmethod(generate), staticmethod(observe), staticmethod(score)
    planners: ClassVar = {"expert": leftwards}

    def __init__(self, options):
        super().__init__(options)
        self.actions, self.continuous = ("turn 0.5\ncrouch 0", "turn -0.25\ncrouch 1"), True
        self.figures = ("turns", "degrees_off")
        self.mission = xml.Mission(
            summary="Face south",
            world=xml.FlatWorldGenerator("3;7,2*3,2;1;"),
            server_quits=(xml.ServerQuitFromTimeUp(60_000.0, "time_up"), xml.ServerQuitWhenAnyAgentFinishes()),
            handlers=(xml.ObservationFromFullStats(), xml.ContinuousMovementCommands()),
        )
        self.step_ticks, self.capacity = (4, 4), Capacity(chunks=0, updates=1, entities=0, touched=1)
        self.state_space = Box(-1, 1, (2,), np.float32)
        self.settings = Table.of(Settings, steps=STEPS)
        self.training_seconds, self.learner_settings = 1, {"worlds": 256, "minibatch": 512, "width": 32}

    def memories(self, count):
        return Table(Memory, count)

    def blank_levels(self, count, *, whole=True):
        return Table(Level, count, draws=0)

    def blank_plans(self, count):
        return Table(Settings, count)

    def fitted_to(self, mission):
        return self

    def check_start(self, senses):
        pass

    def picture(self, senses, memory):
        return np.full((8, 8, 3), memory["turns"], np.uint8)

    def map(self, senses):
        return np.zeros((1, 1, 3), np.uint8), (0, 0)

    def text(self, senses, memory):
        return f"{senses['yaw']:.0f}"
