"""What catch the mob's parts share, and its levels: the obstacles, and where the agent and the animal start."""

import numpy as np

from simcraft_sim.blocks import BY_NAME
from simcraft_sim.compiled.chance import LEVEL_STREAM, Stream, below, split
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import F32, F64, I32, I64, U8, Bool, Record, Span, items
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import CUBOID, ENTITY, Level, add_draw, add_order
from simcraft_sim.mission.orders import SUMMON

GROUND = "3;7,2*3,2;1;"
FEET = 4
SMALLEST, LARGEST = 7, 31
OBSTACLE, LONGEST_WALL, TRIES = BY_NAME["log"].kind, 4, 4
PITCH = 10.0  # so that the camera sees a chicken at arm's length
STEP_TICKS, DEGREES_A_TICK = 4, 9.0

CONTROLS = ((1, 0), (1, -0.4), (1, 0.4), (1, -1), (1, 1), (0, -1), (0, 1), (-1, 0))
"""Each action's move and turn."""
FORWARD, VEER, SWERVE, SPIN = 0, 1, 3, 5  # to the left, where the next is to the right


def fence_around(size: int) -> tuple[xml.Drawing, ...]:
    """The cells inside run from 0 to `size - 1`."""
    sides = (-1, -1, size, -1), (-1, size, size, size), (-1, 0, -1, size - 1), (size, 0, size, size - 1)
    return tuple(xml.DrawCuboid(x0, FEET, z0, x1, FEET, z1, type="fence") for x0, z0, x1, z1 in sides)


class Settings(Record):
    size: I32
    walls: I32
    command_delay: I32
    animal: U8


class Memory(Record):
    chance: Stream
    x: F64
    z: F64
    animal_x: F64
    animal_z: F64
    yaw: F32
    distance: F32
    """At the last observation, as are those above."""
    sighted: Bool
    taken: Span[I64]
    """While a level is made: for each z, a bit for each x that holds an obstacle."""


@rule
def generate(settings: Settings, memory: Memory, level: Level, seed: np.uint64) -> None:
    """No wall touches another or the fence, even at a corner, so every free cell can be reached.

    Walls are two blocks high: from a lower one, an animal could step over the fence.
    """
    chance, taken, size = memory.chance, items(memory.taken), settings.size + 0
    chance.state, level.count, level.order_count = split(seed, LEVEL_STREAM), 0, 0
    for z in range(size):
        taken[z] = 0
    for _ in range(TRIES * settings.walls):
        if level.count < settings.walls:
            _try_wall(memory, level, size)

    x, z = _free_cell(memory, size, -size, -size)
    level.x, level.y, level.z, level.placed = x + 0.5, FEET, z + 0.5, True
    level.yaw, level.pitch = below(chance, 360) - 180, PITCH
    x, z = _free_cell(memory, size, x, z)
    summons = add_order(level, SUMMON, settings.animal + 0)
    summons.x, summons.y, summons.z, summons.yaw, summons.spoken = x + 0.5, FEET, z + 0.5, below(chance, 360), False
    add_draw(level, ENTITY + 0, 0, (x, FEET + 0, z), (x, FEET + 0, z))


@inline_rule
def _try_wall(memory: Memory, level: Level, size: int) -> None:
    chance, taken = memory.chance, items(memory.taken)
    length = 1 + below(chance, LONGEST_WALL)
    width, depth = (length, 1) if below(chance, 2) else (1, length)
    x, z = 1 + below(chance, size - 1 - width), 1 + below(chance, size - 1 - depth)
    for row in range(z - 1, z + depth + 1):
        if taken[row] >> (x - 1) & (1 << width + 2) - 1:
            return
    for row in range(z, z + depth):
        taken[row] |= (1 << width) - 1 << x
    add_draw(level, CUBOID + 0, OBSTACLE + 0, (x, FEET + 0, z), (x + width - 1, FEET + 1, z + depth - 1))


@inline_rule
def _free_cell(memory: Memory, size: int, other_x: int, other_z: int) -> tuple[int, int]:
    """At least half the pen from another. The furthest corner always is, and is free."""
    while True:
        x, z = below(memory.chance, size), below(memory.chance, size)
        dx, dz = x - other_x, z - other_z
        if not items(memory.taken)[z] >> x & 1 and 4 * (dx * dx + dz * dz) >= size * size:
            return x, z
