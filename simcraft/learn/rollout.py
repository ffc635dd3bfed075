"""Steps in a same-step vector environment, kept as tensors for any learner. Nothing here waits for a GPU."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from simcraft.arrays import keep_freed_memory
from simcraft.learn.checkpoints import MisfitError, fill
from simcraft.learn.learner import Source
from simcraft.learn.network import Network

LONGEST_TRAIL, MOST_TRAIL_NUMBERS = 1 << 14, 1 << 25


class Rollout(Source):
    """The environment gives rows. Its worlds are on the network's device, or else on the CPU.

    A seed and its actions fix an episode, so a checkpoint holds those, and nothing of the worlds themselves.
    """

    def __init__(self, envs: Any, network: Network, horizon: int) -> None:
        keep_freed_memory()
        self.envs, self.device = envs, network.scale.device
        worlds, space = envs.num_envs, network.action_space

        def zeros(kind: torch.dtype, *shape: int) -> Tensor:
            return torch.zeros(shape, dtype=kind, device=self.device)

        self.observations = zeros(network.row_type, horizon + 1, worlds, network.row_length)
        self.actions = zeros(getattr(torch, np.dtype(space.dtype).name), horizon, worlds, *space.shape or ())
        self.rewards = zeros(torch.float32, horizon, worlds)
        self.over, self.success = zeros(torch.bool, 2, horizon, worlds)
        self.steps = horizon * worlds
        self.ended = zeros(torch.float32, 4, worlds)
        """In each world, the episodes that the last rollout ended, and their successes, returns and steps."""
        self.onlooker: Callable[[], object] = lambda: None
        """Called before each step that is retraced, for a scripted agent that must have seen it."""
        self._unfinished = zeros(torch.float32, 2, worlds)
        length = max(min(MOST_TRAIL_NUMBERS // self.actions[0].numel(), LONGEST_TRAIL), horizon)
        kind = torch.float32 if space.shape else torch.int16
        self._trail = torch.empty(length, *self.actions.shape[1:], dtype=kind, device=self.device)
        self._rows = torch.arange(horizon, device=self.device)

    def start(self, seed: int | list[int]) -> None:
        self.observations[-1].copy_(torch.as_tensor(self.envs.reset(seed=seed)[0]))
        self._unfinished.zero_()

    def __iter__(self) -> Iterator[int]:
        """Each step of the next rollout, which the learner must `take`."""
        self.observations[0] = self.observations[-1]
        yield from range(len(self.actions))
        self._trail[self._rows] = self.actions.to(self._trail.dtype)
        self._rows.add_(len(self._rows)).remainder_(len(self._trail))
        self._count_episodes()

    def take(self, step: int, actions: Tensor) -> tuple[Tensor, dict[str, Any]]:
        """Gives which worlds timed out, where they lie, and the step's info."""
        self.actions[step].copy_(actions)
        *results, info = self._step(self.actions[step])
        observations, rewards, terminated, truncated = map(torch.as_tensor, results)
        self.observations[step + 1].copy_(observations)
        self.rewards[step].copy_(rewards)
        self.over[step].copy_(terminated | truncated)
        self.success[step].copy_(torch.as_tensor(info["final_info"]["success"]))
        return truncated, info

    def _step(self, actions: Tensor) -> Any:
        return self.envs.step(actions if self.device.type == "cuda" else actions.cpu().numpy())

    def _count_episodes(self) -> None:
        """An episode counts when it ends, whole. Where all last as long, most rollouts end none."""
        over = self.over.float()
        left_open = over.flip(0).cumsum(0).flip(0) == 0
        paid = torch.stack([self.rewards, torch.ones_like(over)])
        so_far = self._unfinished + paid.sum(1)
        self._unfinished.mul_(left_open[0]).add_((paid * left_open).sum(1))
        torch.stack([over.sum(0), self.success.float().sum(0), *(so_far - self._unfinished)], out=self.ended)

    def check(self) -> None:
        self.envs.synchronize()

    def trail(self) -> dict[str, Tensor]:
        """An episode that has outlasted the trail will start again."""
        unfinished = self._unfinished * (self._unfinished[1] <= len(self._trail))
        rows, played = self._last_steps(unfinished[1])
        seeds = torch.from_numpy(self.envs.batch.device.get(self.envs.batch.seeds).view(np.int64))
        return {"seeds": seeds, "unfinished": unfinished, "actions": self._trail[rows][played]}

    def retrace(self, trail: Mapping[str, Tensor]) -> None:
        """Each world starts its episode so many steps from the end that all arrive together."""
        fill({"unfinished": self._unfinished, "seeds": (seeds := torch.arange(self.envs.num_envs))}, trail)
        ages = self._unfinished[1].cpu().numpy()
        if not 0 <= ages.min() <= ages.max() <= len(self._trail):
            raise MisfitError("its episodes are longer than any that is kept")
        rows, played = self._last_steps(self._unfinished[1])
        actions = torch.zeros_like(self._trail[rows])
        fill({"actions": (stored := actions[played])}, trail)
        actions[played] = stored
        self._trail[rows] = actions
        given, observations = seeds.tolist(), self.observations[-1]
        for age in range(len(rows), -1, -1):
            if (starting := ages == age).any():
                observations, _ = self.envs.reset(seed=given, options={"reset_mask": starting})
            if age:
                self.onlooker()
                observations, *_ = self._step(actions[-age].to(self.actions.dtype))
        self.observations[-1].copy_(torch.as_tensor(observations))

    def _last_steps(self, ages: Tensor) -> tuple[Tensor, Tensor]:
        """The trail's rows since the oldest episode began, and which worlds' episodes had begun by each."""
        back = torch.arange(int(ages.max().cpu()), 0, -1, device=self.device)
        return (self._rows[0] - back) % len(self._trail), back[:, None] <= ages
