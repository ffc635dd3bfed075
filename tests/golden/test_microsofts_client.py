"""Microsoft's own client, the `malmo` 0.36 wheel, against our stand-in and under our back end."""

import dataclasses
import json
import os
import pickle
import subprocess
from pathlib import Path

import gymnasium as gym
import pytest
from lxml import etree

import simcraft
from simcraft_bridge import host
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.reader import parse_mission
from simcraft_sim.mission.writer import mission_xml
from tests.game import DISCRETE, block, mission
from tests.games import MAZE, eventually, served
from tests.shared import SHARED

HERE = Path(__file__).parent / "microsoft"


class Remote:
    """An object in the other process."""

    class MissionException(Exception):
        pass

    def __init__(self, process, index):
        self._process, self._index = process, index

    def __getattr__(self, name):
        return self._ask(name, ())

    def __call__(self, *arguments):
        return self._ask(
            "", [("object", each._index) if isinstance(each, Remote) else ("value", each) for each in arguments]
        )

    def names(self):
        return self._ask("__dir__", ())()

    def _ask(self, name, arguments):
        self._process.stdin.write(pickle.dumps((self._index, name, arguments), 3))
        self._process.stdin.flush()
        return self._received(*pickle.load(self._process.stdout))

    def _received(self, kind, value):
        if kind in ("AttributeError", "MissionException"):
            raise (AttributeError if kind == "AttributeError" else self.MissionException)(value)
        if kind == "list":
            return [self._received(*each) for each in value]
        return Remote(self._process, value) if kind == "object" else value


@pytest.fixture
def malmo_python(tmp_path):
    if not (python := os.environ.get("SIMCRAFT_MALMO_PYTHON")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("SIMCRAFT_MALMO_PYTHON names no Python with the wheel")
    for schema in (SHARED / "malmo-schemas").glob("*.xsd"):
        (tmp_path / schema.name).write_bytes(schema.read_bytes().replace(b'version="0.37"', b'version="0.36"'))
    subprocess.run(["cc", "-shared", "-fPIC", "-o", tmp_path / "loopback.so", HERE / "loopback.c", "-ldl"], check=True)
    env = os.environ | {"MALMO_XSD_PATH": str(tmp_path), "LD_PRELOAD": str(tmp_path / "loopback.so")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([python, HERE / "remote.py"], env=env, cwd=tmp_path, **pipes) as process:
        yield Remote(process, 0)
        process.kill()


def start(malmo_python, agent, spec, address):
    pool, (ip, port) = malmo_python.ClientPool(), address.split(":")
    pool.add(malmo_python.ClientInfo(ip, int(port)))

    def accepted():
        try:
            return agent.startMission(spec, pool, malmo_python.MissionRecordSpec(), 0, "test") is None
        except Remote.MissionException:
            return False  # still busy with the last mission

    eventually(accepted)
    eventually(lambda: agent.peekWorldState().observations)


def last_state(agent):
    eventually(lambda: not agent.peekWorldState().is_mission_running)
    state = agent.getWorldState()
    assert [error.text for error in state.errors] == []
    return state


def test_it_completes_missions_against_serve(malmo_python):
    handlers = (
        DISCRETE,
        xml.RewardForSendingCommand(-1.0),
        xml.RewardForMissionEnd((xml.Reward("goal", 100.0),)),
        xml.AgentQuitFromTouchingBlockType((xml.BlockQuit("goal", type="emerald_block"),)),
    )
    spec = malmo_python.MissionSpec(mission_xml(mission([block("emerald_block", 0, 4, 3)], *handlers)), True)
    agent = malmo_python.AgentHost()
    with served() as game:
        for _ in range(3):
            start(malmo_python, agent, spec, game.addresses[0])
            for z in (1.5, 2.5):
                agent.sendCommand("movesouth 1")
                eventually(lambda z=z: json.loads(agent.peekWorldState().observations[-1].text)["ZPos"] == z)
            agent.sendCommand("movesouth 1")
            state = last_state(agent)
            assert state.rewards[0].getValue() == 97
            assert "<HumanReadableStatus>goal<" in state.mission_control_messages[-1].text

        default = malmo_python.MissionSpec()
        default.timeLimitInSeconds(1000)  # this release writes the number as milliseconds
        default.startAt(0.5, 227, 0.5)
        default.rewardForReachingPosition(0.5, 227, 1.7, 5, 0.3)  # wider than a stride
        start(malmo_python, agent, default, game.addresses[0])
        agent.sendCommand("move 1")
        assert last_state(agent).rewards[0].getValue() == 5


def test_it_can_take_the_place_of_ours(malmo_python):
    simulated = gym.make(MAZE, fires=0, step_ticks=6)
    with served() as game:
        played = gym.make(MAZE, fires=0, step_ticks=6, malmo=simcraft.Malmo(game.addresses, module=malmo_python))
        for seed in range(2):
            assert played.reset(seed=seed)[0].tolist() == simulated.reset(seed=seed)[0].tolist()
            expert, terminated = simulated.batch.planner("expert"), False
            while not terminated:
                action = expert(None)[0]
                (observation, reward, terminated, *_), there = simulated.step(action), played.step(action)
                assert (there[0].tolist(), *there[1:3]) == (observation.tolist(), pytest.approx(reward), terminated)
            assert there[1] > 0.9  # the last reward, which only MissionEnded carries
        played.close()


def test_it_carries_frames_from_the_stand_in(malmo_python):
    options = {"fires": 0, "step_ticks": 6, "observation": "pixels"}
    simulated = gym.make(MAZE, **options)
    with served() as game:
        played = gym.make(MAZE, **options, malmo=simcraft.Malmo(game.addresses, 100, module=malmo_python))
        pairs = [[env.reset(seed=0)[0] for env in (simulated, played)]]
        expert = simulated.batch.planner("expert")
        for _ in range(2):
            action = expert(None)[0]
            pairs.append([env.step(action)[0] for env in (simulated, played)])
        played.close()
    assert all((ours == theirs).mean() > 0.95 for ours, theirs in pairs)
    assert (pairs[0][0] == pairs[-1][1]).mean() < 0.95


EDITS = [
    ("setSummary", "a & b"),
    ("forceWorldReset",),
    ("setWorldSeed", "7"),
    ("setTimeOfDay", 6000, False),
    ("drawBlock", 1, 2, 3, "stone"),
    ("drawCuboid", 1, 2, 3, 4, 5, 6, "glass"),
    ("drawItem", 1, 2, 3, "apple"),
    ("drawSphere", 1, 2, 3, 4, "wool"),
    ("drawLine", 1, 2, 3, 4, 5, 6, "dirt"),
    ("startAtWithPitchAndYaw", 0.5, 227, 1.5, 10, 20),
    ("endAt", 1.5, 2, 3, 0.25),
    ("setModeToCreative",),
    ("requestVideoWithDepth", 320, 240),
    ("setViewpoint", 1),
    ("rewardForReachingPosition", 1, 2, 3, 100, 1.5),
    *[(f"observe{what}",) for what in ("RecentCommands", "HotBar", "FullInventory", "Chat")],
    ("observeGrid", -1, -2, -3, 1, 2, 3, "near"),
    ("observeDistance", 1, 2, 3, "goal"),
    ("removeAllCommandHandlers",),
    *[(f"allowAll{kind}Commands",) for kind in ("DiscreteMovement", "AbsoluteMovement", "Inventory", "Chat")],
    ("allowContinuousMovementCommand", "turn"),
    ("allowAbsoluteMovementCommand", "tpx"),
]


def edited(spec):
    for name, *arguments in EDITS:
        getattr(spec, name)(*arguments)
    return spec


def test_our_edits_make_the_same_mission(malmo_python):
    def summary(spec):
        read = parse_mission(spec.getAsXML(False))
        commands = {name: spec.getAllowedCommands(0, name) for name in spec.getListOfCommandHandlers(0)}
        return dataclasses.replace(read, handlers=frozenset(read.handlers)), list(commands.items())

    # Microsoft's client would add a first drawing where the schema allows none.
    drawn = mission_xml(mission([block("stone", 0, 4, 3)], DISCRETE))
    assert summary(edited(host.MissionSpec(drawn, True))) == summary(edited(malmo_python.MissionSpec(drawn, True)))
    assert summary(host.MissionSpec()) == summary(malmo_python.MissionSpec())


def test_our_edits_keep_to_the_schema():
    schema, spec = etree.XMLSchema(file=str(SHARED / "malmo-schemas/Mission.xsd")), edited(host.MissionSpec())
    for edit in (spec.getSummary, spec.createDefaultTerrain, spec.setModeToSpectator):
        edit()
        schema.assertValid(etree.fromstring(spec.getAsXML(True).encode()))


def test_we_have_every_name_that_it_has(malmo_python):
    names = [name for name in malmo_python.names() if not name.startswith(("_", "ALE"))]
    assert set(names) <= set(host.__all__)
    for name in ("AgentHost", "MissionSpec", "MissionRecordSpec", "ClientPool", "ParameterSet"):
        theirs = {each for each in getattr(malmo_python, name)().names() if not each.startswith("_")}
        assert theirs <= set(dir(getattr(host, name)()))
