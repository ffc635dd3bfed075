"""Eating, and drinking milk."""

import numpy as np

from simcraft_sim.compiled.chance import below
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.item_kinds import FOOD, ITEM_KINDS, ITEM_META_SHIFT, SATURATION_TENTHS, kinds_named
from simcraft_sim.minecraft.bodies import CREATIVE, Player
from simcraft_sim.minecraft.effects import EFFECTS, apply_effect, clear_effects
from simcraft_sim.minecraft.entities import chance_at
from simcraft_sim.minecraft.health import FULL, feed
from simcraft_sim.minecraft.inventory import held, held_kind, set_slot, spend_held
from simcraft_sim.minecraft.state import FullWorld

EATING_TICKS = 32
MILK, BUCKET, BOWL, GOLDEN_APPLE = kinds_named("milk_bucket bucket bowl golden_apple")
IN_BOWLS = tuple(kinds_named("mushroom_stew rabbit_stew beetroot_soup"))

# An item and its metadata, then an effect with its level, its ticks and its chance in tenths.
_AFTERMATH = np.array(
    [
        (ITEM_KINDS[name] | meta << ITEM_META_SHIFT, EFFECTS[effect], *figures)
        for name, meta, effect, *figures in (
            ("golden_apple", 0, "regeneration", 2, 100, 10),
            ("golden_apple", 0, "absorption", 1, 2400, 10),
            ("golden_apple", 1, "regeneration", 2, 400, 10),
            ("golden_apple", 1, "resistance", 1, 6000, 10),
            ("golden_apple", 1, "fire_resistance", 1, 6000, 10),
            ("golden_apple", 1, "absorption", 4, 2400, 10),
            ("spider_eye", 0, "poison", 1, 100, 10),
            ("poisonous_potato", 0, "poison", 1, 100, 6),
            ("rotten_flesh", 0, "hunger", 1, 600, 8),
            ("chicken", 0, "hunger", 1, 600, 3),
            ("fish", 3, "poison", 4, 1200, 10),
            ("fish", 3, "hunger", 3, 300, 10),
        )
    ],
    np.int64,
)


@inline_rule
def begin_meal(world: FullWorld, player: Player) -> None:
    """If the held item can be eaten or drunk now."""
    kind = held_kind(world)
    if kind == MILK or (FOOD[kind] and (player.food < FULL or kind == GOLDEN_APPLE) and player.mode != CREATIVE):
        world.gear.eating, world.gear.meal = EATING_TICKS, held(world).item


@inline_rule
def chew(world: FullWorld, player: Player) -> None:
    gear, kind = world.gear, held_kind(world)
    gear.eating -= 1
    if gear.eating:
        return
    feed(player, FOOD[kind] + 0, SATURATION_TENTHS[kind] / 10)
    spend_held(world)
    if kind == MILK:
        clear_effects(world, player)
    if (kind == MILK or kind in IN_BOWLS) and player.mode != CREATIVE:
        set_slot(world, player, world.hand.slot + 0, BUCKET if kind == MILK else BOWL, 1)
    luck = below(chance_at(world, 0, -4, 0), 10)  # below the world, where no block draws
    for row in range(len(_AFTERMATH)):
        if _AFTERMATH[row, 0] == gear.meal and luck < _AFTERMATH[row, 4]:
            apply_effect(world, player, _AFTERMATH[row, 1], _AFTERMATH[row, 2], _AFTERMATH[row, 3])
    player.stirred = True
