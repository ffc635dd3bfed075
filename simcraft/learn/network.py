"""The actor-critic network."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box, Dict, Discrete
from torch import Tensor, nn

from simcraft.learn.distributions import Categorical, Distribution, Gaussian
from simcraft.learn.encoders import PictureEncoder, Planes
from simcraft.learn.settings import Encoder
from simcraft.rows import parts_of

FIRST_STD = 0.5
NO_MEMORY = torch.empty(0)
USUAL_INPUTS = 128  # the step size suits a layer with about this many


class Network(nn.Module):
    """A multi-layer perceptron, whose last layer gives each action's logit, or each component's mean, and the value.

    It takes observations as rows. A picture in them passes through an encoder first, as does a state that has the shape
    `grid`. With `memory`, a GRU of that many units reads the last hidden layer, and the last layer reads both.
    """

    scale: Tensor
    working_type = torch.float32
    """Of the sums in the encoder and the hidden layers. Weights, the memory and the last layer are always 32-bit."""

    def __init__(
        self,
        observation_space: Box | Dict,
        action_space: "Box | Discrete[Any]",
        width: int,
        layers: int,
        activation: Callable[[Tensor], Tensor] = torch.relu_,
        *,
        memory: int = 0,
        encoder: Encoder = "auto",
        channels: Sequence[str] = (),
        sights: Sequence[Sequence[int]] = (),
        grid: tuple[int, ...] = (),
    ) -> None:
        super().__init__()
        self.observation_space, self.action_space, self.memory = observation_space, action_space, memory
        parts = parts_of(observation_space)
        self.row_length = sum(math.prod(part.shape) for part in parts.values())
        self.row_type: torch.dtype = getattr(torch, np.dtype(next(iter(parts.values())).dtype).name)
        planes = None
        if picture := parts.pop("pixels", None):
            planes = Planes(picture.shape, channels, sights)
        elif grid:
            planes = Planes(grid, (), (), 0, float(parts.pop("state").high.max()))
        self.encoder = PictureEncoder(planes, encoder, width) if planes else None
        seen = self.encoder.outputs if self.encoder else 0
        # Adam moves every weight as far, so a picture's many inputs would move a unit too far at their full size.
        damping = min(USUAL_INPUTS / max(seen, 1), 1.0)
        self.register_buffer("scale", torch.cat([torch.full((seen,), damping), *map(_scale_of, parts.values())]))
        sizes = [len(self.scale), *[width] * layers]
        self.hidden = nn.ModuleList(itertools.starmap(nn.Linear, itertools.pairwise(sizes)))
        self.cell = nn.GRUCell(width, memory) if memory else None
        continuous = isinstance(action_space, Box)
        self.action_count = outputs = action_space.shape[0] if isinstance(action_space, Box) else int(action_space.n)
        self.head = nn.Linear(width + memory, outputs + 1)
        self.log_std = nn.Parameter(torch.full((outputs,), math.log(FIRST_STD))) if continuous else None
        self.activation = activation
        with torch.no_grad():
            self.get_parameter("hidden.0.weight")[:, :seen] /= damping
            self.head.weight *= 0.1
            self.head.bias.zero_()

    def blank_states(self, worlds: int) -> Tensor:
        """The memory as episodes start. Without one, its rows are empty."""
        return self.scale.new_zeros(worlds, self.memory)

    def forward(self, observations: Tensor) -> tuple[Distribution, Tensor]:
        """The actions' distribution, and values, with nothing remembered."""
        return self.unroll(observations, self.blank_states(len(observations)))[:2]

    def unroll(
        self, observations: Tensor, states: Tensor, firsts: Tensor | None = None
    ) -> tuple[Distribution, Tensor, Tensor]:
        """The distribution, value and following state for each row.

        `states` has a row for each world, and `observations` has those worlds' rows for one step after another. A row
        that is marked in `firsts` starts an episode, and so forgets what came before.
        """
        outputs, values, states = self.outputs(observations, states, firsts)
        return Categorical(outputs) if self.log_std is None else Gaussian(outputs, self.log_std), values, states

    def outputs(
        self, observations: Tensor, states: Tensor = NO_MEMORY, firsts: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """As `unroll`, with the actions' numbers as they leave the last layer."""
        features = self._features(observations)
        if self.cell:
            worlds, history = len(states), []
            marks = itertools.repeat(None) if firsts is None else firsts[:, None].split(worlds)
            for step, first in zip(features.split(worlds), marks, strict=False):
                states = self.cell(step, states if first is None else states.masked_fill(first, 0))
                history.append(states)
            states = torch.cat(history)
            features = torch.cat([features, states], 1)
        outputs, values = torch.addmm(self.head.bias[:, None], self.head.weight, features.T).split(self.action_count)
        return outputs, values.squeeze(0), states

    def inputs(self, observations: Tensor) -> Tensor:
        """What the first hidden layer reads."""
        if encoder := self.encoder:
            observations = torch.cat([encoder(observations[:, : encoder.inputs]), observations[:, encoder.inputs :]], 1)
        return observations * self.scale

    def _features(self, observations: Tensor) -> Tensor:
        layers: Any = self.hidden
        (first, *others), kind = layers, self.working_type
        weight = first.weight * self.scale  # scaling the weights costs less than scaling the batch
        weight, bias = weight.to(kind), first.bias.to(kind)
        if encoder := self.encoder:
            pictures, numbers = observations[:, : encoder.inputs], observations[:, encoder.inputs :]
            for_pictures, for_numbers = weight.split([encoder.outputs, numbers.shape[1]], 1)
            features = nn.functional.linear(encoder(pictures, kind), for_pictures, bias)
            features = features.addmm(numbers.to(kind), for_numbers.T) if numbers.shape[1] else features
        else:
            features = nn.functional.linear(observations.to(kind), weight, bias)
        features = self.activation(features)
        for layer in others:
            features = self.activation(nn.functional.linear(features, layer.weight.to(kind), layer.bias.to(kind)))
        return features.float()


def _scale_of(space: Box) -> Tensor:
    bounds = torch.tensor(np.array([space.low, space.high], np.float32)).abs().amax(0)
    return torch.where(bounds.isfinite() & (bounds > 0), 1 / bounds, 1)
