"""The stand-in as an agent sees it, in lock-step."""

import dataclasses
import json
import threading

import pytest

from simcraft_bridge import host
from simcraft_bridge.client import Client, Link
from simcraft_bridge.network import LockStep
from simcraft_bridge.staging import Staging
from simcraft_bridge.stand_in.mod import StandIn
from simcraft_bridge.wire import Address
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import levels_of
from simcraft_sim.mission.reader import parse_mission
from simcraft_sim.mission.writer import mission_xml
from simcraft_sim.profile import TIMINGS
from tests.game import DISCRETE, STONE, block, cuboid, grid, mission

ADDRESS = Address("127.0.0.1", 10000)
QUITTING, LISTING = xml.MissionQuitCommands(), xml.ObservationFromRecentCommands()
ROW = grid((0, 4, 1), (0, 4, 4))


class Agent:
    def __init__(self, timing="ideal"):
        self.network = LockStep()
        self.game = StandIn(self.network, ADDRESS, TIMINGS[timing])
        self.host = host.AgentHost(network=self.network)
        self.host.setObservationsPolicy(host.ObservationsPolicy.KEEP_ALL_OBSERVATIONS)

    def ask(self, line):
        return self.network.request(ADDRESS, line.encode())

    def start(self, described):
        self.sleep(1)
        self.host.startMission(host.MissionSpec(mission_xml(described)), host.MissionRecordSpec())
        return self.play(1)[0]

    def play(self, ticks, *commands):
        for command in commands:
            self.host.sendCommand(command)
        self.host.wait(ticks, 1e6)
        self.state = self.host.getWorldState()
        return [json.loads(observation.text) for observation in self.state.observations]

    def sleep(self, seconds):
        self.network.clock.wait(threading.Event(), seconds)


def test_reservations():
    agent = Agent()
    assert agent.ask("MALMO_CANCEL_REQUEST").startswith("MALMOERROR")
    assert agent.ask("MALMO_REQUEST_CLIENT:0.36.0:20000:a") == "MALMOOK"
    assert agent.ask("MALMO_REQUEST_CLIENT:0.37.0:20000:b") == "MALMOBUSY"
    agent.sleep(21)
    assert agent.ask("MALMO_REQUEST_CLIENT:0.37.0:20000:b") == agent.ask("MALMO_CANCEL_REQUEST") == "MALMOOK"
    assert "expected MALMO_REQUEST_CLIENT:0.37.0:" in agent.ask("MALMO_REQUEST_CLIENT:0.21.0:20000:c")
    assert agent.ask("MALMO_KILL_CLIENT") == "MALMOERRORNOTKILLABLE"
    assert agent.ask("<MissionInit").startswith("MALMOERROR")


@pytest.mark.parametrize(
    ("described", "named"),
    [
        (mission([], xml.VideoProducer(4, 2), xml.DepthProducer(8, 2)), "DepthProducer"),
        (mission([block("marble", 0, 4, 0)]), "'marble'"),
    ],
)
def test_what_is_not_simulated_is_refused_by_name_and_leaves_it_ready(described, named):
    agent = Agent()
    with pytest.raises(host.MissionException, match=f"stand-in.*{named}"):
        agent.start(described)
    assert agent.start(mission())["SimCraftStandIn"]


def test_a_command_that_is_not_simulated_ends_the_mission_by_name():
    agent = Agent()
    agent.start(mission([], xml.ChatCommands()))
    agent.play(5, "chat /clone 0 0 0 1 1 1 5 5 5")
    assert "/clone" in agent.state.errors[0].text


def test_only_accepted_commands_are_listed_and_paid():
    agent = Agent()
    agent.start(mission([], DISCRETE, LISTING, xml.ChatCommands(), xml.RewardForSendingCommand(-1.0)))
    (observation,) = agent.play(1, "MoveSouth 1", "fly 1", "move 0", "pitch 1", "move x", "", "chat hello")
    assert observation["CommandsSinceLastObservation"] == ["movesouth 1", "chat hello"]
    assert (observation["ZPos"], agent.state.rewards[0].getValue()) == (1.5, -2)


def test_a_command_that_costs_nothing_still_brings_a_reward():
    agent = Agent()
    agent.start(mission([], DISCRETE, xml.RewardForSendingCommand(0.0)))
    agent.play(5, "movesouth 1")
    assert (agent.state.number_of_rewards_since_last_state, agent.state.rewards[0].getValue()) == (1, 0)


@pytest.mark.parametrize("ms_per_tick", [1, 50, 200])
def test_it_honours_ms_per_tick(ms_per_tick):
    agent = Agent()
    agent.start(mission(ms_per_tick=ms_per_tick))
    before = agent.network.clock.now()
    agent.play(40)
    assert agent.network.clock.now() - before == pytest.approx(40 * ms_per_tick / 1000, abs=1e-5)


def test_death_ends_the_mission_twenty_ticks_later_with_its_reward():
    agent = Agent()
    agent.start(mission([cuboid("lava", -1, 4, -1, 1, 4, 1)], xml.RewardForMissionEnd((xml.Reward("x", 1),), -9.0)))
    assert [observation["Life"] for observation in agent.play(100)].count(0) == 20
    assert "<Status>PLAYER_DIED<" in agent.state.mission_control_messages[-1].text
    assert agent.state.rewards[0].getValue() == -9


LITTER = [block("netherrack", 0, 3, 2), block("fire", 0, 4, 2), block("glass", 0, 4, 4)]


@pytest.mark.parametrize(
    ("changes", "reused"),
    [({}, True), ({"name": "Other"}, False), ({"world": xml.FlatWorldGenerator(STONE, force_reset=True)}, False)],
)
def test_a_world_keeps_its_blocks_fires_and_statistics_as_malmos_does(changes, reused):
    agent = Agent()
    agent.start(mission(LITTER, DISCRETE, QUITTING))
    agent.play(3, "movenorth 1")
    agent.play(3, "quit")
    first = agent.start(dataclasses.replace(mission([block("wool", 0, 4, 3)], ROW), **changes))
    assert first["grid"] == (["air", "fire", "wool", "glass"] if reused else ["air", "air", "wool", "air"])
    assert first["DistanceTravelled"] == 100 * reused
    assert (agent.play(3000)[-1]["grid"][2] != "wool") == reused


def test_the_bridge_leaves_nothing_of_the_last_level_without_a_new_world():
    agent = Agent()
    client, shared = Client(Link(ADDRESS, agent.network)), mission([], grid((-30, 0, -30), (30, 20, 30)))
    client.greet()
    client.records, staging = True, Staging(shared, 50)
    littered = [*LITTER, cuboid("air", 20, 1, 20, 22, 3, 22), cuboid("wool", 0, 4, 3, 0, 9, 3)]
    littered.append(xml.DrawItem(5, 4, 5, type="apple"))

    clean = client.start(staging, levels_of([shared])[0], 0).latest["grid"]
    episode = client.start(staging, levels_of([mission(littered)])[0], 1)
    client.step([], 400)
    assert {"fire", "glass"} <= set(episode.latest["grid"])
    episode = client.start(staging, levels_of([shared])[0], 2)
    client.step([], 5)

    assert episode.latest["grid"] == clean
    assert agent.game._world._stage.world["entity_count"] == 0
    assert episode.first["TotalTime"] >= 400
    assert episode.recording.commands[0].text == "chat /effect @p clear"
    sent = host.MissionSpec(staging.xml_for(levels_of([shared])[0], [])).getAsXML(False)
    assert parse_mission(sent).inventory is not None
    assert b"forceReset" not in episode.recording.mission_init
