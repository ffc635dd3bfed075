"""What a hit does to each kind of entity, and to the player."""

import math

from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import FIREBALL, HEALTH, ITEM, MINECART, MOB_ARMOUR, NOBODY, PLAYER_ID
from simcraft_sim.item_kinds import ITEM_KINDS
from simcraft_sim.minecraft.angles import look_vector
from simcraft_sim.minecraft.bodies import CREATIVE, Entity, Player
from simcraft_sim.minecraft.boxes import floor, position
from simcraft_sim.minecraft.drops import toss
from simcraft_sim.minecraft.entities import index_of, is_animal, is_mob, remove, wake
from simcraft_sim.minecraft.health import BLOW, hurt, through_armour
from simcraft_sim.minecraft.loot import drop_loot
from simcraft_sim.minecraft.state import EASY, HARD, PEACEFUL, World

IMMUNE_TICKS = 10
KNOCKBACK = 0.4
FIREBALL_THRUST = 0.1
CART_MENDING = 0.1  # health a tick
MINECART_ITEM = ITEM_KINDS["minecart"]

FATAL = 1e30
"""The damage of `/kill`, which nothing withstands."""


@rule
def strike(world: World, player: Player, target: Entity, damage: float, attacker: int) -> bool:
    """`attacker` is an id. Says whether the hit counted."""
    if target.invulnerable and damage < FATAL and not (attacker == PLAYER_ID and player.mode == CREATIVE):
        return False
    wake(world, target)
    if target.kind == FIREBALL:
        return _deflect(world, player, target, attacker)
    if is_mob(target):
        return _wound(world, player, target, damage, attacker)
    if target.kind == MINECART:
        mended = target.health + CART_MENDING * (world.tick - target.hit_at)
        target.health, target.hit_at = min(mended, HEALTH[MINECART]) - damage, world.tick
        if target.health < 0:
            remove(world, target)
            toss(world, target.chance, (target.x, target.y, target.z), MINECART_ITEM, 1)
    elif target.kind == ITEM:
        target.health -= damage
        if target.health <= 0:
            remove(world, target)
    return target.kind == MINECART


@inline_rule
def _deflect(world: World, player: Player, fireball: Entity, attacker: int) -> bool:
    index = index_of(world, attacker)
    if attacker == PLAYER_ID:
        x, y, z = look_vector(player.yaw, player.pitch)
    elif index >= 0:
        x, y, z = look_vector(items(world.entities)[index].head_yaw, items(world.entities)[index].pitch)
    else:
        return False
    fireball.vx, fireball.vy, fireball.vz = x, y, z
    if attacker == PLAYER_ID or is_mob(items(world.entities)[index]):
        fireball.owner = attacker
    fireball.aim_x, fireball.aim_y, fireball.aim_z = x * FIREBALL_THRUST, y * FIREBALL_THRUST, z * FIREBALL_THRUST
    return True


@inline_rule
def _wound(world: World, player: Player, mob: Entity, damage: float, attacker: int) -> bool:
    """While a mob is immune, only what a hit has beyond the last one counts, and it gives no knockback."""
    immune = world.tick - mob.hit_at < IMMUNE_TICKS
    excess = damage - mob.hit * immune
    if mob.health <= 0 or excess <= 0:
        return False
    if MOB_ARMOUR[mob.kind] and attacker != NOBODY:
        excess = through_armour(excess, MOB_ARMOUR[mob.kind], 0.0)
    if attacker == PLAYER_ID and is_animal(mob):
        mob.owner, mob.unseen = PLAYER_ID, 0
    mob.health, mob.hit = max(mob.health - excess, 0.0), damage
    if not immune:
        mob.hit_at = world.tick
        x, z = _position_of(world, player, attacker, mob.x, mob.z)
        knock_back(mob, mob.x - x, mob.z - z, KNOCKBACK)
    if mob.health <= 0:
        mob.timer = 0
        player.mobs_killed += attacker == PLAYER_ID
        drop_loot(world, mob)
    return True


@rule
def _position_of(world: World, player: Player, wanted: int, x: float, z: float) -> tuple[float, float]:
    """That of the player or an entity, or else this x and z."""
    index = index_of(world, wanted)
    if wanted == PLAYER_ID:
        x, _, z = position(player)
    elif index >= 0:
        x, z = items(world.entities)[index].x, items(world.entities)[index].z
    return x, z


@inline_rule
def _knocked(
    vx: float, vy: float, vz: float, on_ground: bool, dx: float, dz: float, strength: float
) -> tuple[float, float, float]:
    distance = math.sqrt(dx * dx + dz * dz)
    if distance == 0:
        return vx, vy, vz
    rise = min(vy / 2 + strength, KNOCKBACK) if on_ground else vy
    return vx / 2 + dx / distance * strength, rise, vz / 2 + dz / distance * strength


@rule
def knock_back(mob: Entity, dx: float, dz: float, strength: float) -> None:
    mob.vx, mob.vy, mob.vz = _knocked(mob.vx, mob.vy, mob.vz, mob.on_ground, dx, dz, strength)


@inline_rule
def is_prey(player: Player) -> bool:
    return player.health > 0 and player.mode != CREATIVE


@inline_rule
def strike_player(world: World, player: Player, damage: float, attacker: int) -> None:
    """For a mob's attack or a blast, whose damage goes by the difficulty."""
    if world.difficulty != PEACEFUL:
        scaled = (
            min(damage / 2 + 1, damage)
            if world.difficulty == EASY
            else 1.5 * damage
            if world.difficulty == HARD
            else damage
        )
        hit_player(world, player, scaled, attacker)


@rule
def hit_player(world: World, player: Player, damage: float, attacker: int) -> None:
    """Only a tick's first hit knocks back, away from the attacker, and even if it takes no life."""
    if is_prey(player) and player.hit == 0:
        at_x, _, at_z = position(player)
        x, z = _position_of(world, player, attacker, at_x, at_z)
        player.push_x, player.vy, player.push_z = _knocked(
            0.0, player.vy, 0.0, player.on_ground, at_x - x, at_z - z, KNOCKBACK
        )
    hurt(player, damage, BLOW)
    player.resting, player.stirred = False, True


@inline_rule
def count_damage_dealt(player: Player, before: float, mob: Entity) -> None:
    if is_mob(mob):
        player.damage_dealt += floor((before - mob.health) * 10 + 0.5)
