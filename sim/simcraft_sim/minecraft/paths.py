"""How an animal finds its way over cells.

A route is an integer: three bits for the way of each step, the first lowest, under a leading 1.
"""

import numpy as np

from simcraft_sim.blocks import AIR, BURNS, CLIMBABLE, FENCE, IS_WATER, PRICKS, SCALDS, SOLID, UPPER_HALF, WIRED, Form
from simcraft_sim.blocks import OPEN as AJAR
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.errors import Fault
from simcraft_sim.minecraft.boxes import Box, Point, floor, length, shape_of, traits_among
from simcraft_sim.minecraft.cells import Cell, cell_at, coordinates, place_of, traits
from simcraft_sim.minecraft.collision import SAFE_DROP
from simcraft_sim.minecraft.shapes import form_of
from simcraft_sim.minecraft.state import Terrain, Update, World
from simcraft_sim.minecraft.updates import move_to_front

NO_ROUTE, WAY_BITS = 1, 3
MOST_VISITS, MOST_NODES = 200, 320
STRAIGHT, SLANT, RISK = 10, 14, 80  # what a step costs, and what water or nearby flames add
LONGEST_ROUTE = 16
HIGHEST_JUMP = 1.125

# What a cell is to an animal whose feet would be in it.
FIRM, WET, OPEN, BLOCKED, BARRED = range(5)

# The straight ways and then the slanting ones. Slant 4 + n lies between straight n and the next.
_WAYS = np.array([(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)], np.int64)
_VISITED = 8


@rule
def _ground_of(world: World, terrain: Terrain, x: int, y: int, z: int, tall: bool) -> int:
    feet, head = cell_at(world, terrain, x, y, z), cell_at(world, terrain, x, y + tall, z)
    under = cell_at(world, terrain, x, y - 1, z)
    if traits(feet) & WIRED and _is_ajar(feet):
        feet, head = AIR, AIR if form_of(head) == Form.DOOR else head
    if (traits(feet) | traits(head)) & (FENCE | BURNS | PRICKS):
        return BARRED
    if is_obstacle(feet) or is_obstacle(head):
        return BLOCKED
    if traits(feet) & IS_WATER:
        return WET
    return BARRED if traits(under) & (SCALDS | PRICKS) else FIRM if is_obstacle(under) else OPEN


@inline_rule
def _is_ajar(cell: int) -> bool:
    """Whether it is an open gate, or the lower half of an open door."""
    return cell & AJAR != 0 and (form_of(cell) == Form.GATE or (form_of(cell) == Form.DOOR and not cell & UPPER_HALF))


@inline_rule
def is_obstacle(cell: int) -> bool:
    """Carpets, snow and ladders are none."""
    return traits(cell) & (SOLID | CLIMBABLE) == SOLID


@rule
def floor_of(world: World, terrain: Terrain, x: int, y: int, z: int) -> float:
    """The height of the feet in this cell."""
    under = cell_at(world, terrain, x, y - 1, z)
    return y - 1 + (shape_of(under).y1 if is_obstacle(under) else 1.0)


@rule
def step_from(world: World, terrain: Terrain, start: Cell, way: int, tall: bool) -> tuple[Cell, int]:
    """Where a step leads, after any jump or drop, and what that cell is. It can be taken if that is firm or wet."""
    x, y, z = start[0] + _WAYS[way, 0], start[1], start[2] + _WAYS[way, 1]
    ground = _ground_of(world, terrain, x, y, z, tall)
    if ground == BLOCKED:
        headroom = not is_obstacle(cell_at(world, terrain, start[0], y + 1 + tall, start[2]))
        rise = floor_of(world, terrain, x, y + 1, z) - floor_of(world, terrain, start[0], y, start[2])
        able = headroom and rise <= HIGHEST_JUMP
        return (x, y + 1, z), _ground_of(world, terrain, x, y + 1, z, tall) if able else BARRED
    while ground == OPEN and start[1] - y < SAFE_DROP:
        y -= 1
        ground = _ground_of(world, terrain, x, y, z, tall)
    return (x, y, z), ground


@inline_rule
def is_straight(world: World, terrain: Terrain, start: Point, goal: Cell, half_width: float, tall: bool) -> bool:
    """Whether a body has firm, level ground under all its corners on the line to the middle of a cell."""
    dx, dz = goal[0] + 0.5 - start[0], goal[2] + 0.5 - start[2]
    strides, half = floor(2 * length(dx, 0.0, dz)) + 1, min(half_width, 0.49)
    for sample in range(4, 4 * strides + 4):
        x = start[0] + dx * (sample >> 2) / strides + (half if sample & 1 else -half)
        z = start[2] + dz * (sample >> 2) / strides + (half if sample & 2 else -half)
        snags = traits(cell_at(world, terrain, floor(x), goal[1], floor(z))) & WIRED  # on the edge of an open door
        if snags or _ground_of(world, terrain, floor(x), goal[1], floor(z), tall) != FIRM:
            return False
    return True


@inline_rule
def _near_flames(world: World, terrain: Terrain, cell: Cell) -> bool:
    x, y, z = cell
    return traits_among(world, terrain, Box(x - 1.0, y + 0.0, z - 1.0, x + 2.0, y + 1.0, z + 2.0), BURNS) != 0


@inline_rule
def _distance(a: Cell, b: Cell) -> int:
    return abs(a[0] - b[0]) + abs(a[1] - b[1]) + abs(a[2] - b[2])


@rare_rule
def find_route(world: World, terrain: Terrain, start: Cell, goal: Cell, tall: bool, longest: int) -> int:
    """By A*: to the goal, or else to the nearest cell to it that the search comes by. A long way is cut short.

    Its nodes borrow the unused end of the queue of updates, so that a world without animals keeps no room for them.
    A node's `rank` is its cost with the estimate, `wait` its parent, and `flag` the way that led to it.
    """
    move_to_front(world)
    nodes, first = items(world.updates), world.update_count + 0
    if len(nodes) - first < MOST_NODES:
        world.fault = Fault.UPDATES_FULL.value
        return NO_ROUTE
    root, count, best, nearest = nodes[first], 1, 0, _distance(start, goal)
    root.place, root.rank, root.wait, root.flag = place_of(start[0], start[1], start[2]), STRAIGHT * nearest, 0, 0
    for _ in range(MOST_VISITS):
        index = _cheapest(nodes, first, count)
        if index < 0 or nearest == 0:
            break
        node = nodes[first + index]
        node.flag |= _VISITED
        here, level_ways = coordinates(node.place), 0
        if _distance(here, goal) < nearest:
            best, nearest = index, _distance(here, goal)
        spent, steps = node.rank - STRAIGHT * _distance(here, goal), _steps_to(nodes, first, index)
        for way in range(8 if steps + 1 < longest else 0):
            if way >= 4 and not level_ways >> (way & 3) & level_ways >> (way + 1 & 3) & 1:
                continue  # no corner is cut
            there, ground = step_from(world, terrain, here, way, tall)
            level = ground == FIRM and there[1] == here[1]
            level_ways |= int(level) << way
            if level or (ground <= WET and way < 4):
                risky = ground == WET or _near_flames(world, terrain, there)
                cost = spent + (SLANT if way >= 4 else STRAIGHT) + RISK * risky
                count = _reach(nodes, first, count, there, cost + STRAIGHT * _distance(there, goal), index, way)
    for _ in range(_steps_to(nodes, first, best) + 1 - LONGEST_ROUTE):
        best = nodes[first + best].wait + 0
    route = NO_ROUTE
    while best:
        route, best = route << WAY_BITS | nodes[first + best].flag & ~_VISITED, nodes[first + best].wait + 0
    return route


@inline_rule
def _cheapest(nodes: Array[Update], first: int, count: int) -> int:
    """The unvisited node of the lowest rank, or -1."""
    cheapest, lowest = -1, 1 << 30
    for index in range(count):
        node = nodes[np.uintp(first + index)]
        if not node.flag & _VISITED and node.rank < lowest:
            cheapest, lowest = index, node.rank + 0
    return cheapest


@inline_rule
def _steps_to(nodes: Array[Update], first: int, index: int) -> int:
    steps = 0
    while index:
        index, steps = nodes[first + index].wait + 0, steps + 1
    return steps


@inline_rule
def _reach(nodes: Array[Update], first: int, count: int, cell: Cell, rank: int, parent: int, way: int) -> int:
    """Add a node, or give it a cheaper parent. Gives the new count."""
    place, index = place_of(cell[0], cell[1], cell[2]), count - 1
    while index >= 0 and nodes[np.uintp(first + index)].place != place:
        index -= 1
    is_new = index < 0 and count < MOST_NODES
    node = nodes[first + (count if is_new else max(index, 0))]  # failing both, the root, which has been visited
    if is_new or (not node.flag & _VISITED and rank < node.rank):
        node.place, node.rank, node.wait, node.flag = place, rank, parent, way
    return count + is_new
