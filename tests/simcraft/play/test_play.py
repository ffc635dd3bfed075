import importlib.util
import signal
import sys
from pathlib import Path
from unittest.mock import ANY

import gymnasium as gym
import numpy as np
import pygame
import pytest

from simcraft.batch import Batch
from simcraft.cli import main
from simcraft.demos.sources import demonstrations
from simcraft.play import window
from simcraft.play.scene import HEIGHT, WIDTH
from simcraft.players import play_episode
from simcraft.tasks import CATALOGUE, make_task
from tests.keyboard import click, clock_of, down, idle, motion, tap, up

# The player faces south. The gold is two steps ahead and one to the right, and a red pillar stands to the left.
YARD = """<Mission xmlns="http://ProjectMalmo.microsoft.com"><About><Summary>Étape [one]</Summary></About>
<ServerSection><ServerInitialConditions><Weather>clear</Weather></ServerInitialConditions><ServerHandlers>
<FlatWorldGenerator generatorString="3;7,3*1;1;"/>
<DrawingDecorator><DrawBlock x="-1" y="3" z="2" type="gold_block"/>
<DrawCuboid x1="3" y1="4" z1="5" x2="3" y2="7" z2="5" type="redstone_block"/></DrawingDecorator>
<ServerQuitFromTimeUp timeLimitMs="2000"/><ServerQuitWhenAnyAgentFinishes/></ServerHandlers></ServerSection>
<AgentSection><Name>A</Name><AgentStart><Placement x="0.5" y="4" z="0.5" yaw="0"/></AgentStart><AgentHandlers>{}
<RewardForSendingCommand reward="-1"/>
<RewardForTouchingBlockType><Block type="gold_block" reward="10" behaviour="onceOnly"/></RewardForTouchingBlockType>
<AgentQuitFromTouchingBlockType><Block type="gold_block"/></AgentQuitFromTouchingBlockType>
</AgentHandlers></AgentSection></Mission>"""
STEPS, SMOOTH = "steps [1].xml", "smooth.xml"
TO_THE_GOLD = [tap("w"), tap("w", "d")]
FIRST_PERSON = STEPS, "--view", "agent"


@pytest.fixture
def keys(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    Path(STEPS).write_text(YARD.format("<DiscreteMovementCommands/>"), "utf-8")
    Path(SMOOTH).write_text(YARD.format("<ContinuousMovementCommands/>"), "utf-8")
    return lambda *frames: monkeypatch.setattr(pygame.time, "Clock", clock_of(frames))


def saved(result, name, **options):
    task = make_task(name, **options)
    episodes, by = demonstrations(result["dataset"], task)
    return task, episodes, by


def commands(result, name, **options):
    task, (episode,), _ = saved(result, name, **options)
    return [task.actions[action] for action in episode.actions]


def without(monkeypatch, package):
    find = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name, *rest: None if name == package else find(name, *rest))


class Screenshots(list):
    def __call__(self):
        view = pygame.display.get_surface().subsurface(0, window.BAR, WIDTH, HEIGHT)
        self.append(pygame.surfarray.array3d(view).astype(int))

    def red(self):
        """Where the pillar is in each, as shares of the view from its top left."""
        masks = ((shot[..., 0] > 100) & (shot[..., 0] > 3 * shot[..., 1]) for shot in self)
        return [np.argwhere(mask).mean(0) / mask.shape for mask in masks]


def test_finished_episodes_are_scored_and_saved_as_a_scripts(keys, result):
    """The second goes by the compass, with a detour. The third is not finished."""
    keys(*TO_THE_GOLD, tap("w"), tap("return"), tap("tab", *"wsssa"), tap("return"), tap("s"))
    played = result("play", *FIRST_PERSON, "--seed", 40)
    assert played == {
        **{"episodes": 2, "success_rate": 1, "death_rate": 0, "timeout_rate": 0, "mean_return": 6, "mean_steps": 4},
        **{"seed": 40, "by": "script", "dataset": str(Path("plays/steps [1]-script"))},
    }
    task, episodes, by = saved(played, STEPS)
    assert (by, [each.seed for each in episodes]) == ("script", [40, 41])
    assert [task.actions[action] for action in episodes[0].actions] == ["move 1", "move 1", "strafe 1"]
    assert [task.actions[action] for action in episodes[1].actions[::4]] == ["movenorth 1", "movewest 1"]


def test_a_held_key_repeats_after_a_moment(keys, result):
    """At 0 ms and 300 ms. The next would be at 500 ms."""
    keys([down("w")], *idle(8), [up("w")], *idle(10), tap("d"))
    assert commands(result("play", *FIRST_PERSON), STEPS) == ["move 1", "move 1", "strafe 1"]


@pytest.mark.parametrize(("speed", "frames"), [(1, 40), (0.5, 80)])
def test_continuous_moves_run_at_the_games_pace_except_in_a_pause(keys, result, speed, frames):
    """The mission lasts 10 steps of 4 ticks, and a frame is a tick. The last step starts a tenth before the end."""

    def episodes(running):
        keys(*idle(3), click(), *idle(9), tap("escape"), *idle(3), tap("escape"), *idle(running - 10))
        return result("play", SMOOTH, "--speed", speed, "--no-save", "--view", "map")["episodes"]

    assert (episodes(frames * 9 // 10 - 1), episodes(frames * 9 // 10)) == (0, 1)


def test_the_mouse_turns_the_view_and_is_held_only_in_play(keys, result, monkeypatch):
    """The pillar's face is 3 to the left and 4.5 ahead, which is 33.7 degrees, and 240 pixels are one step's 36."""
    shots, held = Screenshots(), []
    monkeypatch.setattr(window.Window, "hold_mouse", lambda _, hold: held.append(hold))
    lost = pygame.Event(pygame.WINDOWFOCUSLOST)
    keys([shots, motion(-240)], click(), [motion(-240)], *idle(14), [shots, lost], [])
    assert result("play", SMOOTH, "-o", "timing=ideal") == {"episodes": 0, "seed": ANY, "by": "script", "dataset": None}
    focus = 0.5 * HEIGHT / WIDTH / np.tan(np.radians(35))
    assert [x for x, _ in shots.red()] == pytest.approx(list(0.5 + focus * np.tan(np.radians([-33.7, 2.3]))), abs=0.02)
    assert held == [False] * 2 + [True] * 16 + [False] * 2
    assert not Path("plays").exists()


def test_a_map_turns_with_a_player_who_has_no_compass(keys, result):
    shots = Screenshots()
    for actions in ("movesouth 1", "move 1;strafe 1"):
        keys([shots])
        result("play", STEPS, "--view", "map", "-o", f"actions={actions}", "--no-save")
    assert [tuple(place > 0.5) for place in shots.red()] == [(True, True), (False, False)]


def test_looking_changes_nothing_so_an_episode_replays_in_an_environment(keys, result):
    keys([down("w")], [motion(300, 40)], *idle(5), [down("j")], tap("tab"), *idle(30))
    played = result("play", "wood-harvest", "-o", "seconds=1", "-o", "actions=continuous", "--episodes", 1)
    _, (episode,), _ = saved(played, "wood-harvest", seconds=1, actions="continuous")
    assert episode.actions[:3].tolist() == [[1, 0, 0, -1], [1, 1, 0.5, -1], [1, 1, 0, 1]]
    env = gym.make("simcraft/WoodHarvest-v0", seconds=1, actions="continuous")
    seen = [env.reset(seed=episode.seed)[0], *(env.step(action)[0] for action in episode.actions)]
    assert np.array_equal(episode.observations, [np.append(each["pixels"], each["state"]) for each in seen])
    assert played["mean_logs"] == 0


def test_the_experts_way_out_of_a_maze_can_be_typed(keys, result):
    batch = Batch(make_task("fire-maze"), 1)
    expert = batch.planner("expert")
    way = play_episode(batch, lambda _: expert(None)[0], 7)
    keys(*(tap("wsad"[action]) for action in way.actions), *idle(100))
    played = result("play", "fire-maze", "--seed", 7, "--episodes", 1, "--no-save")
    assert (played["success_rate"], played["mean_return"]) == (1, pytest.approx(way.rewards.sum()))


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_task_is_drawn_in_both_views(keys, result, name):
    shots = Screenshots()
    keys([shots, down("w"), motion(90)], *idle(2), [shots], tap("tab"), [shots])
    result("play", name, "--view", "agent", "--no-save", "--seed", 3)
    first, moved, above = shots
    assert min(shot.std() for shot in shots) > 10
    assert not np.array_equal(first, moved)
    assert np.abs(above - moved).mean() > 10


def test_each_level_is_drawn_afresh(keys, result):
    """The second of one sitting looks as it does on its own."""
    shots, flags = Screenshots(), ("wood-harvest", "-o", "seconds=1", "--no-save", "--seed")
    keys([shots], click(), *idle(24), tap("return"), [shots])
    result("play", *flags, 3)
    keys([shots])
    result("play", *flags, 4)
    assert [np.array_equal(shot, shots[2]) for shot in shots[:2]] == [False, True]


def test_levels_are_fresh_and_a_dataset_is_added_to(keys, result):
    for _ in range(2):
        keys(*TO_THE_GOLD)
        played = result("play", *FIRST_PERSON, "--out", "mine $1")
    assert len({each.seed for each in saved(played, STEPS)[1]}) == 2


def test_ctrl_c_keeps_what_was_finished(keys, capsys):
    keys(*TO_THE_GOLD, tap("return"), [lambda: signal.raise_signal(signal.SIGINT)], *TO_THE_GOLD)
    assert main(["play", *FIRST_PERSON, "--out", "kept"]) == 0
    assert "1 episode, saved in kept." in capsys.readouterr().out
    assert len(demonstrations("kept", make_task(STEPS))[0]) == 1


@pytest.mark.parametrize("terminal", [True, False])
def test_posted_keys_are_a_scripts_on_a_real_display_too(keys, result, monkeypatch, terminal):
    monkeypatch.setattr(pygame.display, "get_driver", lambda: "x11")
    monkeypatch.setattr(sys.stdin, "isatty", lambda: terminal)
    keys()
    assert result("play", STEPS)["by"] == ("person" if terminal else "script")
    keys(*TO_THE_GOLD)
    played = result("play", *FIRST_PERSON)
    assert played["by"] == saved(played, STEPS)[2] == "script"


def test_without_the_demos_extra_one_is_told_first_and_plays_on(keys, refusal, monkeypatch, capsys):
    without(monkeypatch, "minari")
    for flags in (["--save"], ["--out", "mine"]):
        assert "[demos]" in refusal("play", STEPS, *flags)
    told = []
    keys([lambda: told.append(capsys.readouterr().err)], *TO_THE_GOLD)
    assert main(["play", *FIRST_PERSON]) == 0
    assert "will not be saved" in told[0]
    assert "1 episode, not saved." in capsys.readouterr().out


def test_without_pygame_or_a_display(keys, refusal, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "no such driver")
    assert "no window can be opened" in refusal("play", STEPS)
    without(monkeypatch, "pygame")
    assert "[play]" in refusal("play", STEPS)


def test_a_virtual_screen_that_nobody_asked_for_is_no_display(keys, refusal, monkeypatch):
    pygame.display.init()
    monkeypatch.delenv("SDL_VIDEODRIVER")
    assert "no window can be opened" in refusal("play", STEPS)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--episodes", 0], "--episodes must"),
        (["--speed", "nan"], "--speed must"),
        (["--seed", -1], "--seed must"),
        (["--seed", 2**63 - 1, "--episodes", 2], "--seed must"),
        (["--out", "mine", "--no-save"], "leave one out"),
        (["--out", SMOOTH], "is no dataset"),
        (["--by", "person"], "no person can play"),
        (["--preset", "none"], "no preset"),
    ],
)
def test_bad_input_is_refused_before_play(keys, refusal, flags, cause):
    keys([lambda: pytest.fail("play began")])
    assert cause in refusal("play", STEPS, *flags)
