"""A block leaves 2 ticks after it is loosened, and has fallen 2n - 98 (1 - 0.98^n) in its nth tick from then."""

import pytest

from tests.game import ROOMY, Game, block, cuboid, mission


def heights(game, ticks):
    found = []
    for _ in range(ticks):
        game.step()
        found.append(sorted(y for _, y, _ in game.cells("sand", "gravel", "anvil")))
    return found


@pytest.mark.parametrize("as_level", [False, True])
@pytest.mark.parametrize(("name", "y", "lands"), [("sand", 5, 8), ("gravel", 8, 16), ("anvil", 6, 11)])
def test_it_is_in_no_cell_while_it_falls(name, y, lands, as_level):
    game = Game(mission([block(name, 2, y, 2)]), as_level=as_level)
    assert heights(game, lands) == [[y]] + [[]] * (lands - 2) + [[4]]


def test_a_column_goes_block_by_block_when_its_support_does():
    game = Game(mission([block("dirt", 2, 4, 2), cuboid("sand", 2, 5, 2, 2, 7, 2)]))
    assert heights(game, 10)[-1] == [5, 6, 7]
    game.draw([block("air", 2, 4, 2)])
    assert heights(game, 12)[1::2] == [[6, 7], [7], [], [4], [4, 5], [4, 5, 6]]


@pytest.mark.parametrize(
    ("under", "rests", "lying"),
    [("water", [4], {}), ("tallgrass", [4], {}), ("fence", [5], {}), ("torch", [], 1), ("stone_slab", [], 1)],
)
def test_what_it_lands_on(under, rests, lying):
    game = Game(mission([block(under, 3, 4, 3), block("sand", 3, 7, 3)]), ticks=30)
    assert (heights(game, 1), game.lying) == ([rests], {"sand": 1} if lying else {})


def test_it_buries_a_player_and_is_lost_in_the_void():
    game = Game(mission([cuboid("sand", 0, 7, 0, 0, 8, 0), cuboid("air", 3, 0, 3, 3, 3, 3), block("sand", 3, 5, 3)]))
    lives = game.trace("life", 20)
    assert (set(game.cells("sand")), lives[13], lives[-1] < 20) == ({(0, 4, 0), (0, 5, 0)}, 20, True)


def test_a_heap_keeps_every_block_however_ticks_are_grouped():
    draws = [cuboid("sand", 2, 7, 2, 6, 10, 6), cuboid("gravel", 4, 5, 4, 8, 5, 8), block("stone", 3, 5, 3)]
    skipping, single = (Game(mission(draws), ticks=ticks, capacity=ROOMY) for ticks in (60, 1))
    assert heights(skipping, 1)[-1] == heights(single, 60)[-1]
    assert (len(single.cells("sand")), len(single.cells("gravel"))) == (100, 25)
