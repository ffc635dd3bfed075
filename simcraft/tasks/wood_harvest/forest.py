"""A forest's level: low hills, pools of lava, and oaks."""

from simcraft.tasks.wood_harvest.arena import (
    FLOOR,
    FOREST_RADIUS,
    HIGHEST_HILL,
    LOG,
    TALLEST_TREE,
    Memory,
    Settings,
)
from simcraft_sim.blocks import AIR, DIRT, GRASS, LAVA, LEAVES
from simcraft_sim.compiled.chance import below
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.minecraft.boxes import length
from simcraft_sim.mission.level import PATTERN, Level, add_draw

SIDE, LAYERS = 2 * FOREST_RADIUS + 1, 2 + HIGHEST_HILL + TALLEST_TREE  # from the floor's grass to the highest leaves
HILLS, SLOPE = 5, 0.4
POOLS, CLEARING = 2, 3
CANOPY, SHORTEST_TREE = 2, 4
SPARKS = 3  # how far from lava, sideways or up, a block can catch fire
MOST_TRIES = 2000


@rule
def grow_forest(settings: Settings, memory: Memory, level: Level) -> None:
    """Coordinates here count from the lowest corner. No tree is within reach of a pool's sparks."""
    pattern, heights, chance = items(level.pattern), items(memory.heights), memory.chance
    _raise_hills(memory)
    for y in range(LAYERS):
        for column in range(SIDE * SIDE):
            pattern[y * SIDE * SIDE + column] = DIRT if y < heights[column] else GRASS if y == heights[column] else AIR
    for _ in range(POOLS):
        x = z = FOREST_RADIUS
        while _from_the_start(x + 1, z + 1) <= CLEARING + 1:
            x, z = 1 + below(chance, SIDE - 4), 1 + below(chance, SIDE - 4)
        width, depth = 2 + below(chance, 2), 2 + below(chance, 2)
        for cell in range(width * depth):
            for y in range(1 + HIGHEST_HILL):
                pattern[_at(x + cell % width, y, z + cell // width)] = AIR if y else LAVA
    trees = 0
    for _ in range(MOST_TRIES):
        if trees < settings.trees:
            x, z = CANOPY + below(chance, SIDE - 2 * CANOPY), CANOPY + below(chance, SIDE - 2 * CANOPY)
            trees += _plant(memory, level, x, heights[z * SIDE + x] + 1, z, SHORTEST_TREE + below(chance, 3))
    low, high = -FOREST_RADIUS, FOREST_RADIUS
    add_draw(level, PATTERN, AIR, (low, FLOOR - 1, low), (high, FLOOR - 2 + LAYERS, high))


@inline_rule
def _at(x: int, y: int, z: int) -> int:
    return (y * SIDE + z) * SIDE + x


@inline_rule
def _from_the_start(x: int, z: int) -> int:
    return max(abs(x - FOREST_RADIUS), abs(z - FOREST_RADIUS))


@inline_rule
def _raise_hills(memory: Memory) -> None:
    """No cell is more than one block above its neighbours, and the start is level."""
    heights = items(memory.heights)
    for hill in range(HILLS):
        at_x, at_z, radius = below(memory.chance, SIDE), below(memory.chance, SIDE), 5 + below(memory.chance, 4)
        for z in range(SIDE):
            for x in range(SIDE):
                rise = int((radius - length(x - at_x + 0.0, 0.0, z - at_z + 0.0)) * SLOPE)
                rise = min(rise, HIGHEST_HILL, _from_the_start(x, z) // 2)
                heights[z * SIDE + x] = max(rise, heights[z * SIDE + x] if hill else 0)


@inline_rule
def _is_near(level: Level, x: int, y: int, z: int, reach: int, state: int) -> bool:
    found = False
    for k in range(max(z - reach, 0), min(z + reach + 1, SIDE)):
        for i in range(max(x - reach, 0), min(x + reach + 1, SIDE)):
            found |= items(level.pattern)[_at(i, y, k)] == state
    return found


@inline_rule
def _plant(memory: Memory, level: Level, x: int, y: int, z: int, trunk: int) -> bool:
    """An oak as the game grows it, if there is room."""
    pattern, reach = items(level.pattern), SPARKS + CANOPY * (y + trunk - 3 <= SPARKS)
    crowded = _is_near(level, x, HIGHEST_HILL + 1, z, CANOPY, LOG)
    if crowded or _from_the_start(x, z) <= CLEARING or _is_near(level, x, 0, z, reach, LAVA):
        return False
    for rise in range(trunk - 3, trunk + 1):
        spread = CANOPY if rise < trunk - 1 else 1
        for k in range(-spread, spread + 1):
            for i in range(-spread, spread + 1):
                bare = abs(i) == abs(k) == spread and (below(memory.chance, 2) == 0 or rise == trunk)
                if not bare and pattern[_at(x + i, y + rise, z + k)] == AIR:
                    pattern[_at(x + i, y + rise, z + k)] = LEAVES
    for rise in range(-1, trunk):
        pattern[_at(x, y + rise, z)] = LOG if rise >= 0 else DIRT
    memory.everything += trunk
    return True
