"""The simulator's two kernels: starting a mission, and running its ticks."""

import numpy as np

from simcraft_sim.backend import RUNNING, Commands, Senses
from simcraft_sim.compiled.instructions import prefetch
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import Array
from simcraft_sim.errors import Fault
from simcraft_sim.malmo.catching import check_catches
from simcraft_sim.malmo.clocks import pay_for_time, start_clock, world_time
from simcraft_sim.malmo.commands import next_command_due, run_commands, send
from simcraft_sim.malmo.continuous import press_keys, release_controls, turn_head
from simcraft_sim.malmo.drawing import draw_level, set_up, start_of
from simcraft_sim.malmo.endings import check_ending, forget_endings
from simcraft_sim.malmo.markers import check_markers
from simcraft_sim.malmo.observations import report
from simcraft_sim.malmo.placements import after_use, before_use
from simcraft_sim.malmo.prices import forget_tallies, pay_for_deeds
from simcraft_sim.malmo.randomising import randomise
from simcraft_sim.malmo.readings import pass_subgoals
from simcraft_sim.malmo.sighting import report_view
from simcraft_sim.malmo.state import Agent, Handlers
from simcraft_sim.malmo.timing import plan_step, shown_at
from simcraft_sim.malmo.touching import check_touches, forget_touches
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.calming import calm_pools
from simcraft_sim.minecraft.cells import FIRE_DUE, prefetch_surroundings
from simcraft_sim.minecraft.fire import update_fire
from simcraft_sim.minecraft.health import revive, upkeep
from simcraft_sim.minecraft.living import next_lively_tick, tick_entities, update_other_block, work_hand
from simcraft_sim.minecraft.movement import move_player, place_player
from simcraft_sim.minecraft.starting import clear_world
from simcraft_sim.minecraft.state import FOREVER, Terrain, World
from simcraft_sim.minecraft.updates import take_next
from simcraft_sim.mission.level import Level

HOT_BYTES = 1408  # a small world's header, window and first updates


@inline_rule
def tick(world: World, terrain: Terrain, player: Player, handlers: Handlers, agent: Agent, until: int) -> None:
    """Run the next tick on which anything but a distant block changes, or else tick `until`."""
    start = world.tick
    busy = agent.steering | agent.cooling | (agent.fired != 0) | player.stirred | (not player.resting)
    until = start + 1 if busy else min(until, start + 1 + player.quiet, max(next_lively_tick(world), start + 1))
    world.tick += 1

    if agent.steering:
        turn_head(player, handlers, agent, world.tick + 0)
        press_keys(player, agent)
    before_use(world, handlers, agent)
    work_hand(world, terrain, player, bool(handlers.late_stats))
    after_use(world, terrain, handlers, agent)
    if not player.resting:
        move_player(world, terrain, player)

    while world.next_due <= until:
        world.tick = max(world.tick, world.next_due)
        place, flag, still_due = take_next(world)
        if flag == FIRE_DUE:
            update_fire(world, terrain, place, still_due)
        else:
            update_other_block(world, terrain, place, flag)
        if player.stirred or next_lively_tick(world) <= world.tick:
            until = world.tick
    world.tick = until
    tick_entities(world, terrain, player)
    pay_for_deeds(world, handlers, agent)
    check_catches(world, terrain, player, handlers, agent, True)
    idle = not (busy | player.stirred) and player.quiet == FOREVER and not agent.touch_reward
    if idle and until < handlers.time_limit:
        return
    skipped = until - start - 1

    upkeep(world, terrain, player, skipped)

    agent.reward += float(np.float64(agent.touch_reward)) * skipped
    if player.stirred or agent.cooling:
        check_touches(world, terrain, player, handlers, agent, True)
        if handlers.watches_place:
            check_markers(player, handlers, agent, True)
            pass_subgoals(world, player, handlers, agent)
    else:
        agent.reward += agent.touch_reward
    check_ending(world, player, handlers, agent)
    player.stirred = False


@inline_rule
def step(
    index: int,
    worlds: Array[World],
    terrains: Array[Terrain],
    agents: Array[Agent],
    handler_table: Array[Handlers],
    all_senses: Array[Senses],
    faults: Array[int],
    all_commands: Array[Commands],
    chosen: Array[bool],
) -> bool:
    if not chosen[index]:
        return False
    following, last = int(np.int64(index)) + 1, len(worlds) - 1
    prefetch(worlds[min(following + 1, last)], 0, HOT_BYTES)
    prefetch_surroundings(worlds[min(following, last)], terrains[0])
    prefetch(all_senses[min(following, last)], 0, 256)
    world, agent, senses = worlds[index], agents[index], all_senses[index]
    if not agent.started:
        faults[index] = Fault.NOT_RESET.value
        return True
    terrain, handlers = terrains[0], handler_table[np.uintp(agent.handlers)]
    player, start = world.player, world.tick

    due, end = plan_step(handlers.pace, agent, start + 0)
    waiting = start < handlers.head_start and agent.ending == RUNNING
    end = handlers.head_start + 0 if waiting else end
    shown = shown_at(handlers, agent, end)
    if agent.ending == RUNNING and send(world, agent, all_commands[index], due) & handlers.discrete_verbs:
        while shown <= due:
            end += 1
            shown = shown_at(handlers, agent, end)
    seen = end  # the tick of the step's last observation, and `shown` is that of the stats in it
    if end >= handlers.time_limit:
        end, seen = handlers.time_limit + 0, handlers.time_limit - 1
        shown = shown_at(handlers, agent, seen)

    while agent.ending == RUNNING:
        if world.tick == shown:
            report(world, terrain, player, handlers, agent, senses)
        if world.tick == seen:
            report_view(world, terrain, player, handlers, agent, senses)
        if world.tick == end:
            break
        if next_command_due(agent) <= world.tick:
            run_commands(world, terrain, player, handlers, agent)
        until = min(shown if shown > world.tick else seen if seen > world.tick else end, next_command_due(agent))
        tick(world, terrain, player, handlers, agent, until)
    pay_for_time(world, handlers, agent, start + 0)
    return _finish(index, world, agent, senses, faults, world.tick - start, waiting)


@inline_rule
def reset(
    index: int,
    worlds: Array[World],
    terrains: Array[Terrain],
    agents: Array[Agent],
    handler_table: Array[Handlers],
    all_senses: Array[Senses],
    faults: Array[int],
    levels: Array[Level],
    choices: Array[int],
    seeds: Array[np.uint64],
    started: Array[bool],
) -> bool:
    started[index] = False
    if choices[index] < 0:
        return False
    if choices[index] >= len(levels) or not 0 <= levels[choices[index]].handlers < len(handler_table):
        faults[index] = Fault.BAD_LEVEL.value
        return True
    world, agent, senses = worlds[index], agents[index], all_senses[index]
    player, level = world.player, levels[choices[index]]
    terrain, handlers, agent.handlers = terrains[0], handler_table[level.handlers], level.handlers

    if not level.continues:
        randomise(world, agent, handlers.ranges, seeds[index])
        last_time = world_time(world, handlers)
        clear_world(world, terrain, seeds[index])
        start_clock(world, handlers, last_time)
    draw_level(world, terrain, level)
    calm_pools(world, terrain)
    if level.continues:
        return _note_fault(index, world, faults)
    x, y, z = start_of(world, terrain, level)
    place_player(world, terrain, player, x, y, z)
    player.yaw, player.pitch, player.mode = level.yaw, level.pitch, handlers.mode
    revive(world, terrain, player)
    set_up(world, terrain, player, handlers, level)

    agent.started, agent.reward, agent.waiting_count, agent.seen_changes, agent.seen_inventory = True, 0.0, 0, -1, -1
    release_controls(agent)
    forget_touches(agent)
    forget_endings(agent)
    forget_tallies(agent)
    agent.subgoal = agent.fuel = agent.benches_placed = 0
    pay_for_time(world, handlers, agent, -1)
    report(world, terrain, player, handlers, agent, senses)
    report_view(world, terrain, player, handlers, agent, senses)
    started[index] = True
    return _finish(index, world, agent, senses, faults, 0, True)


@inline_rule
def _finish(
    index: int, world: World, agent: Agent, senses: Senses, faults: Array[int], ticks: int, first: bool
) -> bool:
    """What was paid before the `first` observation is left for the first step."""
    senses.reward, agent.reward = (0.0, agent.reward) if first else (agent.reward, 0.0)
    senses.ticks, senses.ending = 0 if first else ticks, agent.ending
    senses.descriptions = agent.descriptions if agent.ending else np.uint64(0)
    return _note_fault(index, world, faults)


@inline_rule
def _note_fault(index: int, world: World, faults: Array[int]) -> bool:
    if world.fault:
        faults[index] = world.fault  # kept apart, so that a reset cannot hide it from the host
    return world.fault != 0
