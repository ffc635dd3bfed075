"""Environments pickle, and play the same in other processes."""

import dataclasses
import functools
import multiprocessing
import operator
import pickle
import sys

import cloudpickle
import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

from simcraft import InputError
from simcraft.checked import option
from simcraft.tasks import CATALOGUE
from simcraft.tasks.fire_maze.task import FireMaze, FireMazeOptions
from simcraft_sim.errors import Fault, WorldFaultError

# A worker that has not imported simcraft does so for this form of id.
MAZE = "simcraft:simcraft/FireMaze-v0"
make_maze = functools.partial(gym.make, MAZE, step_ticks=200)

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
each_method = pytest.mark.parametrize("method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()}))


def played(env, steps=12):
    """It draws the actions from the space, so a copy must have that generator's state too."""
    return [env.step(env.action_space.sample())[:4] for _ in range(steps)]


def under_way(env):
    env.reset(seed=3)
    env.action_space.seed(0)
    played(env, 3)
    return env


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_task_pickles_in_mid_episode(name):
    gym_id = CATALOGUE[name].gym_id
    single, batch = gym.make(gym_id, render_mode="rgb_array"), gym.make_vec(gym_id, 3, observation="pixels")
    for env, module in ((single, pickle), (batch, cloudpickle)):
        under_way(env).label = "mine"
        twin = pickle.loads(module.dumps(env))
        np.testing.assert_equal(played(twin), played(env))
        np.testing.assert_equal(twin.render(), env.render())
        assert (twin.spec, twin.label, twin.np_random.random()) == (env.spec, "mine", env.np_random.random())


def test_a_task_file_is_found_from_another_folder(tmp_path, monkeypatch):
    (tmp_path / "own.py").write_text("from simcraft.tasks.fire_maze import task\nclass Own(task.FireMaze): pass")
    monkeypatch.setattr("sys.path", sys.path.copy())
    monkeypatch.chdir(tmp_path)
    env = under_way(make_maze(task="own.py"))
    monkeypatch.chdir(tmp_path.parent)
    np.testing.assert_equal(played(pickle.loads(pickle.dumps(env))), played(env))


@each_method
def test_gymnasiums_workers_play_as_the_batch_does(method):
    @dataclasses.dataclass(frozen=True)
    class Slow(FireMazeOptions):
        step_ticks: tuple[int, int] = option((200, 200), "as make_maze's")

    class Own(FireMaze):
        """No worker can import it, as none can a notebook's."""

        options_class = Slow

    workers = gym.vector.AsyncVectorEnv([make_maze, functools.partial(gym.make, MAZE, task=Own)], context=method)
    batch = gym.make_vec(MAZE, 2, step_ticks=200)
    np.testing.assert_equal(played(under_way(workers), 30), played(under_way(batch), 30))
    with pytest.raises(InputError, match="from 0 to 3"), pytest.warns(UserWarning, match="ERROR"):
        workers.step([0, 4])
    workers.close(terminate=True)


@each_method
def test_stable_baselines_workers_play_as_its_loop_does(method):
    histories = []
    for envs in (SubprocVecEnv([make_maze], method), DummyVecEnv([make_maze])):
        envs.seed(3)
        histories.append([envs.reset(), *(envs.step(np.array([1])) for _ in range(30))])
        envs.close()
    np.testing.assert_equal(*histories)


@each_method
def test_an_environment_goes_to_a_worker_and_comes_back(method):
    envs = [under_way(make_maze()), under_way(gym.make_vec(CATALOGUE["ghast-tennis"].gym_id, 2))]
    with multiprocessing.get_context(method).Pool(1) as pool:
        for env in envs:
            action = env.action_space.sample()
            returned = pool.apply(operator.attrgetter("unwrapped"), [env])
            theirs = pool.apply(operator.methodcaller("step", action), [env])
            np.testing.assert_equal([theirs, returned.step(action)], [env.step(action)] * 2)


def test_a_fault_survives_the_way_that_gymnasium_raises_a_workers_error_again():
    sent = pickle.loads(pickle.dumps(WorldFaultError(3, Fault.CHUNKS_FULL)))
    assert str(type(sent)(sent)).startswith("world 3 has filled its `chunks` buffer")
