import json

import gymnasium as gym
import numpy as np
import pytest
import torch

import simcraft
from simcraft import InputError
from simcraft.envs import Env
from simcraft.evaluation import first_seed
from simcraft.learn.checkpoints import write_tensors
from simcraft.learn.network import Network
from simcraft.learn.policy import Policy
from simcraft.learn.ppo import PPO, Proximal
from simcraft.learn.runs import RunFolder
from simcraft.learn.settings import PPOSettings


def remembering(memory):
    torch.manual_seed(0)
    return Network(gym.spaces.Box(0, 1, (3,), np.uint8), gym.spaces.Discrete(2), 16, 1, memory=memory)


class Cues:
    """An episode shows one of two cues, and one to three steps later asks which. Its time is then up."""

    num_envs = 128

    def reset(self, seed):
        self.random = np.random.default_rng(seed)
        self.cues, self.waits = np.zeros((2, self.num_envs), int)
        return self.deal(np.ones(self.num_envs, bool)), {}

    def deal(self, over):
        self.cues[over], self.waits[over] = (self.random.integers(*ends, over.sum()) for ends in ((0, 2), (1, 4)))
        return np.stack([over & (self.cues == 0), over & (self.cues == 1), self.waits == 0], 1).astype(np.uint8)

    def step(self, actions):
        over = self.waits == 0
        right = over & (actions == self.cues)
        self.waits -= 1
        info = {"final_obs": np.ones((self.num_envs, 3), np.uint8), "final_info": {"success": right}}
        return self.deal(over), right.astype(np.float32), np.zeros_like(over), over, info


@pytest.mark.parametrize(("memory", "low", "high"), [(0, 0.4, 0.6), (8, 0.98, 1)])
def test_only_a_memory_recalls_the_cue(memory, low, high):
    cues, network = Cues(), remembering(memory)
    ppo = PPO(cues, network, PPOSettings(minibatch=256, learning_rate=0.02, discount=0.7))
    ppo.start(0)
    for done in range(30):
        ppo.iterate(1 - done / 30)
    actor, (observations, _), answers = Policy(network).new_actor(), cues.reset(1), []
    for _ in range(20):
        observations, rewards, _, over, _ = cues.step(actor(observations))
        actor.reset(over)
        answers += rewards[over].tolist()
    assert low <= np.mean(answers) <= high


def test_a_rollout_remembers_each_episode_from_its_start_to_its_time_out():
    network = remembering(8)
    ppo = PPO(Cues(), network, PPOSettings(horizon=5))
    ppo.start(0)
    rollouts = []
    for _ in range(2):
        ppo.roll_out()
        rollouts.append(
            [each[:5].clone() for each in (ppo.source.observations, ppo.values, ppo.source.over, ppo.bootstraps)]
        )
    observations, values, over, bootstraps = map(torch.cat, zip(*rollouts, strict=True))
    for world in range(8):
        start = 0
        for end in over[:, world].nonzero()[:, 0] + 1:
            alone = torch.cat([observations[start:end, world], torch.ones(1, 3)])
            expected = network.unroll(alone, network.blank_states(1))[1]
            torch.testing.assert_close(
                torch.cat([values[start:end, world], bootstraps[end - 1 : end, world]]), expected
            )
            start = end


@pytest.fixture
def replayed(monkeypatch):
    """For each minibatch, how far its log-probabilities are from those when it was played. Nothing is learnt."""
    errors, loss = [], Proximal.loss

    def spy(self, observations, actions, before, *rest, sequences, **keywords):
        for network, states in (self.network, sequences.states), (self.anchor, sequences.anchor_states):
            if network:
                distribution, *_ = network.unroll(observations, states, sequences.firsts.flatten())
                errors.append((distribution.log_probability(actions) - before).abs().max().item())
        return 0 * loss(self, observations, actions, before, *rest, sequences=sequences, **keywords)

    monkeypatch.setattr(Proximal, "loss", spy)
    return errors


def test_an_update_replays_the_memory_that_acted(replayed):
    ppo = PPO(Cues(), remembering(8), PPOSettings(horizon=3, minibatch=100))
    ppo.start(0)
    for _ in range(3):
        ppo.iterate(1.0)
    assert len(replayed) == 3 * 4
    assert max(replayed) < 1e-5


def test_a_policy_with_a_memory_acts_only_through_an_actor():
    policy, batch = Policy(remembering(8)), np.zeros((5, 3), np.uint8)
    with pytest.raises(InputError, match="new_actor"):
        policy(batch)
    actor = policy.new_actor()
    actor(batch)
    with pytest.raises(InputError, match=r"booleans of shape \(5,\)"):
        actor.reset([0, 1])
    with pytest.raises(InputError, match=r"batch of shape \(5,\), not \(\)"):
        actor(batch[0])
    actor.reset()
    assert actor(batch[0]) in (0, 1)


def test_every_command_plays_a_run_with_a_memory(tmp_path, monkeypatch, result, refusal, replayed):
    monkeypatch.chdir(tmp_path)
    small = "--device", "cpu", "--worlds", 16, "--width", 16, "-o", "timing=ideal", "-o", "fires=0", "-o", "size=5"
    result("train", "fire-maze", "--memory", 8, "--steps", 1, "--out", "run", *small)
    assert result("train", "fire-maze", "--resume", "--steps", 256, "--out", "run", "--device", "cpu")["steps"] == 256
    folder, policy = RunFolder(tmp_path / "run"), simcraft.load("run")
    with torch.no_grad():  # a unit creeps up from 0 to 1, and each quarter of its way favours the next action
        policy.network.cell.bias_ih[8:] = 2.5
        policy.network.head.weight[:4, 16] = torch.tensor([0, 8, 16, 24])
        policy.network.head.bias[:4] = torch.tensor([0, -2, -6, -12])
    write_tensors(policy.network.state_dict(), folder.weights)

    env, played = Env("fire-maze", **folder.read().options), []
    for episode in range(4):
        actor, (observation, _), over = policy.new_actor(), env.reset(seed=first_seed(0) + episode), False
        played.append([])
        while not over:
            played[-1].append(int(action := actor(observation)))
            observation, _, *ends, _ = env.step(action)
            over = any(ends)
    assert all(len(set(actions)) > 1 for actions in played)
    steps = np.mean(list(map(len, played)))
    assert result("eval", "run", "--episodes", 4)["mean_steps"] == steps
    result("transfer", "run", "--malmo", "stand-in:3", "--episodes", 4)
    for episode, actions in enumerate(played):
        pair = json.loads((tmp_path / f"run/transfer/episodes/{episode:05}.json").read_bytes())
        assert pair["game"]["actions"] == pair["simulator"]["actions"] == actions

    replayed.clear()
    result("finetune", "run", "--malmo", "stand-in:3", "--steps", 150, "--episodes", 1, "--device", "cpu")
    assert max(replayed) < 1e-4
    assert "--memory" in refusal("finetune", "run", "--malmo", "stand-in", "--memory", 0)
