"""Steps a second through the Gymnasium interfaces, with random actions, lag, observations and resets."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

from simcraft.arrays import arrays_for
from simcraft.tasks import MISSION, NAMED

ANY_TASK = NAMED[MISSION].gym_id  # ids differ only in their keyword `task`
WINDOWS = 3
WARM_UP_STEPS = 100  # so that worlds are spread over their episodes, and fires have spread


def rate(advance: Callable[[], int], seconds: float) -> float:
    """The median over a few windows of wall time. `advance` says how many steps it made."""
    rates = []
    for _ in range(WINDOWS):
        steps, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < seconds / WINDOWS or not steps:
            steps += advance()
        rates.append(steps / elapsed)
    return statistics.median(rates)


def single_rate(task: str, seconds: float, /, **options: Any) -> float:
    env = gymnasium.make(ANY_TASK, task=task, **options)
    env.reset(seed=0)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(1000)]

    def advance() -> int:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return len(actions)

    return rate(advance, seconds)


def vector_rate(task: str, worlds: int, seconds: float, device: str = "cpu", /, **options: Any) -> float:
    """In same-step mode, so that every step counted is a move and resets come on top."""
    envs: Any = gymnasium.make_vec(ANY_TASK, worlds, task=task, autoreset_mode="SameStep", device=device, **options)
    envs.reset(seed=0)
    random = np.random.default_rng(0)
    actions = arrays_for(device).convert(envs.task.random_actions(random, WARM_UP_STEPS, worlds))

    def advance() -> int:
        for row in actions:
            envs.step(row)
        envs.synchronize()
        return len(actions) * worlds

    advance()
    return rate(advance, seconds)
