"""Expected values are from the reference's tables of food and digging, or worked by hand."""

import numpy as np
import pytest

from simcraft_sim.errors import WorldFaultError
from simcraft_sim.mission import elements as xml
from tests.game import CHAT, CONTINUOUS, ROOMY, Game, block, carrying, cuboid, mission, summon

CLICK = "use 1\nuse 0"
DOWNWARD = (0.5, 4, 0.5, 0, 40)  # at the top of the block at z = 2


def holding(name, count=1, draws=(), *, food=20, worlds=1, **fields):
    described = mission(
        draws, CHAT, CONTINUOUS, xml.InventoryCommands(), inventory=carrying((0, name, count)), **fields
    )
    game = Game(described, worlds, capacity=ROOMY)
    game.simulator.worlds["player"]["food"][:], game.simulator.worlds["player"]["saturation"][:] = food, 0
    return game


@pytest.mark.parametrize(("name", "food", "saturation"), [("apple", 4, 2.4), ("cooked_beef", 8, 9), ("cookie", 2, 0.4)])
def test_eating_takes_32_ticks_and_saturation_stops_at_the_food_level(name, food, saturation):
    game = holding(name, 2, food=1)
    assert game.trace("food", 32, "use 1")[-2:] == [1, 1 + food]
    assert game.player["saturation"] == pytest.approx(saturation)
    assert game.trace("food", 32)[-2:] == [1 + food, 1 + 2 * food]
    assert not game.carried


@pytest.mark.parametrize("interruption", ["use 0", "hotbar.2 1"])
def test_a_meal_that_is_interrupted_feeds_nothing(interruption):
    game = holding("bread", food=5)
    game.trace("food", 31, "use 1")
    assert game.trace("food", 40, interruption)[-1] == 5
    assert game.carried == {"bread": 1}


@pytest.mark.parametrize(
    ("name", "left"), [("bread", {"bread": 1}), ("golden_apple", {}), ("milk_bucket", {"bucket": 1})]
)
def test_the_well_fed_take_only_golden_apples_and_milk(name, left):
    game = holding(name)
    game.trace("food", 32, "use 1")
    assert game.carried == left


def test_eating_slows_a_walk_to_a_fifth():
    steps = np.diff(holding("bread", food=5).trace("z", 30, "use 1\nmove 1"))
    assert steps[-1] == pytest.approx(0.21586 / 5, abs=1e-4)


def test_a_spider_eye_poisons_four_times():
    assert holding("spider_eye", food=5).trace("life", 200, "use 1")[-1] == 16


def test_a_golden_apple_absorbs_4_and_regenerates_4():
    game = holding("golden_apple", food=5)
    game.player["health"] = 10
    assert game.trace("life", 200, "use 1")[-1] == 14
    assert game.trace("life", 3, "chat /effect @p instant_damage")[-1] == 12


def test_rotten_flesh_brings_hunger_four_times_in_five():
    game = holding("rotten_flesh", food=5, worlds=400)
    game.trace("food", 40, "use 1")
    assert (game.simulator.worlds["player"]["exhaustion"] > 0).mean() == pytest.approx(0.8, abs=0.06)


def test_a_held_key_repeats_every_4_ticks():
    game = holding("snowball", 16)
    left = [game.step("" if tick else "use 1") is None or game.carried["snowball"] for tick in range(9)]
    assert left == [15] * 4 + [14] * 4 + [13]


@pytest.mark.parametrize("liquid", ["water", "lava"])
def test_a_bucket_takes_a_source_and_pours_it(liquid):
    game = holding("bucket", draws=[block(liquid, 0, 3, 2)], at=DOWNWARD)
    game.step(CLICK)
    assert (game.carried, game.cells(liquid)) == ({f"{liquid}_bucket": 1}, {})
    game.step(CLICK)
    assert (game.carried, list(game.cells(liquid).values())) == ({"bucket": 1}, [0])


def test_one_bucket_of_a_stack_milks_a_cow():
    game = holding("bucket", 3, at=DOWNWARD, set_up=[summon("cow", (0.5, 4, 2.0), NoAI=1)])
    game.step(CLICK)
    assert game.carried == {"bucket": 2, "milk_bucket": 1}


def test_shears_take_1_to_3_wool_once():
    game = holding("shears", worlds=64, at=DOWNWARD, set_up=[summon("sheep", (0.5, 4, 2.0), NoAI=1, Color=11)])
    game.trace("food", 8, "use 1")
    stacks = [game.entities(world=world)["stack"][1:] for world in range(64)]
    assert {each["count"].sum() for each in stacks} == {1, 2, 3}
    assert set(np.concatenate(stacks)["item"]) == {35 | 11 << 12}


def test_shears_cut_leaves_at_once_and_keep_them():
    game = holding("shears", draws=[block("log", 0, 5, 4), block("leaves", 0, 5, 3)])
    game.step("attack 1\nattack 0")
    assert game.lying == {"leaves": 1}


def test_flint_and_steel_lights_the_face_in_view():
    game = holding("flint_and_steel", at=DOWNWARD)
    game.step(CLICK)
    assert list(game.cells("fire")) == [(0, 4, 2)]


def test_armour_is_put_on():
    game = holding("iron_chestplate")
    game.step(CLICK)
    assert (game.simulator.worlds[0]["inventory"]["item"][[0, 38]].tolist(), game.player["armour"]) == ([0, 307], 6)


def test_a_use_that_is_not_simulated_is_a_fault():
    with pytest.raises(WorldFaultError, match="not simulated"):
        holding("ender_pearl").step(CLICK)


def test_a_golden_shovel_breaks_on_its_33rd_block():
    game = holding("golden_shovel", at=(0.5, 60, 0.5, 0, 90), ground="3;7,59*3;1;")
    game.step("attack 1")
    while game.carried["golden_shovel"]:
        game.step()
    game.trace("y", 20, "attack 0")
    assert game.position[1] == 60 - 33


def test_a_leather_helmet_breaks_on_the_56th_hit():
    magma = [cuboid("magma", 0, 3, 0, 0, 3, 0)]
    game = Game(mission(magma, inventory=carrying((39, "leather_helmet")), set_up=["/effect @p resistance 99 4"]))
    game.trace("life", 55)
    assert game.player["armour"] == 1
    game.step()
    assert (game.player["armour"], game.carried) == (0, {})


@pytest.mark.parametrize(("tool", "made"), [("iron_hoe", "farmland"), ("iron_shovel", "grass_path")])
def test_grass_is_tilled(tool, made):
    game = holding(tool, draws=[block("grass", 0, 3, 2)], at=DOWNWARD)
    game.step(CLICK)
    assert list(game.cells(made)) == [(0, 3, 2)]


def test_a_held_block_is_placed_and_spent():
    game = holding("planks", 2, at=DOWNWARD)
    game.step(CLICK)
    assert (list(game.cells("planks")), game.carried) == ([(0, 4, 2)], {"planks": 1})
