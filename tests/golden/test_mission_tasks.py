"""Every public mission that is valid, flat and for one agent, as a task."""

import csv

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from simcraft.cli import main
from simcraft.learn.runs import RunFolder
from tests.shared import SHARED

FOLDER = SHARED / "missions"
ROWS = csv.DictReader((FOLDER / "SOURCES.tsv").read_text().splitlines(), delimiter="\t") if FOLDER.is_dir() else ()
FILES = [
    row["file"]
    for row in ROWS
    if (row["schema_valid"], row["agents"]) == ("yes", "1")
    and b"<FlatWorldGenerator" in (FOLDER / row["file"]).read_bytes()
]
SMALL_POOL = {"pool": 2, "held_out": 0}


def test_there_are_62():
    assert len(FILES) == 62


@pytest.mark.parametrize("file", FILES)
def test_it_runs_a_thousand_random_steps(file):
    envs = gym.make_vec("simcraft/Mission-v0", 2, xml=FOLDER / file, autoreset_mode="SameStep", **SMALL_POOL)
    envs.reset(seed=0)
    for actions in envs.task.random_actions(np.random.default_rng(0), 1000, 2):
        observations, rewards, *_ = envs.step(actions)
        assert (abs(observations) <= 1).all()
        assert np.isfinite(rewards).all()


@pytest.mark.parametrize("file", FILES)
def test_it_plays_the_same_through_the_bridge(file):
    options = {"xml": FOLDER / file, "timing": "ideal", **SMALL_POOL}
    simulated, bridged = (gym.make("simcraft/Mission-v0", **options, **where) for where in ({}, {"malmo": "stand-in"}))
    assert data_equivalence(simulated.reset(seed=1)[0], bridged.reset(seed=1)[0], exact=True)
    for action in simulated.unwrapped.task.random_actions(np.random.default_rng(1), 40):
        ours, theirs = simulated.step(action), bridged.step(action)
        assert data_equivalence(ours[:1] + ours[2:4], theirs[:1] + theirs[2:4], exact=True)
        assert ours[1] == pytest.approx(theirs[1])


def test_the_cliff_is_learnt_from_its_file_alone(tmp_path):

    arguments = "train", FOLDER / "marlo/CliffWalking.xml", "--steps", 1_200_000, "--device", "cpu", "--out", tmp_path
    assert main(list(map(str, arguments))) == 0
    assert RunFolder(tmp_path).read().scores["trained"]["mean_return"] == 100
