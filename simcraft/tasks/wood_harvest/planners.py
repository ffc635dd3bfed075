"""An expert that reads the world. It goes for whatever pays soonest, and digs as it walks up to it."""

import math

from simcraft.tasks.wood_harvest.arena import (
    BLOCK_WORTH,
    CHOP,
    DEGREES_A_SECOND,
    FLOOR,
    FOREST_RADIUS,
    HIGHEST_HILL,
    ITEM_WORTH,
    LEAP,
    LOG,
    MINE,
    RADIUS,
    REST,
    STAND,
    STEP_TICKS,
    TALLEST_TREE,
    WALK,
    Settings,
)
from simcraft_sim.blocks import BURNS, COLLIDES, LEAVES
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import F64, I32, I64, Record, Span, items
from simcraft_sim.entity_kinds import ITEM
from simcraft_sim.item_kinds import ITEM_KIND
from simcraft_sim.minecraft.angles import angle_of, look_vector, wrapped, yaw_towards
from simcraft_sim.minecraft.boxes import Box, Point, X, Y, Z, eyes, floor, grown, length, position, traits_among
from simcraft_sim.minecraft.cells import coordinates, kind_at, place_of, traits
from simcraft_sim.minecraft.hands import BLOCK_REACH
from simcraft_sim.minecraft.rays import MISS, OUTLINED, along, meet_block
from simcraft_sim.minecraft.state import Terrain, World

A_TICK = DEGREES_A_SECOND / 20
A_TURN, A_STRIDE = A_TICK * STEP_TICKS, 0.2159 * STEP_TICKS
# These were fitted by a search for the best score on all three terrains.
DIGGING_STEPS, FETCHING_STEPS, STEPS_A_STRIDE, PATIENCE = 4.0, 11.5, 1.55, 32
STEPS_A_BLOCK_UP, STEPS_A_BLOCK_OVERHEAD = 1.4, 0.5
KEEPING_ON, FINISHING, GREED = 0.9, 0.3, 0.75
GRASP = 1.5  # an item this near along each axis is not worth a walk
STAND_OFF, STAND_UNDER = 2.25, 1.6  # from further off, a trunk takes less pitching
NEARBY, HEADING_NEARBY, HEADING = 4.2, 35.0, 50.0
TURN_FROM, PITCH_FROM = 0.48 * A_TURN, 0.35 * A_TURN
MOST_SHUNNED = 16


class Plan(Record):
    turn: F64
    pitch: F64
    """The last step's rates, which hold until this step's commands run."""
    tick: I32
    target: I64
    """A block's place, or an item's id."""
    steps: I32
    """How long it has gone for that."""
    survey_count: I32
    shunned_count: I32
    survey: Span[I64]
    shunned: Span[I64]


@rule
def expert(settings: Settings, plan: Plan, world: World, terrain: Terrain) -> int:
    player = world.player
    if world.tick <= plan.tick:
        _survey(settings, plan, world, terrain)
    coasting = A_TICK * settings.command_delay
    yaw, pitch = player.yaw + plan.turn * coasting, player.pitch + plan.pitch * coasting
    plan.tick = world.tick
    goal, digs = _choose(plan, world, terrain, yaw)
    eye, (x, y, z) = eyes(player), position(player)
    apart = length(goal[X] - x, 0.0, goal[Z] - z)
    bearing = yaw_towards(goal[X] - x, goal[Z] - z)
    walks = apart > (0.0 if not digs else STAND_OFF if goal[Y] < eye[Y] + 1 else STAND_UNDER) and plan.target != 0
    ahead = along((x, y, z), look_vector(yaw, 0.0), 0.9)
    at_x, at_y, at_z = floor(ahead[X]), floor(y + 0.01), floor(ahead[Z])
    facing = abs(wrapped(bearing - yaw)) < (HEADING_NEARBY if apart < NEARBY else HEADING)
    barred = False
    for rise in range(2):
        if walks and facing and kind_at(world, terrain, at_x, at_y + rise, at_z) == LEAVES:
            goal, digs, barred = (at_x + 0.5, at_y + rise + 0.5, at_z + 0.5), True, True
    stepping = traits(kind_at(world, terrain, at_x, at_y, at_z)) & COLLIDES != 0
    stepping &= kind_at(world, terrain, at_x, at_y, at_z) != LOG and not barred and settings.forest
    if walks and facing and stepping and kind_at(world, terrain, floor(x), at_y + 2, floor(z)) == LEAVES:
        goal, digs, stepping = (floor(x) + 0.5, at_y + 2.5, floor(z) + 0.5), True, False
    walks &= facing and not _is_perilous(world, terrain, (x, y, z), along((x, y, z), look_vector(yaw, 0.0), 1.7))
    turn, tilt, kind = _aim(world, terrain, eye, goal, digs, yaw, pitch, walks)
    plan.turn, plan.pitch = turn, tilt
    swing = REST if not (BLOCK_WORTH[kind] or kind == LEAVES) else CHOP if kind in (LOG, LEAVES) else MINE
    gait = STAND if not walks else LEAP if stepping else WALK
    return ((gait * 3 + turn + 1) * 3 + tilt + 1) * (2 + settings.quarry) + min(swing, CHOP + settings.quarry)


@inline_rule
def _survey(settings: Settings, plan: Plan, world: World, terrain: Terrain) -> None:
    survey, radius = items(plan.survey), FOREST_RADIUS if settings.forest else RADIUS
    plan.turn = plan.pitch = 0.0
    plan.target = plan.steps = plan.survey_count = plan.shunned_count = 0
    for y in range(FLOOR, FLOOR + HIGHEST_HILL + TALLEST_TREE):
        for z in range(-radius, radius + 1):
            for x in range(-radius, radius + 1):
                if BLOCK_WORTH[kind_at(world, terrain, x, y, z)] and plan.survey_count < len(survey):
                    survey[plan.survey_count] = place_of(x, y, z)
                    plan.survey_count += 1


@inline_rule
def _choose(plan: Plan, world: World, terrain: Terrain, yaw: float) -> tuple[Point, bool]:
    """The middle of the block or the item that takes the fewest steps for its worth, and whether it is a block."""
    eye, entities, survey = eyes(world.player), items(world.entities), items(plan.survey)
    best, least, goal, digs = 0, math.inf, eye, False
    for index in range(plan.survey_count + world.entity_count):
        is_block = index < plan.survey_count
        if is_block:
            name = survey[index]
            x, y, z = coordinates(name)
            at, worth = (x + 0.5, y + 0.5, z + 0.5), BLOCK_WORTH[kind_at(world, terrain, x, y, z)] + 0
        else:
            item = entities[index - plan.survey_count]
            name, at = item.id + 0, (item.x + 4 * item.vx, item.y, item.z + 4 * item.vz)
            in_hand = max(abs(at[X] - eye[X]), abs(at[Z] - eye[Z])) < GRASP and item.y > world.player.y0 - 0.7
            lost = item.on_ground and item.y > eye[Y] + 0.5
            worth = ITEM_WORTH[item.stack.item & ITEM_KIND] * item.stack.count * (item.kind == ITEM)
            worth *= not (in_hand or lost)
        if worth == 0:
            continue
        habit = FINISHING if name == world.hand.digging else KEEPING_ON if name == plan.target else 1.0
        steps = _steps_to(eye, at, is_block, yaw) * habit / (1 + GREED * (worth - 1))
        if steps < least and not _is_shunned(plan, name):
            steps += 40.0 * _is_perilous(world, terrain, position(world.player), at)
            if steps < least:
                best, least, goal, digs = name, steps, at, is_block
    plan.target, plan.steps = best, plan.steps + 1 if best == plan.target else 0
    if plan.steps == PATIENCE:
        items(plan.shunned)[plan.shunned_count % MOST_SHUNNED] = best
        plan.shunned_count += 1
    return goal, digs


@inline_rule
def _steps_to(eye: Point, at: Point, digs: bool, yaw: float) -> float:
    apart = length(at[X] - eye[X], 0.0, at[Z] - eye[Z])
    turning = abs(wrapped(yaw_towards(at[X] - eye[X], at[Z] - eye[Z]) - yaw)) / A_TURN * min(apart + 0.3, 1.0)
    walking, rise = max(apart - 1.2, 0.0) / A_STRIDE * STEPS_A_STRIDE, at[Y] - eye[Y]
    digging = DIGGING_STEPS + STEPS_A_BLOCK_UP * rise + STEPS_A_BLOCK_OVERHEAD * max(rise - 1, 0.0)
    return turning + walking + (digging if digs else FETCHING_STEPS)


@inline_rule
def _is_shunned(plan: Plan, name: int) -> bool:
    found = False
    for index in range(min(plan.shunned_count, MOST_SHUNNED)):
        found |= items(plan.shunned)[index] == name
    return found


@rule
def _is_perilous(world: World, terrain: Terrain, start: Point, end: Point) -> bool:
    """Whether a walk passes over lava or through fire."""
    stride = end[X] - start[X], 0.0, end[Z] - start[Z]
    looks = 1 + int(2 * length(*stride)) if world.heights.traits & BURNS else 0
    for look in range(looks):
        x, y, z = along(start, stride, (look + 1) / looks)
        if traits_among(world, terrain, grown(Box(x, FLOOR - 1.0, z, x, y + 1, z), 0.3, 0.0), BURNS):
            return True
    return False


@inline_rule
def _aim(
    world: World, terrain: Terrain, eye: Point, goal: Point, digs: bool, yaw: float, pitch: float, walks: bool
) -> tuple[int, int, int]:
    """The turn and the pitch to make, and the kind of block that the crosshair will then be on."""
    dx, dy, dz = goal[X] - eye[X], goal[Y] - eye[Y], goal[Z] - eye[Z]
    off_yaw, off_pitch = wrapped(yaw_towards(dx, dz) - yaw), angle_of(-dy * digs, length(dx, 0.0, dz)) - pitch
    turn, tilt = _rate(off_yaw, TURN_FROM), _rate(off_pitch, PITCH_FROM)
    wanted = floor(goal[X]), floor(goal[Y]), floor(goal[Z])
    kind, cell = _picked(world, terrain, eye, yaw, pitch)
    if digs and cell == wanted:
        # Once on the block it holds still, unless walking would carry the crosshair off it.
        later = along(eye, look_vector(yaw, 0.0), A_STRIDE * walks * (length(dx, 0.0, dz) > 1.55))
        if _picked(world, terrain, later, yaw, pitch)[1] == wanted:
            return 0, 0, kind
    return turn, tilt, _picked(world, terrain, eye, yaw + turn * A_TURN / 3, pitch + tilt * A_TURN / 3)[0]


@inline_rule
def _rate(degrees: float, least: float) -> int:
    return int(degrees > least) - int(degrees < -least)


@rule
def _picked(world: World, terrain: Terrain, eye: Point, yaw: float, pitch: float) -> tuple[int, tuple[int, int, int]]:
    stride = along((0.0, 0.0, 0.0), look_vector(yaw, pitch), BLOCK_REACH)
    share, x, y, z, _ = meet_block(world, terrain, eye, stride, OUTLINED)
    return kind_at(world, terrain, x, y, z) * (share != MISS), (x, y, z)
