"""One tick of the player's movement, from the keys to the position that the server is told."""

import math

import numpy as np

from simcraft_sim.blocks import BOUNCES, CLIMBABLE, IS_LAVA, IS_WATER, OPAQUE, SLIPPERY
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.minecraft.angles import sine_and_cosine
from simcraft_sim.minecraft.bodies import CREATIVE, Entity, Player
from simcraft_sim.minecraft.boxes import (
    Box,
    Point,
    Y,
    box_of,
    clip,
    floor,
    grown,
    obstructed,
    position,
    set_box,
    shifted,
    traits_among,
    traits_within,
)
from simcraft_sim.minecraft.cells import cell_at, traits
from simcraft_sim.minecraft.collision import move
from simcraft_sim.minecraft.currents import current_in
from simcraft_sim.minecraft.effects import JUMP_BOOST, SLOWNESS, SPEED, effect_level
from simcraft_sim.minecraft.health import liquid_around
from simcraft_sim.minecraft.inventory import is_eating
from simcraft_sim.minecraft.state import FullWorld, Terrain, World, if_full

f32 = np.float32  # the game's inputs and factors have 32 bits, and its positions and velocities 64

HALF_WIDTH, HEIGHT, SNEAKING_HEIGHT = float(f32(0.3)), float(f32(1.8)), float(f32(1.65))
GRAVITY, FALL_DRAG, JUMP_SPEED = 0.08, float(f32(0.98)), float(f32(0.42))
AIR_DRAG, GROUND_DRAG, ICE_DRAG, SLIME_DRAG = (f32(slip) * f32(0.91) for slip in (1, 0.6, 0.98, 0.8))
AIR_ACCELERATION, SWIM_STROKE = 0.02, float(f32(0.04))
LADDER_SPEED = float(f32(0.15))
FLYING_ACCELERATION, FLYING_LIFT, FLYING_DRAG, DOUBLE_TAP = 0.05, 0.15, 0.6, 7
SURROUNDINGS = IS_WATER | IS_LAVA | CLIMBABLE | OPAQUE


@rule
def place_player(world: World, terrain: Terrain, player: Player, x: float, y: float, z: float) -> None:
    """Put a player at rest, with no keys held."""
    box = Box(x - HALF_WIDTH, y, z - HALF_WIDTH, x + HALF_WIDTH, y + HEIGHT, z + HALF_WIDTH)
    set_box(player, box)
    # The game ticks before the first observation, so a player on the ground already knows it.
    player.on_ground = clip(world, terrain, box, Y, -GRAVITY) == 0
    player.vx, player.vy, player.vz = 0.0, -GRAVITY * FALL_DRAG * player.on_ground, 0.0
    player.peak, player.sent_x, player.sent_y, player.sent_z, player.sent_tick = y, x, y, z, world.tick
    player.forward = player.left = player.lost_vy = 0.0
    player.sprint_timer = player.jump_delay = player.flight_timer = 0
    player.flying = player.was_jumping = False
    player.jumping = player.sneaking = player.sprint_key = player.blocked = False
    player.sprinting = player.was_sprinting = player.was_pressing = player.resting = False
    player.stirred = True


@rule
def teleport(world: World, terrain: Terrain, player: Player, x: float, y: float, z: float) -> None:
    """It stops the player, whose keys stay held, and whose fall so far still counts."""
    player.peak += y - player.y0
    set_box(player, Box(x - HALF_WIDTH, y, z - HALF_WIDTH, x + HALF_WIDTH, y + (player.y1 - player.y0), z + HALF_WIDTH))
    player.vx = player.vy = player.vz = player.lost_vy = 0.0
    player.sent_x, player.sent_y, player.sent_z, player.sent_tick = x, y, z, world.tick
    player.resting, player.stirred = False, True


@rule
def move_player(world: World, terrain: Terrain, player: Player) -> None:
    start = box_of(player)
    around = traits_among(world, terrain, start, SURROUNDINGS)
    forward, left, jumping = _keys(world, player)
    keyless = not (forward or left or jumping or player.sprinting or player.was_sprinting or player.sprint_timer)
    if not keyless or player.was_pressing or player.sneaking:
        _sprint(player, forward)
    flying, liquid = _take_wing(world, player), 0
    if flying and player.sneaking:
        forward, left = forward / 0.3, left / 0.3
    if around:
        liquid = 0 if flying else liquid_around(world, terrain, start)
        _push_out_of_blocks(world, terrain, player)
        if liquid & IS_WATER:
            dx, dy, dz = current_in(world, terrain, grown(start, -0.001, -0.401))
            player.vx, player.vy, player.vz = player.vx + dx, player.vy + dy, player.vz + dz

    player.vx = player.vx if abs(player.vx) >= 0.003 else 0.0
    player.vy = player.vy if abs(player.vy) >= 0.003 else 0.0
    player.vz = player.vz if abs(player.vz) >= 0.003 else 0.0
    player.jump_delay = max(player.jump_delay - 1, 0) if jumping else 0
    if jumping:
        _jump(player, liquid, 0.1 * effect_level(world, JUMP_BOOST))
    if liquid:
        _swim(world, terrain, player, forward, left, liquid)
    else:
        _walk(world, terrain, player, forward, left, around, flying)
    player.was_sprinting = player.sprinting

    still = box_of(player) == start and player.vx == 0 and player.vz == 0
    if player.sneaking or start.y1 - start.y0 < HEIGHT - 0.01:
        still &= not _crouch(world, terrain, player)
    reported = _tell_server(world, player, liquid)
    player.resting = keyless and still and reported and player.on_ground and not (around or player.flight_timer)
    player.stirred = True


@inline_rule
def _keys(world: World, player: Player) -> tuple[float, float, bool]:
    alive = player.health > 0
    scale = f32(0.3 if player.sneaking else 1.0) * f32(0.2 if is_eating(world) else 1.0) * f32(alive)
    return float(player.forward * scale), float(player.left * scale), player.jumping and alive


@if_full()
def _take_wing(world: FullWorld, player: Player) -> bool:
    """In Creative, a second jump within 7 ticks starts or ends flight. Says whether the player flies."""
    if player.mode != CREATIVE:
        player.flying, player.flight_timer = False, 0
        return False
    if player.jumping and not player.was_jumping:
        player.flying ^= player.flight_timer > 0
        player.flight_timer = 0 if player.flight_timer else DOUBLE_TAP
    player.was_jumping, player.flight_timer = player.jumping, max(player.flight_timer - 1, 0)
    if player.flying:
        player.vy += FLYING_LIFT * (int(player.jumping) - int(player.sneaking))
    return player.flying


@inline_rule
def _sprint(player: Player, forward: float) -> None:
    pressing = bool(forward >= f32(0.8))
    able = pressing and player.food > 6
    player.sprint_timer = max(player.sprint_timer - 1, 0)
    if able and player.on_ground and not player.was_pressing and not player.sprinting:
        if player.sprint_timer:
            player.sprinting = True
        elif not player.sprint_key:
            player.sprint_timer = 7
    player.sprinting = (player.sprinting or player.sprint_key) and able and not player.blocked
    player.was_pressing = pressing or player.sneaking


@rule
def _jump(player: Player, liquid: int, boost: float) -> None:
    if liquid:
        player.vy += SWIM_STROKE
    elif player.on_ground and player.jump_delay == 0:
        player.vy, player.jump_delay = JUMP_SPEED + boost, 10
        player.exhaustion += 0.2 if player.sprinting else 0.05
        if player.sprinting:
            sine, cosine = sine_and_cosine(player.yaw)
            player.vx -= float(f32(sine) * f32(0.2))
            player.vz += float(f32(cosine) * f32(0.2))


@rule
def accelerate(body: Player | Entity, forward: float, left: float, acceleration: float) -> None:
    ahead, aside = f32(forward) * f32(0.98), f32(left) * f32(0.98)
    squared = ahead * ahead + aside * aside
    if squared >= f32(1e-4):
        scale = f32(acceleration) / max(f32(math.sqrt(squared)), f32(1))
        ahead, aside = ahead * scale, aside * scale
        sine, cosine = sine_and_cosine(body.yaw)
        body.vx += float(aside * f32(cosine) - ahead * f32(sine))
        body.vz += float(ahead * f32(cosine) + aside * f32(sine))


@inline_rule
def _traits_at(world: World, terrain: Terrain, feet: Point, rise: int) -> int:
    x, y, z = feet
    return traits(cell_at(world, terrain, floor(x), floor(y) + rise, floor(z)))


@inline_rule
def footing(world: World, terrain: Terrain, feet: Point, speed: float) -> tuple[np.float32, np.float32]:
    """The drag and the acceleration on the ground."""
    under = _traits_at(world, terrain, feet, -1) if world.heights.traits & (SLIPPERY | BOUNCES) else 0
    drag = ICE_DRAG if under & SLIPPERY else SLIME_DRAG if under & BOUNCES else GROUND_DRAG
    return drag, f32(speed) * (f32(0.16277136) / (drag * drag * drag))


@inline_rule
def _walk(
    world: World, terrain: Terrain, player: Player, forward: float, left: float, around: int, flying: bool
) -> None:
    drag, climb = AIR_DRAG, player.vy
    sideways = forward or left or player.vx or player.vz
    if sideways:
        acceleration = f32(0.026 if player.was_sprinting else AIR_ACCELERATION)
        if player.on_ground:
            speed = (0.13 if player.sprinting else 0.1) * (1 + 0.2 * effect_level(world, SPEED))
            speed *= max(1 - 0.15 * effect_level(world, SLOWNESS), 0.0)
            drag, acceleration = footing(world, terrain, position(player), speed)
        elif flying:
            acceleration = f32(FLYING_ACCELERATION * (1 + player.sprinting))
        accelerate(player, forward, left, float(acceleration))
    if around & CLIMBABLE and _traits_at(world, terrain, position(player), 0) & CLIMBABLE:
        player.vx = min(max(player.vx, -LADDER_SPEED), LADDER_SPEED)
        player.vz = min(max(player.vz, -LADDER_SPEED), LADDER_SPEED)
        player.vy = max(player.vy, 0.0 if player.sneaking else -0.15)
        player.peak = player.y0
    move(world, terrain, player, player.vx, player.vy, player.vz)
    if player.blocked and _traits_at(world, terrain, position(player), 0) & CLIMBABLE:
        player.vy = 0.2
    player.vx *= float(drag)
    player.vy = (player.vy - GRAVITY) * FALL_DRAG
    player.lost_vy *= FALL_DRAG * (not player.on_ground)
    player.vz *= float(drag)
    if flying:
        player.vy, player.peak, player.flying = climb * FLYING_DRAG, player.y0, not player.on_ground


@rare_rule
def _swim(world: World, terrain: Terrain, player: Player, forward: float, left: float, liquid: int) -> None:
    height = player.y0
    if liquid & IS_WATER:
        player.peak = height
    accelerate(player, forward, left, AIR_ACCELERATION)
    move(world, terrain, player, player.vx, player.vy, player.vz)
    drag = paddle(world, terrain, player, box_of(player), player.y0 - height, bool(player.blocked), liquid)
    player.lost_vy *= drag * (not player.on_ground)


@inline_rule
def paddle(
    world: World, terrain: Terrain, body: Player | Entity, box: Box, risen: float, blocked: bool, liquid: int
) -> float:
    """After a move in a liquid, slow down and sink, or climb a bank. Gives the drag."""
    drag = float(f32(0.8)) if liquid & IS_WATER else 0.5
    body.vx, body.vy, body.vz = body.vx * drag, body.vy * drag - 0.02, body.vz * drag
    if blocked:
        bank = shifted(box, body.vx, body.vy + float(f32(0.6)) - risen, body.vz)
        if not obstructed(world, terrain, bank) and not traits_within(world, terrain, bank) & (IS_WATER | IS_LAVA):
            body.vy = float(f32(0.3))
    return drag


@rule
def _walled(world: World, terrain: Terrain, x: int, y: int, z: int) -> bool:
    return bool(traits_within(world, terrain, Box(x + 0.0, y + 0.0, z + 0.0, x + 1.0, y + 2.0, z + 1.0)) & OPAQUE)


@rare_rule
def _push_out_of_blocks(world: World, terrain: Terrain, player: Player) -> None:
    """Each of four points near the box's corners that is in an opaque cube pushes toward the nearest free side."""
    centre_x, feet, centre_z = position(player)
    reach, y = 0.7 * HALF_WIDTH, floor(feet + 0.5)
    for along_x, along_z in ((-1, 1), (-1, -1), (1, -1), (1, 1)):
        x, z = centre_x + along_x * reach, centre_z + along_z * reach
        if not _walled(world, terrain, floor(x), y, floor(z)):
            continue
        nearest, push_x, push_z = math.inf, 0, 0
        for dx, dz in ((-1, 0), (1, 0), (0, -1), (0, 1)):
            inside = x - floor(x) if dx else z - floor(z)
            distance = inside if dx + dz < 0 else 1 - inside
            if distance < nearest and not _walled(world, terrain, floor(x) + dx, y, floor(z) + dz):
                nearest, push_x, push_z = distance, dx, dz
        player.vx = push_x * float(f32(0.1)) if push_x else player.vx
        player.vz = push_z * float(f32(0.1)) if push_z else player.vz


@rare_rule
def _crouch(world: World, terrain: Terrain, player: Player) -> bool:
    """Change height if there is room, and say whether it changed."""
    top = player.y0 + (SNEAKING_HEIGHT if player.sneaking else HEIGHT)
    box = Box(player.x0, player.y0, player.z0, player.x1, top, player.z1)
    if abs(top - player.y1) < 0.01 or obstructed(world, terrain, box):
        return False
    player.y1 = top
    return True


@inline_rule
def _tell_server(world: World, player: Player, liquid: int) -> bool:
    """Report moves over 0.03, and the position every 20 ticks. Says whether the server is now up to date."""
    x, y, z = position(player)
    dx, dy, dz = x - player.sent_x, y - player.sent_y, z - player.sent_z
    squared, waited = dx * dx + dy * dy + dz * dz, world.tick - player.sent_tick
    if squared == 0:
        return True
    if squared <= 9e-4 and (waited == 0 or waited % 20):
        return False
    player.sent_x, player.sent_y, player.sent_z, player.sent_tick = x, y, z, world.tick
    centimetres = floor(math.sqrt(dx * dx + dz * dz) * 100 + 0.5)
    if liquid & IS_WATER:
        player.distance_travelled += centimetres
        player.exhaustion += 0.0001 * centimetres
    elif player.on_ground and player.sprinting:
        player.exhaustion += 0.001 * centimetres
    elif player.on_ground and not player.sneaking:
        player.distance_travelled += centimetres
    return True
