"""Carries out slash commands, and DrawEntity, which is a summons too."""

from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import GHAST, NOBODY, PLAYER
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.boxes import position
from simcraft_sim.minecraft.combat import strike
from simcraft_sim.minecraft.entities import is_mob, remove, spawn
from simcraft_sim.minecraft.health import ABSOLUTE, hurt
from simcraft_sim.minecraft.state import FOREVER, World, refuse, unless_plain
from simcraft_sim.mission.orders import KILL, NO_LOOT, RESIST, SUMMON, Order

FATAL = 1e30


@unless_plain(refuse, rare=True)
def obey(world: World, player: Player, order: Order) -> None:
    if order.what == SUMMON:
        _summon(world, player, order)
    elif order.what == RESIST:
        _resist(world, player, min(order.amplifier + 1, 255), 20 * order.seconds)
    elif order.what == KILL and order.kind >> PLAYER & 1:
        hurt(player, float(player.health + player.hit), ABSOLUTE)
        player.stirred = True
    entities = items(world.entities)
    for index in range(world.entity_count if order.what in (KILL, NO_LOOT) else 0):
        entity = entities[index]
        if not order.kind >> entity.kind & 1:
            continue
        if order.what == NO_LOOT:
            entity.lootless = True
        elif is_mob(entity):
            strike(world, player, entity, FATAL, NOBODY)
        else:
            remove(world, entity)


@inline_rule
def _summon(world: World, player: Player, order: Order) -> None:
    x, y, z = position(player)
    at = (
        order.x + x * (order.relative & 1),
        order.y + y * (order.relative >> 1 & 1),
        order.z + z * (order.relative >> 2),
    )
    entity = spawn(world, order.kind + 0, at)
    entity.vx, entity.vy, entity.vz, entity.floats = order.vx, order.vy, order.vz, order.floats
    entity.aim_x, entity.aim_y, entity.aim_z = order.thrust_x, order.thrust_y, order.thrust_z
    entity.yaw, entity.head_yaw, entity.pitch = order.yaw, order.yaw, order.pitch
    if order.ridden:
        rider = spawn(world, GHAST + 0, at)
        rider.owner, rider.yaw, rider.head_yaw = entity.id, order.rider_yaw, order.rider_yaw


@inline_rule
def _resist(world: World, player: Player, level: int, ticks: int) -> None:
    """A stronger effect replaces a weaker, and a longer one an equal."""
    if ticks == 0:
        player.resistance, world.resistance_ends = 0, FOREVER
    elif level > player.resistance or (level == player.resistance and world.tick + ticks > world.resistance_ends):
        player.resistance, world.resistance_ends, world.entities_due = level, world.tick + ticks, 0
