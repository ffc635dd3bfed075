import pytest

from simcraft_sim.entity_kinds import GHAST, ITEM, MINECART
from tests.game import CHAT, Game, block, item, mission, mounted_ghast, place

HOT_FLOOR = [block("magma", 0, 3, 0)]
NO_LOOT = 'chat /entitydata @e[type=ghast] {DeathLootTable:"minecraft:empty"}'


@pytest.mark.parametrize(
    ("where", "at"), [("3 9 -4", (3.5, 9, -3.5)), ("3.0 9.5 -4.25", (3, 9.5, -4.25)), ("~2 ~5 ~", (2.5, 9, 0.5))]
)
def test_summon_centres_whole_coordinates_and_counts_tildes_from_the_player(where, at):
    game = Game(mission([], CHAT))
    game.step(f"chat /summon minecart {where} {{NoGravity:1b}}")
    assert tuple(place(game.entities(MINECART)[0])) == at


def test_a_slash_command_needs_the_chat_handler_and_talk_does_nothing():
    assert Game(mission()).step("chat /kill")["life"] == 20
    assert Game(mission([], CHAT)).step("chat kill")["life"] == 20


@pytest.mark.parametrize(
    ("selector", "life", "left"),
    [
        ("@p", 0, [ITEM, MINECART, GHAST]),
        ("@e", 0, []),
        ("@e[type=!Player]", 20, []),
        ("@e[type=Ghast]", 20, [ITEM, MINECART]),
        ("@e[type=zombie]", 20, [ITEM, MINECART, GHAST]),
    ],
)
def test_kill_takes_whom_it_selects_despite_resistance(selector, life, left):
    set_up = ["/effect @p resistance 100 4", mounted_ghast((0, 30, 0))]
    game = Game(mission([item("apple", 3, 4, 0)], CHAT, set_up=set_up), ticks=(25 if life else 19))
    game.step(f"{NO_LOOT}\nchat /kill {selector}")
    alive = game.entities()[game.entities()["health"] > 0]
    assert (game.player["health"], alive["kind"].tolist()) == (life, left)


@pytest.mark.parametrize(("first", "loot"), [("", True), (f"{NO_LOOT}\n", False)])
def test_entitydata_takes_a_ghasts_loot_away(first, loot):
    game = Game(mission([], CHAT, set_up=[mounted_ghast((0, 30, 0))]), 30)
    game.step(f"{first}chat /kill @e[type=ghast]")
    assert any(len(game.entities(ITEM, world)) for world in range(game.count)) == loot


def test_resistance_runs_out_or_is_cleared():
    game = Game(mission(HOT_FLOOR, CHAT))
    assert game.trace("life", 30, "chat /effect @p resistance 1 4").count(20) in (19, 20)
    game.reset()
    assert [game.step(f"chat /effect @p {effect}")["life"] for effect in ("resistance 9 4", "clear")] == [20, 19]


def test_a_weaker_effect_does_not_replace_a_stronger():
    game = Game(mission(HOT_FLOOR, CHAT))
    senses = game.step("chat /effect @p resistance 9 1\nchat /effect @p resistance 99 0")
    assert senses["life"] == pytest.approx(19.4)


def test_delayed_commands_each_keep_their_own_order():
    game = Game(mission([], CHAT), timing="malmo")
    for step in range(10):
        game.step("\n".join(f"chat /summon minecart {4 * step + line}.0 30 0 {{NoGravity:1}}" for line in range(4)))
    game.trace("life", 3)
    assert game.entities()["x"].tolist() == list(range(40))
