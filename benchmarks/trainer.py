"""Our PPO on the cost-free environment and network of PufferLib's benchmark. Prints steps a second, by minibatch."""

import json
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box, Discrete

from simcraft.learn.network import Network
from simcraft.learn.ppo import PPO
from simcraft.learn.settings import PPOSettings
from simcraft.speed import rate

WORLDS, HORIZON, INPUTS, ACTIONS, WIDTH = 1024, 64, 121, 5, 128


class Free:
    num_envs = WORLDS

    def __init__(self) -> None:
        self.observations = np.random.default_rng(0).integers(4, size=(WORLDS, INPUTS), dtype=np.uint8)
        self.rewards, self.never = np.zeros(WORLDS, np.float32), np.zeros(WORLDS, bool)

    def reset(self, seed: int) -> Any:
        return self.observations, {}

    def step(self, actions: Any) -> Any:
        return self.observations, self.rewards, self.never, self.never, {"final_info": {"success": self.never}}


def speed(minibatch: int) -> float:
    network = Network(Box(0, 255, (INPUTS,), np.uint8), Discrete(ACTIONS), WIDTH, 1, torch.nn.functional.gelu)
    assert sum(parameter.numel() for parameter in network.parameters()) == 16_390, "PufferLib's network has that many"
    ppo = PPO(Free(), network, PPOSettings(worlds=WORLDS, horizon=HORIZON, epochs=1, minibatch=minibatch))
    ppo.start(0)

    def advance() -> int:
        ppo.iterate(1.0)
        return WORLDS * HORIZON

    advance()
    return rate(advance, 3)


if __name__ == "__main__":
    print(json.dumps({minibatch: speed(minibatch) for minibatch in (2048, 8192)}))
