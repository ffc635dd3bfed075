"""Double DQN with n-step returns. Worlds, or a game's episodes, explore at different rates and share one replay."""

import copy
import threading
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from simcraft.batch import Batch
from simcraft.learn.adam import Adam
from simcraft.learn.checkpoints import fill, named
from simcraft.learn.episodes import end_to_end
from simcraft.learn.games import Experience, Games
from simcraft.learn.learner import Learner
from simcraft.learn.network import Network
from simcraft.learn.replay import Replay, Transitions, transitions_of
from simcraft.learn.rollout import Rollout
from simcraft.learn.settings import DQNSettings
from simcraft.players import play_episode


class QLearning(Learner[DQNSettings]):
    """DQN's updates. Where the steps come from is left to a subclass."""

    def __init__(self, network: Network, settings: DQNSettings, anchor: Network | None = None) -> None:
        super().__init__(network, settings, anchor)
        self.target, self.replay = copy.deepcopy(network), Replay(network, settings.replay)
        self.optimiser = Adam(network, settings.max_grad_norm, settings.momentum)
        self.steps, self.updates = torch.tensor(0), torch.tensor(0)

    def epsilon(self, place: Any) -> Any:
        """The chance of a random action, from the boldest explorer at place 0 to the most careful at 1."""
        settings = self.settings
        early = max(1 - int(self.steps) / settings.epsilon_steps, 0) if settings.epsilon_steps else 0
        return early + (1 - early) * settings.epsilon ** (1 + settings.epsilon_spread * place)

    def worths(self, network: Network, observations: Tensor) -> Tensor:
        """Q, shaped (actions, batch)."""
        outputs, values, _ = network.outputs(observations)
        return values + outputs - outputs.mean(0) if self.settings.dueling else outputs

    def loss(self, batch: Transitions) -> Tensor:
        with torch.no_grad():
            chosen = best_actions(self.network, batch.successors)
            later = self.worths(self.target, batch.successors).gather(0, chosen[None])[0]
        worths = self.worths(self.network, batch.observations).gather(0, batch.actions[None])[0]
        return torch.nn.functional.huber_loss(worths, batch.returns + batch.discounts * later)

    def learn(self, remaining: float, observations: Tensor, actions: Tensor, rewards: Tensor, *after: Tensor) -> None:
        """Takes a rollout as `transitions_of` does, and then as many gradient steps as it has earned."""
        settings, (following, over, timed_out) = self.settings, after
        rewards = rewards * settings.reward_scale
        self.replay.add(
            transitions_of(
                observations, actions, rewards, following, over, timed_out, settings.discount, settings.n_step
            )
        )
        self.steps += actions.numel()
        while (int(self.updates) + 1) * settings.minibatch <= int(self.steps) * settings.reuse:
            loss = self.loss(self.replay.sample(settings.minibatch, self.random))
            self.optimiser.descend(loss, settings.learning_rate * (remaining if settings.annealing else 1))
            self.updates += 1
            if int(self.updates) % settings.target_period == 0:
                self.target.load_state_dict(self.network.state_dict())

    def state(self) -> dict[str, Tensor]:
        counts = {"steps": self.steps, "updates": self.updates}
        return super().state() | self.target.state_dict(prefix="target.") | self.optimiser.state() | counts

    def scratch(self) -> dict[str, Tensor]:
        return {"added": self.replay.added, **named("replay", self.replay.contents())}

    def go_on(self, under_way: Mapping[str, Tensor]) -> None:
        fill({"added": self.replay.added}, under_way)  # which says how much of the replay is stored
        super().go_on(under_way)


@torch.no_grad()
def best_actions(network: Network, observations: Tensor) -> Tensor:
    return network.outputs(observations)[0].max(0).indices


class DQN(QLearning):
    source: Rollout

    def __init__(self, envs: Any, network: Network, settings: DQNSettings) -> None:
        super().__init__(network, settings)
        self.source = Rollout(envs, network, settings.horizon)
        self._places = torch.linspace(0, 1, envs.num_envs, device=self.random.device)

    def iterate(self, remaining: float, stop: threading.Event | None = None) -> Tensor:
        rollout, random = self.source, self.random
        shape, where = rollout.over.shape, random.device
        straying = (torch.rand(shape, generator=random, device=where) < self.epsilon(self._places)).to(self.device)
        whims = torch.randint(self.network.action_count, shape, generator=random, device=where).to(self.device)
        following, timed_out = torch.empty_like(rollout.observations[1:]), torch.zeros_like(rollout.over)
        for step in rollout:
            best = best_actions(self.network, rollout.observations[step])
            truncated, info = rollout.take(step, whims[step].where(straying[step], best))
            following[step] = rollout.observations[step + 1]
            if truncated.any():
                timed_out[step].copy_(truncated)
                following[step, timed_out[step]] = torch.as_tensor(info["final_obs"])[truncated].to(self.device)
        taken = rollout.observations[:-1], rollout.actions, rollout.rewards
        self.learn(remaining, *taken, following, rollout.over, timed_out)
        return rollout.ended.sum(1)


class GameDQN(QLearning):
    source: Games

    def __init__(self, games: Games, network: Network, settings: DQNSettings, anchor: Network | None) -> None:
        super().__init__(network, settings, anchor)
        self.source = games

    def iterate(self, remaining: float, stop: threading.Event | None = None) -> Tensor:
        if rollout := self.source.roll_out(self._play, stop):
            seen, finals, actions, rewards, *ends = end_to_end([episode.played for episode in rollout], self.device)
            steps = seen[~finals], actions, rewards, seen.roll(-1, 0)[~finals], *ends
            self.learn(remaining, *(each[:, None] for each in steps))
        return self.source.totals(rollout)

    def _play(self, batch: Batch, seed: int) -> Experience:
        random = np.random.default_rng(seed)
        place = random.random()

        def choose(observation: NDArray[Any]) -> Any:
            if random.random() < self.epsilon(place):
                return batch.task.random_actions(random)
            return best_actions(self.source.actor, torch.from_numpy(observation)[None])[0]

        return Experience(play_episode(batch, choose, seed))
