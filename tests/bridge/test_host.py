"""The client's own features. tests/golden holds it to Microsoft's."""

import contextlib
import re
import socket
import threading
from pathlib import Path

import pytest

from simcraft_bridge import host
from simcraft_bridge.clock import VirtualClock
from simcraft_bridge.recording import read_recording
from simcraft_bridge.sockets import Sockets
from simcraft_bridge.wire import packet
from simcraft_sim.errors import InputError
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.writer import mission_xml
from tests.game import DISCRETE, mission
from tests.games import eventually, free_ports, replying, serving

HANDLERS = DISCRETE, xml.MissionQuitCommands("bye"), xml.RewardForSendingCommand(-1.0)


def start(agent, address, *, record=None, commands_port=0, **fields):
    ip, port = str(address).split(":")
    spec = host.MissionSpec(mission_xml(mission([], *HANDLERS, ms_per_tick=5, **fields)), True)
    pool = host.ClientPool([host.ClientInfo(ip, int(port), commands_port)])
    agent.startMission(spec, pool, record or host.MissionRecordSpec(), 0, "test")


def finish(agent, *commands):
    eventually(lambda: agent.peekWorldState().observations)
    for command in commands:
        agent.sendCommand(command)
        paid = agent.peekWorldState().number_of_rewards_since_last_state
        eventually(lambda paid=paid: agent.peekWorldState().number_of_rewards_since_last_state > paid)
    eventually(lambda: not agent.peekWorldState().is_mission_running)
    return agent.getWorldState()


@pytest.mark.parametrize("version", ["0.36.0", "0.37.0"])
@pytest.mark.parametrize("guess", ["0.36.0", "0.37.0"])
def test_it_learns_the_mods_version(version, guess):
    with serving(versions=[version]) as game:
        start(agent := host.AgentHost(version=guess), game.address)
        assert f'PlatformVersion="{version}"'.encode() in agent.mission_init
        assert not finish(agent, "quit").errors


@pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="listening sockets are read from /proc")
def test_pinned_ports_are_used_and_open_on_loopback_alone():
    first = free_ports(8)
    with serving() as game:
        for _ in range(2):
            start(agent := host.AgentHost(first_port=first + 1), game.address, commands_port=first)
            listening = re.findall(r"(\w{8}):(\w{4}) \w{8}:0000 0A", Path("/proc/net/tcp").read_text())
            ours = {(address, int(port, 16) - first) for address, port in listening if 0 <= int(port, 16) - first < 8}
            assert ours == {("0100007F", offset) for offset in range(4)}
            assert finish(agent, "quit").rewards[0].getValue() == -1
            eventually(lambda: game._playing is None)


def test_it_listens_where_a_remote_game_can_reach_it():
    class Routed(Sockets):
        def interface_towards(self, host):
            return "127.0.0.2"

    with replying(lambda _: "MALMOOK") as address, contextlib.closing(host.AgentHost(network=Routed())) as agent:
        start(agent, address)
        port = int(re.search(rb"<AgentObservationsPort>(\d+)", agent.mission_init)[1])
        socket.create_connection(("127.0.0.2", port)).close()
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", port))


def test_a_pinned_port_that_is_taken_is_named_and_frees_the_game():
    with serving() as game, socket.create_server(("127.0.0.1", 0)) as taken:
        with pytest.raises(host.MissionException, match=rf"in use.*{taken.getsockname()[1]}"):
            start(host.AgentHost(first_port=taken.getsockname()[1]), game.address)
        start(agent := host.AgentHost(), game.address)
        finish(agent, "quit")


@pytest.mark.parametrize(
    ("policy", "rewards"), [("SUM_REWARDS", [-3]), ("LATEST_REWARD_ONLY", [-1]), ("KEEP_ALL_REWARDS", [-1, -1, -1])]
)
def test_reward_policies_and_recordings(policy, rewards, tmp_path):
    record, agent = host.MissionRecordSpec(str(tmp_path / "run.tgz")), host.AgentHost()
    record.recordCommands()
    record.recordRewards()
    agent.setRewardsPolicy(host.RewardsPolicy[policy])
    with serving() as game:
        start(agent, game.address, record=record)
        state = finish(agent, "movesouth 1", "movenorth 1", "quit")
    assert [reward.getValue() for reward in state.rewards] == rewards
    recording = read_recording(tmp_path / "run.tgz")
    assert [line.text for line in recording.commands] == ["movesouth 1", "movenorth 1", "quit"]
    assert ([line.text for line in recording.rewards], recording.observations) == (["0:-1.0"] * 3, [])


def test_a_reward_that_trails_the_ending_is_counted():
    ended = b'<MissionEnded xmlns="http://ProjectMalmo.microsoft.com"><Status>ENDED</Status></MissionEnded>'
    with replying(lambda _: "MALMOOK") as address, contextlib.ExitStack() as opened:
        start(agent := host.AgentHost(), address)
        rewards, control = (
            opened.enter_context(socket.create_connection(("127.0.0.1", int(port))))
            for name in (b"Rewards", b"MissionControl")
            for port in re.findall(rb"<Agent%bPort>(\d+)" % name, agent.mission_init)
        )
        control.sendall(packet(ended))
        agent.wait(1, 0.2)
        assert not agent.peekWorldState().mission_control_messages
        rewards.sendall(packet(b"0:7.0"))
        rewards.close()
        state = eventually(lambda: (state := agent.peekWorldState()).mission_control_messages and state)
    assert state.rewards[0].getValue() == 7


def test_text_stays_text_on_one_ascii_line():
    summary = "</Summary> & caf\u00e9\nMALMO_KILL_CLIENT"
    with serving() as game:
        start(agent := host.AgentHost(), game.address, summary=summary)
        echo = next(each.text for each in finish(agent, "quit").mission_control_messages if "<Mission>" in each.text)
        with pytest.raises(InputError, match="one line"):
            agent.startMission(host.MissionSpec(mission_xml(mission())), host.ClientPool(), None, 0, "a\nb")
    assert agent.mission_init.isascii()
    assert "&lt;/Summary&gt; &amp; caf&#233;&#10;MALMO_KILL_CLIENT" in echo


def test_an_echo_in_a_windows_character_set_still_starts_the_mission():
    with serving(tamper=lambda data: data.replace(b"caf&#233;", b"caf\xe9     ")) as game:
        start(agent := host.AgentHost(), game.address, summary="caf\u00e9")
        assert not finish(agent, "quit").errors


def test_a_virtual_clock_runs_processes_in_order_and_only_while_someone_waits():
    clock, turns, signal = VirtualClock(), [], threading.Event()
    begun = clock.now()

    def process(name, pause):
        while True:
            yield pause
            turns.append(name)
            if len(turns) == 4:
                signal.set()

    clock.run(process("slow", 25))
    clock.run(process("fast", 10))
    assert (clock.wait(signal, 15), turns) == (False, ["fast"])
    assert (clock.wait(signal, 1000), turns) == (True, ["fast", "fast", "slow", "fast"])
    assert clock.now() - begun == pytest.approx(30)
