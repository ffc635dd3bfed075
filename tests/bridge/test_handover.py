"""Ticks that are handed over unwritten and undrawn, against the same ticks sent as bytes, one at a time."""

import json
import tarfile
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from simcraft_bridge import host
from simcraft_bridge.clock import NANOSECONDS
from simcraft_bridge.network import LockStep
from simcraft_bridge.observations import ObservationFormat
from simcraft_bridge.stand_in import world
from simcraft_bridge.stand_in.filming import Darkroom
from simcraft_bridge.stand_in.mod import StandIn, experiment_for
from simcraft_bridge.wire import Address
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.writer import mission_xml
from simcraft_sim.profile import Profile
from tests.game import CHAT, CONTINUOUS, NEARBY, block, cuboid, grid, item, mission

SCENE = [cuboid("wool", -2, 4, 4, 2, 6, 4), block("fire", 0, 4, 3), block("water", 3, 6, 6), item("apple", 1, 8, 3)]
SIGHTS = xml.VideoProducer(32, 16), xml.DepthProducer(32, 16), NEARBY, grid((-2, 4, 4), (2, 6, 4))
PLAN = [(0.35, "turn 0.02"), (1.0, "chat /summon pig 1 4 2"), (0.05, "move -0.2"), (4.0, "pitch 0.01"), (9.0, "jump 1")]


def lively(seconds=12):
    return mission(
        SCENE, CONTINUOUS, CHAT, *SIGHTS, xml.RewardForSendingCommand(), xml.AgentQuitFromTimeUp(seconds * 1000)
    )


class Agent:
    def __init__(self, hands_over, keeps_all=False, game=StandIn):
        self.network, self._hands_over = LockStep(hands_over=hands_over), hands_over
        game(self.network, Address("127.0.0.1", 10000), Profile())
        self.host = host.AgentHost(network=self.network)
        self.host.setObservationsPolicy(host.ObservationsPolicy(keeps_all))
        self.host.setVideoPolicy(host.VideoPolicy(keeps_all))
        self.host.setRewardsPolicy(host.RewardsPolicy(1 + keeps_all))

    def start(self, described, record=None):
        spec, pool = host.MissionSpec(mission_xml(described)), host.ClientPool([host.ClientInfo()])
        self.host.startMission(spec, pool, record, 0, experiment_for(3))

    def sleep(self, seconds):
        clock = self.network.clock
        if self._hands_over:
            clock.advance(clock.elapsed + round(seconds * NANOSECONDS))
        else:
            clock.wait(threading.Event(), seconds)
        return self.host.getWorldState()

    def play(self, described):
        self.start(described)
        return [(self.sleep(seconds), self.host.sendCommand(command))[0] for seconds, command in PLAN]

    def read(self, state):
        def age(each):
            return round(each.seconds - self.network.clock.start, 4)

        return (
            [value for value in vars(state).values() if isinstance(value, int)],
            [(age(each), each.text) for each in state.observations],
            [(age(each), each.getValue()) for each in state.rewards],
            [(age(each), each.number, each.yaw, each.zPos, each.pixels) for each in reversed(state.video_frames)],
        )


@pytest.mark.parametrize("keeps_all", [False, True])
def test_what_is_read_late_and_backwards_is_what_was_sent_at_the_time(keeps_all, monkeypatch):
    results = []
    for hands_over, take_ticks in ((False, 1200), (True, 50)):
        monkeypatch.setattr(world, "TAKE_TICKS", take_ticks)
        agent = Agent(hands_over, keeps_all)
        states = agent.play(lively()) + agent.play(lively(6))
        results.append([agent.read(state) for state in reversed(states)])
    assert results[0] == results[1]
    assert len({bytes(frames[0][-1]) for *_, frames in results[1] if frames}) >= 7


def test_nothing_is_written_or_drawn_until_it_is_read(monkeypatch):
    calls = []
    monkeypatch.setattr(ObservationFormat, "write", lambda *_: calls.append("write") or "{}")
    monkeypatch.setattr(Darkroom, "develop", lambda *_: calls.append("draw") or bytearray())
    state = Agent(True, keeps_all=True).play(lively())[3]
    assert (len(state.observations), len(state.video_frames), calls) == (80, 160, [])
    for _ in range(2):
        assert (state.observations[5].text, state.video_frames[5].pixels) == ("{}", b"")
    assert calls == ["write", "draw"]


def test_an_observation_with_nothing_in_it_is_not_counted():
    (agent := Agent(True)).start(replace(mission(), handlers=(CONTINUOUS, xml.ObservationFromRecentCommands())))
    assert agent.sleep(1).number_of_observations_since_last_state == 0
    agent.host.sendCommand("move 1")
    agent.host.sendCommand("chat /worldborder set 9")
    state = agent.sleep(1)
    assert (state.number_of_observations_since_last_state, state.is_mission_running) == (1, True)


def test_luminance_weighs_the_videos_colours():
    (agent := Agent(False, keeps_all=True)).start(
        mission(SCENE, xml.VideoProducer(16, 8), xml.LuminanceProducer(16, 8))
    )
    video, luminance = (np.array(frame.pixels) for frame in agent.sleep(0.1).video_frames)
    assert luminance == pytest.approx(video.reshape(-1, 3) @ [0.2126, 0.7152, 0.0722], abs=0.51)
    assert np.ptp(luminance) > 50


@pytest.mark.parametrize(("ticks", "height"), [(0, 20), (100, 4)])
def test_a_world_runs_on_between_missions(ticks, height):
    class Game(StandIn):
        def _interval(self):
            return ticks

    agent = Agent(True, game=Game)
    for drawn in ([item("apple", 5, 20, 5)], []):
        agent.start(mission(drawn, NEARBY, xml.AgentQuitFromTimeUp(50)))
        near = json.loads(agent.sleep(1).observations[0].text)["near"]
    assert [each["y"] for each in near if each["name"] == "apple"] == [pytest.approx(height, abs=0.6)]


def test_a_recording_holds_every_tick_whatever_the_policy_and_what_was_put_beside_it(tmp_path):
    record, agent = host.MissionRecordSpec(str(tmp_path / "run.tgz")), Agent(True)
    record.recordObservations()
    agent.start(mission([], xml.AgentQuitFromTimeUp(1000)), record)
    record.setDestination(str(tmp_path / "next.tgz"))
    (note := Path(agent.host.getRecordingTemporaryDirectory(), "note.txt")).write_text("mine")
    agent.sleep(2)
    with tarfile.open(tmp_path / "run.tgz") as archive:
        files = {Path(member.name).name: archive.extractfile(member).read() for member in archive}
    assert files.keys() == {"missionInit.xml", "missionEnded.xml", "observations.txt", "note.txt"}
    assert len({line.split()[0] for line in files["observations.txt"].splitlines()}) == 20
    assert not note.parent.exists()
