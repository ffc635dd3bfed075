"""Expected values are the reference's check values, or are worked by hand from its rules."""

import pytest

from simcraft_sim.entity_kinds import GHAST
from simcraft_sim.mission import elements as xml
from tests.game import CHAT, CONTINUOUS, Game, block, carrying, cuboid, grid, mission, mounted_ghast, summon

AHEAD = grid((0, 5, 1), (0, 5, 6))
PAID = xml.RewardForDamagingEntity((xml.Mob("Ghast", 3),))


def holding(tool, draws=(), *handlers, **fields):
    return Game(mission(draws, CONTINUOUS, AHEAD, *handlers, inventory=tool and carrying((0, tool)), **fields))


def breaks(game, ticks, script=None):
    """The ticks on which blocks at eye level go. A script gives the commands that precede a tick."""
    found, air = [], game.names.count("air")
    for tick in range(1, ticks + 1):
        game.step((script or {1: "attack 1"}).get(tick, ""))
        found += [tick] * (game.names.count("air") - air - len(found))
    return found


@pytest.mark.parametrize(
    ("name", "tool", "ticks", "drop"),
    [
        ("log", "diamond_axe", 8, "log"),
        ("stone", "diamond_pickaxe", 6, "cobblestone"),
        ("diamond_ore", "diamond_pickaxe", 12, "diamond"),
        ("coal_ore", "diamond_pickaxe", 12, "coal"),
        ("dirt", None, 15, "dirt"),
        ("grass", None, 18, "dirt"),
        ("log", None, 61, "log"),
        ("log", "diamond_pickaxe", 61, "log"),
        ("iron_ore", "stone_pickaxe", 23, "iron_ore"),
        ("diamond_block", "golden_pickaxe", 42, None),
    ],
)
def test_digging_takes_its_ticks_and_drops_only_for_a_good_enough_tool(name, tool, ticks, drop):
    game = holding(tool, [block(name, 0, 5, 3)])
    assert breaks(game, ticks) == [ticks]
    assert game.lying == ({drop: 1} if drop else {})


@pytest.mark.parametrize(
    ("name", "tool", "ticks"),
    [
        ("log", "diamond_axe", [8, 22, 36]),
        ("stone", "diamond_pickaxe", [6, 18, 30]),
        ("snow", "diamond_shovel", [1, 2, 3]),
    ],
)
def test_six_ticks_pass_between_blocks_unless_a_click_is_enough(name, tool, ticks):
    assert breaks(holding(tool, [cuboid(name, 0, 5, 1, 0, 5, 3)]), 40) == ticks


def test_releasing_the_key_loses_the_progress():
    script = {1: "attack 1", 10: "attack 0", 11: "attack 1"}
    assert breaks(holding(None, [block("dirt", 0, 5, 1)]), 40, script) == [25]


def test_digging_under_water_is_five_times_slower():
    tank = [cuboid("glass", -1, 4, -1, 1, 6, 1), block("log", 0, 5, 1), cuboid("water", 0, 4, 0, 0, 6, 0)]
    game = holding("diamond_axe", tank)
    game.trace("life", 38, "attack 1")
    assert game.lying == {"log": 1}
    game.reset()
    game.trace("life", 37, "attack 1")
    assert game.names[0] == "log"


@pytest.mark.parametrize(
    ("name", "fields", "ticks"),
    [
        ("dirt", {"at": (0.5, 4, 0.6)}, [15]),
        ("dirt", {"at": (0.5, 4, 0.4)}, []),
        ("dirt", {"at": (0.5, 4, 3.5), "mode": "Adventure"}, []),
        ("bedrock", {"at": (0.5, 4, 3.5)}, []),
    ],
)
def test_digging_needs_reach_survival_mode_and_a_breakable_block(name, fields, ticks):
    assert breaks(holding(None, [block(name, 0, 5, 5)], **fields), 100) == ticks


def test_a_click_puts_out_the_fire_on_a_face():
    game = holding(None, [block("netherrack", 0, 3, 2), block("fire", 0, 4, 2)], at=(0.5, 4, 0.5, 0, 40))
    assert game.cells("fire")
    game.step("attack 1")
    assert not game.cells("fire")


def ghast_health(game, ticks, script):
    for tick in range(1, ticks + 1):
        game.step(script.get(tick, ""))
    return game.entities(GHAST)[0]["health"]


@pytest.mark.parametrize(
    ("weapon", "gap", "damage"),
    [(None, 2.9, 1), (None, 3.1, 0), ("diamond_sword", 2, 7), ("stone_axe", 2, 9), ("iron_shovel", 2, 4.5)],
)
def test_a_blow_reaches_3_blocks_and_pays_what_the_client_reckons(weapon, gap, damage):
    game = holding(weapon, [], PAID, set_up=[mounted_ghast((0.5, 4, 2.5 + gap))])
    assert ghast_health(game, 1, {1: "attack 1"}) == 10 - damage
    assert (game.senses["damage_dealt"], game.senses["reward"]) == (10 * damage, 3 * bool(damage))


@pytest.mark.parametrize(
    ("second", "damage"),
    [
        pytest.param(None, 0, id="holding never strikes again"),
        pytest.param(6, 0, id="a weaker blow does nothing while it is immune"),
        pytest.param(11, 4 * (0.2 + 0.8 * 0.84**2), id="cooling down"),
        pytest.param(14, 4, id="recharged"),
    ],
)
def test_a_second_blow(second, damage):
    game = holding("wooden_sword", set_up=[mounted_ghast((0.5, 4, 4.5))])
    assert ghast_health(game, 16, {1: "attack 1", second: "attack 1"}) == pytest.approx(6 - damage)


@pytest.mark.parametrize(
    ("script", "hits"), [({10: "attack 1"}, False), ({11: "attack 1"}, True), ({3: "attack 0", 4: "attack 1"}, True)]
)
def test_a_miss_blocks_clicks_for_10_ticks_or_until_the_key_is_released(script, hits):
    script = {1: "attack 1", 2: f"chat {mounted_ghast((0.5, 4, 4.5))}", **script}
    assert (ghast_health(holding(None, [], CHAT), 12, script) < 10) == hits


def test_a_blow_while_falling_is_half_as_strong_again():
    game = holding("wooden_sword", at=(0.5, 6, 0.5), set_up=[mounted_ghast((0.5, 5, 4.5))])
    assert ghast_health(game, 4, {4: "attack 1"}) == 10 - 6


def test_a_blow_knocks_a_mob_away():
    game = holding(None, set_up=[summon("ghast", (0.5, 5, 4.5))])
    game.step("attack 1")
    assert game.entities(GHAST)[0]["z"] == pytest.approx(4.9, abs=0.1)  # its own steering is the rest


@pytest.mark.parametrize(("weapon", "drops"), [("wooden_sword", {}), ("stone_sword", {"minecart": 1})])
def test_more_than_4_damage_breaks_a_minecart(weapon, drops):
    game = holding(weapon, set_up=[summon("minecart", (0.5, 5.3, 2.5), NoGravity=1)])
    game.step("attack 1")
    assert (len(game.entities()), game.lying) == (1, drops)
