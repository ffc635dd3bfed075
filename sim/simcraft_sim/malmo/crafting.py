"""SimpleCraftCommands, NearbyCraftCommands and NearbySmeltCommands, which all make an item at once."""

import math

from simcraft_sim.backend import Verb
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import items
from simcraft_sim.item_kinds import ITEM_KIND, ITEM_KINDS, MAIN_SLOTS
from simcraft_sim.malmo.prices import pay_for
from simcraft_sim.malmo.state import Agent, Handlers, Recipe
from simcraft_sim.minecraft.angles import look_vector, sine_and_cosine
from simcraft_sim.minecraft.bodies import CRAFTED, DISCARDED, SMELTED, Player
from simcraft_sim.minecraft.boxes import position
from simcraft_sim.minecraft.cells import coordinates, kind_at
from simcraft_sim.minecraft.inventory import count_of, set_slot, stow, take_items
from simcraft_sim.minecraft.state import Terrain, World
from simcraft_sim.mission.orders import Order

COOKING_TICKS = 200
CRAFTING_TABLE, FURNACE = 58, 61
LAVA_BUCKET, BUCKET = ITEM_KINDS["lava_bucket"], ITEM_KINDS["bucket"]
HEAD, BENCH_REACH = 1.6, 5


@inline_rule
def craft_command(
    world: World, terrain: Terrain, player: Player, handlers: Handlers, agent: Agent, verb: int, order: Order
) -> None:
    """Use the first recipe that the inventory can pay for. Those for the furnace come last."""
    bench = CRAFTING_TABLE if verb == Verb.CRAFT_NEARBY else FURNACE
    if verb != Verb.CRAFT and not _sees_own(world, terrain, player, handlers, agent, bench):
        return
    recipes = items(handlers.recipes)
    for index in range(len(recipes)):
        recipe = recipes[index]
        wanted = recipe.item == order.item if order.exact or recipe.smelts else recipe.item & ITEM_KIND == order.item
        allowed = verb == Verb.CRAFT or recipe.smelts == (verb == Verb.SMELT_NEARBY)
        if wanted and allowed and _can_pay(world, handlers, agent, recipe):
            _make(world, player, handlers, agent, recipe)
            return


@inline_rule
def _can_pay(world: World, handlers: Handlers, agent: Agent, recipe: Recipe) -> bool:
    """As in Malmo, what is to be smelted counts as fuel too."""
    inventory, fuel = items(world.inventory), agent.fuel + 0
    for slot in range(MAIN_SLOTS):
        fuel += inventory[slot].count * items(handlers.burn_ticks)[inventory[slot].item & ITEM_KIND]
    enough = fuel >= COOKING_TICKS or not recipe.smelts
    for index in range(recipe.first, recipe.stop):
        needed = items(handlers.ingredients)[index]
        enough &= count_of(world, needed.item + 0, bool(needed.any_meta)) >= needed.count
    return enough


@inline_rule
def _make(world: World, player: Player, handlers: Handlers, agent: Agent, recipe: Recipe) -> None:
    """What does not fit in the inventory is lost, and so are a cake's buckets."""
    for index in range(recipe.first, recipe.stop):
        needed = items(handlers.ingredients)[index]
        take_items(world, player, needed.item + 0, bool(needed.any_meta), needed.count + 0)
        pay_for(world, handlers, agent, DISCARDED + 0, needed.item + 0, needed.count + 0.0)
    if recipe.smelts:
        _burn_fuel(world, player, handlers, agent)
    stow(world, recipe.item + 0, recipe.count + 0)
    pay_for(world, handlers, agent, SMELTED if recipe.smelts else CRAFTED, recipe.item + 0, recipe.count + 0.0)


@inline_rule
def _burn_fuel(world: World, player: Player, handlers: Handlers, agent: Agent) -> None:
    """From the lowest slots first. What is left of the last item's heat is kept."""
    agent.fuel -= COOKING_TICKS
    for slot in range(MAIN_SLOTS):
        stack = items(world.inventory)[slot]
        while agent.fuel < 0 and items(handlers.burn_ticks)[stack.item & ITEM_KIND]:
            agent.fuel += items(handlers.burn_ticks)[stack.item & ITEM_KIND]
            item, count = (BUCKET, 1) if stack.item == LAVA_BUCKET else (stack.item + 0, stack.count - 1)
            set_slot(world, player, slot, item, count)


@inline_rule
def note_bench(agent: Agent, kind: int, place: int) -> None:
    """Remember a block that the player has placed, if it is one to work at."""
    benches = items(agent.benches)
    if len(benches) and kind in (CRAFTING_TABLE, FURNACE):
        benches[agent.benches_placed % len(benches)] = place
        agent.benches_placed += 1


@inline_rule
def _sees_own(world: World, terrain: Terrain, player: Player, handlers: Handlers, agent: Agent, kind: int) -> bool:
    """Whether one that the player placed is near and in view, walls or not."""
    (x, y, z), (look_x, look_y, look_z) = position(player), look_vector(player.yaw, player.pitch)
    (sine, cosine), level, seen = sine_and_cosine(player.yaw), math.sqrt(look_x * look_x + look_z * look_z), False
    for index in range(min(agent.benches_placed + 0, len(items(agent.benches)))):
        i, j, k = coordinates(items(agent.benches)[index])
        dx, dy, dz = i + 0.5 - x, j + 0.5 - y - HEAD, k + 0.5 - z
        ahead, aside = dx * look_x + dy * look_y + dz * look_z, dx * cosine + dz * sine
        squared = dx * dx + dy * dy + dz * dz
        # Malmo's projections are not normalised, so the steeper the gaze, the more each angle takes in of the other.
        across, up, leak = aside * aside, squared - ahead * ahead - aside * aside, (1 - level) * (1 - level)
        in_view = math.sqrt(abs(across + up * leak)) <= ahead * handlers.half_width
        in_view &= math.sqrt(abs(up + across * leak)) <= ahead * handlers.half_height
        seen |= in_view and squared <= BENCH_REACH * BENCH_REACH and kind_at(world, terrain, i, j, k) == kind
    return seen
