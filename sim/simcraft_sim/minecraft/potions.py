"""What effects do as time passes, and their ending."""

from typing import Any

from simcraft_sim.compiled.kernels import inline_rule, rare_rule
from simcraft_sim.minecraft.bodies import EFFECT_IDS, Player
from simcraft_sim.minecraft.effects import (
    ABSORPTION,
    HARMING,
    HEALING,
    HUNGER,
    POISON,
    REGENERATING,
    SATURATION,
    WITHER,
)
from simcraft_sim.minecraft.health import PIERCING, feed, heal, hurt
from simcraft_sim.minecraft.state import FOREVER, FullWorld, if_full

_LASTING = sum(1 << effect for effect in (HEALING, HARMING, REGENERATING, HUNGER, POISON, WITHER, SATURATION))


def _never(*_: Any) -> int:
    return FOREVER


@if_full(_never)
def tick_effects(world: FullWorld, player: Player) -> int:
    """Gives the next tick on which one acts or ends."""
    return _tick(world, player) if world.effects.any else FOREVER


@rare_rule
def _tick(world: FullWorld, player: Player) -> int:
    effects, due = world.effects, FOREVER
    for effect in range(EFFECT_IDS):
        level, left = effects.levels[effect] + 0, effects.ends[effect] - world.tick + 1
        if level == 0:
            continue
        acts = _LASTING >> effect & 1
        if acts and player.health > 0:
            _act(player, effect, level, left)
        if left > 1:
            due = min(due, world.tick + 1 if acts else effects.ends[effect] + 0)
        else:
            effects.levels[effect], player.stirred = 0, True
            player.absorption *= effect != ABSORPTION
    effects.any = due != FOREVER
    return due


@inline_rule
def _act(player: Player, effect: int, level: int, left: int) -> None:
    doublings = min(level - 1, 16)
    period = 50 if effect == REGENERATING else 25 if effect == POISON else 40 if effect == WITHER else 1
    if left % max(period >> doublings, 1):
        return
    player.stirred = True
    if effect in (HEALING, REGENERATING):
        heal(player, float(4 << doublings) if effect == HEALING else 1.0)
    elif effect == HUNGER:
        player.exhaustion += 0.005 * level
    elif effect == SATURATION:
        feed(player, level, 2.0 * level)
    elif effect != POISON or player.health > 1:
        hurt(player, float(6 << doublings) if effect == HARMING else 1.0, PIERCING)
