"""RewardForTouchingBlockType and AgentQuitFromTouchingBlockType."""

import numpy as np

from simcraft_sim.backend import TOUCHED
from simcraft_sim.blocks import KIND, META_SHIFT
from simcraft_sim.compiled.chance import split
from simcraft_sim.compiled.hashing import find_slot
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.errors import Fault
from simcraft_sim.malmo.state import CONSTANT, ENDS, ONCE_ONLY, ONCE_PER_BLOCK, Agent, Handlers, Touch
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.boxes import box_of, floor, grown
from simcraft_sim.minecraft.cells import STATE, cell_at, place_of
from simcraft_sim.minecraft.state import FOREVER, Terrain, World


@rule
def check_touches(world: World, terrain: Terrain, player: Player, handlers: Handlers, agent: Agent, pay: bool) -> None:
    """Fire the quit for the touched blocks and, with `pay`, their rewards."""
    agent.touch_reward, agent.cooling = 0.0, False
    if len(items(handlers.touches)) == 0:
        return
    box, watched = grown(box_of(player), 0.001, 0.001), items(handlers.watched)
    for x in range(floor(box.x0), floor(box.x1) + 1):
        for y in range(floor(box.y0), floor(box.y1) + 1):
            for z in range(floor(box.z0), floor(box.z1) + 1):
                state = cell_at(world, terrain, x, y, z) & STATE
                if watched[np.uint8(state)]:
                    _touch(world, handlers, agent, state, place_of(x, y, z), pay)
    agent.reward += agent.touch_reward


@rule
def _touch(world: World, handlers: Handlers, agent: Agent, state: int, place: int, pay: bool) -> None:
    touches = items(handlers.touches)
    for index in range(len(touches)):
        touch = touches[index]
        if touch.kind != state & KIND or not touch.metas >> (state >> META_SHIFT) & 1:
            continue
        if touch.behaviour == ENDS:
            if not agent.fired & TOUCHED:
                agent.fired |= TOUCHED
                agent.descriptions |= touch.description
        elif pay and touch.behaviour == CONSTANT:
            agent.touch_reward += touch.reward
        elif pay and _claim(world, agent, touch, place):
            agent.reward += touch.reward


@inline_rule
def _claim(world: World, agent: Agent, touch: Touch, place: int) -> bool:
    """Whether the touch pays now. If so, it is marked as paid."""
    if touch.behaviour == ONCE_PER_BLOCK:
        touched, key = items(agent.touched), int(np.int64(split(np.uint64(place), touch.entry))) | 1
        slot = find_slot(touched, key)
        if touched[slot] == key:
            return False
        if agent.touched_count == len(touched) // 2:
            world.fault = Fault.TOUCHED_FULL.value
            return False
        touched[slot], items(agent.filled)[agent.touched_count] = key, slot
        agent.touched_count += 1
        return True
    next_payment = items(agent.next_payment)
    agent.cooling |= touch.behaviour != ONCE_ONLY
    if world.tick < next_payment[touch.entry]:
        return False
    next_payment[touch.entry] = FOREVER if touch.behaviour == ONCE_ONLY else world.tick + touch.cooldown
    return True


@inline_rule
def forget_touches(agent: Agent) -> None:
    touched, next_payment = items(agent.touched), items(agent.next_payment)
    for index in range(agent.touched_count):
        touched[items(agent.filled)[index]] = 0
    for entry in range(len(next_payment)):
        next_payment[entry] = 0
    agent.touched_count, agent.touch_reward, agent.cooling = 0, 0.0, False
