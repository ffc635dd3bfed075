"""The player's inventory, and the armour in it."""

import numpy as np

from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.errors import Fault
from simcraft_sim.item_kinds import ARMOUR, ITEM_KIND, MAIN_SLOTS, OFF_HAND, STACK_SIZE, TOUGHNESS, Stack
from simcraft_sim.minecraft.bodies import CREATIVE, Player
from simcraft_sim.minecraft.state import FullWorld, World, if_full, unless_plain


@rule
def equip(world: World, player: Player, stacks: Array[Stack]) -> None:
    """Replace all that the player carries."""
    inventory = items(world.inventory)
    for slot in range(len(inventory)):
        inventory[slot] = stacks[slot]
        _renew(world, slot)
    world.inventory_changes += 1
    _count_armour(world, player)


@inline_rule
def _count_armour(world: World, player: Player) -> None:
    inventory = items(world.inventory)
    player.armour = player.toughness = 0
    for slot in range(MAIN_SLOTS, OFF_HAND):
        player.armour += ARMOUR[inventory[slot].item & ITEM_KIND]
        player.toughness += TOUGHNESS[inventory[slot].item & ITEM_KIND]


@if_full()
def _renew(world: FullWorld, slot: int) -> None:
    world.gear.wear[slot] = 0


@rule
def set_slot(world: World, player: Player, slot: int, item: int, count: int) -> None:
    """With new, unworn items. Air, or a count of 0, empties it."""
    stack, before = items(world.inventory)[slot], held(world).item + 0
    stack.item, stack.count = item * (count > 0), count * (item != 0)
    _renew(world, slot)
    world.inventory_changes += 1
    world.entities_due = 0  # an item that lies in reach may now have room
    _note_held(world, before)
    if slot >= MAIN_SLOTS:
        _count_armour(world, player)


@rule
def swap_slots(world: FullWorld, player: Player, a: int, b: int) -> None:
    first, second, wear = items(world.inventory)[a], items(world.inventory)[b], world.gear.wear
    item, count, worn_a, worn_b = first.item + 0, first.count + 0, wear[a], wear[b]
    set_slot(world, player, a, second.item + 0, second.count + 0)
    set_slot(world, player, b, item, count)
    wear[a], wear[b] = worn_b, worn_a


@rule
def combine_slots(world: World, player: Player, a: int, b: int) -> None:
    """Top up `a` from `b`, if they hold the same. As in Malmo, an empty slot takes nothing."""
    target, source = items(world.inventory)[a], items(world.inventory)[b]
    item = target.item + 0
    moved = min(stack_size(item) - target.count, source.count + 0)
    if a != b and item == source.item and moved > 0:
        set_slot(world, player, a, item, target.count + moved)
        set_slot(world, player, b, item, source.count - moved)


@inline_rule
def _matches(stack: Stack, item: int, any_meta: bool) -> bool:
    return (stack.item ^ item) & ITEM_KIND == 0 if any_meta else stack.item == item


@rule
def count_of(world: World, item: int, any_meta: bool) -> int:
    """In all slots but the off hand, as Malmo counts."""
    inventory, count = items(world.inventory), 0
    for slot in range(OFF_HAND):
        count += inventory[slot].count * _matches(inventory[slot], item, any_meta)
    return count


@rule
def take_items(world: World, player: Player, item: int, any_meta: bool, count: int) -> None:
    """Up to this many, from the lowest slots first."""
    inventory = items(world.inventory)
    for slot in range(OFF_HAND):
        stack = inventory[slot]
        taken = min(count, stack.count + 0) * _matches(stack, item, any_meta)
        if taken:
            set_slot(world, player, slot, stack.item + 0, stack.count - taken)
            count -= taken


@inline_rule
def held(world: World) -> Stack:
    return items(world.inventory)[world.hand.slot]


@inline_rule
def held_kind(world: World) -> int:
    return held(world).item + 0 & ITEM_KIND


@if_full()
def is_eating(world: FullWorld) -> bool:
    return world.gear.eating > 0


@unless_plain()
def press_hotbar_key(world: World, number: int) -> None:
    """The game reads the keys from 1 to 9 once a tick, so the highest wins."""
    world.hand.hotbar_key = max(world.hand.hotbar_key, number)


@inline_rule
def select_slot(world: World) -> None:
    hand, before = world.hand, held(world).item + 0
    world.inventory_changes += hand.slot != hand.hotbar_key - 1
    hand.slot, hand.hotbar_key = hand.hotbar_key - 1, 0
    _note_held(world, before)


@inline_rule
def _note_held(world: World, before: int) -> None:
    """Another item in the hand starts digging, and the charge of a blow, anew."""
    if held(world).item != before:
        world.hand.digging, world.hand.swung_at = 0, world.tick
        world.entities_due = 0  # an animal may like it


@inline_rule
def stack_size(item: int) -> int:
    return int(np.int64(STACK_SIZE[np.uintp(item & ITEM_KIND)]))


@rule
def stow(world: World, item: int, count: int) -> int:
    """Top up like stacks, those in the hands first, and then fill empty slots. Gives how many did not fit."""
    inventory, full, before = items(world.inventory), stack_size(item), held(world).item + 0
    world.inventory_changes += 1
    for turn in range(-2, 2 * MAIN_SLOTS):
        topping_up = turn < MAIN_SLOTS
        slot = (
            world.hand.slot + 0 if turn == -2 else OFF_HAND if turn == -1 else turn if topping_up else turn - MAIN_SLOTS
        )
        stack = inventory[np.uintp(slot)]
        if stack.item == (item if topping_up else 0):
            moved = min(count, max(full - stack.count, 0))
            stack.item, stack.count, count = item, stack.count + moved, count - moved
            if count == 0:
                break
    _note_held(world, before)
    return count


@inline_rule
def spend_held(world: World) -> None:
    """One, unless the player is in Creative."""
    if world.player.mode != CREATIVE:
        set_slot(world, world.player, world.hand.slot + 0, held(world).item + 0, held(world).count - 1)


@inline_rule
def note_deed(world: World, what: int, subject: int, amount: float) -> None:
    """There is room for one for each entity and one more."""
    if world.deed_count == len(items(world.deeds)):
        world.fault = Fault.ENTITIES_FULL.value
        return
    deed = items(world.deeds)[world.deed_count]
    deed.what, deed.subject, deed.amount = what, subject, amount
    world.deed_count += 1
