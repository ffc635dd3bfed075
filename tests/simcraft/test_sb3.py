"""The adapter, held to Stable-Baselines3's own loop over single environments."""

import pickle
import runpy
import sys

import numpy as np
import pytest
from gymnasium.wrappers import TimeLimit
from stable_baselines3 import DQN, PPO, SAC
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize, VecTransposeImage

from simcraft import InputError
from simcraft.evaluation import evaluate
from simcraft.sb3 import BatchVecEnv
from simcraft_sim.mission.writer import mission_xml
from tests.games import MAZE, quick, serving
from tests.shared import ROOT

BRIEF = {"step_ticks": 200, "size": 5}  # nine steps to a time-out
HARVEST = "simcraft/WoodHarvest-v0"


@pytest.fixture(autouse=True)
def _own_logs(monkeypatch, tmp_path):
    monkeypatch.setenv("SB3_LOGDIR", str(tmp_path))


def pair(env_id=MAZE, worlds=8, **options):
    return BatchVecEnv(env_id, worlds, 5, **options), make_vec_env(env_id, worlds, 5, env_kwargs=options)


def alike(ours, theirs, steps=40):
    """Gives the last info of each episode."""
    np.testing.assert_equal(ours.reset(), theirs.reset())
    ours.action_space.seed(0)
    endings = []
    for _ in range(steps):
        actions = np.array([ours.action_space.sample() for _ in range(ours.num_envs)])
        result, expected = ours.step(actions), theirs.step(actions)
        for world in np.flatnonzero(expected[2]):
            info, wanted = result[3][world], expected[3][world]
            assert info["episode"] == pytest.approx(wanted.pop("episode") | {"t": info["episode"]["t"]}, abs=1e-5)
            wanted |= {"episode": info["episode"], "is_success": wanted["success"]}
            endings.append(info)
        np.testing.assert_equal(result, expected)
    assert endings
    return endings


def test_escapes_deaths_and_time_outs_are_told_as_by_sb3s_own_loop():
    endings = alike(*pair(worlds=32, size=5, step_ticks=100, fires=1), steps=60)
    kinds = {(info["is_success"], info["TimeLimit.truncated"]) for info in endings}
    assert kinds == {(True, False), (False, False), (False, True)}


@pytest.mark.parametrize(
    ("env_id", "options", "wrap"),
    [
        (MAZE, BRIEF, lambda envs: VecFrameStack(envs, 3)),
        (MAZE, BRIEF, VecNormalize),
        (MAZE, BRIEF | {"observation": "pixels"}, lambda envs: VecFrameStack(VecTransposeImage(envs), 2)),
        (HARVEST, {"seconds": 2}, lambda envs: VecFrameStack(VecTransposeImage(envs), 2)),
    ],
)
def test_sb3s_wrappers_give_the_same(env_id, options, wrap):
    ours, theirs = map(wrap, pair(env_id, 4, **options))
    alike(ours, theirs)
    assert ours.observation_space.contains(ours.observation_space.sample())


def test_a_mission_plays_the_same():
    alike(*pair("simcraft/Mission-v0", 2, xml=mission_xml(BatchVecEnv(MAZE).task.mission), max_steps=5))


def test_results_are_the_callers():
    envs = BatchVecEnv(MAZE, 8, 0, **BRIEF)
    results, copies = [envs.reset()], []
    for _ in range(20):
        copies.append(pickle.dumps(results[-1]))
        results.append(envs.step(np.ones(8, int)))
    np.testing.assert_equal(results[:-1], list(map(pickle.loads, copies)))
    assert len({id(info) for result in results[1:] for info in result[3]}) == 20 * 8


def test_seeds_hold_for_one_reset_and_a_reset_clears_the_statistics():
    ours, theirs = pair(**BRIEF)
    for seed in (None, None, 2**63):
        if seed:
            assert ours.seed(seed) == theirs.seed(seed)
        alike(ours, theirs, steps=13)


def test_normalised_observations_reach_the_learner_uncut():
    model = PPO("MlpPolicy", VecNormalize(BatchVecEnv(MAZE, 8)), n_steps=8, n_epochs=1, seed=0).learn(64)
    seen = model.rollout_buffer.observations
    assert -10 <= seen.min() < 0 < seen.max() <= 10


def test_evaluate_policy_gives_our_own_score_under_a_wrapper_that_changes_rewards(recwarn):
    class South:
        def predict(self, observations, **_):
            return np.ones(len(observations), int), None

    envs = BatchVecEnv(MAZE, 50, 2**63)
    returns, lengths = evaluate_policy(South(), VecNormalize(envs), 50, return_episode_rewards=True)
    score = evaluate(envs.task, lambda observations: 1, 50)
    assert (np.mean(returns), np.mean(lengths)) == pytest.approx((score["mean_return"], score["mean_steps"]))
    assert not recwarn


def test_an_off_policy_learner_stores_the_same_and_logs_its_episodes():
    ours, theirs = (
        DQN("MlpPolicy", envs, buffer_size=320, learning_starts=200, seed=0).learn(320) for envs in pair(**BRIEF)
    )
    for name in ("observations", "next_observations", "actions", "rewards", "dones", "timeouts"):
        assert np.array_equal(getattr(ours.replay_buffer, name), getattr(theirs.replay_buffer, name))
    assert 0 < ours.replay_buffer.timeouts.sum() < ours.replay_buffer.dones.sum()
    assert [each["l"] for each in ours.ep_info_buffer] == [each["l"] for each in theirs.ep_info_buffer]
    assert len(ours.ep_success_buffer) == ours.replay_buffer.dones.sum()


def test_continuous_actions(facing):
    from tests.facing.task import ENTRY

    alike(*pair(ENTRY.gym_id, 4), steps=80)
    model = SAC("MlpPolicy", BatchVecEnv(ENTRY.gym_id, 4), buffer_size=64, learning_starts=56, batch_size=8).learn(64)
    assert model.logger.name_to_value["train/n_updates"] == 2


def test_pictures_with_a_state_are_learnt_from():
    envs = BatchVecEnv(HARVEST, 2, seconds=1, resolution="36x36")
    model = PPO("MultiInputPolicy", envs, n_steps=16, batch_size=32, n_epochs=1).learn(32)
    assert model.observation_space["pixels"].shape == (2, 36, 36)
    assert model.ep_info_buffer


def test_attributes_methods_and_pictures_are_each_worlds_own():
    ours, theirs = pair(worlds=3, render_mode="rgb_array", **BRIEF)
    for ask in (
        lambda envs: envs.reset(),
        lambda envs: envs.render(),
        lambda envs: envs.step(np.arange(3))[0],
        lambda envs: envs.env_method("reset", seed=9, indices=[2, 0]),
        lambda envs: envs.env_method("render", indices=-2),
        lambda envs: envs.step(np.arange(3))[0],
        lambda envs: envs.set_attr("colour", "red"),
        lambda envs: envs.set_attr("colour", "blue", indices=1),
        lambda envs: envs.get_attr("colour"),
        lambda envs: envs.env_method("get_wrapper_attr", "render_mode", indices=[0, 1]),
        lambda envs: envs.get_attr("action_space", 0),
        lambda envs: envs.get_attr("spec")[2].id,
        lambda envs: (envs.has_attr("task"), envs.has_attr("action_masks"), envs.metadata["render_fps"]),
        lambda envs: (envs.env_is_wrapped(Monitor), envs.env_is_wrapped(TimeLimit, 0)),
    ):
        np.testing.assert_equal(ask(ours), ask(theirs))


def test_it_pickles_in_mid_episode():
    envs = BatchVecEnv(MAZE, 8, 0, **BRIEF)
    envs.reset()
    envs.step(np.ones(8, int))

    def history(envs):
        results = [envs.step(np.ones(8, int)) for _ in range(12)]
        return [(*arrays, [info.get("episode", {}).get("r") for info in infos]) for *arrays, infos in results]

    np.testing.assert_equal(history(pickle.loads(pickle.dumps(envs))), history(envs))


def test_games_say_that_they_are_stand_ins():
    with serving() as first, serving() as second:
        envs = BatchVecEnv(MAZE, 2, 0, malmo=quick(first.address, second.address, ms_per_tick=1), fires=0, size=5)
        envs.reset()
        assert envs.reset_infos == [{"stand_in": True}] * 2
        expert = BatchVecEnv(MAZE, 2, 0, fires=0, size=5)
        expert.reset()
        choose, dones = expert.worlds.batch.planner("expert"), [False]
        while not any(dones):
            actions = choose(None)
            *_, dones, infos = envs.step(actions)
            expected = expert.step(actions)[3]
        envs.close()
    world = dones.argmax()
    assert infos[world]["is_success"]
    assert np.array_equal(infos[world]["terminal_observation"], expected[world]["terminal_observation"])
    assert all(info["stand_in"] and info["ticks"] and not info["dropped"] for info in infos)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda _: BatchVecEnv(MAZE, device="cuda"), "sets device itself"),
        (lambda _: BatchVecEnv(MAZE, 0), "number of worlds"),
        (lambda _: BatchVecEnv(MAZE, sise=7), "no fire-maze option 'sise'"),
        (lambda envs: envs.step(np.zeros(2, int)), "reset"),
        (lambda envs: envs.set_attr("size", 10), "set_env"),
        (lambda envs: (envs.set_options({"size": 10}), envs.reset()), "no option 'size'"),
        (lambda envs: (envs.reset(), envs.step(np.array([0, 4]))), "world 1 was given the action 4"),
    ],
)
def test_misuse_names_the_cause(misuse, message):
    with pytest.raises(InputError, match=message):
        misuse(BatchVecEnv(MAZE, 2))


def test_without_stable_baselines_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "stable_baselines3.common.monitor", None)
    with pytest.raises(ModuleNotFoundError, match=r"\[sb3\]"):
        runpy.run_path(str(ROOT / "simcraft/sb3.py"))
