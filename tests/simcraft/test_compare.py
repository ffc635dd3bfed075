import dataclasses
import json
import math
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from lxml import etree
from safetensors.numpy import save_file

from simcraft.cli import main
from simcraft.compare.comparison import compare
from simcraft.compare.curves import lines_of
from simcraft.compare.plot import figure_of
from simcraft.learn.curve import Point
from simcraft.learn.runs import Run, RunFolder
from simcraft.learn.settings import DQNSettings, PPOSettings
from simcraft.transfer.ledger import Pair, Side
from simcraft.transfer.parting import Comparison
from simcraft.transfer.statistics import wilson
from simcraft_bridge.lag import LagCounts

# From tables: the normal's 97.5th percentile, and Student's by degrees of freedom.
Z, T = 1.959964, {1: 12.706205, 2: 4.302653, 3: 3.182446}


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def point(steps, success, stages_left=0):
    """At 100 steps a second, with a return of ten times the success."""
    scores = {"success_rate": success, "mean_return": 10 * success, "mean_steps": 5}
    return Point(seconds=steps / 100, steps=steps, **scores, stages_left=stages_left)


def scored(success):
    return {"episodes": 10, "success_rate": success, "mean_return": 10 * success}


def write_run(name, seed=0, success=0.5, points=((100, 0.1), (200, 0.3)), options=None, **fields):
    """A run with no weights. It is unfinished if `success` is None."""
    usual = {"task": "fire-maze", "settings": PPOSettings(), "steps": 200, "versions": {}}
    usual |= {"options": {"size": 7, "fires": 2} | (options or {})}
    usual |= {"scores": {} if success is None else {"trained": scored(success)}}
    folder, curve = RunFolder(Path(name)), np.array([point(*each) for each in points], float)
    folder.create(Run(seed=seed, **usual | fields))
    progress = curve[-1, :2].copy() if points else np.ones(2)
    save_file({"curve": curve.reshape(-1, len(Point._fields)), "progress": progress}, folder.checkpoint)
    return folder


def write_transfer(name, levels, policy="a", played_in="Minecraft", planned=None, task="fire-maze", size=7):
    """`levels` gives the simulator's and the game's return for each seed. One above 0 is a success."""
    Path(name, "episodes").mkdir(parents=True)
    plan = {"task": task, "options": {"size": size}, "policy": policy, "ms_per_tick": 50, "stand_in_profile": None}
    counts = {"format": 1, "episodes": planned or len(levels), "drops": []}
    Path(name, "plan.json").write_text(json.dumps(plan | counts))
    for number, (seed, returns) in enumerate(levels.items()):
        simulator, game = (Side("success" if total > 0 else "death", total, 1, 1, [], [0]) for total in returns)
        rest = {"client": "", "quit_code": "", "comparison": Comparison(None, None, (0, 0, 0)), "lag": LagCounts()}
        pair = Pair(episode=number, seed=seed, played_in=played_in, simulator=simulator, game=game, **rest)
        Path(name, f"episodes/{number:05}.json").write_text(json.dumps(dataclasses.asdict(pair)))


def compared(*paths):
    return compare(map(Path, paths or ["."]))


def groups(*paths):
    return {group["label"]: group for section in compared(*paths)["sections"] for group in section.get("groups", ())}


def pools(*paths):
    return [pool for section in compared(*paths)["sections"] for pool in section.get("pools", ())]


def around(mean, margin):
    return pytest.approx({"mean": mean, "low": mean - margin, "high": mean + margin}, abs=1e-5)


def texts_in(svg):
    return " ".join(" ".join(etree.parse(svg).xpath("//*[local-name() = 'text']/text()")).split())


def test_final_scores_have_students_interval_over_seeds(capsys):
    for seed, success in enumerate((0.7, 0.8, 0.9)):
        write_run(f"runs/{seed}", seed, success, points=[(100 * (seed + 1), 0.5)])
    write_run("runs/dqn", algo="dqn", settings=DQNSettings())
    found, margin = groups("runs"), T[2] * 0.1 / math.sqrt(3)
    assert found["ppo"]["final"]["mean_return"] == around(8, 10 * margin)
    assert found["ppo"]["final"]["success_rate"] == pytest.approx({"mean": 0.8, "low": 0.8 - margin, "high": 1})
    assert (found["ppo"]["seeds"], found["ppo"]["seconds"], found["ppo"]["steps"]) == (3, 2, 200)
    assert found["dqn"]["final"]["success_rate"] == {"mean": 0.5, "low": None, "high": None}
    assert main(["compare", "runs", "--out", "plot.svg"]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "ppo 3 80.0% ±24.8 8.000 ±2.484 2.0 200" in printed
    assert "One seed has no interval" in printed
    assert "dqn (1 seed, no interval)" in texts_in("plot.svg")


def test_curves_are_averaged_only_where_every_seed_has_been():
    first, second = [point(100, 0.0), point(300, 0.4), point(500, 0.8)], [point(200, 0.4), point(400, 0.4)]
    (line,) = lines_of([[first], [second]], "steps")
    assert line["at"] == [200, 300, 400]
    # The first has 2, 4 and 6 there, and the second 4. Two values' standard error is half their distance.
    assert line["mean_return"]["mean"] == pytest.approx([3, 4, 5])
    assert line["mean_return"]["high"] == pytest.approx([3 + T[1], 4, 5 + T[1]])
    assert line["success_rate"]["low"] == pytest.approx([0, 0.4, 0])
    slower = [each._replace(seconds=2 * each.seconds) for each in second]
    (line,) = lines_of([[first], [slower]], "seconds")
    assert (line["at"], line["mean_return"]["mean"]) == ([4, 5], pytest.approx([5, 6]))
    apart = lines_of([[first], [[point(600, 1.0)]]], "steps")
    assert [(line["seeds"], line["at"]) for line in apart] == [(1, [100, 300, 500]), (1, [600])]


def test_a_long_curve_is_thinned_and_keeps_its_ends():
    (line,) = lines_of([[[point(steps, steps / 1000) for steps in range(1, 1001)]]], "steps")
    assert (len(line["at"]), line["at"][0], line["at"][-1]) == (200, 1, 1000)
    assert line["mean_return"]["mean"] == pytest.approx(np.array(line["at"]) / 100)


def test_a_curriculums_easier_stages_are_not_the_tasks():
    write_run("0", 0, points=[(100, 0.9, 2), (200, 0.9, 1), (300, 0.2), (400, 0.4)], curriculum=True)
    write_run("1", 1, points=[(100, 0.9, 1), (200, 0.2), (400, 0.6)], curriculum=True)
    (line,) = groups()["ppo"]["curves"]["steps"]
    assert (line["at"], line["success_rate"]["mean"]) == ([300, 400], pytest.approx([0.3, 0.5]))
    write_run("2", 2, points=[(400, 0.9, 1)], curriculum=True)
    assert [line["seeds"] for line in groups()["ppo"]["curves"]["steps"]] == [1, 1]
    assert "2: no curve, since training never got past its easier stages" in " ".join(compared()["notes"])


def test_a_run_counts_once_and_so_does_its_seed(tmp_path):
    write_run("runs/a", 0, 0.2)
    write_run("runs/b", 1, 0.4)
    assert not compared("runs", "runs/a", tmp_path / "runs/a/run.json", "runs/b/../b")["notes"]
    shutil.copytree("runs/a", "runs/copy")
    assert groups()["ppo"]["final"]["mean_return"] == around(3, T[1])
    assert "no second sample" in compared()["notes"][0]


WIDE, FAST = PPOSettings(width=64), PPOSettings(learning_rate=0.1)
LABELS = {
    ("size=7", "size=10"): [{}, {"options": {"size": 10}, "settings": WIDE, "steps": 9}],
    ("ppo", "ppo, fires=0", "ppo, size=9"): [{}, {"options": {"fires": 0}}, {"options": {"size": 9}}],
    ("dqn, size=9", "ppo, size=7"): [{}, {"algo": "dqn", "settings": DQNSettings(), "options": {"size": 9}}],
    ("width=64", "width=128"): [{}, {"settings": WIDE}],
    ("ppo", "ppo, learning_rate=0.1", "ppo, width=64"): [{}, {"settings": WIDE}, {"settings": FAST}],
    ("5 s", "200 steps"): [{}, {"steps": None, "seconds": 5}],
    ("curriculum", "demos=mine", "from old", "2 ranks"): [
        *({"ranks": 2}, {"curriculum": True}, {"demos": ("data/mine",)}, {"parent": "runs/old"})
    ],
    ("demos=x (0)", "demos=x (1)", "demos=y"): [{"demos": ("a/x",)}, {"demos": ("b/x",)}, {"demos": ("y",)}],
    ("pits=1, walls=2", "pits=3, walls=4"): [
        {"task": "own.py", "options": {"pits": pits, "walls": pits + 1}} for pits in (1, 3)
    ],
}


@pytest.mark.parametrize("labels", LABELS)
def test_a_label_says_what_tells_its_group_from_the_others(labels):
    for number, fields in enumerate(LABELS[labels]):
        write_run(str(number), **fields)
    assert tuple(groups()) == labels


def test_tasks_and_missions_have_their_own_sections():
    write_run("maze", options={"size": 21})
    for seed, text in enumerate(["<Summary>Pits &amp; gold</Summary>", "<Summary>Cliff</Summary>"]):
        write_run(f"mission-{seed}", seed, task="mission", options={"xml": [text]})
    sections = compared()["sections"]
    assert [section["title"] for section in sections] == ["fire-maze", 'mission "Cliff"', 'mission "Pits & gold"']
    assert sections[0]["heading"] == "fire-maze: training in the simulator; size=21"
    assert [section["groups"][0]["unseen"] for section in sections] == [True, False, False]
    assert sum(len(axes.collections) for axes in figure_of(sections).axes) == 0  # no band, as nothing is pooled


def test_unfinished_empty_and_damaged_runs(result):
    write_run("done", 0)
    write_run("behind", 1, None, points=[(100, 0.9)])
    write_run("alone", success=None, options={"size": 9})
    write_run("no episodes", points=[], options={"size": 11})
    write_run("just begun", success=None, options={"size": 13}).checkpoint.unlink()
    write_run("cut", options={"size": 15}).checkpoint.write_bytes(b"half")
    write_run("garbled").description.write_text("{")
    write_run("no number", 2, math.nan)
    Path("empty").mkdir()
    found, notes = groups(), "\n".join(result("compare", ".", "empty")["notes"])
    having = {
        label: (group["runs"], bool(group["final"]), len(group["curves"]["steps"])) for label, group in found.items()
    }
    assert having == {
        "size=7": (["done"], True, 1),
        "size=9": (["alone"], False, 1),
        "size=11": (["no episodes"], True, 0),
        "size=15": (["cut"], True, 0),
    }
    for words in (
        *("Left out behind: it is unfinished", "alone: unfinished", "no episodes: no curve", "Left out just begun"),
        *("Only the final scores of cut", "Left out garbled", "Left out no number", "empty holds no run"),
    ):
        assert words in notes


def test_bad_input_is_refused_and_no_file_is_overwritten(result, refusal):
    assert "nothing to compare" in refusal("compare", ".")
    write_run("newer").description.write_text('{"format": 99}')
    assert "newer SimCraft" in refusal("compare", "newer")
    write_run("run")
    assert "there is no rum" in refusal("compare", "run", "rum")
    assert ".png, .svg, .pdf" in refusal("compare", "run", "--out", "plot.txt")
    assert "folder that exists" in refusal("compare", "run", "--out", "nowhere/plot.png")
    Path("compare.png").write_text("mine")
    assert "already exists" in refusal("compare", "run", "--out", "compare.png")
    assert result("compare", "run")["plot"] == "compare-2.png"
    assert (Path("compare.png").read_text(), Path("compare-2.png").read_bytes()[1:4]) == ("mine", b"PNG")


def write_tuned(name, seed, after, parent, played_in="game"):
    write_run(name, seed, parent=parent, played_in=played_in, scores={"before": scored(0.1), "after": scored(after)})


def test_tuned_runs_are_set_against_those_from_scratch_and_count_by_their_parents():
    for seed in 0, 1:
        write_run(f"runs/p{seed}", seed)
    write_tuned("runs/a", 0, 0.2, "runs/p0")
    write_tuned("runs/b", 1, 0.4, "runs/p0")
    write_tuned("runs/c", 0, 0.5, "runs/p1")
    write_tuned("runs/d", 2, 0.9, "runs/p0", "stand-in")
    write_run("runs/scratch", played_in="game")
    Path("project").mkdir()
    shutil.move("runs", "project")
    _, game, stand_in = compared()["sections"]
    scratch, tuned = game["groups"]
    assert (scratch["label"], scratch["scored_in"]) == ("from scratch", "simulator")
    assert (tuned["label"], tuned["scored_in"], tuned["seeds"]) == ("pretrained (p0+p1)", "game", 2)
    assert tuned["final"]["mean_return"] == around(4, T[1])  # of 3 and 5
    assert (game["stand_in"], stand_in["stand_in"], stand_in["groups"][0]["seeds"]) == (False, True, 1)
    assert "steps in the game" in [axes.get_xlabel() for axes in figure_of([game]).axes]


def test_a_run_that_took_its_parents_place_is_read():
    write_run("run", parent="run")
    assert groups()["ppo"]["seeds"] == 1


def test_wilsons_interval_against_newcombes_examples():
    for successes, count, low, high in (81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611):
        expected = {"mean": successes / count, "low": low, "high": high}
        assert wilson((np.arange(count) < successes) * 1.0) == pytest.approx(expected, abs=1e-4)


def test_levels_played_again_are_no_new_samples():
    write_transfer("first", {0: (1, 0), 1: (1, 2), 2: (1, 4)})
    shutil.copytree("first", "copy")
    assert pools()[0]["difference"]["mean_return"] == around(1, T[2] * 2 / math.sqrt(3))  # of -1, 1 and 3
    write_transfer("again", {0: (1, 2), 1: (1, 2), 2: (1, 2)})
    (pool,) = pools("first", "again")
    assert (pool["policies"], pool["levels"]) == (1, 3)
    assert pool["difference"]["mean_return"] == around(1, T[2] / math.sqrt(3))  # of 0, 1 and 2
    # Half a success is lost in three levels, so Bonett and Price have 1 up and 1.5 down in 5.
    margin = Z * math.sqrt((0.5 - 0.1**2) / 5)
    assert pool["difference"]["success_rate"] == pytest.approx(
        {"mean": -1 / 6, "low": -0.1 - margin, "high": margin - 0.1}
    )
    write_transfer("more", {3: (1, 2)})
    assert pools("first", "again", "more")[0]["difference"]["mean_return"] == around(1, T[3] * math.sqrt(2 / 3 / 4))


def test_several_policies_add_their_own_margin_and_weigh_the_same():
    write_transfer("a", {0: (0, 1), 1: (0, 2), 2: (0, 3)}, "a")
    write_transfer("b", {0: (0, 3), 1: (0, 4), 2: (0, 5)}, "b")
    # The levels' means are 2, 3 and 4, and the policies' 2 and 4.
    assert pools()[0]["difference"]["mean_return"] == around(3, math.hypot(T[2] / math.sqrt(3), T[1]))
    write_transfer("c", {9: (0, 6)}, "c")
    # Weights of 1/6, 1/6, 1/6 and 1/2 are worth 3 levels, and the variance about 4 is 14/6 + 2.
    by_levels = T[2] * math.sqrt((14 / 6 + 2) / 2)
    assert pools("a", "c")[0]["difference"]["mean_return"] == around(4, math.hypot(by_levels, 2 * T[1]))


def test_transfers_are_found_in_runs_and_pooled_only_with_their_like(result, capsys):
    levels = {0: (1, 1), 1: (1, 0)}
    write_run("ppo")
    write_run("dqn", algo="dqn", settings=DQNSettings())
    write_transfer("ppo/transfer", levels, "a")
    write_transfer("ppo/transfer-2", levels, None)
    write_transfer("dqn/transfer", levels, "b", planned=5)
    write_transfer("larger", levels, size=9)
    write_transfer("corridor", levels, task="lava-corridor")
    for name in "1234", "5678":
        write_transfer(name, levels, played_in=f"stand-in {name}")
    write_transfer("broken", levels)
    Path("broken/episodes/00001.json").write_text("")
    found = pools()
    assert [(pool["label"], pool["policies"], pool["stand_in"]) for pool in found] == [
        *(
            ("size=7", 3, False),
            ("size=9", 1, False),
        ),
        *(("defaults (stand-in 1234)", 1, True), ("defaults (stand-in 5678)", 1, True)),
        ("all", 1, False),
    ]
    assert [part["label"] for part in found[0]["parts"]] == ["dqn", "not from runs", "ppo"]
    notes = "\n".join(compared()["notes"])
    assert "only 2 of its 5 levels" in notes
    assert "Left out broken" in notes
    for name, stand_in in ("1234", True), ("larger", False):
        assert main(["compare", name, "--out", f"{name}.svg"]) == 0
        said = ["not Minecraft" in text for text in (capsys.readouterr().out, texts_in(f"{name}.svg"))]
        assert said == [compared(name)["stand_in"]] * 2 == [stand_in] * 2


def test_a_users_text_stays_text_and_neither_their_task_nor_pytorch_is_loaded():
    odd = "[red]é $x^$ 火"
    Path("own.py").write_text("open('ran', 'w')")
    assert main(["tasks", "own.py"]) == 2  # which runs it
    Path("ran").unlink()
    write_run(f"{odd}/a", task=str(Path("own.py").resolve()), options={"word": odd})
    write_run(f"{odd}/b", task=str(Path("own.py").resolve()), options={"word": "plain"})
    write_run(f"{odd}/c")
    write_transfer(f"{odd}/c/transfer", {0: (1, 1)})
    code = """if True:
        import sys
        from numba.core import event
        from simcraft.cli import main
        with event.install_recorder("numba:compile") as compiled:
            assert main(["compare", ".", "--out", "plot.svg"]) == 0
        assert not compiled.buffer and "torch" not in sys.modules"""
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", code], capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    assert odd in " ".join(done.stdout.split())
    assert odd in texts_in("plot.svg")
    assert not Path("ran").exists()


def test_what_the_other_commands_write_is_read(run, result):
    stand_in = "--malmo", "stand-in", "--episodes", 4
    report = result("transfer", run, *stand_in)
    tuned = result("finetune", run, *stand_in, "--steps", 100, "--horizon", 40, "--device", "cpu")
    pretraining, tuning, transfer = result("compare", ".", report["report"])["sections"]
    trained = json.loads((run / "run.json").read_bytes())["scores"]["trained"]
    assert pretraining["groups"][0]["final"]["mean_return"]["mean"] == trained["mean_return"]
    (group,), (pool,) = tuning["groups"], transfer["pools"]
    assert group["steps"] == group["curves"]["steps"][0]["at"][-1] == tuned["steps"]
    assert group["final"]["mean_return"]["mean"] == tuned["after"]["mean_return"]
    assert pool["difference"]["success_rate"] == pytest.approx(report["difference"]["success_rate"])
    assert (len(pool["transfers"]), tuning["played_in"], transfer["played_in"]) == (1, "stand-in", "stand-in")
