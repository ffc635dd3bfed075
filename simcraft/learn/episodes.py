"""Whole episodes, from games or from demonstrations, laid end to end as one world's steps."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


class Laid(NamedTuple):
    seen: Tensor
    """Every observation, with each episode's final one."""
    finals: Tensor
    """Which of those are final. All that follow have a row for each of the others."""
    actions: Tensor
    rewards: Tensor
    over: Tensor
    timed_out: Tensor


def end_to_end(episodes: Sequence[Any], device: torch.device) -> Laid:
    """Each has `observations`, `actions`, `rewards` and `timeout`, as a `Played` does."""

    def joined(arrays: list[NDArray[Any]]) -> Tensor:
        return torch.from_numpy(np.concatenate(arrays)).to(device)

    lasts = [np.arange(len(each.actions))[::-1] == 0 for each in episodes]
    return Laid(
        joined([each.observations for each in episodes]),
        joined([np.append(False, last) for last in lasts]),
        joined([each.actions for each in episodes]),
        joined([each.rewards for each in episodes]).float(),
        joined(lasts),
        joined([last & each.timeout for last, each in zip(lasts, episodes, strict=True)]),
    )
