"""Prim's mazes in Vivere's materials, with loops, cleared rows, exits and fires."""

import numpy as np

from simcraft.tasks.fire_maze.arena import DIAMOND, EMERALD, FEET, FLOOR, GLASS, LANTERN, Memory, Settings
from simcraft_sim.blocks import AIR, CARPET, FIRE, NETHERRACK
from simcraft_sim.compiled.chance import LEVEL_STREAM, below, split, uniform
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.mission.level import CUBOID, ITEM, PATTERN, Level, add_draw

# What a cell of the sketch holds. The flood marks the cells that it has reached.
WALL, PASSAGE, BARE, ALIGHT, EXIT, OUTSIDE, QUEUED = range(7)
FLOODED = 8
FIRE_CLEARANCE = 3  # no random fire starts this near the player


@rule
def generate(settings: Settings, memory: Memory, level: Level, seed: np.uint64) -> None:
    memory.chance.state = split(seed, LEVEL_STREAM)
    size = settings.size + 0
    while True:
        start = 2 + below(memory.chance, size - 2)
        _carve(memory, size)
        _open_up(memory, size, settings.loops)
        _add_exits(memory, size, settings.exits + 0)
        if _add_fires(memory, size, settings.fires + 0, start) and _has_way_out(memory, size + 2, size + 2 + start):
            break
    level.x, level.y, level.z, level.placed = start + 0.5, FEET, 1.5, True
    _draw(memory, level, size, settings.netherrack)
    if settings.items:
        _add_items(memory, level, size, settings.items + 0, start)


@inline_rule
def _carve(memory: Memory, size: int) -> None:
    """Randomised Prim's, over rooms on every second cell."""
    sketch, frontier, side = items(memory.sketch), items(memory.queue), size + 2
    for cell in range(side * side):
        sketch[cell] = WALL
    for along in range(side):
        sketch[along] = sketch[side * (side - 1) + along] = OUTSIDE
        sketch[along * side] = sketch[along * side + side - 1] = OUTSIDE
    first = (1 + below(memory.chance, size)) * side + 1 + below(memory.chance, size)
    frontier[0], count = first, 1
    while count:
        chosen = below(memory.chance, count)
        room = frontier[chosen] + 0
        count -= 1
        frontier[chosen], sketch[room] = frontier[count], PASSAGE
        turn, joined = below(memory.chance, 4), False
        for way in range(4):  # written without branches, which the processor could not foresee
            step = (1 if (turn + way) & 1 else side) * (1 - ((turn + way) & 2))
            between = np.uintp(room + step)
            beyond = np.uintp(room + step + step * (sketch[between] != OUTSIDE))
            unseen, joins = sketch[beyond] == WALL, (sketch[beyond] == PASSAGE) & (not joined)
            frontier[np.uintp(count)] = int(beyond)
            sketch[beyond] += QUEUED * unseen
            sketch[between] |= PASSAGE * joins
            count, joined = count + unseen, joined | joins


@inline_rule
def _open_up(memory: Memory, size: int, loops: float) -> None:
    """Knock through walls that part two passages, and sometimes clear a stretch of any row or column."""
    sketch, side = items(memory.sketch), size + 2
    share = loops + min(loops, 1 - loops) * (2 * uniform(memory.chance) - 1)
    for cell in range(side, side * (side - 1)):
        across = (sketch[cell - 1] == PASSAGE) & (sketch[cell + 1] == PASSAGE)
        along = (sketch[cell - side] == PASSAGE) & (sketch[cell + side] == PASSAGE)
        knocked = (sketch[cell] == WALL) & (across != along) & (uniform(memory.chance) < share)
        sketch[cell] += knocked
    for _ in range(below(memory.chance, 3)):
        _clear_line(
            memory, size, 1 + below(memory.chance, size), below(memory.chance, 2) == 0, below(memory.chance, size)
        )


@rule
def _clear_line(memory: Memory, size: int, line: int, is_row: bool, through: int) -> None:
    sketch, side = items(memory.sketch), size + 2
    for along in range(1 + below(memory.chance, through + 1), through + 2 + below(memory.chance, size - through)):
        cell = line * side + along if is_row else along * side + line
        if sketch[cell] == WALL:
            sketch[cell] = PASSAGE


@inline_rule
def _add_exits(memory: Memory, size: int, exits: int) -> None:
    """On the west, east and south sides in turn, most with the row beside them cleared."""
    sketch, side, wall = items(memory.sketch), size + 2, below(memory.chance, 3)
    while exits:
        line, is_row, along = 1 if wall == 0 else size, wall == 2, 2 + below(memory.chance, size - 2)
        cell = line * side + along if is_row else along * side + line
        if sketch[cell] != EXIT:
            sketch[cell] = EXIT
            if below(memory.chance, 4):
                _clear_line(memory, size, line, is_row, along - 1)
            exits, wall = exits - 1, (wall + 1) % 3


@inline_rule
def _add_fires(memory: Memory, size: int, fires: int, start: int) -> bool:
    """Two in opposite corners, each with a bare cell diagonally inside it, and the rest in passages."""
    sketch, spots, side, count = items(memory.sketch), items(memory.queue), size + 2, 0
    x, z = 1 if below(memory.chance, 2) else size, 1
    for _ in range(min(fires, 2)):
        sketch[z * side + x] = ALIGHT
        sketch[(2 if z == 1 else size - 1) * side + (2 if x == 1 else size - 1)] = BARE
        x, z = size + 1 - x, size
    for z in range(1, size + 1 if fires > 2 else 1):
        for x in range(1, size + 1):
            spots[count] = z * side + x
            count += (sketch[z * side + x] == PASSAGE) & (abs(x - start) + z - 1 >= FIRE_CLEARANCE)
    if count < fires - 2:
        return False
    for _ in range(fires - 2):
        chosen = below(memory.chance, count)
        count -= 1
        sketch[spots[chosen]], spots[chosen] = ALIGHT, spots[count]
    return True


@inline_rule
def _has_way_out(memory: Memory, side: int, start: int) -> bool:
    """Whether an exit can be reached past the starting fires. The start itself may be inside a wall."""
    sketch, stack, count = items(memory.sketch), items(memory.queue), 1
    stack[0] = start
    sketch[start] |= FLOODED
    while count:
        count -= 1
        cell = stack[count] + 0
        for step in (-side, 1, -1, side):
            if sketch[cell + step] == EXIT:
                return True
            walkable = PASSAGE <= sketch[cell + step] <= BARE
            sketch[cell + step] |= FLOODED * walkable
            stack[count] = cell + step
            count += walkable
    return False


@inline_rule
def _draw(memory: Memory, level: Level, size: int, netherrack: float) -> None:
    sketch, pattern, side = items(memory.sketch), items(level.pattern), size + 2
    level.count = 0
    add_draw(level, PATTERN, AIR, (1, FLOOR, 1), (size, FEET, size))
    for z in range(1, size + 1):
        for x in range(1, size + 1):
            holds, under = sketch[np.uintp(z * side + x)] & ~FLOODED, (z - 1) * size + x - 1
            lasting = (holds != WALL) & (uniform(memory.chance) < netherrack)
            pattern[np.uintp(under)] = GLASS + (NETHERRACK - GLASS) * lasting
            pattern[np.uintp(under + size * size)] = CARPET * (holds == PASSAGE) + LANTERN * (holds == WALL)
            if holds == EXIT:
                add_draw(level, CUBOID, EMERALD, (x, FEET, z), (x, FEET + 2, z))
            elif holds == ALIGHT:
                add_draw(level, CUBOID, FIRE, (x, FEET, z), (x, FEET, z))
                if not _is_beside_carpet(memory, side, z * side + x):
                    pattern[under] = NETHERRACK  # or the fire would vanish as it was drawn


@inline_rule
def _is_beside_carpet(memory: Memory, side: int, cell: int) -> bool:
    found = False
    for step in (-side, 1, -1, side):
        found |= items(memory.sketch)[cell + step] & ~FLOODED == PASSAGE
    return found


@rare_rule
def _add_items(memory: Memory, level: Level, size: int, wanted: int, start: int) -> None:
    """In passages out of the player's first reach. A cramped maze may get fewer."""
    sketch, spots, side, count = items(memory.sketch), items(memory.queue), size + 2, 0
    for cell in range(side * side):
        if sketch[cell] & ~FLOODED == PASSAGE and max(abs(cell % side - start), cell // side - 1) > 1:
            spots[count] = cell
            count += 1
    for _ in range(min(wanted, count)):
        chosen = below(memory.chance, count)
        x, z = spots[chosen] % side, spots[chosen] // side
        count -= 1
        spots[chosen] = spots[count]
        add_draw(level, ITEM, DIAMOND, (x, FEET, z), (x, FEET, z))
