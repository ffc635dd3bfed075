"""Times SB3's PPO, given WORLDS SETTINGS ENVIRONMENT...

MiniGrid is installed only among the peers, and SimCraft only outside them, so each is imported when it is asked for.
"""

import functools
import json
import sys
from typing import Any

import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv

from benchmarks.processes import SHARED


def minigrid(worlds: int) -> VecEnv:
    import train_sb3

    return train_sb3.minigrid(worlds)


def adapter(worlds: int) -> VecEnv:
    from simcraft.sb3 import BatchVecEnv

    return BatchVecEnv("simcraft/FireMaze-v0", worlds)


class Free(VecEnv):
    """Has the adapter's spaces, but costs nothing and ends no episode, so it shows the trainer's own ceiling."""

    def __init__(self, worlds: int) -> None:
        maze = adapter(worlds)
        super().__init__(worlds, maze.observation_space, maze.action_space)
        self.result = maze.reset(), np.zeros(worlds, np.float32), np.zeros(worlds, bool), [{}] * worlds

    def reset(self) -> Any:
        return self.result[0]

    def step_wait(self) -> Any:
        return self.result

    def _nothing(self, *arguments: Any, **keywords: Any) -> Any:
        return [None]

    step_async = close = get_attr = set_attr = env_method = env_is_wrapped = _nothing


def build(environment: str, settings: dict[str, Any], worlds: int) -> Any:
    envs = {"minigrid": minigrid, "adapter": adapter, "free": Free}[environment](worlds)
    model = PPO("MlpPolicy", envs, device="cpu", seed=0, **settings)
    rollout = worlds * model.n_steps
    return lambda: model.learn(rollout, reset_num_timesteps=False), rollout, ""


if __name__ == "__main__":
    sys.path.append(str(SHARED / "peers"))
    from timing import report

    worlds, settings, *environments = sys.argv[1:]
    for environment in environments:
        report(environment, int(worlds), functools.partial(build, environment, json.loads(settings)))
