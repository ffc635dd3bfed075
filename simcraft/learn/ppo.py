"""Proximal policy optimisation, and its rollouts in a same-step vector environment. Neither waits for a GPU."""

import threading
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from torch import Tensor

from simcraft.arrays import keep_freed_memory
from simcraft.learn.adam import Adam
from simcraft.learn.policy import Network
from simcraft.learn.settings import PPOSettings


def advantages_of(
    rewards: Tensor, values: Tensor, over: Tensor, bootstraps: Tensor, discount: float, decay: float
) -> Tensor:
    """Generalised advantage estimates. All are shaped (steps, worlds) or (steps,), and `values` has one step more.

    Where an episode is over, the next value belongs to another episode. `bootstraps` stands in for it: the value
    of the final observation after a time-out, and zero otherwise.
    """
    going = discount * ~over
    advantages = rewards + going * values[1:] + discount * bootstraps - values[:-1]
    for step in reversed(range(len(rewards) - 1)):
        advantages[step].addcmul_(going[step], advantages[step + 1], value=decay)
    return advantages


class Learner(ABC):
    """PPO's updates. Where the steps come from is left to a subclass. An `anchor` is a policy to stay close to."""

    steps: int
    """How many the last iteration took."""
    dropped = 0
    """Episodes that were lost with their game."""

    def __init__(self, network: Network, settings: PPOSettings, anchor: Network | None = None) -> None:
        self.network, self.settings, self.anchor = network, settings, anchor
        self.device = network.scale.device
        self.random = torch.Generator(self.device)
        self.optimiser = Adam(network, settings.max_grad_norm)

    @abstractmethod
    def start(self, seed: int) -> None: ...

    @abstractmethod
    def iterate(self, remaining: float, stop: threading.Event | None = None) -> Tensor:
        """One rollout and update, with this share of the budget left. Gives the episodes, successes and reward."""

    @abstractmethod
    def check(self) -> None:
        """Raise if the steps cannot go on."""

    def close(self) -> None:  # noqa: B027 (the simulator has nothing to stop)
        """Abandon the episodes that are under way."""

    def descend(
        self,
        observations: Tensor,
        actions: Tensor,
        before: Tensor,
        advantages: Tensor,
        values: Tensor,
        remaining: float,
    ) -> None:
        """Each tensor has a row for each step. `before` is the log-probability with which its action was taken."""
        settings, returns = self.settings, advantages + values
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)
        samples = observations, actions, before, advantages, returns
        for _ in range(settings.epochs):
            order = torch.randperm(len(actions), generator=self.random, device=self.device)
            for rows in order.split(settings.minibatch):
                loss = self.loss(*(sample.index_select(0, rows) for sample in samples), remaining=remaining)
                self.optimiser.descend(loss, settings.learning_rate * remaining)

    def loss(
        self,
        observations: Tensor,
        actions: Tensor,
        before: Tensor,
        advantages: Tensor,
        returns: Tensor,
        *,
        remaining: float,
    ) -> Tensor:
        settings = self.settings
        distribution, values = self.network(observations)
        ratios = (distribution.log_probability(actions) - before).exp()
        gain = torch.minimum(ratios * advantages, ratios.clamp(1 - settings.clip, 1 + settings.clip) * advantages)
        entropy = distribution.entropy()
        value_error = torch.nn.functional.mse_loss(values, returns)
        loss: Tensor = settings.value_weight * value_error - gain.mean() - settings.entropy_weight * remaining * entropy
        if self.anchor:
            with torch.no_grad():
                anchored, _ = self.anchor(observations)
            # From the new policy's side, the divergence would forbid every action that the old one never took.
            loss = loss + settings.anchor_weight * distribution.divergence_from(anchored)
        return loss

    def state(self) -> dict[str, Tensor]:
        """The tensors that a checkpoint holds. Copying into them restores it."""
        anchor = self.anchor.state_dict(prefix="anchor.") if self.anchor else {}
        return {**self.network.state_dict(prefix="network."), **anchor, **self.optimiser.state()}


class PPO(Learner):
    def __init__(self, envs: VectorEnv[Any, Any, Any], network: Network, settings: PPOSettings) -> None:
        super().__init__(network, settings)
        self.envs, device = envs, self.device
        keep_freed_memory()

        steps, worlds = settings.horizon, envs.num_envs

        def rows_in(space: Any, count: int) -> Tensor:
            dtype = getattr(torch, np.dtype(space.dtype).name)
            return torch.zeros(count, worlds, *space.shape, dtype=dtype, device=device)

        self.observations = rows_in(network.observation_space, steps + 1)
        self.values = torch.zeros(steps + 1, worlds, device=device)
        self.actions = rows_in(network.action_space, steps)
        self.log_probabilities, self.rewards, self.bootstraps = torch.zeros(3, steps, worlds, device=device)
        self.over, self.success = torch.zeros(2, steps, worlds, dtype=torch.bool, device=device)
        self.steps = steps * worlds

    def start(self, seed: int) -> None:
        self.random.manual_seed(seed)
        self.observations[-1] = torch.as_tensor(self.envs.reset(seed=seed)[0])

    def iterate(self, remaining: float, stop: threading.Event | None = None) -> Tensor:
        self.roll_out()
        self.update(remaining)
        return torch.stack([self.over.sum(), self.success.sum(), self.rewards.sum()])

    def check(self) -> None:
        getattr(self.envs, "synchronize", lambda: None)()

    @torch.no_grad()
    def roll_out(self) -> None:
        on_host = self.device.type == "cpu"
        self.observations[0] = self.observations[-1]
        self.bootstraps.zero_()
        for step, actions in enumerate(self.actions):
            distribution, self.values[step] = self.network(self.observations[step])
            actions.copy_(distribution.sample(self.random))
            self.log_probabilities[step] = distribution.log_probability(actions)

            *results, info = self.envs.step(actions.numpy() if on_host else actions)
            self.observations[step + 1], self.rewards[step], terminated, truncated = map(torch.as_tensor, results)
            torch.logical_or(terminated, truncated, out=self.over[step])
            self.success[step] = torch.as_tensor(info["final_info"]["success"])
            # Finding the few time-outs would make the host wait for a GPU, so there every world is valued.
            if not on_host or truncated.any():
                rows = truncated if on_host else slice(None)
                _, last_values = self.network(torch.as_tensor(info["final_obs"])[rows])
                self.bootstraps[step, rows] = last_values * truncated[rows]
        _, self.values[-1] = self.network(self.observations[-1])

    def update(self, remaining: float) -> None:
        settings = self.settings
        rewards = self.rewards * settings.reward_scale
        advantages = advantages_of(
            rewards, self.values, self.over, self.bootstraps, settings.discount, settings.gae_lambda
        )
        samples = self.observations[:-1], self.actions, self.log_probabilities, advantages, self.values[:-1]
        observations, actions, before, advantages, values = (sample.flatten(0, 1) for sample in samples)
        self.descend(observations, actions, before, advantages, values, remaining)
