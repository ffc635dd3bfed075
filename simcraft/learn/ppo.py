"""Proximal policy optimisation. Nothing here reads from a GPU."""

import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor

from simcraft.learn.adam import Adam
from simcraft.learn.distributions import Distribution
from simcraft.learn.graphs import Graph
from simcraft.learn.learner import Learner
from simcraft.learn.network import Network
from simcraft.learn.novelty import Novelty
from simcraft.learn.rollout import Rollout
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


class Proximal(Learner[PPOSettings]):
    """PPO's updates, which stay close to any anchor. Where the steps come from is left to a subclass."""

    def __init__(self, network: Network, settings: PPOSettings, anchor: Network | None = None) -> None:
        super().__init__(network, settings, anchor)
        self.optimiser = Adam(network, settings.max_grad_norm)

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
        gain, entropy = self.gain(distribution, actions, before, advantages), distribution.entropy()
        value_error = torch.nn.functional.mse_loss(values, returns)
        loss: Tensor = settings.value_weight * value_error - gain - settings.entropy_weight * remaining * entropy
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

    def gain(self, distribution: Distribution, actions: Tensor, before: Tensor, advantages: Tensor) -> Tensor:
        ratios, clip = (distribution.log_probability(actions) - before).exp(), self.settings.clip
        return torch.minimum(ratios * advantages, ratios.clamp(1 - clip, 1 + clip) * advantages).mean()

    def state(self) -> dict[str, Tensor]:
        return super().state() | self.optimiser.state()


class PPO(Proximal):
    """In the simulator. With `novelty_weight`, the environment must have `places`."""

    source: Rollout

    def __init__(self, envs: Any, network: Network, settings: PPOSettings) -> None:
        super().__init__(network, settings)
        self.source = Rollout(envs, network, settings.horizon)
        steps, worlds, device = settings.horizon, envs.num_envs, self.device
        self.values = torch.zeros(steps + 1, worlds, device=device)
        self.log_probabilities, self.bootstraps = torch.zeros(2, steps, worlds, device=device)
        self.examples = self.source.actions
        """The actions that are learnt from."""
        self.states, self.first_states = network.blank_states(worlds), network.blank_states(worlds)
        self._novelty = Novelty(torch.as_tensor(envs.places), steps) if settings.novelty_weight else None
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
        super().start(seed)
        self.states.zero_()

    def scratch(self) -> dict[str, Tensor]:
        return {"states": self.states} | ({"visits": self._novelty.counts} if self._novelty else {})

    def iterate(self, remaining: float, stop: threading.Event | None = None) -> Tensor:
        return self._iterate(remaining)

    def _iteration(self, remaining: float | Tensor) -> Tensor:
        self.roll_out()
        self.update(remaining)
        return self.source.ended.sum(1)

    @torch.no_grad()
    def roll_out(self) -> None:
        rollout, network, device = self.source, self.network, self.device
        states = self.first_states.copy_(self.states)
        self.bootstraps.zero_()
        for step in rollout:
            distribution, self.values[step], states = network.unroll(rollout.observations[step], states)
            truncated, info = rollout.take(step, self.choose(step, distribution))
            if self._novelty:
                self._novelty.note(step)
            # Finding the few time-outs would make the host wait for a GPU, so there every world is valued.
            if device.type == "cuda":
                self.bootstraps[step] = network.unroll(torch.as_tensor(info["final_obs"]), states)[1] * truncated
            elif truncated.any():
                finals, rows = torch.as_tensor(info["final_obs"])[truncated], truncated.nonzero()[:, 0].to(device)
                self.bootstraps[step, rows] = network.unroll(finals.to(device), states[rows])[1]
            if network.memory:
                states = states.masked_fill(rollout.over[step, :, None], 0)
        self.states.copy_(states)
        self.values[-1] = network.unroll(rollout.observations[-1], states)[1]

    def choose(self, step: int, distribution: Distribution) -> Tensor:
        actions = distribution.sample(self.random)
        self.log_probabilities[step] = distribution.log_probability(actions)
        return actions

    def update(self, remaining: float | Tensor) -> None:
        settings, rollout, over = self.settings, self.source, self.source.over
        rewards = rollout.rewards * settings.reward_scale
        if self._novelty:  # where an episode is over, the place is already the next one's
            rewards += self._novelty.bonuses().to(self.device) * ~over * (settings.novelty_weight * remaining)
        advantages = advantages_of(rewards, self.values, over, self.bootstraps, settings.discount, settings.gae_lambda)
        samples = rollout.observations[:-1], self.examples, self.log_probabilities, advantages, self.values[:-1]
        observations, actions, before, advantages, values = (sample.flatten(0, 1) for sample in samples)
        sequences = None
        if self.network.memory:
            rows = torch.arange(rollout.steps, device=self.device).view_as(over)
            sequences = Sequences(rows, torch.cat([torch.zeros_like(over[:1]), over[:-1]]), self.first_states)
        self.descend(observations, actions, before, advantages, values, remaining, sequences)
