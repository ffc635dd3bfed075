"""RLlib's PPO, with one compiled batch of fire mazes in each of its env runners.

pip install "ray[rllib]" && python examples/rllib_ppo.py --runners 2
"""

import os

# Ray reads these as it loads. Without the second, it swaps 127.0.0.1 for an address that the network can reach.
os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}

import argparse
import time
from unittest import mock

import gymnasium as gym
import numpy as np
import ray
import ray.tune
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.default_model_config import DefaultModelConfig

from simcraft.evaluation import evaluate
from simcraft.tasks import make_task

WORLDS, ROLLOUT = 256, 4096


def make_mazes(config):
    # The prefix imports simcraft in a worker. RLlib's networks take floats, and the maze gives bytes.
    envs = gym.make_vec("simcraft:simcraft/FireMaze-v0", config["num_envs"])
    floats = gym.spaces.Box(0, 30, envs.single_observation_space.shape, np.float32)
    return gym.wrappers.vector.TransformObservation(envs, np.float32, single_observation_space=floats)


def start_ray():
    # With its dashboard and statistics off, Ray still starts a server that asks clouds' metadata addresses where it is.
    with mock.patch("ray._private.services.start_api_server", return_value=(None, None)):
        ray.init("local", include_dashboard=False, _node_ip_address="127.0.0.1")


def train(steps, runners):
    start_ray()
    ray.tune.register_env("fire-maze", make_mazes)
    algorithm = (
        PPOConfig()
        .environment("fire-maze")
        .env_runners(
            num_env_runners=runners,
            num_envs_per_env_runner=WORLDS // max(runners, 1),
            gym_env_vectorize_mode="vector_entry_point",
        )
        .training(train_batch_size_per_learner=ROLLOUT, minibatch_size=512, num_epochs=2, lr=2e-3)
        .training(gamma=0.95, lambda_=0.8, entropy_coeff=0.01, use_kl_loss=False)
        .rl_module(model_config=DefaultModelConfig(fcnet_hiddens=[64, 64]))
        .build_algo()
    )
    start, taken = time.perf_counter(), 0
    while taken < steps:
        taken = algorithm.train()["num_env_steps_sampled_lifetime"]
    seconds, module = time.perf_counter() - start, algorithm.get_module()

    def policy(observations):
        return module.forward_inference({"obs": torch.tensor(observations).float()})["action_dist_inputs"].argmax(1)

    score = evaluate(make_task("fire-maze"), policy)
    print(
        f"RLlib's PPO: escapes {score['success_rate']:.1%} of {score['episodes']:,} unseen mazes,"
        f" after {taken:,.0f} steps in {seconds:.0f} s"
    )
    algorithm.stop()
    ray.shutdown()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--steps", type=int, default=200_000)
    parser.add_argument("--runners", type=int, default=0, help="worker processes; with 0, this one plays")
    train(**vars(parser.parse_args()))
