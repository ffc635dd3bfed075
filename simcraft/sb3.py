"""Stable-Baselines3's interface to a batch."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict
from gymnasium.vector import AutoresetMode

from simcraft.envs import METADATA, check_reset_options
from simcraft_sim.errors import InputError

try:
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn
except ModuleNotFoundError as error:
    error.add_note('simcraft.sb3 needs Stable-Baselines3; run pip install ".[sb3]" in the SimCraft folder')
    raise


class BatchVecEnv(VecEnv):
    """One compiled batch, which acts as Stable-Baselines3's `make_vec_env` of that id would, monitors included.

    Other keywords are those of `gymnasium.make_vec`: the task's `preset` and options, `render_mode`, `threads`
    and `malmo`.
    """

    def __init__(self, env_id: str, n_envs: int = 1, seed: int | None = None, **keywords: Any) -> None:
        if fixed := keywords.keys() & {"autoreset_mode", "copy", "device", "num_envs", "vectorization_mode"}:
            raise InputError(f"BatchVecEnv sets {min(fixed)} itself; it plays n_envs worlds on the CPU, as SB3 expects")
        envs: Any = gymnasium.make_vec(env_id, n_envs, autoreset_mode=AutoresetMode.SAME_STEP, copy=False, **keywords)
        self.worlds, self.task, self.spec = envs, envs.task, envs.spec
        self._attributes: dict[tuple[str, int], Any] = {}
        self._returns, self._lengths = np.zeros(n_envs), np.zeros(n_envs, np.int64)
        self._started = time.time()
        super().__init__(envs.num_envs, _widened_space(envs.single_observation_space), envs.single_action_space)
        self.metadata = dict(METADATA)
        if seed is not None:
            self.seed(seed)

    def reset(self) -> Any:
        seeds, options = self._seeds, self._options
        self._reset_seeds()
        self._reset_options()
        for each in options:
            check_reset_options(each)
        return _widened(self._restart(np.ones(self.num_envs, bool), seeds))

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.worlds.step(self._actions)
        self._returns += rewards
        self._lengths += 1
        # Wrappers write into these, so no two worlds or steps may share one.
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": False} for _ in range(self.num_envs)]
        dones = terminated | truncated
        if len(ended := dones.nonzero()[0]):
            seconds = round(time.time() - self._started, 6)
            columns = truncated, info["final_info"]["success"], self._returns, self._lengths
            for world, last, timeout, success, total, length in zip(
                ended.tolist(),
                _each(_widened(info["final_obs"], ended)),
                *(column[ended].tolist() for column in columns),
                strict=True,
            ):
                infos[world] = {
                    "TimeLimit.truncated": timeout,
                    "terminal_observation": last,
                    "success": success,
                    "is_success": success,
                    "episode": {"r": total, "l": length, "t": seconds},
                }
            self._returns[ended] = self._lengths[ended] = 0
        _add_games(infos, info)
        return _widened(observations), rewards.copy(), dones, infos

    def close(self) -> None:
        self.worlds.close()

    def get_images(self) -> Sequence[Any]:
        return self.env_method("render") if self.render_mode == "rgb_array" else [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        name = f"single_{attr_name}" if attr_name in ("observation_space", "action_space") else attr_name
        return [
            self._attributes[attr_name, world] if (attr_name, world) in self._attributes else getattr(self.worlds, name)
            for world in self._chosen(indices)
        ]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if attr_name in vars(self.task.options):
            raise InputError(f"a batch's {attr_name} cannot change; make another, and give it to the model's set_env")
        self._attributes |= {(attr_name, world): value for world in self._chosen(indices)}

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **keywords: Any) -> list[Any]:
        worlds = self._chosen(indices)
        if method_name == "get_wrapper_attr":
            return self.get_attr(*args, indices=worlds)  # type: ignore[misc]
        if method_name == "render":
            frames = self.worlds.render()
            return [frames and frames[world] for world in worlds]
        if method_name == "reset":
            check_reset_options(keywords.get("options"))
            views = self._restart(np.isin(range(self.num_envs), worlds), [keywords.get("seed")] * self.num_envs)
            return list(zip(_each(_widened(views, worlds)), (self.reset_infos[each] for each in worlds), strict=True))
        raise AttributeError(
            f"a world of a batch has no method {method_name!r}; it has reset, render, get_wrapper_attr"
        )

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        """`evaluate_policy` trusts the episodes' statistics only if they are a Monitor's."""
        return [issubclass(Monitor, wrapper_class) for _ in self._chosen(indices)]

    def _chosen(self, indices: VecEnvIndices) -> list[int]:
        return [range(self.num_envs)[index] for index in self._get_indices(indices)]

    def _restart(self, mask: Any, seeds: Sequence[int | None]) -> Any:
        views, info = self.worlds.reset(seed=seeds, options={"reset_mask": mask})
        self._returns[mask] = self._lengths[mask] = 0
        _add_games(self.reset_infos, info)
        return views


def _widened_space(space: Any) -> Any:
    """SB3 stores observations in their space's type, so it would cut VecNormalize's results down to bytes.

    It allows for that only in pictures.
    """
    if isinstance(space, Dict):
        return Dict({name: _widened_space(part) for name, part in space.items()})
    return space if len(space.shape) > 1 else Box(space.low.astype(np.float32), space.high.astype(np.float32))


def _widened(views: Any, worlds: Any = slice(None)) -> Any:
    """A copy of these worlds' observations, as members of that space."""
    if isinstance(views, dict):
        return {name: _widened(part, worlds) for name, part in views.items()}
    return views[worlds].copy() if views.ndim > 2 else views[worlds].astype(np.float32)


def _each(observations: Any) -> Any:
    if isinstance(observations, dict):
        return [dict(zip(observations, parts, strict=True)) for parts in zip(*observations.values(), strict=True)]
    return observations


def _add_games(infos: list[dict[str, Any]], info: dict[str, Any]) -> None:
    for name in info.keys() & {"ticks", "dropped", "stand_in"}:
        for each, value in zip(infos, info[name].tolist(), strict=True):
            each[name] = value
