"""Expected values are the reference's check values, or are worked by hand from its rules."""

import numpy as np
import pytest

from simcraft_sim.entity_kinds import FIREBALL, GHAST, MINECART
from tests.game import CHAT, CONTINUOUS, Game, cuboid, fireball, mission, mounted_ghast, place, summon

SAFE = "/effect @p resistance 1000 4"


def shots(game, ticks):
    """The ticks on which fireballs appear."""
    first_seen = {}
    for tick in range(1, ticks + 1):
        game.step()
        for ball in game.entities(FIREBALL):
            first_seen.setdefault(ball["id"], tick)
    return list(first_seen.values())


def test_a_ghast_shoots_after_20_ticks_and_then_every_60():
    game = Game(mission(set_up=[SAFE, mounted_ghast((0.5, 4, 20.5))]))
    assert shots(game, 210) == [20, 80, 140, 200]
    assert place(game.entities(GHAST)[0]) == pytest.approx((0.5, 4, 20.5))


@pytest.mark.parametrize(
    ("at", "draws", "shoots"),
    [
        ((0.5, 9.7, 20.5), [], True),
        ((0.5, 9.9, 20.5), [], False),
        ((0.5, 4, 64), [], True),
        ((0.5, 4, 65), [], False),
        ((0.5, 4, 20.5), [cuboid("glass", 0, 5, 3, 0, 6, 3)], False),
    ],
)
def test_a_ghast_needs_a_target_near_its_height_in_range_and_in_sight(at, draws, shoots):
    assert shots(Game(mission(draws, set_up=[mounted_ghast(at)])), 30) == [20] * shoots


def test_a_shot_starts_at_rest_in_front_of_the_head_and_is_aimed_with_scatter():
    game = Game(mission(set_up=[mounted_ghast((20.5, 4, 0.5), yaw=0)]), 500, ticks=20)
    game.step()
    balls = np.concatenate([game.entities(FIREBALL, world) for world in range(game.count)])
    assert pytest.approx(np.tile((16.5, 6.5, 0.5), (game.count, 1)), abs=1e-3) == place(balls).T
    aims = np.array([balls[f"aim_{axis}"] for axis in "xyz"])
    assert np.linalg.norm(aims, axis=0) == pytest.approx(0.1)
    _, y, z = np.array([[16.5], [6.5], [0.5]]) + aims * -16 / aims[0]
    assert (y.mean(), z.mean(), y.std(), z.std()) == pytest.approx((4.9, 0.5, 0.4, 0.4), abs=0.05)


def test_a_returned_fireball_kills_and_the_body_goes_after_20_ticks():
    game = Game(mission([], CONTINUOUS, set_up=[mounted_ghast((0.5, 5, 12.5)), fireball((0.5, 6.5, 2.5))]))
    # It has 7.7 blocks to go, to the box grown by 0.3, and its steps pass that on the seventh tick.
    assert game.trace("mobs_killed", 7, "attack 1") == [0] * 6 + [1]
    game.trace("life", 19)
    assert game.entities(GHAST)["health"].tolist() == [0]
    game.trace("life", 2)
    assert not len(game.entities(GHAST))


def test_a_ghast_ignores_the_6_of_a_fireball_that_no_player_returned():
    game = Game(mission(set_up=[mounted_ghast((0.5, 20, 12.5)), fireball((0.5, 23, 9.5), (0, 0, 1))]))
    game.step()
    assert (len(game.entities(FIREBALL)), game.entities(GHAST)["health"].tolist()) == (0, [10])


def test_a_fireball_vanishes_with_its_owner():
    game = Game(mission([], CHAT, set_up=[mounted_ghast((0.5, 4, 60.5))]), ticks=20)
    game.step()
    game.step("chat /kill @e[type=ghast]")
    assert (len(game.entities(GHAST)), len(game.entities(FIREBALL))) == (0, 0)
    assert game.senses["life"] == 20


def test_a_free_ghast_roams_and_keeps_out_of_blocks():
    game = Game(mission(set_up=[SAFE, summon("ghast", (0.5, 6, 90.5))]), 50, ticks=5)
    for _ in range(40):
        game.step()
        places = np.array([place(game.entities(GHAST, world)[0]) for world in range(game.count)])
        assert places[:, 1].min() >= 4
    assert (places.std(axis=0) > 3).all()


def test_a_minecart_falls_unless_it_floats_and_carries_its_rider():
    set_up = [summon("minecart", (9, 9, 0), NoGravity=1), summon("minecart", (0, 9, 70), Passengers="[{id:ghast}]")]
    game = Game(mission(set_up=set_up), ticks=60)
    game.step()
    assert (game.entities(MINECART)["y"].tolist(), game.entities(GHAST)["y"].tolist()) == ([9, 4], [4])
