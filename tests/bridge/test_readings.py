import json
from collections import defaultdict

import pytest

from simcraft_bridge.observations import STAND_IN, ObservationFormat
from simcraft_bridge.wire import WireError
from simcraft_sim.backend import OBTAINED
from simcraft_sim.malmo.handlers import HandlerTable
from simcraft_sim.mission import elements as xml
from tests.bridge.test_sightings import Pair
from tests.game import cuboid, mission

POINTS = xml.MarkerQuit(1, 2, 3), xml.MarkerQuit(4.5, 5, 6, description="100% there")
HANDLERS = (
    xml.ObservationFromDistance((xml.NamedPoint(0, 0, 0, "Goal"),)),
    xml.ObservationFromSubgoalPositionList(POINTS),
    xml.ObservationFromDiscreteCell(),
)
DONE = {"distanceFromGoal": 2.5, "cell": "(-3,4)"}
UNDER_WAY = DONE | {"yawDelta": -0.25, "nextSubgoal": {"XPos": 4.5, "YPos": 5, "ZPos": 6, "description": "100% there"}}


def blank(*handlers, **fields):
    described = xml.Mission(world=xml.FlatWorldGenerator(), handlers=handlers, **fields)
    return ObservationFormat(described), HandlerTable(described).blank_senses(1, 9)[0]


def written(form, senses, *commands):
    observation = json.loads(form.write(senses, defaultdict(int), commands))
    del observation[STAND_IN]
    return observation


@pytest.mark.parametrize(("observation", "middle"), [(UNDER_WAY, [-0.25, 1]), (DONE, [0, -1])])
def test_readings_are_read_and_written(observation, middle):
    form, senses = blank(*HANDLERS)
    form.read(observation, {}, senses)
    assert senses["readings"].tolist() == [2.5, *middle, -3, 4]
    assert written(form, senses) == observation


@pytest.mark.parametrize("change", [{"cell": 7}, {"distanceFromGoal": None}, {"yawDelta": 1}, {"cell": "(1)"}])
def test_readings_that_do_not_fit_are_an_error(change):
    form, senses = blank(*HANDLERS)
    with pytest.raises(WireError):
        form.read(DONE | change, {}, senses)


def test_a_lone_agent_hears_itself():
    form, senses = blank(xml.ObservationFromChat(), xml.ObservationFromTurnScheduler(), name="Ada")
    said = "hello  there", "/say hi", "/me waves", '/title @a title [{"text":"Go"},"!"]', "/title @a title {", "/kill"
    lines = {"Chat": ["<Ada> hello there", "[Ada] hi", "* Ada waves"], "Title": ["Go!"]}
    assert written(form, senses, "move 1", *(f"chat {words}" for words in said)) == lines
    assert form.write(senses, {}, ["move 1"]) == ""


def test_the_system_runs_at_the_missions_pace():
    rates = written(*blank(xml.ObservationFromSystem(), ms_per_tick=10))
    assert rates == {"serverTicksPerSecond": 100, "clientTicksPerSecond": 100, "renderTicksPerSecond": 100}


def test_a_range_that_is_not_due_is_left_out():
    ranges = xml.Range("always", 0, 0, 0), xml.Range("seldom", 9, 9, 9, 20)
    assert written(*blank(xml.ObservationFromNearbyEntities(ranges))) == {"always": []}


def test_a_kitchen_gives_the_simulators_senses_through_the_stand_in():
    handlers = (
        *HANDLERS,
        *(xml.AbsoluteMovementCommands(), xml.SimpleCraftCommands(), xml.InventoryCommands(), xml.ChatCommands()),
        *(xml.ObservationFromFullInventory(), xml.ObservationFromRay(), xml.RewardForTimeTaken(0, -1, "PER_TICK")),
        xml.RewardForSendingMatchingChatMessage((xml.ChatMatch("", "well done", 50),)),
        xml.AgentQuitFromCraftingItem((xml.ItemQuit(type="stick"),)),
    )
    pair = Pair(mission([], *handlers, inventory=xml.Inventory(), start_time=0), head_start=0)
    script = [
        *("chat /give @p log 1 2", "craft planks", "swapInventoryItems 0 20", "tp 1 4 3\nsetPitch 60"),
        *("chat /setblock ~ ~-1 ~ wool 3", "chat well done", "tpx 4.5\ntpz 6", "craft stick"),
    ]
    for _ in range(2):
        pair.reset([cuboid("stone", 0, 3, 0, 2, 3, 4)])  # the bridge sweeps up only what a level draws
        steps = [pair.step(commands) for commands in script]
        assert [senses["reward"] for senses in steps] == [-3, -2, -2, -2, -2, 48, -2, -1]
        assert [senses["readings"][2] for senses in steps[2:7]] == [0, 1, 1, 1, -1]
        assert steps[-1]["ending"] == OBTAINED
