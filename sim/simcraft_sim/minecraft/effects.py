"""The player's potion effects. Resistance is apart, since a built-in task needs it."""

from typing import Any

from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.minecraft.bodies import EFFECT_IDS, Player
from simcraft_sim.minecraft.state import FOREVER, FullWorld, World, if_full, refuse

_NAMES = (
    "speed slowness haste mining_fatigue strength instant_health instant_damage jump_boost nausea regeneration "
    "resistance fire_resistance water_breathing invisibility blindness night_vision hunger weakness poison wither "
    "health_boost absorption saturation glowing levitation luck unluck"
)
EFFECTS = {name: effect for effect, name in enumerate(_NAMES.split(), 1) if name not in ("health_boost", "levitation")}
"""Minecraft's id for each that is accepted. Nausea, blindness, night vision, glowing and luck do nothing."""
SPEED, SLOWNESS, HASTE, FATIGUE, STRENGTH, HEALING, HARMING, JUMP_BOOST = range(1, 9)
REGENERATING, RESISTANCE, FIRE_RESISTANCE, WATER_BREATHING, INVISIBILITY = range(10, 15)
HUNGER, WEAKNESS, POISON, WITHER, _, ABSORPTION, SATURATION = range(17, 24)
INSTANT = (HEALING, HARMING, SATURATION)
"""`/effect` takes their length in ticks, not seconds, and it is 1 unless given."""


def _no_level(*_: Any) -> int:
    return 0


@if_full(_no_level)
def effect_level(world: FullWorld, effect: int) -> int:
    """From 1, or 0 without it."""
    return int(world.effects.levels[effect] + 0)


@rule
def apply_effect(world: World, player: Player, effect: int, level: int, ticks: int) -> None:
    """A stronger effect replaces a weaker, and a longer one an equal. A level is the amplifier plus 1, up to 255.

    No ticks take the effect away.
    """
    if effect != RESISTANCE:
        _apply(world, player, effect, level, ticks)
    elif ticks == 0:
        player.resistance, world.resistance_ends = 0, FOREVER
    elif _outdoes(level, world.tick + ticks, player.resistance + 0, world.resistance_ends + 0):
        player.resistance, world.resistance_ends, world.entities_due = level, world.tick + ticks, 0


@inline_rule
def _outdoes(level: int, ends: int, old_level: int, old_ends: int) -> bool:
    return level > old_level or (level == old_level and ends > old_ends)


@if_full(refuse)
def _apply(world: FullWorld, player: Player, effect: int, level: int, ticks: int) -> None:
    effects, ends = world.effects, world.tick + ticks
    if ticks == 0:
        effects.levels[effect] = 0
    elif _outdoes(level, ends, effects.levels[effect] + 0, effects.ends[effect] + 0):
        effects.levels[effect], effects.ends[effect] = level, ends
    if effect == ABSORPTION:
        player.absorption = 4.0 * effects.levels[effect]
    effects.any, world.entities_due, player.stirred = True, 0, True


@inline_rule
def clear_effects(world: World, player: Player) -> None:
    player.resistance, world.resistance_ends = 0, FOREVER
    _clear(world, player)


@if_full()
def _clear(world: FullWorld, player: Player) -> None:
    for effect in range(EFFECT_IDS if world.effects.any else 0):
        world.effects.levels[effect] = 0
    world.effects.any, player.absorption = False, 0.0


@if_full()
def rewind_effects(world: FullWorld) -> None:
    """For a reused world, whose clock is about to start again."""
    for effect in range(EFFECT_IDS if world.effects.any else 0):
        world.effects.ends[effect] -= world.tick
