import pytest

from simcraft_sim.capacity import Capacity
from simcraft_sim.entity_kinds import ITEM, MINECART, SHEEP
from simcraft_sim.item_kinds import item_of
from simcraft_sim.minecraft.bodies import CREATIVE
from simcraft_sim.minecraft.state import FIRE_TICK, HARD, NORMAL
from tests.game import CHAT, CONTINUOUS, INVENTORY, ROOMY, Game, block, carrying, cuboid, mission, place

CARTS = [f"/summon minecart {x}.5 9 0.5 {{NoGravity:1}}" for x in (2, 12, 5)]


def after(*lines, draws=(), handlers=(), **fields):
    game = Game(mission(draws, CHAT, INVENTORY, *handlers, **fields), capacity=ROOMY)
    for line in lines:
        game.step(f"chat {line}")
    return game


@pytest.mark.parametrize(
    ("line", "pose"),
    [
        ("/tp 3 4 -2", (3.5, 4, -1.5, 0, 0)),
        ("/tp agent ~1 ~ 2.25", (1.5, 4, 2.25, 0, 0)),
        ("/tp Steve 3 4 3", (0.5, 4, 0.5, 0, 0)),
        ("/tp @a[name=!Agent] 3 4 3", (0.5, 4, 0.5, 0, 0)),
        ("/tp ~ ~ ~ 90 ~-30", (0.5, 4, 0.5, 90, -30)),
        ("/teleport @p 1.0 4 1.0 -45", (1, 4, 1, -45, 0)),
        ("/tp @p @e[type=minecart,c=-1]", (12.5, 9, 0.5, 0, 0)),
        ("/tp @p @e[type=minecart]", (0.5, 4, 0.5, 0, 0)),
    ],
)
def test_the_player_is_teleported(line, pose):
    assert after(line, set_up=CARTS).senses[["x", "y", "z", "yaw", "pitch"]].item() == pytest.approx(pose)


def test_continuous_movement_undoes_the_turn():
    assert after("/tp 3 4 3 90 0", handlers=[CONTINUOUS]).senses[["x", "yaw"]].item() == pytest.approx((3.5, 0))


@pytest.mark.parametrize(
    ("line", "xs"), [("/tp @e[type=!player] ~1 ~ ~", [3.5, 13.5, 6.5]), ("/teleport @e[rm=6] ~1 9 ~", [2.5, 1.5, 1.5])]
)
def test_tp_counts_from_whom_it_moves_and_teleport_from_the_player(line, xs):
    assert after(line, set_up=CARTS).entities()["x"].tolist() == pytest.approx(xs)


@pytest.mark.parametrize(
    ("arguments", "left"),
    [
        ("r=6", [12.5, 5.5]),
        ("c=2", [12.5]),
        ("c=-2", [2.5]),
        ("x=12,y=9,z=0,r=1", [2.5, 5.5]),
        ("x=6,y=9,z=0,dx=-4,dy=0,dz=0", [12.5]),
        ("name=Pig", [2.5, 12.5, 5.5]),
    ],
)
def test_a_selector_narrows(arguments, left):
    game = after(f"/kill @e[type=minecart,{arguments}]", set_up=CARTS)
    assert game.entities(MINECART)["x"].tolist() == left


def test_items_are_given_put_in_slots_and_cleared():
    lines = "/give @p minecraft:WOOL 60 14", "/give Agent wool 9", "/replaceitem entity @p slot.armor.head iron_helmet"
    game = after(*lines, "/replaceitem entity @a slot.inventory.0 egg 2", "/clear @p wool 14 5")
    slots = game.senses["inventory"][[0, 1, 9, 39]].tolist()
    wool = item_of("wool", colour="RED"), item_of("wool")
    assert slots == [(wool[0], 55), (wool[1], 9), (item_of("egg"), 2), (item_of("iron_helmet"), 1)]
    assert game.player["armour"] == 2
    game.step("chat /clear @p wool")
    assert game.carried == {"egg": 2, "iron_helmet": 1}
    game.step("chat /clear")
    assert not game.carried


def test_a_gift_that_does_not_fit_is_dropped():
    game = after("/give @p dirt 9", inventory=carrying(*((slot, "dirt", 60 + min(slot, 1) * 4) for slot in range(36))))
    assert game.lying == {"dirt": 5}


@pytest.mark.parametrize(
    ("way", "glass", "dirt", "clay"),
    [
        ("", 27, 0, 0),
        ("0 keep", 25, 1, 1),
        ("0 hollow", 26, 0, 0),
        ("0 outline", 26, 1, 0),
        ("0 replace clay", 1, 1, 0),
        ("0 replace dirt 1", 0, 1, 1),
    ],
)
def test_fill_has_its_ways(way, glass, dirt, clay):
    game = after(f"/fill 4 6 4 ~2 ~ ~2 glass {way}", draws=[block("dirt", 3, 5, 3), block("clay", 2, 4, 2)])
    assert [len(game.cells(name)) for name in ("glass", "dirt", "clay")] == [glass, dirt, clay]


@pytest.mark.parametrize(("corner", "filled"), [("33 35 33", True), ("34 35 33", False), ("3 256 3", False)])
def test_a_fill_past_the_games_limits_does_nothing(corner, filled):
    game = Game(mission([], CHAT), capacity=Capacity(corner=(0, 0, 0), sides=(36, 40, 36)))
    game.step(f"chat /fill 2 4 2 {corner} glass")
    assert len(game.cells("glass")) == 32_768 * filled


def test_setblock_takes_a_number_or_a_state_and_may_drop_what_was_there():
    lines = "/setblock 3 4 3 wool 5 destroy", "/setblock ~-0.5 ~ ~2 wool color=light_blue", "/setblock 0 3 0 air 0 keep"
    game = after(*lines, draws=[block("dirt", 3, 4, 3)])
    assert (game.cells("wool"), game.lying, game.position[1]) == ({(3, 4, 3): 5, (-1, 4, 2): 3}, {"dirt": 1}, 4)


def test_clearing_a_floor_with_its_carpet_drops_nothing():
    game = after("/fill 3 4 3 4 5 4 air", draws=[cuboid("dirt", 3, 4, 3, 4, 4, 4), block("carpet", 3, 5, 3)])
    assert not game.cells("dirt", "carpet")
    assert not game.lying


def test_the_time_is_set_and_stopped():
    game = after(start_time=100)
    lines = "/time add 50", "/time set night", "/gamerule doDaylightCycle false", "/time set 7", "/weather clear"
    assert [game.step(f"chat {line}")["world_time"] for line in lines] == [151, 13_001, 13_001, 7, 7]


@pytest.mark.parametrize("reused", [False, True])
def test_settings_outlast_a_mission_in_a_reused_world(reused):
    game = after("/difficulty H", "/gamerule doFireTick false", "/gamemode 1", "/time set 500")
    world = game.simulator.worlds[0]
    assert game.player["mode"] == CREATIVE
    world["reused"] = reused
    game.reset()
    kept = world["difficulty"], world["rules_off"], game.senses["world_time"]
    assert kept == ((HARD, FIRE_TICK, 501) if reused else (NORMAL, 0, 0))
    assert game.player["mode"] != CREATIVE


def test_effects_last_seconds_and_are_cleared():
    game = after("/effect @p 1 10 2")
    effects = game.simulator.worlds[0]["effects"]
    assert (effects["levels"][1], effects["ends"][1]) == (3, 200)
    game.step("chat /effect Agent clear")
    assert not effects["levels"].any()


def test_a_summons_takes_common_tags():
    sheep = "/summon Sheep 3 4 3 {NoAI:1,Color:14,Health:3f,Invulnerable:true,Age:0}"
    game = after(sheep, '/summon item -5 4 -5 {Item:{id:"minecraft:apple",Count:3b}}', "/summon minecart {NoAI:1}")
    assert game.entities(SHEEP)[["colour", "health", "mindless", "invulnerable"]].tolist() == [(14, 3, True, True)]
    assert (game.lying, place(game.entities(ITEM)[0])[0]) == ({"apple": 3}, -4.5)
    assert not game.entities(MINECART)[0]["mindless"]  # tags count only after a place
