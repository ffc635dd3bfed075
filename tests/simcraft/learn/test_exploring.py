import math

import pytest
import torch

from simcraft.envs import VectorEnv
from simcraft.learn.distributions import Categorical
from simcraft.learn.novelty import Novelty


def test_a_step_is_paid_for_how_seldom_its_cell_was_visited():
    places = torch.zeros(4, 3, dtype=torch.float64)
    novelty = Novelty(places, steps=1)
    places[:, 0] = torch.tensor([0.1, 0.5, 0.9, -0.1])
    novelty.note(0)
    third = math.log(3)
    assert novelty.bonuses()[0].tolist() == pytest.approx([-third / 4] * 3 + [3 * third / 4])

    # The counts fade to 2.7 and 0.9, and each gains 2.
    places[2, 0] = -0.5
    novelty.note(0)
    half = math.log(4.7 / 2.9) / 2
    assert novelty.bonuses()[0].tolist() == pytest.approx([-half, -half, half, half])


def test_the_barrier_still_lifts_an_action_that_the_entropy_has_given_up():
    logits = torch.tensor([[0.0], [-20.0]], requires_grad=True)
    (by_barrier,) = torch.autograd.grad(Categorical(logits).barrier(), logits)
    (by_entropy,) = torch.autograd.grad(Categorical(logits).entropy(), logits)
    assert by_barrier[1].item() == pytest.approx(0.5)
    assert by_entropy[1].item() < 1e-6


def test_an_environments_places_follow_its_players():
    envs = VectorEnv("fire-maze", 3)
    places = envs.places
    envs.reset(seed=0)
    assert places.any()
    assert places.tolist() == [list(row) for row in envs.batch.backend.senses[:][["x", "y", "z"]].tolist()]
