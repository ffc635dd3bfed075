import math

import gymnasium as gym
import numpy as np
import pytest
import torch

from simcraft.evaluation import evaluate
from simcraft.learn import ranks
from simcraft.learn.adam import Adam
from simcraft.learn.network import Network
from simcraft.learn.policy import Policy
from simcraft.learn.ppo import PPO, advantages_of
from simcraft.learn.settings import PPOSettings
from tests.simcraft.learn.toys import Fates, valuing_by_observation


def test_a_time_out_is_bootstrapped_from_its_final_observation_and_a_death_is_not():
    ppo = PPO(Fates(), valuing_by_observation(), PPOSettings(horizon=1))
    ppo.start(0)
    ppo.roll_out()
    advantages = advantages_of(ppo.source.rewards, ppo.values, ppo.source.over, ppo.bootstraps, 0.5, 1.0)
    assert advantages.tolist() == [[1 - 2, 1 + 0.5 * 10 - 2, 1 + 0.5 * 4 - 2]]


def test_an_episode_is_counted_whole_when_it_ends():
    class Staggered(Fates):
        """World 0 ends every second step, world 1 every fifth, and world 2 never. Each step pays 3."""

        steps = 0

        def step(self, actions):
            self.steps += 1
            observations, rewards, *_, info = super().step(actions)
            return observations, 3 * rewards, self.steps % np.array([2, 5, 99]) == 0, np.zeros(3, bool), info

    ppo = PPO(Staggered(), valuing_by_observation(), PPOSettings(horizon=3))
    ppo.start(0)
    assert [ppo.iterate(1.0).tolist() for _ in range(2)] == [[1, 0, 3 * 2, 2], [3, 0, 3 * 9, 2 + 2 + 5]]


def test_advantages_do_not_cross_the_end_of_an_episode():
    rewards, values = torch.tensor([[1.0], [2.0], [4.0]]), torch.tensor([[0.0], [2.0], [0.0], [8.0]])
    advantages = advantages_of(rewards, values, torch.tensor([[False], [True], [False]]), torch.zeros(3, 1), 0.5, 0.5)
    # The errors are 1 + 1 - 0, 2 - 2 and 4 + 4 - 0. The last must not reach the first two.
    assert advantages.flatten().tolist() == [2, 0, 8]


def test_the_loss_by_hand():
    ppo = PPO(Fates(), valuing_by_observation(), PPOSettings(clip=0.2, value_weight=0.5, entropy_weight=0.1))
    observations, actions = torch.tensor([[1], [3]], dtype=torch.uint8), torch.tensor([0, 1])
    before = torch.tensor([0.25, 0.25]).log()  # so both ratios are 2: clipped for a gain, and not for a loss
    loss = ppo.loss(observations, actions, before, torch.tensor([1.0, -1.0]), torch.tensor([0.0, 0.0]), remaining=0.5)
    assert loss.item() == pytest.approx(0.5 * (1 + 9) / 2 - (1.2 - 2) / 2 - 0.1 * 0.5 * math.log(2))


def test_actions_are_drawn_with_the_networks_probabilities():
    network = valuing_by_observation()
    with torch.no_grad():
        network.head.bias[:2] = torch.tensor([0.2, 0.8]).log()
    ppo = PPO(Fates(), network, PPOSettings(horizon=1500))
    ppo.start(0)
    ppo.roll_out()
    assert ppo.source.actions.float().mean() == pytest.approx(0.8, abs=0.025)


def test_our_adam_steps_as_pytorchs_does_after_clipping():
    ours, theirs = (valuing_by_observation() for _ in range(2))
    adam, reference = Adam(ours, 0.5), torch.optim.Adam(theirs.parameters(), 0.1, (0.9, 0.99))
    for size in (5, 0.01, 2):
        adam.descend(ours(torch.tensor([[size]]))[1].square().sum(), 0.1)
        reference.zero_grad()
        theirs(torch.tensor([[size]]))[1].square().sum().backward()
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), 0.5)
        reference.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_ppo_learns_the_maze_in_1_000_000_steps():
    settings = PPOSettings(width=64)
    envs = gym.make_vec("simcraft/FireMaze-v0", settings.worlds, autoreset_mode="SameStep")
    torch.manual_seed(0)
    network = Network(envs.single_observation_space, envs.single_action_space, settings.width, settings.layers)
    ppo = PPO(envs, network, settings)
    assert evaluate(envs.task, Policy(ppo.network), 500)["success_rate"] < 0.3
    ppo.start(0)
    iterations = 1_000_000 // ppo.source.actions.numel()
    for done in range(iterations):
        ppo.iterate(1 - done / iterations)
    assert evaluate(envs.task, Policy(ppo.network), 500)["success_rate"] > 0.95


def test_gradients_are_averaged_over_ranks(monkeypatch):
    monkeypatch.setattr(ranks, "COUNT", 2)
    monkeypatch.setattr(torch.distributed, "all_reduce", lambda own: own.add_(torch.tensor([3.0, 6, 9])))
    means = ranks.averaged([torch.tensor([[1.0, 2.0]]), torch.tensor([3.0])])
    assert [each.tolist() for each in means] == [[[2, 4]], [6]]
