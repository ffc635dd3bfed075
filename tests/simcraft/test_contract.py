"""What every task and preset must do."""

import multiprocessing
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from simcraft.batch import Batch
from simcraft.evaluation import evaluate, first_seed
from simcraft.tasks import CATALOGUE, make_task, task_class
from simcraft_sim.compiled.cpu import SLICE
from simcraft_sim.mission.level import levels_of, with_level
from simcraft_sim.mission.reader import parse_mission
from simcraft_sim.mission.writer import mission_xml

every_preset = pytest.mark.parametrize(
    ("name", "preset"), [(name, preset) for name in CATALOGUE for preset in task_class(name).presets]
)

# Every mission through the bridge draws its whole arena.
SMALL = {"lava-corridor": {"length": 40}, "wood-harvest": {"seconds": 10}}


def actions_in(space, count, seed=0):
    space.seed(seed)
    return [space.sample() for _ in range(count)]


def history(envs, seed, watched=slice(None), steps=150):
    """All worlds take the same actions, so that a world's history depends on its seed alone."""
    results = [envs.reset(seed=seed)[0][watched]]
    for action in actions_in(envs.single_action_space, steps):
        results += [array[watched] for array in envs.step(np.full(envs.action_space.shape, action))[:4]]
    return np.concatenate([result.ravel() for result in results])


def vector(name, worlds, **options):
    return gym.make_vec(CATALOGUE[name].gym_id, worlds, flat=True, **options)


@every_preset
def test_gymnasiums_checker(name, preset):
    check_env(gym.make(CATALOGUE[name].gym_id, preset=preset))


@every_preset
@pytest.mark.parametrize("seed", [0, 12345])
def test_a_seed_fixes_the_episodes(name, preset, seed):
    envs = vector(name, 4, preset=preset)
    first = history(envs, seed)
    assert not np.array_equal(history(envs, seed + 4), first)
    assert np.array_equal(history(envs, seed), first)


@every_preset
def test_a_world_plays_the_same_in_any_batch_on_any_threads(name, preset):
    worlds = 5 + 2 * (SLICE // 8 if make_task(name, preset).channels else SLICE)  # frames make slices shorter
    alone = history(vector(name, 1, preset=preset), worlds - 1)
    crowds = [history(vector(name, worlds, preset=preset, threads=threads), 0, slice(-1, None)) for threads in (1, 3)]
    assert np.array_equal(alone, crowds[0])
    assert np.array_equal(alone, crowds[1])


@every_preset
def test_observations_stay_in_their_space_and_episodes_end(name, preset):
    envs = vector(name, 256, preset=preset)
    envs.action_space.seed(0)
    observations, _ = envs.reset(seed=0)
    ended = np.zeros(256, bool)
    for _ in range(1200):
        if ended.all():
            return
        assert observations in envs.observation_space
        observations, _, terminated, truncated, _ = envs.step(envs.action_space.sample())
        assert not (terminated & truncated).any()
        ended |= terminated | truncated
    assert ended.all()


def sensed(batch):
    """The first world's senses, without what lies past the end of its list of entities."""
    senses = batch.backend.senses[0]
    entities = senses["entities"][: senses["entity_count"]]
    return [entities.tolist() if name == "entities" else senses[name].tolist() for name in senses.dtype.names]


def experts_episode(batch, seed):
    """The actions, and the senses before each and after the last."""
    batch.reset(seed)
    expert, actions, senses = batch.planner("expert"), [], [sensed(batch)]
    while not (actions and (batch.terminated[0] or batch.truncated[0])):
        batch.actions[:] = expert(None)
        batch.step()
        actions.append(batch.actions[0].copy())
        senses.append(sensed(batch))
    return actions, senses


@every_preset
@pytest.mark.parametrize("seed", range(3))
def test_an_exported_level_plays_exactly_as_the_generated_one(name, preset, seed):
    task = make_task(name, preset, **SMALL.get(name, {}))
    whole = Batch(task, 1, whole_levels=True)
    whole.reset(seed)
    exported = parse_mission(mission_xml(with_level(task.mission, whole.levels[0])))
    imported = Batch(task.fitted_to(exported), 1, levels=levels_of([exported], set_up=True))
    batches = Batch(task, 1), imported
    for batch in batches:
        batch.reset(seed)
    for action in actions_in(task.action_space, 100, seed):
        assert sensed(batches[0]) == sensed(batches[1])
        for batch in batches:
            batch.actions[:] = action
            batch.step()
    assert experts_episode(batches[0], seed) == experts_episode(batches[1], seed)


@every_preset
def test_the_experts_episodes_are_the_same_through_the_bridge(name, preset):
    options = {"preset": preset, "timing": "ideal", **SMALL.get(name, {})}
    simulated, bridged = (gym.make(CATALOGUE[name].gym_id, **options, **where) for where in ({}, {"malmo": "stand-in"}))
    for seed in range(2):
        actions, _ = experts_episode(simulated.unwrapped.batch, seed)
        assert data_equivalence(simulated.reset(seed=seed)[0], bridged.reset(seed=seed)[0], exact=True)
        for action in actions:
            ours, theirs = simulated.step(action), bridged.step(action)
            assert data_equivalence(ours[:4], theirs[:4], exact=True)
        assert ours[4]["success"] == theirs[4]["success"]


@every_preset
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_bridge_in_lock_step_gives_exactly_what_the_simulator_does(name, preset, mode):
    options = {"preset": preset, "timing": "ideal", "autoreset_mode": mode, **SMALL.get(name, {})}
    through_the_bridge = vector(name, 3, malmo="stand-in", **options)
    simulated = vector(name, 3, **options)
    for seed in (7, 20):
        assert np.array_equal(history(through_the_bridge, seed, steps=60), history(simulated, seed, steps=60))
    assert max(client.episode.first["TotalTime"] for client in through_the_bridge.batch.games.clients) > 0  # reused


@pytest.mark.parametrize("name", CATALOGUE)
def test_gymnasiums_checker_through_the_bridge(name):
    check_env(gym.make(CATALOGUE[name].gym_id, malmo="stand-in", **SMALL.get(name, {})))


@every_preset
def test_the_expert_succeeds_in_95_percent_of_levels(name, preset):
    assert evaluate(make_task(name, preset), "expert", 300)["success_rate"] >= 0.95


@every_preset
def test_watching_changes_nothing_and_shows_the_episode(name, preset):
    plain, watched = (vector(name, 1, preset=preset, render_mode=mode) for mode in (None, "rgb_array"))
    watched.reset(seed=0)
    (first,) = watched.render()
    assert np.array_equal(history(plain, 0, steps=12), history(watched, 0, steps=12))
    assert first.shape == watched.render()[0].shape
    assert not np.array_equal(first, watched.render()[0])
    assert "@" in watched.batch.render("ansi")[0]


@pytest.mark.parametrize("name", CATALOGUE)
def test_evaluation_seeds_never_meet_training_seeds(name):
    for seed, high in ((0, False), (2**62, False), (first_seed(0), True)):
        batch = Batch(make_task(name), 64)
        batch.reset(seed)
        for _ in range(20):
            assert ((batch.seeds >= 2**63) == high).all()
            batch.reset()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_survive_a_fork():
    envs = vector("fire-maze", 2 * SLICE, threads=2)
    expected = history(envs, 0, steps=5)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(not np.array_equal(history(envs, 0, steps=5), expected)), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_importing_only_registers_and_stepping_needs_no_pytorch(tmp_path):
    script = (
        "import sys, gymnasium, simcraft; assert not {'numba', 'torch', 'lxml'} & set(sys.modules);"
        "gymnasium.make('simcraft/FireMaze-v0').reset(); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert not list(tmp_path.iterdir())
