"""The kernels that turn a back end's missions into a task's episodes. They compile apart from the engine's."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from simcraft.tasks.task import FAILED, LASTED, PLAYING, SUCCEEDED, TIMED_OUT
from simcraft_sim.backend import LOST, Commands, Senses, Verb, copy_commands
from simcraft_sim.compiled.chance import NEXT_EPISODE, split
from simcraft_sim.compiled.kernels import Kernel, inline_rule
from simcraft_sim.compiled.records import I64, U64, Array, Bool, Record, items
from simcraft_sim.minecraft.state import Terrain, World
from simcraft_sim.mission.level import Level

EVALUATION_SEEDS = 1 << 63
"""Seeds from here up are for evaluation. An episode's successor stays on its side."""

_SIDE = np.uint64(EVALUATION_SEEDS)
_KEYS = sum(1 << verb for verb in (Verb.ATTACK, Verb.USE, Verb.JUMP, Verb.CROUCH))


class Schedule(Record):
    same_step: Bool
    next_step: Bool
    """The autoreset mode. With neither, a finished world waits for its reset."""
    fixed_levels: U64
    """How many levels training seeds are folded into; 0 for no limit."""
    given_levels: I64
    """How many levels were given in place of the generator's."""
    held_out: I64
    """How many of the last of those are for evaluation seeds alone."""


class Episode(Record):
    next_seed: U64
    over: Bool
    bad_action: Bool


@inline_rule
def act(
    index: int,
    episodes: Array[Episode],
    actions: Array[float],
    table: Array[Commands],
    commands: Array[Commands],
    chosen: Array[bool],
) -> bool:
    """Look up each world's commands. Says whether the action is bad."""
    episode, action = episodes[index], actions[index]
    chosen[index] = not episode.over and 0 <= action < len(table) and action == int(action)
    if not chosen[index]:
        episode.bad_action |= not episode.over
        return not episode.over
    copy_commands(table[int(action)], commands[index])
    return False


@inline_rule
def act_continuously(
    index: int,
    episodes: Array[Episode],
    actions: Array[Array[float]],
    table: Array[Commands],
    commands: Array[Commands],
    chosen: Array[bool],
) -> bool:
    """Give the table's verbs each world's arguments. Says whether the action is bad."""
    episode, action = episodes[index], actions[index]
    chosen[index] = not episode.over
    if episode.over:
        return False
    source, target = items(table[0].lines), items(commands[index].lines)
    for line in range(len(source)):
        verb, value = source[line].verb + 0, action[line]
        if value != value:  # NaN
            chosen[index], episode.bad_action = False, True
            return True
        target[line].verb = verb
        target[line].value = (1.0 if value > 0 else 0.0) if _KEYS >> verb & 1 else min(max(value, -1.0), 1.0)
    return False


@functools.cache
def judging(observe: Callable[..., None], score: Callable[..., tuple[float, int]]) -> Kernel:
    def judge(
        index: int,
        episodes: Array[Episode],
        restarts: Array[bool],
        schedules: Array[Schedule],
        settings: Array[Any],
        memories: Array[Any],
        senses: Array[Senses],
        chosen: Array[bool],
        observations: Array[Array[float]],
        rewards: Array[float],
        terminated: Array[bool],
        truncated: Array[bool],
        success: Array[bool],
    ) -> bool:
        """Score and observe a step. Says whether the world must now restart."""
        episode, schedule = episodes[index], schedules[0]
        reward, verdict = 0.0, PLAYING
        if chosen[index] and senses[index].ending & LOST:
            verdict, episode.over = TIMED_OUT, True
        elif chosen[index]:
            reward, verdict = score(settings[0], memories[index], senses[index])
            observe(settings[0], memories[index], senses[index], observations[index])
            episode.over = verdict != PLAYING
        restarts[index] = episode.over and (schedule.same_step if chosen[index] else schedule.next_step)
        rewards[index] = reward
        if chosen[index] or restarts[index] or not episode.over:
            terminated[index] = (verdict == SUCCEEDED) | (verdict == FAILED)
            truncated[index] = (verdict == TIMED_OUT) | (verdict == LASTED)
            success[index] = (verdict == SUCCEEDED) | (verdict == LASTED)
        return restarts[index]

    return inline_rule(judge)


@functools.cache
def dealing(generate: Callable[..., None]) -> Kernel:
    def deal(
        index: int,
        episodes: Array[Episode],
        restarts: Array[bool],
        schedules: Array[Schedule],
        settings: Array[Any],
        memories: Array[Any],
        levels: Array[Level],
        choices: Array[int],
        seeds: Array[np.uint64],
    ) -> bool:
        """Choose the seed and the level of each world that restarts."""
        episode, schedule = episodes[index], schedules[0]
        if not restarts[index]:
            choices[index] = -1
            return False
        seed = seeds[index] = episode.next_seed
        episode.next_seed = split(seed, NEXT_EPISODE) & ~_SIDE | seed & _SIDE
        level_seed = seed % schedule.fixed_levels if schedule.fixed_levels and seed < _SIDE else seed
        trained_on = schedule.given_levels - schedule.held_out
        if schedule.held_out and seed >= _SIDE:
            choices[index] = trained_on + int(np.int64(seed % np.uint64(schedule.held_out)))
        elif schedule.given_levels:
            choices[index] = int(level_seed % np.uint64(trained_on))
        else:
            choices[index] = index
            generate(settings[0], memories[index], levels[index], level_seed)
        return False

    return inline_rule(deal)


@functools.cache
def extending(extend: Callable[..., bool]) -> Kernel:
    def write_on(
        index: int,
        episodes: Array[Episode],
        settings: Array[Any],
        memories: Array[Any],
        senses: Array[Senses],
        levels: Array[Level],
        choices: Array[int],
    ) -> bool:
        """Choose the next part of each level that needs one."""
        needed = not episodes[index].over and extend(settings[0], memories[index], senses[index], levels[index])
        choices[index] = int(np.int64(index)) if needed else -1
        return needed

    return inline_rule(write_on)


@functools.cache
def beginning(observe: Callable[..., None]) -> Kernel:
    def begin(
        index: int,
        episodes: Array[Episode],
        restarts: Array[bool],
        settings: Array[Any],
        memories: Array[Any],
        senses: Array[Senses],
        observations: Array[Array[float]],
        final_observations: Array[Array[float]],
    ) -> bool:
        """Set the last observation aside, and make the new episode's first."""
        episode = episodes[index]
        if restarts[index]:
            last, kept = observations[index], final_observations[index]
            for place in range(len(kept)):
                kept[place] = last[place]
            observe(settings[0], memories[index], senses[index], last)
            episode.over = False
        return False

    return inline_rule(begin)


@functools.cache
def planning(planner: Callable[..., int]) -> Kernel:
    def plan(
        index: int,
        episodes: Array[Episode],
        settings: Array[Any],
        plans: Array[Any],
        worlds: Array[World],
        terrains: Array[Terrain],
        actions: Array[int],
    ) -> bool:
        if not episodes[index].over:
            actions[index] = planner(settings[0], plans[index], worlds[index], terrains[0])
        return False

    return inline_rule(plan)
