"""How much faster than Malmo's 20 ticks a second a script plays under `simcraft run`. This file is that script too."""

import json
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

SECONDS, STARTS, ROUNDS = 1000, 300, 3


def scripts() -> Iterator[str]:
    for script in (Path(__file__), Path(__file__).parents[1] / "examples/gold_rush.py"):
        started = time.perf_counter()
        command = [sys.executable, "-m", "simcraft", "run", script]
        yield from subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
        yield f"{script.name} took {time.perf_counter() - started:.0f} s"


def _started(host: Any, seconds: float, blocks: int = 0, goal: float = 0) -> Any:
    import MalmoPython

    mission = MalmoPython.MissionSpec()
    mission.timeLimitInSeconds(seconds)
    mission.requestVideo(800, 500)
    mission.observeGrid(-2, -1, -2, 2, 0, 2, "near")
    mission.rewardForReachingPosition(goal, 0, 0, 1, 1)
    for _ in range(blocks):
        mission.drawBlock(random.randrange(20), 226, random.randrange(20), random.choice(["stone", "dirt"]))
    host.startMission(MalmoPython.MissionSpec(mission.getAsXML(False), True), MalmoPython.MissionRecordSpec())
    while not (state := host.getWorldState()).has_mission_begun:
        time.sleep(0.1)
    host.sendCommand("move 1")
    host.sendCommand("turn 0.1")
    return state


def _steer(host: Any, state: Any) -> None:
    if state.observations:
        seen = json.loads(state.observations[-1].text)
        host.sendCommand(f"turn {0.1 if seen['near'][0] == 'grass' else -0.1}")


def _play(host: Any, pause: float, act: Callable[[Any, Any], None] | None) -> float:
    """The processor's seconds for each tick."""
    state, ticks, started = _started(host, SECONDS), 0, time.process_time()
    while state.is_mission_running:
        if pause:
            time.sleep(pause)
        state = host.getWorldState()
        ticks += state.number_of_observations_since_last_state
        if act:
            act(host, state)
    return (time.process_time() - started) / ticks


def _start_often(host: Any, new_goals: bool) -> float:
    started = time.process_time()
    for number in range(STARTS):
        _started(host, 0.5, 100, number * new_goals)
        time.sleep(1)
    return (time.process_time() - started) / STARTS


def _measure() -> None:
    import MalmoPython

    host = MalmoPython.AgentHost()
    for name, pause, act in (
        ("Sleeps 0.5 s", 0.5, None),
        ("Sleeps 0.1 s", 0.1, None),
        ("Sleeps 0.1 s, and answers each observation", 0.1, _steer),
        ("Sleeps 0.01 s", 0.01, None),
        ("Sleeps 0.001 s", 0.001, None),
        ("Polls in a busy loop", 0, None),
        ("Polls in a busy loop, and answers each observation", 0, _steer),
    ):
        tick = min(_play(host, pause, act) for _ in range(ROUNDS))
        print(f"{name}: {tick * 1e6:.1f} us a tick, {0.05 / tick:,.0f}x")
    for name, new_goals in (("the same handlers", False), ("new handlers", True)):
        print(f"A mission of 10 ticks, with 100 new blocks and {name}: {_start_often(host, new_goals) * 1e3:.1f} ms")


if __name__ == "__main__":
    _measure()
