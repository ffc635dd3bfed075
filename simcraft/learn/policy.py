"""The actor-critic network, and a trained one as a policy."""

import hashlib
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box, Discrete
from torch import Tensor, nn

from simcraft.learn.distributions import Categorical, Distribution, Gaussian
from simcraft_sim.errors import InputError

FIRST_STD = 0.5


class Network(nn.Module):
    """A multi-layer perceptron, whose last layer gives each action's logit, or each component's mean, and the value."""

    scale: Tensor

    def __init__(
        self,
        observation_space: Box,
        action_space: "Box | Discrete[Any]",
        width: int,
        layers: int,
        activation: Callable[[Tensor], Tensor] = torch.relu_,
    ) -> None:
        super().__init__()
        self.observation_space, self.action_space = observation_space, action_space
        bounds = torch.tensor(np.array([observation_space.low, observation_space.high], np.float32)).abs().amax(0)
        self.register_buffer("scale", torch.where(bounds.isfinite() & (bounds > 0), 1 / bounds, 1))
        sizes = [len(self.scale), *[width] * layers]
        self.hidden = nn.ModuleList(itertools.starmap(nn.Linear, itertools.pairwise(sizes)))
        continuous = isinstance(action_space, Box)
        outputs = action_space.shape[0] if isinstance(action_space, Box) else int(action_space.n)
        self.head = nn.Linear(width, outputs + 1)
        self.log_std = nn.Parameter(torch.full((outputs,), math.log(FIRST_STD))) if continuous else None
        self.activation = activation
        with torch.no_grad():
            self.head.weight *= 0.1
            self.head.bias.zero_()

    def forward(self, observations: Tensor) -> tuple[Distribution, Tensor]:
        """The actions' distribution, and values."""
        first: Any = self.hidden[0]
        # Scaling the weights costs less than scaling the batch.
        features = self.activation(nn.functional.linear(observations.float(), first.weight * self.scale, first.bias))
        for layer in itertools.islice(self.hidden, 1, None):
            features = self.activation(layer(features))
        outputs, values = torch.addmm(self.head.bias[:, None], self.head.weight, features.T).split(
            len(self.head.bias) - 1
        )
        return Categorical(outputs) if self.log_std is None else Gaussian(outputs, self.log_std), values.squeeze(0)


class Policy:
    """Gives the likeliest action for one observation or a batch: tensors for tensors, and otherwise NumPy's."""

    def __init__(self, network: Network) -> None:
        self.network = network

    @property
    def fingerprint(self) -> str:
        weights = (tensor.cpu().numpy().tobytes() for tensor in self.network.state_dict().values())
        return hashlib.sha256(b"".join(weights)).hexdigest()

    @torch.no_grad()
    def __call__(self, observations: Any) -> Any:
        scale = self.network.scale
        if isinstance(observations, tuple) and isinstance(observations[-1], dict):
            raise InputError("a policy takes the observation alone; unpack what reset or step returns")
        given = observations if isinstance(observations, Tensor) else torch.from_numpy(np.array(observations))
        if given.shape[-1:] != scale.shape:
            raise InputError(f"this policy takes observations of {len(scale)} numbers, not shape {tuple(given.shape)}")
        distribution, _ = self.network(given.to(scale.device).reshape(-1, len(scale)))
        actions = distribution.likeliest()
        actions = actions.reshape(given.shape[:-1] + actions.shape[1:]).to(given.device)
        return actions if given is observations else actions.numpy()[()]
