"""Pretraining on demonstrations. It is PPO, but for a policy that gains by copying their actions."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from simcraft.learn.distributions import Distribution
from simcraft.learn.episodes import end_to_end
from simcraft.learn.game_ppo import EpisodePPO
from simcraft.learn.network import Network
from simcraft.learn.ppo import PPO, Proximal
from simcraft.learn.settings import PPOSettings

PASSES, FEWEST_UPDATES = 8, 200  # over stored episodes, which more would only learn by heart


class Imitation(Proximal):
    def gain(self, distribution: Distribution, actions: Tensor, before: Tensor, advantages: Tensor) -> Tensor:
        return distribution.log_probability(actions).mean()


class FromExpert(Imitation, PPO):
    """The expert says what it would do at every step. The policy's own action is taken ever more often.

    So the policy is also shown the way back from its own mistakes, as in DAgger. The worlds are on the CPU.
    """

    def __init__(self, envs: Any, network: Network, settings: PPOSettings) -> None:
        super().__init__(envs, network, settings)
        self._expert = envs.batch.planner("expert")
        self.source.onlooker = lambda: self._expert(None)
        self.examples, self._lead = torch.zeros_like(self.source.actions), 1.0

    def iterate(self, remaining: float, stop: threading.Event | None = None) -> Tensor:
        self._lead = remaining
        return super().iterate(remaining)

    def choose(self, step: int, distribution: Distribution) -> Tensor:
        shown, own = self.examples[step].copy_(torch.from_numpy(self._expert(None))), distribution.sample(self.random)
        led = torch.rand(len(own), *[1] * (own.ndim - 1), generator=self.random) < self._lead
        return shown.where(led.to(self.device), own)


class FromEpisodes(Imitation, EpisodePPO):
    def __init__(self, episodes: Sequence[Any], network: Network, settings: PPOSettings) -> None:
        super().__init__(network, settings)
        self._episodes, self._lengths = episodes, np.array([len(each.actions) for each in episodes])
        steps = int(self._lengths.sum())
        self._at_once = min(settings.worlds * settings.horizon, steps)
        self.iterations = max(
            PASSES * steps // self._at_once, FEWEST_UPDATES // -(-self._at_once // settings.minibatch)
        )

    def iterate(self, remaining: float, stop: threading.Event | None = None) -> Tensor:
        order = torch.randperm(len(self._episodes), generator=self.random, device=self.random.device).cpu().numpy()
        chosen = order[: 1 + np.searchsorted(self._lengths[order].cumsum(), self._at_once)]
        episodes = end_to_end([self._episodes[index] for index in chosen], self.device)
        self.update(episodes, torch.zeros_like(episodes.rewards), remaining)
        return torch.zeros(4, device=self.device)
