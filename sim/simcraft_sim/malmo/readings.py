"""ObservationFromDistance, FromSubgoalPositionList and FromDiscreteCell, whose numbers are read in that order."""

import math

from simcraft_sim.backend import Senses
from simcraft_sim.compiled.records import items
from simcraft_sim.malmo.state import Agent, Handlers
from simcraft_sim.minecraft.angles import angle_of
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.boxes import floor, position
from simcraft_sim.minecraft.state import World, if_full


@if_full(rare=True)
def pass_subgoals(world: World, player: Player, handlers: Handlers, agent: Agent) -> None:
    subgoals = items(handlers.subgoals)
    x, _, z = position(player)
    while agent.subgoal < len(subgoals):
        subgoal = subgoals[agent.subgoal]
        if abs(subgoal.x - x) + abs(subgoal.z - z) >= subgoal.tolerance:
            return
        agent.subgoal += 1


@if_full(rare=True)
def report_readings(world: World, player: Player, handlers: Handlers, agent: Agent, senses: Senses) -> None:
    readings, landmarks, subgoals = items(senses.readings), items(handlers.landmarks), items(handlers.subgoals)
    x, y, z = position(player)
    for index in range(len(landmarks)):
        dx, dy, dz = x - landmarks[index].x, y - landmarks[index].y, z - landmarks[index].z
        readings[index] = math.sqrt(dx * dx + dy * dy + dz * dz)
    if len(subgoals):
        pass_subgoals(world, player, handlers, agent)
        turn, number = 0.0, -1
        if agent.subgoal < len(subgoals):
            subgoal = subgoals[agent.subgoal]
            turn, number = angle_of(subgoal.z - z, subgoal.x - x) - 90 - player.yaw, subgoal.number + 0
            turn += 360 * (floor((180 - turn) / 360) if turn > 0 else -floor((180 + turn) / 360))
        readings[len(landmarks)], readings[len(landmarks) + 1] = turn / 180, number
    if handlers.reports_cell:  # the client rounds its player's place, and so the middle of a block is in the next
        readings[len(readings) - 2], readings[len(readings) - 1] = floor(x + 0.5), floor(z + 0.5)
