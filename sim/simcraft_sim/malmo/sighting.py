"""The observations that a plain world lacks: nearby entities, the line of sight, and the inventory."""

from simcraft_sim.backend import SEES_BLOCK, SEES_ENTITY, SEES_NOTHING, Seen, Senses, Sight
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import ITEM, PLAYER, PLAYER_ID
from simcraft_sim.item_kinds import SLOTS
from simcraft_sim.malmo.readings import report_readings
from simcraft_sim.malmo.state import Agent, Handlers
from simcraft_sim.minecraft.bodies import Entity, Player
from simcraft_sim.minecraft.boxes import eyes, position
from simcraft_sim.minecraft.cells import STATE, cell_at
from simcraft_sim.minecraft.entities import is_mob, where
from simcraft_sim.minecraft.hands import block_reach, entity_reach, gaze
from simcraft_sim.minecraft.rays import MISS, OUTLINED, along, meet_block, pointed_at
from simcraft_sim.minecraft.state import Terrain, World, unless_plain

SIGHT = 50.0


@unless_plain()
def report_inventory(world: World, agent: Agent, senses: Senses, whole: bool) -> None:
    """The whole inventory comes from the server, and a hotbar alone from the client."""
    slots, inventory = items(senses.inventory), items(world.inventory)
    if (len(slots) == SLOTS) == whole and agent.seen_inventory != world.inventory_changes:
        agent.seen_inventory, senses.held_slot = world.inventory_changes, world.hand.slot * whole
        for slot in range(len(slots)):
            slots[slot] = inventory[slot]


@unless_plain()
def report_view(
    world: World, terrain: Terrain, player: Player, handlers: Handlers, agent: Agent, senses: Senses
) -> None:
    """What the client knows without asking the server: its player as it is, and other entities a little late."""
    report_inventory(world, agent, senses, False)
    if len(items(handlers.vicinities)):
        _list_entities(world, player, handlers, senses)
    if len(items(senses.sight)):
        _look(world, terrain, player, bool(handlers.late_stats), items(senses.sight)[0])
    if len(items(senses.readings)):
        report_readings(world, player, handlers, agent, senses)


@inline_rule
def _list_entities(world: World, player: Player, handlers: Handlers, senses: Senses) -> None:
    vicinities, entities, out = items(handlers.vicinities), items(world.entities), items(senses.entities)
    (x, y, z), late, count, number = position(player), bool(handlers.late_stats), 0, -1
    for row in range(len(vicinities)):
        near = vicinities[row]
        if near.period > 1 and (world.tick + 1) % near.period:
            continue
        number += 1  # Malmo gives the ranges that are due the names of the first ones
        if min(near.x, near.y, near.z) <= 0:
            continue
        own = out[count]
        own.x, own.y, own.z, own.vx, own.vy, own.vz = x, y, z, player.vx, player.vy, player.vz
        own.yaw, own.pitch, own.life, own.id = player.yaw, player.pitch, player.health, PLAYER_ID
        own.kind, own.vicinity, own.stack.item, own.stack.count = PLAYER, number, 0, 0
        count += 1
        for index in range(world.entity_count):
            entity = entities[index]
            at_x, at_y, at_z = where(entity, late)
            if abs(at_x - x) < near.x and abs(at_y - y) < near.y and abs(at_z - z) < near.z and not entity.gone:
                _describe(out[count], entity, late)
                out[count].vicinity = number
                count += 1
    senses.entity_count = count


@inline_rule
def _describe(seen: Seen, entity: Entity, late: bool) -> None:
    seen.x, seen.y, seen.z = where(entity, late)
    seen.vx, seen.vy, seen.vz, seen.yaw, seen.pitch = entity.vx, entity.vy, entity.vz, entity.yaw, entity.pitch
    seen.id, seen.kind, seen.life = entity.id, entity.kind, entity.health * is_mob(entity)
    seen.stack.item = entity.stack.item * (entity.kind == ITEM)
    seen.stack.count = entity.stack.count * (entity.kind == ITEM)


@rule
def _look(world: World, terrain: Terrain, player: Player, late: bool, sight: Sight) -> None:
    eye, stride = eyes(player), gaze(player, SIGHT)
    hit = meet_block(world, terrain, eye, stride, OUTLINED)
    share, index = pointed_at(world, eye, stride, hit.share, late, True)
    sight.sees = SEES_NOTHING if share == MISS else SEES_BLOCK if index < 0 else SEES_ENTITY
    sight.x = sight.y = sight.z = sight.distance = sight.yaw = sight.pitch = 0.0
    sight.state = sight.stack.item = sight.stack.count = sight.kind = 0
    sight.in_range = share * SIGHT <= (block_reach(player) if index < 0 else entity_reach(player))
    if index >= 0:
        entity = items(world.entities)[index]
        sight.x, sight.y, sight.z = where(entity, late)
        sight.yaw, sight.pitch, sight.kind, sight.distance = entity.yaw, entity.pitch, entity.kind, share * SIGHT
        if entity.kind == ITEM:
            sight.stack.item, sight.stack.count = entity.stack.item, entity.stack.count
    elif share != MISS:
        sight.x, sight.y, sight.z = along(eye, stride, share)
        sight.state, sight.distance = cell_at(world, terrain, hit.x, hit.y, hit.z) & STATE, share * SIGHT
