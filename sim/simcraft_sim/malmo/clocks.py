"""The time of day, and RewardForTimeTaken."""

from simcraft_sim.malmo.state import ACCUMULATED, PER_TICK, Agent, Handlers
from simcraft_sim.minecraft.daylight import time_now
from simcraft_sim.minecraft.state import DAYLIGHT_CYCLE, FullWorld, World, if_full


def _the_missions_time(world: World, handlers: Handlers) -> int:
    return max(handlers.start_time, 0) + world.tick * handlers.time_passes


@if_full(_the_missions_time)
def world_time(world: FullWorld, handlers: Handlers) -> int:
    return time_now(world)


@if_full()
def set_time(world: FullWorld, time: int) -> None:
    world.time_of_day = time - (0 if world.rules_off & DAYLIGHT_CYCLE else world.tick + 0)


@if_full()
def start_clock(world: FullWorld, handlers: Handlers, last_time: int) -> None:
    if handlers.sets_daylight_cycle:
        world.rules_off = world.rules_off & ~DAYLIGHT_CYCLE | DAYLIGHT_CYCLE * (not handlers.time_passes)
    set_time(world, handlers.start_time + 0 if handlers.start_time >= 0 else last_time * world.reused)


@if_full()
def pay_for_time(world: World, handlers: Handlers, agent: Agent, start: int) -> None:
    """For the ticks after `start`. Malmo asks for the reward on every tick from tick 0, the last included."""
    wage, before, now = handlers.wage, start + 1.0, world.tick + 1.0
    if not wage.density or now == before:
        return
    if wage.density == PER_TICK:
        agent.reward += wage.delta * (now - before)
    elif wage.density == ACCUMULATED:
        agent.reward += (wage.initial + wage.delta * (before + 1 + now) / 2) * (now - before)
    elif agent.ending:
        agent.reward += wage.initial + wage.delta * now
