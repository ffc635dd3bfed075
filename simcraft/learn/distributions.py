"""What a network says of a batch's actions. Parameters are shaped (outputs, batch), so that arithmetic vectorises."""

import math
from typing import Protocol, Self

import numpy as np
import torch
from torch import Generator, Tensor


class Distribution(Protocol):
    """Actions have a row for each member of the batch. Nothing here waits for a GPU."""

    def sample(self, random: Generator) -> Tensor: ...

    def sample_on_host(self, random: np.random.Generator) -> Tensor:
        """For a game's one observation, where NumPy's calls cost less than PyTorch's."""

    def likeliest(self) -> Tensor:
        """Always within the action space."""

    def log_probability(self, actions: Tensor) -> Tensor: ...

    def entropy(self) -> Tensor:
        """The mean over the batch."""

    def barrier(self) -> Tensor:
        """The mean log-probability of all actions. Unlike the entropy, it falls without limit as one dies out."""

    def divergence_from(self, other: Self) -> Tensor:
        """KL(other || self), as the mean over the batch."""


class Categorical:
    def __init__(self, logits: Tensor) -> None:
        self.log_probabilities = logits.log_softmax(0)

    def sample(self, random: Generator) -> Tensor:
        draws = torch.rand(self.log_probabilities.shape[1], generator=random, device=random.device)
        return (self.log_probabilities[:-1].exp().cumsum(0) < draws.to(self.log_probabilities.device)).sum(0)

    def sample_on_host(self, random: np.random.Generator) -> Tensor:
        logs = self.log_probabilities.numpy()
        return torch.from_numpy((logs + random.gumbel(size=logs.shape)).argmax(0))

    def likeliest(self) -> Tensor:
        return self.log_probabilities.argmax(0)

    def log_probability(self, actions: Tensor) -> Tensor:
        return self.log_probabilities.gather(0, actions[None]).squeeze(0)

    def entropy(self) -> Tensor:
        logs = self.log_probabilities
        return -(logs.exp() * logs).sum() / logs.shape[1]

    def barrier(self) -> Tensor:
        return self.log_probabilities.mean()

    def divergence_from(self, other: Self) -> Tensor:
        logs = other.log_probabilities
        return (logs.exp() * (logs - self.log_probabilities)).sum() / logs.shape[1]


class Gaussian:
    """Diagonal. Samples are left for the task to clip, so that their log-probabilities stay exact."""

    def __init__(self, means: Tensor, log_std: Tensor) -> None:
        self.means, self.log_std = means, log_std[:, None]

    def sample(self, random: Generator) -> Tensor:
        return self._shifted(torch.randn(self.means.shape, generator=random, device=random.device))

    def sample_on_host(self, random: np.random.Generator) -> Tensor:
        return self._shifted(torch.from_numpy(random.standard_normal(self.means.shape, np.float32)))

    def _shifted(self, noise: Tensor) -> Tensor:
        return self.means.addcmul(noise.to(self.means.device), self.log_std.exp()).T

    def likeliest(self) -> Tensor:
        return self.means.T.clamp(-1, 1).contiguous()

    def log_probability(self, actions: Tensor) -> Tensor:
        deviations = (actions.T - self.means) / self.log_std.exp()
        return -deviations.square().sum(0) / 2 - (self.log_std + math.log(math.tau) / 2).sum()

    def entropy(self) -> Tensor:
        return (self.log_std + math.log(math.tau * math.e) / 2).sum()

    def barrier(self) -> Tensor:
        return self.log_std.mean()  # far from the mean no action is likely, so only the spread is held open

    def divergence_from(self, other: Self) -> Tensor:
        squares = (2 * other.log_std).exp() + (other.means - self.means).square().mean(1, keepdim=True)
        return (self.log_std - other.log_std + (squares / (2 * self.log_std).exp() - 1) / 2).sum()
