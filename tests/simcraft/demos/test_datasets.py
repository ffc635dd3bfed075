import json
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import minari
import numpy as np
import pytest
from minari.data_collector import EpisodeBuffer

from simcraft.demos import datasets
from simcraft.demos.datasets import Recorder, usual_path
from simcraft.demos.episodes import demonstrate
from simcraft.demos.sources import demonstrations, unseen_from
from simcraft.evaluation import first_seed
from simcraft.tasks import make_task
from simcraft_sim.errors import InputError
from tests.simcraft.demos.test_recordings import STRIDES

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:minari")
MAZE = "fire-maze"


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))


def played(task, seeds, agent="expert"):
    return [episode for batch in demonstrate(task, agent, seeds) for episode in batch]


def saved(path, seeds=range(3), name=MAZE, by="script", **options):
    task = make_task(name, **options)
    Recorder(path, name, task, by).extend(episodes := played(task, seeds))
    return episodes


def assert_same(found, expected):
    assert len(found) == len(expected)
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_equal(tuple(one), tuple(other))
        assert [each.dtype for each in one[:3]] == [each.dtype for each in other[:3]]


def edit(path, **changes):
    file = Path(path) / "data/metadata.json"
    metadata = json.loads(file.read_text()) | changes
    file.write_text(json.dumps({key: value for key, value in metadata.items() if value is not None}))


def strangers(name, env_id="simcraft/FireMaze-v0", seeds=(1, 2, 3, 4, 5, 6), **options):
    """Made by Minari alone, with the outcomes that the environment gave."""
    env, buffers, successes = gym.make(env_id, **options), [], []
    env.action_space.seed(0)
    for seed in seeds:
        observations, steps = [env.reset(seed=seed)[0]], []
        while not (steps and any(steps[-1][2:])):
            observation, *rest, info = env.step(action := env.action_space.sample())
            observations.append(observation)
            steps.append((action, *rest))
        buffers.append(EpisodeBuffer(None, seed, None, observations, *map(list, zip(*steps, strict=True))))
        successes.append(info.get("success"))
    minari.create_dataset_from_buffers(name, buffers, env)
    return buffers, successes


@pytest.mark.parametrize(
    ("name", "options"),
    [
        (MAZE, {"size": 9}),
        ("ghast-tennis", {"actions": "continuous", "seconds": 5}),
        ("wood-harvest", {"camera": "rgb", "resolution": "32x32", "seconds": 2}),
    ],
)
def test_minari_opens_a_dataset_whose_environment_gives_its_episodes_again(name, options):
    episodes = saved("minari/our/own-v2", [5, 2**64 - 1], name, **options)
    dataset = minari.load_dataset("our/own-v2")
    assert list(minari.list_local_datasets()) == ["our/own-v2"]
    assert (dataset.spec.total_episodes, dataset.total_steps) == (2, sum(len(each.rewards) for each in episodes))

    env = dataset.recover_environment()
    for episode, about in zip(dataset, dataset.storage.get_episode_metadata(range(2)), strict=True):
        first, steps = env.reset(seed=about["seed"])[0], list(map(env.step, episode.actions))
        observations, *rest, infos = zip(*steps, strict=True)
        seen = [first, *observations]
        seen = {key: np.array([each[key] for each in seen]) for key in first} if isinstance(first, dict) else seen
        np.testing.assert_equal(episode.observations, seen if isinstance(first, dict) else np.array(seen))
        np.testing.assert_equal([episode.rewards, episode.terminations, episode.truncations], list(map(np.array, rest)))
        assert (about["success"], about["by"]) == (infos[-1]["success"], "script")

    for source in ("our/own-v2", "minari/our/own-v2", "minari/our/own-v2/data"):
        found, by = demonstrations(source, make_task(name, **options))
        assert_same(found, episodes)
        assert by == "script"


def test_episodes_are_added_one_at_a_time_in_a_folder_of_any_name():
    path, task = Path("é [a] $b"), make_task(MAZE)
    episodes, recorders = played(task, range(4)), [Recorder(path, MAZE, task, "script") for _ in range(2)]
    assert not path.exists()
    for number, episode in enumerate(episodes):
        recorders[number % 2].add(episode)
    moved = shutil.move(path, "moved ü")
    assert_same(demonstrations(moved, task)[0], episodes)
    assert minari.MinariDataset(Path(moved) / "data").spec.total_episodes == 4


@pytest.mark.parametrize(("before", "writes"), [(2, 0), (2, 1), (2, 2), (0, 0), (0, 1), (0, 2), (0, 3)])
def test_a_kill_between_any_two_writes_loses_no_earlier_episode(before, writes, monkeypatch):
    earlier, replace, left = saved("set", range(before)) if before else [], Path.replace, iter(range(writes))

    def dying(partial, target):
        if next(left, None) is None:
            raise SystemExit
        return replace(partial, target)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(Path, "replace", dying)
        patch.setattr(Path, "unlink", lambda *_, **__: None)
        saved("set", range(10, 13))
    if earlier:
        assert_same(demonstrations("set", make_task(MAZE))[0], earlier)
    later = saved("set", [20])
    assert_same(demonstrations("set", make_task(MAZE))[0], earlier + later)


def test_a_dataset_takes_no_other_maker_or_options_and_no_folder_is_overwritten():
    saved("set")
    strangers("theirs-v0", seeds=[1])
    Path("notes").mkdir()
    Path("notes/a.txt").write_text("mine")
    for path, size, by, cause in [
        ("set", 7, "person", "by a script, not by a person"),
        ("set", 9, "script", "size=7, not 9"),
        ("minari/theirs-v0", 7, "script", "did not make it"),
        ("notes", 7, "script", "is no dataset"),
        ("notes/a.txt", 7, "script", "is no dataset"),
        ("notes/a.txt/b", 7, "script", "cannot write"),
    ]:
        with pytest.raises(InputError, match=cause):
            Recorder(path, MAZE, make_task(MAZE, size=size), by)


def test_episodes_that_minari_adds_are_not_taken_for_the_makers(caplog):
    saved("minari/ours-v0")
    buffers, successes = strangers("theirs-v0")
    minari.load_dataset("ours-v0").update_dataset_from_buffer(buffers)
    saved("minari/ours-v0", [9])
    found, by = demonstrations("ours-v0", make_task(MAZE))
    assert (by, [each.success for each in found[3:-1]], found[-1].seed) == ("unknown", successes, 9)
    assert "6 of the 10 episodes" in caplog.text


def test_another_size_fits():
    episodes = saved("set")
    assert_same(demonstrations("set", make_task(MAZE, preset="10x10"))[0], episodes)


@pytest.mark.parametrize(
    ("name", "made", "used", "cause"),
    [
        (MAZE, {}, {"items": 2}, "its observations are state"),
        (MAZE, {}, {"observation": "pixels"}, "observation=state, not pixels"),
        ("lava-corridor", {"length": 20}, {"movement": "smooth"}, "action 0 sends 'move 1', not"),
        ("lava-corridor", {"length": 20}, {"diamonds": "loose"}, r"Discrete\(4\), not Discrete\(3\)"),
        ("ghast-tennis", {}, {"actions": "continuous"}, "discrete, not continuous"),
        ("wood-harvest", {"seconds": 1, "camera": "depth"}, {"camera": "map"}, "camera=depth, not map"),
    ],
)
def test_a_dataset_that_does_not_fit_is_refused_with_the_cause(name, made, used, cause):
    saved("set", [0], name, **made)
    with pytest.raises(InputError, match=cause):
        demonstrations("set", make_task(name, **used))
    with pytest.raises(InputError, match=f"it is of {name}, not find-the-goal"):
        demonstrations("set", make_task("find-the-goal"))


def test_a_strangers_dataset_gets_its_outcomes_back_at_its_own_size():
    buffers, successes = strangers("some/one-v0", seeds=range(12), size=5, render_mode="ansi")
    found, by = demonstrations("some/one-v0", make_task(MAZE))
    assert (by, [each.success for each in found], set(successes)) == ("unknown", successes, {True, False})
    for episode, buffer in zip(found, buffers, strict=True):
        np.testing.assert_equal(episode[:2], (np.array(buffer.observations), np.array(buffer.actions)))


def test_a_strangers_dataset_without_seeds_or_of_another_game(caplog):
    strangers("unseeded-v0", seeds=[None] * 2)
    assert not any(each.success for each in demonstrations("unseeded-v0", make_task(MAZE))[0])
    assert "2 episodes of unseeded-v0 have no known outcome" in caplog.text
    strangers("pole-v0", "CartPole-v1", [0])
    with pytest.raises(InputError, match="CartPole-v1, which is no environment of SimCraft's"):
        demonstrations("pole-v0", make_task(MAZE))


def test_loading_runs_nothing_that_a_dataset_names(monkeypatch, caplog):
    Path("planted.py").write_text("open('ran', 'w').close()")
    monkeypatch.syspath_prepend(Path.cwd())
    strangers("theirs-v0", seeds=[1])
    spec = json.loads(gym.spec("simcraft/FireMaze-v0").to_json())
    edit("minari/theirs-v0", env_spec=json.dumps(spec | {"kwargs": {"task": "planted.py"}}))
    assert len(demonstrations("theirs-v0", make_task(MAZE))[0]) == 1
    assert "Only the spaces" in caplog.text

    saved("set")
    edit("set", env_spec=json.dumps(spec | {"entry_point": "planted:Env"}), action_space=None)
    with pytest.raises(InputError, match="does not state its spaces"):
        demonstrations("set", make_task(MAZE))
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda: Path("set/data/episodes_0.hdf5").unlink(), "damaged"),
        (lambda: Path("set/data/main_data.hdf5").write_text("x"), "damaged"),
        (lambda: Path("set/data/metadata.json").write_text("{"), "damaged"),
        (lambda: edit("set", total_episodes="many"), "total_episodes"),
        (lambda: edit("set", total_episodes=0), "holds no episodes"),
        (lambda: edit("set", simcraft={"format": 2}), "newer SimCraft"),
        (lambda: edit("set", simcraft={"format": 1}), "damaged"),
        (lambda: shutil.rmtree("set"), "there is no dataset set"),
        (lambda: shutil.rmtree("set/data"), "holds neither"),
    ],
)
def test_a_harmed_dataset_is_refused(harm, cause):
    saved("set")
    harm()
    with pytest.raises(InputError, match=cause):
        demonstrations("set", make_task(MAZE))
    assert not Path("minari").exists()


def test_the_sets_of_evaluation_levels_that_were_shown_are_skipped():
    saved("clean", [0, 2**63 + 2**31])  # as Minari draws them: on the evaluation side, but in no set
    saved("leaky", [3, first_seed(0) + 999, first_seed(1)])
    assert [unseen_from(demonstrations(name, make_task(MAZE))[0]) for name in ("clean", "leaky")] == [0, 2]


def test_held_out_missions_are_left_out(caplog):
    options = {"xml": [STRIDES, STRIDES], "held_out": 1, "max_steps": 2}
    task = make_task("mission", **options)
    Recorder("set", "mission", task, "script").extend(played(task, [0, 2**63 + 2**31], "random"))
    assert [each.seed for each in demonstrations("set", task)[0]] == [0]
    assert "1 episodes of set are of held-out levels" in caplog.text
    assert minari.MinariDataset("set/data").recover_environment().task.options == task.options


def test_record_plays_new_training_levels_each_time_and_names_the_script(result, refusal):
    first = result("record", MAZE, "--episodes", 3)
    again = result("record", MAZE, "--episodes", 2, "--out", first["dataset"])
    assert (Path(first["dataset"]), again["episodes"], again["total_episodes"]) == (
        Path("datasets/fire-maze-expert"),
        2,
        5,
    )
    found, by = demonstrations(first["dataset"], make_task(MAZE))
    assert (by, [each.seed for each in found]) == ("script", [0, 1, 2, 3, 4])
    assert result("record", MAZE, "--episodes", 1)["dataset"].endswith("expert-2")
    assert "not by a script (random)" in refusal("record", MAZE, "--agent", "random", "--out", first["dataset"])
    assert "from 1 to" in refusal("record", MAZE, "--episodes", 0, "--out", "none")
    assert "no agent 'person'" in refusal("record", MAZE, "--agent", "person", "--out", "none")
    assert not Path("none").exists()


def test_a_runs_dataset_scores_beside_it_as_it_does(run, result):
    assert result("record", run, "--episodes", 20, "--seed", 3, "--out", "set")["by"] == "policy"
    beside = result("eval", run, "--episodes", 5, "--beside", "set")["beside"]
    assert (beside["by"], beside["scores"]["episodes"]) == ("policy", 20)
    assert beside["scores"] == pytest.approx(beside["agent"])


def test_eval_shows_a_persons_score_only_for_the_same_options(result, refusal, monkeypatch):
    small, large, command = (
        make_task(MAZE),
        make_task(MAZE, size=9),
        ["eval", MAZE, "--agent", "expert", "--episodes", 4],
    )
    saved("plays/scripted")
    assert "beside" not in result(*command)
    for task, path in [(large, "plays/fire-maze"), (small, "plays/fire-maze-2")]:
        assert usual_path(MAZE, task) == Path(path)
        episode = played(task, [7])[0]
        lost = episode._replace(success=False, rewards=np.full_like(episode.rewards, -1))
        Recorder(path, MAZE, task, "person").add(lost)  # only a test may call a script a person
        assert usual_path(MAZE, task) == Path(path)

    beside = result(*command)["beside"]
    assert (Path(beside["dataset"]), beside["maker"]) == (Path("plays/fire-maze-2"), "person")
    assert (beside["scores"]["death_rate"], beside["scores"]["mean_return"]) == (1, -len(episode.rewards))
    assert (beside["agent"]["episodes"], beside["agent"]["mean_steps"]) == (1, len(episode.rewards))
    assert "beside" not in result(*command, "-o", "size=11")
    assert "size=9, not 7" in refusal(*command, "--beside", "plays/fire-maze")

    monkeypatch.setattr(datasets.importlib.util, "find_spec", lambda name: None)
    assert "beside" not in result(*command)
    assert ".[demos]" in refusal("record", MAZE)


def test_neither_pytorch_nor_minari_is_imported_until_a_dataset_is_used():
    code = "import sys, simcraft.demos.sources, simcraft.demos.beside; print({'torch', 'minari'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
