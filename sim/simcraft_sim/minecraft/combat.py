"""What a hit does to each kind of entity, and to the player."""

import math

import numpy as np

from simcraft_sim.compiled.chance import below
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import CHICKEN, COW, FIREBALL, GHAST, HEALTH, ITEM, MINECART, PIG, PLAYER_ID
from simcraft_sim.item_kinds import ITEM_KINDS
from simcraft_sim.minecraft.angles import look_vector
from simcraft_sim.minecraft.bodies import Entity, Player
from simcraft_sim.minecraft.boxes import floor, position
from simcraft_sim.minecraft.drops import toss
from simcraft_sim.minecraft.entities import index_of, is_mob, remove, wake
from simcraft_sim.minecraft.health import BLOW, hurt
from simcraft_sim.minecraft.state import World

IMMUNE_TICKS = 10
KNOCKBACK = 0.4
FIREBALL_THRUST = 0.1
CART_MENDING = 0.1  # health a tick
MINECART_ITEM = ITEM_KINDS["minecart"]

# Each mob's two drops, with the fewest and the most of each.
_DROPS = {
    GHAST: (("ghast_tear", 0, 1), ("gunpowder", 0, 2)),
    PIG: (("air", 0, 0), ("porkchop", 1, 3)),
    COW: (("leather", 0, 2), ("beef", 1, 3)),
    CHICKEN: (("feather", 0, 2), ("chicken", 1, 1)),
}
_LOOT = np.zeros((len(HEALTH), 2, 4), np.int16)
"""For each kind and drop: the item, the item if the mob was burning, the fewest and the most."""
_LOOT[list(_DROPS)] = [
    [(ITEM_KINDS[name], ITEM_KINDS.get(f"cooked_{name}", ITEM_KINDS[name]), *counts) for name, *counts in drops]
    for drops in _DROPS.values()
]


@rule
def strike(world: World, player: Player, target: Entity, damage: float, attacker: int) -> bool:
    """`attacker` is an id. Says whether the hit counted."""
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
    mob.health, mob.hit = max(mob.health - excess, 0.0), damage
    if not immune:
        mob.hit_at = world.tick
        x, z = _position_of(world, player, attacker, mob.x, mob.z)
        knock_back(mob, mob.x - x, mob.z - z, KNOCKBACK)
    if mob.health <= 0:
        mob.timer = 0
        player.mobs_killed += attacker == PLAYER_ID
        for drop in range(0 if mob.lootless else 2):
            loot = _LOOT[mob.kind, drop]
            count = loot[2] + below(mob.chance, loot[3] - loot[2] + 1)
            toss(world, mob.chance, (mob.x, mob.y, mob.z), loot[1 if mob.fire else 0] + 0, count)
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


@rule
def strike_player(world: World, player: Player, damage: float, attacker: int) -> None:
    """Only a tick's first hit knocks back, away from the attacker, and even if it takes no life."""
    if player.health > 0 and player.hit == 0:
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
