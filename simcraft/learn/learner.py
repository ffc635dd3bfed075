"""What every learner is to the run that it trains, and where its steps come from."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Generic, TypeVar

import torch
from torch import Tensor

from simcraft.learn.checkpoints import fill
from simcraft.learn.network import Network
from simcraft.learn.settings import Settings

SettingsT = TypeVar("SettingsT", bound=Settings)


class Source:
    """A batch of worlds, or a pool of games. This one has neither, for a learner that plays nothing."""

    steps = 0
    """How many the last rollout took."""
    dropped = 0
    """Episodes that were lost with their game."""

    def start(self, seed: int) -> None:
        """Begin new episodes."""

    def check(self) -> None:
        """Raise if the steps cannot go on."""

    def close(self) -> None:
        """Abandon the episodes that are under way."""

    def trail(self) -> dict[str, Tensor]:
        """What `retrace` needs to bring the episodes that are under way back to where they are."""
        return {}

    def retrace(self, trail: Mapping[str, Tensor]) -> None:
        """Called after `start`."""


class Learner(ABC, Generic[SettingsT]):
    """Improves `network`, which is the run's policy. An `anchor` is that policy as it was before fine-tuning."""

    source = Source()

    def __init__(self, network: Network, settings: SettingsT, anchor: Network | None = None) -> None:
        self.network, self.settings, self.anchor = network, settings, anchor
        self.device = network.scale.device
        self.random = torch.Generator(self.device if self.device.type == "cuda" else "cpu")

    def start(self, seed: int) -> None:
        self.random.manual_seed(seed)
        self.source.start(seed)

    @abstractmethod
    def iterate(self, remaining: float, stop: threading.Event | None = None) -> Tensor:
        """One rollout and update, with this share of the budget left.

        Gives the number of episodes that ended, and their successes, returns and steps in all.
        """

    def state(self) -> dict[str, Tensor]:
        """What has been learnt, which every checkpoint holds. Copying into these tensors restores it."""
        anchor = self.anchor.state_dict(prefix="anchor.") if self.anchor else {}
        return {**self.network.state_dict(prefix="network."), **anchor}

    def scratch(self) -> dict[str, Tensor]:
        """Likewise, all else that one iteration leaves to the next. A finished run has no need of it."""
        return {}

    def under_way(self) -> dict[str, Tensor]:
        """With this and the state, `go_on` does just what this learner would have done next."""
        return {f"random.{self.random.device.type}": self.random.get_state(), **self.scratch(), **self.source.trail()}

    def go_on(self, under_way: Mapping[str, Tensor]) -> None:
        if (random := under_way.get(f"random.{self.random.device.type}")) is not None:
            self.random.set_state(random)
        fill(self.scratch(), under_way)
        self.source.retrace(under_way)
