"""Expected values are the reference's check values for Minecraft 1.11.2."""

import numpy as np
import pytest

from tests.game import CONTINUOUS, Game, block, cuboid, mission, row


def speed(game, ticks=60):
    game.trace("z", ticks)
    before = np.array(game.position)
    game.step()
    return 20 * np.linalg.norm(game.position - before)


def test_walking_from_rest():
    game = Game(mission())
    game.player["forward"] = 1
    steps = np.diff([0.5, *game.trace("z", 40)])
    assert steps[:3] == pytest.approx([0.098, 0.1515, 0.1807], abs=5e-5)
    assert steps[-1] == pytest.approx(0.21586, abs=1e-5)


@pytest.mark.parametrize(
    ("keys", "expected"), [({}, 4.317), ({"left": 1}, 4.405), ({"sprint_key": 1}, 5.612), ({"sneaking": 1}, 1.295)]
)
def test_top_speeds(keys, expected):
    game = Game(mission())
    for key, value in {"forward": 1, **keys}.items():
        game.player[key] = value
    assert speed(game) == pytest.approx(expected, abs=1e-3)


def test_top_speed_in_water():
    game = Game(mission([cuboid("water", -1, 4, -1, 1, 4, 20)], CONTINUOUS))
    game.step("move 1")
    assert speed(game) == pytest.approx(1.96, abs=1e-3)


def test_top_speed_in_lava():
    game, places = Game(mission([cuboid("lava", -1, 4, -1, 1, 4, 20)])), []
    game.player["forward"] = 1
    for _ in range(40):
        game.move_alone()
        places.append(game.player["z0"].item())
    assert 20 * (places[-1] - places[-2]) == pytest.approx(0.784, abs=1e-3)


def test_a_jump_peaks_on_tick_6_and_lands_on_tick_12():
    heights = np.array(Game(mission([], CONTINUOUS)).trace("y", 12, "jump 1")) - 4
    assert heights[:6] == pytest.approx([0.42, 0.7532, 1.0013, 1.1661, 1.2492, 1.2522], abs=5e-5)
    assert list(heights == 0) == [False] * 11 + [True]


def test_a_double_tap_starts_a_sprint():
    game = Game(mission())
    for forward in (1, 0, 1):
        game.player["forward"], game.player["resting"] = forward, False
        game.step()
    assert speed(game) == pytest.approx(5.612, abs=1e-3)


@pytest.mark.parametrize(
    ("text", "height", "reached"), [("  ....", 4.0625, True), ("  ____", 4.5, True), ("  #", 4, False)]
)
def test_only_low_blocks_are_stepped_onto(text, height, reached):
    game = Game(mission(row(text), CONTINUOUS))
    game.trace("z", 16, "move 1")
    assert game.position[1] == height
    assert game.position[2] > 2.5 if reached else game.position[2] == pytest.approx(1.7)


def test_an_opaque_cube_pushes_the_player_out_and_glass_does_not():
    pushed, kept = (Game(mission([block(name, 0, 4, 0)], at=(0.3, 4, 0.5))) for name in ("stone", "glass"))
    assert pushed.trace("x", 12)[-1] < 0
    assert kept.trace("x", 12)[-1] == pytest.approx(0.3)


def test_a_resting_player_falls_when_the_floor_burns_away():
    draws = [block("netherrack", 1, 3, 0), block("wool", 0, 4, 0), block("fire", 1, 4, 0)]
    game = Game(mission(draws, at=(-0.25, 5, 0.5)), ticks=20)
    assert game.trace("y", 100)[-1] == 4
