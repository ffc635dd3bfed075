"""Whole episodes from games, for any learner. They act on a copy of the network, so an update holds none of them up."""

import copy
import itertools
import threading
from collections.abc import Callable, Generator
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from simcraft.batch import Batch
from simcraft.learn.learner import Source
from simcraft.learn.network import Network
from simcraft.players import Played, Players
from simcraft_bridge.client import ClientLostError
from simcraft_sim.errors import RunError


class Experience(NamedTuple):
    played: Played
    log_probabilities: NDArray[Any] = np.zeros(0, np.float32)


class Games(Source):
    """`enough` says whether a rollout of this many steps is complete."""

    def __init__(self, players: Players, network: Network, enough: Callable[[int], bool]) -> None:
        self._players, self._network, self._enough = players, network, enough
        self._episodes: Generator[Experience | ClientLostError, None, None] | None = None
        self._failure: RunError | None = None

    def start(self, seed: int) -> None:
        self._seeds = itertools.count(seed)

    def roll_out(self, play: Callable[[Batch, int], Experience], stop: threading.Event | None) -> list[Experience]:
        """If it is stopped, or the last game is lost, it still gives the episodes that are over."""
        self.actor = copy.deepcopy(self._network).cpu()
        self._episodes = self._episodes or self._players.play(self._seeds, play, stop or threading.Event())
        rollout: list[Experience] = []
        self.steps = 0
        try:
            for episode in self._episodes:
                if isinstance(episode, ClientLostError):
                    self.dropped += 1
                else:
                    rollout.append(episode)
                    self.steps += len(episode.played.actions)
                if self._enough(self.steps):
                    break
        except RunError as error:
            self._failure = error
        return rollout

    def totals(self, rollout: list[Experience]) -> Tensor:
        played = [episode.played for episode in rollout]
        totals = len(played), sum(each.success for each in played), sum(each.rewards.sum() for each in played)
        return torch.tensor([*totals, self.steps], dtype=torch.float32).to(self._network.scale.device)

    def check(self) -> None:
        if self._failure:
            raise self._failure

    def close(self) -> None:
        if self._episodes:
            self._episodes.close()
