import copy

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from simcraft import InputError, viewer
from simcraft.tasks import CATALOGUE, make_task
from simcraft_sim.blocks import AIR, BY_NAME
from simcraft_sim.mission.reader import parse_mission
from simcraft_sim.mission.writer import mission_xml
from tests.simcraft.test_contract import SMALL, actions_in

WOOD = "simcraft/WoodHarvest-v0"


def pixels_of(observation):
    return observation["pixels"] if isinstance(observation, dict) else observation


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_task_has_pixels_and_they_are_the_same_through_the_bridge(name):
    options = {"observation": "pixels", "timing": "ideal", "resolution": (32, 24), **SMALL.get(name, {})}
    simulated, bridged = (gym.make(CATALOGUE[name].gym_id, **options, **where) for where in ({}, {"malmo": "stand-in"}))
    check_env(simulated.unwrapped, skip_render_check=True)
    frames = [[pixels_of(env.reset(seed=3)[0])] for env in (simulated, bridged)]
    for action in actions_in(simulated.action_space, 20):
        for env, film in zip((simulated, bridged), frames, strict=True):
            film.append(pixels_of(env.step(action)[0]))
    assert frames[0][0].shape == (24, 32, 2)
    assert len({frame.tobytes() for frame in frames[0]}) > 1
    assert np.array_equal(*frames)


@pytest.mark.parametrize("name", sorted(CATALOGUE.keys() - {"wood-harvest"}))
def test_pixels_change_nothing_else(name):
    blind, seeing = (gym.make_vec(CATALOGUE[name].gym_id, 8, observation=kind) for kind in ("state", "pixels"))
    blind.reset(seed=0)
    seeing.reset(seed=0)
    for actions in actions_in(blind.action_space, 60):
        assert np.array_equal(blind.step(actions)[1:4], seeing.step(actions)[1:4])


@pytest.mark.parametrize(("camera", "channels"), [("depth+map", 2), ("depth", 1), ("map", 1), ("rgb", 3), ("rgbd", 4)])
@pytest.mark.parametrize("viewpoint", [0, 2])
def test_each_camera_has_its_shape_and_its_mission_is_written_and_read(camera, channels, viewpoint):
    env = gym.make(WOOD, camera=camera, viewpoint=viewpoint, resolution="20x10")
    assert env.reset(seed=0)[0]["pixels"].shape == (10, 20, channels)
    assert parse_mission(mission_xml(env.task.mission)) == env.task.mission


def test_the_depth_byte_falls_by_32_with_each_doubling_and_the_kind_is_the_blocks_id():
    pixels = gym.make(WOOD, trees=1, resolution=(64, 64)).reset(seed=0)[0]["pixels"].astype(int)
    assert pixels[0, 0].tolist() == [0, AIR]
    depths = 1.62 / (np.tan(np.radians(35)) * (2 * np.arange(44, 64) + 1 - 64) / 64)
    assert abs(pixels[44:, 0, 0] - 32 * np.log2(51.2 / depths)).max() < 4
    assert set(pixels[44:, 0, 1]) == {BY_NAME["grass"].kind}
    for channel, camera in enumerate(("depth", "map")):
        alone = gym.make(WOOD, trees=1, resolution=(64, 64), camera=camera).reset(seed=0)[0]["pixels"]
        assert np.array_equal(alone[..., 0], pixels[..., channel])


def test_recolouring_differs_between_episodes_and_follows_the_seed():
    def skies(recolour, seed):
        return gym.make_vec(WOOD, 4, camera="rgb", trees=1, recolour=recolour).reset(seed=seed)[0]["pixels"][:, 0, 0]

    assert len(np.unique(skies(0, 0), axis=0)) == 1
    assert len(np.unique(skies(0.3, 0), axis=0)) == 4
    assert np.array_equal(skies(0.3, 0)[1:], skies(0.3, 1)[:3])
    assert abs(skies(0.3, 0) / skies(0, 0) - 1).max() < 0.31


def test_the_final_observation_is_the_last_frame_and_arrays_are_the_callers():
    same, waiting = (gym.make_vec(WOOD, 3, seconds=1, autoreset_mode=mode) for mode in ("SameStep", "Disabled"))
    first, _ = same.reset(seed=0)
    kept, _ = copy.deepcopy(first), waiting.reset(seed=0)
    for _ in range(5):
        (*_, truncated, info), (last, *_) = (envs.step(np.zeros(3, int)) for envs in (same, waiting))
    assert truncated.all()
    for part in ("pixels", "state"):
        assert np.array_equal(info["final_obs"][part], last[part])
        assert np.array_equal(first[part], kept[part])
        assert not np.array_equal(first[part], last[part])


def test_flat_rows_are_gymnasiums_flattening():
    shaped, flat = gym.make(WOOD), gym.make_vec(WOOD, 1, flat=True)
    rows, _ = flat.reset(seed=0)
    assert rows in flat.observation_space
    assert np.array_equal(rows[0], gym.spaces.flatten(shaped.observation_space, shaped.reset(seed=0)[0]))


def test_a_copy_in_mid_episode_sees_the_same():
    env = gym.make(WOOD, preset="forest")
    env.reset(seed=0)
    env.step(7)
    assert np.array_equal(copy.deepcopy(env).step(20)[0]["pixels"], env.step(20)[0]["pixels"])


@pytest.mark.parametrize("typed", ["64x48", " 64 X 48 ", "64,48", "(64, 48)", "[64,48]", [64, 48]])
def test_a_resolution_as_people_type_it(typed):
    assert make_task("wood-harvest", resolution=typed).options.resolution == (64, 48)


@pytest.mark.parametrize("bad", ["64", "big", (0, 4), (5000, 4), (4, 4, 4)])
def test_a_bad_resolution_is_refused(bad):
    with pytest.raises(InputError, match="resolution"):
        make_task("wood-harvest", resolution=bad)


def test_frames_count_towards_the_limit_on_memory():
    with pytest.raises(InputError, match="GB"):
        gym.make_vec(WOOD, 4096, resolution=(1920, 1080))


@pytest.mark.parametrize("name", ["fire-maze", "wood-harvest"])
def test_the_agents_view_lies_beside_the_map(name):
    task = make_task(name, **{"seconds": 1} if name == "wood-harvest" else {})
    plan, eyes, both = (viewer.film(task, "expert", view=view) for view in ("map", "agent", "both"))
    assert both[0].shape[1] == plan[0].shape[1] + eyes[0].shape[1]
    assert both[0].sum() == plan[0].sum() + eyes[0].sum()
    assert not np.array_equal(eyes[0], eyes[-1])


@pytest.mark.parametrize("options", [{"camera": "rgb"}, {"resolution": "64x64"}])
def test_the_cameras_options_are_refused_without_pixels(options):
    with pytest.raises(InputError, match="observation=pixels"):
        make_task("fire-maze", **options)
