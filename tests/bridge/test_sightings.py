"""Entities, the line of sight and the inventory: their JSON as Malmo's Java writes it, and whole episodes of them."""

import dataclasses
import json
import math
from collections import defaultdict

import numpy as np
import pytest

from simcraft.games import as_malmo, connect
from simcraft_bridge.backend import MalmoBackend
from simcraft_bridge.observations import STAND_IN, ObservationFormat
from simcraft_bridge.wire import WireError
from simcraft_sim.backend import SEES_BLOCK, SEES_ENTITY, SEES_NOTHING, command_table
from simcraft_sim.blocks import UNKNOWN
from simcraft_sim.entity_kinds import ARROW, FIREBALL, GHAST, ITEM, MINECART, PLAYER, UNKNOWN_ENTITY
from simcraft_sim.malmo.handlers import HandlerTable
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import SET_UP, levels_of
from simcraft_sim.profile import TIMINGS
from simcraft_sim.simulator import Simulator
from tests.game import CONTINUOUS, DISCRETE, block, cuboid, grid, mission

NEARBY = xml.ObservationFromNearbyEntities((xml.Range("near", 60, 60, 60),))
RAY, HOTBAR = xml.ObservationFromRay(), xml.ObservationFromHotBar()
FLAT, LISTED = xml.ObservationFromFullInventory(), xml.ObservationFromFullInventory(flat=False)
# Minecraft's ids, with the metadata at 4,096 times its value.
DIAMOND, RED_WOOL, BIRCH_LOG = 264, 35 + 14 * 4096, 17 + 2 * 4096

MOTION = {"yaw": 90.0, "x": 1.5, "y": 4.0, "z": -2.5, "pitch": -5.0, "motionX": 0.25, "motionY": -0.5, "motionZ": 1.0}
ENTITIES = [
    MOTION | {"id": f"5c1e0b52-7a3f-4c1d-9e55-0d6a1b2c3d4{number}"} | about
    for number, about in enumerate(
        [
            {"life": 17.0, "name": "Agent"},
            {"life": 10.0, "name": "Ghast"},
            {"name": "Fireball"},
            {"name": "MinecartRideable"},
            {"name": "Arrow"},
            {"quantity": 3, "name": "diamond"},
            {"colour": "RED", "quantity": 1, "name": "wool"},
            {"variation": "birch", "quantity": 2, "name": "log"},
        ]
    )
]
POINT = {"x": 1.5, "y": 4.0, "z": -2.5, "inRange": True, "distance": 2.75}
TURNED = POINT | {"yaw": 90.0, "pitch": -5.0}
WOOL = {"colour": "RED", "type": "wool", "index": 8, "quantity": 5, "inventory": "inventory"}
WHOLE = {"inventoriesAvailable": [{"name": "inventory", "size": 41}], "currentItemIndex": 0}


def slots(prefix, count):
    empty = {f"{prefix}{slot}_{key}": value for slot in range(count) for key, value in (("size", 0), ("item", "air"))}
    return empty | {f"{prefix}8_size": 5, f"{prefix}8_colour": "RED", f"{prefix}8_item": "wool"}


def read(observation, *handlers):
    described = dataclasses.replace(mission(), handlers=handlers)
    form, senses = ObservationFormat(described), HandlerTable(described).blank_senses(1, 9)[0]
    form.read(observation, {}, senses)
    return form, senses


def written(observation, *handlers):
    form, senses = read(observation, *handlers)
    return {
        key: value for key, value in json.loads(form.write(senses, defaultdict(int), ())).items() if key != STAND_IN
    }


def test_nearby_entities_are_read_and_written():
    _, senses = read({"near": ENTITIES}, NEARBY)
    seen = senses["entities"][: senses["entity_count"]]
    assert seen["kind"].tolist() == [PLAYER, GHAST, FIREBALL, MINECART, ARROW, ITEM, ITEM, ITEM]
    assert seen["stack"].tolist() == [(0, 0)] * 5 + [(DIAMOND, 3), (RED_WOOL, 1), (BIRCH_LOG, 2)]
    assert seen["life"].tolist() == [17, 10] + [0] * 6
    assert set(seen[["x", "y", "z", "vx", "vy", "vz", "yaw", "pitch"]].tolist()) == {
        (1.5, 4, -2.5, 0.25, -0.5, 1, 90, -5)
    }
    assert len(set(seen["id"])) == 8
    again = written({"near": ENTITIES}, NEARBY)["near"]
    assert [each | {"id": ""} for each in again] == [each | {"id": ""} for each in ENTITIES]


@pytest.mark.parametrize(
    ("sight", "expected"),
    [
        (POINT | {"hitType": "block", "type": "wool", "colour": "RED"}, (SEES_BLOCK, 35 + 14 * 256, 0, (0, 0))),
        (POINT | {"hitType": "block", "type": "ladder", "prop_facing": "west"}, (SEES_BLOCK, 65 + 4 * 256, 0, (0, 0))),
        (TURNED | {"hitType": "entity", "type": "Fireball"}, (SEES_ENTITY, 0, FIREBALL, (0, 0))),
        (
            TURNED | {"hitType": "item", "type": "log", "variant": "birch", "stackSize": 2},
            (SEES_ENTITY, 0, ITEM, (BIRCH_LOG, 2)),
        ),
    ],
)
def test_the_line_of_sight_is_read_and_written(sight, expected):
    form, senses = read({"LineOfSight": sight}, RAY)
    assert senses["sight"][["sees", "state", "kind", "stack"]].item(0) == expected
    assert senses["sight"][["x", "y", "z", "distance", "in_range"]].item(0) == (1.5, 4, -2.5, 2.75, True)
    assert written({"LineOfSight": sight}, RAY) == {"LineOfSight": sight}
    form.read({}, {}, senses)
    assert senses["sight"]["sees"][0] == SEES_NOTHING


@pytest.mark.parametrize(
    ("handler", "observation"),
    [
        (HOTBAR, slots("Hotbar_", 9)),
        (FLAT, slots("InventorySlot_", 41) | WHOLE),
        (LISTED, {"inventory": [WOOL]} | WHOLE),
    ],
)
def test_each_form_of_the_inventory_is_read_and_written(handler, observation):
    stacks = read(observation, handler)[1]["inventory"].tolist()
    assert stacks == [(0, 0)] * 8 + [(RED_WOOL, 5)] + [(0, 0)] * (0 if handler == HOTBAR else 32)
    assert written(observation, handler) == observation


def test_what_is_not_simulated_is_read_as_unknown_and_a_container_in_view_is_not_the_players():
    observation = {
        "near": [ENTITIES[1] | {"name": "Boat"}, ENTITIES[5] | {"name": "modded"}],
        "LineOfSight": POINT | {"hitType": "block", "type": "modded", "prop_moisture": 7},
        "inventory": [WOOL | {"inventory": "dispenser"}],
    }
    _, senses = read(observation, NEARBY, RAY, LISTED)
    assert senses["entities"][["kind", "stack"]][:2].tolist() == [(UNKNOWN_ENTITY, (0, 0)), (ITEM, (UNKNOWN, 3))]
    assert (senses["sight"]["state"][0], senses["inventory"]["count"].sum()) == (UNKNOWN, 0)


def spoilt(value, junk):
    """The value with each of its parts in turn replaced, and each of its keys left out."""
    yield junk
    if isinstance(value, dict):
        for key in value:
            yield {other: value[other] for other in value if other != key}
            yield from (value | {key: part} for part in spoilt(value[key], junk))
    elif isinstance(value, list):
        yield from ([part] for each in value for part in spoilt(each, junk))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "junk",
    [None, "", "7", [], [[]], {}, {"a": 1}, -1, 0.5, 1e300, 10**400, math.nan, math.inf],
    ids=lambda junk: f"{junk!r:.8}",
)
def test_malformed_json_gives_a_wire_error_or_finite_senses(junk):
    item = TURNED | {"hitType": "item", "type": "log", "variant": "birch", "stackSize": 2}
    cases = {
        NEARBY: {"near": [ENTITIES[1], ENTITIES[7]]},
        RAY: {"LineOfSight": item},
        LISTED: {"inventory": [WOOL]},
        HOTBAR: slots("Hotbar_", 9),
    }
    for handler, whole in cases.items():
        form, senses = read(whole, handler)
        for observation in list(spoilt(whole, junk))[1:]:
            try:
                form.read(observation, {}, senses)
            except WireError:
                continue
            for table in (senses["entities"], senses["sight"]):
                assert all(np.isfinite(table[name]).all() for name in table.dtype.names if name != "stack")


@pytest.mark.parametrize(
    "observation",
    [
        {"near": [ENTITIES[1] | {"x": None}]},
        {"near": [ENTITIES[1] | {"motionY": "1"}]},
        {"near": [ENTITIES[5] | {"quantity": -1}]},
        {"near": [{"name": "Ghast"}]},
        {"near": ENTITIES * 2},
        {"LineOfSight": {}},
        {"inventory": [WOOL | {"index": 41}]},
        {"inventory": [WOOL | {"index": -1}]},
    ],
)
def test_what_does_not_fit_is_a_wire_error(observation):
    with pytest.raises(WireError):
        read(observation, NEARBY, RAY, LISTED)


class Pair:
    """The simulator, and the bridge in lock-step with a stand-in, whose world is reused."""

    def __init__(self, described, head_start):
        settings = {"step_ticks": (2, 2), "head_start": head_start}
        self.simulator = Simulator(described, profile=TIMINGS["ideal"], **settings)
        self.game = MalmoBackend(described, connect(as_malmo("stand-in"), "ideal"), **settings)

    def reset(self, draws, *set_up, at=(0.5, 4, 0.5)):
        described = dataclasses.replace(mission(draws, at=at), description="\n".join([SET_UP, *set_up]))
        levels = levels_of([described], set_up=True)
        return self._alike(lambda side: side.resetter(levels, np.zeros(1, np.int32), np.ones(1, np.uint64)))

    def step(self, commands=""):
        return self._alike(lambda side: side.stepper(command_table([commands]), np.ones(1, bool)))

    def _alike(self, launch):
        for side in (self.simulator, self.game):
            launch(side)(0, 1)
            side.check()
        ours, theirs = (_plain(side.senses[0]) for side in (self.simulator, self.game))
        assert theirs == ours
        return ours


def _plain(senses):
    """An entity's id says only that it is the same one."""
    seen = senses["entities"][: senses["entity_count"]]
    fields = {name: senses[name].tolist() for name in senses.dtype.names}
    return fields | {
        "entities": seen[[name for name in seen.dtype.names if name != "id"]].tolist(),
        "kinds": seen["kind"].tolist(),
    }


MOUNTED = "/summon minecart 0.5 5 16.5 {NoGravity:1b,Passengers:[{id:ghast,Rotation:[180f,0f]}]}"
RESIST = "/effect @p resistance 1000 4"


@pytest.mark.parametrize("inventory", [HOTBAR, FLAT, LISTED])
def test_a_set_up_level_gives_the_simulators_senses_after_its_head_start(inventory):
    paid = xml.RewardForSendingCommand(-1), xml.RewardForCollectingItem((xml.ItemReward(5, type="diamond"),))
    sword = xml.Inventory((xml.InventoryItem(0, "diamond_sword"),))
    handlers = CONTINUOUS, xml.ChatCommands(), NEARBY, RAY, inventory, *paid, xml.AgentQuitFromTimeUp(5000)
    pair = Pair(mission([], *handlers, inventory=sword), head_start=10)
    for _ in range(2):
        first = pair.reset([xml.DrawItem(0, 4, 3, type="diamond")], RESIST, MOUNTED)
        assert first["kinds"] == [PLAYER, ITEM, MINECART, GHAST]
        script = {0: "move 1", 6: "move 0", 13: "attack 1\nattack 0", 30: "chat /summon arrow ~ ~9 ~3"}
        steps = [pair.step(script.get(step, "")) for step in range(50)]
        assert {FIREBALL, ARROW} <= {kind for senses in steps for kind in senses["kinds"]}
        assert (steps[-1]["inventory"][1], sum(senses["reward"] for senses in steps)) == ((DIAMOND, 1), 5 - 5)
        assert [bool(senses["ending"]) for senses in steps] == [False] * 49 + [True]


def test_nothing_of_one_episode_reaches_the_next():
    pair = Pair(mission([], DISCRETE, xml.ChatCommands(), NEARBY, LISTED, grid((-9, 4, -9), (9, 10, 9))), head_start=2)
    tower = [cuboid("stone", 0, 4, 0, 0, 6, 0), block("stone_pressure_plate", 0, 7, 0)]
    tower.append(xml.DrawContainer(1, 7, 0, "dispenser", "EAST", (xml.Object("arrow", 9),)))
    litters = {
        "arrows": (tower, (), (0.5, 7, 0.5)),
        "falling lava": ([block("flowing_lava", 5, 9, 5)], (), (0.5, 4, 0.5)),
        "items": ([xml.DrawItem(5, 20, 5, type="apple"), xml.DrawItem(0, 4, 0, type="coal")], (), (0.5, 4, 0.5)),
        "a ghast, its fires and Resistance": ([], (RESIST, MOUNTED), (0.5, 4, 0.5)),
    }
    for name, (draws, set_up, at) in litters.items():
        pair.reset(draws, *set_up, at=at)
        left = [pair.step() for _ in range(125 if "lava" in name else 30)][-1]
        assert len(left["kinds"]) > 1 or 10 in left["grid"] or 11 in left["grid"], name
        first = pair.reset([block("magma", 0, 3, 1)])
        assert (first["kinds"], set(first["grid"]), set(first["inventory"])) == ([PLAYER], {0}, {(0, 0)}), name
        assert pair.step("movesouth 1")["life"] < 20, name
