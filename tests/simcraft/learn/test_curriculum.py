import pytest
import torch

import simcraft
from simcraft.envs import VectorEnv
from simcraft.learn import learners
from simcraft.learn.checkpoints import write_tensors
from simcraft.learn.course import Course
from simcraft.learn.inheriting import inherited, network_settings
from simcraft.learn.runs import Run, RunFolder
from simcraft.learn.settings import SETTINGS
from simcraft.tasks import CATALOGUE, make_task, task_class

PRESETS = [(name, preset) for name in CATALOGUE for preset in task_class(name).presets]


def plan(task, preset=None, algo="ppo", settings=(), **fields):
    options = dict(task_class(task).presets.get(preset, {})) | fields.pop("options", {})
    settings = SETTINGS[algo](**{"worlds": 128, "width": 16, **dict(settings)})
    return Run(task=task, options=options, algo=algo, settings=settings, seed=0, steps=1, versions={}, **fields)


@pytest.mark.parametrize(("name", "preset"), PRESETS)
def test_easier_tasks_keep_the_observation_and_the_actions(name, preset):
    task = make_task(name, preset)
    easier = [make_task(name, preset, **changes) for changes in task.easier()]
    assert easier or (name, preset) in {("find-the-goal", "classic"), ("ghast-tennis", "classic")}
    assert len({each.options for each in (*easier, task)}) == len(easier) + 1
    assert all((each.observation_space, each.actions) == (task.observation_space, task.actions) for each in easier)


def test_a_stage_is_passed_by_success_or_when_its_share_is_spent():
    course = Course(plan("fire-maze", "10x10", curriculum=True, demos=("expert",), imitation=0.2))
    assert [(stage.until, stage.options.get("size")) for stage in course.stages[:-1]] == [
        (0.2, None),
        (pytest.approx(0.4), 5),
        (pytest.approx(0.6), 9),
    ]
    assert course.remaining(0.05, 1e9) == pytest.approx(0.75)
    course.move_on()

    def passed(episodes, successes, done=0.3):
        return course.is_passed(torch.tensor([episodes, successes, 0, 0]), done, 1e9)

    assert course.remaining(0.2, 1e9) == pytest.approx(0.8 / 16)
    # A round takes 128 episodes, of which 116 must succeed, or 64 and no more than in the last.
    assert [passed(127, 115), passed(1, 0), passed(127, 115), passed(1, 1)] == [False, False, False, True]
    assert course.remaining(0.2, 1e9) == pytest.approx(0.8 * 5 / 16)
    course.move_on()
    assert [passed(128, successes) for successes in (63, 62, 70, 69)] == [False, False, False, True]
    assert [passed(0, 0, 0.59), passed(0, 0, 0.61)] == [False, True]


def test_a_curriculum_climbs_to_its_task_and_is_scored_on_it(tmp_path, result, monkeypatch):
    sizes, make = [], learners.VectorEnv
    monkeypatch.setattr(
        learners, "VectorEnv", lambda *given, **named: sizes.append(named["size"]) or make(*given, **named)
    )
    flags = "--preset", "10x10", "--curriculum", "--steps", 600_000, "--device", "cpu", "--out", tmp_path
    trained = result("train", "fire-maze", *flags)
    points = RunFolder(tmp_path).points()
    assert sizes == [5, 9, 10]
    assert next(point.steps for point in points if not point.stages_left) < 300_000  # so not by running out of time
    assert trained["mean_steps"] == result("eval", tmp_path, "-o", "size=10")["mean_steps"]


def stored(path, run):
    (folder := RunFolder(path)).create(run)
    write_tensors(run.make_network().state_dict(), folder.weights)
    return folder


def outputs(network, task, preset=None, **options):
    rows = VectorEnv(task, 32, preset=preset, flat=True, **options).reset(seed=0)[0]
    return torch.vstack(network.outputs(torch.from_numpy(rows))[:2]).detach()


def test_a_run_starts_from_anothers_weights_at_another_size(run, result):
    flags = "--from", run, "--preset", "10x10", "--steps", 1, "--learning-rate", 1e-12, "--out", "larger"
    larger = result("train", "fire-maze", "--device", "cpu", *flags)
    torch.testing.assert_close(simcraft.load("larger").network.state_dict(), simcraft.load(run).network.state_dict())
    assert RunFolder(run.parent / "larger").read().parent == str(run)
    resumed = result("train", "fire-maze", "--resume", "--steps", larger["steps"] + 1, "--out", "larger")
    assert resumed["steps"] == 2 * larger["steps"]


def test_inputs_and_actions_are_matched_by_their_meaning(tmp_path):
    """The gauntlet puts two planes between the first four and the last three bytes, and adds a fifth action."""
    parent = stored(tmp_path, plan("lava-corridor"))
    ours, theirs = inherited(parent, plan("lava-corridor", "gauntlet")), parent.policy().network
    rows = torch.randint(2, (8, 6 * 44 + 3), dtype=torch.uint8)
    expected, got = theirs.outputs(torch.cat([rows[:, : 4 * 44], rows[:, -3:]], 1)), ours.outputs(rows)
    torch.testing.assert_close((got[0][:4], got[1]), expected[:2])


def test_a_caged_players_actions_are_found_among_the_free_ones(tmp_path):
    parent = stored(tmp_path, plan("ghast-tennis", "classic"))
    ours = inherited(parent, plan("ghast-tennis", "doubles"))
    rows = torch.rand(8, 46)
    torch.testing.assert_close(ours.outputs(rows)[0][:8], parent.policy().network.outputs(rows[:, :26])[0])


@pytest.mark.parametrize("encoder", ["auto", "conv"])
def test_another_task_by_sight_keeps_what_was_learnt_of_depth(tmp_path, encoder):
    parent = stored(tmp_path, plan("find-the-goal", settings={"encoder": encoder}, options={"observation": "pixels"}))
    ours = inherited(parent, plan("wood-harvest", settings=network_settings(parent)))
    rows = torch.randint(256, (8, 32 * 16 * 2 + 2), dtype=torch.uint8)
    rows[:, 1:-2:2] = 17  # logs, which only the new task sees
    torch.testing.assert_close(ours(rows)[1], parent.policy().network(rows[:, :-2])[1])


@pytest.mark.parametrize(("old", "new"), [("ppo", "dqn"), ("dqn", "ppo"), ("evolve", "ppo"), ("ppo", "evolve")])
def test_another_learner_starts_with_the_same_choices_on_its_own_scale(tmp_path, old, new):
    parent = stored(tmp_path, plan("fire-maze", algo=old))
    heir = inherited(parent, plan("fire-maze", algo=new, settings=network_settings(parent)))
    ours, theirs = (outputs(network, "fire-maze")[:4] for network in (heir, parent.policy().network))
    assert ours.argmax(0).equal(theirs.argmax(0))
    if new == "ppo":  # an untrained network's likeliest action has about a quarter
        assert 0.4 < ours.softmax(0).amax(0).mean() < 0.97
    else:
        torch.testing.assert_close(ours, theirs / (100 if new == "dqn" else 1))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ghast-tennis --from run", "shares no observation"),
        ("fire-maze --from run -o observation=pixels", "shares no observation"),
        ("fire-maze --from run -o inputs=published", "shares no observation"),
        ("fire-maze --from run --width 8", "leave out --width"),
        ("fire-maze --from run --algo dqn --preset marlo", "whose width is 64"),
        ("fire-maze --from nowhere", "not a run folder"),
        ("fire-maze --from run --malmo stand-in", "simcraft finetune"),
        ("fire-maze --curriculum --malmo stand-in", "for the simulator"),
        ("fire-maze --algo evolve --malmo stand-in", "for the simulator"),
        ("fire-maze --algo evolve --worlds 100", "multiple of the population"),
        ("fire-maze --algo dqn --clip 0.1", "--clip is a setting of ppo"),
        ("fire-maze --algo dqn --replay 1000000000", "--replay"),
        ("ghast-tennis --algo dqn -o actions=continuous", "discrete actions"),
        ("fire-maze --preset vivere", "add --algo dqn"),
        ("find-the-goal --algo dqn --preset vivere", "is for fire-maze"),
        ("fire-maze --demos nowhere", "nowhere"),
        ("fire-maze --imitation 0.5", "add --demos"),
        ("fire-maze --demos expert --imitation 2", "imitation"),
        ("fire-maze --resume --out run --algo dqn", "cannot change the learner"),
        ("fire-maze --resume --out run --curriculum", "cannot change the curriculum"),
        ("fire-maze --resume --out run --demos expert", "cannot change the demonstrations"),
    ],
)
def test_what_cannot_be_trained_is_refused_before_a_folder_is_made(run, refusal, arguments, message):
    assert message in refusal("train", *arguments.split(), "--device", "cpu")
    assert [path.name for path in run.parent.iterdir()] == ["run"]
