"""An expert that reads the world: it heads for the furthest point of the shortest way that it can walk straight to."""

from simcraft.tasks.catch_the_mob.pen import CONTROLS, DEGREES_A_TICK, FEET, FORWARD, SPIN, SWERVE, VEER, Settings
from simcraft_sim.blocks import COLLIDES
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import F64, I16, I32, Record, Span, items
from simcraft_sim.minecraft.angles import wrapped, yaw_towards
from simcraft_sim.minecraft.boxes import box_of, ceil, floor, length, obstructed, position, shifted
from simcraft_sim.minecraft.cells import cell_at, traits
from simcraft_sim.minecraft.currents import sideways
from simcraft_sim.minecraft.state import Terrain, World

UNREACHED, LOOK_AHEAD = 1 << 14, 6
_TURNS = tuple(float(turn) for _, turn in CONTROLS)


class Plan(Record):
    turn: F64
    """The last step's rate, which holds until this step's commands run."""
    tick: I32
    steps: Span[I16]
    """From each cell to the animal's."""
    queue: Span[I16]


@rule
def expert(settings: Settings, plan: Plan, world: World, terrain: Terrain) -> int:
    entities, size, (x, _, z) = items(world.entities), settings.size + 0, position(world.player)
    goal_x, goal_z = x, z
    for index in range(world.entity_count - 1, -1, -1):
        if entities[index].kind == settings.animal:
            goal_x, goal_z = entities[index].x, entities[index].z
    if not _can_walk(world, terrain, goal_x - x, goal_z - z):
        _count_steps(plan, world, terrain, size, _cell_of(size, goal_x, goal_z))
        cell = _cell_of(size, x, z)
        for ahead in range(LOOK_AHEAD):
            cell = _next_cell(plan, size, cell)
            at_x, at_z = cell % size + 0.5, cell // size + 0.5
            if ahead == 0 or _can_walk(world, terrain, at_x - x, at_z - z):
                goal_x, goal_z = at_x, at_z

    yaw = world.player.yaw + plan.turn * DEGREES_A_TICK * settings.command_delay * (world.tick > plan.tick)
    turn = wrapped(yaw_towards(goal_x - x, goal_z - z) - yaw)
    action = FORWARD if abs(turn) < 8 else (VEER if abs(turn) < 25 else SWERVE if abs(turn) < 70 else SPIN) + (turn > 0)
    plan.turn, plan.tick = _TURNS[action], world.tick
    return action


@inline_rule
def _cell_of(size: int, x: float, z: float) -> int:
    return min(max(floor(z), 0), size - 1) * size + min(max(floor(x), 0), size - 1)


@rule
def _can_walk(world: World, terrain: Terrain, dx: float, dz: float) -> bool:
    samples = ceil(3 * length(dx, 0.0, dz))
    for sample in range(1, samples):
        if obstructed(world, terrain, shifted(box_of(world.player), dx * sample / samples, 0.0, dz * sample / samples)):
            return False
    return True


@inline_rule
def _beside(size: int, cell: int, way: int) -> int:
    """Past the fence, the cell itself."""
    dx, dz = sideways(way)
    return _cell_of(size, cell % size + dx + 0.5, cell // size + dz + 0.5)


@inline_rule
def _count_steps(plan: Plan, world: World, terrain: Terrain, size: int, goal: int) -> None:
    steps, queue = items(plan.steps), items(plan.queue)
    for cell in range(len(steps)):
        steps[cell] = UNREACHED
    steps[goal], queue[0], taken, count = 0, goal, 0, 1
    while taken < count:
        cell, taken = queue[taken] + 0, taken + 1
        for way in range(4):
            other = _beside(size, cell, way)
            if (
                steps[other] == UNREACHED
                and not traits(cell_at(world, terrain, other % size, FEET, other // size)) & COLLIDES
            ):
                steps[other], queue[count], count = steps[cell] + 1, other, count + 1


@inline_rule
def _next_cell(plan: Plan, size: int, cell: int) -> int:
    steps, best = items(plan.steps), cell
    for way in range(4):
        other = _beside(size, cell, way)
        best = other if steps[other] < steps[best] else best
    return best
