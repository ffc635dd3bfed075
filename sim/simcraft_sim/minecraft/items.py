"""Items in the world: falling, burning, merging, and being picked up."""

import math

from simcraft_sim.blocks import BURNS, CUBE, IS_LAVA, IS_WATER, PRICKS, SLIPPERY
from simcraft_sim.compiled.chance import uniform
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import ITEM
from simcraft_sim.minecraft.angles import look_vector, sine_and_cosine
from simcraft_sim.minecraft.bodies import COLLECTED, DISCARDED, Entity, Player
from simcraft_sim.minecraft.boxes import box_of, eyes, floor, grown, overlap, traits_within
from simcraft_sim.minecraft.cells import beside, cell_at, traits
from simcraft_sim.minecraft.currents import current_in
from simcraft_sim.minecraft.drops import add_item
from simcraft_sim.minecraft.entities import box_around, chance_at, drift, remove, wake
from simcraft_sim.minecraft.health import VOID
from simcraft_sim.minecraft.inventory import held, note_deed, set_slot, stack_size, stow
from simcraft_sim.minecraft.state import Terrain, World

PICKUP_DELAY, THROWN_DELAY, MERGE_PERIOD, ITEM_LIFE = 10, 40, 25, 6000
GRAVITY, DRAG = 0.04, 0.98
CREEP = 1e-6  # the game's items never quite stop
DOWN = 2


@rule
def tick_item(world: World, terrain: Terrain, item: Entity) -> None:
    x, y, z = floor(item.x), floor(item.y), floor(item.z)
    item.vy -= GRAVITY * (not item.floats)
    if traits(cell_at(world, terrain, x, floor(item.y + 0.125), z)) & CUBE:
        _escape_block(world, terrain, item)
    else:
        drift(world, terrain, item)
    drag = DRAG
    if item.on_ground:
        under = cell_at(world, terrain, floor(item.x), floor(item.y) - 1, floor(item.z))
        drag *= 0.98 if traits(under) & SLIPPERY else 0.6
    item.vx, item.vy, item.vz = item.vx * drag, item.vy * DRAG, item.vz * drag

    box = grown(box_around(item), -0.001, -0.001)
    around = traits_within(world, terrain, box) & (BURNS | IS_LAVA | IS_WATER | PRICKS)
    if around & IS_WATER:
        dx, dy, dz = current_in(world, terrain, box)
        item.vx, item.vy, item.vz = item.vx + dx, item.vy + dy, item.vz + dz
    item.health -= (around & (BURNS | PRICKS) != 0) + 4 * (around & IS_LAVA != 0)
    age = world.tick - item.born
    if item.on_ground and not around and abs(item.vx) + abs(item.vz) < CREEP and _is_ready(world, item):
        item.vx, item.vz, item.asleep = 0.0, 0.0, True
    if item.health <= 0 or item.y < VOID:
        remove(world, item)
    elif item.asleep or age % MERGE_PERIOD == 0 or (floor(item.x), floor(item.y), floor(item.z)) != (x, y, z):
        _merge(world, item)


@inline_rule
def _is_ready(world: World, item: Entity) -> bool:
    return world.tick - item.born >= PICKUP_DELAY + item.timer


@rare_rule
def _escape_block(world: World, terrain: Terrain, item: Entity) -> None:
    """Pass through blocks, towards the nearest open side of the cell, or else upwards."""
    x, y, z = floor(item.x), floor(item.y + 0.125), floor(item.z)
    nearest, dx, dy, dz = math.inf, 0, 1, 0
    for face in range(6):
        i, j, k = beside(0, 0, 0, face)
        distance = 0.5 - i * (item.x - x - 0.5) - j * (item.y - y - 0.375) - k * (item.z - z - 0.5)
        if face != DOWN and distance < nearest and not traits(cell_at(world, terrain, x + i, y + j, z + k)) & CUBE:
            nearest, dx, dy, dz = distance, i, j, k
    speed = 0.1 + 0.2 * uniform(chance_at(world, x, y, z))
    item.vx = dx * speed if dx else item.vx * 0.75
    item.vy = dy * speed if dy else item.vy * 0.75
    item.vz = dz * speed if dz else item.vz * 0.75
    item.x, item.y, item.z, item.on_ground = item.x + item.vx, item.y + item.vy, item.z + item.vz, False


@inline_rule
def _merge(world: World, item: Entity) -> None:
    """The larger stack takes the other, and the younger one's age."""
    entities, reach = items(world.entities), grown(box_around(item), 0.5, 0.0)
    for index in range(world.entity_count):
        other = entities[index]
        if other.kind != ITEM or other.gone or other.id == item.id or other.stack.item != item.stack.item:
            continue
        total = item.stack.count + other.stack.count
        if total <= stack_size(item.stack.item + 0) and overlap(reach, box_around(other)):
            kept, lost = (item, other) if other.stack.count < item.stack.count else (other, item)
            ready = max(item.born + item.timer, other.born + other.timer)
            kept.stack.count, kept.born = total, max(item.born, other.born)
            kept.timer = ready - kept.born
            wake(world, kept)
            remove(world, lost)
            if item.gone:
                return


@rule
def pick_up(world: World, player: Player) -> None:
    """Take the items, and the stuck arrows that hold one, that lie in reach."""
    entities, reach = items(world.entities), grown(box_of(player), 1.0, 0.5)
    for index in range(world.entity_count):
        entity = entities[index]
        if entity.stack.count == 0 or entity.gone or not overlap(reach, box_around(entity)):
            continue
        if _is_ready(world, entity) if entity.kind == ITEM else entity.asleep:
            left = stow(world, entity.stack.item + 0, entity.stack.count + 0)
            if entity.kind == ITEM and left < entity.stack.count:
                note_deed(world, COLLECTED, entity.stack.item + 0, float(entity.stack.count - left))
            entity.stack.count = left
            if left == 0:
                remove(world, entity)


@rule
def throw_held(world: World, player: Player) -> None:
    """One item, as the drop key does."""
    item, count = held(world).item + 0, held(world).count + 0
    if count:
        set_slot(world, player, world.hand.slot + 0, item, count - 1)
        throw(world, player, item, 1)
        note_deed(world, DISCARDED, item, 1.0)


@rule
def throw(world: World, player: Player, item: int, count: int) -> None:
    (x, y, z), (dx, dy, dz) = eyes(player), look_vector(player.yaw, player.pitch)
    thrown = add_item(world, (x, y - 0.3, z), item, count)
    chance = chance_at(world, held(world).count + 0, -3, 0)  # below the world, where no block draws
    (sine, cosine), stray = sine_and_cosine(360 * uniform(chance)), 0.02 * uniform(chance)
    thrown.vx, thrown.vz = 0.3 * dx + cosine * stray, 0.3 * dz + sine * stray
    thrown.vy, thrown.timer = 0.3 * dy + 0.1 * (1 + uniform(chance) - uniform(chance)), THROWN_DELAY - PICKUP_DELAY
