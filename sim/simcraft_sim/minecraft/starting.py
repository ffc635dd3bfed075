"""Putting a world back as its mission starts."""

import numpy as np

from simcraft_sim.compiled.chance import GAME_STREAM, LOCAL_STREAM, split
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import items
from simcraft_sim.minecraft.cells import FIRE_DUE, restore
from simcraft_sim.minecraft.effects import clear_effects, rewind_effects
from simcraft_sim.minecraft.entities import count_birth
from simcraft_sim.minecraft.placing import schedule_fire
from simcraft_sim.minecraft.state import FOREVER, NORMAL, FullWorld, Terrain, World, if_full, unless_plain
from simcraft_sim.minecraft.updates import clear_updates, schedule


@inline_rule
def clear_world(world: World, terrain: Terrain, seed: np.uint64) -> None:
    """A reused world keeps all but its clock and its queue of updates."""
    clear_updates(world)
    world.chance.state = split(seed, GAME_STREAM)
    _clear_entities(world, terrain, seed)
    world.tick = world.fault = world.changes = 0
    if world.reused:
        return
    restore(world, terrain)
    world.difficulty, world.rules_off = NORMAL, 0  # as Malmo ships
    world.heights, world.precarious = terrain.heights, terrain.precarious
    updates = items(terrain.updates)
    for index in range(len(updates)):
        if updates[index].flag == FIRE_DUE:
            schedule_fire(world, updates[index].place)
        else:
            _schedule_again(world, updates[index].place, updates[index].flag + 0, updates[index].rank >> 1)


@unless_plain()
def _schedule_again(world: World, place: int, flag: int, due: int) -> None:
    schedule(world, place, flag, due, due, np.uint64(0))


@unless_plain()
def _clear_entities(world: World, terrain: Terrain, seed: np.uint64) -> None:
    hand, entities = world.hand, items(world.entities)
    hand.digging = hand.dig_delay = hand.miss_delay = world.entities_due = world.deed_count = world.mobs_born = 0
    hand.slot = hand.hotbar_key = 0
    hand.pressed, hand.clicked, hand.swung_at = False, False, -FOREVER
    hand.use_pressed = hand.use_clicked = False
    _lay_down_gear(world)
    world.key, world.dispensing_until = split(seed, LOCAL_STREAM), 0
    world.foliage = world.foliage if world.reused else terrain.foliage
    world.unsettled = world.foliage
    if world.reused:
        for index in range(world.entity_count):
            entities[index].born, entities[index].hit_at = entities[index].born - world.tick, -FOREVER
        world.resistance_ends -= world.tick * (world.resistance_ends != FOREVER)
        rewind_effects(world)
        return
    drawn, stocks = items(terrain.entities), items(terrain.stocks)
    world.entity_count, world.stock_count, world.lava = len(drawn), len(stocks), terrain.lava
    world.last_id = len(drawn)
    clear_effects(world, world.player)
    for index in range(len(drawn)):
        entities[index] = drawn[index]
        entities[index].id = index + 1
        count_birth(world, entities[index])
    for index in range(len(stocks)):
        items(world.stocks)[index] = stocks[index]


@if_full()
def _lay_down_gear(world: FullWorld) -> None:
    world.gear.eating, world.gear.used_at = 0, -FOREVER
