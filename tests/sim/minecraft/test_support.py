"""Fragile blocks, what they leave, and the game's rules that turn blocks' behaviour off."""

import pytest

from simcraft_sim.item_kinds import ITEM_NAMES
from simcraft_sim.minecraft.state import FIRE_TICK, HARD, MOB_GRIEFING, PEACEFUL, TILE_DROPS
from tests.game import CHAT, DISCRETE, ROOMY, Game, block, cuboid, fireball, mission


@pytest.mark.parametrize(
    ("name", "holds", "fails", "leaves"),
    [
        ("red_flower", "grass", "stone", "red_flower"),
        ("wheat", "farmland", "dirt", "wheat_seeds"),
        ("cactus", "sand", "dirt", "cactus"),
        ("rail", "stone", "glass", "rail"),
        ("standing_sign", "glass", "air", "sign"),
        ("torch", "cobblestone_wall", "iron_bars", "torch"),
    ],
)
def test_a_block_breaks_when_what_is_under_it_cannot_hold_it(name, holds, fails, leaves):
    game = Game(mission([block(holds, 3, 4, 3), block(name, 3, 5, 3), block("stone", 3, 6, 3)]))
    assert list(game.cells(name)) == [(3, 5, 3)]
    game.draw([block(fails, 3, 4, 3)])
    assert (game.cells(name), game.lying) == ({}, {leaves: 1})


def test_a_drawn_plant_stays_without_soil_until_a_neighbour_changes():
    game = Game(mission([block("yellow_flower", 3, 4, 3)]))
    assert game.cells("yellow_flower")
    game.draw([block("stone", 2, 4, 3)])
    assert not game.cells("yellow_flower")


def test_a_cactus_breaks_beside_a_block_and_reeds_away_from_water():
    soil = [block("sand", 3, 3, 3), block("sand", -3, 3, 3), block("water", -3, 3, 2)]
    game = Game(mission([*soil, cuboid("cactus", 3, 4, 3, 3, 6, 3), cuboid("reeds", -3, 4, 3, -3, 5, 3)]))
    game.draw([block("glass", 2, 5, 3), block("glass", -2, 4, 3)])
    assert game.lying == {"cactus": 2}
    game.draw([block("stone", -3, 3, 2), block("air", -2, 4, 3)])
    assert game.lying == {"cactus": 2, "reeds": 2}


@pytest.mark.parametrize("y", [3, 4, 5])
def test_a_door_goes_whole_and_leaves_one_item(y):
    game = Game(mission([block("birch_door", 3, 4, 3), block("birch_door", 3, 5, 3, variant="upper")]))
    game.draw([block("air", 3, y, 3)])
    assert (game.cells("birch_door"), game.lying) == ({}, {} if y == 4 else {"birch_door": 1})


@pytest.mark.parametrize(("name", "dams"), [("red_flower", False), ("rail", False), ("standing_sign", True)])
def test_water_washes_some_away(name, dams):
    game = Game(mission([block("dirt", 3, 3, 3), block(name, 3, 4, 3), block("flowing_water", 3, 4, 2)]), ticks=6)
    game.step()
    assert (bool(game.cells(name)), game.lying) == (dams, {} if dams else {name: 1})


@pytest.mark.parametrize(("name", "item", "share"), [("gravel", "flint", 1 / 10), ("tallgrass", "wheat_seeds", 1 / 8)])
def test_drops_by_chance(name, item, share):
    game = Game(mission([block(name, 0, 4, 1)], DISCRETE, at=(0.5, 4, 0.5, 0, 50)), 1000)
    game.step("attack 1")
    first = game.simulator.worlds["inventory"][:, 0]
    assert (first["item"] > 255).mean() == pytest.approx(share, abs=0.03)
    assert {ITEM_NAMES[each] for each in first["item"][first["item"] > 255]} == {item}


@pytest.mark.parametrize("off", [0, TILE_DROPS])
def test_do_tile_drops(off):
    game = Game(mission([block("torch", 3, 4, 3)]))
    game.simulator.worlds["rules_off"][:] = off
    game.draw([block("air", 3, 3, 3)])
    assert game.lying == ({} if off else {"torch": 1})


@pytest.mark.parametrize("off", [0, FIRE_TICK])
def test_do_fire_tick(off):
    game = Game(mission([cuboid("wool", 2, 3, 2, 4, 3, 4), block("fire", 3, 4, 3)]), ticks=3000)
    game.simulator.worlds["rules_off"][:] = off
    game.step()
    assert (len(game.cells("wool")) == 9, game.cells("fire") == {(3, 4, 3): 0}) == (bool(off), bool(off))


def test_fire_spreads_faster_on_hard():
    """Beside planks a new fire has odds of (5 + 40 + 7 d) // 30: 2 in 100 in Peaceful, and 3 on Hard."""
    draws = [cuboid("planks", 2, 3, 2, 4, 3, 4), block("netherrack", 3, 3, 3), block("fire", 3, 4, 3)]
    game, lit = Game(mission(draws), 3000, ticks=40), []
    for difficulty in (PEACEFUL, HARD):
        game.reset()
        game.simulator.worlds["difficulty"][:] = difficulty
        game.step()
        lit.append((game.simulator.worlds["window"] & 255 == 51).sum() / game.count - 1)
    assert lit == pytest.approx([8 * 0.02, 8 * 0.03], rel=0.15)


@pytest.mark.parametrize("off", [0, MOB_GRIEFING])
def test_mob_griefing(off):
    game = Game(mission([cuboid("glass", 5, 4, 5, 7, 6, 5)], CHAT), ticks=10, capacity=ROOMY)
    game.simulator.worlds["rules_off"][:] = off
    game.step(f"chat {fireball((6.5, 5.5, 4.6), direction=(0, 0, 1))}")
    assert (len(game.cells("glass")) == 9) == bool(off)
