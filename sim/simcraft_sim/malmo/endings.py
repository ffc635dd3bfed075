"""The quit handlers, and RewardForMissionEnd."""

import numpy as np

from simcraft_sim.backend import DIED, QUOTA, RUNNING, TIME_UP
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.malmo.state import Agent, Handlers
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.health import DEATH_TICKS
from simcraft_sim.minecraft.state import World


@inline_rule
def count_command(handlers: Handlers, agent: Agent, verb: int) -> None:
    quotas, used = items(handlers.quotas), items(agent.commands_used)
    for index in range(len(quotas)):
        if quotas[index].verbs >> verb & 1:
            used[index] += 1
            if used[index] == quotas[index].quota:
                agent.fired |= QUOTA
                agent.descriptions |= quotas[index].description
                return


@inline_rule
def check_ending(world: World, player: Player, handlers: Handlers, agent: Agent) -> None:
    died = player.death_ticks >= DEATH_TICKS
    if agent.fired or died or world.tick >= handlers.time_limit:
        _end(handlers, agent, died, world.tick >= handlers.time_limit)
        agent.ending |= DIED * (player.death_ticks > 0)  # the last observation had no life, whatever the quit code says


@rule
def _end(handlers: Handlers, agent: Agent, died: bool, time_up: bool) -> None:
    # The quit code has one author: the agent's handlers, or else death, or else the clock.
    if not agent.fired and died:
        agent.reward += handlers.death_reward
    elif not agent.fired:
        agent.descriptions = handlers.time_description
    agent.ending = agent.fired | TIME_UP * time_up
    end_rewards = items(handlers.end_rewards)
    for index in range(len(end_rewards)):
        if agent.descriptions >> np.uint64(index) & np.uint64(1):
            agent.reward += end_rewards[index]


@inline_rule
def forget_endings(agent: Agent) -> None:
    used = items(agent.commands_used)
    for index in range(len(used)):
        used[index] = 0
    agent.fired, agent.ending, agent.descriptions = RUNNING, RUNNING, np.uint64(0)
