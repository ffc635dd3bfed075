"""An animal's mind: it strolls now and then, runs when it is hurt, and steers along its route."""

import math

import numpy as np

from simcraft_sim.blocks import GRASS, IS_WATER
from simcraft_sim.compiled.chance import below, uniform
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.entity_kinds import FOLLOW_RANGE, HEIGHT, PANIC, SPEED, WIDTH
from simcraft_sim.minecraft.angles import wrapped, yaw_towards
from simcraft_sim.minecraft.bodies import Entity
from simcraft_sim.minecraft.boxes import Point, floor, length
from simcraft_sim.minecraft.cells import Cell, cell_at, kind_at, traits
from simcraft_sim.minecraft.collision import STEP_HEIGHT
from simcraft_sim.minecraft.entities import THINKING_PERIOD, thinks_now
from simcraft_sim.minecraft.paths import (
    LONGEST_ROUTE,
    NO_ROUTE,
    WAY_BITS,
    WET,
    find_route,
    floor_of,
    is_obstacle,
    is_straight,
    step_from,
)
from simcraft_sim.minecraft.state import Terrain, World

PANIC_TICKS, PATIENCE = 100, 100
AT_EASE = -1.0
STROLL, DASH, FLIGHT = (10, 7), (5, 4), (16, 7)  # how far each may lead, sideways and vertically
TRIES, SHARPEST_TURN = 10, 90.0
_LOG_OF_STAYING = math.log(1 - 1 / 120)


@inline_rule
def is_scared(world: World, animal: Entity) -> bool:
    return bool((world.tick - animal.hit_at < PANIC_TICKS or animal.fire > 0) and PANIC[animal.kind] > 0)


@inline_rule
def think(world: World, terrain: Terrain, animal: Entity, pace: float) -> tuple[float, bool]:
    """The speed that it wants in this tick, and whether to jump. `pace` is that of an instinct, or `AT_EASE`."""
    if pace == AT_EASE:
        _wander(world, terrain, animal)
        pace = PANIC[animal.kind] if animal.panics else 1.0
    return _steer(world, terrain, animal, pace) if animal.has_waypoint else (0.0, False)


@inline_rule
def _wander(world: World, terrain: Terrain, animal: Entity) -> None:
    age, scared = world.tick - animal.born, is_scared(world, animal)
    if not (animal.has_waypoint or animal.strolls_at):
        # All the checks that will fail are drawn at once, so that it can sleep through them.
        checks = floor(math.log(1 - uniform(animal.chance)) / _LOG_OF_STAYING)
        animal.strolls_at = age + (1 - age) % THINKING_PERIOD + THINKING_PERIOD * checks
    running = animal.has_waypoint and animal.panics
    if thinks_now(world, animal) and (not running if scared else 0 < animal.strolls_at <= age):
        animal.panics, animal.strolls_at = scared, 0
        _set_out(world, terrain, animal, DASH if scared else STROLL, 0.0, 0.0)


@inline_rule
def run_from(world: World, terrain: Terrain, mob: Entity, x: float, z: float) -> None:
    _set_out(world, terrain, mob, FLIGHT, mob.x - x, mob.z - z)


@rule
def approach(world: World, terrain: Terrain, mob: Entity, target: Point) -> None:
    """Find a way anew every few ticks, and less often from afar or where there is none."""
    mob.replans = max(mob.replans - 1, 0)
    if mob.replans or not (mob.on_ground or mob.swims):
        return
    x, y, z = floor(target[0]), floor(target[1] + 0.5), floor(target[2])
    for _ in range(2):  # to the ground under one who jumps
        y -= not is_obstacle(cell_at(world, terrain, x, y - 1, z))
    start, far = _cell_of(mob), length(x + 0.5 - mob.x, 0.0, z + 0.5 - mob.z) > 16
    if y == start[1] and is_straight(
        world, terrain, (mob.x, mob.y, mob.z), (x, y, z), WIDTH[mob.kind] / 2, _is_tall(mob)
    ):
        mob.aim_x, mob.aim_y, mob.aim_z = x + 0.5, floor_of(world, terrain, x, y, z), z + 0.5
        mob.route, mob.course, mob.has_waypoint = NO_ROUTE, PATIENCE, True
    else:
        _head_for(world, terrain, mob, (x, y, z), int(FOLLOW_RANGE[mob.kind]))
    mob.replans = 4 + below(mob.chance, 7) + 5 * far + 15 * (not mob.has_waypoint)


@inline_rule
def _cell_of(animal: Entity) -> Cell:
    return floor(animal.x), floor(animal.y + 0.5), floor(animal.z)


@rare_rule
def _set_out(world: World, terrain: Terrain, animal: Entity, span: tuple[int, int], dx: float, dz: float) -> None:
    """For a random cell that does not lie against `dx` and `dz`."""
    _head_for(world, terrain, animal, _choose_goal(world, terrain, animal, span, dx, dz), LONGEST_ROUTE + 0)


@rule
def _head_for(world: World, terrain: Terrain, animal: Entity, goal: Cell, longest: int) -> None:
    start, animal.route, animal.has_waypoint = _cell_of(animal), NO_ROUTE, False
    if goal != start and (animal.on_ground or animal.swims):
        animal.route = find_route(world, terrain, start, goal, _is_tall(animal), longest)
        _next_waypoint(world, terrain, animal, start)


@inline_rule
def _is_tall(animal: Entity) -> bool:
    return bool(HEIGHT[animal.kind] > 1)


@inline_rule
def _choose_goal(world: World, terrain: Terrain, animal: Entity, span: tuple[int, int], dx: float, dz: float) -> Cell:
    """Of some random cells that have ground under them, the first on grass, or else the first."""
    (sideways, vertically), chance, start = span, animal.chance, _cell_of(animal)
    goal, found = start, False
    for _ in range(TRIES):
        x = start[0] + below(chance, 2 * sideways + 1) - sideways
        y = start[1] + below(chance, 2 * vertically + 1) - vertically
        z = start[2] + below(chance, 2 * sideways + 1) - sideways
        if (x - start[0]) * dx + (z - start[2]) * dz < 0 or not is_obstacle(cell_at(world, terrain, x, y - 1, z)):
            continue
        while is_obstacle(cell_at(world, terrain, x, y, z)):
            y += 1
        if traits(cell_at(world, terrain, x, y, z)) & IS_WATER and not animal.panics:
            continue
        if kind_at(world, terrain, x, y - 1, z) == GRASS:
            return x, y, z
        goal, found = goal if found else (x, y, z), True
    return goal


@rare_rule
def _next_waypoint(world: World, terrain: Terrain, animal: Entity, last: Cell) -> None:
    """The walk ends with its route, or where the blocks no longer allow it."""
    (x, y, z), ground = step_from(world, terrain, last, animal.route & (1 << WAY_BITS) - 1, _is_tall(animal))
    animal.has_waypoint = animal.route != NO_ROUTE and ground <= WET
    animal.aim_x, animal.aim_y, animal.aim_z = x + 0.5, floor_of(world, terrain, x, y, z), z + 0.5
    animal.route, animal.course = animal.route >> WAY_BITS, PATIENCE


@inline_rule
def _steer(world: World, terrain: Terrain, animal: Entity, pace: float) -> tuple[float, bool]:
    kind = np.uintp(animal.kind)
    near = max(WIDTH[kind] / 2, 0.75 - WIDTH[kind] / 2)
    arrived = max(abs(animal.aim_x - animal.x), abs(animal.aim_z - animal.z)) < near
    if arrived and abs(animal.aim_y - animal.y) < 1 and (animal.on_ground or animal.swims):
        _next_waypoint(world, terrain, animal, (floor(animal.aim_x), floor(animal.aim_y + 0.5), floor(animal.aim_z)))
    animal.course -= 1
    animal.has_waypoint &= animal.course > 0
    if not animal.has_waypoint:
        return 0.0, False
    dx, dy, dz = animal.aim_x - animal.x, animal.aim_y - animal.y, animal.aim_z - animal.z
    turn = min(max(wrapped(yaw_towards(dx, dz) - animal.yaw), -SHARPEST_TURN), SHARPEST_TURN)
    animal.yaw = animal.head_yaw = wrapped(animal.yaw + turn)
    return SPEED[kind] * pace, dy > STEP_HEIGHT and dx * dx + dz * dz < 1
