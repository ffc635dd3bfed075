"""Effects, difficulties and Creative. Expected values are worked by hand from the reference's check values."""

import numpy as np
import pytest

from tests.game import CHAT, CONTINUOUS, Game, block, carrying, cuboid, mission, summon

NO_HEALING = "/gamerule naturalRegeneration false"
WALL = [cuboid("dirt", 0, 5, 1, 0, 5, 6)]


def play(*set_up, draws=(), ticks=1, **fields):
    return Game(mission(draws, CHAT, CONTINUOUS, set_up=set_up, **fields), ticks=ticks)


def under(effect, *set_up, **fields):
    return play(f"/effect @p {effect}", NO_HEALING, *set_up, **fields)


def ticks_to_dig(game):
    whole = len(game.cells("dirt"))
    return next(
        tick for tick in range(1, 100) if game.step("attack 1" * (tick == 1)) and len(game.cells("dirt")) < whole
    )


@pytest.mark.parametrize(
    ("effect", "factor"), [("speed 9 1", 1.4), ("slowness 9 0", 0.85), ("slowness 9 6", 0), ("night_vision", 1)]
)
def test_speed(effect, factor):
    assert np.diff(under(effect).trace("z", 40, "move 1"))[-1] == pytest.approx(0.21586 * factor, abs=1e-4)


def test_an_effect_ends_on_time_among_skipped_ticks():
    game = under("absorption 2", ticks=39)
    game.step()
    assert game.player["absorption"] == 4
    game.step()
    assert game.player["absorption"] == 0


def test_jump_boost_adds_a_tenth_and_softens_a_fall():
    assert under("jump_boost 9 1").step("jump 1")["y"] == pytest.approx(4.62)
    assert under("jump_boost 9 1", at=(0.5, 11, 0.5)).trace("life", 30)[-1] == 18


@pytest.mark.parametrize(("effect", "ticks"), [("haste 9 1", 11), ("mining_fatigue 9 0", 50)])
def test_digging_dirt_which_takes_15_ticks(effect, ticks):
    assert ticks_to_dig(under(effect, draws=WALL)) == pytest.approx(ticks, abs=ticks > 15)


@pytest.mark.parametrize(("effect", "health"), [("strength 9 1", 3), ("weakness", 10)])
def test_a_blow_of_the_hand(effect, health):
    game = under(effect, summon("cow", (0.5, 5, 2.5), NoAI=1))
    game.step("attack 1")
    assert game.entities()["health"][0] == health


@pytest.mark.parametrize(
    ("effect", "life"),
    [("instant_health 1 1", 18), ("instant_damage", 4), ("regeneration 10", 14), ("poison 99 1", 1), ("wither 6", 7)],
)
def test_life_from_10(effect, life):
    game = under(effect, ticks=400)
    game.player["health"] = 10
    assert game.step()["life"] == life


def test_hunger_and_saturation():
    game = under("hunger 10 9", ticks=300)  # 200 ticks of 0.05
    game.player["saturation"] = 0
    assert game.step()["food"] == 18
    assert game.step("chat /effect @p saturation")["food"] == 19


@pytest.mark.parametrize(
    ("effect", "liquid", "spared"), [("fire_resistance", "lava", 40), ("water_breathing", "water", 40 + 319)]
)
def test_an_effect_spares_the_player_until_it_ends(effect, liquid, spared):
    pool = [cuboid("glass", -1, 4, -1, 1, 6, 1), cuboid(liquid, 0, 4, 0, 0, 6, 0)]
    life = under(f"{effect} 2", draws=pool).trace("life", spared + 3)
    assert life.count(20) == spared - 1  # a tick sooner than in the game


@pytest.mark.parametrize(("difficulty", "life"), [("easy", 10), ("normal", 1), ("hard", 0)])
def test_starving(difficulty, life):
    game = play(f"/difficulty {difficulty}", ticks=1610)
    game.player["food"] = game.player["saturation"] = 0
    assert game.step()["life"] == life


def test_peaceful_heals_each_second_and_feeds_twice_as_often():
    game = play("/difficulty peaceful", ticks=100)
    game.player["health"], game.player["food"] = 5, 2
    assert game.step()[["life", "food"]].tolist() == (10, 12)


def test_sprinting_costs_a_point_in_40_blocks():
    game = play()
    game.player["saturation"], game.player["sprint_key"] = 0, True
    game.step("move 1")
    while game.step()["food"] == 20:
        assert game.position[2] < 50
    assert game.position[2] == pytest.approx(41, abs=0.7)


def test_only_the_void_harms_a_creative_player():
    assert play(draws=[block("lava", 0, 4, 0)], mode="Creative", at=(0.5, 30, 0.5), ticks=100).step()["life"] == 20
    assert play(mode="Creative", ground="3;0;1;", ticks=70).step()["life"] == 0


def test_creative_digs_a_block_every_6_ticks_within_5_and_drops_nothing():
    game = play(draws=[cuboid("bedrock", 0, 5, 1, 0, 5, 4)], mode="Creative", at=(0.5, 4, -0.9))
    left = [game.step("attack 1" * (tick == 0)) and len(game.cells("bedrock")) for tick in range(19)]
    assert left == [3] * 6 + [2] * 6 + [1] * 6 + [0]
    assert not game.lying


def test_creative_spends_no_items():
    game = play(mode="Creative", inventory=carrying((0, "water_bucket")), at=(0.5, 4, 0.5, 0, 40))
    game.step("use 1\nuse 0")
    assert (game.carried, list(game.cells("water"))) == ({"water_bucket": 1}, [(0, 4, 2)])


@pytest.mark.parametrize(
    ("mode", "pause", "flies"), [("Creative", 5, True), ("Creative", 6, False), ("Survival", 2, False)]
)
def test_a_double_jump_starts_flight(mode, pause, flies):
    game = play(mode=mode)
    game.step("jump 1")
    game.trace("y", pause, "jump 0")
    climb = np.diff(game.trace("y", 30, "jump 1"))[-1]
    assert (climb == pytest.approx(0.375, abs=1e-4)) == flies  # 7.5 blocks a second
    assert (game.trace("y", 60, "jump 0")[-1] > 10) == flies
