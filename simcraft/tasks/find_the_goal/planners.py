"""The expert. It heads for the nearest point from which it touches the goal, and taps forward twice to sprint."""

import math

import numpy as np

from simcraft.tasks.find_the_goal.room import BACK, DEGREES_A_TICK, FORWARD, LEFT, RIGHT, STOP, Settings, is_goal
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import F64, I32, I64, Bool, Record
from simcraft_sim.minecraft.angles import wrapped, yaw_towards
from simcraft_sim.minecraft.boxes import position
from simcraft_sim.minecraft.cells import kind_at
from simcraft_sim.minecraft.state import Terrain, World
from simcraft_sim.mission.classroom import FEET

STEER = -1
# A press is the forward speed rising past 0.8 on the ground. The opening's first press comes as the player lands.
SCRIPT = np.array(
    [FORWARD, STEER, STEER, STEER, STOP, FORWARD, STEER, STOP, FORWARD, BACK, FORWARD, STEER, STOP, FORWARD]
)
AGAIN = 9  # where the taps from full speed start, for when a late command or a wall has spoilt the last
WORTH_A_SPRINT = 5.0  # blocks
REACH = 0.5  # from the goal's middle: short of the 0.8 that would just touch it
MISSED, FACING = 75, 25  # degrees off at which it stops to turn, and walks on
REMEMBERED = 31  # turns, at two bits each


class Plan(Record):
    goal_x: F64
    goal_z: F64
    turns: I64
    """The turning speed plus 1 after each of its last commands, the latest in the lowest bits."""
    line: I32
    """How far it is through the script."""
    waited: I32
    halted: Bool


@rule
def expert(settings: Settings, plan: Plan, world: World, terrain: Terrain) -> int:
    if world.tick == 0:
        _start(settings, plan, world, terrain)
    player = world.player
    x, _, z = position(player)
    dx, dz = _gap(plan.goal_x - x), _gap(plan.goal_z - z)

    action = STEER
    if plan.line in (AGAIN, len(SCRIPT)):
        plan.waited += 1
    if (
        plan.waited > settings.command_delay + 3
        and not player.sprinting
        and math.sqrt(dx * dx + dz * dz) > WORTH_A_SPRINT
    ):
        plan.line, plan.waited = AGAIN, 0
    if plan.waited == 0:
        action = SCRIPT[plan.line]
        plan.line += 1

    turn, yaw = (plan.turns & 3) - 1, player.yaw + 0.0
    for age in range(min(settings.command_delay + 0, min(world.tick + 0, REMEMBERED))):  # they have yet to run
        yaw += DEGREES_A_TICK * ((plan.turns >> 2 * age & 3) - 1)
    if action == STEER:
        # Only the stop ends a turn, and it ends a sprint too. So a heading is held by turning to and fro.
        error = wrapped(yaw_towards(dx, dz) - yaw)
        action = FORWARD if turn == 0 and abs(error) < DEGREES_A_TICK / 2 else RIGHT if error > 0 else LEFT
        if abs(error) < FACING if plan.halted else abs(error) > MISSED:  # or it would circle the goal
            action, plan.halted = FORWARD if plan.halted else STOP, not plan.halted
    turn = 0 if action == STOP else 1 if action == RIGHT else -1 if action == LEFT else turn
    plan.turns = (plan.turns & (1 << 2 * REMEMBERED - 2) - 1) << 2 | turn + 1
    return action


@inline_rule
def _start(settings: Settings, plan: Plan, world: World, terrain: Terrain) -> None:
    plan.turns, plan.line, plan.waited, plan.halted = 1, 0, 0, False
    for z in range(settings.length):
        for x in range(settings.width):
            if is_goal(kind_at(world, terrain, x + 0, FEET, z + 0) + 0):
                plan.goal_x, plan.goal_z = x + 0.5, z + 0.5


@inline_rule
def _gap(offset: float) -> float:
    return math.copysign(max(abs(offset) - REACH, 0.0), offset)
