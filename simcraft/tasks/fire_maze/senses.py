"""The fire maze's observation and reward, from what Malmo reports."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcraft.tasks.fire_maze.arena import DIAMOND, EMERALD, Memory, Settings
from simcraft.tasks.task import FAILED, PLAYING, SUCCEEDED, TIMED_OUT
from simcraft_sim.backend import DIED, RUNNING, TOUCHED, Senses
from simcraft_sim.blocks import CUBE, FIRE, TRAITS
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.compiled.octets import matching, read_octet, write_octet
from simcraft_sim.compiled.records import Array, items

RADIUS = 3
VIEW = 2 * RADIUS + 1
WALLS, EXITS, VISITS, FIRES = range(4)  # the memory's chart holds the planes before FIRES
MOST_VISITS = 3
VIEW_SIZE = 4 * VIEW * VIEW
BEARINGS = 2  # how many of the nearest exits are pointed to
SCALES = (1, 3, 30)
HIGHEST = [*np.repeat([1, 1, MOST_VISITS, 1], VIEW * VIEW), *SCALES * 4 * BEARINGS, 20]
ITEMS_HIGHEST = [*[1] * VIEW * VIEW, *SCALES * 4]
_ITEMS_START = len(HIGHEST)

# For each offset along an axis, from -FAR: how far back it lies on each scale, and how far forward.
_FAR, _AXIS = SCALES[-1], 2 * len(SCALES)
_AXIS_CODES = np.array(
    [[*np.clip(-offset, 0, SCALES), *np.clip(offset, 0, SCALES), 0, 0] for offset in range(-_FAR, _FAR + 1)], np.uint8
).ravel()


def chart_length(size: int) -> int:
    return FIRES * (size + 2 * RADIUS) ** 2 + 1  # the last row is read as 8 cells


def visited(memory: Any, size: int) -> NDArray[np.intp]:
    """The z and x of each cell that the player has been in."""
    width = size + 2 * RADIUS
    return np.argwhere(memory["chart"][:-1].reshape(-1, width, width)[VISITS]) - RADIUS + 1


@rule
def observe(settings: Settings, memory: Memory, senses: Senses, observation: Array[int]) -> None:
    size, grid, chart = settings.size + 0, items(senses.grid), items(memory.chart)
    side, width = size + 2, size + 2 * RADIUS
    x, z = _inside(int(senses.x), size), _inside(int(senses.z), size)
    if senses.ticks == 0:
        _draw_chart(memory, grid, size)
    corner = (z - 1) * width + x - 1
    here = np.uintp((VISITS * width + RADIUS) * width + RADIUS + corner)
    visits = min(chart[here] + 1, MOST_VISITS)

    # A row of 7 is moved as 8 cells, and the next write covers the extra one.
    for plane in range(FIRES):
        for k in range(VIEW):
            write_octet(observation, (plane * VIEW + k) * VIEW, read_octet(chart, (plane * width + k) * width + corner))
    for k in range(VIEW):
        row = _inside(z + k - RADIUS, size) * side + x - RADIUS
        burning = matching(read_octet(grid, row), FIRE) | matching(read_octet(grid, side * side + row), FIRE)
        # Cells read from past the maze's edge all lie under walls.
        write_octet(observation, (FIRES * VIEW + k) * VIEW, burning & ~read_octet(chart, k * width + corner))
    chart[here] = observation[(VISITS * VIEW + RADIUS) * VIEW + RADIUS] = visits
    _point_to_exits(memory, x, z, observation)
    observation[VIEW_SIZE + BEARINGS * 2 * _AXIS] = int(senses.life + 0.5)
    if settings.items:
        _show_items(memory, senses, x, z, observation)


@rare_rule
def _show_items(memory: Memory, senses: Senses, x: int, z: int, observation: Array[int]) -> None:
    """A plane of those in view, and the way to the nearest."""
    entities, inventory, nearest, way_x, way_z = items(senses.entities), items(senses.inventory), 1 << 30, 0, 0
    for place in range(_ITEMS_START, len(observation)):
        observation[place] = 0
    for index in range(senses.entity_count):
        dx, dz = int(entities[index].x) - x, int(entities[index].z) - z
        if entities[index].stack.item != DIAMOND or max(abs(dx), abs(dz)) > _FAR:
            continue
        if max(abs(dx), abs(dz)) <= RADIUS:
            observation[_ITEMS_START + (dz + RADIUS) * VIEW + dx + RADIUS] = 1
        if abs(dx) + abs(dz) < nearest:
            nearest, way_x, way_z = abs(dx) + abs(dz), dx, dz
    for scale in range(_AXIS):
        observation[_ITEMS_START + VIEW * VIEW + scale] = _AXIS_CODES[8 * (way_z + _FAR) + scale]
        observation[_ITEMS_START + VIEW * VIEW + _AXIS + scale] = _AXIS_CODES[8 * (way_x + _FAR) + scale]
    diamonds = 0
    for slot in range(len(inventory)):
        diamonds += inventory[slot].count * (inventory[slot].item == DIAMOND)
    if senses.life > 0:  # in the game, the dead drop everything
        memory.diamonds = diamonds


@inline_rule
def _inside(coordinate: int, size: int) -> int:
    return min(max(coordinate, 1), size)


@rule
def _draw_chart(memory: Memory, grid: Array[int], size: int) -> None:
    """Walls and exits do not change, so they are charted once. Beyond the outer wall, the chart has more wall."""
    chart, exits, width = items(memory.chart), items(memory.exits), size + 2 * RADIUS
    for cell in range(len(chart)):
        chart[np.uintp(cell)] = cell < width * width
    memory.exit_count = 0
    for z in range(1, size + 1):
        for x in range(1, size + 1):
            kind, cell = grid[np.uintp(z * (size + 2) + x)], (z - 1 + RADIUS) * width + x - 1 + RADIUS
            chart[np.uintp(cell)] = (TRAITS[kind] & CUBE != 0) & (kind != EMERALD)
            if kind == EMERALD and memory.exit_count < len(exits):
                chart[EXITS * width * width + cell] = 1
                exits[memory.exit_count].x, exits[memory.exit_count].z = x, z
                memory.exit_count += 1


@inline_rule
def _point_to_exits(memory: Memory, x: int, z: int, observation: Array[int]) -> None:
    """How far north, south, west and east the nearest two exits lie, whatever is in the way."""
    exits, none = items(memory.exits), 1 << 30 | _FAR << 8 | _FAR
    nearest = second = none
    for index in range(memory.exit_count):
        dx, dz = exits[np.uintp(index)].x - x, exits[np.uintp(index)].z - z
        rank = (abs(dx) + abs(dz)) << 16 | (dz + _FAR) << 8 | (dx + _FAR)
        nearest, second = min(nearest, rank), min(second, max(nearest, rank))
    out = VIEW_SIZE
    for offset in (nearest >> 8, nearest, second >> 8):
        write_octet(observation, out, read_octet(_AXIS_CODES, 8 * (offset & 0xFF)))
        out += _AXIS
    for scale in range(_AXIS):
        observation[out + scale] = _AXIS_CODES[np.uintp(8 * (second & 0xFF) + scale)]


@rule
def score(settings: Settings, memory: Memory, senses: Senses) -> tuple[float, int]:
    # Malmo ends a mission 20 ticks after death, and until then a dead player can still walk to an exit.
    dead = senses.life <= 0 or senses.ending & DIED
    if dead and not settings.published:
        return settings.death_reward, FAILED
    if senses.ending == RUNNING:
        return senses.reward, PLAYING
    return senses.reward, FAILED if dead else SUCCEEDED if senses.ending & TOUCHED else TIMED_OUT
