import pytest

from simcraft_sim.backend import OBTAINED
from simcraft_sim.item_kinds import ITEM_KINDS, item_of
from simcraft_sim.mission import elements as xml
from tests.game import DISCRETE, Game, block, carrying, mission

CRAFT, SLOTS = xml.SimpleCraftCommands(), xml.InventoryCommands()
NEARBY = xml.NearbyCraftCommands(), xml.NearbySmeltCommands(), xml.PlaceCommands()


def kitchen(stacks, *handlers, draws=(), pitch=0):
    inventory = carrying(*((slot, *stack) for slot, stack in enumerate(stacks)))
    return Game(mission(draws, *handlers, inventory=inventory, at=(0.5, 4, 0.5, 0, pitch)))


def rewards(handler, name, reward=1, amount=1, **fields):
    return handler((xml.ItemReward(reward, type=name, amount=amount),), **fields)


@pytest.mark.parametrize(
    ("stacks", "commands", "left"),
    [
        ([("log", 2, "birch")], "planks", {"log": 1, "planks": 4}),
        ([("log", 1, "birch")], "planks oak", {"log": 1}),
        ([("planks", 2, "oak"), ("planks", 3, "acacia")], "stick\ncraft wooden_axe", {"wooden_axe": 1, "stick": 2}),
        ([("planks", 2, "oak"), ("planks", 4, "acacia")], "wooden_door", {"planks": 6}),
        ([("gold_block",), ("gold_nugget", 9)], "gold_ingot", {"gold_block": 1, "gold_ingot": 1}),
        ([("cobblestone",), ("coal",)], "stone", {"cobblestone": 1, "coal": 1}),
        ([("cobblestone",), ("coal",)], "stone stone", {"stone": 1}),
        ([("beef", 2), ("stick", 3)], "cooked_beef\ncraft cooked_beef", {"beef": 1, "cooked_beef": 1, "stick": 1}),
        ([("beef", 3), ("planks", 2), ("coal",)], "\ncraft ".join(["cooked_beef"] * 3), {"cooked_beef": 3, "coal": 1}),
        ([("sand",), ("lava_bucket",)], "glass", {"glass": 1, "bucket": 1}),
        ([("log",)], "nonsense", {"log": 1}),
    ],
)
def test_craft_uses_the_first_recipe_that_can_be_paid_for(stacks, commands, left):
    game = kitchen(stacks, CRAFT)
    game.step(f"craft {commands}")
    assert game.carried == left


def test_a_colour_has_no_underscore_and_may_come_first():
    game = kitchen([("wool",), ("dye", 1, None, "LIGHT_BLUE")], CRAFT, xml.ObservationFromHotBar())
    assert game.step("craft wool LIGHT_BLUE")["inventory"]["count"].sum() == 2
    assert game.step("craft lightBlue wool")["inventory"][0].item() == (item_of("wool", colour="LIGHT_BLUE"), 1)


def test_a_stew_pays_for_what_is_made_and_what_is_used_up():
    gains = xml.RewardForCollectingItem((xml.ItemReward(100, type="cooked_rabbit"), xml.ItemReward(7, type="bowl")))
    losses = xml.RewardForDiscardingItem((xml.ItemReward(-2, type="planks cooked_rabbit coal"),))
    supper = xml.AgentQuitFromCollectingItem((xml.ItemQuit("supper", type="rabbit_stew", amount=5),))
    larder = [("coal",), ("planks", 3, "birch"), ("rabbit",), ("carrot",), ("baked_potato",), ("red_mushroom",)]
    game = kitchen(larder, CRAFT, gains, losses, supper)
    assert [game.step(f"craft {name}")["reward"] for name in ("cooked_rabbit", "bowl", "rabbit_stew")] == [100, 22, -2]
    assert (game.senses["ending"], game.descriptions) == (OBTAINED, ["supper"])


@pytest.mark.parametrize(
    ("handler", "sparse", "paid"),
    [
        (xml.RewardForCraftingItem, True, [0, 0, 1, 0, 0]),
        (xml.RewardForCraftingItem, False, [4, 4, 2, 0, 0]),
        (xml.RewardForSmeltingItem, False, [0] * 5),
        (xml.RewardForPossessingItem, False, [8, 2, 0, 0, 0]),  # Malmo counts what is crafted twice
        (xml.RewardForCollectingItemQuantity, True, [0, 0, 1, 0, 1]),
    ],
)
def test_amounts_are_counted_afresh_in_each_mission(handler, sparse, paid):
    game = kitchen([("log", 9)], CRAFT, rewards(handler, "planks", amount=10, sparse=sparse))
    for _ in range(2):
        assert [game.step("craft planks")["reward"] for _ in paid] == paid
        game.reset()


def test_possessing_counts_what_is_lost():
    enough = xml.AgentQuitFromPossessingItem((xml.ItemQuit(type="planks", amount=8),))
    game = kitchen([("log", 9)], CRAFT, enough)
    endings = [game.step(f"craft {name}")["ending"] for name in ("planks", "stick", "planks", "planks")]
    assert endings == [0, 0, 0, OBTAINED]


def test_slots_are_swapped_combined_and_thrown_from():
    handlers = SLOTS, xml.ObservationFromFullInventory(), rewards(xml.RewardForDiscardingItem, "egg", 5)
    game = kitchen([("dirt", 40), ("egg", 3), ("dirt", 40)], *handlers)
    senses = game.step("combineInventoryItems 2 0\nswapInventoryItems 0 inventory:1\nswapInventoryItems 0 41")
    egg, dirt = ITEM_KINDS["egg"], ITEM_KINDS["dirt"]
    assert senses["inventory"][:3].tolist() == [(egg, 3), (dirt, 16), (dirt, 64)]
    assert (game.step("discardCurrentItem")["reward"], game.lying) == (5, {"egg": 1})


def test_placing_discards_the_whole_stack_as_far_as_malmo_pays():
    game = kitchen([("dirt", 5)], DISCRETE, rewards(xml.RewardForDiscardingItem, "dirt"), pitch=45)
    assert (game.step("use 1")["reward"], game.carried) == (5, {"dirt": 4})


def test_place_needs_the_block_in_any_slot():
    game = kitchen([("egg",), ("glass", 2)], *NEARBY, xml.RewardForSendingCommand(-1), pitch=45)
    assert game.step("place dirt\nplace glass")["reward"] == -1
    assert (list(game.cells("glass")), game.carried) == ([(0, 4, 2)], {"egg": 1, "glass": 1})


@pytest.mark.parametrize(
    ("bench", "command"), [("crafting_table", "craftNearby stick"), ("furnace", "smeltNearby glass")]
)
def test_a_bench_must_be_the_players_own_and_in_view(bench, command):
    stacks, look = [(bench,), ("planks", 2), ("sand",)], xml.AbsoluteMovementCommands()
    game, made = kitchen(stacks, *NEARBY, look, draws=[block(bench, 1, 4, 2)], pitch=45), command.split()[1]
    for before in ("", f"place {bench}\nsetYaw 90\nsetPitch 0\n", "setYaw 0\ntpz -3.5\n"):
        game.step(before + command)
        assert made not in game.carried
    game.step(f"tpz -1.5\n{command}")
    assert made in game.carried
