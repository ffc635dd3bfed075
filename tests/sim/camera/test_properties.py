"""Laws of the camera that hold in any world."""

from dataclasses import replace

import numpy as np
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from simcraft_sim.backend import SEES_BLOCK
from simcraft_sim.blocks import KIND
from simcraft_sim.camera import filming
from simcraft_sim.camera.spots import FAR, SURFACE, depth_of
from simcraft_sim.capacity import Capacity
from simcraft_sim.mission import elements as xml
from tests.filming import NAMES, filmed, rays
from tests.game import DISCRETE, ROOMY, block, item

CUBES = ("stone", "log", "brick_block", "gold_block", "glass")
SHAPED = ("stone_slab", "soul_sand", "fence", "torch", "fire", "water", "lava", "carpet", "stone_pressure_plate")
SHAPED += ("oak_stairs", "glass_pane", "cobblestone_wall", "fence_gate", "wooden_door", "chest", "barrier", "cauldron")
cells = st.tuples(st.integers(-4, 4), st.integers(2, 8), st.integers(-4, 4)).filter(lambda at: at[::2] != (0, 0))
inside_a_cell = st.integers(31, 69).map(lambda hundredths: hundredths / 100 + 0.0013)
poses = st.tuples(inside_a_cell, st.just(4), inside_a_cell, st.integers(-179, 180), st.integers(-90, 90))
often = settings(max_examples=20, phases=[Phase.generate])  # shrinking would build thousands of worlds


def scenes(*names):
    return st.dictionaries(cells, st.sampled_from([*names, "air"]), min_size=20, max_size=90)


def drawn(scene):
    return [block(name, *at) for at, name in scene.items()]


def marched(scene, eye, directions, step=0.004, reach=9):
    """Small steps along every ray, through cubes over stone that ends at y=4."""
    names = np.full((61, 40, 61), "air", object)
    names[:, :14] = "stone"
    for (x, y, z), name in scene.items():
        names[x + 30, y + 10, z + 30] = name
    depths = np.arange(0.05, reach, step)
    points = np.add(eye + directions[..., None, :] * depths[:, None], (30, 10, 30))
    at = tuple(np.moveaxis(np.floor(points).astype(int), -1, 0))
    solid = (names != "air")[at]
    first = solid.argmax(-1)
    met = names[tuple(np.take_along_axis(axis, first[..., None], -1)[..., 0] for axis in at)]
    return np.where(solid.any(-1), depths[first], np.inf), met


@often
@given(scenes(*CUBES), poses)
def test_depth_and_kind_agree_with_a_plain_ray_march(scene, pose):
    game, (directions, look) = filmed(drawn(scene), at=pose, size=(16, 12)), rays(16, 12, *pose[3:])
    depths, names = marched(scene, np.add(pose[:3], (0, 1.62, 0)) + 0.05 * look, directions)
    near = depths < 8.9
    agrees = np.where(
        near, (abs(game.depths - depths) < 0.01 + 0.002 * depths) & (game.seen == names), game.depths > 8.8
    )
    assert (~agrees).sum() <= 2  # a step can jump a block's corner


@often
@given(scenes(*CUBES, "stone_slab", "soul_sand", "farmland", "chest"), poses)
def test_the_centre_pixel_agrees_with_the_line_of_sight(scene, pose):
    game = filmed(drawn(scene), xml.ObservationFromRay(), at=pose)
    (sight,) = game.senses["sight"]
    if sight["sees"] == SEES_BLOCK:
        assert game.seen[12, 16] == NAMES[sight["state"] & KIND]
        np.testing.assert_allclose(game.depths[12, 16] + 0.05, sight["distance"], rtol=2e-3)
    else:
        assert game.depths[12, 16] > 49.9


@often
@given(scenes(*CUBES), poses)
def test_a_broken_block_is_gone_from_the_next_frame(scene, pose):
    game = filmed(drawn(scene), xml.ObservationFromRay(), DISCRETE, at=pose, settings={"capacity": ROOMY})
    before, (sight,) = game.depths[12, 16], game.senses["sight"]
    game.step("attack 1")
    if sight["sees"] == SEES_BLOCK and sight["in_range"]:
        broken = tuple(np.floor(np.array(sight[["x", "y", "z"]].item()) + 1e-4 * rays(1, 1, *pose[3:])[1]).astype(int))
        without = filmed(drawn(scene | {broken: "air"}), at=(*game.position, *pose[3:]))  # the player may have sunk
        assert game.depths[12, 16] != before
        assert np.array_equal(game.spots(), without.spots())
    else:
        assert game.depths[12, 16] == before


def lively(scene, pose, viewpoint, capacity=ROOMY):
    things = [item("log", 1, 4, 2), xml.DrawEntity(-2.2, 4, 2.6, "Pig", 40), xml.DrawEntity(9, 9, -14, "Ghast", 200)]
    video = xml.VideoProducer(33, 25, viewpoint=viewpoint)
    return filmed(drawn(scene) + things, video, at=pose, settings={"capacity": capacity})


@often
@given(scenes(*CUBES, *SHAPED), poses, st.integers(0, 2))
def test_marching_draws_what_painting_does(scene, pose, viewpoint):
    painted = lively(scene, pose, viewpoint)
    most, filming.MOST_FACES = filming.MOST_FACES, 8
    try:
        other = lively(scene, pose, viewpoint)
    finally:
        filming.MOST_FACES = most
    assert painted.simulator._cameras.scenes["painted"][0] > other.simulator._cameras.scenes["painted"][0]
    alike = (painted.spots() & SURFACE == other.spots() & SURFACE) & np.isclose(painted.depths, other.depths, rtol=1e-3)
    assert (~alike).sum() <= 4


@often
@given(scenes(*CUBES, "stone_slab", "fence"), poses)
def test_a_frame_does_not_depend_on_how_blocks_are_stored(scene, pose):
    windows = ROOMY, Capacity(), replace(ROOMY, corner=(-1, 3, 0), sides=(4, 3, 9))
    first, *others = (lively(scene, pose, 0, capacity).spots() for capacity in windows)
    assert all(np.array_equal(first, other) for other in others)


@often
@given(scenes(*CUBES, *SHAPED), scenes(*CUBES, *SHAPED), poses)
def test_a_mended_list_of_faces_draws_what_a_new_one_does(scene, changes, pose):
    game = lively(scene, pose, 1)
    photograph = game.simulator.photographer(game.lens)
    for change in drawn(changes):
        game.draw([change])
        senses = game.step()
        assert senses["ending"] or np.array_equal(senses["spots"], photograph()[0]["spots"])  # lava may kill


@often
@given(scenes(*CUBES), poses.filter(lambda pose: pose[4] > 45))
def test_no_sky_shows_between_faces(scene, pose):
    scene = {at: name for at, name in scene.items() if at[1] >= 4 or name != "air"}
    assert depth_of(filmed(drawn(scene), at=pose, size=(200, 200)).spots()).max() < FAR / 2
