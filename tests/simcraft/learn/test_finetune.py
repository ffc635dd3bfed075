import json
import time

import pytest
import torch
from safetensors.torch import load_file

import simcraft
from simcraft.cli import main
from simcraft.envs import VectorEnv
from simcraft.learn import game_ppo, training
from simcraft.learn.runs import RunFolder
from simcraft.learn.softening import soften
from simcraft.tasks import make_task
from tests.games import served

BRIEFLY = "--device", "cpu", "--episodes", 4, "--horizon", 40


def test_finetune_wins_back_half_of_a_wide_gap(tmp_path, monkeypatch, result):
    """Fire that is everywhere and nearly harmless: the pretrained policy waits for it to pass, until time is up."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "odd.json").write_text('{"fire_spread": 30, "fire_damage": 0.1, "command_delay": 25}')
    result("train", "fire-maze", "--steps", 3_000_000, "--device", "cpu", "--out", "run")
    odd = "--malmo", "stand-in:4", "--stand-in-profile", "odd.json"
    tuned = result("finetune", "run", *odd, "--steps", 19_900, "--episodes", 200, "--device", "cpu")
    assert (tuned["better"], tuned["stand_in"], tuned["run"]) == (True, True, "run-tuned")

    def success(run, *flags):
        return result("eval", run, "--episodes", 4000, *flags)["success_rate"]

    usual, before, after = success("run"), *(success(run, "--profile", "odd.json") for run in ("run", "run-tuned"))
    assert usual - before >= 0.2
    assert after - before > (usual - before) / 2
    assert tuned["before"]["success_rate"] == pytest.approx(before, abs=0.08)


def test_it_writes_a_new_run_and_says_when_that_is_no_better(run, capsys, monkeypatch):
    untouched, saves, save = {path: path.read_bytes() for path in run.iterdir()}, [], training.write_tensors
    monkeypatch.setattr(
        training, "write_tensors", lambda *arguments: saves.append(arguments[1].name) or save(*arguments)
    )
    assert main(list(map(str, ["finetune", run, "--malmo", "stand-in", "--steps", 200, *BRIEFLY]))) == 0
    printed = capsys.readouterr().out
    assert "no better" in printed
    assert "not Minecraft" in printed
    assert untouched == {path: path.read_bytes() for path in run.iterdir()}
    stored = json.loads((run.parent / "run-tuned/run.json").read_bytes())
    assert (stored["parent"], stored["played_in"], set(stored["scores"])) == (str(run), "stand-in", {"before", "after"})
    assert saves.count("checkpoint.safetensors") > len(load_file("run-tuned/checkpoint.safetensors")["curve"]) > 1


def test_resume_needs_no_parent_and_keeps_the_anchor(run, result, refusal):
    first = result("finetune", "run", "--malmo", "stand-in", "--steps", 100, *BRIEFLY)
    anchor = load_file("run-tuned/checkpoint.safetensors")["anchor.head.weight"]
    (run / "weights.safetensors").unlink()
    second = result("finetune", "run", "--malmo", "stand-in", "--steps", first["steps"] + 100, "--resume")
    assert second["steps"] >= first["steps"] + 100
    assert (second["before"], second["after"]["episodes"]) == (first["before"], 4)
    assert load_file("run-tuned/checkpoint.safetensors")["anchor.head.weight"].equal(anchor)
    assert "--resume cannot change" in refusal("train", "fire-maze", "--resume", "--out", "run-tuned")
    assert "--width" in refusal("finetune", "run-tuned", "--malmo", "stand-in", "--width", 8)


def likelihoods(run):
    batch = VectorEnv("fire-maze", 512).reset(seed=0)[0]
    return simcraft.load(run).network(torch.from_numpy(batch))[0].log_probabilities.detach()


def test_the_penalty_holds_the_policy_near_the_pretrained_one(run, result):
    def drift(weight):
        flags = "--steps", 1500, "--anchor-weight", weight, "--exploration", 0
        tuned = likelihoods(result("finetune", run, "--malmo", "stand-in", *flags, *BRIEFLY)["run"])
        return (likelihoods(run).exp() - tuned.exp()).abs().mean()

    assert drift(30) < drift(0) / 3


def test_softening_changes_no_choice(run):
    network, before = simcraft.load(run).network, likelihoods(run)
    soften(network, make_task("fire-maze"), 0.5)
    after = network(torch.from_numpy(VectorEnv("fire-maze", 512).reset(seed=0)[0]))[0].log_probabilities
    assert after.argmax(0).equal(before.argmax(0))
    assert after.exp().amax(0).mean().item() == pytest.approx(0.5, abs=0.12)


def test_a_slow_update_stretches_no_step_in_flight(run, result, monkeypatch):
    update, longest = game_ppo.GamePPO._update, []

    def slow_update(self, episodes, remaining):
        longest.append(max(episode.played.senses["ticks"].max() for episode in episodes))
        time.sleep(1)  # 200 ticks
        update(self, episodes, remaining)

    monkeypatch.setattr(game_ppo.GamePPO, "_update", slow_update)
    with served("--clients", 3) as games:
        result("finetune", run, "--malmo", *games.addresses, "--ms-per-tick", 5, "--steps", 200, *BRIEFLY)
    assert len(longest) > 2
    assert max(longest) < 120


def test_train_learns_in_the_game_from_scratch(tmp_path, result):
    flags = "-o", "step_ticks=3", "-o", "fires=0", "-o", "size=5", "--device", "cpu", "--out", tmp_path
    trained = result("train", "fire-maze", "--malmo", "stand-in:2", "--steps", 12_000, *flags)
    lengths = [point.mean_steps for point in RunFolder(tmp_path).points()]
    assert (trained["stand_in"], json.loads((tmp_path / "run.json").read_bytes())["parent"]) == (True, None)
    assert sum(lengths[-5:]) < sum(lengths[:5]) / 2
