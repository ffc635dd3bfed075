import math
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest

from simcraft.batch import Batch
from simcraft.evaluation import episodes_of, evaluate_missions, level_in
from simcraft.tasks import make_task
from simcraft.tasks.find_the_goal.room import BACK, FORWARD, GROUND, LEFT, RIGHT, STOP
from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.decorators import drawn_out
from simcraft_sim.mission.level import with_level
from simcraft_sim.mission.writer import mission_xml
from tests.game import block, cuboid, mission

WALK, SPRINT = 0.21586, 0.28062  # blocks a tick


def room(seed, size=(7, 7, 7), palette="default"):
    decorator = xml.ClassroomDecorator(xml.Specification(*size), seed, palette)
    return replace(mission(ground=GROUND), decorators=(decorator,))


def started(**options):
    """Malmo's seed 4711 starts at x=0.5, with the goal at x=2."""
    env = gym.make("simcraft/FindTheGoal-v0", timing="ideal", **options)
    return env, env.reset(seed=4711)[0]


@pytest.mark.parametrize(("width", "length"), [(7, 7), (12, 9), (50, 14)])
def test_a_level_is_the_decorators_with_that_seed(width, length):
    batch = Batch(make_task("find-the-goal", width=width, length=length), 20)
    batch.reset(2**31 - 20)
    for index, seed in enumerate(batch.seeds):
        ours, theirs = (
            with_level(batch.task.mission, batch.levels[index]),
            drawn_out(room(str(seed), (width, 7, length))),
        )
        *bare, goal = theirs.draws
        assert ours.draws == (*bare, cuboid("gold_block", *[goal.x, goal.y, goal.z] * 2))
        assert ours.placement == theirs.placement


def test_the_observation_is_in_the_players_frame_and_speeds_persist():
    env, first = started()
    distance = math.hypot(2, 5)  # facing south, east is to the left
    expected = [-2 / distance, 5 / distance, -2 / 3, 1, distance / 7 - 1, 0, 0, 0, -6 / 7, -6 / 7, 0, 1]
    assert first == pytest.approx(expected, abs=1e-4)
    for action in [LEFT] * 10:
        turning = env.step(action)[0]
    assert turning[[0, 1, 7, 10, 11]] == pytest.approx([5 / distance, 2 / distance, -1, -1, 0], abs=1e-3)
    for action in [STOP] + [FORWARD] * 18:
        walking = env.step(action)[0]
    assert walking[5:8] == pytest.approx([0, WALK / 0.3, 0], abs=2e-3)
    assert env.step(RIGHT)[0][6:8] == pytest.approx([WALK / 0.3, 1], abs=0.02)


def test_repeated_stats_do_not_look_like_a_halt():
    envs = gym.make_vec("simcraft/FindTheGoal-v0", 64, length=14)
    envs.reset(seed=0)
    speeds = np.array([envs.step(np.full(64, FORWARD))[0][:, 6] for _ in range(45)])
    assert speeds[25:] == pytest.approx(WALK / 0.3, abs=0.01)


@pytest.mark.parametrize(("action", "steps"), [(STOP, 500), (BACK, 1000)])
def test_each_command_costs_and_the_thousandth_ends_the_episode(action, steps):
    env, _ = started()
    outcomes = [env.step(action)[1:4] for _ in range(steps)]
    assert outcomes == [(pytest.approx(-10 / steps), False, step == steps - 1) for step in range(steps)]


def test_the_goal_pays_as_it_is_touched():
    env, _ = started()
    expert, player = env.unwrapped.batch.planner("expert"), env.unwrapped.batch.backend.worlds["player"][0]
    touching = terminated = False
    while not (touching or terminated):
        _, reward, terminated, _, info = env.step(expert(None)[0])
        touching = player["x1"] > 1.999 and player["z1"] > 4.999
    assert (touching, terminated, info["success"], reward) == (True, True, True, pytest.approx(0.49))


@pytest.mark.parametrize("preset", ["classic", "hall"])
def test_the_expert_is_about_as_quick_as_a_sprint_in_a_straight_line(preset):
    task = make_task("find-the-goal", preset, timing="ideal")
    batch = Batch(task, 200)
    batch.reset(0)
    across = np.maximum(abs(batch.levels["x"] - batch.levels["draws"]["x0"][:, 0] - 0.5) - 0.8, 0)
    sprinted = np.hypot(across, task.options.length - 2.8) / SPRINT
    late = episodes_of(task, "expert", 200, 0)["steps"] - sprinted
    assert 5 < late.min() <= late.max() < 12  # it falls for 6 ticks, and taps for 3


def played(tmp_path, described):
    (path := tmp_path / "room.xml").write_text(mission_xml(described))
    return evaluate_missions(make_task("find-the-goal"), "expert", [path], episodes=8)


def test_a_file_may_have_any_palette_and_size(tmp_path):
    score = played(tmp_path, room("2147483647", (50, 12, 8), "igloo"))  # from x=37.5 to a goal at x=20
    assert score["success_rate"] == 1
    assert score["mean_steps"] > 16 / SPRINT


@pytest.mark.parametrize(
    ("described", "cause"),
    [
        (mission(ground=GROUND), "needs a ClassroomDecorator"),
        (replace(room("1"), world=xml.FlatWorldGenerator()), "must stand on"),
        (replace(drawn_out(room("1")), placement=xml.Placement(0.5, 227, 0.5)), "inside the room"),
        (
            replace(
                room("1"), decorators=(*room("1").decorators, xml.DrawingDecorator((block("gold_block", 0, 55, 3),)))
            ),
            "one block at y=55.*not 2",
        ),
    ],
)
def test_a_file_that_is_no_such_room_is_refused(tmp_path, described, cause):
    with pytest.raises(MissionError, match=cause):
        played(tmp_path, described)


def test_the_camera_shows_the_goal_on_its_side_and_below_the_horizon():
    env, pixels = started(observation="pixels")
    rows, columns = np.nonzero(np.isin(pixels[..., 1], env.unwrapped.batch.task.sights[0]))
    assert rows.min() >= pixels.shape[0] / 2
    assert columns.max() < pixels.shape[1] / 2


def test_the_text_view():
    env, _ = started(render_mode="ansi")
    assert env.render().splitlines()[:9] == [
        "#" * 9,
        "#@......#",
        *["#.......#"] * 4,
        "#..G....#",
        "#.......#",
        "#" * 9,
    ]


def test_an_unseeded_file_gives_each_episode_its_own_room(tmp_path):
    (path := tmp_path / "room.xml").write_text(mission_xml(room("random")))
    task, levels = level_in(path, make_task("find-the-goal"))
    batch = Batch(task, 64, levels=levels)
    batch.reset(0)
    assert set(batch.backend.senses["x"]) == {0.5, 1.5, 2.5, 3.5, 4.5}
