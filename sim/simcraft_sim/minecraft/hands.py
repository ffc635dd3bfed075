"""The attack key: what the crosshair picks, and striking or digging it."""

import numpy as np

from simcraft_sim.blocks import AIR, FIRE
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import PLAYER_ID
from simcraft_sim.item_kinds import ATTACK_RATE, DAMAGE, DIGGING_SPEED, HAND, ITEM_KIND, TIER, TOOL
from simcraft_sim.materials import ANYTHING, HARDNESS, RIGHT_TOOL, TIER_NEEDED
from simcraft_sim.minecraft.angles import look_vector, sine_and_cosine
from simcraft_sim.minecraft.bodies import STRUCK, Entity, Player
from simcraft_sim.minecraft.boxes import Point, eyes
from simcraft_sim.minecraft.cells import STATE, cell_at, kind_at, place_of
from simcraft_sim.minecraft.combat import count_damage_dealt, knock_back, strike
from simcraft_sim.minecraft.drops import drop_block, spill
from simcraft_sim.minecraft.entities import is_mob
from simcraft_sim.minecraft.health import SUBMERGED, WET
from simcraft_sim.minecraft.inventory import held, note_deed, select_slot
from simcraft_sim.minecraft.placing import set_block
from simcraft_sim.minecraft.rays import MISS, OUTLINED, BlockHit, facing_cell, meet_block, pointed_at
from simcraft_sim.minecraft.state import Terrain, World

f32 = np.float32

BLOCK_REACH, ENTITY_REACH = 4.5, 3.0
MISS_DELAY, DIG_DELAY = 10, 5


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
            return BlockHit(MISS, 0, 0, 0, 0), index if share * BLOCK_REACH <= ENTITY_REACH else -1
    return hit, -1


@inline_rule
def hand_is_busy(world: World) -> bool:
    hand = world.hand
    return hand.pressed | hand.clicked | (hand.miss_delay != 0) | (hand.digging != 0) | (hand.hotbar_key != 0)


@rule
def use_hand(world: World, terrain: Terrain, player: Player, late: bool, may_dig: bool) -> None:
    """One tick of the key. With `late`, the player aims at entities where a lagging client has them."""
    hand = world.hand
    if hand.hotbar_key:
        select_slot(world)
    clicked, hand.clicked, hand.miss_delay = hand.clicked, False, max(hand.miss_delay - 1, 0)
    if (clicked or hand.pressed) and not hand.miss_delay and player.health > 0:
        stride = gaze(player, BLOCK_REACH)
        hit, index = pick(world, terrain, player, stride, late)
        if clicked and index >= 0:
            _attack(world, player, items(world.entities)[index])
        elif clicked and hit.share == MISS:
            hand.miss_delay, hand.swung_at = MISS_DELAY, world.tick
        if hit.share == MISS or not may_dig:
            hand.digging *= hand.miss_delay != 0
        elif not (clicked and _begin_digging(world, terrain, player, hit, stride)) and hand.pressed:
            _dig(world, terrain, player, hit, stride)
    if not hand.pressed:
        hand.miss_delay = hand.digging = 0


@inline_rule
def _attack(world: World, player: Player, target: Entity) -> None:
    weapon, before = held(world).item & ITEM_KIND, target.health + 0.0
    charge = min((world.tick - world.hand.swung_at + 0.5) * ATTACK_RATE[weapon] / 20, 1.0)
    falling = player.peak > player.y0 and not player.on_ground and not player.hazards & WET
    force = (0.2 + 0.8 * charge * charge) * (1.5 if charge > 0.9 and falling and not player.sprinting else 1.0)
    world.hand.swung_at = world.tick
    # The client, which Malmo asks, does not know a weapon's damage.
    note_deed(world, STRUCK, target.kind + 0, force)
    if not strike(world, player, target, DAMAGE[weapon] * force, PLAYER_ID):
        return
    player.exhaustion += 0.1
    player.stirred = True
    count_damage_dealt(player, before, target)
    if player.sprinting and charge > 0.9:
        sine, cosine = sine_and_cosine(player.yaw)
        if is_mob(target):
            knock_back(target, -sine + 0.0, cosine + 0.0, 0.5)
        player.vx, player.vz, player.sprinting = player.vx * 0.6, player.vz * 0.6, False


@inline_rule
def _can_harvest(world: World, kind: int) -> bool:
    tool = held(world).item & ITEM_KIND
    return bool(TIER_NEEDED[kind] == ANYTHING or (TOOL[tool] == RIGHT_TOOL[kind] and TIER[tool] >= TIER_NEEDED[kind]))


@rule
def _progress_a_tick(world: World, player: Player, kind: int) -> float:
    """In the game's 32 bits, on whose rounding the count of ticks depends."""
    tool = held(world).item & ITEM_KIND
    speed = DIGGING_SPEED[tool] if TOOL[tool] == RIGHT_TOOL[kind] != HAND else f32(1)
    speed /= f32(5 if player.hazards & SUBMERGED else 1) * f32(1 if player.on_ground else 5)
    return float(speed / HARDNESS[kind] / f32(30 if _can_harvest(world, kind) else 100))


@rule
def _begin_digging(world: World, terrain: Terrain, player: Player, hit: BlockHit, stride: Point) -> bool:
    """Says whether that alone broke the block."""
    hand, place = world.hand, place_of(hit.x, hit.y, hit.z)
    if hand.digging == place:
        return False
    x, y, z = facing_cell(hit, stride)
    if kind_at(world, terrain, x, y, z) == FIRE:
        set_block(world, terrain, x, y, z, AIR)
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
    if _can_harvest(world, kind_at(world, terrain, x, y, z)):
        drop_block(world, x, y, z, state)
        player.exhaustion += 0.005
        player.stirred = True
    spill(world, x, y, z)
    set_block(world, terrain, x, y, z, AIR)
    world.hand.digging = 0
