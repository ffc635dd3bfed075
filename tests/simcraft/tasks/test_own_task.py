"""The manual's task, as a user would save it and run it."""

import json
import re
import shutil
import sys
from pathlib import Path

import gymnasium as gym
import pytest

from simcraft.envs import Env
from tests.shared import ROOT

(PITS,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/new-task.md").read_text("utf-8"), re.DOTALL)


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", sys.path.copy())

    def save(text, name="pits.py"):
        Path(name).write_text(text)
        return name

    yield save
    gym.registry.pop("me/Pits-v0", None)


@pytest.mark.filterwarnings("ignore:.*Overriding environment")  # its copy registers the same id
def test_the_manuals_task_is_short_and_learns_transfers_and_is_tuned(saved, result, refusal):
    assert len(PITS.splitlines()) < 80
    trained = result("train", saved(PITS), "-o", "pits=4", "--steps", 400_000)
    assert trained["success_rate"] > 0.8 > 0.3 > trained["random"]["success_rate"]
    assert trained["run"] == str(Path("runs/pits"))
    assert gym.make("me/Pits-v0", pits=0).reset(seed=0)[0].reshape(-1, 2).sum(0).tolist() == [1, 0]

    transfer = result("transfer", "runs/pits", "--malmo", "stand-in", "--episodes", 4, "-o", "timing=ideal")
    assert transfer["game"] == transfer["simulator"]
    assert result("finetune", "runs/pits", "--malmo", "stand-in", "--steps", 50, "--episodes", 2)["steps"] >= 50

    # Someone else's run, which names a file that came with it.
    shutil.copytree("runs/pits", "theirs")
    saved("open('ran', 'w').close()\n" + PITS, "theirs/task.py")
    description = Path("theirs/run.json")
    description.write_text(json.dumps(json.loads(description.read_text()) | {"task": "theirs/task.py"}))
    assert "simcraft tasks" in refusal("eval", "theirs")
    assert not Path("ran").exists()
    result("tasks", "theirs/task.py")
    assert result("eval", "theirs", "--episodes", 50)["success_rate"] > 0.5


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("senses.grid", "senses.gird", "field 'gird'"),
        ("reward - 0.01", "reward - 'a'", 'pits.py", line 49'),
        ("    actions = ", "    moves = ", "no `actions`"),
        ("class Pits(kit.Task)", "class Pits", "one subclass of Task"),
    ],
)
def test_a_mistake_in_a_task_is_named(saved, refusal, old, new, words):
    message = refusal("eval", saved(PITS.replace(old, new)), "--agent", "random")
    assert words in message
    assert len(message) < 600


def test_a_rule_may_make_arrays_and_cannot_write_past_one(saved):
    env = Env(saved(PITS.replace("2 * cell + 1", "int(np.full(1, 3)[0]) * cell")))
    with pytest.raises(IndexError):
        env.reset(seed=0)
