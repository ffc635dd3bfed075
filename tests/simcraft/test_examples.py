"""The examples for other libraries. RLlib's needs an environment of its own, and is not run here."""

import re
import runpy

import numpy as np
import pytest
import torch
from torch.distributions import Categorical

from tests.shared import ROOT


@pytest.mark.parametrize(("name", "learners"), [("sb3_ppo_trpo", ["PPO", "TRPO"]), ("cleanrl_ppo", ["PPO"])])
def test_an_example_learns_and_leaves_nothing_behind(name, learners, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SB3_LOGDIR", str(tmp_path))  # or it makes an empty folder among the temporary files
    monkeypatch.setattr("sys.argv", [name, "--steps", "150000"])
    runpy.run_path(str(ROOT / f"examples/{name}.py"), run_name="__main__")
    scores = dict(re.findall(r"(\w+): escapes ([\d.]+)% of 1,000 unseen", capsys.readouterr().out))
    assert list(scores) == learners
    assert min(map(float, scores.values())) > 60
    assert not list(tmp_path.iterdir())


def test_the_plain_loop_values_what_follows_a_time_out_and_not_a_death():
    class Three:
        """At every step, the first world plays on, the second dies, and the third runs out of time."""

        def step(self, actions):
            worlds, info = np.arange(3), {"final_obs": np.full((3, 1), 10, np.float32)}
            return np.full((3, 1), 2, np.float32), np.ones(3, np.float32), worlds == 1, worlds == 2, info

    def agent(observations):
        return Categorical(logits=torch.zeros(3, 4)), torch.as_tensor(observations)[:, 0]

    rollout = runpy.run_path(str(ROOT / "examples/cleanrl_ppo.py"))["rollout"]
    *_, returns = rollout(Three(), agent, np.full((3, 1), 2, np.float32))[1]
    # With gamma 0.95 and lambda 0.8, a last step that plays on is worth 1 + 0.95 * 2, which is 0.9 above its value.
    assert returns[-6:].tolist() == pytest.approx([2.9 + 0.95 * 0.8 * 0.9, 1, 10.5, 2.9, 1, 10.5])
