import functools

import numpy as np
import pytest

from simcraft_sim.blocks import BY_KIND
from simcraft_sim.camera.looks import look_of
from simcraft_sim.camera.palette import palette
from simcraft_sim.camera.spots import TOP
from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from tests.filming import filmed, rays
from tests.game import CONTINUOUS, DISCRETE, PLAIN, ROOMY, block, cuboid, fireball, item

WALL = cuboid("brick_block", -30, 4, 5, 30, 20, 5)
EYE = 4 + 1.62


def video(**attributes):
    return functools.partial(xml.VideoProducer, **attributes)


@pytest.mark.parametrize("size", [(1, 1), (5, 3), (8, 8), (13, 40), (432, 240)])
def test_depth_is_along_the_axis_at_any_size(size):
    game = filmed([WALL], size=size)
    falls = -rays(*size, 0, 0)[0][..., 1]
    expected = np.where(falls * 4.45 > 1.62, 1.62 / np.maximum(falls, 1e-9), 4.45)
    np.testing.assert_allclose(game.depths, expected, rtol=2e-4)


def test_the_sky_is_at_the_far_plane_and_plain_worlds_have_a_camera():
    game = filmed(settings={"capacity": PLAIN})
    assert set(game.seen[:13].ravel()) == {"air"}
    assert set(game.seen[13:].ravel()) == {"stone"}
    np.testing.assert_allclose(game.depths[:13], 135.76, atol=0.02)


def test_at_yaw_0_east_is_on_the_left():
    _, columns = np.nonzero(filmed([block("gold_block", 2, 5, 4)]).seen == "gold_block")
    assert columns.max() < 16


def test_a_far_place_looks_as_the_origin_does():
    near, far = (filmed([block("log", x + 1, 5, 3)], at=(x + 0.5, 4, 0.5, 10, 5)) for x in (0, 1_000_000))
    assert (near.seen == "log").any()
    assert np.array_equal(near.spots(), far.spots())


@pytest.mark.parametrize(
    ("name", "seen", "top"),
    [
        ("stone_slab", "stone_slab", 0.5),
        ("carpet", "wool", 1 / 16),
        ("soul_sand", "soul_sand", 14 / 16),
        ("lava", "lava", 8 / 9),
        ("flowing_water", "water", 8 / 9),
        ("spruce_fence", "planks", 1),
        ("torch", "torch", 10 / 16),
    ],
)
def test_blocks_have_their_own_heights(name, seen, top):
    game = filmed([block(name, 0, 4, 0)], at=(0.5, 8, 0.5, 0, 90))
    assert game.seen[12, 16] == seen
    assert game.depths[12, 16] == pytest.approx(8 + 1.62 - 0.05 - 4 - top, abs=0.003)


def test_fences_grow_rails_with_a_gap_between_them():
    def on_the_middle_line(*xs):
        game = filmed([block("fence", x, 5, 2) for x in xs], at=(1, 4, 0.5), size=(9, 401))
        heights = EYE + (2 + 7 / 16 - 0.55) * rays(9, 401, 0, 0)[0][:, 4, 1]
        return {int(16 * (height - 5)) for height in heights[game.seen[:, 4] == "planks"][2:-2:]} - {5, 9, 11, 15}

    assert on_the_middle_line(0, 1) == {6, 7, 8, 12, 13, 14}
    assert on_the_middle_line(0) == set()


def test_fire_items_mobs_and_fireballs_show_and_hide_one_another():
    draws = [block("fire", 2, 4, 4), item("log", -1, 4, 3), xml.DrawEntity(-2.5, 4, 5, "Cow")]
    draws += [xml.DrawEntity(0.5, 7, 20, "Ghast"), xml.DrawEntity(0.5, 4, -3, "Pig")]
    settings = {"size": (80, 60), "set_up": [fireball((0.5, 5.5, 6))], "settings": {"capacity": ROOMY}}
    assert set(filmed(draws, **settings).seen.ravel()) == {"air", "stone", "fire", "Item", "Cow", "Ghast", "Fireball"}
    assert not {"Ghast", "Fireball"} & set(filmed([WALL, *draws], **settings).seen.ravel())


@pytest.mark.parametrize(("yaw", "depth"), [(180, 4 - 15 / 16), (0, 4 - 8 / 16), (90, 4 - 5 / 16)])
def test_a_mob_turns_with_its_yaw(yaw, depth):
    """A pig's snout is 15 sixteenths ahead of its middle, its rump 8 behind, and its flank 5 aside."""
    game = filmed([xml.DrawEntity(0.5, EYE - 10 / 16, 4.55, "Pig", yaw)], settings={"capacity": ROOMY})
    assert game.depths[12, 16] == pytest.approx(depth, abs=0.002)


def test_the_other_viewpoints_stand_off_by_four_blocks_or_up_to_a_wall():
    behind, facing = (filmed([WALL], producer=video(viewpoint=viewpoint)) for viewpoint in (1, 2))
    assert behind.seen[12, 16] == facing.seen[12, 16] == "Player"
    assert behind.depths[2, 2] == pytest.approx(4.5 + 4, abs=0.002)
    assert facing.seen[2, 2] == "air"
    hemmed = filmed([WALL, cuboid("stone", -1, 4, -2, 1, 7, -2)], producer=video(viewpoint=1))
    assert hemmed.depths[2, 2] == pytest.approx(4.5 + 1.5 - 0.1, abs=0.002)


def z_buffer(depth):
    return (1 / 0.05 - 1 / depth) / (1 / 0.05 - 1 / 135.7645)


def test_the_depth_byte_is_the_z_buffer_stretched_over_each_frame():
    game = filmed([block("log", 0, 5, 3)], producer=video(want_depth=True), at=(0.5, 4, 0.5, 0, 20))
    z = z_buffer(game.depths.astype(float))
    assert abs(game.video()[..., 3] - (255 * (z - z.min()) / np.ptp(z)).astype(int)).max() <= 1
    assert game.video()[..., 3].min() == 0


def test_depth_scaling_fixes_the_ends():
    game = filmed([WALL], producer=video(want_depth=True, depth_scaling=xml.DepthScaling(1.0, 0.98, False)))
    assert game.video()[5, 16, 3] == int(255 * (z_buffer(4.45) - 0.98) / 0.02)


def test_faces_are_shaded_as_the_games_are():
    def brightest(yaw, pitch):
        room = [cuboid("snow", -3, 3, -3, 3, 8, 3), cuboid("air", -2, 4, -2, 2, 7, 2)]
        return filmed(room, at=(0.5, 4, 0.5, yaw, pitch), producer=video()).video()[8:17, 8:25, 1].max()

    shares = np.array([brightest(0, 0), brightest(90, 0), brightest(0, -90)]) / brightest(0, 90)
    np.testing.assert_allclose(shares, [0.8, 0.6, 0.5], rtol=0.12)


def test_every_block_has_a_colour():
    assert [block.name for kind, block in BY_KIND.items() if not palette()[TOP, look_of(kind, TOP), :3].any()] == []


def test_wool_has_its_own_colour():
    red, blue = (
        filmed([block("wool", 0, 5, 2, colour=dye)], producer=video()).video()[12, 16] for dye in ("RED", "BLUE")
    )
    assert (red.argmax(), blue.argmax()) == (0, 2)


def test_an_ending_leaves_the_last_frame_unless_it_is_a_time_out():
    quitting = filmed([WALL], CONTINUOUS, xml.AgentQuitFromReachingCommandQuota(1))
    timed = filmed([WALL], CONTINUOUS, xml.AgentQuitFromTimeUp(50))
    first = timed.spots()
    assert quitting.step("turn 1")["ending"]
    assert timed.step("turn 1")["ending"]
    assert np.array_equal(quitting.spots(), first)
    assert not np.array_equal(timed.spots(), first)


@pytest.mark.parametrize(("standing", "added"), [("fence", block("fence", 1, 4, 3)), ("lava", block("lava", 0, 5, 3))])
def test_a_change_reshapes_the_fence_or_the_liquid_beside_it(standing, added):
    def scene(*draws):
        return filmed([block(standing, 0, 4, 3), *draws], size=(120, 90), settings={"capacity": ROOMY})

    game = scene()
    game.draw([added])
    game.step()
    assert np.array_equal(game.spots(), scene(added).spots())


def test_a_reset_brings_back_what_was_broken():
    game = filmed([block("log", 0, 5, 2)], DISCRETE, settings={"as_level": True})
    game.step("attack 1")
    assert "log" not in game.seen
    game.reset()
    assert game.seen[12, 16] == "log"


@pytest.mark.parametrize(
    ("producers", "message"),
    [
        ([xml.VideoProducer(32, 32)], "differs in size"),
        ([xml.VideoProducer(0, 25)], "from 1 to 4,096 pixels"),
        ([xml.ColourMapProducer(33, 25, sky_colour="blue")], "hexadecimal"),
        ([xml.VideoProducer(33, 25, depth_scaling=xml.DepthScaling(0, 2))], "from 0 to 1"),
    ],
)
def test_bad_producers_are_refused(producers, message):
    with pytest.raises(MissionError, match=message):
        filmed((), *producers)
