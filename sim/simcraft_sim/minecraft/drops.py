"""The items that broken blocks and dead mobs leave."""

import numpy as np

from simcraft_sim.blocks import KIND, LEAFY, LEAVES, META_SHIFT, SAPLING, UPPER_HALF, WOODS
from simcraft_sim.compiled.chance import Stream, below, uniform
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import ITEM
from simcraft_sim.item_kinds import ITEM_KINDS, ITEM_META_SHIFT
from simcraft_sim.materials import DROP, FEWEST_DROPS, MOST_DROPS, PAIRED, VARIANT_BITS
from simcraft_sim.minecraft.bodies import Entity
from simcraft_sim.minecraft.boxes import Point
from simcraft_sim.minecraft.cells import place_of, traits
from simcraft_sim.minecraft.entities import chance_at, spawn
from simcraft_sim.minecraft.state import TILE_DROPS, World, unless_plain

ARROW_ITEM, APPLE, GRAVEL, FLINT = (ITEM_KINDS[name] for name in ("arrow", "apple", "gravel", "flint"))
OAK, JUNGLE, ACACIA, DARK_OAK = map(WOODS.index, ("oak", "jungle", "acacia", "dark_oak"))


@rule
def add_item(world: World, at: Point, item: int, count: int) -> Entity:
    entity = spawn(world, ITEM, at)
    entity.stack.item, entity.stack.count = item, count
    return entity


@rule
def toss(world: World, chance: Stream, at: Point, item: int, count: int) -> None:
    if count:
        entity = add_item(world, at, item, count)
        entity.vx, entity.vy, entity.vz = 0.2 * uniform(chance) - 0.1, 0.2, 0.2 * uniform(chance) - 0.1


@inline_rule
def drops_of(world: World, x: int, y: int, z: int, state: int) -> tuple[int, int]:
    """The item that a block leaves, and how many."""
    kind, chance = state & KIND, chance_at(world, x, y, z)
    variant, fewest, most = state >> META_SHIFT & VARIANT_BITS[kind], FEWEST_DROPS[kind] + 0, MOST_DROPS[kind] + 0
    if traits(state) & LEAFY:
        draw, wood = below(chance, 200), variant + (0 if kind == LEAVES else ACACIA)
        if draw == 199 and wood in (OAK, DARK_OAK):
            return APPLE, 1
        return SAPLING | wood << ITEM_META_SHIFT, 1 if draw < (5 if wood == JUNGLE else 10) else 0
    if kind == GRAVEL and below(chance, 10) == 0:
        return FLINT, 1
    if state & UPPER_HALF and PAIRED[kind]:
        return 0, 0
    count = max(fewest + (below(chance, most - fewest + 1) if most > fewest else 0), 0)
    return kind | variant << ITEM_META_SHIFT if variant and count else DROP[kind] + 0, count


@unless_plain(rare=True)
def drop_block(world: World, x: int, y: int, z: int, state: int) -> None:
    item, count = drops_of(world, x, y, z, state)
    for _ in range(0 if world.rules_off & TILE_DROPS else count):
        scatter(world, x, y, z, item, 1)
    spill(world, x, y, z)


@rule
def scatter(world: World, x: int, y: int, z: int, item: int, count: int) -> None:
    """Toss a stack from a random point in the middle of a cell."""
    chance = chance_at(world, x, y, z)
    chance.state = chance.state ^ np.uint64(_born_now(world))
    at = x + 0.25 + 0.5 * uniform(chance), y + 0.25 + 0.5 * uniform(chance), z + 0.25 + 0.5 * uniform(chance)
    toss(world, chance, at, item, count)


@inline_rule
def _born_now(world: World) -> int:
    entities, count = items(world.entities), 0
    while count < world.entity_count and entities[world.entity_count - 1 - count].born == world.tick:
        count += 1
    return count


@inline_rule
def stock_at(world: World, x: int, y: int, z: int) -> int:
    """The index of the stock of the dispenser in this cell, or -1."""
    stocks = items(world.stocks)
    for index in range(world.stock_count):
        if stocks[index].place == place_of(x, y, z):
            return index
    return -1


@rule
def take_stock(world: World, x: int, y: int, z: int) -> int:
    """Empty the dispenser in this cell, if there is one, and give the count of its arrows."""
    stocks, index = items(world.stocks), stock_at(world, x, y, z)
    if index < 0:
        return 0
    arrows = stocks[index].arrows + 0
    world.stock_count -= 1
    stocks[index] = stocks[world.stock_count]
    return arrows


@inline_rule
def spill(world: World, x: int, y: int, z: int) -> None:
    arrows = take_stock(world, x, y, z)
    if arrows:
        scatter(world, x, y, z, ARROW_ITEM, arrows)
