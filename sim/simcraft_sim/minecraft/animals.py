"""The bodies of all mobs but ghasts: they move as the player does, are hurt, and push what they overlap."""

import math

import numpy as np

from simcraft_sim.blocks import BURNS, IS_LAVA, IS_WATER, LIQUID, OPAQUE, PRICKS, TANGLES
from simcraft_sim.compiled.chance import uniform
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import CHICKEN, EYE, FIREPROOF, HABITS, NOBODY
from simcraft_sim.minecraft.bodies import Entity, Player
from simcraft_sim.minecraft.boxes import Box, box_of, floor, grown, overlap, position, traits_among
from simcraft_sim.minecraft.cells import cell_at, traits
from simcraft_sim.minecraft.collision import WEB_DRAG, WEB_SINK, fall_damage, travel
from simcraft_sim.minecraft.combat import strike
from simcraft_sim.minecraft.currents import current_in
from simcraft_sim.minecraft.entities import box_around, is_animal, remove, settle, slow_to_rest, wake
from simcraft_sim.minecraft.health import DEATH_TICKS, VOID, liquid_around
from simcraft_sim.minecraft.instincts import follow_instinct, is_watchful
from simcraft_sim.minecraft.movement import (
    AIR_ACCELERATION,
    AIR_DRAG,
    FALL_DRAG,
    GRAVITY,
    JUMP_SPEED,
    SWIM_STROKE,
    accelerate,
    footing,
    paddle,
)
from simcraft_sim.minecraft.state import Terrain, World
from simcraft_sim.minecraft.wandering import is_scared, think

PUSH, FLUTTER, FLOATING = 0.05, 0.6, 0.8


@rare_rule
def tick_animal(world: World, terrain: Terrain, player: Player, animal: Entity) -> None:
    box = box_around(animal)
    around = traits_among(world, terrain, grown(box, -0.001, -0.001), BURNS | LIQUID | OPAQUE | PRICKS | TANGLES)
    liquid = _immersion(world, terrain, animal, box) if around & LIQUID else 0
    animal.swims = liquid != 0
    if around or animal.fire:
        _suffer(world, terrain, player, animal, around & (BURNS | PRICKS) | liquid)
    slow_to_rest(animal)
    speed, jumping = 0.0, False
    if animal.health > 0:
        speed, jumping = think(world, terrain, animal, follow_instinct(world, terrain, player, animal))
    if liquid and animal.health > 0 and uniform(animal.chance) < FLOATING:
        animal.vy += SWIM_STROKE
    elif jumping and animal.on_ground and not liquid:
        animal.vy = JUMP_SPEED
    if animal.mindless:
        animal.vx, animal.vy, animal.vz, animal.on_ground = 0.0, 0.0, 0.0, True
    else:
        _move(world, terrain, player, animal, speed, liquid, around & TANGLES)
    crowded = _push_animals(world, animal)

    animal.timer += animal.health <= 0
    if animal.y < VOID or animal.timer >= DEATH_TICKS:
        remove(world, animal)
    still = animal.on_ground and box_around(animal) == box and animal.vx == 0 and animal.vz == 0
    calm = animal.health > 0 and not (
        around or crowded or animal.fire or is_scared(world, animal) or is_watchful(world, animal)
    )
    animal.asleep = still and calm and animal.strolls_at > world.tick - animal.born


@inline_rule
def _immersion(world: World, terrain: Terrain, animal: Entity, box: Box) -> int:
    """The liquids that it is in, whose current is added. A chicken's box is too low to be shrunk as the player's is."""
    box = Box(box.x0, box.y0, box.z0, box.x1, max(box.y1, box.y0 + 0.81), box.z1)
    liquid = liquid_around(world, terrain, box)
    if liquid & IS_WATER:
        dx, dy, dz = current_in(world, terrain, grown(box, -0.001, -0.401))
        animal.vx, animal.vy, animal.vz, animal.fallen = animal.vx + dx, animal.vy + dy, animal.vz + dz, 0.0
    return liquid


@inline_rule
def _suffer(world: World, terrain: Terrain, player: Player, animal: Entity, hazards: int) -> None:
    head = cell_at(world, terrain, floor(animal.x), floor(animal.y + EYE[animal.kind]), floor(animal.z))
    if HABITS[animal.kind] & FIREPROOF:
        hazards &= IS_WATER | PRICKS
    harmed = hazards & (BURNS | PRICKS) or (animal.fire and animal.fire % 20 == 0)
    lit = 300 if hazards & IS_LAVA else 160 if hazards & BURNS and animal.fire <= 1 else 0
    animal.fire = 0 if hazards & IS_WATER else max(animal.fire - 1, lit)
    if harmed or traits(head) & OPAQUE:
        strike(world, player, animal, 4.0 if hazards & IS_LAVA else 1.0, NOBODY)


@inline_rule
def _move(
    world: World, terrain: Terrain, player: Player, animal: Entity, speed: float, liquid: int, tangled: int
) -> None:
    drag, acceleration = np.float32(AIR_DRAG), np.float32(AIR_ACCELERATION)
    if animal.on_ground and not liquid:
        drag, acceleration = footing(world, terrain, (animal.x, animal.y, animal.z), speed)
    accelerate(animal, speed, 0.0, float(acceleration))
    if tangled:
        animal.vx, animal.vy, animal.vz = animal.vx * WEB_DRAG, animal.vy * WEB_SINK, animal.vz * WEB_DRAG
    height, vx, vy, vz = animal.y, animal.vx, animal.vy, animal.vz
    box, dx, dy, dz = travel(world, terrain, box_around(animal), vx, vy, vz, bool(animal.on_ground))
    animal.y += box.y0 - height - dy  # what a step-up adds
    settle(animal, dx, dy, dz)
    if tangled:
        animal.vx = animal.vy = animal.vz = animal.fallen = 0.0
    if liquid:
        paddle(world, terrain, animal, box, box.y0 - height, dx != vx or dz != vz, liquid)
    else:
        animal.vx, animal.vz = animal.vx * float(drag), animal.vz * float(drag)
        animal.vy = (animal.vy - GRAVITY * (not animal.floats)) * FALL_DRAG
    if animal.kind == CHICKEN:
        animal.vy *= FLUTTER if animal.vy < 0 and not animal.on_ground else 1.0
    else:
        animal.fallen += max(height - animal.y, 0.0)
    if animal.on_ground:
        damage, animal.fallen = fall_damage(animal.fallen + 0.0), 0.0
        if damage > 0:
            strike(world, player, animal, damage, NOBODY)


@rule
def _push(dx: float, dz: float) -> tuple[float, float]:
    """What a body gains from another that it is this far from."""
    apart = max(abs(dx), abs(dz))
    scale = PUSH / max(apart, math.sqrt(apart)) if apart >= 0.01 else 0.0
    return dx * scale, dz * scale


@inline_rule
def _meets(entity: Entity, box: Box) -> bool:
    return is_animal(entity) and entity.health > 0 and not entity.gone and overlap(box, box_around(entity))


@inline_rule
def _push_animals(world: World, animal: Entity) -> bool:
    """Says whether it overlaps another, which takes its own share in its own tick."""
    entities, box, crowded = items(world.entities), box_around(animal), False
    for index in range(world.entity_count):
        other = entities[index]
        if other.id != animal.id and _meets(other, box):
            dx, dz = _push(animal.x - other.x, animal.z - other.z)
            animal.vx, animal.vz, crowded = animal.vx + dx, animal.vz + dz, True
            wake(world, other)
    return crowded


@inline_rule
def jostle(world: World, player: Player) -> None:
    """The player and the animals that it overlaps push each other apart."""
    entities, (x, _, z) = items(world.entities), position(player)
    for index in range(world.entity_count):
        animal = entities[index]
        if _meets(animal, box_of(player)):
            dx, dz = _push(animal.x - x, animal.z - z)
            animal.vx, animal.vz, player.vx, player.vz = animal.vx + dx, animal.vz + dz, player.vx - dx, player.vz - dz
            player.resting = False
            wake(world, animal)
