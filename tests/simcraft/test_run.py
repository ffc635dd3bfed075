"""`simcraft run`, as a user meets it."""

import json
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from PIL import Image, ImageSequence

from simcraft.cli import main
from simcraft_bridge.recording import read_recording
from tests.games import served
from tests.shared import ROOT

PRELUDE = """
import json, sys, time
import MalmoPython

def mission(seconds=2):
    spec = MalmoPython.MissionSpec()
    spec.timeLimitInSeconds(seconds)
    spec.startAt(0.5, 227, 0.5)
    return spec

def start(spec, host=None, record=None):
    host, pool = host or MalmoPython.AgentHost(), MalmoPython.ClientPool()
    pool.add(MalmoPython.ClientInfo("127.0.0.1", 1))
    host.startMission(spec, pool, record or MalmoPython.MissionRecordSpec(), 0, "mine")
    while not host.peekWorldState().observations:
        pass
    return host

def seen(host):
    return json.loads(host.peekWorldState().observations[-1].text)

def finish(host):
    while host.peekWorldState().is_mission_running:
        time.sleep(0.1)
    return seen(host)

def show(*values):
    print(json.dumps(values))
"""


@pytest.fixture
def run(tmp_path):
    def run(code, *flags, arguments=(), status=0):
        (script := tmp_path / "project/script.py").parent.mkdir(exist_ok=True)
        script.write_text(PRELUDE + textwrap.dedent(code))
        command = [sys.executable, "-m", "simcraft", "run", *flags, script, *arguments]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=900)
        assert result.returncode == status, result.stderr
        result.shown = [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run


def test_the_script_is_main_with_our_client_and_its_own_helpers(run, tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "MalmoPython.so").write_text("built for Python 3.5")
    (project / "malmoutils.py").write_text("own = True")
    code = """
    import os, malmo.MalmoPython, malmo.malmoutils, malmoutils
    from malmo import MalmoPython as packaged
    malmo.malmoutils.parse_command_line(host := MalmoPython.AgentHost())
    show(__name__, sys.argv[1:], sys.path[0], packaged is malmo.MalmoPython is MalmoPython, malmoutils.own)
    show(host.receivedArgument("test"), host.getStringArgument("recording_dir"), "MALMO_XSD_PATH" in os.environ)
    1 / 0
    """
    result = run(code, arguments=["--test", "-r", "here"], status=1)
    assert result.shown == [["__main__", ["--test", "-r", "here"], str(project), True, True], [True, "here", True]]
    note, heading, *frames, error = result.stderr.splitlines()
    assert "not in Minecraft" in note
    assert (heading[:9], sum("File" in line for line in frames), error[:12]) == ("Traceback", 1, "ZeroDivision")


def test_the_scripts_clocks_are_the_games_and_the_libraries_are_the_walls(run):
    code = """
    import datetime, logging, pickle, subprocess
    from time import monotonic, perf_counter
    from timeit import default_timer
    sys.addaudithook(lambda event, _: event.startswith("socket.") and event != "socket.gethostname" and show(event))
    clocks = time.time, monotonic, perf_counter, default_timer
    host = start(mission(1e5))
    before, first = [clock() for clock in clocks], seen(host)["TotalTime"]
    time.sleep(3600)
    sum(range(2_000_000))
    subprocess.run([sys.executable, "-S", "-c", "import time; time.sleep(0.1)"], timeout=30)
    deadline = time.time() + 5
    while time.time() < deadline:
        pass
    show([round(clock() - earlier) for clock, earlier in zip(clocks, before)], seen(host)["TotalTime"] - first)
    stamp = host.peekWorldState().observations[-1].timestamp.replace(tzinfo=datetime.UTC).timestamp()
    show(0 <= time.time() - stamp < 0.051, time.time() - logging.makeLogRecord({}).created > 2000)
    show(pickle.loads(pickle.dumps(time.sleep)) is time.sleep)
    sys.exit(7)
    """
    assert run(code, "--timing", "ideal", status=7).shown == [[[3605] * 4, 3605 * 20], [True, True], [True]]


def test_a_seed_fixes_the_run(run):
    code = """
    import random, numpy
    host = start(mission())
    host.sendCommand("turn 1")
    show(finish(host)["Yaw"], random.random(), numpy.random.rand(), list(set("a set of letters")))
    """
    default, zero, one = (run(code, *flags).shown[0] for flags in ([], ["--seed", "0"], ["--seed", "1"]))
    assert default == zero
    assert all(this != that for this, that in zip(zero, one, strict=True))


def test_hosts_get_a_game_each_whose_world_lasts_and_workers_get_their_own(run):
    code = """
    import multiprocessing

    def floor(block, host=None):
        spec = mission(600)
        spec.observeGrid(0, -1, 1, 0, -1, 1, "floor")
        if block:
            spec.drawBlock(0, 226, 1, block)
        return start(spec, host)

    def work(_):
        (host := start(mission(600))).sendCommand("turn 1")
        return finish(host)["Yaw"]

    if __name__ == "__main__":
        hosts = [floor("gold_block"), floor("glass")]
        time.sleep(601)
        show([seen(floor(None, host))["floor"] for host in reversed(hosts)])
        for method in ("fork", "spawn"):
            with multiprocessing.get_context(method).Pool(1) as pool:
                show(pool.apply(work, [0]))
    """
    floors, forked, spawned = run(code).shown
    assert floors == [[["glass"], ["gold_block"]]]
    assert forked != spawned


def test_the_habits_of_microsofts_examples_work(run):
    code = """
    import numpy, xml.etree.ElementTree as tree
    spec = MalmoPython.MissionSpec(mission(60).getAsXML(False).replace(
        "<ContinuousMovementCommands/>",
        '<DiscreteMovementCommands/><AbsoluteMovementCommands/><MissionQuitCommands quitDescription="bye"/>'
        '<RewardForSendingCommand reward="-1"/>'), True)
    spec.requestVideoWithDepth(32, 16)
    spec.observeGrid(0, -1, 0, 0, 0, 0, "here")
    spec.startAtWithPitchAndYaw(0.5, 227, 0.5, 90, 0)
    host, steps = start(spec), []

    # Without ever sleeping: wait until a move shows and is paid for, then for a newer frame, and take the lot.
    for command in ["movesouth 1"] * 30 + ["tp 9000.5 227 40.5"]:
        z = seen(host)["ZPos"]
        host.getWorldState()
        host.sendCommand(command)
        while not ((state := host.peekWorldState()).rewards and json.loads(state.observations[-1].text)["ZPos"] != z):
            pass
        while host.peekWorldState().video_frames[-1].timestamp == state.video_frames[-1].timestamp:
            pass
        state = host.peekWorldState()
        steps.append([state.video_frames[-1].zPos, sum(reward.getValue() for reward in state.rewards)])
    show(steps == [[z + 1.5, -1] for z in range(30)] + [[40.5, -1]])

    # Far from the start, there is still grass underfoot. Grids are searched as text.
    red, green, blue, _ = numpy.array(state.video_frames[-1].pixels).reshape(-1, 4).T
    show(bool(((green > red) & (green > blue)).all()), '"here":["grass","air"]' in state.observations[-1].text)

    # The next mission is started straight after a quit, and the last control message says why one ended.
    host.sendCommand("quit")
    start(spec, host).sendCommand("quit")
    finish(host)
    state = host.getWorldState()
    ended = tree.fromstring(state.mission_control_messages[-1].text)
    show(ended.findtext("{*}HumanReadableStatus"), state.rewards[-1].getValue(), state.has_mission_begun)
    """
    assert run(code).shown == [[True], [True, True], ["bye", -1, True]]


@pytest.mark.parametrize(
    ("trouble", "named"),
    [
        ("spec.createDefaultTerrain(); start(spec)", "DefaultWorldGenerator"),
        (
            "spec.allowAllChatCommands(); (host := start(spec)).sendCommand('chat /worldborder set 9'); finish(host)",
            "/worldborder",
        ),
    ],
)
def test_what_is_not_simulated_stops_even_a_script_that_catches_everything(run, trouble, named, tmp_path):
    code = f"""
    (log := open("log", "w")).write("kept")
    while True:
        try:
            spec = mission(); {trouble}
        except:
            time.sleep(1)
    """
    assert run(code, status=2).stderr.count(named) == 1
    assert (tmp_path / "log").read_text() == "kept"


def test_a_gif_and_a_recording_show_a_mission_that_the_script_left_running(run, tmp_path):
    code = """
    (record := MalmoPython.MissionRecordSpec("run.tgz")).recordCommands()
    for _ in range(2):
        record.recordMP4(20, 400000)
    (spec := mission(600)).drawCuboid(-3, 227, 9, 3, 230, 9, "redstone_block")
    (host := start(spec, record=record)).sendCommand("move 1")
    time.sleep(2)
    """
    assert run(code, "--gif", "run.gif").stderr.count("MP4") == 1
    assert [line.text for line in read_recording(tmp_path / "run.tgz").commands] == ["move 1"]
    with Image.open(tmp_path / "run.gif") as gif:
        frames = [np.array(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(gif)]
    red = [(frame[..., 0] > 2 * frame[..., 1]).mean() for frame in frames]
    assert len(frames) == pytest.approx(20, abs=1)
    assert red[-1] > 3 * red[0] > 0


def test_the_same_script_plays_in_a_game_on_the_wall_clock(run):
    code = """
    (host := start(mission(0.5))).sendCommand("move 1")
    show(finish(host)["ZPos"] > 0.5, type(time.sleep).__name__)
    """
    with served("--json") as game:
        result = run(code, "--malmo", game.addresses[0])
        game.terminate()
        assert json.loads(game.stdout.read())["missions"] == 1
    assert result.shown == [[True, "builtin_function_or_method"]]


def test_a_course_project_trains_with_stable_baselines(run):
    code = f"""
    import contextlib, io, runpy
    sys.argv = ["gold_rush.py", "--steps", "512"]
    with contextlib.redirect_stdout(printed := io.StringIO()):
        runpy.run_path({str(ROOT / "examples/gold_rush.py")!r}, run_name="__main__")
    show(int(printed.getvalue().split()[0]))
    """
    assert 512 / 30 < run(code).shown[0][0] < 512 / 3  # a mission has at most 30 moves, and few tiles are lava


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--gif", "run.mp4"], "ends in .gif"),
        (["--gif", "absent/run.gif"], "folder that exists"),
        (["--seed", "-1"], "--seed"),
        (["--malmo", "127.0.0.1:0"], "ports go from 1"),
        (["--malmo", "stand-in"], "leave out --malmo"),
        (["--malmo", "127.0.0.1:1", "--timing", "ideal"], "for the simulator"),
        (["absent.py"], "absent.py"),
    ],
)
def test_bad_input_is_named(flags, cause, capsys, monkeypatch):
    monkeypatch.setattr("os.execve", lambda *_: pytest.fail("the script was started"))
    assert main(["run", *flags, __file__]) == 2
    assert cause in capsys.readouterr().err
