"""Commands wait out Malmo's delay, and then go to each handler in turn until one accepts."""

import math

import numpy as np

from simcraft_sim.backend import QUIT, Commands, Verb
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.errors import Fault
from simcraft_sim.malmo.continuous import continuous_command
from simcraft_sim.malmo.discrete import discrete_command
from simcraft_sim.malmo.endings import count_command
from simcraft_sim.malmo.markers import check_markers
from simcraft_sim.malmo.state import CONTINUOUS, DISCRETE, QUITTING, Agent, Handlers
from simcraft_sim.malmo.touching import check_touches
from simcraft_sim.minecraft.state import FOREVER, Player, Terrain, World


@inline_rule
def send(world: World, agent: Agent, commands: Commands, due: int) -> int:
    """Queue a step's commands behind any that still wait. Gives a bit for each verb sent."""
    lines, waiting, verbs = items(commands.lines), items(agent.waiting), 0
    for index in range(len(lines)):
        verb, value = lines[index].verb, lines[index].value
        if verb > Verb.CHAT or math.isnan(value):
            world.fault = Fault.BAD_COMMAND.value
        elif verb != Verb.NONE:
            # The simulator sized the queue for the longest delay and the shortest step.
            command = waiting[agent.waiting_count]
            command.due, command.verb, command.value = due, verb, value
            agent.waiting_count += 1
            verbs |= 1 << (verb + 0)
    return verbs


@inline_rule
def next_command_due(agent: Agent) -> int:
    return items(agent.waiting)[0].due if agent.waiting_count else FOREVER


@rule
def run_commands(world: World, terrain: Terrain, player: Player, handlers: Handlers, agent: Agent) -> None:
    """Run the commands that are due."""
    waiting = items(agent.waiting)
    while next_command_due(agent) <= world.tick:
        verb, value = waiting[0].verb + 0, waiting[0].value
        agent.waiting_count -= 1
        for index in range(agent.waiting_count):
            waiting[index] = waiting[index + 1]
        accepted = _offer(world, terrain, player, handlers, agent, verb, value)
        agent.accepted = agent.accepted << np.uint64(1) | np.uint64(accepted)
        if not accepted:
            continue
        agent.reward += handlers.command_reward
        count_command(handlers, agent, verb)
        if next_command_due(agent) <= world.tick:
            check_touches(world, terrain, player, handlers, agent, False)
            check_markers(player, handlers, agent, False)
            player.stirred = True
            if agent.fired:
                agent.waiting_count = 0


@inline_rule
def _offer(
    world: World, terrain: Terrain, player: Player, handlers: Handlers, agent: Agent, verb: int, value: float
) -> bool:
    chain = items(handlers.commands)
    for index in range(len(chain)):
        if not chain[index].verbs >> verb & 1:
            continue
        if Verb.ATTACK <= verb <= Verb.JUMPUSE:
            world.fault = Fault.UNSIMULATED_COMMAND.value
        elif chain[index].kind == DISCRETE:
            if not discrete_command(world, terrain, player, handlers, agent, verb, value):
                continue
        elif chain[index].kind == CONTINUOUS:
            continuous_command(player, agent, verb, value)
        elif chain[index].kind == QUITTING:
            agent.fired |= QUIT
            agent.descriptions |= handlers.quit_description
        return True
    return False
