"""A trained network as a policy, for observations in any form that an environment gives."""

import hashlib
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box, Dict
from torch import Tensor

from simcraft.learn.network import Network
from simcraft.rows import in_parts, parts_of
from simcraft_sim.errors import InputError


class Policy:
    """Gives the likeliest action for one observation or a batch: tensors for tensors, and otherwise NumPy's."""

    def __init__(self, network: Network) -> None:
        self.network = network

    @property
    def fingerprint(self) -> str:
        weights = (tensor.cpu().numpy().tobytes() for tensor in self.network.state_dict().values())
        return hashlib.sha256(b"".join(weights)).hexdigest()

    def __call__(self, observations: Any) -> Any:
        if self.network.memory:
            raise InputError(
                "this policy has a memory; call `actor = policy.new_actor()` in its place, "
                "and `actor.reset()` between episodes"
            )
        return self.new_actor()(observations)

    def new_actor(self) -> "Actor":
        return Actor(self.network)


class Actor:
    """A policy at play. It is called like one, and carries the memory of its own world or batch from step to step."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._states: Tensor | None = None

    def reset(self, mask: Any = None) -> None:
        """Forget the episodes of all worlds, or of those that the mask marks."""
        if mask is None or self._states is None:
            self._states = None
            return
        marked, worlds = _tensor(mask), self._states.shape[:-1]
        if marked.dtype != torch.bool or marked.shape != worlds:
            raise InputError(
                f"the mask must be booleans of shape {tuple(worlds)}, not {marked.dtype} of shape {tuple(marked.shape)}"
            )
        self._states = self._states.masked_fill(marked.to(self._states.device)[..., None], 0)

    @torch.no_grad()
    def __call__(self, observations: Any) -> Any:
        network = self._network
        rows = _rows_of(observations, network)
        worlds, count = rows.shape[:-1], math.prod(rows.shape[:-1])
        if self._states is None or not network.memory:
            states = network.blank_states(count)
        elif self._states.shape[:-1] == worlds:
            states = self._states.reshape(count, network.memory)
        else:
            raise InputError(
                f"this actor remembers a batch of shape {tuple(self._states.shape[:-1])}, not {tuple(worlds)}; "
                "reset it, or make another"
            )
        distribution, _, states = network.unroll(rows.reshape(count, network.row_length).to(states.device), states)
        self._states = states.reshape(*worlds, network.memory)
        actions = distribution.likeliest()
        actions = actions.reshape(worlds + actions.shape[1:]).to(rows.device)
        given = observations["pixels"] if isinstance(observations, Mapping) else observations
        return actions if isinstance(given, Tensor) else actions.numpy()[()]


def _rows_of(observations: Any, network: Network) -> Tensor:
    if isinstance(observations, tuple) and observations and isinstance(observations[-1], dict):
        raise InputError("a policy takes the observation alone; unpack what reset or step returns")
    space = network.observation_space
    shapes = {name: part.shape for name, part in parts_of(space).items()}
    if not isinstance(observations, Mapping):
        observations = _tensor(observations)
        is_shaped = isinstance(space, Box) and observations.shape[-len(space.shape) :] == space.shape
        if not is_shaped and observations.shape[-1:] == (network.row_length,):
            return _typed(observations, network)
        if not is_shaped:
            raise _misfit(network, f"shape {tuple(observations.shape)}")
    elif not isinstance(space, Dict) or observations.keys() != shapes.keys():
        raise _misfit(network, f"a dict of {', '.join(map(str, observations)) or 'nothing'}")
    parts = {name: _tensor(in_parts(space, observations)[name]) for name in shapes}
    worlds = {parts[name].shape[: -len(shape)] for name, shape in shapes.items()}
    if len(worlds) > 1 or any(parts[name].shape[-len(shape) :] != shape for name, shape in shapes.items()):
        raise _misfit(network, _in_words({name: part.shape for name, part in parts.items()}))
    first, *rest = (_typed(parts[name].flatten(-len(shape)), network) for name, shape in shapes.items())
    return torch.cat([first, *(part.to(first.device) for part in rest)], -1) if rest else first


def _tensor(values: Any) -> Tensor:
    try:
        return values if isinstance(values, Tensor) else torch.from_numpy(np.array(values))
    except (TypeError, ValueError):
        raise InputError(f"expected an array of numbers, not {values!r:.60}") from None


def _typed(rows: Tensor, network: Network) -> Tensor:
    if rows.dtype == network.row_type:
        return rows
    if not network.encoder:
        return rows.float()
    if rows.is_floating_point() or (rows != rows.byte()).any():
        raise InputError(f"this policy takes whole numbers from 0 to 255, as its task gives, not these of {rows.dtype}")
    return rows.byte()


def _misfit(network: Network, given: str) -> InputError:
    rows = f"{network.row_length} numbers"
    shapes = _in_words({name: part.shape for name, part in parts_of(network.observation_space).items()})
    wanted = f"{shapes}, or rows of {rows}" if network.encoder else f"observations of {rows}"
    return InputError(f"this policy takes {wanted}, not {given}")


def _in_words(shapes: Mapping[str, tuple[int, ...]]) -> str:
    return " and ".join(f"{name} of shape {tuple(shape)}" for name, shape in shapes.items())
