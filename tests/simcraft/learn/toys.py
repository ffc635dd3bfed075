"""A network and an environment small enough to work out by hand."""

import gymnasium as gym
import numpy as np
import torch

from simcraft.learn.network import Network

SPACE = gym.spaces.Box(0, 1, (1,), np.uint8)


def valuing_by_observation():
    """A network whose value is its one input, and whose two actions are equally likely."""
    network = Network(SPACE, gym.spaces.Discrete(2), width=1, layers=1)
    with torch.no_grad():
        network.hidden[0].weight.fill_(1)
        network.hidden[0].bias.zero_()
        network.head.weight.copy_(torch.tensor([[0.0], [0.0], [1.0]]))
    return network


class Fates:
    """From a state worth 2, world 0 dies, world 1 times out and world 2 goes on. Each is paid 1."""

    num_envs = 3

    def reset(self, seed):
        return np.full((3, 1), 2, np.uint8), {}

    def step(self, actions):
        info = {"final_obs": np.full((3, 1), 10, np.uint8), "final_info": {"success": np.zeros(3, bool)}}
        terminated, truncated = np.array([True, False, False]), np.array([False, True, False])
        return np.full((3, 1), 4, np.uint8), np.ones(3, np.float32), terminated, truncated, info
