"""The attack key: what the crosshair picks, and striking or digging it."""

from typing import Any

import numpy as np

from simcraft_sim.blocks import AIR, BY_NAME, FIRE, KIND, LEAFY, META_SHIFT, TANGLES
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import PLAYER_ID
from simcraft_sim.item_kinds import (
    ATTACK_RATE,
    DAMAGE,
    DIGGING_SPEED,
    HAND,
    HOE,
    ITEM_META_SHIFT,
    SHEARS,
    SWORD,
    TIER,
    TOOL,
)
from simcraft_sim.materials import ANYTHING, HARDNESS, RIGHT_TOOL, TIER_NEEDED
from simcraft_sim.minecraft.angles import look_vector, sine_and_cosine
from simcraft_sim.minecraft.bodies import ADVENTURE, CREATIVE, STRUCK, Entity, Player
from simcraft_sim.minecraft.boxes import Point, eyes, grown, length, overlap, position
from simcraft_sim.minecraft.cells import STATE, cell_at, kind_at, place_of, traits
from simcraft_sim.minecraft.combat import count_damage_dealt, knock_back, strike
from simcraft_sim.minecraft.drops import drop_block, scatter, spill
from simcraft_sim.minecraft.effects import FATIGUE, HASTE, STRENGTH, WEAKNESS, effect_level
from simcraft_sim.minecraft.entities import box_around, is_mob
from simcraft_sim.minecraft.health import SUBMERGED, WET
from simcraft_sim.minecraft.inventory import held_kind, is_eating, note_deed, select_slot
from simcraft_sim.minecraft.placing import set_block
from simcraft_sim.minecraft.rays import MISS, OUTLINED, BlockHit, facing_cell, meet_block, pointed_at
from simcraft_sim.minecraft.state import TILE_DROPS, FullWorld, Terrain, World, if_full
from simcraft_sim.minecraft.wear import wear_held

f32 = np.float32

BLOCK_REACH, ENTITY_REACH = 4.5, 3.0
CREATIVE_BLOCK_REACH, CREATIVE_ENTITY_REACH = 5.0, 6.0
MISS_DELAY, DIG_DELAY = 10, 5
SWEEPING_SPEED = 0.1 / 0.6 * 0.546  # the game compares 0.6 of a tick's step, which is the speed before drag, with 0.1
WOOL = BY_NAME["wool"].kind
_FATIGUED = np.array([1, 0.3, 0.09, 0.0027, 0.00081], np.float32)


@inline_rule
def block_reach(player: Player) -> float:
    return CREATIVE_BLOCK_REACH if player.mode == CREATIVE else BLOCK_REACH


@inline_rule
def entity_reach(player: Player) -> float:
    return CREATIVE_ENTITY_REACH if player.mode == CREATIVE else ENTITY_REACH


@inline_rule
def gaze(player: Player, reach: float) -> Point:
    x, y, z = look_vector(player.yaw, player.pitch)
    return x * reach, y * reach, z * reach


@rule
def pick(world: World, terrain: Terrain, player: Player, stride: Point, late: bool) -> tuple[BlockHit, int]:
    """The block under the crosshair, or else the index of the entity. One that is out of reach hides the block."""
    hit = meet_block(world, terrain, eyes(player), stride, OUTLINED)
    if world.entity_count:
        share, index = pointed_at(world, eyes(player), stride, hit.share, late, False)
        if index >= 0:
            return BlockHit(MISS, 0, 0, 0, 0), index if share * block_reach(player) <= entity_reach(player) else -1
    return hit, -1


@inline_rule
def hand_is_busy(world: World) -> bool:
    hand = world.hand
    return hand.pressed | hand.clicked | (hand.miss_delay != 0) | (hand.digging != 0) | (hand.hotbar_key != 0)


@inline_rule
def use_key_is_busy(world: World) -> bool:
    return world.hand.use_pressed | world.hand.use_clicked | is_eating(world)


@rule
def use_hand(world: World, terrain: Terrain, player: Player, late: bool) -> None:
    """One tick of the key. With `late`, the player aims at entities where a lagging client has them."""
    hand = world.hand
    if hand.hotbar_key:
        select_slot(world)
    clicked, hand.clicked, hand.miss_delay = hand.clicked, False, max(hand.miss_delay - 1, 0)
    if (clicked or hand.pressed) and not hand.miss_delay and player.health > 0 and not is_eating(world):
        stride = gaze(player, block_reach(player))
        hit, index = pick(world, terrain, player, stride, late)
        if clicked and index >= 0:
            _attack(world, player, items(world.entities)[index])
        elif clicked and hit.share == MISS:
            hand.miss_delay, hand.swung_at = MISS_DELAY * (player.mode != CREATIVE), world.tick
        if hit.share == MISS or not _may_dig(world, player):
            hand.digging *= hand.miss_delay != 0
        elif not (clicked and _begin_digging(world, terrain, player, hit, stride)) and hand.pressed:
            _dig(world, terrain, player, hit, stride)
    if not hand.pressed:
        hand.miss_delay = hand.digging = 0


@inline_rule
def _may_dig(world: World, player: Player) -> bool:
    return not (player.mode == ADVENTURE or (player.mode == CREATIVE and TOOL[held_kind(world)] == SWORD))


@inline_rule
def _attack(world: World, player: Player, target: Entity) -> None:
    weapon, before = held_kind(world), target.health + 0.0
    briskness = (1 + 0.1 * effect_level(world, HASTE)) * max(1 - 0.1 * effect_level(world, FATIGUE), 0.0)
    charge = min((world.tick - world.hand.swung_at + 0.5) * ATTACK_RATE[weapon] * briskness / 20, 1.0)
    damage = DAMAGE[weapon] + 3.0 * effect_level(world, STRENGTH) - 4.0 * effect_level(world, WEAKNESS)
    falling = player.peak > player.y0 and not player.on_ground and not player.hazards & WET
    force = (0.2 + 0.8 * charge * charge) * (1.5 if charge > 0.9 and falling and not player.sprinting else 1.0)
    world.hand.swung_at = world.tick
    # The client, which Malmo asks, does not know a weapon's damage.
    note_deed(world, STRUCK, target.kind + 0, force)
    if damage <= 0 or not strike(world, player, target, damage * force, PLAYER_ID):
        return
    player.exhaustion += 0.1
    player.stirred = True
    count_damage_dealt(player, before, target)
    if player.sprinting and charge > 0.9:
        sine, cosine = sine_and_cosine(player.yaw)
        if is_mob(target):
            knock_back(target, -sine + 0.0, cosine + 0.0, 0.5)
        player.vx, player.vz, player.sprinting = player.vx * 0.6, player.vz * 0.6, False
    elif TOOL[weapon] == SWORD and charge > 0.9 and player.on_ground:
        _sweep(world, player, target)
    if TOOL[weapon] not in (HAND, SHEARS) and is_mob(target):
        wear_held(world, player, 1 if TOOL[weapon] in (SWORD, HOE) else 2)


@if_full(rare=True)
def _sweep(world: FullWorld, player: Player, target: Entity) -> None:
    """A sword swung at less than a walk also hits the mobs beside its target."""
    entities, arc, (x, y, z) = items(world.entities), grown(box_around(target), 1.0, 0.25), position(player)
    sine, cosine = sine_and_cosine(player.yaw)
    for index in range(world.entity_count if length(player.vx, 0.0, player.vz) < SWEEPING_SPEED else 0):
        other = entities[index]
        near = overlap(arc, box_around(other)) and length(other.x - x, other.y - y, other.z - z) < 3
        if near and is_mob(other) and other.id != target.id:
            knock_back(other, -sine + 0.0, cosine + 0.0, 0.4)
            strike(world, player, other, 1.0, PLAYER_ID)


@inline_rule
def _can_harvest(world: World, kind: int) -> bool:
    tool = held_kind(world)
    right = TOOL[tool] == RIGHT_TOOL[kind] or (TOOL[tool] == SHEARS and RIGHT_TOOL[kind] == SWORD)
    return bool(TIER_NEEDED[kind] == ANYTHING or (right and TIER[tool] >= TIER_NEEDED[kind]))


@rule
def _progress_a_tick(world: World, player: Player, kind: int) -> float:
    """In the game's 32 bits, on whose rounding the count of ticks depends."""
    if player.mode == CREATIVE:
        return 1.0
    tool = held_kind(world)
    speed = DIGGING_SPEED[tool] if TOOL[tool] == RIGHT_TOOL[kind] != HAND else f32(1)
    speed *= f32(_keenness(world, TOOL[tool] + 0, kind))
    speed /= f32(5 if player.hazards & SUBMERGED else 1) * f32(1 if player.on_ground else 5)
    return float(speed / HARDNESS[kind] / f32(30 if _can_harvest(world, kind) else 100))


def _usual(*_: Any) -> float:
    return 1.0


@if_full(_usual)
def _keenness(world: FullWorld, tool: int, kind: int) -> float:
    """What blades and effects multiply the speed of digging by."""
    blade = 1.0
    if tool in (SWORD, SHEARS) and traits(kind) & (LEAFY | TANGLES):
        blade = 1.5 if tool == SWORD and traits(kind) & LEAFY else 15.0
    elif tool == SHEARS and kind == WOOL:
        blade = 5.0
    return float(blade * (1 + 0.2 * effect_level(world, HASTE)) * _FATIGUED[min(effect_level(world, FATIGUE), 4)])


@rule
def _begin_digging(world: World, terrain: Terrain, player: Player, hit: BlockHit, stride: Point) -> bool:
    """Says whether that alone broke the block."""
    hand, place = world.hand, place_of(hit.x, hit.y, hit.z)
    if hand.digging == place:
        return False
    x, y, z = facing_cell(hit, stride)
    if kind_at(world, terrain, x, y, z) == FIRE:
        set_block(world, terrain, x, y, z, AIR)
        if player.mode == CREATIVE:
            hand.dig_delay = DIG_DELAY
            return True
    hand.digging, hand.progress = place, 0.0
    if _progress_a_tick(world, player, kind_at(world, terrain, hit.x, hit.y, hit.z)) < 1:
        return False
    _break(world, terrain, player, hit)
    return True


@inline_rule
def _dig(world: World, terrain: Terrain, player: Player, hit: BlockHit, stride: Point) -> None:
    hand = world.hand
    if hand.dig_delay:
        hand.dig_delay -= 1
    elif hand.digging != place_of(hit.x, hit.y, hit.z):
        _begin_digging(world, terrain, player, hit, stride)
    else:
        hand.progress = f32(hand.progress) + f32(
            _progress_a_tick(world, player, kind_at(world, terrain, hit.x, hit.y, hit.z))
        )  # type: ignore[assignment]
        if hand.progress >= 1:
            hand.dig_delay = DIG_DELAY
            _break(world, terrain, player, hit)


@rule
def _break(world: World, terrain: Terrain, player: Player, hit: BlockHit) -> None:
    _, x, y, z, _ = hit
    state = cell_at(world, terrain, x, y, z) & STATE
    kind, tool = state & KIND, TOOL[held_kind(world)]
    if player.mode == CREATIVE:
        world.hand.dig_delay = DIG_DELAY
    elif tool == SHEARS and traits(kind) & (LEAFY | TANGLES) and not world.rules_off & TILE_DROPS:
        scatter(world, x, y, z, kind | (state >> META_SHIFT & 3) << ITEM_META_SHIFT, 1)
    elif _can_harvest(world, kind):
        drop_block(world, x, y, z, state)
        player.exhaustion += 0.005
        player.stirred = True
    if tool not in (HAND, HOE) and HARDNESS[kind] > 0:
        wear_held(world, player, 2 if tool == SWORD else 1)
    spill(world, x, y, z)
    set_block(world, terrain, x, y, z, AIR)
    world.hand.digging = 0
