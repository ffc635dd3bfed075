"""Stable-Baselines3's PPO beside sb3-contrib's TRPO, on one compiled batch of fire mazes.

pip install ".[sb3]" && python examples/sb3_ppo_trpo.py
"""

import argparse
import time

from sb3_contrib import TRPO
from stable_baselines3 import PPO

from simcraft.evaluation import evaluate
from simcraft.sb3 import BatchVecEnv

# Steps are cheap, so each is learnt from once. SB3's defaults suit one slow environment.
WORLDS = 1024
COMMON = {"n_steps": 8, "batch_size": 1024, "gamma": 0.95, "gae_lambda": 0.8, "learning_rate": 3e-3}
SETTINGS = {
    PPO: COMMON | {"n_epochs": 1, "ent_coef": 0.01},
    TRPO: COMMON | {"n_critic_updates": 1, "cg_max_steps": 10, "sub_sampling_factor": 4, "target_kl": 0.02},
}


def train(learner, steps, seed):
    envs = BatchVecEnv("simcraft/FireMaze-v0", WORLDS)
    model = learner("MlpPolicy", envs, seed=seed, device="cpu", **SETTINGS[learner])
    start = time.perf_counter()
    model.learn(steps)
    seconds = time.perf_counter() - start
    score = evaluate(envs.task, lambda observations: model.predict(observations, deterministic=True)[0])
    print(
        f"{learner.__name__}: escapes {score['success_rate']:.1%} of {score['episodes']:,} unseen mazes,"
        f" after {model.num_timesteps:,} steps in {seconds:.0f} s"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for learner in SETTINGS:
        train(learner, arguments.steps, arguments.seed)
