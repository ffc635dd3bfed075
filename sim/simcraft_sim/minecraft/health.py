"""The player's upkeep on the server: damage, burning, air and hunger."""

import numpy as np

from simcraft_sim.blocks import BURNS, IS_LAVA, IS_WATER, OPAQUE, PRICKS, SCALDS
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.minecraft.bodies import CREATIVE, Player
from simcraft_sim.minecraft.boxes import Box, box_of, eyes, floor, grown, position, traits_among, traits_within
from simcraft_sim.minecraft.cells import cell_at, traits
from simcraft_sim.minecraft.effects import FIRE_RESISTANCE, WATER_BREATHING, effect_level
from simcraft_sim.minecraft.state import FOREVER, HARD, NORMAL, PEACEFUL, REGENERATION, Terrain, World
from simcraft_sim.minecraft.wear import wear_armour

FULL, FULL_AIR = 20, 300
FIRE_AT_REST = -20
DEATH_TICKS = 20
VOID = -64

# Hazards: what the player's surroundings do on every tick.
FLAMES, LAVA, WET, SUBMERGED, BURIED, HOT_FLOOR, FALLEN, PRICKED = (1 << bit for bit in range(8))
_FELT = BURNS | IS_WATER | IS_LAVA | OPAQUE | PRICKS

# What lessens a hit: armour and Resistance, Resistance alone, or nothing.
BLOW, PIERCING, ABSOLUTE = range(3)


@inline_rule
def revive(world: World, terrain: Terrain, player: Player) -> None:
    player.health = player.saturation = player.food = FULL
    player.air, player.fire = FULL_AIR, FIRE_AT_REST
    player.exhaustion = player.hit = player.push_x = player.push_z = 0.0
    player.quiet = player.food_timer = player.death_ticks = player.dents = 0
    player.hazards = _hazards(world, terrain, player)
    player.distance_travelled = player.damage_taken = player.damage_dealt = player.mobs_killed = 0


@rule
def hurt(player: Player, damage: float, sort: int) -> None:
    """Malmo leaves the player one tick of immunity, so only the largest hit of a tick counts."""
    excess = damage - player.hit
    if excess <= 0 or player.health <= 0 or (player.mode == CREATIVE and sort != ABSOLUTE):
        return
    player.hit = damage
    if sort == BLOW and player.armour:
        player.dents = min(player.dents + max(int(excess / 4), 1), 255)
        excess = through_armour(excess, player.armour + 0.0, player.toughness + 0.0)
    if sort != ABSOLUTE and player.resistance:
        excess *= max(5 - player.resistance, 0) / 5
    if player.absorption:
        excess, player.absorption = excess - player.absorption, max(player.absorption - excess, 0.0)
    if excess > 0:
        player.health = max(player.health - excess, 0.0)
        player.damage_taken += floor(excess * 10 + 0.5)
        player.exhaustion += 0.1 * (sort == BLOW)


@inline_rule
def through_armour(damage: float, points: float, toughness: float) -> float:
    return damage * (1 - min(max(points - damage / (2 + toughness / 4), points / 5), 20.0) / 25)


@inline_rule
def heal(player: Player, amount: float) -> None:
    player.health = min(player.health + amount, FULL)


@inline_rule
def feed(player: Player, food: int, saturation: float) -> None:
    player.food = min(player.food + food, FULL)
    player.saturation = min(player.saturation + saturation, player.food + 0.0) if food else player.saturation


@rare_rule
def liquid_around(world: World, terrain: Terrain, box: Box) -> int:
    """Whether a box counts as in water, or in lava, as those traits."""
    water = traits_within(world, terrain, grown(box, -0.001, -0.401)) & IS_WATER
    return water | traits_within(world, terrain, grown(box, -0.1, -0.4)) & IS_LAVA


@inline_rule
def _hazards(world: World, terrain: Terrain, player: Player) -> int:
    x, y, z = position(player)
    around = traits_among(world, terrain, grown(box_of(player), -0.001, -0.001), _FELT)
    hazards = FLAMES * bool(around & BURNS) | PRICKED * bool(around & PRICKS) | FALLEN * (y < VOID)
    if world.heights.traits & SCALDS and player.on_ground and not player.sneaking:
        hazards |= HOT_FLOOR * (traits(cell_at(world, terrain, floor(x), floor(y - 0.2), floor(z))) & SCALDS != 0)
    if around & (IS_WATER | IS_LAVA | OPAQUE):
        hazards |= _immersion(world, terrain, player)
    return hazards


@rare_rule
def _immersion(world: World, terrain: Terrain, player: Player) -> int:
    x, eye, z = eyes(player)
    liquid = liquid_around(world, terrain, box_of(player))
    head = traits_within(world, terrain, grown(Box(x, eye, z, x, eye, z), 0.24, 0.05))
    submerged = traits(cell_at(world, terrain, floor(x), floor(eye), floor(z))) & IS_WATER
    hazards = LAVA * bool(liquid & IS_LAVA) | WET * bool(liquid & IS_WATER)
    return hazards | SUBMERGED * bool(submerged) | BURIED * bool(head & OPAQUE)


@inline_rule
def _hunger_period(world: World, player: Player) -> int:
    if player.health < FULL and player.food >= 18 and not world.rules_off & REGENERATION:
        return 10 if player.food == FULL and player.saturation > 0 else 80
    return 80 if player.food == 0 else FOREVER


@inline_rule
def _mends_in_peace(world: World, player: Player) -> bool:
    return (
        world.difficulty == PEACEFUL and min(player.health, player.food) < FULL and not world.rules_off & REGENERATION
    )


@inline_rule
def _quiet_ticks(world: World, player: Player) -> int:
    if player.health <= 0:
        return DEATH_TICKS - 1 - player.death_ticks
    if player.hazards or player.exhaustion > 4 or _mends_in_peace(world, player):
        return 0
    period = _hunger_period(world, player)
    quiet = period - (player.food_timer + 1 if period != FOREVER else 0)
    return min(quiet, player.fire % 20 - 1) if player.fire > 0 else quiet


@inline_rule
def upkeep(world: World, terrain: Terrain, player: Player, skipped: int) -> None:
    """One tick, after `skipped` quiet ones."""
    if player.health <= 0:
        player.death_ticks += skipped + 1
    else:
        before = player.hazards + 0
        if player.stirred:
            player.hazards = _hazards(world, terrain, player)
        _suffer(world, player, before, world.tick - player.sent_tick <= 1, skipped)
    player.quiet = max(_quiet_ticks(world, player), 0)


@inline_rule
def _suffer(world: World, player: Player, before: int, moved: bool, skipped: int) -> None:
    # A fall hurts after the tick's hunger, so from full health the count towards healing starts a tick later.
    just_fell = player.hit > 0 and player.health + player.hit >= FULL
    if _hunger_period(world, player) != FOREVER:
        player.food_timer += skipped
    if player.fire > 0:
        player.fire -= skipped
    heat = 0.0 if effect_level(world, FIRE_RESISTANCE) else 1.0
    _burn(player, before & LAVA, moved, heat)
    if player.hazards & (HOT_FLOOR | PRICKED):
        hurt(player, 1.0 if player.hazards & PRICKED else heat, BLOW)
    if before & BURIED:  # like lava, this and the void are felt before the tick's move
        hurt(player, 1.0, PIERCING)
    if before & FALLEN:
        hurt(player, 4.0, ABSOLUTE)
    if player.hit and not player.resting:  # at rest, the next move would undo all this
        # The server sends its own velocity after a hit, and that knows no key presses.
        player.vx, player.vz, player.push_x, player.push_z = player.push_x, player.push_z, 0.0, 0.0
        exact = player.vy + player.lost_vy
        player.vy = int(exact * 8000) / 8000  # the packet holds whole 8000ths
        player.lost_vy = exact - player.vy
    _breathe(world, player)
    if player.health > 0 and not just_fell:
        _hunger(world, player)
    wear_armour(world, player)
    player.hit = 0.0


@inline_rule
def _burn(player: Player, was_in_lava: int, moved: bool, heat: float) -> None:
    if player.hazards & WET:
        player.fire = min(player.fire, 0)
    if player.fire > 0:
        if player.fire % 20 == 0:
            hurt(player, heat, PIERCING)
        player.fire -= 1
    if was_in_lava:
        hurt(player, 4 * heat, BLOW)
        player.fire = max(player.fire, 300)
    if player.hazards & FLAMES:
        hurt(player, heat * player.fire_damage, BLOW)
    if player.hazards & FLAMES and not player.hazards & WET:
        for _ in range(1 + moved):  # the server moves the player itself, and again for a reported move
            player.fire = 160 if player.fire == -1 else player.fire + 1
    elif player.fire <= 0:
        player.fire = FIRE_AT_REST


@inline_rule
def _breathe(world: World, player: Player) -> None:
    if not player.hazards & SUBMERGED:
        player.air = FULL_AIR
    elif player.mode != CREATIVE and not effect_level(world, WATER_BREATHING):
        player.air -= 1
    if player.air == -20:
        player.air = 0
        hurt(player, 2.0, PIERCING)


@inline_rule
def _hunger(world: World, player: Player) -> None:
    if _mends_in_peace(world, player):
        heal(player, 1.0 * (world.tick % 20 == 0))
        player.food = min(player.food + (world.tick % 10 == 0), FULL)
    player.exhaustion = min(player.exhaustion, 0.0 if player.mode == CREATIVE else 40.0)
    if player.exhaustion > 4:
        player.exhaustion -= 4
        if player.saturation > 0:
            player.saturation = max(player.saturation - 1, 0.0)
        elif world.difficulty != PEACEFUL:
            player.food = max(player.food - 1, 0)
    period = _hunger_period(world, player)
    player.food_timer = 0 if period == FOREVER else player.food_timer + 1
    if player.food_timer < period:
        return
    player.food_timer = 0
    if player.food > 0:
        spent = min(player.saturation, 6.0) if period == 10 else 6.0
        heal(player, float(np.float32(spent / 6)))
        player.exhaustion += spent
    elif player.mode != CREATIVE and player.health > (
        0 if world.difficulty == HARD else 1 if world.difficulty == NORMAL else 10
    ):
        hurt(player, 1.0, ABSOLUTE)
