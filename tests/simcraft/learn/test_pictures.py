import gymnasium as gym
import numpy as np
import pytest
import torch

import simcraft
from simcraft import InputError
from simcraft.learn.adam import Adam
from simcraft.learn.encoders import Planes
from simcraft.learn.network import Network
from simcraft.learn.policy import Policy
from simcraft.learn.ppo import PPO
from simcraft.learn.settings import PPOSettings
from simcraft.rows import unpacked

BOTH, RGB = ("depth", "kind"), ("red", "green", "blue")
SIGHTS = (17,), (10, 11), (240,)


def bytes_of(*shape):
    return gym.spaces.Box(0, 255, shape, np.uint8)


def seeing(width, height, channels=BOTH, state=0, **settings):
    torch.manual_seed(0)
    picture = bytes_of(height, width, len(channels))
    space = gym.spaces.Dict(pixels=picture, state=bytes_of(state)) if state else picture
    return Network(space, gym.spaces.Discrete(4), 32, 1, channels=channels, sights=SIGHTS, **settings)


def rows_for(network, *worlds):
    return np.random.default_rng(0).integers(256, size=(*worlds, network.row_length), dtype=np.uint8)


@pytest.mark.parametrize("groups", [1, 2, 3])
def test_planes_by_hand(groups):
    rows = torch.tensor([[0, 112, 17, 176, 11, 240, 240, 48, 1]], dtype=torch.uint8)[:, 1:]  # not aligned
    expected = torch.tensor([[0.0, 1, 0, 0], [1, 0, 1, 0], [2, 0, 0, 1], [-1, 0, 0, 0]]).view(1, 2, 2, 4)
    assert Planes((2, 2, 2), BOTH, SIGHTS[:groups])(rows).equal(expected[..., : 1 + groups])
    assert Planes((2, 2, 1), ("kind",), SIGHTS[:groups])(rows[:, 1::2]).equal(expected[..., 1 : 1 + groups])
    assert Planes((2, 2, 1), ("depth",), SIGHTS[:groups])(rows[:, ::2]).equal(expected[..., :1])


@pytest.mark.parametrize(
    ("size", "channels"),
    [((1, 1), BOTH), ((37, 23), BOTH), ((3, 300), ("kind",)), ((160, 120), RGB), ((641, 479), RGB)],
)
def test_a_picture_of_any_size_makes_a_small_network_that_sees_its_corners(size, channels):
    network = seeing(*size, channels, state=3)
    assert sum(parameter.numel() for parameter in network.parameters()) < 60_000
    rows = torch.zeros(4, network.row_length, dtype=torch.uint8)
    rows[1, len(channels) - 1] = rows[2, -4] = rows[3, -1] = 240
    values = network(rows)[1]
    assert (values[1:] != values[0]).all()


@pytest.mark.parametrize(
    ("size", "channels"), [((48, 32), BOTH), ((48, 32), ("kind",)), ((37, 23), BOTH), ((160, 120), RGB), ((8, 4), BOTH)]
)
def test_a_gpus_narrow_numbers_give_the_same_values(size, channels):
    network = seeing(*size, channels, state=3)
    rows = torch.from_numpy(np.random.default_rng(0).choice(np.uint8([3, 10, 17, 240]), (16, network.row_length)))
    wide = network(rows)[1]
    network.working_type = torch.bfloat16
    assert 0 < (network(rows)[1] - wide).abs().max() < 0.1 * wide.std()


def test_a_dense_layer_over_a_large_picture_is_refused():
    with pytest.raises(InputError, match="--encoder conv"):
        seeing(1024, 1024, RGB, encoder="dense")


def test_our_adam_steps_convolutions_as_pytorchs_does():
    ours, theirs = seeing(48, 32), seeing(48, 32)
    rows, reference = torch.from_numpy(rows_for(ours, 4)), torch.optim.Adam(theirs.parameters(), 0.1, (0.9, 0.99))
    Adam(ours, 1e9).descend(ours(rows)[1].square().sum(), 0.1)
    theirs(rows)[1].square().sum().backward()
    reference.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


@pytest.mark.parametrize("state", [0, 3])
def test_a_policy_takes_every_form_of_an_observation(state):
    network = seeing(6, 4, state=state)
    with torch.no_grad():
        network.hidden[0].weight.normal_()
    policy, space, rows = Policy(network), network.observation_space, rows_for(network, 2, 20)
    expected = network(torch.from_numpy(rows).flatten(0, 1))[0].likeliest().view(2, 20)
    assert len(expected.unique()) > 1
    for given in rows, unpacked(space, rows), unpacked(space, rows.astype(int)):
        assert isinstance(policy(given), np.ndarray)
        assert policy(given).tolist() == expected.tolist()
    assert policy(unpacked(space, torch.from_numpy(rows))).equal(expected)
    assert [policy(unpacked(space, row)) for row in rows[1]] == expected[1].tolist()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (np.zeros((4, 6, 2), np.uint8), r"pixels of shape \(4, 6, 2\) and state of shape \(3,\), or rows of 51"),
        ({"pixels": np.zeros((4, 6, 2), np.uint8)}, "not a dict of pixels"),
        ({"pixels": np.zeros((6, 4, 2), np.uint8), "state": [0] * 3}, r"not pixels of shape \(6, 4, 2\)"),
        ({"pixels": np.zeros((5, 4, 6, 2), np.uint8), "state": [0] * 3}, r"not pixels of shape \(5, 4, 6, 2\)"),
        ({"pixels": np.zeros((4, 6, 2)), "state": [0] * 3}, "whole numbers from 0 to 255"),
        ([256] * 51, "whole numbers from 0 to 255"),
        (None, "an array of numbers"),
    ],
)
def test_a_policy_names_what_is_wrong_with_an_observation(given, message):
    with pytest.raises(InputError, match=message):
        Policy(seeing(6, 4, state=3))(given)


class Logs:
    """A log stands in one quarter of a picture of other kinds, at random depths. Naming the quarter pays 1."""

    num_envs = 128

    def reset(self, seed):
        self.random = np.random.default_rng(seed)
        return self.draw(), {}

    def draw(self):
        pictures = self.random.choice(np.uint8([16, 18, 100, 140]), (self.num_envs, 8, 16, 2))
        self.columns = self.random.integers(16, size=self.num_envs)
        pictures[np.arange(self.num_envs), 2:6, self.columns, 1] = 17
        return pictures.reshape(self.num_envs, -1)

    def step(self, actions):
        right, always = actions == self.columns // 4, np.ones(self.num_envs, bool)
        return self.draw(), right.astype(np.float32), always, ~always, {"final_info": {"success": right}}


@pytest.mark.parametrize("encoder", ["dense", "conv"])
def test_ppo_learns_where_a_log_stands(encoder):
    logs, network = Logs(), seeing(16, 8, encoder=encoder)
    ppo = PPO(logs, network, PPOSettings(horizon=2, minibatch=128))
    ppo.start(0)
    for done in range(100):
        ppo.iterate(1 - done / 100)
    assert (Policy(network)(logs.draw()) == logs.columns // 4).mean() > 0.95


def test_every_command_plays_a_run_with_pictures(tmp_path, monkeypatch, result, refusal):
    monkeypatch.chdir(tmp_path)
    flags = "-o", "seconds=2", "-o", "timing=ideal", "--worlds", 8, "--steps", 1, "--device", "cpu", "--out", "run"
    trained = result("train", "wood-harvest", *flags)
    assert (trained["episodes"], trained["mean_steps"]) == (200, 10)
    env = gym.make("simcraft/WoodHarvest-v0")
    assert simcraft.load("run")(env.reset(seed=0)[0]) in env.action_space
    assert "learnt from depth, kind" in refusal("eval", "run", "-o", "camera=map")
    assert "not pixels of shape (2, 32, 16, 2)" in refusal("eval", "run", "-o", "resolution=16x32", "--episodes", 2)
    tuned = result("finetune", "run", "--malmo", "stand-in", "--steps", 20, "--episodes", 2, "--device", "cpu")
    assert tuned["difference"].keys() == {"success_rate", "mean_return", "mean_logs"}
