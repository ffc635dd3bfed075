import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from simcraft import InputError

ID = "simcraft/FireMaze-v0"


@pytest.mark.parametrize("mode", AutoresetMode)
def test_each_autoreset_mode_matches_gymnasiums_own_loop_over_single_environments(mode):
    ours = gym.make_vec(ID, 8, autoreset_mode=mode, step_ticks=60)
    theirs = SyncVectorEnv([lambda: gym.make(ID, step_ticks=60)] * 8, autoreset_mode=mode)
    assert ours.metadata["autoreset_mode"] is mode
    assert np.array_equal(ours.reset(seed=5)[0], theirs.reset(seed=5)[0])
    endings = np.zeros(2, int)
    for actions in np.random.default_rng(0).integers(4, size=(400, 8)):
        (*results, info), (*expected, their_info) = ours.step(actions), theirs.step(actions)
        for result, wanted in zip(results, expected, strict=True):
            assert np.array_equal(result, wanted)
        endings += results[2].sum(), results[3].sum()
        if not (over := results[2] | results[3]).any():
            continue
        if mode is AutoresetMode.SAME_STEP:
            assert np.array_equal(info["_final_obs"], their_info["_final_obs"])
            assert np.array_equal(info["final_obs"][over], np.stack(their_info["final_obs"][over]))
            info, their_info = info["final_info"], their_info["final_info"]
        assert np.array_equal(info["success"], their_info["success"])
        assert np.array_equal(info["_success"], their_info["_success"])
        if mode is AutoresetMode.DISABLED:
            assert np.array_equal(*(envs.reset(options={"reset_mask": over})[0] for envs in (ours, theirs)))
    assert endings.all()


def test_a_masked_reset_with_seeds_leaves_the_other_worlds_alone():
    envs = gym.make_vec(ID, 3, autoreset_mode="Disabled")
    envs.reset(seed=0)
    before = envs.step([1, 1, 1])[0]
    after, _ = envs.reset(seed=[7, 7, 7], options={"reset_mask": np.array([False, True, False])})
    assert np.array_equal(after, [before[0], gym.make(ID).reset(seed=7)[0], before[2]])


@pytest.mark.parametrize("own", [True, False])
def test_returned_arrays_are_the_callers_unless_reuse_is_asked_for(own):
    envs = gym.make_vec(ID, 64, autoreset_mode="SameStep", copy=own)
    envs.reset(seed=0)
    *first, info = envs.step(np.ones(64, int))
    *second, later = envs.step(np.ones(64, int))
    pairs = zip([*first, info["final_obs"]], [*second, later["final_obs"]], strict=True)
    assert {np.shares_memory(*pair) for pair in pairs} == {not own}


def test_gymnasiums_wrappers_work():
    envs = gym.wrappers.vector.RecordEpisodeStatistics(gym.wrappers.vector.NormalizeObservation(gym.make_vec(ID, 16)))
    envs.reset(seed=0)
    for _ in range(100):
        envs.step(np.ones(16, int))
    assert len(envs.return_queue) >= 16


@pytest.mark.parametrize("bad", [4, -1, 1.5, np.nan, np.inf, 2**40])
def test_a_bad_action_is_refused_and_no_world_moves(bad):
    envs, twin = gym.make_vec(ID, 3), gym.make_vec(ID, 3)
    envs.reset(seed=0)
    twin.reset(seed=0)
    with pytest.raises(InputError, match=r"world 1 was given the action .*from 0 to 3"):
        envs.step([0, bad, 0])
    assert np.array_equal(envs.step([1, 2, 3])[0], twin.step([1, 2, 3])[0])


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: gym.make(ID, sise=7), "no fire-maze option 'sise'; choose from .*size"),
        (lambda: gym.make(ID, size=32), "size=32.*31"),
        (lambda: gym.make(ID, size=7.5), "size=7.5"),
        (lambda: gym.make(ID, loops=np.nan), "loops=nan"),
        (lambda: gym.make(ID, fires=8), "room for 7 fires"),
        (lambda: gym.make(ID, step_ticks=(30, 10)), "shortest first"),
        (lambda: gym.make(ID, timing="fast"), "'malmo' or 'ideal'"),
        (lambda: gym.make(ID, preset="hell"), "choose from 7x7"),
        (lambda: gym.make(ID).step(0), "reset"),
        (lambda: gym.make(ID).reset(seed=-1), "seed"),
        (lambda: gym.make(ID).step("north"), "one whole number"),
        (lambda: gym.make(ID).step([0, 1]), "one whole number"),
        (lambda: gym.make(ID, device="cpu"), "keyword of make_vec"),
        (lambda: gym.make(ID).reset(options={"size": 10}), "no option 'size'"),
        (lambda: gym.make(ID).reset(seed=[1]), "seed"),
        (lambda: gym.make_vec(ID, 2).reset(options={"mask": [True, False]}), "it takes reset_mask"),
        (lambda: gym.make_vec(ID, 2).step([[0], [0, 1]]), "array of numbers"),
        (lambda: gym.make_vec(ID, 2, threads=2.0), "threads"),
        (lambda: gym.make_vec(ID, 0), "number of worlds"),
        (lambda: gym.make_vec(ID, 4_000_000, size=31), "GB"),
        (lambda: gym.make_vec(ID, 2, threads=0), "threads"),
        (lambda: gym.make_vec(ID, 2, device="tpu"), "cpu or cuda"),
        (lambda: gym.make_vec(ID, 2, device="cuda:99"), "finds no GPU"),
        (lambda: gym.make_vec(ID, 2, autoreset_mode="never"), "NextStep"),
        (lambda: gym.make_vec(ID, 2).step([0]), "each of the 2 worlds"),
        (lambda: gym.make_vec(ID, 2).reset(seed=[1]), "list of 2"),
        (lambda: gym.make_vec(ID, 2).reset(options={"reset_mask": [1, 0]}), "2 booleans"),
    ],
)
def test_misuse_names_the_cause_and_the_fix(misuse, message):
    with pytest.raises(InputError, match=message):
        misuse()


def test_a_finished_episode_stays_finished_until_reset():
    env = gym.make(ID, step_ticks=1200, fires=0)
    env.reset(seed=0)
    assert [env.step(0)[1:4] for _ in range(3)][1:] == [(pytest.approx(-0.6), False, True), (0, False, True)]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_alike_and_apart(clone):
    for env, action in ((gym.make(ID), 1), (gym.make_vec(ID, 3), [1, 2, 3])):
        env.reset(seed=0)
        env.step(action)
        twin = clone(env)
        expected = [env.step(action)[:4] for _ in range(60)]
        np.testing.assert_equal([twin.step(action)[:4] for _ in range(60)], expected)


def test_rendering():
    text, picture = (gym.make(ID, render_mode=mode) for mode in ("ansi", "rgb_array"))
    text.reset(seed=0)
    picture.reset(seed=0)
    rows, pixels = text.render().splitlines()[:9], picture.render()
    assert [sum(row.count(letter) for row in rows) for letter in "@FE"] == [1, 2, 2]
    scale = pixels.shape[1] // 9
    for letter, channel in (("F", 0), ("E", 1), ("@", 2)):
        z, x = next((z, row.index(letter)) for z, row in enumerate(rows) if letter in row)
        assert pixels[z * scale + scale // 2, x * scale + scale // 2].argmax() == channel
    envs = gym.make_vec(ID, 2, render_mode="ansi")
    envs.reset(seed=0)
    assert envs.render()[0] == text.render() != envs.render()[1]
