"""A trained policy is too sure of itself to find out what the game does differently, until it is softened."""

import itertools
import math
from collections import deque
from typing import Any

import torch
from scipy import optimize, special

from simcraft.batch import Batch
from simcraft.evaluation import play, worlds_at_once
from simcraft.learn.distributions import Categorical
from simcraft.learn.network import Network
from simcraft.tasks.task import Task

EPISODES, MOST_STEPS = 128, 200
SOFTEST = 1e-3
NEAR = 0.25  # a component within this of its mean counts as the likeliest action


@torch.no_grad()
def soften(network: Network, task: Task[Any], exploration: float) -> None:
    """Make this share of its steps stray from the likeliest action, which stays the same in every state.

    A policy that explores so much already is left as it is.
    """
    if network.log_std is None:
        _flatten(network, task, exploration)
    elif exploration:
        # Each component by itself, or one that is wide because it hardly matters would keep the others narrow.
        network.log_std.clamp_(min=math.log(NEAR / -special.ndtri(exploration / 2)))


def _flatten(network: Network, task: Task[Any], exploration: float) -> None:
    """Scale the logits down, judging by the states that the policy meets in the simulator."""
    batch = Batch(task, min(EPISODES, worlds_at_once(task)))
    states, seen = network.blank_states(batch.count), []

    def act(_: Any) -> Any:
        nonlocal states
        distribution, _, states = network.unroll(torch.from_numpy(batch.observations).to(states.device), states)
        assert isinstance(distribution, Categorical)
        seen.append(distribution.log_probabilities.cpu()[:, ~(batch.terminated | batch.truncated)])
        return distribution.likeliest().cpu().numpy()

    deque(itertools.islice(play(batch, act, 0), MOST_STEPS + 1), maxlen=0)
    log_probabilities = torch.cat(seen, 1)

    def surplus(scale: float) -> float:
        return float(1 - (scale * log_probabilities).softmax(0).amax(0).mean()) - exploration

    if surplus(1) < 0:
        scale = optimize.brentq(surplus, SOFTEST, 1) if surplus(SOFTEST) > 0 else SOFTEST
        network.head.weight[:-1] *= scale
        network.head.bias[:-1] *= scale
