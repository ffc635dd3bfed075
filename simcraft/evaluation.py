"""Scoring an agent on levels that training never draws."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcraft.arrays import shaped
from simcraft.batch import Batch
from simcraft.kernels import EVALUATION_SEEDS
from simcraft.learn.sizing import pictures_at_once
from simcraft.rows import unpacked
from simcraft.tasks.task import Task
from simcraft_sim.compiled.records import Table
from simcraft_sim.errors import InputError, MissionError
from simcraft_sim.mission.approximations import name_approximations
from simcraft_sim.mission.decorators import variants_of
from simcraft_sim.mission.level import levels_of
from simcraft_sim.mission.reader import read_mission

Agent = str | Callable[[Any], Any]
"""A policy over a batch of observations, or "random", or the name of one of the task's planners."""

WORLDS_AT_ONCE = 2048
MAX_EPISODES = 10_000_000
SEED_SPACING = 1 << 32
EPISODE = np.dtype([("success", bool), ("timeout", bool), ("return", np.float64), ("steps", np.int64)])


def episode_with(figures: Iterable[str]) -> np.dtype[np.void]:
    """An episode's scores, followed by a task's own figures."""
    return np.dtype([*EPISODE.descr, *((name, np.float64) for name in figures)])


def figures_in(episodes: NDArray[np.void]) -> tuple[str, ...]:
    return (episodes.dtype.names or ())[len(EPISODE.descr) :]


def first_seed(seed: int) -> int:
    if not 0 <= seed < EVALUATION_SEEDS // SEED_SPACING:
        raise InputError(f"the seed must be from 0 to {EVALUATION_SEEDS // SEED_SPACING - 1}, not {seed}")
    return EVALUATION_SEEDS + int(seed) * SEED_SPACING


def check_count(count: int) -> int:
    if not 1 <= count <= MAX_EPISODES:
        raise InputError(f"the number of episodes must be from 1 to {MAX_EPISODES:,}, not {count}")
    return count


def worlds_at_once(task: Task[Any]) -> int:
    return task.capacity.at_most(min(WORLDS_AT_ONCE, pictures_at_once(task)))


def actor_of(policy: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """What plays one episode, or one batch of them: the policy itself, unless it makes actors with their own memory."""
    return policy.new_actor() if hasattr(policy, "new_actor") else policy


def play(batch: Batch, agent: Agent, seed: int | Sequence[int]) -> Iterator[NDArray[np.bool_]]:
    """Play one episode in each world. After the reset and after each step, yields the worlds that took part."""
    random = np.random.default_rng(seed[0] if isinstance(seed, Sequence) else seed)
    if agent == "random":
        agent = lambda _: batch.task.random_actions(random, batch.count)  # noqa: E731
    policy = batch.planner(agent) if isinstance(agent, str) else actor_of(agent)
    batch.reset(seed)
    observations = unpacked(batch.task.observation_space, batch.observations)
    playing = np.ones(batch.count, bool)
    yield ~playing
    while playing.any():
        actions = policy(observations)
        batch.actions[:] = shaped(actions, batch.actions.shape) if batch.task.continuous else actions
        batch.step()
        yield playing
        playing = playing & ~(batch.terminated | batch.truncated)


def episodes_of(task: Task[Any], agent: Agent, count: int, first: int, levels: Table | None = None) -> NDArray[np.void]:
    return episodes_on(task, agent, range(first, first + check_count(count)), levels)


def episodes_on(task: Task[Any], agent: Agent, seeds: Sequence[int], levels: Table | None = None) -> NDArray[np.void]:
    episodes, worlds = np.zeros(len(seeds), episode_with(task.figures)), worlds_at_once(task)
    for start in range(0, len(seeds), worlds):
        part = episodes[start : start + worlds]
        batch = Batch(task, len(part), levels=levels)
        for playing in play(batch, agent, seeds[start : start + worlds]):
            part["return"] += batch.rewards * playing
            part["steps"] += playing
        part["success"], part["timeout"] = batch.success, batch.truncated & ~batch.success
        for name, values in batch.figures().items():
            part[name] = values
    return episodes


def summary(episodes: NDArray[np.void]) -> dict[str, Any]:
    return {
        "episodes": len(episodes),
        "success_rate": float(episodes["success"].mean()),
        "death_rate": float((~episodes["success"] & ~episodes["timeout"]).mean()),
        "timeout_rate": float(episodes["timeout"].mean()),
        "mean_return": float(episodes["return"].mean()),
        "mean_steps": float(episodes["steps"].mean()),
        **{f"mean_{name}": float(episodes[name].mean()) for name in figures_in(episodes)},
    }


def evaluate(task: Task[Any], agent: Agent, episodes: int = 1000, seed: int = 0) -> dict[str, Any]:
    return summary(episodes_of(task, agent, episodes, first_seed(seed)))


def evaluate_training_levels(task: Task[Any], agent: Agent, episodes: int = 1000) -> dict[str, Any]:
    """With the option `levels`, the gap between this and `evaluate` is the policy's overfitting."""
    return summary(episodes_of(task, agent, episodes, 0))


def evaluate_missions(
    task: Task[Any], agent: Agent, paths: Sequence[Path], episodes: int = 100, seed: int = 0
) -> dict[str, Any]:
    """Play each file's level this many times, under the task's own handlers."""
    levels = [level_in(path, task) for path in paths]
    results = [episodes_of(fitted, agent, episodes, first_seed(seed), level) for fitted, level in levels]
    files = [{"path": str(path), **summary(result)} for path, result in zip(paths, results, strict=True)]
    return summary(np.concatenate(results)) | {"files": files}


def level_in(path: Path, task: Task[Any]) -> tuple[Task[Any], Table]:
    """The level that a file draws, and the task sized to play it."""
    mission = read_mission(path, handlers=False)
    try:
        task, level = task.fitted_to(mission), levels_of(variants_of(mission), set_up=True)
        batch = Batch(task, 1, levels=level)
        batch.reset(0)
        task.check_start(batch.backend.senses[0])
    except MissionError as error:
        raise MissionError(f"{path}: {error}") from None
    name_approximations(mission)
    return task, level
