"""A world's entities, oldest first: making, finding, moving and removing them."""

import math

import numpy as np

from simcraft_sim.compiled.chance import Stream, split
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import FIREBALL, GHAST, HEALTH, HEIGHT, NOBODY, PIG, WIDTH
from simcraft_sim.errors import Fault
from simcraft_sim.minecraft.bodies import Entity
from simcraft_sim.minecraft.boxes import Box, Point, X, Y, Z, clip, floor, grown, overlap, shifted
from simcraft_sim.minecraft.cells import place_of
from simcraft_sim.minecraft.state import FOREVER, Terrain, World, unless_plain

THINKING_PERIOD = 3
CLEARANCE = 1e-7  # kept from walls, since a box that is derived from a position could be rounded into one


@rule
def chance_at(world: World, x: int, y: int, z: int) -> Stream:
    """A stream that depends on the seed, the cell and the tick alone. It lasts until the next is asked for."""
    world.local_chance.state = split(world.key ^ np.uint64(place_of(x, y, z)), world.tick + 0)
    return world.local_chance


@rule
def spawn(world: World, kind: int, at: Point) -> Entity:
    """A new entity, at rest. If there is no room the world has a fault, and its last entity is overwritten."""
    if world.entity_count == len(items(world.entities)):
        world.fault = Fault.ENTITIES_FULL.value
        world.entity_count -= 1
    entity = items(world.entities)[world.entity_count]
    world.entity_count += 1
    world.last_id += 1
    entity.kind, entity.id, entity.owner, entity.born = kind, world.last_id, NOBODY, world.tick
    count_birth(world, entity)
    entity.x, entity.y, entity.z = entity.old_x, entity.old_y, entity.old_z = at
    entity.vx = entity.vy = entity.vz = entity.aim_x = entity.aim_y = entity.aim_z = 0.0
    entity.yaw = entity.pitch = entity.head_yaw = entity.hit = 0.0
    entity.health, entity.hit_at = HEALTH[kind], -FOREVER
    entity.stack.item = entity.stack.count = entity.timer = entity.course = 0
    entity.on_ground = entity.gone = entity.floats = entity.lootless = entity.has_target = entity.has_waypoint = False
    entity.unloaded = entity.panics = entity.swims = False
    entity.mindless = entity.invulnerable = entity.sheared = False
    entity.route = entity.strolls_at = entity.fire = 0
    entity.colour = entity.cooldown = entity.replans = entity.unseen = 0
    entity.fallen = 0.0
    wake(world, entity)
    if is_animal(entity):
        _wake_within(world, box_around(entity))  # to be pushed
    return entity


@inline_rule
def count_birth(world: World, entity: Entity) -> None:
    """Each mob has chance of its own, so that no other's leftovers can change what it does."""
    world.mobs_born += is_mob(entity)
    entity.chance.state = split(~world.key, world.mobs_born + 0)


@inline_rule
def wake(world: World, entity: Entity) -> None:
    entity.asleep, world.entities_due = False, 0


@inline_rule
def remove(world: World, entity: Entity) -> None:
    entity.gone, world.entities_due = True, 0


@unless_plain()
def wake_entities(world: World, x: int, y: int, z: int) -> None:
    """Those that a change of this cell could move or harm."""
    if world.entity_count:
        _wake_within(world, grown(Box(x + 0.0, y + 0.0, z + 0.0, x + 1.0, y + 1.0, z + 1.0), 0.1, 0.1))


@rule
def _wake_within(world: World, box: Box) -> None:
    entities = items(world.entities)
    for index in range(world.entity_count):
        if entities[index].asleep and overlap(box, box_around(entities[index])):
            wake(world, entities[index])


@unless_plain()
def remove_within(world: World, box: Box) -> None:
    if world.entity_count:
        entities = items(world.entities)
        for index in range(world.entity_count):
            entities[index].gone |= overlap(box, box_around(entities[index]))
        forget_the_gone(world)


@rule
def forget_the_gone(world: World) -> None:
    entities, kept = items(world.entities), 0
    for index in range(world.entity_count):
        if not entities[index].gone:
            if kept != index:
                entities[kept] = entities[index]
            kept += 1
    world.entity_count = kept


@inline_rule
def index_of(world: World, wanted: int) -> int:
    """Where the entity with this id is in the list, or -1 if it is gone."""
    entities = items(world.entities)
    for index in range(world.entity_count):
        if entities[index].id == wanted and not entities[index].gone:
            return index
    return -1


@inline_rule
def is_solid(entity: Entity) -> bool:
    """Whether blows and projectiles can hit it."""
    return entity.kind >= FIREBALL and not entity.gone


@inline_rule
def is_mob(entity: Entity) -> bool:
    return entity.kind >= GHAST


@inline_rule
def is_animal(entity: Entity) -> bool:
    return entity.kind >= PIG


@inline_rule
def thinks_now(world: World, mob: Entity) -> bool:
    """Whether it considers new behaviours in this tick."""
    return (world.tick - mob.born) % THINKING_PERIOD == 1


@inline_rule
def slow_to_rest(mob: Entity) -> None:
    mob.vx, mob.vy, mob.vz = _unless_slight(mob.vx), _unless_slight(mob.vy), _unless_slight(mob.vz)


@inline_rule
def _unless_slight(speed: float) -> float:
    return speed if abs(speed) >= 0.003 else 0.0


@inline_rule
def where(entity: Entity, late: bool) -> Point:
    """As the server has it, or a client that is a tick behind."""
    return (entity.old_x, entity.old_y, entity.old_z) if late else (entity.x, entity.y, entity.z)


@inline_rule
def box_at(kind: int, at: Point) -> Box:
    (x, y, z), half = at, WIDTH[np.uintp(kind)] / 2
    return Box(x - half, y, z - half, x + half, y + HEIGHT[np.uintp(kind)], z + half)


@inline_rule
def box_around(entity: Entity) -> Box:
    return box_at(entity.kind + 0, (entity.x, entity.y, entity.z))


@rule
def drift(world: World, terrain: Terrain, entity: Entity) -> None:
    """Move by the velocity as far as blocks allow, with no step-up. Each clipped axis loses its speed."""
    dx, dy, dz = entity.vx, entity.vy, entity.vz
    box = box_around(entity)
    dy = clip(world, terrain, box, Y, dy)
    clip_x = clip(world, terrain, shifted(box, 0.0, dy, 0.0), X, dx)
    settle(entity, clip_x, dy, clip(world, terrain, shifted(box, _short_of(dx, clip_x), dy, 0.0), Z, dz))


@inline_rule
def settle(entity: Entity, dx: float, dy: float, dz: float) -> None:
    """Move by what blocks allow of the velocity."""
    dx, dz = _short_of(entity.vx, dx), _short_of(entity.vz, dz)
    entity.on_ground = dy != entity.vy and entity.vy < 0
    entity.x, entity.z = entity.x + dx, entity.z + dz
    # Every block's top is a whole number of sixteenths.
    entity.y = floor((entity.y + dy) * 16 + 0.5) / 16 if entity.on_ground else entity.y + _short_of(entity.vy, dy)
    entity.vx, entity.vy, entity.vz = dx * (dx == entity.vx), dy * (dy == entity.vy), dz * (dz == entity.vz)


@inline_rule
def _short_of(wanted: float, allowed: float) -> float:
    return wanted if allowed == wanted else math.copysign(max(abs(allowed) - CLEARANCE, 0.0), wanted)
