"""What the parts of find-the-goal share, and its levels: where the goal lies and where the player starts."""

import numpy as np

from simcraft_sim.blocks import BY_NAME
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import F32, F64, I32, Bool, Record
from simcraft_sim.mission.classroom import goal_and_start
from simcraft_sim.mission.java_random import STATE_MASK, JavaRandom, set_seed
from simcraft_sim.mission.level import CUBOID, Level, add_draw
from simcraft_sim.mission.masonry import PALETTES

GROUND = "3;7,220*1,5*3,2;3;,biome_1"
PALETTE = PALETTES["dungeon"]
GOAL = BY_NAME[PALETTE.goal].kind
GOALS = tuple(BY_NAME[palette.goal].kind for palette in PALETTES.values())
DEGREES_A_TICK = 9.0

ACTIONS = ("move 0\nturn 0", "move 1", "move -1", "turn 1", "turn -1")
STOP, FORWARD, BACK, RIGHT, LEFT = range(len(ACTIONS))


class Settings(Record):
    width: I32
    length: I32
    command_delay: I32


class Memory(Record):
    random: JavaRandom
    found: Bool
    goal_x: F64
    goal_z: F64
    """Its middle, once the grid has shown it."""
    time: I32
    x: F64
    z: F64
    yaw: F32
    """The latest stats."""
    vx: F32
    vz: F32
    turned: F32
    """In a tick, on the way to those."""


@inline_rule
def is_goal(kind: int) -> bool:
    return kind in GOALS


@rule
def generate(settings: Settings, memory: Memory, level: Level, seed: np.uint64) -> None:
    """As `ClassroomDecorator` does with this seed. The room itself is the mission's."""
    set_seed(memory.random, int(np.int64(seed & np.uint64(STATE_MASK))))
    goal, start = goal_and_start(memory.random, settings.width + 0, settings.length + 0)
    (level.x, level.y, level.z), level.placed, level.count = start, True, 0
    add_draw(level, CUBOID, GOAL, goal, goal)
