"""PPO on whole episodes from games. They act on a copy of the network, so an update holds none of them up."""

import copy
import itertools
import threading
from collections import deque
from collections.abc import Callable, Generator
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from simcraft.batch import Batch
from simcraft.learn.network import Network
from simcraft.learn.ppo import Learner, Sequences, advantages_of
from simcraft.learn.settings import PPOSettings
from simcraft.players import Played, Players, play_episode
from simcraft_bridge.client import ClientLostError
from simcraft_sim.errors import RunError

SEQUENCE_STEPS = 32


class Experience(NamedTuple):
    played: Played
    log_probabilities: NDArray[np.float32]


class GamePPO(Learner):
    """`spent` says whether a rollout of this many steps would use up the budget, which cuts it short."""

    def __init__(
        self,
        players: Players,
        network: Network,
        settings: PPOSettings,
        anchor: Network | None,
        spent: Callable[[int], bool] = lambda _: False,
    ) -> None:
        super().__init__(network, settings, anchor)
        self.players, self.steps, self._spent = players, 0, spent
        self._rollouts: deque[list[Experience]] = deque(maxlen=settings.window)
        self._episodes: Generator[Experience | ClientLostError, None, None] | None = None
        self._failure: RunError | None = None

    def start(self, seed: int) -> None:
        self.random.manual_seed(seed)
        self._seeds = itertools.count(seed)
        self._actor = copy.deepcopy(self.network).cpu()

    def iterate(self, remaining: float, stop: threading.Event | None = None) -> Tensor:
        """If it is stopped, or the last game is lost, it still learns from the episodes that are over."""
        self._episodes = self._episodes or self.players.play(self._seeds, self._play, stop or threading.Event())
        rollout: list[Experience] = []
        self.steps = 0
        try:
            for episode in self._episodes:
                if isinstance(episode, ClientLostError):
                    self.dropped += 1
                else:
                    rollout.append(episode)
                    self.steps += len(episode.played.actions)
                if self.steps >= self.settings.worlds * self.settings.horizon or self._spent(self.steps):
                    break
        except RunError as error:
            self._failure = error
        if rollout:
            self._rollouts.append(rollout)
            self._update(list(itertools.chain(*self._rollouts)), remaining)
            self._actor = copy.deepcopy(self.network).cpu()
        played = [episode.played for episode in rollout]
        totals = len(played), sum(each.success for each in played), sum(each.rewards.sum() for each in played)
        return torch.tensor([*totals, self.steps], dtype=torch.float32).to(self.device)

    def check(self) -> None:
        if self._failure:
            raise self._failure

    def close(self) -> None:
        if self._episodes:
            self._episodes.close()

    def _play(self, batch: Batch, seed: int) -> Experience:
        random, taken, states = np.random.default_rng(seed), [], self._actor.blank_states(1)

        @torch.no_grad()
        def sample(observation: NDArray[Any]) -> Any:
            nonlocal states
            distribution, _, states = self._actor.unroll(torch.from_numpy(observation)[None], states)
            actions = distribution.sample_on_host(random)
            taken.append(distribution.log_probability(actions).item())
            return actions.numpy()[0]

        return Experience(play_episode(batch, sample, seed), np.array(taken, np.float32))

    def _update(self, episodes: list[Experience], remaining: float) -> None:
        """The episodes are laid end to end, as one world's. Their values are taken afresh, since some are old."""
        settings, played = self.settings, [episode.played for episode in episodes]

        def joined(arrays: list[NDArray[np.generic]]) -> Tensor:
            return torch.from_numpy(np.concatenate(arrays)).to(self.device)

        seen = joined([each.observations for each in played])
        finals = joined([np.arange(len(each.observations))[::-1] == 0 for each in played])
        rewards = joined([each.rewards for each in played]) * settings.reward_scale
        values, states = self._review(self.network, seen, finals)
        observations, over = seen[~finals], finals.roll(-1)[~finals]
        values, final_values = values[~finals], values[finals]
        bootstraps = torch.zeros_like(values)
        bootstraps[over] = final_values * joined([np.array([each.timeout]) for each in played])
        and_next = torch.cat([values, values.new_zeros(1)])
        advantages = advantages_of(rewards, and_next, over, bootstraps, settings.discount, settings.gae_lambda)
        actions = joined([each.actions for each in played])
        before = joined([episode.log_probabilities for episode in episodes])
        sequences = None
        if self.network.memory:
            length = min(SEQUENCE_STEPS, len(over))
            # The last sequence overlaps the one before it, so that all are as long.
            starts = torch.arange(0, len(over), length, device=self.device).clamp(max=len(over) - length)
            rows = starts + torch.arange(length, device=self.device)[:, None]
            previous = (~finals).nonzero()[starts, 0] - 1
            anchor_states = self._review(self.anchor, seen, finals)[1][previous] if self.anchor else None
            sequences = Sequences(rows, over.roll(1)[rows], states[previous], anchor_states)
        self.descend(observations, actions, before, advantages, values, remaining, sequences)

    @torch.no_grad()
    def _review(self, network: Network, observations: Tensor, finals: Tensor) -> tuple[Tensor, Tensor]:
        """The value of each observation, and the memory after it."""
        values, states, size = [], [network.blank_states(1)], self.settings.minibatch
        for rows, firsts in zip(observations.split(size), finals.roll(1).split(size), strict=True):
            _, part, following = network.unroll(rows, states[-1][-1:], firsts)
            values.append(part)
            states.append(following)
        return torch.cat(values), torch.cat(states[1:])
