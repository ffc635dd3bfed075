"""Expected values are the reference's check values, or are worked by hand from its tables."""

import numpy as np
import pytest

from simcraft_sim.backend import DIED
from tests.game import CONTINUOUS, DISCRETE, Game, block, cuboid, mission

LASTING_FIRE = [block("netherrack", 0, 3, 0), block("fire", 0, 4, 0)]


@pytest.mark.parametrize(("drop", "damage"), [(3, 0), (4, 1), (7, 4), (22, 19)])
def test_fall_damage(drop, damage):
    assert min(Game(mission(at=(0.5, 4 + drop, 0.5))).trace("life", 40)) == 20 - damage


def test_water_breaks_a_fall():
    assert min(Game(mission([cuboid("water", 0, 4, 0, 0, 6, 0)], at=(0.5, 20, 0.5))).trace("life", 80)) == 20


def test_fire_kills_in_22_ticks_with_healing():
    assert Game(mission(LASTING_FIRE)).trace("life", 30).index(0) + 1 == 22


def test_lava_kills_in_5_ticks():
    assert Game(mission([block("lava", 0, 4, 0)])).trace("life", 5) == [16, 12, 8, 4, 0]


def test_dropping_into_lava_takes_only_the_largest_hit_of_each_tick():
    assert Game(mission([block("lava", 0, 3, 0)])).trace("life", 9) == [20, 19, 18, 17, 13, 9, 5, 1, 0]


def test_suffocation_costs_1_a_tick():
    assert Game(mission([cuboid("stone", -1, 4, -1, 1, 5, 1)])).trace("life", 4) == [19, 18, 17, 16]


def test_the_void_costs_4_a_tick():
    life = Game(mission(ground="3;0;1;")).trace("life", 70)
    assert [value for value in life if 0 < value < 20] == [16, 12, 8, 4]


def test_magma_hurts_unless_sneaking():
    standing, sneaking = (Game(mission([block("magma", 0, 3, 0)], CONTINUOUS)) for _ in range(2))
    assert standing.trace("life", 3) == [19, 18, 17]
    assert sneaking.trace("life", 3, "crouch 1") == [20, 20, 20]


def test_drowning_starts_after_320_ticks():
    life = Game(mission([cuboid("water", 0, 4, 0, 0, 6, 0)])).trace("life", 320)
    assert life[-2:] == [20, 18]


def test_healing_at_full_food_is_1_in_10_ticks():
    life = Game(mission(at=(0.5, 11, 0.5))).trace("life", 60)
    healed = [life.index(value) for value in (17, 18, 19)]
    assert list(np.diff(healed)) == [10, 10]


def test_the_mission_ends_20_ticks_after_death():
    game = Game(mission(LASTING_FIRE))
    endings = game.trace("ending", 50)
    assert endings.index(DIED) + 1 == 22 + 20


@pytest.mark.parametrize(("ticks_in_fire", "burns"), [(10, False), (20, True)])
def test_only_a_long_stay_in_fire_sets_the_player_burning(ticks_in_fire, burns):
    game = Game(mission(LASTING_FIRE, DISCRETE))
    game.trace("life", ticks_in_fire)
    taken = game.trace("damage_taken", 200, "movesouth 1")
    assert taken[-1] - 10 * ticks_in_fire == (80 if burns else 0)  # 160 ticks of burning hurt 8 times


def test_a_hit_kills_walking_momentum():
    game = Game(mission([cuboid("magma", 0, 3, 3, 0, 3, 9)], CONTINUOUS))
    steps = np.diff(game.trace("z", 22, "move 1"))
    assert steps.max() > 0.2
    assert steps[-1] == pytest.approx(0.098, abs=1e-6)


def test_starving_stops_at_half_a_heart():
    game = Game(mission(), ticks=80)
    game.player["food"] = game.player["saturation"] = 0
    assert game.trace("life", 21) == [*range(19, 0, -1), 1, 1]


def test_a_cactus_pricks_who_enters_its_cell():
    cactus = [block("sand", 0, 3, 1), block("cactus", 0, 4, 1)]
    assert Game(mission(cactus, at=(0.5, 4, 0.69))).trace("life", 3) == [20, 20, 20]
    assert Game(mission(cactus, at=(0.5, 4, 0.75))).trace("life", 3) == [19, 18, 17]
