import csv
import dataclasses
import itertools
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from lxml import html

import simcraft
from simcraft.batch import Batch
from simcraft.cli import main
from simcraft.evaluation import evaluate
from simcraft.players import play_episode
from simcraft.tasks import make_task
from simcraft.transfer.measuring import Transfer
from simcraft.transfer.parting import Comparison, Replayer
from simcraft.transfer.statistics import differences, is_better, paired_means, paired_rates
from simcraft_bridge.lag import LagCounts
from simcraft_bridge.recording import read_recording
from simcraft_bridge.stand_in import world
from simcraft_sim.mission import elements as xml
from simcraft_sim.profile import Profile
from tests.games import MAZE, quick, served, wandering


def stand_in(**profile):
    return simcraft.Malmo("stand-in:2", stand_in_profile=Profile(**profile))


def test_transfer_plays_evals_levels_and_saves_each(run, result):
    report = result("transfer", run, "--malmo", "stand-in:3", "--episodes", 12, "--seed", 4, "-o", "timing=ideal")
    scores = result("eval", run, "--episodes", 12, "--seed", 4, "-o", "timing=ideal")
    assert report["simulator"] == report["game"] == pytest.approx(scores)
    assert (report["stand_in"], report["partings"]["never"], report["lag"]["command_delay"]) == (True, 12, 0)
    assert json.loads((run / "transfer/transfer.json").read_bytes()) == report
    rows = list(csv.DictReader((run / "transfer/episodes.csv").read_text().splitlines()))
    assert sorted(int(row["episode"]) for row in rows) == list(range(12))
    for row in rows:
        recording = read_recording(run / f"transfer/recordings/{int(row['episode']):05}.tgz")
        assert sum(line.text.startswith("move") for line in recording.commands) == int(row["game_steps"])
        assert f"simcraft-{row['seed']}".encode() in recording.mission_init
    assert result("transfer", run, "--malmo", "stand-in", "--episodes", 1)["out"].endswith("transfer-2")


def test_resume_plays_only_what_is_missing_and_never_mixes_plans(run, result, refusal):
    whole = result("transfer", run, "--malmo", "stand-in", "--episodes", 6, "--out", "whole")
    result("transfer", run, "--malmo", "stand-in", "--episodes", 4)
    kept = {path: path.stat().st_mtime_ns for path in run.glob("transfer/recordings/*")}
    with (run / "transfer/episodes.csv").open("a") as table:
        table.write("4,half a row")
    resumed = result("transfer", run, "--malmo", "stand-in", "--episodes", 6, "--resume")
    assert resumed["game"] == whole["game"]
    assert kept == {path: path.stat().st_mtime_ns for path in kept}
    assert (run / "transfer/episodes.csv").read_bytes() == (run.parent / "whole/episodes.csv").read_bytes()
    assert "already exists" in refusal("transfer", run, "--malmo", "stand-in", "--out", "whole")
    assert "change the options" in refusal("transfer", run, "--malmo", "stand-in", "--resume", "-o", "size=9")
    assert "change the policy" in refusal("transfer", run, "--malmo", "stand-in", "--resume", "--agent", "random")
    assert "only --agent random" in refusal("transfer", run, "--malmo", "stand-in", "--agent", "expert")


def test_resume_never_mixes_games_or_starts_afresh(run, result, refusal):
    (run / "hot.json").write_text('{"fire_spread": 5}')
    result("transfer", run, "--malmo", "stand-in", "--episodes", 1)
    with served() as alike, served("--profile", run / "hot.json") as hotter:
        words = "transfer", run, "--resume", "--episodes", 2, "--malmo"
        assert "cannot be mixed" in refusal(*words, *hotter.addresses)
        assert len(result(*words, *alike.addresses)["clients"]) == 2
    assert "no transfer to resume" in refusal(*words, "stand-in", "--out", "mistyped")
    (run / "transfer/episodes/00001.json").write_text("")
    assert "to play its level again" in refusal(*words, "stand-in")


def test_other_lag_is_no_wrong_rule(tmp_path):
    keywords = {"malmo": "stand-in", "episodes": np.int64(5), "seed": np.int64(2), "out": tmp_path, "step_ticks": 4}
    result = simcraft.measure_transfer(wandering(), MAZE, profile={"command_delay": 25}, **keywords)
    assert (result["partings"]["by_rule"], result["lag"]["command_delay"]) == (0, 1)


def test_max_gap_is_a_check(run, result, capsys):
    (run / "harsh.json").write_text('{"fire_spread": 30, "fire_damage": 20}')
    words = "transfer", run, "--malmo", "stand-in", "--episodes", 60, "--stand-in-profile", run / "harsh.json"
    failed = result(*words, "--max-gap", "3%", status=1)
    gap = failed["difference"]["success_rate"]
    assert gap["low"] < gap["mean"] < gap["high"] < -0.03
    assert (failed["passed"], failed["partings"]["changed_blocks"]["agrees"]) == (False, False)
    assert json.loads((run / "transfer/transfer.json").read_bytes()) == failed
    assert "Failed" in (run / "transfer/report.html").read_text()
    assert main([*map(str, words), "--resume", "--max-gap", "0.9"]) == 0
    assert "not Minecraft" in capsys.readouterr().out


def test_other_luck_is_chance_and_never_a_wrong_rule(tmp_path, monkeypatch):
    load = world.World.load
    monkeypatch.setattr(world.World, "load", lambda self, mission, seed: load(self, mission, seed // 2))
    partings = simcraft.measure_transfer(wandering(), MAZE, malmo="stand-in", episodes=40, out=tmp_path)["partings"]
    assert partings["by_chance"] > 30
    assert partings["by_rule"] == 0
    assert partings["changed_blocks"]["agrees"]


def changed(mission, kind, **changes):
    handlers = (dataclasses.replace(each, **changes) if isinstance(each, kind) else each for each in mission.handlers)
    return dataclasses.replace(mission, handlers=tuple(handlers))


WRONG_RULES = {
    "y": lambda mission: changed(mission, xml.DiscreteMovementCommands, auto_jump=True),
    "return": lambda mission: changed(mission, xml.RewardForSendingCommand, reward=-0.5),
    "grid": lambda mission: dataclasses.replace(
        mission, decorators=(*mission.decorators, xml.DrawingDecorator((xml.DrawBlock(0, 228, 0, type="stone"),)))
    ),
}


@pytest.mark.parametrize("field", WRONG_RULES)
def test_a_wrong_rule_is_found_behind_other_luck(field, tmp_path, monkeypatch):
    load = world.World.load
    monkeypatch.setattr(world.World, "load", lambda self, given, seed: load(self, WRONG_RULES[field](given), seed // 2))
    partings = simcraft.measure_transfer(wandering(), MAZE, malmo="stand-in", episodes=10, out=tmp_path)["partings"]
    assert partings["by_rule"] >= 5
    assert next(iter(partings["rule_fields"])) in (field, *("xz" if field == "y" else ""))
    assert field == "y" or partings["first_by_rule"]["step"] == (field == "return")


def test_fire_that_hurts_less_is_a_wrong_rule_and_slow_commands_are_measured(tmp_path):
    malmo = stand_in(fire_damage=0.2, command_delay=2, slow_commands=0.3)
    result = simcraft.measure_transfer(wandering(), "fire-maze", malmo=malmo, episodes=30, out=tmp_path, fires=7)
    assert next(iter(result["partings"]["rule_fields"])) == "life"
    assert result["partings"]["by_rule"] >= 10
    lag = [result["lag"][name] for name in ("command_delay", "slow_commands", "late_stats", "repeats", "ms_a_tick")]
    assert lag == pytest.approx([2, 0.3, True, 0.09, 50], abs=0.06)


def test_running_free_with_lag_loses_no_success(run, result):
    with served("--clients", 4) as games:
        report = result("transfer", run, "--malmo", *games.addresses, "--episodes", 40, "--ms-per-tick", 5)
    assert report["game"]["success_rate"] >= report["simulator"]["success_rate"] - 0.051
    assert (report["stand_in"], report["dropped"], len(report["clients"])) == (True, 0, 4)


def test_bad_policies_are_named(tmp_path):
    for policy, message in ((lambda _: [0, 1], "one action"), (lambda _: 9, "from 0 to 3"), ("runs/x", "callable")):
        with pytest.raises(simcraft.InputError, match=message):
            simcraft.measure_transfer(policy, MAZE, malmo=quick("stand-in"), out=tmp_path / "out")
        assert not list(tmp_path.iterdir())


def test_intervals_against_hand_working():
    first, second = np.arange(20) < 18, (np.arange(20) < 12) | (np.arange(20) == 19)  # 6 lost and 1 gained
    centre, margin = (2 - 7) / 22, 1.959964 * np.sqrt((9 / 22 - (5 / 22) ** 2) / 22)
    assert paired_rates(first, second) == pytest.approx(
        {"mean": -0.25, "low": centre - margin, "high": centre + margin}
    )
    margin = 4.302653 / np.sqrt(3)  # t for 2 degrees of freedom, from a table, and a deviation of 1
    means = paired_means(np.array([5.0, 1, 9]), np.array([6.0, 3, 12]))
    assert means == pytest.approx({"mean": 2, "low": 2 - margin, "high": 2 + margin})
    same = np.ones(5, [("success", bool), ("return", float)])
    assert paired_rates(same["success"], same["success"])["low"] < -0.3
    assert not is_better(differences(same, same))


def test_the_report_opens_in_a_browser_and_a_missions_text_stays_text(tmp_path):
    if not (browser := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    text = '</p></svg><script>document.title="ran"</script><img src="x" onerror="alert(1)"> & {{ 7 * 7 }}'
    task = make_task("fire-maze", fires=0, size=5, exits=6)
    quits = changed(
        task.mission, xml.AgentQuitFromTouchingBlockType, blocks=(xml.BlockQuit(text, type="emerald_block"),)
    )
    task.mission = dataclasses.replace(quits, summary=text)
    result = simcraft.measure_transfer(wandering(), task, malmo="stand-in", episodes=5, out=tmp_path / "out")

    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += " disable-sync dump-dom" + " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [browser, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path / 'browser'}"]
    shown = subprocess.run(
        [*command, (tmp_path / "out/report.html").as_uri()], capture_output=True, check=True, timeout=120
    )
    page = html.fromstring(shown.stdout)
    assert text in page.xpath("//h1/following-sibling::p[1]")[0].text
    assert {code.text for code in page.find_class("quit-code")} - {"time_up"} == {text}
    assert not page.xpath("//script | //img | //link | //*[@src or @onerror]")
    assert all(link.startswith("data:image/png") for link in page.xpath("//@href"))
    assert "not Minecraft" in page.get_element_by_id("stand-in").text_content()
    assert f"{result['game']['success_rate']:.1%}" in page.get_element_by_id("scores").text_content()
    paths = [re.findall(r"\S+", line.get("points")) for line in page.xpath("//figure//polyline")]
    assert len(paths) == 2 * 5
    assert np.mean([len(path) - 1 for path in paths[1::2]]) == result["game"]["mean_steps"]


@pytest.mark.parametrize(
    ("name", "options", "unseen"),
    [("lava-corridor", {"length": 40}, "items carried"), ("ghast-tennis", {}, "ghasts alive")],
)
def test_a_game_whose_attacks_do_nothing_parts_from_the_simulator(name, options, unseen):
    task = make_task(name, timing="ideal", **options)
    batch = Batch(task, 1, whole_levels=True)
    expert = batch.planner("expert")
    played, replayer = play_episode(batch, lambda _: expert(None)[0], 1), Replayer(task)
    assert replayer.compare(batch.levels.memory[0], 1, played, LagCounts()) == Comparison(None, None, (0, 0, 0))
    senses = played.senses.copy()
    senses["inventory"], senses["entities"]["life"] = senses["inventory"][0], 10
    first = replayer.compare(batch.levels.memory[0], 1, played._replace(senses=senses), LagCounts()).first
    assert (first.field, first.cause) == (unseen, "rule" if name == "lava-corridor" else "chance")


def test_a_played_episode_keeps_no_frames_and_one_that_lasted_is_a_success():
    task = make_task("wood-harvest", seconds=12, goal=1, resolution=(64, 64))
    batch = Batch(task, 1)
    expert = batch.planner("expert")
    played = play_episode(batch, lambda _: expert(None)[0], 1)
    assert (played.success, played.timeout) == (True, True)
    assert played.senses.itemsize < 64 * 64
    assert played.senses["x"][-1] == batch.backend.senses["x"][0]
    scores = evaluate(task, "expert", 4)
    assert (scores["success_rate"], scores["timeout_rate"], scores["death_rate"]) == (1, 0, 0)


def test_a_figure_is_compared_and_can_be_the_check(tmp_path):
    task, seen = make_task("wood-harvest", seconds=1), []
    transfer = Transfer(lambda each: seen.append(each) or 0, task, stand_in(), tmp_path, 2, 0, False)
    transfer.run()
    assert all(observation in task.observation_space for observation in seen)
    for path, logs in zip(sorted(tmp_path.glob("episodes/*")), [(30, 28), (10, 6)], strict=True):
        pair = json.loads(path.read_bytes())
        pair["simulator"]["figures"]["logs"], pair["game"]["figures"]["logs"] = logs
        path.write_text(json.dumps(pair))
    for max_gap, passed in (0.15, True), (0.14, False):
        result = Transfer(lambda _: 0, task, stand_in(), tmp_path, 2, 0, True, max_gap, "logs").run()
        assert result["passed"] == passed
    # The losses are 2 and 4 of a mean of 20, and Student's t for one degree of freedom is 12.706.
    expected = {"mean": -3, "low": -15.706, "high": 9.706, "share": -0.15}
    assert result["difference"]["mean_logs"] == pytest.approx(expected, abs=1e-3)
    assert "-3.000 (-15.0%)" in (tmp_path / "report.html").read_text()
    with pytest.raises(simcraft.InputError, match="choose from success, return, logs"):
        Transfer(lambda _: 0, task, stand_in(), tmp_path, 2, 0, True, 0.1, "stone")


def test_steps_of_one_tick_under_lag_break_no_rule_and_say_nothing_of_late_stats(tmp_path):
    actions = itertools.cycle([1, 1, 3, 4])
    result = simcraft.measure_transfer(
        lambda _: next(actions), "find-the-goal", malmo="stand-in", episodes=2, out=tmp_path
    )
    assert (result["partings"]["by_rule"], result["lag"]["late_stats"]) == (0, None)


def test_a_harvest_that_follows_its_own_luck_breaks_no_rule():
    task = make_task("wood-harvest", seconds=30)
    batch = Batch(task, 1)
    expert = batch.planner("expert")
    played = play_episode(batch, lambda _: expert(None)[0], 5)
    comparison = Replayer(task).compare(batch.levels.memory[0], 1005, played, LagCounts())
    assert (comparison.first.cause, comparison.first_by_rule) == ("chance", None)


def test_a_level_that_the_simulator_writes_in_parts_is_transferred_whole(tmp_path, result):
    flags = "-o", "timing=ideal", "-o", "length=60", "--malmo", "stand-in", "--episodes", 2, "--out", tmp_path
    measured = result("transfer", "lava-corridor", "--agent", "random", *flags)
    assert measured["simulator"]["episodes"] == measured["game"]["episodes"] == 2
