import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcraft_sim.backend import Verb, command_table, command_texts, read_command
from simcraft_sim.entity_kinds import ARROW, FIREBALL, GHAST, MINECART, PLAYER
from simcraft_sim.errors import InputError, MissionError
from simcraft_sim.minecraft import effects
from simcraft_sim.minecraft.state import GAME_RULES
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import levels_of, with_level
from simcraft_sim.mission.orders import (
    EVERYONE,
    KILL,
    NO_LOOT,
    RESIST,
    SUMMON,
    RejectedError,
    order_text,
    order_with,
    read_order,
)
from simcraft_sim.mission.reader import parse_mission
from simcraft_sim.mission.writer import mission_xml
from tests.game import dispenser, item, mission

READINGS = {
    "/kill": {"what": KILL, "kind": 1 << PLAYER},
    "/kill @e[type=!Player]": {"what": KILL, "kind": EVERYONE - 1},
    "/effect @p 11 600 255": {"what": RESIST, "kind": 1, "choice": 11, "seconds": 600, "amplifier": 255},
    "/effect @a minecraft:resistance": {"what": RESIST, "kind": 1, "choice": 11, "seconds": 30},
    '/entitydata @e[type=Ghast] {DeathLootTable:"minecraft:empty"}': {"what": NO_LOOT, "kind": 1 << GHAST},
    "/summon Ghast": {"what": SUMMON, "kind": GHAST, "relative": 0b111},
    "/summon arrow ~1 2 -3 {Motion:[1.0,-.5,0.0d]}": {
        "what": SUMMON,
        "kind": ARROW,
        "x": 1,
        "y": 2,
        "z": -2.5,
        "relative": 1,
        "vx": 1,
        "vy": -0.5,
    },
    "/summon minecart 0.0 3 0.0 {NoGravity:1b, Passengers:[{id:minecraft:ghast, Rotation:[90f, 0f]}]}": {
        "what": SUMMON,
        "kind": MINECART,
        "y": 3,
        "floats": True,
        "ridden": True,
        "rider_yaw": 90,
    },
    "/summon fireball 0. 0 0. {direction:[0.0,0.0,1.0],power:[0.1,0.0,0.0]}": {
        "what": SUMMON,
        "kind": FIREBALL,
        "vz": 1,
        "thrust_x": 0.1,
    },
}


@pytest.mark.parametrize("line", READINGS)
def test_a_command_is_read(line):
    assert read_order(line) == order_with(spoken=True, text=line, **READINGS[line])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("/clone 0 0 0 1 1 1 5 5 5", "remove it; those simulated are /tp"),
        ("/summon tnt", "no tnt here"),
        ("/summon ghast 1 2 3 {ExplosionPower:4}", "leave out the tag ExplosionPower"),
        ("/summon zombie 1 2 3 {IsBaby:1}", "leave out the tag IsBaby"),
        ("/summon ghast 1 2 3 {Motion:[11.0,0.0,0.0]}", "from -10 to 10"),
        ("/give @p bow 1 0 {ench:[{id:48,lvl:5}]}", "leave out the tag ench"),
        ("/effect @e[type=pig] speed", "only the player"),
        ("/effect @p levitation", "no levitation"),
        ("/gamemode 3", "spectator"),
        ("/replaceitem block 0 0 0 slot.container.0 apple", "own slots"),
        ("/kill @e[tag=old]", "leave out tag"),
    ],
)
def test_what_is_not_simulated_is_refused_with_its_cause(line, cause):
    with pytest.raises(MissionError, match=cause):
        read_command(f"chat {line}")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("/TP 0 0 0", "no command"),
        ("/give @p", "too few"),
        ("/give @p 264", "no item"),
        ("/give @p lava", "is no item"),
        ("/give @p apple 65", "from 1 to 64"),
        ("/setblock 0 0 0 cheese", "no block"),
        ("/setblock 0 0 0 wool color=plaid", "no state"),
        ("/summon PigZombie", "no entity"),
        ("/summon ghast 1 2 30000000", "no coordinate"),
        ("/summon ghast 1 2 nan", "no coordinate"),
        ("/summon ghast 1 2 3 {Motion:[1.0", "malformed"),
        ("/effect @p resistance 1 256", "from 0 to 255"),
        ("/kill @e[radius=3]", "no selector argument"),
    ],
)
def test_what_the_game_rejects_is_mere_talk_with_a_warning(line, cause, caplog):
    with pytest.raises(RejectedError, match=cause):
        read_order(line)
    _, verb, order = read_command(f"chat {line}")
    assert (verb, order) == (Verb.CHAT, order_with(text=line))
    assert cause in caplog.text


def test_rules_and_effects_are_numbered_as_the_rules_have_them():
    assert [read_order(f"/gamerule {name} false")["choice"] for name in GAME_RULES] == [1 << n for n in range(7)]
    assert {name: read_order(f"/effect @p {name}")["choice"] for name in effects.EFFECTS} == effects.EFFECTS
    instant = [number for name, number in effects.EFFECTS.items() if read_order(f"/effect @p {name}")["seconds"] == 1]
    assert tuple(instant) == effects.INSTANT


def numbers(largest, *names):
    return dict.fromkeys(names, st.integers(-1000 * largest, 1000 * largest).map(lambda number: number / 1000))


def orders(what, **fields):
    return st.builds(order_with, spoken=st.just(True), what=st.just(what), **fields)


BODY = {
    **numbers(29_999_999, "x", "y", "z"),
    **numbers(10, "vx", "vy", "vz"),
    **numbers(360, "yaw", "pitch"),
    "relative": st.integers(0, 7),
    "floats": st.booleans(),
}
SELECTIONS = st.sampled_from([EVERYONE, *(others ^ 1 << kind for kind in range(12) for others in (0, EVERYONE))])


@settings(max_examples=100)
@given(
    orders(SUMMON, kind=st.sampled_from([GHAST, MINECART, ARROW]), **BODY)
    | orders(SUMMON, kind=st.just(MINECART), ridden=st.just(True), **BODY, **numbers(360, "rider_yaw"))
    | orders(SUMMON, kind=st.just(FIREBALL), **BODY, **numbers(10, "thrust_x", "thrust_y", "thrust_z"))
    | orders(KILL, kind=SELECTIONS)
    | orders(NO_LOOT, kind=SELECTIONS)
    | orders(RESIST, kind=st.just(1), choice=st.just(11), seconds=st.integers(0, 10**6), amplifier=st.integers(0, 255))
)
def test_an_order_is_read_back_from_its_text(order):
    read = read_order(order_text(order))
    read["text"] = b""
    assert read == order


PIECES = [
    *'{}[],:"\\~-. ',
    "9" * 40,
    "1e999",
    "null",
    "NaN",
    "true",
    "²",
    "٣",
    "[" * 90,
    "id:",
    "Passengers:",
    "Motion:",
    *("@e", "=", "!", "-1", "inf", "9999999999", "\0"),
]


COMMANDS = [
    *(f"chat {line}" for line in READINGS),
    *("tp 1 2.5 -3", "setYaw 90", "swapInventoryItems 1 inventory:2", "craft wool RED", "place 4", "hotbar.3 1"),
    "chat /tp @e[type=!Player,name=Pig,x=1,dy=-2,r=5,c=-1] ~1 2 3.5 ~ 90",
    'chat /give Steve minecraft:dye 3 4 {display:{Name:"a b"}}',
    "chat /clear @a wool 14 2",
    "chat /replaceitem entity @p slot.armor.head iron_helmet 1 0",
    "chat /fill ~ 1 2 3 4 ~-5 wool color=red replace stone 3",
    "chat /summon item 1 2 3 {Item:{id:dye,Count:3b,Damage:4s},Health:2.5f,Color:3,DeathLootTable:empty}",
    *("chat /time add 50", "chat /gamerule doFireTick false", "chat /gamemode c @p", "chat /setblock 1 2 3 log 5 keep"),
]


@settings(max_examples=1000)
@given(
    st.sampled_from(COMMANDS),
    st.integers(0, 120),
    st.integers(0, 12),
    st.text(max_size=5) | st.lists(st.sampled_from(PIECES), max_size=4).map("".join),
)
def test_junk_is_read_or_refused_but_never_crashes(line, start, cut, junk):
    start %= len(line) + 1
    with contextlib.suppress(InputError):
        table = command_table([line[:start] + junk + line[start + cut :]])
        assert all(read_command(text).verb for text in command_texts(table[0]))


def test_a_level_with_entities_and_a_set_up_survives_being_exported():
    draws = [item("wool", 0, 5, 0, colour="RED"), dispenser(1, 4, 1, "EAST", 9), xml.DrawEntity(1.5, 9, 2, "Ghast", 90)]
    levels = levels_of([mission(draws, set_up=list(READINGS))], set_up=True)
    exported = parse_mission(mission_xml(with_level(mission(), levels[0])))
    assert exported.draws == tuple(draws)
    assert levels_of([exported], set_up=True)[0]["orders"].tolist() == levels[0]["orders"].tolist()
    assert levels[0]["order_count"] == 1 + len(READINGS)
