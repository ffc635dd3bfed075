"""Tiny worlds for tests: stone up to y=3, so that the player stands at y=4."""

from collections import Counter
from dataclasses import replace

import numpy as np

from simcraft_sim.backend import command_table, read_command, write_commands
from simcraft_sim.blocks import BY_KIND, KIND, META_SHIFT
from simcraft_sim.capacity import Capacity
from simcraft_sim.compiled.cpu import Cpu
from simcraft_sim.compiled.kernels import rule
from simcraft_sim.entity_kinds import ITEM
from simcraft_sim.item_kinds import ITEM_KIND, ITEM_NAMES
from simcraft_sim.minecraft.cells import STATE
from simcraft_sim.minecraft.movement import move_player
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import SET_UP, levels_of
from simcraft_sim.profile import TIMINGS
from simcraft_sim.simulator import Simulator

STONE = "3;4*1;1;"
LETTERS = {"#": "stone", "g": "glass", ".": "carpet", "_": "stone_slab", "F": "fire", "E": "emerald_block"}
WINDOW = Capacity(corner=(-4, 2, -4), sides=(9, 9, 9), chunks=32, updates=1024, touched=64)
ROOMY = Capacity(corner=(-12, 2, -12), sides=(25, 9, 25), updates=4096, entities=128)
PLAIN = replace(WINDOW, entities=0)
CHAT, INVENTORY = xml.ChatCommands(), xml.ObservationFromFullInventory()
NEARBY = xml.ObservationFromNearbyEntities((xml.Range("near", 200, 200, 200),))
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


def item(name, x, y, z, **attributes):
    return xml.DrawItem(x, y, z, type=name, **attributes)


def dispenser(x, y, z, face, arrows):
    return xml.DrawContainer(x, y, z, "dispenser", face, (xml.Object("arrow", arrows),))


def carrying(*stacks):
    """Each is a slot, a name, and perhaps a count."""
    return xml.Inventory(tuple(xml.InventoryItem(*stack) for stack in stacks))


def collecting(**rewards):
    return xml.RewardForCollectingItem(tuple(xml.ItemReward(reward, type=name) for name, reward in rewards.items()))


def summon(name, at, **tags):
    """The slash command. A tuple is written as a list of numbers."""

    def numbers(values):
        return [f"{value:.6f}" for value in values]

    written = {
        tag: f"[{','.join(numbers(value))}]" if isinstance(value, tuple) else value for tag, value in tags.items()
    }
    return f"/summon {name} {' '.join(numbers(at))} {{{','.join(f'{tag}:{value}' for tag, value in written.items())}}}"


def fireball(at, direction=(0, 0, 0), power=(0, 0, 0)):
    return summon("fireball", at, direction=direction, power=power)


def mounted_ghast(at, yaw=180):
    return summon("minecart", at, NoGravity=1, Passengers=f"[{{id:ghast,Rotation:[{yaw}f,0f]}}]")


def place(entity):
    return np.array([entity[axis] for axis in "xyz"])


def velocity(entity):
    return np.array([entity[f"v{axis}"] for axis in "xyz"])


def mission(draws=(), *handlers, at=(0.5, 4, 0.5), ground=STONE, set_up=(), **fields):
    return xml.Mission(
        description="\n".join([SET_UP, *set_up]) if set_up else None,
        world=xml.FlatWorldGenerator(ground),
        weather="clear",
        decorators=(xml.DrawingDecorator(tuple(draws)),) if draws else (),
        placement=at and xml.Placement(*at),
        handlers=(xml.ObservationFromFullStats(), *handlers),
        **fields,
    )


def _tally(stacks):
    tally = Counter()
    for kind, count in stacks.tolist():
        tally[ITEM_NAMES[kind & ITEM_KIND]] += count
    return +tally


@rule
def _move_alone(index, worlds, terrains):
    move_player(worlds[index], terrains[0], worlds[index].player)
    return False


class Game:
    """Worlds that all get the same commands. The drawing is the mission's own, or with `as_level` each world's."""

    def __init__(
        self, described, worlds=1, *, ticks=1, timing="ideal", capacity=WINDOW, as_level=False, seed=0, head_start=0
    ):
        bare = replace(described, decorators=())
        step_ticks = ticks if isinstance(ticks, tuple) else (ticks, ticks)
        self.simulator = Simulator(
            bare if as_level else described,
            worlds,
            profile=TIMINGS.get(timing, timing),
            step_ticks=step_ticks,
            head_start=head_start,
            capacity=capacity,
        )
        self.capacity, self.count, self.seeds = capacity, worlds, np.zeros(worlds, np.uint64)
        self.commands = command_table(["\n".join(["chat /kill"] * 4)] * worlds)
        levels = levels_of([described if as_level else bare], set_up=True)
        self._reset = self.simulator.resetter(levels, np.zeros(worlds, np.int32), self.seeds)
        self._step = self.simulator.stepper(self.commands, np.ones(worlds, bool))
        self.reset(seed)

    def reset(self, seed=0):
        self.seeds[:] = seed + np.arange(self.count)
        self._reset(0, self.count)
        self.simulator.check()

    def step(self, commands=""):
        """Gives a copy of the first world's senses."""
        write_commands(self.commands[0], [read_command(line) for line in commands.splitlines()])
        for field in ("lines", "orders"):
            self.commands[field][1:] = self.commands[field][0]
        self._step(0, self.count)
        self.simulator.check()
        return self.senses

    def draw(self, draws):
        """Draws in the episode that is being played."""
        levels = levels_of([mission(draws)])
        levels["continues"][:] = True
        self.simulator.resetter(levels, np.zeros(self.count, np.int32), self.seeds)(0, self.count)
        self.simulator.check()

    def cells(self, *names, world=0):
        """Where the window holds these blocks, each with its metadata. A liquid's name covers its flowing kind."""
        kinds = [block.kind for block in BY_KIND.values() if block.name.removeprefix("flowing_") in names]
        (x0, y0, z0), (width, height, depth) = self.capacity.corner, self.capacity.sides
        window = self.simulator.worlds[world]["window"][: width * height * depth].reshape(height, depth, width)
        return {
            (x + x0, y + y0, z + z0): int(window[y, z, x] & STATE) >> META_SHIFT
            for y, z, x in np.argwhere(np.isin(window & KIND, kinds)).tolist()
        }

    def move_alone(self):
        """A tick of movement with no damage, which would stop a player in lava."""
        Cpu().bind(_move_alone, self.simulator.worlds.records, self.simulator.terrain.records)(0, self.count)

    def trace(self, field, steps, commands=""):
        """A field of the senses after each step, with the commands sent in the first."""
        return [self.step(commands if step == 0 else "")[field].item() for step in range(steps)]

    def all(self, field):
        return self.simulator.senses[field].copy()

    def entities(self, kind=None, world=0):
        """Copies of those that the server has."""
        own = self.simulator.worlds[world]
        found = own["entities"][: own["entity_count"]]
        return found[~found["gone"] & ((found["kind"] == kind) | (kind is None))]

    @property
    def lying(self):
        """The first world's loose items, by name."""
        return _tally(self.entities(ITEM)["stack"])

    @property
    def carried(self):
        return _tally(self.simulator.worlds[0]["inventory"])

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
