"""An animal's mind: it strolls now and then, runs when it is hurt, and steers along its route."""

import math

import numpy as np

from simcraft_sim.blocks import GRASS, IS_WATER
from simcraft_sim.compiled.chance import below, uniform
from simcraft_sim.compiled.kernels import inline_rule, rare_rule
from simcraft_sim.entity_kinds import HEIGHT, PANIC, SPEED, WIDTH
from simcraft_sim.minecraft.angles import wrapped, yaw_towards
from simcraft_sim.minecraft.bodies import Entity
from simcraft_sim.minecraft.boxes import floor
from simcraft_sim.minecraft.cells import Cell, cell_at, kind_at, traits
from simcraft_sim.minecraft.collision import STEP_HEIGHT
from simcraft_sim.minecraft.entities import THINKING_PERIOD, thinks_now
from simcraft_sim.minecraft.paths import NO_ROUTE, WAY_BITS, WET, find_route, floor_of, is_obstacle, step_from
from simcraft_sim.minecraft.state import Terrain, World

PANIC_TICKS, PATIENCE = 100, 100
STROLL, DASH = (10, 7), (5, 4)  # how far each may lead, sideways and vertically
TRIES, SHARPEST_TURN = 10, 90.0
_LOG_OF_STAYING = math.log(1 - 1 / 120)


@inline_rule
def is_scared(world: World, animal: Entity) -> bool:
    return world.tick - animal.hit_at < PANIC_TICKS or animal.fire > 0


@inline_rule
def think(world: World, terrain: Terrain, animal: Entity) -> tuple[float, bool]:
    """The speed that it wants in this tick, and whether to jump."""
    age, scared = world.tick - animal.born, is_scared(world, animal)
    if not (animal.has_waypoint or animal.strolls_at):
        # All the checks that will fail are drawn at once, so that it can sleep through them.
        checks = floor(math.log(1 - uniform(animal.chance)) / _LOG_OF_STAYING)
        animal.strolls_at = age + (1 - age) % THINKING_PERIOD + THINKING_PERIOD * checks
    running = animal.has_waypoint and animal.panics
    if thinks_now(world, animal) and (not running if scared else 0 < animal.strolls_at <= age):
        animal.panics, animal.strolls_at = scared, 0
        _set_out(world, terrain, animal)
    return _steer(world, terrain, animal) if animal.has_waypoint else (0.0, False)


@rare_rule
def _set_out(world: World, terrain: Terrain, animal: Entity) -> None:
    start = floor(animal.x), floor(animal.y + 0.5), floor(animal.z)
    goal, animal.route, animal.has_waypoint = _choose_goal(world, terrain, animal, start), NO_ROUTE, False
    if goal != start and (animal.on_ground or animal.swims):
        animal.route = find_route(world, terrain, start, goal, _is_tall(animal))
        _next_waypoint(world, terrain, animal, start)


@inline_rule
def _is_tall(animal: Entity) -> bool:
    return bool(HEIGHT[animal.kind] > 1)


@inline_rule
def _choose_goal(world: World, terrain: Terrain, animal: Entity, start: Cell) -> Cell:
    """Of some random cells that have ground under them, the first on grass, or else the first."""
    (sideways, vertically), chance, goal, found = DASH if animal.panics else STROLL, animal.chance, start, False
    for _ in range(TRIES):
        x = start[0] + below(chance, 2 * sideways + 1) - sideways
        y = start[1] + below(chance, 2 * vertically + 1) - vertically
        z = start[2] + below(chance, 2 * sideways + 1) - sideways
        if not is_obstacle(cell_at(world, terrain, x, y - 1, z)):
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
def _steer(world: World, terrain: Terrain, animal: Entity) -> tuple[float, bool]:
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
    return SPEED[kind] * (PANIC[kind] if animal.panics else 1.0), dy > STEP_HEIGHT and dx * dx + dz * dz < 1
