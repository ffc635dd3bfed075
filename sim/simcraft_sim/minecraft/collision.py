"""Moving the player's box, or an animal's, through blocks."""

import math

import numpy as np

from simcraft_sim.blocks import BOUNCES, KIND, SOUL_SAND, STICKY, TANGLES
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.boxes import (
    Box,
    X,
    Y,
    Z,
    box_of,
    ceil,
    clip,
    floor,
    grown,
    obstructed,
    position,
    set_box,
    shifted,
    swept,
    traits_among,
)
from simcraft_sim.minecraft.cells import cell_at, traits
from simcraft_sim.minecraft.effects import JUMP_BOOST, effect_level
from simcraft_sim.minecraft.health import PIERCING, hurt
from simcraft_sim.minecraft.state import Terrain, World, if_full

STEP_HEIGHT = float(np.float32(0.6))
EDGE_STEP = 0.05
SAFE_DROP = 3
WEB_DRAG, WEB_SINK = 0.25, float(np.float32(0.05))


@rule
def move(world: World, terrain: Terrain, player: Player, dx: float, dy: float, dz: float) -> None:
    start = box_of(player)
    if _is_tangled(world, terrain, start):
        dx, dy, dz = dx * WEB_DRAG, dy * WEB_SINK, dz * WEB_DRAG
        player.vx, player.vy, player.vz, player.peak = 0.0, 0.0, 0.0, start.y0
    if player.sneaking and player.on_ground:
        dx, dz = _keep_to_edge(world, terrain, start, dx, dz)
    box, x, rise, z = travel(world, terrain, start, dx, dy, dz, bool(player.on_ground))
    set_box(player, box)
    player.blocked = x != dx or z != dz
    player.on_ground = rise != dy and dy < 0
    player.vx = player.vx if x == dx else 0.0
    player.vz = player.vz if z == dz else 0.0
    if rise != dy and not _bounce(world, terrain, player):
        player.vy = 0.0
    if player.on_ground and player.peak - box.y0 >= 2:
        _land(world, player, player.peak - box.y0)
    player.peak = box.y0 if player.on_ground else max(player.peak, box.y0)
    if world.heights.traits & STICKY and (player.vx or player.vz):
        _sink_in_soul_sand(world, terrain, player)


@if_full()
def _is_tangled(world: World, terrain: Terrain, box: Box) -> bool:
    return traits_among(world, terrain, grown(box, -0.001, -0.001), TANGLES) != 0


@if_full()
def _bounce(world: World, terrain: Terrain, player: Player) -> bool:
    """Slime gives back all of a fall, and slows a walk, unless the player sneaks. Says whether it did."""
    if not (world.heights.traits & BOUNCES and player.on_ground) or player.sneaking:
        return False
    x, y, z = position(player)
    if not traits(cell_at(world, terrain, floor(x), floor(y - 0.2), floor(z))) & BOUNCES:
        return False
    player.vy, player.peak = abs(player.vy), y
    if player.vy < 0.1:
        player.vx, player.vz = player.vx * (0.4 + 0.2 * player.vy), player.vz * (0.4 + 0.2 * player.vy)
    return True


@inline_rule
def travel(
    world: World, terrain: Terrain, start: Box, dx: float, dy: float, dz: float, on_ground: bool
) -> tuple[Box, float, float, float]:
    """Where a box ends, and what was allowed along each axis. After a step-up, that along y is the way back down."""
    rise = clip(world, terrain, start, Y, dy)
    box, x, z = _slide(world, terrain, shifted(start, 0.0, rise, 0.0), dx, dz)
    if (x != dx or z != dz) and (on_ground or (rise != dy and dy < 0)):
        higher, step_x, step_z, lift = _step_up(world, terrain, start, dx, dz, x * x + z * z)
        if step_x * step_x + step_z * step_z > x * x + z * z:
            rise = clip(world, terrain, higher, Y, -lift)
            box, x, z = shifted(higher, 0.0, rise, 0.0), step_x, step_z
    return box, x, rise, z


@inline_rule
def _slide(world: World, terrain: Terrain, box: Box, dx: float, dz: float) -> tuple[Box, float, float]:
    dx = clip(world, terrain, box, X, dx)
    box = shifted(box, dx, 0.0, 0.0)
    dz = clip(world, terrain, box, Z, dz)
    return shifted(box, 0.0, 0.0, dz), dx, dz


@rule
def _step_up(
    world: World, terrain: Terrain, start: Box, dx: float, dz: float, to_beat: float
) -> tuple[Box, float, float, float]:
    """The move from a raised box: where it ends, how far it went, and how far it rose."""
    if dx == 0 or dz == 0:
        # However far it rises, the box still holds this part. If that is stopped as soon, no step can help.
        core = Box(start.x0, start.y0 + STEP_HEIGHT, start.z0, start.x1, start.y1, start.z1)
        _, x, z = _slide(world, terrain, core, dx, dz)
        if x * x + z * z <= to_beat:
            return start, 0.0, 0.0, 0.0
    best = start, 0.0, 0.0, 0.0
    for headroom in (swept(start, dx, 0.0, dz), start):
        lift = clip(world, terrain, headroom, Y, STEP_HEIGHT)
        box, x, z = _slide(world, terrain, shifted(start, 0.0, lift, 0.0), dx, dz)
        if x * x + z * z >= best[1] * best[1] + best[2] * best[2]:
            best = box, x, z, lift
    return best


@rare_rule
def _keep_to_edge(world: World, terrain: Terrain, box: Box, dx: float, dz: float) -> tuple[float, float]:
    while dx and not obstructed(world, terrain, shifted(box, dx, -STEP_HEIGHT, 0.0)):
        dx = _shortened(dx)
    while dz and not obstructed(world, terrain, shifted(box, 0.0, -STEP_HEIGHT, dz)):
        dz = _shortened(dz)
    while dx and dz and not obstructed(world, terrain, shifted(box, dx, -STEP_HEIGHT, dz)):
        dx, dz = _shortened(dx), _shortened(dz)
    return dx, dz


@inline_rule
def _shortened(distance: float) -> float:
    return 0.0 if abs(distance) < EDGE_STEP else distance - math.copysign(EDGE_STEP, distance)


@inline_rule
def _land(world: World, player: Player, drop: float) -> None:
    player.distance_travelled += floor(drop * 100 + 0.5)
    hurt(player, fall_damage(drop) - effect_level(world, JUMP_BOOST), PIERCING)


@inline_rule
def fall_damage(drop: float) -> float:
    """The game keeps the drop in 32 bits, which hides the last digits' error before rounding up."""
    return float(ceil(float(np.float32(drop)) - SAFE_DROP))


@rule
def _sink_in_soul_sand(world: World, terrain: Terrain, player: Player) -> None:
    box = grown(box_of(player), -0.001, -0.001)
    for z in range(floor(box.z0), ceil(box.z1)):
        for x in range(floor(box.x0), ceil(box.x1)):
            for y in range(floor(box.y0), ceil(box.y1)):
                if cell_at(world, terrain, x, y, z) & KIND == SOUL_SAND:
                    player.vx *= 0.4
                    player.vz *= 0.4
