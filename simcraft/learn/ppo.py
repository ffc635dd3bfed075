"""Proximal policy optimisation, and its rollouts in a same-step vector environment. Neither reads from a GPU."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from torch import Tensor

from simcraft.arrays import keep_freed_memory
from simcraft.learn.adam import Adam
from simcraft.learn.graphs import Graph
from simcraft.learn.network import Network
from simcraft.learn.novelty import Novelty
from simcraft.learn.settings import PPOSettings

BFLOAT16_FROM = (8, 0)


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


class Sequences(NamedTuple):
    """Runs of consecutive steps, which a network with a memory learns from whole."""

    rows: Tensor
    """Where each step lies among the samples, shaped (steps, sequences)."""
    firsts: Tensor
    """Whether a step starts an episode, likewise."""
    states: Tensor
    """The memory before each sequence."""
    anchor_states: Tensor | None = None

    def chosen(self, columns: Tensor) -> "Sequences":
        anchor_states = None if self.anchor_states is None else self.anchor_states[columns]
        return Sequences(self.rows[:, columns], self.firsts[:, columns], self.states[columns], anchor_states)


class Learner(ABC):
    """PPO's updates. Where the steps come from is left to a subclass. An `anchor` is a policy to stay close to."""

    steps: int
    """How many the last iteration took."""
    dropped = 0
    """Episodes that were lost with their game."""

    def __init__(self, network: Network, settings: PPOSettings, anchor: Network | None = None) -> None:
        self.network, self.settings, self.anchor = network, settings, anchor
        self.device = network.scale.device
        self.random = torch.Generator(self.device if self.device.type == "cuda" else "cpu")
        self.optimiser = Adam(network, settings.max_grad_norm)

    @abstractmethod
    def start(self, seed: int) -> None: ...

    @abstractmethod
    def iterate(self, remaining: float, stop: threading.Event | None = None) -> Tensor:
        """One rollout and update, with this share of the budget left.

        Gives the number of episodes that ended, and their successes, returns and steps in all.
        """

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
        remaining: float | Tensor,
        sequences: Sequences | None = None,
    ) -> None:
        """Each tensor has a row for each step. `before` is the log-probability with which its action was taken."""
        settings, returns = self.settings, advantages + values
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)
        samples = observations, actions, before, advantages, returns
        for _ in range(settings.epochs):
            for rows, chosen in self._minibatches(len(actions), sequences):
                minibatch = (sample.index_select(0, rows) for sample in samples)
                loss = self.loss(*minibatch, remaining=remaining, sequences=chosen)
                self.optimiser.descend(loss, settings.learning_rate * remaining)

    def _minibatches(self, steps: int, sequences: Sequences | None) -> Iterator[tuple[Tensor, Sequences | None]]:
        length, count = sequences.rows.shape if sequences else (1, steps)
        order = torch.randperm(count, generator=self.random, device=self.random.device).to(self.device)
        for indices in order.split(max(self.settings.minibatch // length, 1)):
            chosen = sequences.chosen(indices) if sequences else None
            yield chosen.rows.flatten() if chosen else indices, chosen

    def loss(
        self,
        observations: Tensor,
        actions: Tensor,
        before: Tensor,
        advantages: Tensor,
        returns: Tensor,
        *,
        remaining: float | Tensor,
        sequences: Sequences | None = None,
    ) -> Tensor:
        settings = self.settings
        states, anchor_states, firsts = self.network.blank_states(len(observations)), None, None
        if sequences:
            states, anchor_states, firsts = sequences.states, sequences.anchor_states, sequences.firsts.flatten()
        distribution, values, _ = self.network.unroll(observations, states, firsts)
        ratios = (distribution.log_probability(actions) - before).exp()
        gain = torch.minimum(ratios * advantages, ratios.clamp(1 - settings.clip, 1 + settings.clip) * advantages)
        entropy = distribution.entropy()
        value_error = torch.nn.functional.mse_loss(values, returns)
        loss: Tensor = settings.value_weight * value_error - gain.mean() - settings.entropy_weight * remaining * entropy
        if settings.barrier_weight:
            loss = loss - settings.barrier_weight * remaining * distribution.barrier()
        if self.anchor:
            with torch.no_grad():
                anchored, *_ = self.anchor.unroll(
                    observations, states if anchor_states is None else anchor_states, firsts
                )
            # From the new policy's side, the divergence would forbid every action that the old one never took.
            loss = loss + settings.anchor_weight * distribution.divergence_from(anchored)
        return loss

    def state(self) -> dict[str, Tensor]:
        """The tensors that a checkpoint holds. Copying into them restores it."""
        anchor = self.anchor.state_dict(prefix="anchor.") if self.anchor else {}
        return {**self.network.state_dict(prefix="network."), **anchor, **self.optimiser.state()}


class PPO(Learner):
    """The environment gives rows. Its worlds are on the network's device, or else on the CPU.

    `places` is a live view of where each world's player is, for `novelty_weight`.
    """

    def __init__(
        self, envs: VectorEnv[Any, Any, Any], network: Network, settings: PPOSettings, places: Any = None
    ) -> None:
        super().__init__(network, settings)
        self.envs, device = envs, self.device
        keep_freed_memory()

        steps, worlds, space = settings.horizon, envs.num_envs, network.action_space
        self.observations = torch.zeros(steps + 1, worlds, network.row_length, dtype=network.row_type, device=device)
        self.values = torch.zeros(steps + 1, worlds, device=device)
        action_type = getattr(torch, np.dtype(space.dtype).name)
        self.actions = torch.zeros(steps, worlds, *space.shape or (), dtype=action_type, device=device)
        self.log_probabilities, self.rewards, self.bootstraps = torch.zeros(3, steps, worlds, device=device)
        self.over, self.success = torch.zeros(2, steps, worlds, dtype=torch.bool, device=device)
        self.states, self.first_states = network.blank_states(worlds), network.blank_states(worlds)
        self._unfinished = torch.zeros(2, worlds, device=device)
        self.steps = steps * worlds
        self._novelty = Novelty(torch.as_tensor(places), steps) if settings.novelty_weight else None
        self._iterate: Callable[[float], Tensor] = self._as_graph() if device.type == "cuda" else self._iteration

    def _as_graph(self) -> Graph:
        """Capturing takes a trial iteration, which is undone."""
        if torch.cuda.get_device_capability(self.device) >= BFLOAT16_FROM:
            self.network.working_type = torch.bfloat16
        saved = {name: tensor.clone() for name, tensor in self.state().items()}
        self.start(0)
        graph = Graph(self._iteration, self.random)
        for name, tensor in self.state().items():
            tensor.copy_(saved[name])
        return graph

    def start(self, seed: int) -> None:
        self.random.manual_seed(seed)
        self.observations[-1].copy_(torch.as_tensor(self.envs.reset(seed=seed)[0]))
        self.states.zero_()
        self._unfinished.zero_()

    def iterate(self, remaining: float, stop: threading.Event | None = None) -> Tensor:
        return self._iterate(remaining)

    def _iteration(self, remaining: float | Tensor) -> Tensor:
        self.roll_out()
        self.update(remaining)
        # An episode counts when it ends, whole. Where all last as long, most rollouts end none.
        over = self.over.float()
        left_open = over.flip(0).cumsum(0).flip(0) == 0
        paid = torch.stack([self.rewards, torch.ones_like(over)])
        so_far = self._unfinished + paid.sum(1)
        self._unfinished.mul_(left_open[0]).add_((paid * left_open).sum(1))
        return torch.stack([over.sum(), self.success.float().sum(), *(so_far - self._unfinished).sum(1)])

    def check(self) -> None:
        getattr(self.envs, "synchronize", lambda: None)()

    @torch.no_grad()
    def roll_out(self) -> None:
        network, device, on_host = self.network, self.device, self.device.type != "cuda"
        self.observations[0] = self.observations[-1]
        states = self.first_states.copy_(self.states)
        self.bootstraps.zero_()
        for step, actions in enumerate(self.actions):
            distribution, self.values[step], states = network.unroll(self.observations[step], states)
            actions.copy_(distribution.sample(self.random))
            self.log_probabilities[step] = distribution.log_probability(actions)

            *results, info = self.envs.step(actions.cpu().numpy() if on_host else actions)
            observations, rewards, terminated, truncated = map(torch.as_tensor, results)
            self.observations[step + 1].copy_(observations)
            self.rewards[step].copy_(rewards)
            if self._novelty:
                self._novelty.note(step)
            self.over[step].copy_(terminated | truncated)
            self.success[step].copy_(torch.as_tensor(info["final_info"]["success"]))
            # Finding the few time-outs would make the host wait for a GPU, so there every world is valued.
            if not on_host:
                self.bootstraps[step] = network.unroll(torch.as_tensor(info["final_obs"]), states)[1] * truncated
            elif truncated.any():
                finals, rows = torch.as_tensor(info["final_obs"])[truncated], truncated.nonzero()[:, 0].to(device)
                self.bootstraps[step, rows] = network.unroll(finals.to(device), states[rows])[1]
            if network.memory:
                states = states.masked_fill(self.over[step, :, None], 0)
        self.states.copy_(states)
        self.values[-1] = network.unroll(self.observations[-1], states)[1]

    def update(self, remaining: float | Tensor) -> None:
        settings = self.settings
        rewards = self.rewards * settings.reward_scale
        if self._novelty:  # where an episode is over, the place is already the next one's
            rewards += self._novelty.bonuses().to(self.device) * ~self.over * (settings.novelty_weight * remaining)
        advantages = advantages_of(
            rewards, self.values, self.over, self.bootstraps, settings.discount, settings.gae_lambda
        )
        samples = self.observations[:-1], self.actions, self.log_probabilities, advantages, self.values[:-1]
        observations, actions, before, advantages, values = (sample.flatten(0, 1) for sample in samples)
        sequences = None
        if self.network.memory:
            rows = torch.arange(self.steps, device=self.device).view_as(self.over)
            sequences = Sequences(rows, torch.cat([torch.zeros_like(self.over[:1]), self.over[:-1]]), self.first_states)
        self.descend(observations, actions, before, advantages, values, remaining, sequences)
