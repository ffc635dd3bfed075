"""Continuous actions, float32 observations and a task's own figures, from the kernel to the command line."""

import dataclasses
import json
import math
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from safetensors.torch import load_file

import simcraft
from simcraft import speed
from simcraft.batch import Batch
from simcraft.cli import main
from simcraft.evaluation import evaluate, first_seed
from simcraft.tasks import make_task
from simcraft_sim.backend import Verb
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import with_level
from simcraft_sim.mission.writer import mission_xml
from tests.facing.task import ENTRY, STEPS
from tests.simcraft.test_contract import history

pytestmark = pytest.mark.usefixtures("facing")
ID = ENTRY.gym_id


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_gymnasiums_checker():
    env = gym.make(ID)
    assert env.action_space == gym.spaces.Box(-1, 1, (2,), np.float32)
    check_env(env)


def test_a_batchs_observations_keep_their_fractions():
    envs = gym.make_vec(ID, 3, autoreset_mode="SameStep")
    envs.reset(seed=0)
    for step in range(1, STEPS + 1):
        observations, *_, info = envs.step(envs.action_space.sample())
        assert observations in envs.observation_space
        assert observations[:, 1] == pytest.approx(step % STEPS / STEPS)
    assert info["final_obs"].dtype == np.float32
    assert info["final_obs"][:, 1].tolist() == [1] * 3


def test_components_are_clipped_and_keys_are_pressed_above_zero():
    task = make_task("facing")
    task.actions = ("turn 0\nmove 0\nattack 0\nuse 0\njump 0\ncrouch 0",)
    task.mission = dataclasses.replace(task.mission, handlers=(xml.ObservationFromFullStats(),))
    batch = Batch(task, 2)
    batch.reset(0)
    batch.actions[:] = [[0.25, -7, 0.01, 0, -0.5, 3], [math.inf, -0.5, -1, 0.5, 1e-9, 0]]
    batch.step()
    sent = batch.commands["lines"]
    assert sent["verb"].tolist() == [[Verb.TURN, Verb.MOVE, Verb.ATTACK, Verb.USE, Verb.JUMP, Verb.CROUCH]] * 2
    assert sent["value"].tolist() == [[0.25, -1, 1, 0, 0, 1], [1, -0.5, 0, 1, 1, 0]]


def test_a_planners_row_becomes_its_arguments():
    batch = Batch(make_task("facing"), 2)
    batch.reset(0)
    assert batch.planner("expert")(None).tolist() == [[-0.25, 1]] * 2


@pytest.mark.parametrize("rows", [("turn 1\nmove 1", "move 1\nturn 1"), ("turn 1\nmove 1", "turn 1"), ("",)])
def test_rows_must_send_the_same_verbs(rows):
    task = make_task("facing")
    task.actions = rows
    with pytest.raises(simcraft.InputError, match="same verbs"):
        Batch(task, 1)


@pytest.mark.parametrize("action", [0.5, [0.5], [0, 0, 0], [[0, 0]], ["0", "1"], None, [0, math.nan]])
def test_a_bad_action_is_refused_everywhere_and_moves_nothing(action):
    env, envs, message = gym.make(ID), gym.make_vec(ID, 2), "shape|NaN|numbers|one action in Box"
    env.reset(seed=0)
    envs.reset(seed=0)
    for attempt in (
        lambda: env.step(action),
        lambda: envs.step([action] * 2),
        lambda: evaluate(env.task, lambda _: [action] * 2, 2),
    ):
        with pytest.raises(simcraft.InputError, match=message):
            attempt()
    assert env.step([0, 0])[0][1] == pytest.approx(1 / STEPS)
    assert envs.step(np.zeros((2, 2)))[0][:, 1] == pytest.approx(1 / STEPS)


def test_a_transfer_refuses_a_policy_of_the_wrong_shape():
    with pytest.raises(simcraft.InputError, match="one action in Box"):
        simcraft.measure_transfer(lambda _: 0.5, "facing", malmo="stand-in")


def test_the_bridge_in_lock_step_gives_exactly_what_the_simulator_does():
    bridged, simulated = (gym.make_vec(ID, 2, timing="ideal", malmo=malmo) for malmo in ("stand-in", None))
    assert np.array_equal(history(bridged, 7, steps=30), history(simulated, 7, steps=30))


def test_speeds_can_be_measured():
    assert speed.single_rate("facing", 0.01) > 0
    assert speed.vector_rate("facing", 8, 0.01) > 0


def test_figures_are_means_over_the_ended_episodes(result, capsys):
    """The planner turns at a quarter of 180 degrees a second, for steps of a fifth of a second."""
    batch = Batch(make_task("facing"), 5)
    batch.reset(first_seed(0))
    yaws = batch.levels["yaw"] - 45 * STEPS / 5
    expected = np.abs((yaws + 180) % 360 - 180)
    flags = "eval", "facing", "--agent", "expert", "-o", "timing=ideal", "--episodes", "5"
    scores = result(*flags)
    assert (scores["mean_turns"], scores["mean_degrees_off"]) == (STEPS, pytest.approx(expected.mean(), abs=0.01))

    Path("level.xml").write_text(mission_xml(with_level(batch.task.mission, batch.levels[0])))
    scores = result(*flags, "--missions", "level.xml")
    assert scores["mean_degrees_off"] == scores["files"][0]["mean_degrees_off"] == pytest.approx(expected[0], abs=0.01)

    assert main(list(flags)) == 0
    table = capsys.readouterr().out
    assert "turns" in table
    assert "12.00" in table


def test_ppo_learns_it_and_the_run_loads_resumes_and_fine_tunes(result):
    flags = "train", "facing", "--device", "cpu", "--out", "run"
    trained = result(*flags, "--steps", 200_000)
    assert trained["success_rate"] > 0.9 > 0.2 > trained["random"]["success_rate"]
    assert trained["mean_degrees_off"] < 5 < 45 < trained["random"]["mean_degrees_off"]
    left, right = simcraft.load("run")(np.float32([[0.5, 0], [-0.5, 0]]))[:, 0]
    assert left < -0.5 < 0.5 < right
    assert load_file("run/weights.safetensors")["log_std"][0].exp() < 0.4  # it starts at 0.5

    resumed = result(*flags, "--resume", "--steps", 210_000)
    assert resumed["steps"] >= 210_000
    assert resumed["success_rate"] > 0.9

    briefly = "--device", "cpu", "--episodes", 3, "--horizon", 36
    tuned = result("finetune", "run", "--malmo", "stand-in", "--steps", 100, *briefly)
    assert tuned["before"]["mean_turns"] == tuned["after"]["mean_turns"] == STEPS
    assert tuned["after"]["mean_degrees_off"] < 30
    checkpoint = load_file("run-tuned/checkpoint.safetensors")
    assert not checkpoint["network.log_std"].equal(checkpoint["anchor.log_std"])
    assert result("finetune", "run", "--malmo", "stand-in", "--steps", 200, "--resume")["steps"] >= 200


def test_a_transfer_replays_and_keeps_the_actions_and_the_figures():
    def measure(**more):
        policy = lambda _: [0.375, -2]  # noqa: E731
        return simcraft.measure_transfer(policy, "facing", malmo="stand-in", out="out", timing="ideal", **more)

    measured = measure(episodes=2)
    assert measured["partings"]["never"] == 2
    assert measured["game"]["mean_turns"] == measured["simulator"]["mean_turns"] == STEPS
    assert "Degrees off" in Path("out/report.html").read_text()
    assert measure(resume=True)["game"] == measured["game"]

    path = Path("out/episodes/00000.json")
    pair = json.loads(path.read_bytes())
    assert pair["game"]["actions"] == [[0.375, -1]] * STEPS
    for side in ("simulator", "game"):
        del pair[side]["actions"], pair[side]["figures"]
    path.write_text(json.dumps(pair))
    assert "mean_turns" not in measure(resume=True)["game"]


def test_the_random_agent_transfers_under_lag(result):
    measured = result("transfer", "facing", "--agent", "random", "--malmo", "stand-in", "--episodes", 3)
    assert (measured["game"]["mean_steps"], measured["partings"]["by_rule"]) == (STEPS, 0)
