"""The commands that Malmo's client passes on to its server. No built-in task sends them."""

from simcraft_sim.backend import ORDERED, Verb
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import items
from simcraft_sim.item_kinds import ITEM_KIND, SLOTS
from simcraft_sim.malmo.absolute import absolute_command, move_to
from simcraft_sim.malmo.building import put_block
from simcraft_sim.malmo.crafting import craft_command
from simcraft_sim.malmo.placements import after_use, before_use
from simcraft_sim.malmo.prices import pay_for_deeds
from simcraft_sim.malmo.state import Agent, Handlers
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.inventory import combine_slots, swap_slots
from simcraft_sim.minecraft.items import throw_held
from simcraft_sim.minecraft.state import FullWorld, Terrain, World, if_full, refuse


@if_full(refuse, rare=True)
def served_command(
    world: FullWorld, terrain: Terrain, player: Player, handlers: Handlers, agent: Agent, verb: int, value: float
) -> bool:
    """Says whether the command was accepted."""
    if verb == Verb.DISCARD:
        throw_held(world, player)
        pay_for_deeds(world, handlers, agent)
        return True
    if not ORDERED >> verb & 1:
        absolute_command(world, terrain, player, verb, value + 0.0)
        return True
    if not value or world.fault:
        return False
    order = items(agent.orders)[int(value) - 1]
    if verb == Verb.PLACE:
        return _place(world, terrain, player, handlers, agent, order.item + 0)
    if verb == Verb.TP:
        move_to(world, terrain, player, (order.x, order.y, order.z), order.relative + 0)
    elif verb >= Verb.CRAFT:
        craft_command(world, terrain, player, handlers, agent, verb, order)
    elif verb == Verb.SWAP and max(order.slot, order.other_slot) < SLOTS:
        swap_slots(world, player, order.slot + 0, order.other_slot + 0)
    elif max(order.slot, order.other_slot) < SLOTS:
        combine_slots(world, player, order.slot + 0, order.other_slot + 0)
    return True


@inline_rule
def _place(world: World, terrain: Terrain, player: Player, handlers: Handlers, agent: Agent, kind: int) -> bool:
    """A discrete `use` of the first stack of this kind, wherever it is."""
    inventory, selected = items(world.inventory), world.hand.slot + 0
    for slot in range(SLOTS):
        if inventory[slot].item & ITEM_KIND == kind:
            world.hand.slot = slot
            before_use(world, handlers, agent)
            put_block(world, terrain, player, handlers, bool(0))  # a literal would compile the rule again
            after_use(world, terrain, handlers, agent)
            world.hand.slot = selected
            return True
    return False
