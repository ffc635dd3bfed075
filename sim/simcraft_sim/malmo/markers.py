"""RewardForReachingPosition and AgentQuitFromReachingPosition."""

import math

import numpy as np

from simcraft_sim.backend import REACHED
from simcraft_sim.compiled.kernels import rare_rule
from simcraft_sim.compiled.records import items
from simcraft_sim.malmo.state import CONSTANT, ENDS, Agent, Handlers
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.boxes import position
from simcraft_sim.minecraft.state import FOREVER


@rare_rule
def check_markers(player: Player, handlers: Handlers, agent: Agent, pay: bool) -> None:
    """Fire the quit for the first marker that the feet are near and, with `pay`, the rewards of all."""
    markers, next_payment = items(handlers.markers), items(agent.next_payment)
    x, y, z = position(player)
    for index in range(len(markers)):
        marker = markers[index]
        dx, dy, dz = x - marker.x, y - marker.y, z - marker.z
        if np.float32(math.sqrt(dx * dx + dy * dy + dz * dz)) > marker.tolerance:
            continue
        if marker.behaviour == ENDS:
            if not agent.fired & REACHED:
                agent.fired |= REACHED
                agent.descriptions |= marker.description
        elif pay and marker.behaviour == CONSTANT:
            agent.touch_reward += marker.reward
            agent.reward += marker.reward
        elif pay and next_payment[len(items(handlers.touches)) + index] != FOREVER:
            next_payment[len(items(handlers.touches)) + index] = FOREVER
            agent.reward += marker.reward
