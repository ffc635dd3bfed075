"""Commands wait out Malmo's delay, and then go to each handler in turn until one accepts."""

import math

import numpy as np

from simcraft_sim.backend import ORDERED, QUIT, VERBS, Commands, Verb
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.errors import Fault
from simcraft_sim.malmo.catching import check_catches
from simcraft_sim.malmo.chat import obey
from simcraft_sim.malmo.continuous import continuous_command
from simcraft_sim.malmo.discrete import discrete_command
from simcraft_sim.malmo.endings import count_command
from simcraft_sim.malmo.markers import check_markers
from simcraft_sim.malmo.served import served_command
from simcraft_sim.malmo.state import CHATTING, CONTINUOUS, DISCRETE, QUITTING, SELECTING, Agent, Handlers, Waiting
from simcraft_sim.malmo.touching import check_touches
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.inventory import press_hotbar_key
from simcraft_sim.minecraft.state import FOREVER, Terrain, World, unless_plain
from simcraft_sim.mission.orders import TALK


@inline_rule
def send(world: World, agent: Agent, commands: Commands, due: int) -> int:
    """Queue a step's commands behind any that still wait. Gives a bit for each verb sent."""
    lines, waiting, verbs = items(commands.lines), items(agent.waiting), 0
    for index in range(len(lines)):
        verb, value = lines[index].verb, lines[index].value
        if verb >= VERBS or math.isnan(value):
            world.fault = Fault.BAD_COMMAND.value
        elif verb != Verb.NONE:
            # The simulator sized the queue for the longest delay and the shortest step.
            command = waiting[np.uintp(agent.waiting_count)]
            command.due, command.verb, command.value = due, verb, value
            if ORDERED >> (verb + 0) & 1 and value:
                _keep_order(world, agent, commands, command)
            agent.waiting_count += 1
            verbs |= 1 << (verb + 0)
    return verbs


def _keep_no_order(world: World, agent: Agent, commands: Commands, command: Waiting) -> None:
    """Mere talk needs no rule."""
    given = items(commands.orders)
    if not (
        command.verb == Verb.CHAT and 1 <= command.value <= len(given) and given[int(command.value) - 1].what == TALK
    ):
        world.fault = Fault.PLAIN_WORLD.value
    command.value = 0


@unless_plain(_keep_no_order, rare=True)
def _keep_order(world: World, agent: Agent, commands: Commands, command: Waiting) -> None:
    given, kept = items(commands.orders), items(agent.orders)
    if not 1 <= command.value <= len(given):
        world.fault = Fault.BAD_COMMAND.value
    elif len(kept):  # there is room only where a handler takes orders
        agent.orders_sent = (agent.orders_sent + 1) % len(kept)
        kept[agent.orders_sent] = given[int(command.value) - 1]
        command.value = agent.orders_sent + 1


@inline_rule
def next_command_due(agent: Agent) -> int:
    return items(agent.waiting)[0].due if agent.waiting_count else FOREVER


@rule
def run_commands(world: World, terrain: Terrain, player: Player, handlers: Handlers, agent: Agent) -> None:
    """Run the commands that are due."""
    waiting, count, ran = items(agent.waiting), agent.waiting_count + 0, 0
    while ran < count and waiting[np.uintp(ran)].due <= world.tick:
        verb, value = waiting[np.uintp(ran)].verb + 0, waiting[np.uintp(ran)].value
        ran += 1
        accepted = _offer(world, terrain, player, handlers, agent, verb, value)
        agent.accepted = agent.accepted << np.uint64(1) | np.uint64(accepted)
        if not accepted:
            continue
        agent.reward += handlers.command_reward
        count_command(handlers, agent, verb)
        if ran < count and waiting[np.uintp(ran)].due <= world.tick:
            if len(items(handlers.touches)) or len(items(handlers.markers)):
                check_touches(world, terrain, player, handlers, agent, False)
                check_markers(player, handlers, agent, False)
                player.stirred = True
            check_catches(world, terrain, player, handlers, agent, False)
            ran = count if agent.fired else ran
    agent.waiting_count = count - ran
    for index in range(count - ran):
        waiting[np.uintp(index)] = waiting[np.uintp(ran + index)]


@inline_rule
def _offer(
    world: World, terrain: Terrain, player: Player, handlers: Handlers, agent: Agent, verb: int, value: float
) -> bool:
    chain = items(handlers.commands)
    for index in range(len(chain)):
        if not chain[index].verbs >> verb & 1:
            continue
        if chain[index].kind == DISCRETE:
            if not discrete_command(world, terrain, player, handlers, agent, verb, value):
                continue
        elif chain[index].kind == CONTINUOUS:
            if not continuous_command(world, player, agent, verb, value):
                continue
        elif verb >= Verb.TP:
            return served_command(world, terrain, player, handlers, agent, verb, value)
        elif chain[index].kind == CHATTING and value and not world.fault:
            agent.reward += items(agent.orders)[int(value) - 1].reward
            obey(world, terrain, player, handlers, items(agent.orders)[int(value) - 1])
        elif chain[index].kind == SELECTING:
            if value == 1:
                press_hotbar_key(world, verb - Verb.CHAT.value)
            elif value:
                continue
        elif chain[index].kind == QUITTING:
            agent.fired |= QUIT
            agent.descriptions |= handlers.quit_description
        return True
    return False
