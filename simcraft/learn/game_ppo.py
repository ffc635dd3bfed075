"""PPO on whole episodes, as games give them."""

import itertools
import threading
from collections import deque
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from simcraft.batch import Batch
from simcraft.learn.episodes import Laid, end_to_end
from simcraft.learn.games import Experience, Games
from simcraft.learn.network import Network
from simcraft.learn.ppo import Proximal, Sequences, advantages_of
from simcraft.learn.settings import PPOSettings
from simcraft.players import play_episode

SEQUENCE_STEPS = 32


class EpisodePPO(Proximal):
    def update(self, episodes: Laid, before: Tensor, remaining: float) -> None:
        """Their values are taken afresh, since some are old."""
        settings, (seen, finals, actions, rewards, over, timed_out) = self.settings, episodes
        values, states = self._review(self.network, seen, finals)
        bootstraps, values = values.roll(-1)[~finals] * timed_out, values[~finals]
        and_next, rewards = torch.cat([values, values.new_zeros(1)]), rewards * settings.reward_scale
        advantages = advantages_of(rewards, and_next, over, bootstraps, settings.discount, settings.gae_lambda)
        sequences = None
        if self.network.memory:
            length = min(SEQUENCE_STEPS, len(over))
            # The last sequence overlaps the one before it, so that all are as long.
            starts = torch.arange(0, len(over), length, device=self.device).clamp(max=len(over) - length)
            rows = starts + torch.arange(length, device=self.device)[:, None]
            previous = (~finals).nonzero()[starts, 0] - 1
            anchor_states = self._review(self.anchor, seen, finals)[1][previous] if self.anchor else None
            sequences = Sequences(rows, over.roll(1)[rows], states[previous], anchor_states)
        self.descend(seen[~finals], actions, before, advantages, values, remaining, sequences)

    @torch.no_grad()
    def _review(self, network: Network, observations: Tensor, finals: Tensor) -> tuple[Tensor, Tensor]:
        """The value of each observation, and the memory after it."""
        values, states, size = [], [network.blank_states(1)], self.settings.minibatch
        for rows, firsts in zip(observations.split(size), finals.roll(1).split(size), strict=True):
            _, part, following = network.unroll(rows, states[-1][-1:], firsts)
            values.append(part)
            states.append(following)
        return torch.cat(values), torch.cat(states[1:])


class GamePPO(EpisodePPO):
    source: Games

    def __init__(self, games: Games, network: Network, settings: PPOSettings, anchor: Network | None) -> None:
        super().__init__(network, settings, anchor)
        self.source = games
        self._rollouts: deque[list[Experience]] = deque(maxlen=settings.window)

    def iterate(self, remaining: float, stop: threading.Event | None = None) -> Tensor:
        if rollout := self.source.roll_out(self._play, stop):
            self._rollouts.append(rollout)
            self._update(list(itertools.chain(*self._rollouts)), remaining)
        return self.source.totals(rollout)

    def _play(self, batch: Batch, seed: int) -> Experience:
        random, taken, states = np.random.default_rng(seed), [], self.source.actor.blank_states(1)

        @torch.no_grad()
        def sample(observation: NDArray[Any]) -> Any:
            nonlocal states
            distribution, _, states = self.source.actor.unroll(torch.from_numpy(observation)[None], states)
            actions = distribution.sample_on_host(random)
            taken.append(distribution.log_probability(actions).item())
            return actions.numpy()[0]

        return Experience(play_episode(batch, sample, seed), np.array(taken, np.float32))

    def _update(self, episodes: list[Experience], remaining: float) -> None:
        played, before = zip(*episodes, strict=True)
        self.update(end_to_end(played, self.device), torch.from_numpy(np.concat(before)).to(self.device), remaining)
