"""An expert that reads the world: it looks along the line that a return must take, and clicks when it can reach."""

import math

from simcraft.tasks.ghast_tennis.court import (
    ATTACK,
    DEGREES_A_TICK,
    FIRST_PITCH,
    FIRST_TURN,
    FORWARD,
    RATES,
    STEP_TICKS,
    WAIT,
    Settings,
)
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import F64, I32, Record, items
from simcraft_sim.entity_kinds import FIREBALL, GHAST, HEIGHT, PLAYER_ID
from simcraft_sim.minecraft.angles import angle_of, look_vector, wrapped, yaw_towards
from simcraft_sim.minecraft.bodies import Entity
from simcraft_sim.minecraft.boxes import Point, eyes, length
from simcraft_sim.minecraft.entities import box_around
from simcraft_sim.minecraft.hands import ENTITY_REACH
from simcraft_sim.minecraft.rays import MISS, along, meet_box, pointed_at
from simcraft_sim.minecraft.state import Terrain, World

MEETING = 2.5  # how far from the eyes a fireball is when it turns round
RETURN_SPEED, CRUISING_SPEED = 1.25, 0.27
LONGEST_FLIGHT = 60
CLOSE_ENOUGH = 9.0


class Plan(Record):
    turn: F64
    pitch: F64
    """The last step's rates, which hold until this step's commands run."""
    tick: I32


@rule
def expert(settings: Settings, plan: Plan, world: World, terrain: Terrain) -> int:
    player, entities = world.player, items(world.entities)
    coasting = DEGREES_A_TICK * settings.command_delay * (world.tick > plan.tick)
    yaw, pitch = player.yaw + plan.turn * coasting, player.pitch + plan.pitch * coasting
    plan.turn, plan.pitch, plan.tick = 0.0, 0.0, world.tick
    ghast = _easiest_ghast(world, yaw)
    if ghast < 0:
        return WAIT

    start, wait = _meeting(world, entities[ghast])
    target = _middle_after(settings, entities[ghast], wait)
    for _ in range(2):
        flight = length(target[0] - start[0], target[1] - start[1], target[2] - start[2]) / RETURN_SPEED - 1.5
        target = _middle_after(settings, entities[ghast], wait + flight)
    dx, dy, dz = target[0] - start[0], target[1] - start[1], target[2] - start[2]
    level = math.sqrt(dx * dx + dz * dz)
    turn = wrapped(yaw_towards(dx, dz) - yaw)
    tilt = 0.0 if settings.caged else -angle_of(dy, level) - pitch

    _, index = pointed_at(
        world, eyes(player), along((0.0, 0.0, 0.0), look_vector(yaw, pitch), ENTITY_REACH), MISS, False, False
    )
    if index >= 0 and entities[index].owner != PLAYER_ID:
        return ATTACK
    a_step = DEGREES_A_TICK * STEP_TICKS
    error = max(abs(turn), abs(tilt))
    if error < RATES[-1] * a_step * 0.6 or (wait > 8 and error < 12 and settings.flying):
        return FORWARD if settings.flying and wait > 8 and level > CLOSE_ENOUGH else WAIT
    return _steer(plan, turn, tilt, a_step)


@inline_rule
def _steer(plan: Plan, turn: float, tilt: float, a_step: float) -> int:
    """The largest turn or pitch that does not go much too far, for whichever is further off."""
    turning = abs(turn) >= abs(tilt)
    error, gear = turn if turning else tilt, 0
    while gear < len(RATES) - 1 and abs(error) < (RATES[gear] + RATES[gear + 1]) / 2 * a_step:
        gear += 1
    rate = math.copysign(RATES[gear], error)
    plan.turn, plan.pitch = rate * turning, rate * (not turning)
    return (FIRST_TURN if turning else FIRST_PITCH) + 2 * gear + (error > 0)


@inline_rule
def _easiest_ghast(world: World, yaw: float) -> int:
    entities, best, least = items(world.entities), -1, math.inf
    x, y, z = eyes(world.player)
    for index in range(world.entity_count):
        ghast = entities[index]
        if ghast.kind == GHAST and ghast.health > 0 and not _is_doomed(world, ghast):
            effort = abs(wrapped(yaw_towards(ghast.x - x, ghast.z - z) - yaw)) + length(
                ghast.x - x, ghast.y - y, ghast.z - z
            )
            if effort < least:
                best, least = index, effort
    return best


@inline_rule
def _is_doomed(world: World, ghast: Entity) -> bool:
    """Whether a return is on its way to a ghast that rides, and so cannot dodge."""
    entities, doomed = items(world.entities), False
    for index in range(world.entity_count):
        shot = entities[index]
        if shot.kind == FIREBALL and shot.owner == PLAYER_ID and ghast.owner > PLAYER_ID:
            stride = along((0.0, 0.0, 0.0), (shot.vx, shot.vy, shot.vz), 50.0)
            doomed |= meet_box(box_around(ghast), (shot.x, shot.y, shot.z), stride)[0] != MISS
    return doomed


@inline_rule
def _meeting(world: World, ghast: Entity) -> tuple[Point, float]:
    """Where this ghast's next fireball can be struck, and in how many ticks."""
    entities, (eye_x, eye_y, eye_z) = items(world.entities), eyes(world.player)
    for index in range(world.entity_count):
        shot = entities[index]
        if shot.kind != FIREBALL or shot.owner != ghast.id:
            continue
        x, y, z, vx, vy, vz = shot.x, shot.y, shot.z, shot.vx, shot.vy, shot.vz
        for ticks in range(LONGEST_FLIGHT):
            if length(x - eye_x, y - eye_y, z - eye_z) < MEETING + 0.5:
                return (x, y, z), float(ticks)
            x, y, z = x + vx, y + vy, z + vz
            vx, vy, vz = (vx + shot.aim_x) * 0.95, (vy + shot.aim_y) * 0.95, (vz + shot.aim_z) * 0.95
    dx, dy, dz = ghast.x - eye_x, ghast.y + 2.5 - eye_y, ghast.z - eye_z
    return along((eye_x, eye_y - 0.5, eye_z), (dx, dy, dz), MEETING / max(length(dx, dy, dz), MEETING)), 9.0


@inline_rule
def _middle_after(settings: Settings, ghast: Entity, ticks: float) -> Point:
    """It swings from its present velocity onto the line to its waypoint, and stops there."""
    x, y, z = ghast.x, ghast.y + HEIGHT[GHAST] / 2, ghast.z
    if not settings.flying:
        return x, y, z
    coasted = (1 - math.exp(-0.0943 * max(ticks, 0.0))) / 0.09
    dx, dy, dz = ghast.aim_x - ghast.x, ghast.aim_y - ghast.y, ghast.aim_z - ghast.z
    distance = max(length(dx, dy, dz), 1e-6)
    flown = min(CRUISING_SPEED * max(ticks - coasted, 0.0), distance) / distance * ghast.has_waypoint
    return x + ghast.vx * coasted + dx * flown, y + ghast.vy * coasted + dy * flown, z + ghast.vz * coasted + dz * flown
