"""Our client against transcripts of Microsoft's: it must send what they sent, and return what they returned."""

import contextlib
import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from simcraft_bridge import host
from tests.games import eventually
from tests.shared import SHARED, for_each

PORT_OF = {
    "mission-control": "MissionControl",
    "observations": "Observations",
    "rewards": "Rewards",
    "video": "Video",
    "depth": "Depth",
    "luminance": "Luminance",
    "colour-map": "ColourMap",
}


def transcript(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def comparable(line):
    """Ports differ from run to run, and Microsoft's client pads the server's address with a space."""
    return re.sub(r"Port>[1-9]\d*<", "Port>any<", line).replace('=" ', '="')


def mission_in(line):
    mission = re.search("<Mission>.*</Mission>", line["data"])[0]
    return host.MissionSpec(mission.replace("<Mission>", '<Mission xmlns="http://ProjectMalmo.microsoft.com">'), True)


def as_transcribed(state):
    return {
        "has_mission_begun": state.has_mission_begun,
        "is_mission_running": state.is_mission_running,
        "counts": [
            getattr(state, f"number_of_{n}_since_last_state") for n in ("observations", "rewards", "video_frames")
        ],
        "observations": [observation.text for observation in state.observations],
        "rewards": [
            [pytest.approx(reward.getValueOnDimension(n)) for n in (0, 1) if reward.hasValueOnDimension(n)]
            for reward in state.rewards
        ],
        "frames": [
            [
                each.frametype.name,
                each.channels,
                each.xPos,
                each.yPos,
                each.zPos,
                each.yaw,
                each.pitch,
                each.pixels.hex(),
            ]
            for each in sorted(state.video_frames, key=lambda frame: frame.frametype)  # their sockets have no order
        ],
        "control": [
            "MissionInit" if "<MissionInit" in each.text else each.text for each in state.mission_control_messages
        ],
        "errors": [error.text for error in state.errors],
    }


class Mod(contextlib.ExitStack):
    """Sends a transcript's `fake` lines, and checks that our client sends its `real` ones."""

    def __init__(self):
        super().__init__()
        self.control, self.commands = (self.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(2))
        self.connections, self.init, self.cancels = {}, "", 0
        self.pool = host.ClientPool()
        self.pool.add(host.ClientInfo(*self.control.getsockname()))

    def accept(self, server):
        server.settimeout(10)
        connection = self.enter_context(server.accept()[0])
        connection.settimeout(10)
        return connection, self.enter_context(connection.makefile("r", encoding="latin-1", newline=""))

    def follow(self, line):
        name, data = line["socket"], line["data"]
        if line["from"] == "real":
            if name == "control" or name not in self.connections:
                self.connections[name] = self.accept(getattr(self, name))
            sent = self.connections[name][1].readline()
            assert comparable(sent) == comparable(data)
            self.init = sent if "<MissionInit" in sent else self.init
            return
        if name not in self.connections:
            port = int(re.search(rf"<Agent{PORT_OF[name]}Port>(\d+)", self.init)[1])
            self.connections[name] = self.enter_context(socket.create_connection(("127.0.0.1", port))), None
        ours = f"<ClientCommandsPort>{self.commands.getsockname()[1]:05}"
        self.connections[name][0].sendall(re.sub(r"<ClientCommandsPort>\d{5}", ours, data).encode("latin-1"))


@for_each("golden/protocol/classic-mission-*.jsonl")
def test_a_whole_mission(path):
    lines = transcript(path)
    agent = host.AgentHost(version=re.search(r"\d+\.\d+\.\d+", path.name)[0])
    agent.setVideoPolicy(host.VideoPolicy.KEEP_ALL_FRAMES)
    with Mod() as mod, ThreadPoolExecutor(1) as thread, contextlib.closing(agent):
        starting = thread.submit(agent.startMission, mission_in(lines[2]), mod.pool, host.MissionRecordSpec(), 0, "exp")
        for line in lines:
            if line.get("data") == "move 1\n":
                eventually(lambda: agent.peekWorldState().has_mission_begun)
                for arguments in (["move 1"], ["turn -0.5\nattack 1"], ["move 1", "abcde"], ["quit"]):
                    agent.sendCommand(*arguments)
            if line["from"] != "real-api":
                mod.follow(line)
            elif line["result"] is None:
                assert starting.result(10) is None
            else:
                if line["call"].startswith("sendCommand"):
                    agent.sendCommand("move 1")
                eventually(lambda line=line: as_transcribed(agent.peekWorldState()) == line["result"], 5)
                if line["call"].endswith("getWorldState"):
                    assert as_transcribed(agent.getWorldState()) == line["result"]


def test_every_error():
    lines = transcript(SHARED / "golden/protocol/classic-errors-0.36.0.jsonl")
    alone, together = (mission_in(line) for line in lines if "<MissionInit" in line.get("data", ""))
    calls = [(index, line) for index, line in enumerate(lines) if line["from"] == "real-api"]
    agent, start = host.AgentHost(version="0.36.0"), 0
    with Mod() as mod, ThreadPoolExecutor(1) as thread, contextlib.closing(agent):
        for number, (end, call) in enumerate(calls):
            exchange, start = lines[start:end], end + 1
            if call["call"] == "killClient":
                called = thread.submit(agent.killClient, mod.pool.clients[0])
            elif call["call"].startswith("startMission"):
                role, mission = int(call["call"][-1]), alone if number < 3 else together
                called = thread.submit(agent.startMission, mission, mod.pool, host.MissionRecordSpec(), role, "exp")
            for line in exchange:
                mod.follow(line)
            if "schema complaint" in exchange[-1]["data"]:
                # The one thing that ours adds: it gives the reservation back, so that a retry is not told "busy".
                mod.follow({"from": "real", "socket": "control", "data": "MALMO_CANCEL_REQUEST\n"})
                mod.follow({"from": "fake", "socket": "control", "data": "\0\0\0\7MALMOOK"})
            if call["call"] == "getWorldState":
                eventually(lambda call=call: as_transcribed(agent.peekWorldState()) == call["result"], 5)
            elif call["result"] is None:
                assert called.result(10) is None
            else:
                error = called.exception(10)
                assert [error.details.errorCode.name, error.details.message] == call["result"]
                if "INSUFFICIENT" in call["result"][0]:
                    assert exchange[-1]["data"][4:] in str(error)
