"""Carries out slash commands, and DrawEntity, which is a summons too."""

from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import GHAST, NOBODY
from simcraft_sim.malmo.absolute import counted_from
from simcraft_sim.malmo.cheats import change_entity, change_player, change_world
from simcraft_sim.malmo.selecting import is_selected, limit_of
from simcraft_sim.malmo.state import Handlers
from simcraft_sim.minecraft.bodies import Entity, Player
from simcraft_sim.minecraft.boxes import position
from simcraft_sim.minecraft.combat import FATAL, strike
from simcraft_sim.minecraft.effects import RESISTANCE, apply_effect, clear_effects
from simcraft_sim.minecraft.entities import is_mob, remove, spawn
from simcraft_sim.minecraft.health import ABSOLUTE, hurt
from simcraft_sim.minecraft.state import Terrain, World, refuse, unless_plain
from simcraft_sim.mission.orders import CURE, FILL, KILL, NO_LOOT, RESIST, SUMMON, TALK, VISIT, Order


@unless_plain(refuse, rare=True)
def obey(world: World, terrain: Terrain, player: Player, handlers: Handlers, order: Order) -> None:
    if order.what == SUMMON:
        summon(world, order)
    elif order.what >= FILL:
        change_world(world, terrain, player, handlers, order)
    elif order.what != TALK:
        sender = position(player)
        limit = limit_of(world, handlers, order, sender)
        for index in range(-1, world.entity_count):
            if not is_selected(world, handlers, order, sender, limit, index):
                continue
            if index < 0:
                _affect_player(world, terrain, player, handlers, order)
            elif order.what in (KILL, NO_LOOT):
                _cull(world, player, order, items(world.entities)[index])
            else:
                change_entity(world, terrain, handlers, order, sender, items(world.entities)[index])


@inline_rule
def _affect_player(world: World, terrain: Terrain, player: Player, handlers: Handlers, order: Order) -> None:
    if order.what == KILL:
        hurt(player, float(player.health + player.absorption + player.hit), ABSOLUTE)
        player.stirred = True
    elif order.what == RESIST:
        apply_effect(world, player, RESISTANCE + 0, min(order.amplifier + 1, 255), 20 * order.seconds)
    elif order.what == CURE:
        clear_effects(world, player)
    elif order.what not in (NO_LOOT, VISIT):
        change_player(world, terrain, player, handlers, order)


@inline_rule
def _cull(world: World, player: Player, order: Order, entity: Entity) -> None:
    if order.what == NO_LOOT:
        entity.lootless = True
    elif is_mob(entity):
        strike(world, player, entity, FATAL, NOBODY)
    else:
        remove(world, entity)


@unless_plain(refuse, rare=True)
def summon(world: World, order: Order) -> None:
    at = counted_from(position(world.player), (order.x, order.y, order.z), order.relative + 0)
    entity = spawn(world, order.kind + 0, at)
    entity.vx, entity.vy, entity.vz, entity.floats = order.vx, order.vy, order.vz, order.floats
    entity.aim_x, entity.aim_y, entity.aim_z = order.thrust_x, order.thrust_y, order.thrust_z
    entity.yaw, entity.head_yaw, entity.pitch = order.yaw, order.yaw, order.pitch
    entity.mindless, entity.invulnerable, entity.lootless = order.mindless, order.invulnerable, order.lootless
    entity.stack.item, entity.stack.count, entity.sheared = order.item, order.amount, order.sheared
    entity.health = order.health if order.health else entity.health
    entity.colour = order.colour - 1 if order.colour else entity.colour + 0
    if order.ridden:
        rider = spawn(world, GHAST + 0, at)
        rider.owner, rider.yaw, rider.head_yaw = entity.id, order.rider_yaw, order.rider_yaw
