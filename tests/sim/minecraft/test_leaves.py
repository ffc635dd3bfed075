from collections import Counter

import numpy as np
import pytest

from simcraft_sim.item_kinds import ITEM_NAMES
from tests.game import Game, block, cuboid, mission

ASIDE = (-3.5, 4, -3.5)
CANOPY = cuboid("leaves", -2, 7, -2, 2, 8, 2)


def test_leaves_last_within_four_steps_through_leaves_of_a_log():
    bent = [cuboid("leaves", 0, 6, 0, 2, 6, 0), cuboid("leaves", 2, 7, 0, 2, 9, 0), block("leaves", -1, 7, 1)]
    game = Game(mission([*bent, block("log", -1, 6, 0)], at=ASIDE), ticks=30_000)
    game.step()
    assert set(game.cells("leaves")) == {(0, 6, 0), (1, 6, 0), (2, 6, 0), (2, 7, 0)}


def test_a_felled_trees_leaves_decay_on_random_updates_and_drop_saplings_and_apples():
    game = Game(mission([CANOPY, cuboid("log", 0, 4, 0, 0, 7, 0)], at=ASIDE), 400, ticks=1000, as_level=True)
    game.draw([cuboid("air", 0, 4, 0, 0, 7, 0)])
    game.step()
    gone = sum(49 - len(game.cells("leaves", world=world)) for world in range(400))
    assert gone / (49 * 400) == pytest.approx(1 - (1 - 3 / 4096) ** 1000, abs=0.015)
    dropped = Counter()
    for item, count in np.concatenate([game.entities(world=world)["stack"] for world in range(400)]).tolist():
        dropped[ITEM_NAMES[item]] += count / gone
    assert dropped == {"sapling": pytest.approx(1 / 20, rel=0.15), "apple": pytest.approx(1 / 200, rel=0.45)}


def test_decay_depends_neither_on_skipped_ticks_nor_on_how_the_leaves_were_drawn():
    shared = Game(mission([CANOPY], at=ASIDE), ticks=600)
    shared.step()
    redrawn = [cuboid("leaves", -3, 6, -3, 3, 9, 3), cuboid("air", -3, 6, -3, 3, 9, 3), CANOPY]
    own = Game(mission(redrawn, at=ASIDE), as_level=True)
    own.trace("y", 600)
    assert 0 < len(own.cells("leaves")) < 50
    assert own.cells("leaves") == shared.cells("leaves")


def test_leaves_do_not_suffocate():
    game = Game(mission([cuboid("leaves", 0, 4, 0, 0, 5, 0), block("log", 0, 6, 0)]), ticks=20)
    assert game.step()["life"] == 20
