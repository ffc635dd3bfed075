"""The steps that DQN learns from, whichever world took them."""

from typing import NamedTuple

import torch
from torch import Tensor

from simcraft.learn.network import Network


class Transitions(NamedTuple):
    observations: Tensor
    actions: Tensor
    returns: Tensor
    """The discounted rewards of a few steps."""
    successors: Tensor
    """What was seen after those."""
    discounts: Tensor
    """What its value counts for, which is nothing if the episode was terminated."""


def transitions_of(
    observations: Tensor,
    actions: Tensor,
    rewards: Tensor,
    following: Tensor,
    over: Tensor,
    timed_out: Tensor,
    discount: float,
    n_step: int,
) -> Transitions:
    """All are shaped (steps, worlds, ...). Where an episode timed out, `following` is its final observation."""
    carried = discount * (~over | timed_out)
    returns, discounts, going = rewards.clone(), carried.clone(), ~over
    lasts = torch.arange(over.numel(), device=over.device).view_as(over)
    for ahead in range(1, min(n_step, len(over))):
        going = going[: len(over) - ahead]
        returns[:-ahead] += going * discounts[:-ahead] * rewards[ahead:]
        discounts[:-ahead] *= carried[ahead:].where(going, 1)
        lasts[:-ahead] += going * over.shape[1]
        going = going & ~over[ahead:]
    successors = following.flatten(0, 1).index_select(0, lasts.flatten())
    return Transitions(
        observations.flatten(0, 1), actions.flatten(), returns.flatten(), successors, discounts.flatten()
    )


class Replay:
    """The latest `size` transitions."""

    def __init__(self, network: Network, size: int) -> None:
        def empty(kind: torch.dtype, *shape: int) -> Tensor:
            return torch.empty(size, *shape, dtype=kind, device=network.scale.device)

        row, number = (network.row_type, network.row_length), torch.float32
        self._all = Transitions(empty(*row), empty(torch.int64), empty(number), empty(*row), empty(number))
        self.size, self.added = size, torch.tensor(0)

    def __len__(self) -> int:
        return min(int(self.added), self.size)

    def add(self, transitions: Transitions) -> None:
        count = min(len(transitions.actions), self.size)
        start = int(self.added) % self.size
        before_end = min(count, self.size - start)
        for kept, new in zip(self._all, transitions, strict=True):
            kept[start : start + before_end], kept[: count - before_end] = new[-count:].split(
                [before_end, count - before_end]
            )
        self.added += count

    def sample(self, count: int, random: torch.Generator) -> Transitions:
        rows = torch.randint(len(self), (count,), generator=random, device=random.device).to(self._all.actions.device)
        return Transitions(*(kept.index_select(0, rows) for kept in self._all))

    def contents(self) -> dict[str, Tensor]:
        return {name: kept[: len(self)] for name, kept in self._all._asdict().items()}
