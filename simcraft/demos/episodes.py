"""An episode as a demonstration, and an agent's episodes played in a batch."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcraft.batch import Batch
from simcraft.evaluation import Agent, check_count, episode_with, first_seed, play, worlds_at_once
from simcraft.kernels import EVALUATION_SEEDS
from simcraft.rows import parts_of
from simcraft.tasks.task import Task

BYTES_A_STEP = 1 << 17  # of the observations of all worlds that play at once, since they are kept

note = logging.getLogger("simcraft").warning


class Demonstration(NamedTuple):
    observations: NDArray[Any]
    """Rows, as in `Batch.observations`. They start with the reset's, so there is one more than the steps."""
    actions: NDArray[Any]
    rewards: NDArray[np.float32]
    success: bool
    timeout: bool
    """Both are true of an episode that was to last until its time was up."""
    figures: dict[str, float]
    seed: int | None = None


def training_seeds(seed: int, played: int, count: int) -> range:
    """The next of one set, none of which is an evaluation seed."""
    first = first_seed(seed) - EVALUATION_SEEDS + played
    return range(first, first + check_count(count))


def demonstrate(task: Task[Any], agent: Agent, seeds: Sequence[int]) -> Iterator[list[Demonstration]]:
    """An episode for each seed, a batch of them at a time."""
    row = sum(part.low.nbytes for part in parts_of(task.observation_space).values())
    worlds = min(worlds_at_once(task), max(BYTES_A_STEP // row, 8))
    for start in range(0, len(seeds), worlds):
        yield _played(task, agent, seeds[start : start + worlds])


def _played(task: Task[Any], agent: Agent, seeds: Sequence[int]) -> list[Demonstration]:
    batch, steps = Batch(task, len(seeds)), list[tuple[NDArray[Any], ...]]()
    for playing in play(batch, agent, seeds):
        worlds = np.flatnonzero(playing) if steps else np.arange(batch.count)
        steps.append((worlds, batch.observations[worlds], batch.actions[worlds], batch.rewards[worlds]))

    worlds, *columns = map(np.concatenate, zip(*steps, strict=True))
    order, ends = np.argsort(worlds, kind="stable"), np.bincount(worlds).cumsum()[:-1]
    observations, actions, rewards = (np.split(column[order], ends) for column in columns)
    return [
        Demonstration(observations[at], in_space(task, actions[at][1:]), rewards[at][1:], *outcome, int(seeds[at]))
        for at, outcome in enumerate(outcomes(batch))
    ]


def outcomes(batch: Batch) -> list[tuple[bool, bool, dict[str, float]]]:
    """Each world's `success`, `timeout` and `figures`. An episode that has not ended was cut short."""
    figures = {name: values.tolist() for name, values in batch.figures().items()}
    return [
        (bool(batch.success[at]), not batch.terminated[at], {name: values[at] for name, values in figures.items()})
        for at in range(batch.count)
    ]


def in_space(task: Task[Any], actions: NDArray[Any]) -> NDArray[Any]:
    """Actions as the task takes them."""
    return (actions.clip(-1, 1) if task.continuous else actions).astype(task.action_space.dtype)


def scores_of(demonstrations: Sequence[Demonstration], task: Task[Any]) -> NDArray[np.void]:
    """As `evaluation.summary` takes them."""

    def row(each: Demonstration) -> tuple[Any, ...]:
        scores = each.success, each.timeout and not each.success, each.rewards.sum(dtype=float), len(each.rewards)
        return *scores, *(each.figures[name] for name in figures)

    figures = [name for name in task.figures if all(name in each.figures for each in demonstrations)]
    return np.array(list(map(row, demonstrations)), episode_with(figures))
