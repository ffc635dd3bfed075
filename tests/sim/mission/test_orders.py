import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcraft_sim.entity_kinds import ARROW, FIREBALL, GHAST, MINECART, PLAYER
from simcraft_sim.errors import MissionError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import levels_of, with_level
from simcraft_sim.mission.orders import KILL, NO_LOOT, RESIST, SUMMON, order_text, order_with, read_order
from simcraft_sim.mission.reader import parse_mission
from simcraft_sim.mission.writer import mission_xml
from tests.game import dispenser, item, mission

READINGS = {
    "/kill": {"what": KILL, "kind": 1 << PLAYER},
    "/kill @e[type=!Player]": {"what": KILL, "kind": 0b111111110},
    "/effect @p 11 600 255": {"what": RESIST, "seconds": 600, "amplifier": 255},
    "/effect @a minecraft:resistance": {"what": RESIST, "seconds": 30},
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
        ("/tp 0 0 0", "use /summon"),
        ("/summon zombie", "can be summoned"),
        ("/summon ghast 1 2", "use /summon"),
        ("/summon ghast 1 2 30000000", "no coordinate"),
        ("/summon ghast 1 2 nan", "no coordinate"),
        ("/summon ghast 1 2 3 {ExplosionPower:4}", "leave out the tag ExplosionPower"),
        ("/summon ghast 1 2 3 {Motion:[11.0,0.0,0.0]}", "from -10 to 10"),
        ("/summon ghast 1 2 3 {Motion:[1.0", "malformed"),
        ("/summon fireball 1 2 3", "direction"),
        ("/effect @p speed", "only effect"),
        ("/effect @p resistance 1 256", "from 0 to 255"),
        ("/kill @e[r=3]", "select with"),
        ("/kill" + " " * 256, "at most 256"),
    ],
)
def test_what_is_not_simulated_is_refused_with_its_cause(line, cause):
    with pytest.raises(MissionError, match=cause):
        read_order(line)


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
SELECTIONS = st.sampled_from([0, 511, *(1 << kind for kind in range(9)), *(511 ^ 1 << kind for kind in range(9))])


@settings(max_examples=300)
@given(
    orders(SUMMON, kind=st.sampled_from([GHAST, MINECART, ARROW]), **BODY)
    | orders(SUMMON, kind=st.just(MINECART), ridden=st.just(True), **BODY, **numbers(360, "rider_yaw"))
    | orders(SUMMON, kind=st.just(FIREBALL), **BODY, **numbers(10, "thrust_x", "thrust_y", "thrust_z"))
    | orders(KILL, kind=SELECTIONS)
    | orders(NO_LOOT, kind=SELECTIONS)
    | orders(RESIST, seconds=st.integers(1, 1_000_000), amplifier=st.integers(0, 255))
    | orders(RESIST)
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
]


@settings(max_examples=500)
@given(st.sampled_from(list(READINGS)), st.integers(0, 100), st.integers(0, 20), st.data())
def test_junk_is_read_or_refused_but_never_crashes(line, start, cut, data):
    junk = data.draw(st.text(max_size=5) | st.lists(st.sampled_from(PIECES), max_size=4).map("".join))
    start %= len(line) + 1
    with contextlib.suppress(MissionError):
        assert order_text(read_order(line[:start] + junk + line[start + cut :])).startswith("/")


def test_a_level_with_entities_and_a_set_up_survives_being_exported():
    draws = [item("wool", 0, 5, 0, colour="RED"), dispenser(1, 4, 1, "EAST", 9), xml.DrawEntity(1.5, 9, 2, "Ghast", 90)]
    levels = levels_of([mission(draws, set_up=list(READINGS))], set_up=True)
    exported = parse_mission(mission_xml(with_level(mission(), levels[0])))
    assert exported.draws == tuple(draws)
    assert levels_of([exported], set_up=True)[0]["orders"].tolist() == levels[0]["orders"].tolist()
    assert levels[0]["order_count"] == 1 + len(READINGS)
