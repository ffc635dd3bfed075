"""Tools and armour wear out, in a full world."""

from simcraft_sim.compiled.kernels import rule
from simcraft_sim.compiled.records import items
from simcraft_sim.item_kinds import ARMOUR, DURABILITY, ITEM_KIND, MAIN_SLOTS, OFF_HAND
from simcraft_sim.minecraft.bodies import CREATIVE, Player
from simcraft_sim.minecraft.inventory import set_slot
from simcraft_sim.minecraft.state import FullWorld, if_full


@rule
def _wear(world: FullWorld, player: Player, slot: int, uses: int) -> None:
    durability = DURABILITY[items(world.inventory)[slot].item & ITEM_KIND]
    if durability and player.mode != CREATIVE:
        world.gear.wear[slot] += uses
        if world.gear.wear[slot] > durability:
            set_slot(world, player, slot, 0, 0)


@if_full()
def wear_held(world: FullWorld, player: Player, uses: int) -> None:
    _wear(world, player, world.hand.slot + 0, uses + 0)


@if_full()
def wear_armour(world: FullWorld, player: Player) -> None:
    for slot in range(MAIN_SLOTS, OFF_HAND if player.dents else 0):
        if ARMOUR[items(world.inventory)[slot].item & ITEM_KIND]:
            _wear(world, player, slot, player.dents + 0)
    player.dents = 0
