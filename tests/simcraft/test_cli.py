import json
import signal
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import simcraft
from simcraft.cli import main

QUICK = ["--device", "cpu", "--steps", "250000"]


def test_a_run_folder_holds_what_the_docs_say(run):
    stored = json.loads((run / "run.json").read_text())
    assert (stored["format"], stored["task"], stored["options"]["timing"]) == (1, "fire-maze", "malmo")
    assert stored["scores"]["expert"]["success_rate"] > stored["scores"]["trained"]["success_rate"] > 0.7
    assert Image.open(run / "episode.gif").n_frames > 3
    assert Image.open(run / "curve.png").width > 500
    success = [event.value for event in EventAccumulator(str(run)).Reload().Scalars("train/success_rate")]
    assert success[-1] > success[0]


def test_training_ends_with_the_scores_and_the_files_and_never_overwrites(run, capsys):
    for name in ("fire-maze", "fire-maze-2"):
        assert main(["train", "fire-maze", "--steps", "1", "--device", "cpu"]) == 0
        printed = capsys.readouterr().out
        assert all(word in printed for word in ("trained", "expert", "random", "curve.png", "episode.gif", name))


def test_a_seed_and_a_number_of_steps_fix_the_weights(run, result):
    again, other = (result("train", "fire-maze", *QUICK, "--seed", seed)["run"] for seed in (0, 1))
    first, again, other = (load_file(f"{folder}/weights.safetensors")["head.weight"] for folder in (run, again, other))
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


def test_eval_repeats_the_score_of_training_and_plays_other_sizes(run, result):
    assert result("eval", run) == json.loads((run / "run.json").read_text())["scores"]["trained"]
    assert result("eval", run, "--preset", "10x10")["mean_steps"] > result("eval", run)["mean_steps"]


def test_a_loaded_policy_takes_one_observation_or_many(run):
    policy, envs = simcraft.load(run), gym.make_vec("simcraft/FireMaze-v0", 8)
    observations, _ = envs.reset(seed=0)
    actions = policy(observations)
    assert actions in envs.action_space
    assert [policy(observation) for observation in observations] == list(actions)
    assert policy(observations[0]) in envs.single_action_space
    assert torch.equal(policy(torch.from_numpy(observations)), torch.from_numpy(actions))
    with pytest.raises(simcraft.InputError, match="observations of"):
        policy(np.zeros(3))


def test_exported_files_of_mixed_sizes_are_scored_per_file(run, result):
    for size in (5, 12):
        result("export", "fire-maze", "-o", f"size={size}", "-o", "fires=0", "--out", f"maze{size}.xml")
    scores = result("eval", "fire-maze", "--agent", "expert", "--missions", "maze5.xml", "maze12.xml", "--episodes", 7)
    assert (scores["episodes"], scores["success_rate"]) == (14, 1)
    assert [file["path"] for file in scores["files"]] == ["maze5.xml", "maze12.xml"]


def test_a_run_on_fixed_levels_is_also_scored_on_them(run, result):
    scores = result("train", "fire-maze", *QUICK, "-o", "levels=2")
    assert scores["training_levels"]["success_rate"] > 0.95 > scores["success_rate"]


def test_output_goes_through_a_link(run, result):
    (run / "link.xml").symlink_to(run / "target.xml")
    xml = result("export", "fire-maze", "--out", run / "link.xml")["xml"]
    assert (run / "target.xml").read_text() == xml


def test_export_prints_the_xml_alone(result, capsys):
    xml = result("export", "fire-maze", "--seed", 3)["xml"]
    assert main(["export", "fire-maze", "--seed", "3"]) == 0
    assert capsys.readouterr().out == xml


@pytest.mark.parametrize("task", ["lava-corridor", "ghast-tennis"])
def test_every_task_can_be_benched_trained_and_scored(task, result):
    assert len(result("bench", task, "--worlds", 8, "--seconds", 0.01)["results"]) == 2
    small = "length=20" if task == "lava-corridor" else "seconds=5"
    trained = result("train", task, "-o", small, "--steps", 1, "--device", "cpu")
    figures = {"mean_diamonds", "mean_coal"} if task == "lava-corridor" else {"mean_shots", "mean_kills"}
    assert figures <= result("eval", trained["run"], "--episodes", 10).keys()


def test_tasks_watch_and_bench(run, result):
    assert list(result("tasks")["tasks"][0]["presets"]) == ["7x7", "10x10", "inferno", "salvage"]
    assert Image.open(result("watch", run, "--out", "seen.gif")["gif"]).n_frames > 3
    rows = result("bench", "--worlds", 8, "--seconds", 0.01)["results"]
    assert [(row["interface"], row["worlds"]) for row in rows] == [("make", 1), ("make_vec", 8)]


def test_a_finished_run_goes_on_with_a_larger_budget(run, result):
    before = load_file(run / "checkpoint.safetensors")
    assert (
        300_000
        <= result("train", "fire-maze", "--resume", "--out", run, "--steps", 300_000, "--device", "cpu")["steps"]
        < 320_000
    )
    after = load_file(run / "checkpoint.safetensors")
    assert torch.equal(after["curve"][: len(before["curve"])], before["curve"])
    assert after["adam.count.0"] == after["progress"][1] / 2048


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_leaves_a_run_that_resume_continues(run, result):
    command = [sys.executable, "-m", "simcraft", "train", "fire-maze", "--steps", "1000000", "--device", "cpu"]
    listening = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731 (a background job ignores it)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=listening) as process:
        next(line for line in process.stderr if "success" in line)
        process.send_signal(signal.SIGINT)
        message = process.stderr.read()
    assert process.returncode == 1
    assert "simcraft train fire-maze --resume" in message
    assert "Traceback" not in message
    assert 0 < load_file("runs/fire-maze/checkpoint.safetensors")["progress"][1] < 1_000_000
    assert 1_000_000 <= result("train", "fire-maze", "--resume", "--device", "cpu")["steps"] < 1_020_000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train fire-mase", "no task 'fire-mase'; give a .xml or .py file, or one of fire-maze"),
        ("train fire-maze -o colour=red", "no fire-maze option 'colour'"),
        ("train fire-maze -o size", "NAME=VALUE"),
        ("train fire-maze -o size=big", "size='big'"),
        ("train fire-maze --device cuda:99", "finds no GPU"),
        ("train fire-maze --learning-rate -1", "learning_rate"),
        ("train fire-maze --seconds nan", "seconds"),
        ("train fire-maze --steps 0", "steps"),
        ("train fire-maze --seed -1", "seed"),
        ("train fire-maze --worlds 4000000 -o size=31", "GB"),
        ("train fire-maze --out run", "already exists"),
        ("train fire-maze --resume", "not a run folder"),
        ("train fire-maze --resume --out run -o size=9", "cannot change the options"),
        ("train fire-maze --resume --out run --steps 5", "give more"),
        ("eval nowhere", "neither a run folder nor a task"),
        ("eval fire-maze", "--agent"),
        ("eval fire-maze --agent genius", "no agent 'genius'"),
        ("eval run --episodes 0", "episodes"),
        ("eval run --missions run/run.json", "run.json: line 1: invalid XML: malformed"),
        ("watch run --out run/run.json", ".gif"),
        ("watch run --out nowhere/seen.gif", "nowhere"),
        ("export fire-maze --seed -1", "seed"),
        ("export fire-maze --out .", "directory"),
        ("eval run --missions run", "no .xml files"),
    ],
)
def test_bad_input_gets_a_message_and_changes_nothing(run, refusal, arguments, message):
    def files():
        return {path: path.is_file() and path.read_bytes() for path in run.parent.rglob("*")}

    before = files()
    assert message in refusal(*arguments.split())
    assert files() == before


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("run.json", lambda data: data[:40], "run.json is damaged"),
        ("run.json", lambda data: b"[]", "run.json is damaged"),
        ("run.json", lambda data: data.replace(b'"format": 1', b'"format": 99'), "upgrade"),
        ("run.json", lambda data: data.replace(b'"size": 7', b'"size": 700'), "size=700"),
        ("run.json", lambda data: data.replace(b'"layers": 2', b'"layers": 1'), "does not fit"),
        ("weights.safetensors", lambda data: data[:-9], "weights.safetensors is damaged"),
        ("weights.safetensors", lambda data: data[:-4] + b"\xff" * 4, "not finite"),
    ],
)
def test_a_damaged_run_is_refused(run, refusal, name, damage, message):
    (run / name).write_bytes(damage((run / name).read_bytes()))
    assert message in refusal("eval", run)


def test_a_lost_checkpoint_never_restarts_a_run_over_its_weights(run, refusal):
    (run / "checkpoint.safetensors").unlink()
    assert "checkpoint.safetensors is missing" in refusal("train", "fire-maze", "--resume", "--out", run)
