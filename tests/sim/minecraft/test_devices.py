"""Expected values are worked by hand from the reference's rules."""

import numpy as np
import pytest

from simcraft_sim.entity_kinds import ARROW
from tests.game import DISCRETE, Game, block, dispenser, mission, place, velocity

PLATE = block("stone_pressure_plate", 0, 4, 1)


def arrows_left(game):
    return game.simulator.worlds[0]["stocks"][0]["arrows"]


@pytest.mark.parametrize(("face", "way"), [("EAST", (1, 0)), ("NORTH", (0, -1)), ("SOUTH", (0, 1))])
def test_a_dispenser_fires_4_ticks_after_its_plate_is_pressed(face, way):
    game = Game(mission([PLATE, dispenser(1, 4, 1, face, 5)], DISCRETE), 400)
    game.trace("life", 4, "move 1")
    assert not len(game.entities())
    game.step()
    arrows = np.concatenate([game.entities(ARROW, world) for world in range(game.count)])
    launched = (velocity(arrows).T + np.array([0, 0.05, 0])) / 0.99
    facing = np.array([way[0], 0, way[1]])
    assert place(arrows).T - launched == pytest.approx(np.tile(0.7 * facing + (1.5, 4.5, 1.5), (game.count, 1)))
    assert launched.mean(axis=0) == pytest.approx(1.1 * (facing + np.array([0, 0.1, 0])) / 1.01**0.5, abs=0.01)
    assert launched.std(axis=0) == pytest.approx([1.1 * 6 * 0.0075] * 3, rel=0.15)


def test_a_plate_fires_again_only_after_its_release_and_while_arrows_last():
    game, left = Game(mission([PLATE, dispenser(1, 4, 1, "EAST", 2)], DISCRETE), ticks=30), []
    for command in ("move 1", "", "move -1", "move 1", "move -1", "move 1"):
        game.step(command)
        left.append(arrows_left(game))
    assert left == [1, 1, 1, 0, 0, 0]
    assert len(game.entities(ARROW)) == 2


def test_a_shot_at_a_resting_player_starts_the_count_to_healing_on_its_own_tick():
    described = mission([PLATE, dispenser(1, 4, 1, "WEST", 1)], DISCRETE)
    skipping, single = (Game(described, 20, ticks=length) for length in (8, 1))
    skipping.step("move 1")
    single.trace("life", 8, "move 1")
    players = [game.simulator.worlds["player"][["health", "food_timer"]].tolist() for game in (skipping, single)]
    assert players[0] == players[1]
    assert skipping.all("life").max() < 20


def test_a_broken_dispenser_spills_its_arrows():
    game = Game(mission([dispenser(0, 5, 3, "EAST", 7)], DISCRETE))
    game.step("attack 1")
    assert (game.carried, game.lying) == ({"dispenser": 1}, {"arrow": 7})


def test_a_dispensers_arrow_can_be_picked_up_once_it_is_stuck():
    game = Game(mission([PLATE, dispenser(1, 4, 1, "SOUTH", 1), block("stone", 1, 4, 3)], DISCRETE), ticks=20)
    game.step("move 1")
    game.step("move 1")
    assert (game.carried, len(game.entities())) == ({"arrow": 1}, 0)
