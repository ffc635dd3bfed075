import pytest

from tests.game import DISCRETE, Game, block, carrying, collecting, mission, summon


@pytest.mark.parametrize(
    ("name", "drops", "paid"),
    [
        ("diamond_ore", {"diamond": 1}, 10),
        ("coal_ore", {"coal": 1}, -10),
        ("obsidian", {"obsidian": 1}, 0),
        ("bookshelf", {"book": 3}, 6),
        ("glass", {}, 0),
        ("bedrock", {}, 0),
    ],
)
def test_attack_takes_any_block_at_once_and_pays_for_its_drops(name, drops, paid):
    game = Game(mission([block(name, 0, 5, 2)], DISCRETE, collecting(diamond=10, coal=-10, book=2)))
    assert game.step("attack 1")["reward"] == paid
    assert (game.cells(name), game.carried, game.lying) == ({}, drops, {})


@pytest.mark.parametrize(
    ("z", "set_up", "taken"),
    [(0.6, [], True), (0.4, [], False), (0.6, [summon("minecart", (0.5, 5.3, 2.5), NoGravity=1)], False)],
)
def test_attack_needs_the_block_in_reach_and_in_view(z, set_up, taken):
    game = Game(mission([block("dirt", 0, 5, 5)], DISCRETE, at=(0.5, 4, z), set_up=set_up))
    game.step("attack 1")
    assert game.carried["dirt"] == taken
    assert game.entities()["health"].tolist() == [4] * len(set_up)


def test_use_puts_the_held_block_on_the_face_in_view_but_not_in_the_player():
    game = Game(mission([block("stone", 0, 5, 3)], DISCRETE, inventory=carrying((0, "dirt", 5))))
    for _ in range(3):
        game.step("use 1")
    assert (game.cells("dirt").keys(), game.carried) == ({(0, 5, 2), (0, 5, 1)}, {"dirt": 3})


@pytest.mark.parametrize("held", [[], [(0, "apple")], [(1, "dirt")]])
def test_use_needs_a_block_in_the_hand(held):
    game = Game(mission([block("stone", 0, 5, 3)], DISCRETE, inventory=carrying(*held)))
    game.step("use 1")
    assert (0, 5, 2) in game.cells("air")
    assert game.carried.total() == len(held)


def test_jumpuse_builds_a_pillar_under_the_player():
    game = Game(mission([], DISCRETE, at=(0.5, 4, 0.5, 0, 90), inventory=carrying((0, "dirt", 2))), ticks=15)
    for _ in range(3):
        game.step("jumpuse 1")
    assert (game.cells("dirt").keys(), game.position, game.carried) == ({(0, 4, 0), (0, 5, 0)}, (0.5, 6, 0.5), {})
