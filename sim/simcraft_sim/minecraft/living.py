"""The phases of a tick that a plain world lacks."""

from typing import Any

from simcraft_sim.blocks import AIR, PLATE
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import ARROW, FIREBALL, GHAST, HABITS, HOSTILE, ITEM, MINECART
from simcraft_sim.minecraft.animals import jostle, tick_animal
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.cells import DEVICE_DUE, STATE, cell_at, coordinates, write_cell
from simcraft_sim.minecraft.devices import tread_on_plates, update_device
from simcraft_sim.minecraft.drops import drop_block
from simcraft_sim.minecraft.entities import forget_the_gone, is_animal
from simcraft_sim.minecraft.falling import land_block
from simcraft_sim.minecraft.ghasts import tick_ghast, tick_minecart
from simcraft_sim.minecraft.hands import hand_is_busy, use_hand, use_key_is_busy
from simcraft_sim.minecraft.igniting import ignite_from_lava, lava_may_ignite
from simcraft_sim.minecraft.instincts import rouse_the_lured
from simcraft_sim.minecraft.items import ITEM_LIFE, PICKUP_DELAY, pick_up, tick_item
from simcraft_sim.minecraft.leaves import LEAF_DUE, is_withered, survey_leaves
from simcraft_sim.minecraft.liquids import update_liquid
from simcraft_sim.minecraft.placing import set_block
from simcraft_sim.minecraft.potions import tick_effects
from simcraft_sim.minecraft.projectiles import ARROW_LIFE, tick_arrow, tick_fireball
from simcraft_sim.minecraft.state import FOREVER, PEACEFUL, Terrain, World, refuse, unless_plain
from simcraft_sim.minecraft.updates import LOADED
from simcraft_sim.minecraft.using import work_use_key

LOADING_TICKS = 100  # between looks at whether the player has come near


def _never(*_: Any) -> int:
    return FOREVER


@unless_plain(_never)
def next_lively_tick(world: World) -> int:
    """The first tick that these phases may not skip."""
    busy = (
        hand_is_busy(world) or use_key_is_busy(world) or lava_may_ignite(world) or world.tick < world.dispensing_until
    )
    return 0 if busy else world.entities_due + 0


@unless_plain()
def work_hand(world: World, terrain: Terrain, player: Player, late: bool) -> None:
    if hand_is_busy(world):
        use_hand(world, terrain, player, late)
    if use_key_is_busy(world):
        work_use_key(world, terrain, player, late)


@unless_plain(refuse, rare=True)
def update_other_block(world: World, terrain: Terrain, place: int, flag: int) -> None:
    """Any scheduled update but a fire's."""
    x, y, z = coordinates(place)
    cell = cell_at(world, terrain, x, y, z)
    if flag == LEAF_DUE:
        if is_withered(world, terrain, x, y, z):
            drop_block(world, x, y, z, cell & STATE)
            set_block(world, terrain, x, y, z, AIR)
        return
    if flag & STATE:
        land_block(world, terrain, x, y, z, flag)
        return
    write_cell(world, terrain, x, y, z, cell & ~flag)
    if flag == DEVICE_DUE:
        update_device(world, terrain, x, y, z)
    else:
        update_liquid(world, terrain, x, y, z, flag)


@unless_plain()
def tick_entities(world: World, terrain: Terrain, player: Player) -> None:
    if lava_may_ignite(world):
        ignite_from_lava(world, terrain, player)
    if player.stirred and world.heights.traits & PLATE:
        tread_on_plates(world, terrain, player)
    due = world.entities_due <= world.tick
    if due:
        _run_entities(world, terrain, player)
        if world.unsettled.y0 <= world.unsettled.y1:
            survey_leaves(world, terrain, player)
    if (due or player.stirred) and world.entity_count:
        if player.health > 0:
            pick_up(world, player)
            jostle(world, player)
            rouse_the_lured(world, player)
        if world.entities_due == 0:
            forget_the_gone(world)


@inline_rule
def _run_entities(world: World, terrain: Terrain, player: Player) -> None:
    """Oldest first. One that is made now also runs now."""
    if world.tick >= world.resistance_ends:
        player.resistance, world.resistance_ends = 0, FOREVER
    entities, index, due = items(world.entities), 0, min(world.resistance_ends + 0, tick_effects(world, player))
    world.entities_due = FOREVER
    while index < world.entity_count:
        entity, kind = entities[index], entities[index].kind
        index += 1
        entity.old_x, entity.old_y, entity.old_z = entity.x, entity.y, entity.z
        if entity.unloaded:
            entity.unloaded = max(abs(entity.x - player.x0), abs(entity.z - player.z0)) > LOADED
            if entity.unloaded:
                entity.born, due = max(entity.born, world.tick - PICKUP_DELAY), min(due, world.tick + LOADING_TICKS)
        ends = entity.born + ITEM_LIFE if kind == ITEM else entity.born + ARROW_LIFE if kind == ARROW else FOREVER
        if entity.gone or world.tick >= ends or (world.difficulty == PEACEFUL and HABITS[kind] & HOSTILE):
            entity.gone, due = True, 0
            continue
        if entity.asleep and is_animal(entity):
            ends = entity.born + entity.strolls_at
            entity.asleep = world.tick < ends
        due = min(due, ends if entity.asleep else world.tick + 1)
        if entity.asleep:
            continue
        if kind == GHAST:
            tick_ghast(world, terrain, player, entity)
        elif kind == FIREBALL:
            tick_fireball(world, terrain, player, entity)
        elif kind == ITEM:
            tick_item(world, terrain, entity)
        elif kind == ARROW:
            tick_arrow(world, terrain, player, entity)
        elif kind == MINECART:
            tick_minecart(world, terrain, entity)
        elif is_animal(entity):
            tick_animal(world, terrain, player, entity)
    world.entities_due = min(world.entities_due, due)


@unless_plain()
def look_at_entities(world: World) -> None:
    """Make the next tick look for things to pick up, after a move that stirs nothing else."""
    if world.entity_count:
        world.entities_due = 0
