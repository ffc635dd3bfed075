"""Tiny worlds for tests: stone up to y=3, so that the player stands at y=4."""

from dataclasses import replace

import numpy as np

from simcraft_sim.backend import command_table
from simcraft_sim.blocks import BY_KIND
from simcraft_sim.capacity import Capacity
from simcraft_sim.compiled.cpu import Cpu
from simcraft_sim.compiled.kernels import rule
from simcraft_sim.minecraft.movement import move_player
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import levels_of
from simcraft_sim.profile import TIMINGS
from simcraft_sim.simulator import Simulator

STONE = "3;4*1;1;"
LETTERS = {"#": "stone", "g": "glass", ".": "carpet", "_": "stone_slab", "F": "fire", "E": "emerald_block"}
WINDOW = Capacity(corner=(-4, 2, -4), sides=(9, 9, 9), chunks=8, updates=256, touched=64)
DISCRETE, CONTINUOUS = xml.DiscreteMovementCommands(), xml.ContinuousMovementCommands()


def block(name, x, y, z, **attributes):
    return xml.DrawBlock(x, y, z, type=name, **attributes)


def cuboid(name, *corners, **attributes):
    return xml.DrawCuboid(*corners, type=name, **attributes)


def row(text, y=4):
    """Blocks along +z from the origin, one for each letter."""
    return [block(LETTERS[letter], 0, y, z) for z, letter in enumerate(text) if letter != " "]


def grid(low, high, absolute=True):
    return xml.ObservationFromGrid((xml.Grid("grid", xml.Pos(*low), xml.Pos(*high), absolute),))


def mission(draws=(), *handlers, at=(0.5, 4, 0.5), ground=STONE, **fields):
    return xml.Mission(
        world=xml.FlatWorldGenerator(ground),
        weather="clear",
        decorators=(xml.DrawingDecorator(tuple(draws)),) if draws else (),
        placement=at and xml.Placement(*at),
        handlers=(xml.ObservationFromFullStats(), *handlers),
        **fields,
    )


@rule
def _move_alone(index, worlds, terrains):
    move_player(worlds[index], terrains[0], worlds[index].player)
    return False


class Game:
    """Worlds that all get the same commands. The drawing is the mission's own, or with `as_level` each world's."""

    def __init__(self, described, worlds=1, *, ticks=1, timing="ideal", capacity=WINDOW, as_level=False, seed=0):
        bare = replace(described, decorators=())
        step_ticks = ticks if isinstance(ticks, tuple) else (ticks, ticks)
        self.simulator = Simulator(
            bare if as_level else described,
            worlds,
            profile=TIMINGS.get(timing, timing),
            step_ticks=step_ticks,
            capacity=capacity,
        )
        self.count, self.seeds = worlds, np.zeros(worlds, np.uint64)
        self.commands = command_table(["\n".join(["move 0"] * 4)] * worlds)
        levels = levels_of([described if as_level else bare])
        self._reset = self.simulator.resetter(levels, np.zeros(worlds, np.int32), self.seeds)
        self._step = self.simulator.stepper(self.commands, np.ones(worlds, bool))
        self.reset(seed)

    def reset(self, seed=0):
        self.seeds[:] = seed + np.arange(self.count)
        self._reset(0, self.count)
        self.simulator.check()

    def step(self, commands=""):
        """Gives a copy of the first world's senses."""
        lines = command_table([commands])["lines"][0]
        self.commands["lines"][:] = 0
        self.commands["lines"][:, : len(lines)] = lines
        self._step(0, self.count)
        self.simulator.check()
        return self.senses

    def move_alone(self):
        """A tick of movement with no damage, which would stop a player in lava."""
        Cpu().bind(_move_alone, self.simulator.worlds.records, self.simulator.terrain.records)(0, self.count)

    def trace(self, field, steps, commands=""):
        """A field of the senses after each step, with the commands sent in the first."""
        return [self.step(commands if step == 0 else "")[field].item() for step in range(steps)]

    def all(self, field):
        return self.simulator.senses[field].copy()

    @property
    def senses(self):
        return self.simulator.senses.copy_to_host()[0]

    @property
    def position(self):
        return tuple(self.senses[axis].item() for axis in "xyz")

    @property
    def player(self):
        """The first world's player, live."""
        return self.simulator.worlds["player"][0]

    @property
    def names(self):
        return [BY_KIND[kind].name for kind in self.senses["grid"]]

    @property
    def descriptions(self):
        bits = int(self.senses["descriptions"])
        return [words for bit, words in enumerate(self.simulator.descriptions) if bits >> bit & 1]
