import math

import numpy as np
import pytest
import torch
from gymnasium.spaces import Box
from torch import distributions as reference

from simcraft.learn.distributions import Categorical, Gaussian
from simcraft.learn.network import Network
from simcraft.learn.policy import Policy
from simcraft.learn.softening import soften

PAIRS = Box(-1, 1, (2,), np.float32)


def gaussians(random):
    means, log_std = torch.randn(3, 5, generator=random), torch.randn(3, generator=random)
    return Gaussian(means, log_std), reference.Independent(reference.Normal(means.T, log_std.exp()), 1)


def categoricals(random):
    logits = torch.randn(3, 5, generator=random)
    return Categorical(logits), reference.Categorical(logits=logits.T)


@pytest.mark.parametrize("make", [gaussians, categoricals])
def test_the_formulas_are_pytorchs(make):
    random = torch.Generator().manual_seed(0)
    (ours, theirs), (our_anchor, their_anchor) = make(random), make(random)
    actions = ours.sample(random)
    torch.testing.assert_close(ours.log_probability(actions), theirs.log_prob(actions))
    torch.testing.assert_close(ours.entropy(), theirs.entropy().mean())
    torch.testing.assert_close(ours.divergence_from(our_anchor), reference.kl_divergence(their_anchor, theirs).mean())


def test_gaussian_samples_have_their_mean_and_deviation_and_are_not_clipped():
    gaussian = Gaussian(torch.tensor([[0.25], [-3.0]]).expand(2, 20_000), torch.tensor([0.1, 0.5]).log())
    for samples in gaussian.sample(torch.Generator().manual_seed(0)), gaussian.sample_on_host(np.random.default_rng(0)):
        assert samples.mean(0).tolist() == pytest.approx([0.25, -3], abs=0.015)
        assert samples.std(0).tolist() == pytest.approx([0.1, 0.5], rel=0.02)


def test_a_policy_gives_the_clipped_mean():
    network = Network(PAIRS, PAIRS, 4, 1)
    with torch.no_grad():
        network.head.weight.zero_()
        network.head.bias[:2] = torch.tensor([0.25, -3])
    assert Policy(network)([0.0, 0.0]).tolist() == [0.25, -1]
    assert Policy(network)(torch.zeros(3, 2)).tolist() == [[0.25, -1]] * 3


def test_observations_are_scaled_by_their_larger_bound():
    space = Box(np.float32([-4, -1, -8, -math.inf]), np.float32([2, 2, 0, math.inf]))
    assert Network(space, PAIRS, 4, 1).scale.tolist() == [1 / 4, 1 / 2, 1 / 8, 1]


@pytest.mark.parametrize(("exploration", "narrowest"), [(0, 0.01), (0.3173, 0.25), (0.0455, 0.125)])
def test_softening_widens_only_the_narrow_components(exploration, narrowest):
    """Those shares of a Gaussian lie beyond one deviation and two."""
    network = Network(PAIRS, PAIRS, 4, 1)
    network.log_std.data = torch.tensor([0.01, 0.9]).log()
    soften(network, None, exploration)
    assert network.log_std.exp().tolist() == pytest.approx([narrowest, 0.9], rel=1e-3)
