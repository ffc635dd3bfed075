"""The use key: on the mob in view, or else on the block, or else on nothing."""

import numpy as np

from simcraft_sim.blocks import AIR, DIRT, FIRE, FLOWING_LAVA, FLOWING_WATER, GRASS, IS_LAVA, LIQUID, kinds_like
from simcraft_sim.compiled.chance import below, uniform
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import COW, ENTITY_NAMED, MINECART, SHEEP
from simcraft_sim.errors import Fault
from simcraft_sim.item_kinds import (
    HOE,
    ITEM_META_SHIFT,
    KINDS,
    SHOVEL,
    TOOL,
    UNSIMULATED_USES,
    WORN_IN,
    kinds_named,
)
from simcraft_sim.minecraft.bodies import ADVENTURE, CREATIVE, Entity, Player
from simcraft_sim.minecraft.boxes import Point, eyes, floor
from simcraft_sim.minecraft.cells import cell_at, kind_at, traits
from simcraft_sim.minecraft.currents import level_of, stops_liquid
from simcraft_sim.minecraft.drops import add_item
from simcraft_sim.minecraft.eating import BUCKET, MILK, begin_meal, chew
from simcraft_sim.minecraft.hands import block_reach, gaze, pick
from simcraft_sim.minecraft.inventory import count_of, held, held_kind, set_slot, spend_held, stow, swap_slots
from simcraft_sim.minecraft.items import throw
from simcraft_sim.minecraft.loot import wool_of
from simcraft_sim.minecraft.placing import set_block
from simcraft_sim.minecraft.rays import MISS, OUTLINED, BlockHit, along, facing_cell, meet_block
from simcraft_sim.minecraft.state import FullWorld, Terrain, if_full, refuse
from simcraft_sim.minecraft.wear import wear_held
from simcraft_sim.minecraft.working import use_on_block

REPEAT_TICKS = 4
BUCKET_REACH, BUCKET_SAMPLES = 5.0, 320
WATER_BUCKET, LAVA_BUCKET, SHEARS, DYE = kinds_named("water_bucket lava_bucket shears dye")
FLINT_AND_STEEL, FIRE_CHARGE, BOW, ARROW = kinds_named("flint_and_steel fire_charge bow arrow")
BONE_MEAL = DYE | 15 << ITEM_META_SHIFT
FARMLAND, GRASS_PATH = kinds_like("farmland grass_path")
MOOSHROOM = ENTITY_NAMED["MushroomCow"]

# Uses that are not simulated, by what they need in view. What is lobbed is only spent.
ON_NOTHING, ON_BLOCK, ON_MOB, LOBBED = range(1, 5)
_USES = np.zeros(KINDS, np.uint8)
for _needs, _kinds in enumerate(UNSIMULATED_USES, ON_NOTHING):
    _USES[_kinds] = _needs
_USES[kinds_named("egg snowball experience_bottle")] = LOBBED


@if_full(refuse, rare=True)
def work_use_key(world: FullWorld, terrain: Terrain, player: Player, late: bool) -> None:
    """One tick. Held down, the key repeats every 4 ticks, unless the player is eating or digging."""
    hand, gear = world.hand, world.gear
    clicked, hand.use_clicked = hand.use_clicked, False
    if gear.eating or player.health <= 0:
        gear.eating *= hand.use_pressed and held(world).item == gear.meal and player.health > 0
    elif (clicked or (hand.use_pressed and world.tick - gear.used_at >= REPEAT_TICKS)) and not hand.digging:
        gear.used_at, stride = world.tick, gaze(player, block_reach(player))
        hit, index = pick(world, terrain, player, stride, late)
        if index >= 0:
            done = _use_on_entity(world, player, items(world.entities)[index])
        else:
            done = hit.share != MISS and _use_on_face(world, terrain, player, hit, stride)
        if not done:
            _use_alone(world, terrain, player)
    if gear.eating:
        chew(world, player)


@inline_rule
def _refuse(world: FullWorld, unsimulated: bool) -> bool:
    if unsimulated:
        world.fault = Fault.UNSIMULATED_COMMAND.value
    return unsimulated


@inline_rule
def _use_on_entity(world: FullWorld, player: Player, target: Entity) -> bool:
    kind, woolly = held_kind(world), target.kind == SHEEP and not target.sheared and target.health > 0
    colour = 15 - (held(world).item >> ITEM_META_SHIFT)
    if kind == SHEARS and woolly:
        _shear(world, target)
        wear_held(world, player, 1)
    elif kind == DYE and woolly and target.colour != colour:
        target.colour = colour
        spend_held(world)
    elif kind == BUCKET and target.kind in (COW, MOOSHROOM):
        _fill_bucket(world, player, MILK + 0)
    else:
        return _refuse(world, bool(_USES[kind] == ON_MOB or (target.kind == MINECART and not player.sneaking)))
    return True


@inline_rule
def _shear(world: FullWorld, sheep: Entity) -> None:
    sheep.sheared, chance = True, sheep.chance
    for _ in range(1 + below(chance, 3)):
        wool = add_item(world, (sheep.x, sheep.y + 1, sheep.z), wool_of(sheep), 1)
        wool.vx = 0.1 * (2 * uniform(chance) - 1 + uniform(chance) - uniform(chance))
        wool.vz = 0.1 * (2 * uniform(chance) - 1 + uniform(chance) - uniform(chance))
        wool.vy = 0.2 + 0.05 * uniform(chance)


@inline_rule
def _use_on_face(world: FullWorld, terrain: Terrain, player: Player, hit: BlockHit, stride: Point) -> bool:
    if use_on_block(world, terrain, player, hit, stride):
        return True
    kind, (x, y, z) = held_kind(world), facing_cell(hit, stride)
    if player.mode == ADVENTURE:
        return False
    if kind not in (FLINT_AND_STEEL, FIRE_CHARGE):
        return _refuse(world, bool(_USES[kind] == ON_BLOCK or held(world).item == BONE_MEAL)) or _till(
            world, terrain, player, hit
        )
    if kind_at(world, terrain, x, y, z) == AIR:
        set_block(world, terrain, x, y, z, FIRE + 0)
    if kind == FIRE_CHARGE:
        spend_held(world)
    else:
        wear_held(world, player, 1)
    return True


@inline_rule
def _till(world: FullWorld, terrain: Terrain, player: Player, hit: BlockHit) -> bool:
    tool, soil = TOOL[held_kind(world)], kind_at(world, terrain, hit.x, hit.y, hit.z)
    suits = (tool == HOE and soil in (GRASS, DIRT, GRASS_PATH)) or (tool == SHOVEL and soil == GRASS)
    if not suits or kind_at(world, terrain, hit.x, hit.y + 1, hit.z) != AIR:
        return False
    set_block(world, terrain, hit.x, hit.y, hit.z, FARMLAND if tool == HOE else GRASS_PATH)
    wear_held(world, player, 1)
    return True


@inline_rule
def _use_alone(world: FullWorld, terrain: Terrain, player: Player) -> None:
    kind = held_kind(world)
    if _refuse(world, bool(_USES[kind] == ON_NOTHING or (kind == BOW and _has_arrows(world, player)))):
        return
    if kind in (BUCKET, WATER_BUCKET, LAVA_BUCKET) and player.mode != ADVENTURE:
        _use_bucket(world, terrain, player, kind)
    elif WORN_IN[kind] and not items(world.inventory)[WORN_IN[kind]].count:
        swap_slots(world, player, world.hand.slot + 0, WORN_IN[kind] + 0)
    elif _USES[kind] == LOBBED:
        spend_held(world)
    else:
        begin_meal(world, player)


@inline_rule
def _has_arrows(world: FullWorld, player: Player) -> bool:
    return player.mode == CREATIVE or count_of(world, ARROW + 0, True) > 0


@inline_rule
def _use_bucket(world: FullWorld, terrain: Terrain, player: Player, kind: int) -> None:
    """An empty one takes the first source on the line of sight. A full one pours on the face in view."""
    eye, stride = eyes(player), gaze(player, BUCKET_REACH)
    hit = meet_block(world, terrain, eye, stride, OUTLINED)
    for sample in range(floor(min(hit.share, 1.0) * BUCKET_SAMPLES) if kind == BUCKET else 0):
        at = along(eye, stride, sample / BUCKET_SAMPLES)
        x, y, z = floor(at[0]), floor(at[1]), floor(at[2])
        cell = cell_at(world, terrain, x, y, z)
        if level_of(cell, LIQUID) == 0:
            set_block(world, terrain, x, y, z, AIR + 0)
            _fill_bucket(world, player, LAVA_BUCKET if traits(cell) & IS_LAVA else WATER_BUCKET)
            return
    x, y, z = facing_cell(hit, stride)
    if kind != BUCKET and hit.share != MISS and not stops_liquid(cell_at(world, terrain, x, y, z)):
        set_block(world, terrain, x, y, z, FLOWING_LAVA if kind == LAVA_BUCKET else FLOWING_WATER)
        if player.mode != CREATIVE:
            set_slot(world, player, world.hand.slot + 0, BUCKET + 0, 1)


@rule
def _fill_bucket(world: FullWorld, player: Player, filled: int) -> None:
    if player.mode == CREATIVE:
        return
    spend_held(world)
    if not held(world).count:
        set_slot(world, player, world.hand.slot + 0, filled, 1)
    elif stow(world, filled, 1):
        throw(world, player, filled, 1)
