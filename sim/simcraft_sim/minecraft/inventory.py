"""The player's inventory, and the armour in it."""

import numpy as np

from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.item_kinds import ARMOUR, ITEM_KIND, MAIN_SLOTS, OFF_HAND, STACK_SIZE, TOUGHNESS, Stack
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.state import World, unless_plain


@rule
def equip(world: World, player: Player, stacks: Array[Stack]) -> None:
    """Replace all that the player carries."""
    inventory = items(world.inventory)
    for slot in range(len(inventory)):
        inventory[slot] = stacks[slot]
    world.inventory_changes += 1
    player.armour = player.toughness = 0
    for slot in range(MAIN_SLOTS, OFF_HAND):
        player.armour += ARMOUR[inventory[slot].item & ITEM_KIND]
        player.toughness += TOUGHNESS[inventory[slot].item & ITEM_KIND]


@inline_rule
def held(world: World) -> Stack:
    return items(world.inventory)[world.hand.slot]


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
    stack = held(world)
    stack.count -= 1
    stack.item *= stack.count > 0
    world.inventory_changes += 1
    world.entities_due = 0  # an item that lies in reach may now have room


@inline_rule
def note_deed(world: World, what: int, subject: int, amount: float) -> None:
    """There is room for one for each entity and one more, which is the most that a tick can bring."""
    deed = items(world.deeds)[world.deed_count]
    deed.what, deed.subject, deed.amount = what, subject, amount
    world.deed_count += 1
