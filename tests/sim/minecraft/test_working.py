"""The use key on blocks. Expected metadata is the game's, and the player looks south from (0.5, 5.62, 0.5)."""

import pytest

from simcraft_sim.mission import elements as xml
from tests.game import CONTINUOUS, DISCRETE, Game, block, carrying, cuboid, dispenser, mission

WALL, OPEN = cuboid("stone", -2, 4, 3, 2, 6, 3), 4
TO_THE_FLOOR = 39  # degrees down, to the middle of the cell at z=2


def player(draws, held="air", pitch=0, yaw=0, x=0.5, **fields):
    return Game(mission(draws, CONTINUOUS, at=(x, 4, 0.5, yaw, pitch), inventory=carrying((0, held, 2)), **fields))


def click(game):
    game.step("use 1")
    game.step("use 0")
    return game


def door(name, x, z, face="NORTH"):
    return [block(name, x, 4, z, face=face), block(name, x, 5, z, variant="upper")]


def walks_through(game):
    return game.trace("z", 25, "move 1")[-1] > 4


@pytest.mark.parametrize("mode", ["Survival", "Adventure"])
@pytest.mark.parametrize(("name", "opens"), [("wooden_door", True), ("iron_door", False)])
def test_a_hand_opens_a_wooden_door(name, opens, mode):
    game = click(player(door(name, 0, 2), mode=mode))
    assert (game.cells(name), walks_through(game)) == ({(0, 4, 2): 3 + OPEN * opens, (0, 5, 2): 8}, opens)


def test_a_gate_swings_away_and_a_trapdoor_up():
    game = click(player([block("fence_gate", 0, 4, 2, face="NORTH")], pitch=25))
    assert (game.cells("fence_gate"), walks_through(game)) == ({(0, 4, 2): 0 + OPEN}, True)
    assert click(player([block("trapdoor", 0, 4, 2)], pitch=35)).cells("trapdoor") == {(0, 4, 2): OPEN}


@pytest.mark.parametrize(("holder", "x", "opens"), [("stone", 1, True), ("stone", 2, False), ("snow", -1, True)])
def test_a_lever_opens_an_iron_door_through_the_block_that_holds_it(holder, x, opens):
    game = player([cuboid(holder, -2, 4, 3, 2, 6, 3), *door("iron_door", x, 3), block("lever", 0, 5, 2)])
    assert click(game).cells("lever", "iron_door") == {
        (0, 5, 2): 12,
        (x, 4, 3): 3 + OPEN * opens,
        (x, 5, 3): 8 + 2 * opens,
    }
    assert click(game).cells("lever", "iron_door") == {(0, 5, 2): 4, (x, 4, 3): 3, (x, 5, 3): 8}


def test_a_door_stays_open_while_any_source_is_on():
    game = click(player([WALL, *door("iron_door", 1, 3), block("lever", 0, 5, 2), block("redstone_block", 2, 4, 3)]))
    game.draw([block("air", 0, 5, 2)])
    assert game.cells("iron_door")[1, 4, 3] == 3 + OPEN
    game.draw([block("air", 2, 4, 3)])
    assert game.cells("iron_door")[1, 4, 3] == 3


@pytest.mark.parametrize(("name", "ticks"), [("stone_button", 20), ("wooden_button", 30)])
def test_a_button_powers_for_a_while_and_a_lamp_glows_4_ticks_longer(name, ticks):
    draws = [WALL, block("iron_trapdoor", 1, 5, 2), block("redstone_lamp", 0, 6, 3), block(name, 0, 5, 2)]
    game, opened, lit = player(draws, pitch=2), 0, 0
    for tick in range(40):
        game.step("use 0" if tick else "use 1")
        opened, lit = (
            opened + (game.cells("iron_trapdoor")[1, 5, 2] == OPEN),
            lit + len(game.cells("lit_redstone_lamp")),
        )
    assert (opened, lit) == (ticks, ticks + 4)


def test_a_lever_fires_a_dispenser_as_it_goes_on():
    game = player([dispenser(0, 5, 3, "UP", 5), block("lever", 0, 5, 2)])
    for left in (4, 4, 3):
        click(game).trace("life", 4)
        assert game.simulator.worlds[0]["stocks"][0]["arrows"] == left
    assert game.entities()["vy"][-1] > 0.8


def test_a_plate_holds_a_door_open_until_a_look_every_20_ticks_finds_no_one():
    game = Game(mission([*door("iron_door", 0, 2), block("wooden_pressure_plate", 0, 4, 1)], DISCRETE), ticks=15)
    doors = []
    for command in ("move 1", "move 1", "", "move 1"):
        game.step(command)
        doors.append(game.cells("iron_door")[0, 4, 2] & OPEN)
    assert (doors, game.position[2]) == ([OPEN, 0, 0, 0], 2.5)


@pytest.mark.parametrize(
    ("held", "pitch", "y", "meta"),
    [
        ("oak_stairs", TO_THE_FLOOR, 4, 2),
        ("oak_stairs", 0, 5, 6),  # on the upper half of a side
        ("stone_slab", 0, 5, 8),
        ("stone_slab", 10, 5, 0),
        ("furnace", TO_THE_FLOOR, 4, 2),
        ("log", 0, 5, 8),
        ("torch", 0, 5, 4),
        ("torch", TO_THE_FLOOR, 4, 5),
        ("ladder", TO_THE_FLOOR, 4, 2),  # it finds the wall
        ("trapdoor", 0, 5, 8),
        ("leaves", 0, 5, 4),  # never to decay
        ("vine", 0, 5, 1),
    ],
)
def test_which_way_a_placed_block_faces(held, pitch, y, meta):
    game = click(player([WALL], held, pitch))
    assert (game.cells(held), game.carried) == ({(0, y, 2): meta}, {held: 1})


@pytest.mark.parametrize(("x", "beside", "hinge"), [(0.7, "air", 0), (0.3, "air", 1), (0.7, "stone", 1)])
def test_a_door_is_placed_whole_with_its_hinge_by_a_wall_or_the_click(x, beside, hinge):
    game = click(player([block(beside, -1, 4, 2)], "wooden_door", TO_THE_FLOOR, x=x))
    assert (game.cells("wooden_door"), game.carried) == ({(0, 4, 2): 1, (0, 5, 2): 8 + hinge}, {"wooden_door": 1})


def test_a_block_replaces_grass_and_water_and_a_slab_completes_its_like():
    assert click(player([block("tallgrass", 0, 4, 2)], "dirt", 35)).cells("dirt", "tallgrass") == {(0, 4, 2): 0}
    assert list(click(player([block("water", 0, 4, 2)], "dirt", TO_THE_FLOOR)).cells("dirt")) == [(0, 4, 2)]
    assert click(player([block("stone_slab", 0, 4, 2)], "stone_slab", 30)).cells("double_stone_slab") == {(0, 4, 2): 0}


@pytest.mark.parametrize(
    ("draws", "held", "pitch", "mode"),
    [
        ([], "dirt", 90, "Survival"),  # in the player
        ([xml.DrawEntity(0.5, 4.9, 2.5, "Pig")], "dirt", TO_THE_FLOOR, "Survival"),
        ([], "red_flower", TO_THE_FLOOR, "Survival"),  # on stone
        ([block("crafting_table", 0, 5, 3)], "dirt", 0, "Survival"),
        ([], "dirt", TO_THE_FLOOR, "Adventure"),
    ],
)
def test_what_is_not_placed_is_kept(draws, held, pitch, mode):
    game = click(player(draws, held, pitch, mode=mode))
    assert (game.cells(held), game.carried) == ({}, {held: 2})


def test_sneaking_places_on_what_would_take_the_click_and_creative_spends_nothing():
    game = player([block("crafting_table", 0, 5, 3)], "dirt", mode="Creative")
    game.step("crouch 1")
    assert (click(game).cells("dirt"), game.carried) == ({(0, 5, 2): 0}, {"dirt": 2})


def test_a_cake_feeds_a_hungry_player_a_slice_at_a_time():
    game = player([block("cake", 0, 4, 2)], pitch=32)
    game.player["food"] = 17
    assert [(click(game).cells("cake")[0, 4, 2], game.player["food"]) for _ in range(3)] == [(1, 19), (2, 20), (2, 20)]


@pytest.mark.parametrize(("held", "meta"), [("oak_stairs", 0), ("dispenser", 0), ("furnace", 2)])
def test_the_discrete_use_turns_nothing_and_works_nothing(held, meta):
    game = Game(mission(door("wooden_door", 0, 3, "SOUTH"), DISCRETE, inventory=carrying((0, held))))
    game.step("use 1")
    assert game.cells(held, "wooden_door") == {(0, 5, 2): meta, (0, 4, 3): 1, (0, 5, 3): 8}
