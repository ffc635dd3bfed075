"""Scripted agents that read the world and plan afresh at every step."""

from simcraft.tasks.fire_maze.arena import DIAMOND, EMERALD, FEET, HEAD, Settings
from simcraft_sim.blocks import CUBE, FIRE, FUEL
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import I32, Record, Span, items
from simcraft_sim.minecraft.boxes import floor, position
from simcraft_sim.minecraft.cells import kind_at, traits
from simcraft_sim.minecraft.state import Terrain, World, unless_plain

# What entering a cell costs, in steps. A step in fire is mostly fatal; carpet near fire may be alight on arrival.
IN_FIRE, NEXT_TO_FIRE, NEAR_FIRE = 200, 6, 1
BLOCKED = 1 << 28
DETOUR = 12  # the most that an item is worth, in steps


class Plan(Record):
    tolls: Span[I32]
    costs: Span[I32]
    """From entering each cell to touching an exit."""


@rule
def expert(settings: Settings, plan: Plan, world: World, terrain: Terrain) -> int:
    """Takes the shortest way that keeps clear of fire at foot and head height, with short detours for items."""
    return _first_step(settings.size + 2, plan, world, terrain, 1)


@rule
def blind(settings: Settings, plan: Plan, world: World, terrain: Terrain) -> int:
    """Takes the shortest way, whatever burns on it."""
    return _first_step(settings.size + 2, plan, world, terrain, 0)


@rule
def _first_step(side: int, plan: Plan, world: World, terrain: Terrain, caution: int) -> int:
    tolls, costs = items(plan.tolls), items(plan.costs)
    for z in range(side):
        for x in range(side):
            kind = kind_at(world, terrain, x, FEET, z)
            closed = traits(kind) & CUBE or not (0 < x < side - 1 and 0 < z < side - 1)
            tolls[z * side + x] = BLOCKED if closed else 1
            costs[z * side + x] = 0 if kind == EMERALD else BLOCKED
    for z in range(1, side - 1):
        for x in range(1, side - 1):
            if caution and FIRE in (kind_at(world, terrain, x, FEET, z), kind_at(world, terrain, x, HEAD, z)):
                _add_danger(side, plan, world, terrain, x, z)

    _settle(side, plan)
    if caution and _value_items(world, side, plan):
        _settle(side, plan)

    at_x, _, at_z = position(world.player)
    cell = min(max(floor(at_z), 1), side - 2) * side + min(max(floor(at_x), 1), side - 2)
    best, steps = 0, (-side, side, -1, 1)
    for action in range(4):
        if costs[cell + steps[action]] < costs[cell + steps[best]]:
            best = action
    return best


@rule
def _settle(side: int, plan: Plan) -> None:
    tolls, costs, settled = items(plan.tolls), items(plan.costs), False
    while not settled:
        settled = True
        for sweep in range(2 * side * side):  # forward and then backward, so that costs travel fast either way
            cell = min(sweep, 2 * side * side - 1 - sweep)
            if tolls[cell] < BLOCKED:
                cost = tolls[cell] + min(costs[cell - side], costs[cell + side], costs[cell - 1], costs[cell + 1])
                if cost < costs[cell]:
                    costs[cell], settled = cost, False


@unless_plain()
def _value_items(world: World, side: int, plan: Plan) -> bool:
    """Make the cell of each item cheaper. A player beside one has it already."""
    entities, costs = items(world.entities), items(plan.costs)
    for index in range(world.entity_count):
        cell = floor(entities[index].z) * side + floor(entities[index].x)
        if entities[index].stack.item == DIAMOND and 0 <= cell < len(costs) and costs[cell] < BLOCKED:
            costs[cell] -= DETOUR
    return world.entity_count > 0


@inline_rule
def _add_danger(side: int, plan: Plan, world: World, terrain: Terrain, x: int, z: int) -> None:
    tolls = items(plan.tolls)
    tolls[z * side + x] += IN_FIRE
    for k in range(max(z - 2, 0), min(z + 3, side)):
        for i in range(max(x - 2, 0), min(x + 3, side)):
            if traits(kind_at(world, terrain, i, FEET, k)) & FUEL:
                tolls[k * side + i] += NEXT_TO_FIRE if max(abs(i - x), abs(k - z)) <= 1 else NEAR_FIRE
