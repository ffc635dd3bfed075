"""PPO in one file, in CleanRL's style, on `gym.make_vec`. It needs nothing that SimCraft does not.

python examples/cleanrl_ppo.py
"""

import argparse
import time

import gymnasium as gym
import torch
from torch import nn
from torch.distributions import Categorical

from simcraft.evaluation import evaluate  # any import from simcraft registers its ids

WORLDS, HORIZON, MINIBATCH = 1024, 8, 1024
LEARNING_RATE, GAMMA, LAMBDA, CLIP, ENTROPY = 5e-3, 0.95, 0.8, 0.2, 0.01


class Agent(nn.Module):
    def __init__(self, envs):
        super().__init__()
        (inputs,), actions = envs.single_observation_space.shape, envs.single_action_space.n
        self.highest = torch.tensor(envs.single_observation_space.high)
        self.body = nn.Sequential(nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU())
        self.actor, self.critic = nn.Linear(64, actions), nn.Linear(64, 1)

    def forward(self, observations):
        hidden = self.body(torch.as_tensor(observations) / self.highest)
        return Categorical(logits=self.actor(hidden), validate_args=False), self.critic(hidden).squeeze(-1)


@torch.no_grad()
def rollout(envs, agent, observations):
    """The observations to go on from, and the observation, action, log-probability, advantage and return of steps."""
    steps = []
    for _ in range(HORIZON):
        policy, values = agent(observations)
        actions = policy.sample()
        following, rewards, terminated, truncated, info = envs.step(actions.numpy())
        # Nothing follows a death. A time-out only cuts the episode short, so its last observation keeps its value.
        rewards[truncated] += GAMMA * agent(info["final_obs"][truncated])[1].numpy()
        step = observations, actions, policy.log_prob(actions), values, rewards, ~(terminated | truncated)
        steps.append(map(torch.as_tensor, step))
        observations = following
    seen, actions, log_probs, values, rewards, goes_on = map(torch.stack, zip(*steps, strict=True))

    advantages, advantage, next_value = torch.zeros_like(rewards), 0, agent(observations)[1]
    for t in reversed(range(HORIZON)):
        advantage = rewards[t] + GAMMA * goes_on[t] * (next_value + LAMBDA * advantage) - values[t]
        advantages[t], next_value = advantage, values[t]
    return observations, [each.flatten(0, 1) for each in (seen, actions, log_probs, advantages, advantages + values)]


def update(agent, optimizer, observations, actions, log_probs, advantages, returns):
    policy, values = agent(observations)
    ratio = (policy.log_prob(actions) - log_probs).exp()
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    gain = torch.min(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages)
    loss = (0.5 * (values - returns) ** 2 - gain - ENTROPY * policy.entropy()).mean()
    optimizer.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
    optimizer.step()


def train(steps, seed):
    torch.manual_seed(seed)
    # With Gymnasium's default, NextStep, the step after each ending is no transition, and would have to be left out.
    envs = gym.make_vec("simcraft/FireMaze-v0", WORLDS, autoreset_mode="SameStep")
    agent = Agent(envs)
    optimizer = torch.optim.Adam(agent.parameters(), eps=1e-5)
    observations, _ = envs.reset(seed=seed)
    start, rollouts = time.perf_counter(), -(-steps // (WORLDS * HORIZON))
    for done in range(rollouts):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / rollouts)
        observations, batch = rollout(envs, agent, observations)
        for chosen in torch.randperm(WORLDS * HORIZON).split(MINIBATCH):
            update(agent, optimizer, *(each[chosen] for each in batch))
    seconds = time.perf_counter() - start
    score = evaluate(envs.task, lambda observations: agent(observations)[0].mode.numpy())
    print(
        f"PPO: escapes {score['success_rate']:.1%} of {score['episodes']:,} unseen mazes,"
        f" after {rollouts * WORLDS * HORIZON:,} steps in {seconds:.0f} s"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    train(**vars(parser.parse_args()))
