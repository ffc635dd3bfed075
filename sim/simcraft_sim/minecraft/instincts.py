"""What draws a mob from its strolls in a full world: a target, a threat, held food, or grass."""

from typing import Any

import numpy as np

from simcraft_sim.blocks import DIRT, GRASS
from simcraft_sim.compiled.chance import below, uniform
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import (
    CHASE,
    CHICKEN,
    ENTITY_NAMED,
    HABITS,
    HOSTILE,
    SHEEP,
    SHUNS_SUN,
    SPEED,
    VILLAGER,
)
from simcraft_sim.errors import Fault
from simcraft_sim.item_kinds import KINDS, kinds_named
from simcraft_sim.minecraft.bodies import Entity, Player
from simcraft_sim.minecraft.boxes import floor, position
from simcraft_sim.minecraft.cells import kind_at
from simcraft_sim.minecraft.daylight import sunlight
from simcraft_sim.minecraft.entities import thinks_now, wake
from simcraft_sim.minecraft.hunting import distance_to, eyes_of, hunt, nearest_foe
from simcraft_sim.minecraft.inventory import held_kind
from simcraft_sim.minecraft.placing import set_block
from simcraft_sim.minecraft.rays import in_sight
from simcraft_sim.minecraft.state import FOREVER, MOB_GRIEFING, FullWorld, Terrain, World, if_full
from simcraft_sim.minecraft.wandering import AT_EASE, approach, is_scared, run_from

LURE_RANGE, CLOSE_ENOUGH = 10.0, 2.5
DREAD = 8.0, 3.0  # how near a villager lets a zombie come, sideways and vertically
GRAZING_TICKS, BITE = 40, 4
SUNBURN_TICKS = 160

_FODDER = ("wheat", "carrot potato beetroot carrot_on_a_stick", "wheat_seeds melon_seeds pumpkin_seeds beetroot_seeds")
# Which of those each follows, and how fast.
_TASTES = {"Sheep": (0, 1.1), "Cow": (0, 1.25), "MushroomCow": (0, 1.25), "Pig": (1, 1.2), "Chicken": (2, 1.0)}
_LURE, _TASTE, _EAGERNESS = np.zeros(KINDS, np.uint8), np.zeros(len(SPEED), np.uint8), np.zeros(len(SPEED))
for _number, _names in enumerate(_FODDER):
    _LURE[kinds_named(_names)] = 1 << _number
for _name, (_number, _pace) in _TASTES.items():
    _TASTE[ENTITY_NAMED[_name]], _EAGERNESS[ENTITY_NAMED[_name]] = 1 << _number, _pace


def _none(world: World, terrain: Any, player: Any, mob: Entity) -> float:
    if mob.kind > CHICKEN or mob.mindless:
        world.fault = Fault.PLAIN_WORLD.value
    return AT_EASE


@if_full(_none, rare=True)
def follow_instinct(world: FullWorld, terrain: Terrain, player: Player, mob: Entity) -> float:
    """How many times its usual speed it goes along the route that this sets, or `AT_EASE` to leave it to stroll."""
    if HABITS[mob.kind] & SHUNS_SUN:
        _catch_the_sun(world, terrain, mob)
    if mob.mindless or SPEED[mob.kind] == 0:
        mob.strolls_at = FOREVER
        return 0.0
    pace = AT_EASE
    if CHASE[mob.kind]:
        pace = CHASE[mob.kind] if hunt(world, terrain, player, mob) else AT_EASE
    elif mob.kind == VILLAGER:
        pace = 1.0 if _flees(world, terrain, mob) else AT_EASE
    elif is_scared(world, mob):
        mob.cooldown = 0
    elif _is_lured(world, player, mob):
        pace, mob.panics = _EAGERNESS[mob.kind], False
        approach(world, terrain, mob, position(player))
        mob.has_waypoint &= distance_to(mob, position(player)) >= CLOSE_ENOUGH
    elif mob.kind == SHEEP and _grazes(world, terrain, mob):
        pace = 0.0
    if pace != AT_EASE:
        mob.strolls_at = 0
    elif mob.has_target:
        mob.has_waypoint = False
    mob.has_target = pace != AT_EASE
    return pace


@if_full()
def is_watchful(world: FullWorld, mob: Entity) -> bool:
    """Whether it may act on any tick, and so must not sleep."""
    return bool(HABITS[mob.kind] & HOSTILE != 0 or mob.kind == VILLAGER)


@if_full()
def rouse_the_lured(world: FullWorld, player: Player) -> None:
    entities = items(world.entities)
    for index in range(world.entity_count if _LURE[held_kind(world)] else 0):
        if _is_lured(world, player, entities[index]):
            wake(world, entities[index])


@inline_rule
def _is_lured(world: World, player: Player, mob: Entity) -> bool:
    liked = _LURE[held_kind(world)] & _TASTE[mob.kind] != 0
    return bool(liked and distance_to(mob, position(player)) < LURE_RANGE)


@inline_rule
def _catch_the_sun(world: FullWorld, terrain: Terrain, mob: Entity) -> None:
    needed = max(0.4 + 15 * uniform(mob.chance), 0.5)
    if needed < 1 and sunlight(world, terrain, eyes_of(mob)) > needed and not mob.swims:
        mob.fire = max(mob.fire, SUNBURN_TICKS)


@inline_rule
def _flees(world: FullWorld, terrain: Terrain, villager: Entity) -> bool:
    if thinks_now(world, villager) and not (villager.has_waypoint and villager.has_target):
        index = nearest_foe(world, villager, DREAD[0], DREAD[1])
        foe = items(world.entities)[max(index, 0)]
        if index >= 0 and in_sight(world, terrain, eyes_of(villager), eyes_of(foe)):
            run_from(world, terrain, villager, foe.x, foe.z)
            return villager.has_waypoint
    return villager.has_waypoint and villager.has_target


@inline_rule
def _grazes(world: FullWorld, terrain: Terrain, sheep: Entity) -> bool:
    """The game tries it at one check in 1,000, and a stroll at one in 120. Here it takes the place of a stroll."""
    x, y, z = floor(sheep.x), floor(sheep.y) - 1, floor(sheep.z)
    on_grass = kind_at(world, terrain, x, y, z) == GRASS
    if sheep.cooldown:
        sheep.cooldown -= 1
    elif thinks_now(world, sheep) and 0 < sheep.strolls_at <= world.tick - sheep.born and on_grass:
        sheep.cooldown = GRAZING_TICKS * (below(sheep.chance, 1000) < 120)
    if sheep.cooldown == BITE and on_grass:
        sheep.sheared = False
        if not world.rules_off & MOB_GRIEFING:
            set_block(world, terrain, x, y, z, DIRT + 0)
    return sheep.cooldown > 0
