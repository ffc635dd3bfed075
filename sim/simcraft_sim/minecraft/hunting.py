"""Mobs that fight hand to hand: noticing a target, going for it, and striking it."""

from simcraft_sim.compiled.chance import below
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import (
    ATTACK_DAMAGE,
    EYE,
    FOLLOW_RANGE,
    HABITS,
    HUNTS_VILLAGERS,
    NEUTRAL,
    NOBODY,
    NOCTURNAL,
    PLAYER,
    PLAYER_ID,
    VILLAGER,
    WIDTH,
)
from simcraft_sim.item_kinds import MAIN_SLOTS, OFF_HAND
from simcraft_sim.minecraft.bodies import Entity, Player
from simcraft_sim.minecraft.boxes import Point, eyes, grown, length, overlap, position
from simcraft_sim.minecraft.combat import is_prey, strike, strike_player
from simcraft_sim.minecraft.daylight import sunlight
from simcraft_sim.minecraft.effects import INVISIBILITY, effect_level
from simcraft_sim.minecraft.entities import THINKING_PERIOD, box_around, index_of, thinks_now
from simcraft_sim.minecraft.rays import in_sight
from simcraft_sim.minecraft.state import FullWorld, Terrain
from simcraft_sim.minecraft.wandering import approach

NOTICE_ODDS, MEMORY, BLOW_PERIOD = 10, 60, 20
VILLAGER_HEIGHT = 4.0  # how far above or below itself it looks for one


@inline_rule
def eyes_of(mob: Entity) -> Point:
    return mob.x, mob.y + EYE[mob.kind], mob.z


@inline_rule
def distance_to(mob: Entity, at: Point) -> float:
    return length(at[0] - mob.x, at[1] - mob.y, at[2] - mob.z)


@inline_rule
def hunt(world: FullWorld, terrain: Terrain, player: Player, mob: Entity) -> bool:
    """Says whether it has a target."""
    mob.cooldown = max(mob.cooldown - 1, 0)
    if thinks_now(world, mob):
        _look_around(world, terrain, player, mob)
    if mob.owner == NOBODY:
        return False
    index = index_of(world, mob.owner + 0)
    victim = items(world.entities)[max(index, 0)]
    if mob.owner == PLAYER_ID:
        at, fair = position(player), is_prey(player) and mob.unseen <= MEMORY
    else:
        at, fair = (victim.x, victim.y, victim.z), index >= 0 and victim.health > 0
    distance, arms = distance_to(mob, at), 2 * WIDTH[mob.kind]
    if not fair or distance > FOLLOW_RANGE[mob.kind]:
        mob.owner = NOBODY
        return False
    approach(world, terrain, mob, at)
    if mob.cooldown == 0 and distance * distance <= min(arms * arms, 4.0) + WIDTH[PLAYER]:
        mob.cooldown = BLOW_PERIOD
        if index < 0:
            strike_player(world, player, ATTACK_DAMAGE[mob.kind], mob.id + 0)
        else:
            strike(world, player, victim, ATTACK_DAMAGE[mob.kind], mob.id + 0)
    return True


@inline_rule
def _look_around(world: FullWorld, terrain: Terrain, player: Player, mob: Entity) -> None:
    """A player must be seen, and goes before a villager, who need not be."""
    habits, chasing = HABITS[mob.kind], mob.owner == PLAYER_ID
    if chasing or (below(mob.chance, NOTICE_ODDS) == 0 and _may_notice(world, terrain, player, mob)):
        seen = in_sight(world, terrain, eyes_of(mob), eyes(player))
        mob.owner, mob.unseen = (
            PLAYER_ID if seen else mob.owner + 0,
            0 if seen else mob.unseen + THINKING_PERIOD * chasing,
        )
    if mob.owner == NOBODY and habits & HUNTS_VILLAGERS and below(mob.chance, NOTICE_ODDS) == 0:
        index = nearest_foe(world, mob, FOLLOW_RANGE[mob.kind], VILLAGER_HEIGHT)
        mob.owner = items(world.entities)[index].id if index >= 0 else NOBODY


@inline_rule
def _may_notice(world: FullWorld, terrain: Terrain, player: Player, mob: Entity) -> bool:
    habits, reach = HABITS[mob.kind], FOLLOW_RANGE[mob.kind] * (0.8 if player.sneaking else 1.0)
    if effect_level(world, INVISIBILITY):
        worn = 0
        for slot in range(MAIN_SLOTS, OFF_HAND):
            worn += items(world.inventory)[slot].count > 0
        reach *= 0.7 * max(worn / 4, 0.1)
    if habits & NEUTRAL or not is_prey(player) or distance_to(mob, position(player)) >= reach:
        return False
    return not (habits & NOCTURNAL and sunlight(world, terrain, eyes_of(mob)) >= 0.5)


@rule
def nearest_foe(world: FullWorld, mob: Entity, sideways: float, vertically: float) -> int:
    """The index of the nearest villager, or for a villager of the nearest that hunts it. -1 if there is none."""
    entities, region = items(world.entities), grown(box_around(mob), sideways, vertically)
    found, nearest = -1, 1e9
    for index in range(world.entity_count):
        other = entities[index]
        foe = HABITS[other.kind] & HUNTS_VILLAGERS != 0 if mob.kind == VILLAGER else other.kind == VILLAGER
        if foe and other.health > 0 and not other.gone and overlap(region, box_around(other)):
            distance = distance_to(mob, (other.x, other.y, other.z))
            found, nearest = index if distance < nearest else found, min(distance, nearest)
    return found
