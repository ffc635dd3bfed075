import pytest

from simcraft_sim.entity_kinds import ITEM
from simcraft_sim.errors import WorldFaultError
from simcraft_sim.mission import elements as xml
from tests.game import CONTINUOUS, PLAIN, Game, block, cuboid, item, mission

ACROSS = cuboid("fence", -3, 4, 2, 3, 4, 2)


@pytest.mark.parametrize("commands", ["move 1", "move 1\njump 1"])
@pytest.mark.parametrize("x", [0.5, 1.0])
def test_a_player_stops_at_a_post_or_an_arm_and_cannot_jump_it(commands, x):
    game = Game(mission([ACROSS], CONTINUOUS, at=(x, 4, 0.5)))
    assert max(game.trace("z", 60, commands)) == pytest.approx(2 + 6 / 16 - 0.3)


@pytest.mark.parametrize(
    ("name", "joins"), [("birch_fence", True), ("stone", True), ("glass", False), ("leaves", False)]
)
def test_an_arm_joins_fences_and_opaque_cubes(name, joins):
    draws = [block("fence", 0, 4, 0), block(name, 1, 4, 0), item("apple", 0, 6, 0)]
    game = Game(mission(draws, at=(-3.5, 4, 0.5)), ticks=40)
    game.simulator.worlds["entities"]["x"][0, 0] = 0.8  # beside the post
    game.step()
    assert game.entities(ITEM)["y"].tolist() == [5.5 if joins else 4]


def test_a_player_lands_half_a_block_above_a_fence_and_falls_when_it_goes():
    game = Game(mission([block("fence", 0, 4, 0)], at=(0.5, 7, 0.5)), ticks=30)
    assert game.step()["y"] == 5.5
    game.draw([block("air", 0, 4, 0)])
    assert game.step()["y"] == 4


@pytest.mark.parametrize(("pitch", "z"), [(30, 2 + 6 / 16), (10, 0.5 + 1.62 / 0.17633)])
def test_a_ray_meets_only_the_part_of_a_fence_in_its_cell(pitch, z):
    game = Game(mission([ACROSS], xml.ObservationFromRay(), at=(1.0, 4, 0.5, 0, pitch)))
    assert game.step()["sight"]["z"][0] == pytest.approx(z, abs=0.01)


@pytest.mark.parametrize("name", ["fence", "leaves"])
def test_a_plain_world_refuses_blocks_that_it_has_no_rules_for(name):
    with pytest.raises(WorldFaultError, match="has no rules for"):
        Game(mission([block(name, 2, 4, 2)]), capacity=PLAIN)


@pytest.mark.parametrize(
    ("face", "support", "under"),
    [
        ("UP", (0, 4, 2), "fence"),
        ("UP", (0, 4, 2), "glass"),
        ("EAST", (-1, 5, 2), "stone"),
        ("NORTH", (0, 5, 3), "log"),
    ],
)
def test_a_torch_drops_without_its_support(face, support, under):
    torch = block("torch", 0, 5, 2, face=face)
    game = Game(mission([block(under, *support), torch]))
    assert list(game.cells("torch")) == [(0, 5, 2)]
    game.draw([block("air", *support)])
    assert (game.cells("torch"), game.lying) == ({}, {"torch": 1})
    game.draw([block("air", 0, 5, 2), torch])
    assert (game.cells("torch"), game.lying) == ({}, {"torch": 1})


def test_a_torch_stops_the_crosshair_and_not_the_player():
    game = Game(mission([block("torch", 0, 4, 2)], CONTINUOUS, xml.ObservationFromRay(), at=(0.5, 4, 0.5, 0, 35)))
    assert game.step()["sight"]["z"][0] == pytest.approx(2.4)
    assert game.trace("z", 20, "move 1")[-1] > 3
