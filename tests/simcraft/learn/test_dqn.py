import gymnasium as gym
import numpy as np
import pytest
import torch

from simcraft.learn.dqn import DQN
from simcraft.learn.episodes import end_to_end
from simcraft.learn.network import Network
from simcraft.learn.replay import Replay, Transitions, transitions_of
from simcraft.learn.runs import RunFolder
from simcraft.learn.settings import DQNSettings
from simcraft.players import Played
from tests.simcraft.learn.toys import SPACE, Fates


def linear(*slopes):
    """Its outputs are its one input times these, of which the last is the value."""
    network = Network(SPACE, gym.spaces.Discrete(len(slopes) - 1), width=1, layers=1)
    with torch.no_grad():
        network.hidden[0].weight.fill_(1)
        network.hidden[0].bias.zero_()
        network.head.weight.copy_(torch.tensor(slopes)[:, None])
    return network


def test_returns_of_three_steps_stop_at_a_death_a_time_out_and_the_rollouts_end():
    """World 0 dies on its second step, world 1 times out on it, and world 2 goes on. Each is paid 1, 2, 4 and 8."""
    rewards = torch.tensor([1.0, 2, 4, 8])[:, None].expand(4, 3)
    over, timed_out = torch.zeros(2, 4, 3, dtype=torch.bool)
    over[1, :2] = timed_out[1, 1] = True
    following = (10 * torch.arange(4)[:, None] + torch.arange(3))[..., None]
    made = transitions_of(following, following[..., 0], rewards, following, over, timed_out, 0.5, 3)
    assert made.returns.view(4, 3).T.tolist() == [[2, 2, 8, 8], [2, 2, 8, 8], [3, 6, 8, 8]]
    assert made.discounts.view(4, 3).T.tolist() == [
        [0, 0, 1 / 4, 1 / 2],
        [1 / 4, 1 / 2] * 2,
        [1 / 8, 1 / 8, 1 / 4, 1 / 2],
    ]
    assert made.successors.view(4, 3).T.tolist() == [[10, 10, 30, 30], [11, 11, 31, 31], [22, 32, 32, 32]]


@pytest.mark.parametrize(("dueling", "error"), [(False, 1 + 0.5 * 2 * 3 - 1), (True, 1 + 0.5 * 2 * (4 - 1) - 6.5)])
def test_the_network_chooses_the_next_action_and_the_target_values_it(dueling, error):
    dqn = DQN(Fates(), linear(1.0, 2.0, 7.0), DQNSettings(dueling=dueling))
    dqn.target = linear(5.0, 3.0, 4.0)
    one = torch.ones(1)
    loss = dqn.loss(Transitions(one[None], torch.tensor([0]), one, 2 * one[None], one / 2))
    assert loss.item() == pytest.approx(abs(error) - 0.5)  # Huber's, past 1


def test_all_worlds_fill_one_replay_and_only_a_time_out_is_bootstrapped_from_its_final_observation():
    dqn = DQN(Fates(), linear(0.0, 0.0, 0.0), DQNSettings(horizon=1, discount=0.5, reward_scale=3))
    dqn.start(0)
    dqn.iterate(1.0)
    kept = {name: values.flatten().tolist() for name, values in dqn.replay.contents().items()}
    assert (kept["observations"], kept["returns"], kept["discounts"]) == ([2] * 3, [3] * 3, [0, 0.5, 0.5])
    assert kept["successors"][1:] == [10, 4]


def test_each_world_explores_at_its_own_rate():
    settings = DQNSettings(horizon=2000, epsilon=0.5, epsilon_spread=2, reuse=1e-9)
    dqn = DQN(Fates(), linear(1.0, 0.0, 0.0), settings)
    dqn.start(0)
    dqn.iterate(1.0)
    # Half of the random actions are the other one.
    assert dqn.source.actions.float().mean(0).tolist() == pytest.approx([1 / 4, 1 / 8, 1 / 16], abs=0.025)


def test_epsilon_falls_and_the_target_is_copied_on_schedule():
    settings = DQNSettings(horizon=1, minibatch=3, reuse=1, target_period=3, epsilon=0.1, epsilon_steps=18)
    dqn, copied = DQN(Fates(), linear(1.0, 0.0, 0.0), settings), []
    dqn.start(0)
    for _ in range(3):
        dqn.iterate(1.0)
        copied.append(dqn.target.head.bias.equal(dqn.network.head.bias))
    assert copied == [False, False, True]
    assert dqn.epsilon(0) == pytest.approx(0.55)


def test_a_full_replay_forgets_its_oldest_steps():
    replay = Replay(linear(0.0, 0.0), 4)
    for numbers, kept in ([1, 2, 3], [1, 2, 3]), ([4, 5], [2, 3, 4, 5]), ([6, 7, 8, 9, 10], [7, 8, 9, 10]):
        new = torch.tensor(numbers)
        replay.add(Transitions(new[:, None], new, new, new[:, None], new))
        assert replay.sample(200, torch.Generator().manual_seed(0)).actions.unique().tolist() == kept


def test_episodes_are_laid_end_to_end():
    def played(steps, timeout):
        return Played(np.arange(steps + 1), None, np.zeros(steps), None, np.ones(steps), False, timeout, {})

    laid = end_to_end([played(2, False), played(1, True)], "cpu")
    assert (laid.seen[laid.finals].tolist(), laid.seen[~laid.finals].tolist()) == ([2, 1], [0, 1, 0])
    assert (laid.over.tolist(), laid.timed_out.tolist()) == ([False, True, True], [False, False, True])


def test_dqn_learns_the_maze_in_400_000_steps_and_goes_on_in_the_game(tmp_path, result):
    trained = result("train", "fire-maze", "--algo", "dqn", "--steps", 400_000, "--out", tmp_path / "run")
    assert trained["success_rate"] > 0.95 > 0.6 > trained["random"]["success_rate"]
    tuned = result("finetune", tmp_path / "run", "--malmo", "stand-in:2", "--steps", 200, "--episodes", 20)
    assert tuned["algo"] == "dqn"
    assert tuned["fingerprints"] != trained["fingerprints"]
    assert tuned["after"]["success_rate"] >= 0.8


def test_dqn_learns_in_the_game_from_scratch(tmp_path, result):
    flags = "-o", "fires=0", "-o", "size=5", "--out", tmp_path
    trained = result("train", "fire-maze", "--algo", "dqn", "--malmo", "stand-in", "--steps", 5000, *flags)
    assert trained["success_rate"] > 0.7  # an untrained network walks into a wall until its time is up
    assert trained["mean_steps"] < trained["random"]["mean_steps"]


@pytest.mark.parametrize(
    ("task", "preset", "replay", "layers"),
    [
        ("find-the-goal", "marlo", 50_000, [(256, 12), (256, 256), (256, 256), (6, 256)]),
        # With same padding, 13 cells become 4, 2 and 2.
        ("fire-maze", "vivere", 500_000, [(32, 4, 8, 8), (64, 32, 4, 4), (64, 64, 3, 3), (512, 64 * 2 * 2), (5, 512)]),
    ],
)
def test_a_preset_has_its_authors_network(tmp_path, result, task, preset, replay, layers):
    result("train", task, "--algo", "dqn", "--preset", preset, "--steps", 40, "--out", tmp_path)
    folder = RunFolder(tmp_path)
    assert [each.shape for each in folder.policy().network.parameters() if each.ndim > 1] == layers
    assert folder.read().settings.replay == replay
