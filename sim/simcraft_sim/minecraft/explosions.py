"""A fireball's explosion: it hurts and pushes what is near, breaks weak blocks, and lights fires."""

import numpy as np

from simcraft_sim.blocks import AIR, CUBE, FIRE, OPAQUE
from simcraft_sim.compiled.chance import below, uniform
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import ARROW, EYE, NOBODY
from simcraft_sim.materials import BLAST_RESISTANCE
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.boxes import Box, Point, X, Y, Z, box_of, eyes, floor, length, position
from simcraft_sim.minecraft.cells import STATE, cell_at, kind_at, traits
from simcraft_sim.minecraft.combat import strike, strike_player
from simcraft_sim.minecraft.drops import drop_block
from simcraft_sim.minecraft.entities import box_around, chance_at
from simcraft_sim.minecraft.placing import set_block
from simcraft_sim.minecraft.rays import in_sight
from simcraft_sim.minecraft.state import MOB_GRIEFING, Terrain, World

POWER = 1.0
RAYS_A_SIDE, RAY_STEP, FADING = 16, 0.3, 0.225
STRONGEST_RAY = 1.3 * POWER
REACH = RAY_STEP * int(STRONGEST_RAY / FADING)
SIDE = int(2 * REACH) + 2
"""Of the box of cells that rays can mark."""
BLASTED_WORDS = -(-(SIDE**3) // 64)


@rule
def explode(world: World, terrain: Terrain, player: Player, centre: Point) -> None:
    corner = floor(centre[X] - REACH), floor(centre[Y] - REACH), floor(centre[Z] - REACH)
    marks = not world.rules_off & MOB_GRIEFING and _may_change_blocks(world, terrain, corner)
    if marks:
        _cast_rays(world, terrain, centre, corner)
    entities = items(world.entities)
    for index in range(world.entity_count):
        entity = entities[index]
        feet = entity.x, entity.y, entity.z
        head = entity.x, entity.y + EYE[entity.kind], entity.z
        damage, (dx, dy, dz) = _blast_on(world, terrain, centre, feet, head, box_around(entity))
        if damage and not entity.gone and not (entity.kind == ARROW and entity.on_ground):
            strike(world, player, entity, damage, NOBODY)
            entity.vx, entity.vy, entity.vz = entity.vx + dx, entity.vy + dy, entity.vz + dz
    damage, (dx, dy, dz) = _blast_on(world, terrain, centre, position(player), eyes(player), box_of(player))
    if damage and player.health > 0:
        strike_player(world, player, damage, NOBODY)
        player.push_x, player.vy, player.push_z = player.push_x + dx, player.vy + dy, player.push_z + dz
    if marks:
        _break_and_light(world, terrain, corner)


@rule
def _blast_on(world: World, terrain: Terrain, centre: Point, feet: Point, head: Point, box: Box) -> tuple[float, Point]:
    """The damage, and the push."""
    closeness = 1 - length(feet[X] - centre[X], feet[Y] - centre[Y], feet[Z] - centre[Z]) / (2 * POWER)
    dx, dy, dz = head[X] - centre[X], head[Y] - centre[Y], head[Z] - centre[Z]
    if closeness < 0 or length(dx, dy, dz) == 0:
        return 0.0, (0.0, 0.0, 0.0)
    effect = closeness * (
        _exposure(world, terrain, centre, box) if min(box.y0, centre[Y]) < world.heights.surface else 1
    )
    scale = effect / length(dx, dy, dz)
    return float(floor(7 * POWER * (effect * effect + effect) + 1)), (dx * scale, dy * scale, dz * scale)


@rare_rule
def _exposure(world: World, terrain: Terrain, centre: Point, box: Box) -> float:
    """The share of sample points that see the centre. They are centred sideways, and start at the feet."""
    width, height = box.x1 - box.x0, box.y1 - box.y0
    across, up = 2 * width + 1, 2 * height + 1
    columns, rows = floor(across + 1e-6) + 1, floor(up + 1e-6) + 1
    margin, seen = (1 - (columns - 1) / across) / 2, 0
    for i in range(columns):
        for j in range(rows):
            for k in range(columns):
                x, z = box.x0 + width * i / across + margin, box.z0 + width * k / across + margin
                seen += in_sight(world, terrain, (x, box.y0 + height * j / up, z), centre)
    return seen / (columns * rows * columns)


@inline_rule
def _resisted(kind: int) -> float:
    return 0.0 if kind == AIR else RAY_STEP * (BLAST_RESISTANCE[np.uintp(kind)] + 0.3)


@inline_rule
def _bears_fire(kind: int) -> bool:
    return traits(kind) & (OPAQUE | CUBE) == OPAQUE | CUBE


@inline_rule
def _may_change_blocks(world: World, terrain: Terrain, corner: tuple[int, int, int]) -> bool:
    x0, y0, z0 = corner
    for y in range(y0 - 1, min(y0 + SIDE, floor(world.heights.surface + 0.99))):
        for z in range(z0, z0 + SIDE):
            for x in range(x0, x0 + SIDE):
                kind = kind_at(world, terrain, x, y, z)
                if 0 < _resisted(kind) < STRONGEST_RAY or _bears_fire(kind):
                    return True
    return False


@rare_rule
def _cast_rays(world: World, terrain: Terrain, centre: Point, corner: tuple[int, int, int]) -> None:
    blasted, last = items(world.blasted), RAYS_A_SIDE - 1
    chance = chance_at(world, corner[X], corner[Y], corner[Z])
    for word in range(len(blasted)):
        blasted[word] = np.uint64(0)
    for ray in range(RAYS_A_SIDE * RAYS_A_SIDE * RAYS_A_SIDE):
        i, j, k = ray % RAYS_A_SIDE, ray // RAYS_A_SIDE % RAYS_A_SIDE, ray // (RAYS_A_SIDE * RAYS_A_SIDE)
        if min(i, j, k) > 0 and max(i, j, k) < last:
            continue
        dx, dy, dz = i / last * 2 - 1, j / last * 2 - 1, k / last * 2 - 1
        scale, (at_x, at_y, at_z) = RAY_STEP / length(dx, dy, dz), centre
        strength = POWER * (0.7 + 0.6 * uniform(chance))
        while strength > 0:
            x, y, z = floor(at_x), floor(at_y), floor(at_z)
            strength -= _resisted(kind_at(world, terrain, x, y, z))
            if strength > 0:
                bit = (max(y - corner[Y], 0) * SIDE + max(z - corner[Z], 0)) * SIDE + max(x - corner[X], 0)
                blasted[bit >> 6] |= np.uint64(1) << np.uint64(bit & 63)
            at_x, at_y, at_z, strength = at_x + dx * scale, at_y + dy * scale, at_z + dz * scale, strength - FADING


@rare_rule
def _break_and_light(world: World, terrain: Terrain, corner: tuple[int, int, int]) -> None:
    blasted = items(world.blasted)
    for lighting in range(2):
        for bit in range(SIDE * SIDE * SIDE):
            if not blasted[bit >> 6] >> np.uint64(bit & 63) & np.uint64(1):
                continue
            x, y, z = corner[X] + bit % SIDE, corner[Y] + bit // (SIDE * SIDE), corner[Z] + bit // SIDE % SIDE
            state = cell_at(world, terrain, x, y, z) & STATE
            if not lighting and state != AIR:
                drop_block(world, x, y, z, state)
                set_block(world, terrain, x, y, z, AIR)
            elif lighting and state == AIR and _bears_fire(kind_at(world, terrain, x, y - 1, z)):
                set_block(world, terrain, x, y, z, AIR if below(chance_at(world, x, y, z), 3) else FIRE)
