"""What wood harvest's parts share: the arena, what is worth collecting in it, and the actions."""

import itertools
from typing import NamedTuple

import numpy as np

from simcraft_sim.blocks import BY_NAME, KIND
from simcraft_sim.compiled.chance import Stream
from simcraft_sim.compiled.records import I32, U8, Bool, Record, Span
from simcraft_sim.item_kinds import ITEM_KINDS, KINDS
from simcraft_sim.mission import elements as xml

GROUND = "3;7,2;1;"
FLOOR = 2  # where the player stands
RADIUS, FOREST_RADIUS = 10, 13  # from the middle to the last block inside the wall
PILLAR, HIGHEST_HILL, TALLEST_TREE = 3, 2, 6
STEP_TICKS, DEGREES_A_SECOND = 4, 60.0


class Resource(NamedTuple):
    figure: str
    block: str
    item: str
    worth: int


RESOURCES = (
    Resource("logs", "log", "log", 1),
    Resource("stone", "stone", "cobblestone", 1),
    Resource("iron", "iron_ore", "iron_ore", 2),
    Resource("diamonds", "diamond_ore", "diamond", 3),
)
BLOCKS = np.array([BY_NAME[resource.block].kind for resource in RESOURCES], np.uint8)
ITEMS = np.array([ITEM_KINDS[resource.item] for resource in RESOURCES], np.uint16)
BLOCK_WORTH, ITEM_WORTH = np.zeros(KIND + 1, np.uint8), np.zeros(KINDS, np.uint8)
BLOCK_WORTH[BLOCKS] = ITEM_WORTH[ITEMS] = [resource.worth for resource in RESOURCES]
LOG = BY_NAME["log"].kind
QUARRY = np.array([3, 0, 1, 0, 0, 2, 0, 1, 1, 0, 3, 0, 0, 1, 0, 2, 2, 0, 1, 0], np.uint8)
"""The resource of each pillar in turn. Pillars go round the four quarters, so each gets some of the ores."""
TOOLS = ("diamond_axe", "iron_pickaxe")

# An action is a gait, a turn, a pitch and a swing, in the order of `itertools.product`.
STAND, WALK, LEAP = range(3)
REST, CHOP, MINE = range(3)


def action_rows(forest: bool, quarry: bool) -> tuple[str, ...]:
    gaits = ["move 0\njump 0", "move 1\njump 0", "move 1\njump 1"] if forest else ["move 0", "move 1"]
    swings = ["attack 0", *(["hotbar.1 1\nattack 1", "hotbar.2 1\nattack 1"] if quarry else ["attack 1"])]
    turns, pitches = ([f"{verb} {rate}" for rate in (-1, 0, 1)] for verb in ("turn", "pitch"))
    return tuple(map("\n".join, itertools.product(gaits, turns, pitches, swings)))


def walls(forest: bool) -> xml.DrawingDecorator:
    """As published, the grass goes down to the void."""
    inner, top = (FOREST_RADIUS, FLOOR + HIGHEST_HILL + 2) if forest else (RADIUS, FLOOR + 2)
    return xml.DrawingDecorator(
        (
            xml.DrawCuboid(-inner, 0, -inner, inner, FLOOR - 1, inner, type="grass"),
            xml.DrawCuboid(-inner - 1, FLOOR, -inner - 1, inner + 1, top, inner + 1, type="brick_block"),
            xml.DrawCuboid(-inner, FLOOR, -inner, inner, top, inner, type="air"),
        )
    )


class Settings(Record):
    trees: I32
    forest: Bool
    quarry: Bool
    goal: I32
    everything: I32
    """The worth of a level from a file."""
    command_delay: I32


class Memory(Record):
    chance: Stream
    logs: I32
    stone: I32
    iron: I32
    diamonds: I32
    worth: I32
    everything: I32
    """The worth of a generated level."""
    heights: Span[U8]
    """Of the forest's ground, while it is generated."""
