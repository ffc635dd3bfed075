"""No fault hangs, loses what is finished, or leaves anything behind."""

import gc
import itertools
import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import gymnasium as gym
import pytest

import simcraft
from simcraft.cli import main
from simcraft.games import as_malmo, connect
from simcraft_bridge import host
from simcraft_bridge.client import ClientLostError
from simcraft_bridge.staging import Staging
from simcraft_bridge.wire import packet
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import levels_of
from simcraft_sim.mission.writer import mission_xml
from tests.game import CONTINUOUS, mission
from tests.games import MAZE, bridge_threads, eventually, free_ports, quick, replying, served, serving, wandering

SHORT = {"size": 5, "exits": 6, "step_ticks": 3}


@pytest.fixture(autouse=True)
def nothing_is_left_running():
    yield
    eventually(lambda: not bridge_threads(), 5)


def transfer(malmo, out, episodes=3, policy=None, **keywords):
    policy = policy or wandering()
    return simcraft.measure_transfer(policy, "fire-maze", malmo=malmo, out=out, episodes=episodes, **SHORT | keywords)


@pytest.mark.parametrize("command", ["calibrate", "transfer fire-maze --agent random", "train fire-maze"])
def test_no_game_at_the_address(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    address = f"127.0.0.1:{free_ports(1)}"
    assert main([*command.split(), "--malmo", address]) == 1
    assert f"there is no game at {address}" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_something_else_at_the_address():
    with replying(lambda _: None) as address, pytest.raises(simcraft.RunError, match="hung up without a reply"):
        gym.make(MAZE, malmo=address)


def test_a_game_that_stays_busy():
    with serving() as game:
        first, second = (gym.make(MAZE, malmo=quick(game.address, ms_per_tick=50, timeout=0.5)) for _ in range(2))
        first.reset()
        with pytest.raises(simcraft.RunError, match="busy with another mission"):
            second.reset()
        first.close()
        assert second.reset()[1]["stand_in"]
        second.close()


def test_an_environment_that_was_never_closed_frees_its_game():
    with serving() as game:
        for _ in range(2):
            env = gym.make(MAZE, malmo=quick(game.address, ms_per_tick=50, timeout=1))
            assert env.reset()[1]["stand_in"]
        env.close()


def test_a_wrong_version():
    with serving(versions=["0.34.0"]) as game, pytest.raises(simcraft.RunError, match=r"version 0\.34\.0.*0\.36\.0"):
        gym.make(MAZE, malmo=str(game.address))


def test_a_refused_mission_shows_the_mods_words_and_frees_the_game():
    heard = []

    def reply(line):
        heard.append(line[:20])
        return "MALMOERRORcvc-complex-type.2.4: <b>no</b>" if line.startswith("<") else "MALMOOK"

    with replying(reply) as address, pytest.raises(simcraft.RunError, match=r"refused the mission: cvc.*<b>no</b>"):
        gym.make(MAZE, malmo=address).reset()
    assert heard[-1] == "MALMO_CANCEL_REQUEST"


def test_a_game_that_never_dials_back():
    with replying(lambda _: "MALMOOK") as address, pytest.raises(simcraft.RunError, match="dial back"):
        gym.make(MAZE, malmo=quick(address, timeout=0.2)).reset()


def half_and_hang_up(data):
    yield data[: len(data) // 2]
    raise BrokenPipeError


SPOILERS = {
    "the middle of a packet|lost the agent": (b"XPos", half_and_hang_up),
    "claims 4,294,967,295 bytes": (b"XPos", lambda data: itertools.repeat(b"\xff" * 4 + data)),
    "not a JSON object": (b"XPos", lambda data: itertools.repeat(packet(data[4:-9]))),
    "XPos is not a number": (b"XPos", lambda _: itertools.repeat(packet(b'{"XPos": NaN}'))),
    "no observation came": (b"XPos", lambda data: itertools.chain([data[:50]], itertools.repeat(b""))),
    "not of the form dimension:value": (b"0:-0.", lambda _: itertools.repeat(packet(b"0:lots"))),
}


def spoiling_the_second_mission(marker, spoil):
    """From its first reward on, in place of each packet with the marker."""
    missions, paid, spoilt = 0, False, None

    def tamper(data):
        nonlocal missions, paid, spoilt
        missions += b"<MissionInit" in data
        paid |= missions == 2 and data[4:6] == b"0:"
        if missions != 2 or not paid or marker not in data:
            return data
        spoilt = spoilt or spoil(data)
        return next(spoilt, b"")

    return tamper


@pytest.mark.parametrize("cause", SPOILERS)
def test_a_spoilt_episode_is_dropped_and_its_level_played_again(cause, tmp_path):
    with serving(tamper=spoiling_the_second_mission(*SPOILERS[cause])) as game:
        result = transfer(quick(game.address, timeout=1, ms_per_tick=5), tmp_path, fires=0)
    assert (result["game"]["episodes"], result["dropped"]) == (3, 1)
    assert any(words in result["drops"][0] for words in cause.split("|")), result["drops"]
    assert len((tmp_path / "episodes.csv").read_text().splitlines()) == 1 + 3


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_an_environment_truncates_a_lost_episode_while_the_others_go_on(mode):
    with serving() as sound, serving(tamper=spoiling_the_second_mission(*SPOILERS["not a JSON object"])) as spoilt:
        envs = gym.make_vec(MAZE, 2, malmo=quick(sound.address, spoilt.address), autoreset_mode=mode, **SHORT)
        envs.reset(seed=0)
        envs.action_space.seed(0)
        drops = endings_since = 0
        while endings_since < 2:
            _, rewards, terminated, truncated, info = envs.step(envs.action_space.sample())
            assert not info["dropped"][0]
            if info["dropped"][1]:
                assert (rewards[1], terminated[1], truncated[1]) == (0, False, True)
            drops += info["dropped"][1]
            endings_since += drops and terminated[1]
        envs.close()


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="this system cannot freeze a process")
@pytest.mark.parametrize("fault", ["SIGKILL", "SIGSTOP"])
def test_a_killed_or_frozen_client_is_dropped_and_rejoins(fault, tmp_path):
    def played_at(address):
        return sum(json.loads(path.read_bytes())["client"] == address for path in tmp_path.glob("episodes/0*.json"))

    port, results, hurry, wander = free_ports(1), [], threading.Event(), wandering()

    def policy(observation):
        hurry.wait(0.02)  # so that the levels last until the client is back
        return wander(observation)

    with served() as sound, served(port=port) as doomed:
        malmo = quick(*sound.addresses, *doomed.addresses, timeout=1.5)
        playing = threading.Thread(target=lambda: results.append(transfer(malmo, tmp_path, 80, policy, fires=0)))
        playing.start()
        eventually(lambda: played_at(doomed.addresses[0]) >= 2, 60)
        doomed.send_signal(getattr(signal, fault))
        eventually(lambda: json.loads((tmp_path / "plan.json").read_bytes())["drops"])
        lost_at, sound_at = played_at(doomed.addresses[0]), played_at(sound.addresses[0])
        eventually(lambda: played_at(sound.addresses[0]) > sound_at)
        doomed.kill()
        doomed.wait()
        with served(port=port):
            eventually(lambda: played_at(doomed.addresses[0]) > lost_at, 60)
            hurry.set()
            playing.join(120)
    (result,) = results
    assert (result["game"]["episodes"], result["dropped"]) == (80, 1)


def test_losing_the_last_client_stops_with_the_finished_episodes_saved(tmp_path):
    with served() as game:

        def policy(observation, wander=wandering()):  # noqa: B008
            if len(list(tmp_path.glob("episodes/0*.json"))) == 2:
                game.kill()
            return wander(observation)

        with pytest.raises(simcraft.RunError, match="no game has played for"):
            transfer(quick(*game.addresses, timeout=0.5), tmp_path, 5, policy)
    saved = {path: path.stat().st_mtime_ns for path in tmp_path.glob("recordings/*")}
    with serving() as game:
        result = transfer(quick(game.address), tmp_path, None, resume=True)
    assert (len(saved), result["game"]["episodes"], result["dropped"]) == (2, 5, 1)
    assert saved == {path: path.stat().st_mtime_ns for path in saved}


def test_a_game_that_hangs_but_still_greets_is_given_up(tmp_path):
    with serving() as game:
        reply, wander = game._reply_to_mission, wandering()

        def policy(observation):
            game._reply_to_mission = (lambda *_: "MALMOBUSY") if game.missions else reply
            return wander(observation)

        with pytest.raises(simcraft.RunError, match=r"busy.*no game has played for"):
            transfer(quick(game.address, timeout=0.3), tmp_path, 5, policy)


def test_an_episode_whose_commands_no_longer_arrive_is_dropped():
    described = mission([], CONTINUOUS)
    with serving() as game:
        (client,) = connect(as_malmo(str(game.address)))
        client.start(Staging(described, 2), levels_of([described])[0], 0)
        game._commands.close()
        with pytest.raises(ClientLostError, match="commands connection has closed"):
            [client.step(["move 1"], 1) for _ in range(100)]


def test_an_ending_that_an_interrupt_caused_is_not_scored():
    described = mission([], CONTINUOUS)
    with serving() as game:
        (client,) = connect(as_malmo(simcraft.Malmo(str(game.address), module=host)))
        client.start(Staging(described, 2), levels_of([described])[0], 0)
        client.interrupt()
        eventually(lambda: game.missions)
        eventually(lambda: not client._host.peekWorldState().is_mission_running)
        client.step(["move 1"], 10)
        with pytest.raises(ClientLostError, match="interrupted"):
            client.report(None, (), starting=False)


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
@pytest.mark.parametrize(
    ("command", "progress"),
    [
        ("transfer fire-maze --agent random --episodes 30", "episodes/00002.json"),
        ("train fire-maze --steps 600 --horizon 30 --device cpu", "checkpoint.safetensors"),
    ],
)
def test_ctrl_c_keeps_what_is_finished_and_resume_goes_on(command, progress, tmp_path):
    options = [word for name, value in SHORT.items() for word in ("-o", f"{name}={value}")]
    with served("--clients", 2) as games:
        words = [sys.executable, "-m", "simcraft", *command.split(), *options, "--json", "--out", tmp_path / "out"]
        words += ["--malmo", *games.addresses, "--ms-per-tick", "5"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            eventually((tmp_path / "out" / progress).exists, 120)
            process.send_signal(signal.SIGINT)
            printed, message = process.communicate(timeout=30)
        assert (process.returncode, printed) == (1, "")
        assert "--resume" in message
        assert "Traceback" not in message
        saved = {path: path.stat().st_mtime_ns for path in tmp_path.glob("out/recordings/*")}
        result = json.loads(subprocess.run([*words, "--resume"], capture_output=True, check=True, timeout=120).stdout)
    assert (result["stand_in"], result["dropped"]) == (True, 0)
    assert result["game"]["episodes"] == 30 if "game" in result else 600 <= result["steps"] < 1200
    assert saved == {path: path.stat().st_mtime_ns for path in saved}


def open_files():
    gc.collect()
    return len(list(Path("/proc/self/fd").iterdir()))


@pytest.mark.skipif(sys.platform != "linux", reason="open files are counted in /proc")
def test_a_thousand_missions_leave_no_socket_or_thread():
    before = open_files()
    with serving() as first, serving() as second:
        envs = gym.make_vec(MAZE, 2, malmo=quick(first.address, second.address, ms_per_tick=1), **SHORT)
        for _ in range(500):
            envs.reset()
            assert not envs.step([1, 1])[4]["dropped"].any()
        assert open_files() < before + 80
        assert len(bridge_threads()) < 12
        envs.close()
        eventually(lambda: first.missions + second.missions == 1000)
    assert (open_files(), bridge_threads()) == (before, [])


@pytest.mark.skipif(sys.platform != "linux", reason="open files are counted in /proc")
def test_an_agent_host_needs_no_closing_after_its_mission():
    spec = host.MissionSpec(mission_xml(mission(ms_per_tick=1, server_quits=(xml.ServerQuitFromTimeUp(200),))), True)
    with served() as game:
        before, agent, (ip, port) = open_files(), host.AgentHost(), game.addresses[0].split(":")
        agent.startMission(spec, host.ClientPool([host.ClientInfo(ip, int(port))]), host.MissionRecordSpec(), 0, "")
        eventually(lambda: (state := agent.peekWorldState()).has_mission_begun and not state.is_mission_running)
        eventually(lambda: (open_files(), bridge_threads()) == (before, []), 5)
