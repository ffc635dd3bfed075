"""Each wall's gap, with what lies in it and behind it. A level is written a few walls at a time, as they come near."""

import numpy as np

from simcraft.tasks.lava_corridor.track import (
    BRICK,
    COAL_ORE,
    DIAMOND,
    DIAMOND_ORE,
    EDGE,
    FEET,
    FLOOR,
    HEAD,
    PRESSURE_PLATE,
    SPACING,
    Memory,
    Settings,
)
from simcraft_sim.backend import Senses
from simcraft_sim.blocks import AIR, DISPENSER, LAVA, META_SHIFT, STONE
from simcraft_sim.compiled.chance import LEVEL_STREAM, below, split
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.mission.level import CONTAINER, CUBOID, ITEM, PATTERN, Level, add_draw

WALLS_A_PART = 5
HORIZON = 14  # rows ahead of the player that are always drawn, which is more than anything sees or reaches
GATE, HURDLE, PIT, TRAP = range(4)
FACING_WEST, FACING_EAST = (DISPENSER | face << META_SHIFT for face in (4, 5))


@inline_rule
def room_for_a_wall(hazards: bool) -> tuple[int, int]:
    """The most draws and cells of pattern."""
    return (7, 2 * EDGE + 1 + 4) if hazards else (2, 12)


@rule
def generate(settings: Settings, memory: Memory, level: Level, seed: np.uint64) -> None:
    memory.chance.state, memory.walls_drawn = split(seed, LEVEL_STREAM), 0
    level.x, level.y, level.z, level.yaw, level.pitch, level.placed = 0.5, FEET, -0.5, 0.0, 45.0, True
    _write_part(settings, memory, level)
    level.continues = False


@inline_rule
def extend(settings: Settings, memory: Memory, senses: Senses, level: Level) -> bool:
    undrawn = memory.walls_drawn * SPACING
    if undrawn > min(senses.z + HORIZON, settings.length):
        return False
    _write_part(settings, memory, level)
    level.continues = True
    return True


@rule
def _write_part(settings: Settings, memory: Memory, level: Level) -> None:
    """As many walls as the level has room for."""
    walls, used = settings.length // SPACING + 1, 0
    level.count = 0
    for _ in range(min(len(items(level.draws)) // room_for_a_wall(settings.hazards)[0], walls - memory.walls_drawn)):
        wall, z = memory.walls_drawn + 0, memory.walls_drawn * SPACING
        memory.walls_drawn += 1
        west = below(memory.chance, 6) - 4 if wall else -1
        east, inner = west + 2 + (west == -4), 0 < wall < walls - 1
        sort = below(memory.chance, 4 - wall % 2) if settings.hazards and inner else GATE
        if sort == HURDLE:
            continue
        if settings.hazards:
            add_draw(level, CUBOID, BRICK, (-EDGE, HEAD, z), (west - 1, HEAD, z))
            add_draw(level, CUBOID, BRICK, (east + 1, HEAD, z), (EDGE, HEAD, z))
        used = _cut_gap(memory, level, used, (west, east, z), inner and sort == GATE and not settings.loose)
        if sort == PIT:
            used = _dig_pit(memory, level, used, z + 2)
        elif sort == TRAP:
            _set_trap(level, west, east, z)
        elif settings.loose and wall and below(memory.chance, 4) == 0:
            x = west + below(memory.chance, east - west + 1)
            add_draw(level, ITEM, DIAMOND, (x, FEET, z), (x, FEET, z))


@inline_rule
def _cut_gap(memory: Memory, level: Level, used: int, gap: tuple[int, int, int], ores: bool) -> int:
    """Up to two of each ore lie in the two rows behind it, and a diamond may fall on a coal's place."""
    (west, east, z), pattern = gap, items(level.pattern)
    width, rows = east - west + 1, 3 if ores else 1
    add_draw(level, PATTERN, AIR, (west, FEET, z), (east, FEET, z + rows - 1))
    for cell in range(width * rows):
        pattern[np.uintp(used + cell)] = AIR
    for ore in (COAL_ORE, DIAMOND_ORE):
        for _ in range(below(memory.chance, 3) if ores else 0):
            pattern[np.uintp(used + width + below(memory.chance, 2 * width))] = ore
    return used + width * rows


@inline_rule
def _dig_pit(memory: Memory, level: Level, used: int, z: int) -> int:
    """A row of lava in the floor, with a bridge one or two blocks wide."""
    pattern, bridge, width = items(level.pattern), below(memory.chance, 2 * EDGE), 1 + below(memory.chance, 2)
    add_draw(level, PATTERN, AIR, (-EDGE, FLOOR, z), (EDGE, FLOOR, z))
    for cell in range(2 * EDGE + 1):
        pattern[used + cell] = STONE if 0 <= cell - bridge < width else LAVA
    return used + 2 * EDGE + 1


@inline_rule
def _set_trap(level: Level, west: int, east: int, z: int) -> None:
    """On each side of the gap, a plate that makes a dispenser in the wall shoot across it."""
    for plate, x, dispenser in ((west, west - 1, FACING_EAST), (east, east + 1, FACING_WEST)):
        add_draw(level, CONTAINER, dispenser, (x, FEET, z), (x, FEET, z)).arrows = 1
        add_draw(level, CUBOID, PRESSURE_PLATE, (plate, FEET, z), (plate, FEET, z))
