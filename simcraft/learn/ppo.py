"""Proximal policy optimisation, on any same-step vector environment. On CUDA, nothing here waits for the GPU."""

from typing import Any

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
    """Generalised advantage estimates. All are shaped (steps, worlds), and `values` has one step more.

    Where an episode is over, the next value belongs to another episode. `bootstraps` stands in for it: the value
    of the final observation after a time-out, and zero otherwise.
    """
    going = discount * ~over
    advantages = rewards + going * values[1:] + discount * bootstraps - values[:-1]
    for step in reversed(range(len(rewards) - 1)):
        advantages[step].addcmul_(going[step], advantages[step + 1], value=decay)
    return advantages


class PPO:
    def __init__(self, envs: VectorEnv[Any, Any, Any], network: Network, settings: PPOSettings) -> None:
        self.envs, self.network, self.settings = envs, network, settings
        self.device = device = network.scale.device
        self.random = torch.Generator(device)
        self.optimiser = Adam(network, settings.max_grad_norm)
        keep_freed_memory()

        steps, worlds = settings.horizon, envs.num_envs
        self.observations = torch.zeros(steps + 1, worlds, len(network.scale), dtype=torch.uint8, device=device)
        self.values = torch.zeros(steps + 1, worlds, device=device)
        self.actions = torch.zeros(steps, worlds, dtype=torch.int64, device=device)
        self.log_probabilities, self.rewards, self.bootstraps = torch.zeros(3, steps, worlds, device=device)
        self.over, self.success = torch.zeros(2, steps, worlds, dtype=torch.bool, device=device)

    def start(self, seed: int) -> None:
        self.random.manual_seed(seed)
        self.observations[-1] = torch.as_tensor(self.envs.reset(seed=seed)[0])

    def iterate(self, remaining: float) -> Tensor:
        """One rollout and update, with this share of the budget left. Gives the episodes, successes and reward."""
        self.roll_out()
        self.update(remaining)
        return torch.stack([self.over.sum(), self.success.sum(), self.rewards.sum()])

    @torch.no_grad()
    def roll_out(self) -> None:
        on_host = self.device.type == "cpu"
        self.observations[0] = self.observations[-1]
        self.bootstraps.zero_()
        draws = torch.rand(self.actions.shape, generator=self.random, device=self.device)
        for step, actions in enumerate(self.actions):
            log_probabilities, self.values[step] = self.network(self.observations[step])
            torch.sum(log_probabilities[:-1].exp().cumsum(0) < draws[step], 0, out=actions)
            self.log_probabilities[step] = log_probabilities.gather(0, actions[None])[0]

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
        returns = advantages + self.values[:-1]
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)
        samples = [self.observations[:-1], self.actions, self.log_probabilities, advantages, returns]
        samples = [sample.flatten(0, 1) for sample in samples]

        for _ in range(settings.epochs):
            order = torch.randperm(self.actions.numel(), generator=self.random, device=self.device)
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
        log_probabilities, values = self.network(observations)
        ratios = (log_probabilities.gather(0, actions[None]).squeeze(0) - before).exp()
        gain = torch.minimum(ratios * advantages, ratios.clamp(1 - settings.clip, 1 + settings.clip) * advantages)
        entropy = -(log_probabilities.exp() * log_probabilities).sum() / len(actions)
        value_error = torch.nn.functional.mse_loss(values, returns)
        loss: Tensor = settings.value_weight * value_error - gain.mean() - settings.entropy_weight * remaining * entropy
        return loss

    def state(self) -> dict[str, Tensor]:
        """The tensors that a checkpoint holds. Copying into them restores it."""
        return {**self.network.state_dict(prefix="network."), **self.optimiser.state()}
