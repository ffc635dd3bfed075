"""A bonus for being where few steps have lately been, so that a policy finds rewards that chance alone would not."""

import torch
from torch import Tensor

SLOTS = 1 << 16
PRIMES = 73856093, 19349663, 83492791
FADING = 0.9  # of the counts, at each rollout


class Novelty:
    """`places` is a live view of each world's x, y and z. A cell shares its count with any that hash alike."""

    def __init__(self, places: Tensor, steps: int) -> None:
        self._places, self._visited = places, places.new_zeros(steps, *places.shape)
        self.counts, self._primes = places.new_zeros(SLOTS), places.new_tensor(PRIMES, dtype=torch.int64)

    def note(self, step: int) -> None:
        self._visited[step].copy_(self._places)

    def bonuses(self) -> Tensor:
        """Each step's surprise, less the rollout's mean, so that merely staying alive earns nothing."""
        slots = (self._visited.floor().long() * self._primes).sum(-1) % SLOTS
        self.counts.mul_(FADING).index_add_(0, slots.flatten(), torch.ones_like(self._visited[..., 0]).flatten())
        surprise = -self.counts[slots].log().float()
        return surprise - surprise.mean()
