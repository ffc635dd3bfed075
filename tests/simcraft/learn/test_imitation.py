import math
import types

import numpy as np
import pytest
import torch

from simcraft.learn.imitation import FromEpisodes, FromExpert
from simcraft.learn.runs import RunFolder
from simcraft.learn.settings import PPOSettings
from tests.simcraft.learn.toys import Fates, valuing_by_observation


def test_the_loss_by_hand():
    network = valuing_by_observation()
    network.head.bias.data[:2] = torch.tensor([0.2, 0.8]).log()
    episode = types.SimpleNamespace(actions=[0])
    imitation = FromEpisodes([episode], network, PPOSettings(value_weight=0.5, entropy_weight=0))
    observations, ignored = torch.tensor([[1], [3]], dtype=torch.uint8), torch.tensor([7.0, -7.0])
    loss = imitation.loss(observations, torch.tensor([0, 1]), ignored, ignored, torch.zeros(2), remaining=1)
    assert loss.item() == pytest.approx(0.5 * (1 + 9) / 2 - (math.log(0.2) + math.log(0.8)) / 2)


@pytest.mark.parametrize("remaining", [1, 0.25])
def test_the_expert_labels_every_step_and_takes_ever_fewer(remaining):
    envs, network = Fates(), valuing_by_observation()
    envs.batch = types.SimpleNamespace(planner=lambda _: lambda _: np.ones(3, np.int64))
    network.head.bias.data[0] = 50
    imitation = FromExpert(envs, network, PPOSettings(horizon=500))
    imitation.start(0)
    imitation.iterate(remaining)
    assert imitation.examples.all()
    assert imitation.source.actions.float().mean().item() == pytest.approx(remaining, abs=0.04)


def test_the_expert_teaches_the_ghast_what_ppo_cannot_find_in_as_many_steps(tmp_path, result):
    flags = "train", "ghast-tennis", "--device", "cpu", "--steps", 60_000, "--worlds", 64, "--minibatch", 256
    taught = result(*flags, "--demos", "expert", "--imitation", 1, "--out", tmp_path / "taught")
    assert taught["success_rate"] > 0.9 > 0.6 > result(*flags, "--out", tmp_path / "alone")["success_rate"]
    assert RunFolder(tmp_path / "taught").read().demonstrators == ("script",)


@pytest.mark.parametrize(
    "learner",
    [("--worlds", 64), ("--algo", "dqn", "--worlds", 8), ("--algo", "evolve"), ("--malmo", "stand-in", "--horizon", 1)],
)
def test_every_learner_starts_from_a_dataset(tmp_path, result, learner):
    result("record", "fire-maze", "--agent", "expert", "--episodes", 60, "--out", tmp_path / "shown")
    flags = "--demos", tmp_path / "shown", "--steps", 1, "--device", "cpu", "--out", tmp_path / "run"
    trained = result("train", "fire-maze", *learner, *flags)
    assert trained["success_rate"] > trained["random"]["success_rate"] + 0.15
    assert trained["steps"] > 0


def test_a_run_that_learnt_from_a_transfers_levels_is_scored_on_others(run, result):
    result("transfer", run, "--malmo", "stand-in", "--episodes", 3, "--seed", 0)
    flags = "--steps", 1, "--worlds", 16, "--device", "cpu"
    taught = result("train", "fire-maze", "--demos", run / "transfer/recordings", *flags, "--out", "taught")
    result("train", "fire-maze", "--from", "taught", *flags, "--out", "child")
    for name in ("taught", "child"):
        assert result("eval", name) == result("eval", name, "--seed", 1) != result("eval", name, "--seed", 0)
    assert taught["mean_return"] == result("eval", "taught")["mean_return"]


def test_a_dataset_of_other_rewards_is_cloned_and_the_clone_outlives_the_first_updates(tmp_path, monkeypatch, result):
    monkeypatch.chdir(tmp_path)
    result("record", "fire-maze", "--agent", "expert", "--episodes", 60, "-o", "rewards=published", "--out", "shown")
    flags = "train", "fire-maze", "--demos", "shown", "--device", "cpu", "--steps", 30_000
    clone = result(*flags, "--imitation", 1, "--out", "clone")
    assert clone["steps"] == 0
    assert clone["success_rate"] > clone["random"]["success_rate"] + 0.15
    assert result(*flags, "--imitation", 1, "--out", "clone", "--resume")["fingerprints"] == clone["fingerprints"]
    assert result(*flags, "--out", "more")["success_rate"] > clone["success_rate"] - 0.1


def test_a_control_that_was_never_shown_to_move_can_still_be_explored(tmp_path, result):
    options = "ghast-tennis", "-o", "actions=continuous"
    result("record", *options, "--episodes", 4, "--out", tmp_path / "shown")
    flags = "--demos", tmp_path / "shown", "--imitation", 1, "--learning-rate", 0.05, "--device", "cpu", "--steps", 1
    result("train", *options, *flags, "--out", tmp_path / "run")
    # A tenth of a Gaussian lies beyond 1.645 deviations, which are to be 0.25.
    narrowest = RunFolder(tmp_path / "run").policy().network.log_std.exp().min().item()
    assert narrowest == pytest.approx(0.25 / 1.645, rel=1e-3)
