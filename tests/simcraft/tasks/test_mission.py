"""Missions as tasks: what follows from their handlers, and pools of them."""

import copy
import dataclasses
import pickle
import random
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import simcraft
from simcraft.evaluation import evaluate, first_seed
from simcraft.tasks import make_task
from simcraft.tasks.mission.task import MissionOptions
from simcraft.tasks.task import Options
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.reader import parse_mission
from simcraft_sim.mission.writer import mission_xml
from tests.game import CONTINUOUS, DISCRETE, INVENTORY, NEARBY, block, carrying, cuboid, grid, item, mission
from tests.shared import ROOT

ID, SOUTH = "simcraft/Mission-v0", ["movesouth 1"]
FIVE_SECONDS = (xml.ServerQuitFromTimeUp(5000.0, "late"),)


def make(source, **options):
    return gym.make(ID, xml=source, **{"timing": "ideal", **options}).unwrapped


def part(env, observation, name):
    return observation[env.task.layout.parts[name]]


def course(seed):
    """A goal from one to five steps south, whose place, price and description are each level's own."""
    z = 1 + seed % 5
    return mission(
        [cuboid("glass", -3, 3, -3, 3, 3, 8), block("gold_block", 0, 3, z)],
        DISCRETE,
        grid((0, -1, 0), (0, -1, 2), absolute=False),
        xml.RewardForReachingPosition((xml.MarkerReward(0.5, 4, z + 0.5, seed + 1.0, 0.1),)),
        xml.AgentQuitFromReachingPosition((xml.MarkerQuit(0.5, 4, z + 0.5, description=f"goal {z}"),)),
        server_quits=FIVE_SECONDS,
    )


def walk(env, seed):
    env.reset(seed=seed)
    for steps in range(1, 200):
        _, reward, terminated, truncated, info = env.step(0)
        if terminated or truncated:
            return steps, reward, terminated, info["success"]
    raise AssertionError


def test_actions_are_what_the_handlers_take_and_the_first_handler_takes_a_shared_verb():
    steering = xml.ContinuousMovementCommands(modifiers=xml.ModifierList(("turn", "attack"), "allow-list"))
    steps = xml.DiscreteMovementCommands(modifiers=xml.ModifierList(("turn", "move", "jumpeast"), "allow-list"))
    source = mission([], steering, steps, xml.InventoryCommands(), inventory=carrying((0, "stone"), (4, "dirt")))
    assert make(source).task.actions == [
        *("move 1", "move -1", "jumpeast 1"),
        *("turn 1", "turn 0", "turn -1", "attack 1", "attack 0"),
        *("hotbar.1 1", "hotbar.5 1"),
    ]
    assert make(source, continuous=True).action_space.shape == (2,)
    assert make(mission()).action_space.n == 1


def test_an_action_may_be_any_command_on_both_back_ends():
    source = mission(
        [], xml.AbsoluteMovementCommands(), xml.ChatCommands(), INVENTORY, inventory=carrying((0, "apple"))
    )
    for where in ({}, {"malmo": "stand-in"}):
        env = make(source, actions="tp 2.5 4 0.5;chat /give Agent apple 3", ticks=6, **where)
        env.reset(seed=0)
        env.step(0)
        assert env.batch.backend.senses["x"][0] == 2.5
        assert part(env, env.step(1)[0], "inventory")[-1] == 4 / (4 + 4)


def test_the_observation_holds_what_each_handler_reports():
    draws = [block("gold_block", 0, 3, 1), block("glass", 0, 5, 3), item("apple", 0, 4, -4), item("bread", 2, 4, 0)]
    handlers = grid((0, -1, 0), (0, 0, 1), absolute=False), NEARBY, xml.ObservationFromRay(), INVENTORY
    env = make(mission(draws, *handlers, inventory=carrying((3, "bread", 12))), nearest=3)
    observation, _ = env.reset(seed=0)
    blocks, things = np.array(env.task.layout.blocks), np.array(env.task.layout.things)
    cells = part(env, observation, "grids").reshape(4, -1)
    assert [blocks[cell == 1].tolist() for cell in cells] == [["stone"], ["gold_block"], [], []]

    # Facing south, east is on the left. A drawn item starts half a block up.
    bread, apple, nothing = part(env, observation, "entities").reshape(3, -1)
    far = np.hypot(2, 0.5)
    assert bread[:5] == pytest.approx([-2 / far, 0, 0.5 / far, 8 / (8 + far), 0], abs=1e-4)
    assert apple[1] < -0.9
    assert [things[each[5:] == 1].tolist() for each in (bread, apple)] == [["bread"], ["apple"]]
    assert not nothing.any()

    ray = part(env, observation, "ray")
    assert ray[:3] == pytest.approx([8 / (8 + 2.5), 1, 0], abs=1e-4)
    assert blocks[ray[3 : 3 + len(blocks)] == 1].tolist() == ["glass"]
    assert part(env, observation, "inventory")[9:].tolist() == (0.75 * (things == "bread")).tolist()
    assert list(make(mission(draws, *handlers), parts="ray").task.layout.parts) == ["ray"]


def test_the_stats_place_the_player_within_the_levels_bounds():
    # With their margins, the bounds run from (-2, 0, -2) to (10, 8, 6).
    source = mission([cuboid("glass", 0, 3, 0, 7, 3, 3)], DISCRETE, at=(6.5, 4, 0.5, 90, 45), server_quits=FIVE_SECONDS)
    env = make(source, actions=SOUTH)
    env.reset(seed=0)
    stats = env.step(0)[0]
    assert stats[:6] == pytest.approx([2.5 / 6, 0, -0.5 / 4, 1, 0, 0.5], abs=1e-4)
    assert stats[6:15] == pytest.approx([-1, 0, 0, 0, 0, 1, 1, 1, 0.01], abs=1e-3)  # facing west, south is on the left
    assert stats[19:23].tolist() == [-0.5, 0.5, -0.5, -0.5]  # x and z are 5/8 and 3/8 of the way through four blocks


def test_frames_are_drawn_only_for_pixels_and_are_then_the_missions_own():
    source = mission([], DISCRETE, xml.VideoProducer(64, 48, want_depth=True))
    assert make(source).batch.backend.senses["video"].size == 0
    assert make(source, observation="pixels").reset()[0].shape == (48, 64, 4)
    assert make(source, observation="pixels", camera="depth", resolution="8x4").reset()[0].shape == (4, 8, 1)


@pytest.mark.parametrize(
    ("reward", "options", "expected"),
    [
        (5.0, {}, (2, 5, True, True)),
        (-5.0, {}, (2, -5, True, False)),
        (-5.0, {"success": "there"}, (2, -5, True, True)),
        (5.0, {"success": "late"}, (2, 5, True, False)),
        (5.0, {"max_steps": 1}, (1, 0, False, False)),
        (5.0, {"actions": "movenorth 1"}, (100, 0, False, False)),
        (5.0, {"actions": "movenorth 1", "success": "late"}, (100, 0, False, True)),
    ],
)
def test_endings(reward, options, expected):
    paid = xml.RewardForTouchingBlockType((xml.BlockReward(reward, type="gold_block"),))
    ends = xml.AgentQuitFromTouchingBlockType((xml.BlockQuit("there", type="gold_block"),))
    source = mission([block("gold_block", 0, 3, 2)], DISCRETE, paid, ends, server_quits=FIVE_SECONDS)
    assert walk(make(source, **{"actions": SOUTH, **options}), 0) == expected


@pytest.mark.parametrize("where", [{}, {"malmo": "stand-in"}])
def test_each_level_of_a_function_has_its_own_handlers_and_evaluation_gets_those_held_out(where):
    env = make(lambda seed: mission_xml(course(seed)), pool=7, held_out=2, actions=SOUTH, success="goal 1", **where)
    assert [walk(env, seed) for seed in (0, 3, 6, 7)] == [
        (1, 1, True, True),
        (4, 4, True, False),
        (2, 7, True, False),
        (1, 1, True, True),
    ]
    assert [walk(env, first_seed(0) + number)[1] for number in range(3)] == [8, 9, 8]
    assert len(env.task.mission.draws) == 1  # the floor is drawn once


def test_a_position_is_a_goal_even_if_it_pays_nothing_but_not_if_it_is_punished():
    ends = xml.AgentQuitFromReachingPosition((xml.MarkerQuit(0.5, 4, 2.5),))
    fine = xml.RewardForReachingPosition((xml.MarkerReward(0.5, 4, 2.5, -10, 0.1),))
    for handlers, expected in (((), (2, -1, True, True)), ((fine,), (2, -11, True, False))):
        source = mission([], DISCRETE, xml.RewardForSendingCommand(-1), ends, *handlers)
        assert walk(make(source, actions=SOUTH), 0) == expected


def test_a_function_that_draws_from_the_global_generator_is_repeatable_and_leaves_it_alone():
    before = random.getstate()
    first, second = (make(lambda _: course(random.randrange(99)), pool=4, held_out=0).task.options.xml for _ in "ab")
    assert first == second
    assert len(set(first)) > 1
    assert random.getstate() == before


def test_set_up_shows_at_once_and_nothing_of_an_episode_is_left_in_the_game():
    pig = xml.DrawEntity(2.5, 4, 0.5, "Pig")
    ahead = grid((0, -1, 9), (0, -1, 9), absolute=False)
    bare = mission([pig], DISCRETE, NEARBY, INVENTORY, ahead, set_up=["/give Agent apple"])
    pit = dataclasses.replace(bare, description=bare.description + "\n/setblock 0 3 9 lava")
    simulated, bridged = (make([pit, bare], ticks=200, **where) for where in ({}, {"malmo": "stand-in"}))
    assert simulated.task.layout.blocks == ["other", "lava", "stone"]
    for seed in range(4):
        observation, _ = bridged.reset(seed=seed)
        assert np.array_equal(observation, simulated.reset(seed=seed)[0])
        assert part(bridged, observation, "grids").tolist() == [0, 1 - seed % 2, seed % 2]
        assert part(bridged, observation, "inventory")[-1] == pytest.approx(1 / 5)
        for _ in range(10):  # the pig strays
            bridged.step(8)


@pytest.mark.parametrize(
    "source",
    [
        mission([], CONTINUOUS, inventory=carrying((0, "bow"), (1, "arrow"))),
        mission([], CONTINUOUS, set_up=["/give @p ender_pearl"]),
        mission([xml.DrawEntity(0.5, 4, 2.5, "MinecartRideable")], CONTINUOUS),
    ],
)
def test_the_use_key_is_no_default_action_where_it_would_stop_the_run(source):
    assert "use 1" in make(mission([], CONTINUOUS)).task.actions
    assert "use 1" not in make(source).task.actions


def test_a_folders_hidden_copies_are_no_levels(tmp_path):
    (tmp_path / ".ipynb_checkpoints").mkdir()
    for name in ("a.xml", "._a.xml", ".ipynb_checkpoints/a-checkpoint.xml"):
        (tmp_path / name).write_text(mission_xml(course(0)))
    assert len(make(tmp_path).task.pool) == 1


def test_an_unseeded_decorator_gives_many_levels():
    room = xml.ClassroomDecorator(xml.Specification(9, 7, 9))
    env = make(dataclasses.replace(mission([], CONTINUOUS), decorators=(room,)), pool=32)
    assert len({env.reset(seed=seed)[0].tobytes() for seed in range(32)}) > 3
    assert env.task.held_out == 64


def test_the_contract_of_every_task_holds():
    check_env(gym.make(ID, xml=[course(0), course(3)], render_mode="rgb_array"))
    env = gym.make(ID, xml=course, pool=3, held_out=0, render_mode="ansi").unwrapped
    env.reset(seed=1)
    env.step(1)
    assert env.render().count("@") == 1
    for twin in (pickle.loads(pickle.dumps(env)), copy.deepcopy(env)):
        assert data_equivalence(twin.step(1), copy.deepcopy(env).step(1), exact=True)
    alone, crowd = (gym.make_vec(ID, worlds, xml=course, pool=5, held_out=0) for worlds in (1, 1500))
    alone.reset(seed=1499), crowd.reset(seed=0)
    for action in np.random.default_rng(0).integers(alone.single_action_space.n, size=80):
        assert np.array_equal(alone.step([action])[0][0], crowd.step(np.full(1500, action))[0][-1])


def test_a_run_needs_none_of_its_files_and_transfers(tmp_path, monkeypatch, result, refusal):
    monkeypatch.chdir(tmp_path)
    files = [Path(f"{name}.xml") for name in ("café", "b")]
    for path, seed in zip(files, (1, 3), strict=True):
        path.write_text(mission_xml(course(seed)).replace("UTF-8", "UTF-16"), "utf-16")
    assert result("train", *files, "--steps", 150_000, "--device", "cpu")["success_rate"] == 1
    assert result("train", *files, "--resume", "--steps", 170_000, "--device", "cpu")["steps"] >= 170_000
    assert "options" in refusal("train", files[0], "--resume")
    assert parse_mission(result("export", files[1])["xml"]).draws == course(3).draws
    assert result("eval", "runs/café", "--missions", files[0], "--episodes", 4)["success_rate"] == 1
    for path in files:
        path.unlink()
    transfer = result("transfer", "runs/café", "--malmo", "stand-in", "--episodes", 2)
    assert transfer["game"]["mean_return"] == (2 + 4) / 2
    assert transfer["partings"]["by_rule"] == 0
    assert result("finetune", "runs/café", "--malmo", "stand-in", "--steps", 20, "--episodes", 2)["steps"] >= 20


def test_a_file_with_a_function_is_a_pool(tmp_path):
    (path := tmp_path / "mine.py").write_text("from tests.simcraft.tasks.test_mission import course as xml")
    task = make_task(str(path), pool=3, held_out=2, actions=SOUTH)
    assert evaluate(task, "random", 2)["mean_return"] == (4 + 5) / 2


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        (None, {}, "needs xml="),
        (3, {}, "path or text"),
        (lambda: course(0), {}, "one argument"),
        ("absent.xml", {}, "absent.xml: cannot read"),
        (lambda seed: "<Mission" if seed == 2 else course(seed), {}, "seed 2: line 1"),
        ([course(0), mission([], CONTINUOUS)], {}, "number 2 differs from the first in its commands"),
        ([mission(), mission(ground="3;7;1;")], {}, "same ground"),
        (course(0), {"actions": "pitch 1"}, "no handler of the mission takes the action 'pitch 1'"),
        (course(0), {"continuous": True}, "ContinuousMovementCommands"),
        (course(0), {"success": "gaol"}, "has goal 1, late"),
        (course(0), {"held_out": 1}, "leaves none"),
        (course(0), {"parts": "ray"}, "no handler for ray"),
        (course, {"pool": 10**6}, "pool"),
    ],
)
def test_bad_input_is_named(source, options, words):
    with pytest.raises(simcraft.InputError, match=words):
        make(source, **options)


def test_worlds_whose_observations_would_not_fit_in_memory_are_refused():
    with pytest.raises(simcraft.InputError, match="over the limit"):
        gym.make_vec(ID, 4096, xml=mission([], grid((0, 0, 0), (99, 99, 99))))


def test_the_manual_lists_the_options():
    page = (ROOT / "docs/own-missions.md").read_text("utf-8")
    own, common = ({field.name for field in dataclasses.fields(options)} for options in (MissionOptions, Options))
    assert {name for name in own if f"| `{name}` |" in page} == own - common
