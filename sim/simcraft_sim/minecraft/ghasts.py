"""Ghasts, which fly or ride, and the minecarts that they ride."""

import math

from simcraft_sim.compiled.chance import below, normal, uniform
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import EYE, FIREBALL, GHAST, NOBODY
from simcraft_sim.minecraft.angles import sine_and_cosine, wrapped, yaw_towards
from simcraft_sim.minecraft.bodies import Entity, Player
from simcraft_sim.minecraft.boxes import box_of, ceil, eyes, grown, length, obstructed, overlap, position, shifted
from simcraft_sim.minecraft.combat import FIREBALL_THRUST, is_prey
from simcraft_sim.minecraft.entities import box_around, drift, index_of, remove, slow_to_rest, spawn, thinks_now
from simcraft_sim.minecraft.health import DEATH_TICKS, VOID
from simcraft_sim.minecraft.rays import in_sight
from simcraft_sim.minecraft.state import Terrain, World

FOLLOW_RANGE, NOTICE_HEIGHT, FIRING_RANGE = 100.0, 4.0, 64.0
CHARGED, SPENT = 20, -40
HEAD_TURN = 10.0
MUZZLE, MUZZLE_HEIGHT, SCATTER = 4.0, 2.5, 0.4
ROAMING, THRUST, DRAG = 16.0, 0.1, 0.91


@rule
def tick_ghast(world: World, terrain: Terrain, player: Player, ghast: Entity) -> None:
    mount = index_of(world, ghast.owner + 0) if ghast.owner != NOBODY else -1
    thinks = thinks_now(world, ghast)
    if ghast.health <= 0:
        ghast.timer += 1
    elif not ghast.mindless:
        _hunt(world, terrain, player, ghast, thinks)
    if mount >= 0:
        cart = items(world.entities)[mount]
        ghast.x, ghast.y, ghast.z, ghast.vx, ghast.vy, ghast.vz = cart.x, cart.y, cart.z, 0.0, 0.0, 0.0
    elif not ghast.mindless:
        _fly(world, terrain, ghast, thinks)
    if ghast.y < VOID or (ghast.health <= 0 and ghast.timer >= DEATH_TICKS):
        remove(world, ghast)


@inline_rule
def _hunt(world: World, terrain: Terrain, player: Player, ghast: Entity, thinks: bool) -> None:
    x, y, z = position(player)
    dx, dy, dz = x - ghast.x, y - ghast.y, z - ghast.z
    squared = dx * dx + dy * dy + dz * dz
    sees = in_sight(world, terrain, (ghast.x, ghast.y + EYE[GHAST], ghast.z), eyes(player))
    if not is_prey(player) or squared > FOLLOW_RANGE * FOLLOW_RANGE:
        ghast.has_target = False
    elif thinks and sees and not ghast.has_target:
        ghast.has_target = overlap(grown(box_around(ghast), FOLLOW_RANGE, NOTICE_HEIGHT), box_of(player))
        ghast.timer = 0

    in_range = ghast.has_target and squared < FIRING_RANGE * FIRING_RANGE
    if in_range:
        ghast.yaw = yaw_towards(dx, dz)
    elif not ghast.has_target and (ghast.vx or ghast.vz):
        ghast.yaw = yaw_towards(ghast.vx, ghast.vz)
    if in_range and sees:
        ghast.timer += 1
        if ghast.timer == CHARGED:
            ghast.timer = SPENT
            _shoot(world, player, ghast)
    elif ghast.timer > 0:
        ghast.timer -= 1
    behind = wrapped(ghast.yaw - ghast.head_yaw)
    ghast.head_yaw = ghast.yaw if abs(behind) <= HEAD_TURN else ghast.head_yaw + math.copysign(HEAD_TURN, behind)


@rule
def _shoot(world: World, player: Player, ghast: Entity) -> None:
    sine, cosine = sine_and_cosine(ghast.head_yaw)
    muzzle = ghast.x - MUZZLE * sine, ghast.y + MUZZLE_HEIGHT, ghast.z + MUZZLE * cosine
    x, _, z = position(player)
    dx = x - muzzle[0] + SCATTER * normal(ghast.chance)
    dy = (player.y0 + player.y1) / 2 - muzzle[1] + SCATTER * normal(ghast.chance)
    dz = z - muzzle[2] + SCATTER * normal(ghast.chance)
    fireball, scale = spawn(world, FIREBALL, muzzle), FIREBALL_THRUST / length(dx, dy, dz)
    fireball.aim_x, fireball.aim_y, fireball.aim_z, fireball.owner = dx * scale, dy * scale, dz * scale, ghast.id


@inline_rule
def _fly(world: World, terrain: Terrain, ghast: Entity, thinks: bool) -> None:
    slow_to_rest(ghast)
    if ghast.health > 0:
        _steer(world, terrain, ghast, thinks)
    drag = DRAG * (0.6 if ghast.on_ground else 1.0)
    drift(world, terrain, ghast)
    ghast.vx, ghast.vy, ghast.vz = ghast.vx * drag, ghast.vy * drag, ghast.vz * drag


@inline_rule
def _steer(world: World, terrain: Terrain, ghast: Entity, thinks: bool) -> None:
    distance = length(ghast.aim_x - ghast.x, ghast.aim_y - ghast.y, ghast.aim_z - ghast.z)
    if thinks and not (ghast.has_waypoint and 1 <= distance <= 60):
        ghast.aim_x = ghast.x + ROAMING * (2 * uniform(ghast.chance) - 1)
        ghast.aim_y = ghast.y + ROAMING * (2 * uniform(ghast.chance) - 1)
        ghast.aim_z = ghast.z + ROAMING * (2 * uniform(ghast.chance) - 1)
        ghast.has_waypoint = True
    if not ghast.has_waypoint:
        return
    if ghast.course:
        ghast.course -= 1
        return
    ghast.course = 1 + below(ghast.chance, 5)
    dx, dy, dz = ghast.aim_x - ghast.x, ghast.aim_y - ghast.y, ghast.aim_z - ghast.z
    distance, box = max(length(dx, dy, dz), 1e-9), box_around(ghast)
    dx, dy, dz = dx / distance, dy / distance, dz / distance
    for step in range(1, ceil(distance)):
        ahead = shifted(box, dx * step, dy * step, dz * step)
        if ahead.y0 < world.heights.surface and obstructed(world, terrain, ahead):
            ghast.has_waypoint = False
            return
    ghast.vx, ghast.vy, ghast.vz = ghast.vx + dx * THRUST, ghast.vy + dy * THRUST, ghast.vz + dz * THRUST


@rule
def tick_minecart(world: World, terrain: Terrain, cart: Entity) -> None:
    """Off rails."""
    grip = 0.5 if cart.on_ground else 1.0
    cart.vx, cart.vz = min(max(cart.vx, -0.4), 0.4) * grip, min(max(cart.vz, -0.4), 0.4) * grip
    cart.vy = (cart.vy - 0.04 * (not cart.floats)) * grip
    drift(world, terrain, cart)
    drag = 1.0 if cart.on_ground else 0.95
    cart.vx, cart.vy, cart.vz = cart.vx * drag, cart.vy * drag, cart.vz * drag
    if (cart.on_ground or cart.floats) and abs(cart.vx) + abs(cart.vy) + abs(cart.vz) < 1e-6:
        cart.vx, cart.vy, cart.vz, cart.asleep = 0.0, 0.0, 0.0, True
    if cart.y < VOID:
        remove(world, cart)
