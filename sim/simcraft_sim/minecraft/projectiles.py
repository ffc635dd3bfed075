"""Fireballs and arrows. Each tick traces the whole of its stride, so no speed takes one through anything."""

from simcraft_sim.blocks import COLLIDES, IS_WATER
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import FIREPROOF, GHAST, HABITS, NOBODY, PLAYER_ID
from simcraft_sim.minecraft.bodies import Entity, Player
from simcraft_sim.minecraft.boxes import Box, Point, box_of, ceil, floor, grown, length, overlap, swept
from simcraft_sim.minecraft.cells import cell_at, traits
from simcraft_sim.minecraft.combat import hit_player, strike, strike_player
from simcraft_sim.minecraft.effects import FIRE_RESISTANCE, effect_level
from simcraft_sim.minecraft.entities import box_around, index_of, is_solid, remove
from simcraft_sim.minecraft.explosions import explode
from simcraft_sim.minecraft.health import VOID
from simcraft_sim.minecraft.rays import MISS, along, meet_block, meet_box
from simcraft_sim.minecraft.state import Terrain, World

MARGIN = 0.3
FIREBALL_DAMAGE, RETURNED_DAMAGE = 6.0, 1000.0
OWNER_SPARED_TICKS = 25
LOADED = 128.0  # a fireball vanishes where the game's chunks end
ARROW_LIFE, ARROW_GRAVITY = 1200, 0.05
BLOCK, THE_PLAYER = -1, -2


@rule
def _first_hit(world: World, terrain: Terrain, player: Player, shot: Entity, spared: int) -> tuple[float, int]:
    """The share of the stride, and what is hit: an entity's index, `BLOCK` or `THE_PLAYER`."""
    start, stride = (shot.x, shot.y, shot.z), (shot.vx, shot.vy, shot.vz)
    nearest, hit = meet_block(world, terrain, start, stride, COLLIDES).share, BLOCK
    sweep = grown(swept(Box(shot.x, shot.y, shot.z, shot.x, shot.y, shot.z), shot.vx, shot.vy, shot.vz), 0.5, 0.5)
    share = _meet(box_of(player), sweep, start, stride)
    if share < nearest and spared != PLAYER_ID:
        nearest, hit = share, THE_PLAYER
    entities = items(world.entities)
    for index in range(world.entity_count):
        other = entities[index]
        exposed = is_solid(other) and other.id != shot.id and other.id != spared
        share = _meet(box_around(other), sweep, start, stride) if exposed else MISS
        if share < nearest:
            nearest, hit = share, index
    return nearest, hit


@inline_rule
def _meet(box: Box, sweep: Box, start: Point, stride: Point) -> float:
    return meet_box(grown(box, MARGIN, MARGIN), start, stride)[0] if overlap(box, sweep) else MISS


@inline_rule
def _in_water(world: World, terrain: Terrain, shot: Entity) -> bool:
    if not world.heights.traits & IS_WATER:
        return False
    return traits(cell_at(world, terrain, floor(shot.x), floor(shot.y + MARGIN), floor(shot.z))) & IS_WATER != 0


@rule
def tick_fireball(world: World, terrain: Terrain, player: Player, fireball: Entity) -> None:
    owner = fireball.owner + 0
    far = max(abs(fireball.x - player.x0), abs(fireball.z - player.z0), abs(fireball.y - 128) - 64) > LOADED
    if far or (owner > PLAYER_ID and index_of(world, owner) < 0):
        remove(world, fireball)
        return
    fireball.timer = min(fireball.timer + 1, OWNER_SPARED_TICKS)
    share, hit = _first_hit(world, terrain, player, fireball, owner if fireball.timer < OWNER_SPARED_TICKS else NOBODY)
    if share == MISS:
        drag = 0.8 if _in_water(world, terrain, fireball) else 0.95
        fireball.x, fireball.y, fireball.z = (
            fireball.x + fireball.vx,
            fireball.y + fireball.vy,
            fireball.z + fireball.vz,
        )
        fireball.vx = (fireball.vx + fireball.aim_x) * drag
        fireball.vy = (fireball.vy + fireball.aim_y) * drag
        fireball.vz = (fireball.vz + fireball.aim_z) * drag
        return
    remove(world, fireball)
    if hit == THE_PLAYER:
        if not effect_level(world, FIRE_RESISTANCE):
            strike_player(world, player, FIREBALL_DAMAGE, owner)
    elif hit != BLOCK:
        target = items(world.entities)[hit]
        returned = target.kind == GHAST and owner == PLAYER_ID
        if returned or not HABITS[target.kind] & FIREPROOF:
            strike(world, player, target, RETURNED_DAMAGE if returned else FIREBALL_DAMAGE, owner)
    explode(world, terrain, player, (fireball.x, fireball.y, fireball.z))


@rule
def tick_arrow(world: World, terrain: Terrain, player: Player, arrow: Entity) -> None:
    """A stuck arrow sleeps, and keeps the way that it flew, by which to tell whether its block is still there."""
    start, stride = (arrow.x, arrow.y, arrow.z), (arrow.vx, arrow.vy, arrow.vz)
    if arrow.on_ground:
        arrow.on_ground = arrow.asleep = meet_block(world, terrain, start, stride, COLLIDES).share != MISS
        if not arrow.on_ground:
            arrow.vx = arrow.vy = arrow.vz = 0.0
        return
    share, hit = _first_hit(world, terrain, player, arrow, NOBODY)
    speed = length(arrow.vx, arrow.vy, arrow.vz)
    if share == MISS:
        drag = 0.6 if _in_water(world, terrain, arrow) else 0.99
        arrow.x, arrow.y, arrow.z = along(start, stride, 1.0)
        arrow.vx, arrow.vy, arrow.vz = arrow.vx * drag, arrow.vy * drag, arrow.vz * drag
        arrow.vy -= ARROW_GRAVITY * (not arrow.floats)
        if arrow.y < VOID:
            remove(world, arrow)
    elif hit == BLOCK:
        arrow.x, arrow.y, arrow.z = along(start, stride, share - 0.05 / speed)
        arrow.vx, arrow.vy, arrow.vz = along((0.0, 0.0, 0.0), stride, 0.1 / speed)
        arrow.on_ground, arrow.asleep, arrow.born = True, True, world.tick
    else:
        if hit == THE_PLAYER:
            hit_player(world, player, float(ceil(2 * speed)), arrow.id + 0)
        else:
            strike(world, player, items(world.entities)[hit], float(ceil(2 * speed)), arrow.id + 0)
        remove(world, arrow)
