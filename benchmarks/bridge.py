"""The bridge against the stand-in: what it costs, how it scales, and what transfer and fine-tuning show."""

import contextlib
import functools
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from benchmarks.learning import SEEDS, trained
from benchmarks.processes import simcraft
from simcraft import load

MAZE = "simcraft/FireMaze-v0"
SECONDS = 60
ODD_GAME = {"fire_spread": 30, "fire_damage": 0.1, "command_delay": 25}
LEVELS = 500


@contextlib.contextmanager
def _served(clients: int) -> Iterator[list[str]]:
    command = [sys.executable, "-m", "simcraft", "serve", "--port", "0", "--clients", str(clients)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.findall(r"\S+:\d+", next(line for line in process.stderr or () if "Listening" in line))
        finally:
            process.terminate()


def _speed(addresses: list[str], policy: Any = None) -> float:
    """Steps a second. Starting a mission takes time, and is no step."""
    with contextlib.closing(gym.make_vec(MAZE, len(addresses), malmo=addresses)) as envs:
        observations, _ = envs.reset(seed=0)
        envs.action_space.seed(0)
        steps, started = 0, time.perf_counter()
        while time.perf_counter() < started + SECONDS:
            observations, *_, info = envs.step(policy(observations) if policy else envs.action_space.sample())
            steps += int((info["ticks"] > 0).sum())
        return steps / (time.perf_counter() - started)


def _cpu(addresses: list[str], vector: bool = True, recording: bool = False, **options: Any) -> str:
    """The CPU time of all this process's threads, beside that of the same calls on the simulator.

    Agents walk into the north wall, so no episode ends. Both kinds of step follow a pause, which leaves caches cold.
    """

    def milliseconds(call: Callable[..., Any], *arguments: Any) -> float:
        spent = time.process_time()
        call(*arguments)
        return 1000 * (time.process_time() - spent) / len(addresses)

    north = np.zeros(len(addresses), int) if vector else 0
    make: Any = functools.partial(gym.make_vec, num_envs=len(addresses)) if vector else gym.make
    played, simulated = (make(MAZE, malmo=malmo, **options) for malmo in (addresses, None))
    steps, simulated_steps, starts = [], [], []
    for client in played.batch.games.clients:
        client.records = recording
    with contextlib.closing(played):
        for envs in (played, simulated):
            envs.reset(seed=0)
        for _ in range(4):
            starts.append(milliseconds(played.reset))
            steps += [milliseconds(played.step, north) for _ in range(8)]
    for _ in range(16):
        time.sleep(0.2)
        simulated_steps.append(milliseconds(simulated.step, north))
    step, base, start = map(statistics.mean, (steps, simulated_steps, starts))
    return f"{step:.2f} ms a step, which is {step - base:.2f} more than in the simulator, and {start:.1f} ms a start"


def bridge() -> Iterator[str]:
    def scaling(name: str, alone: float, together: float) -> str:
        return f"{name}: {alone:.2f} steps/s with one client, {together:.2f} with 8: {together / alone:.1f}x"

    with _served(8) as addresses:
        one = addresses[:1]
        yield f"CPU, gym.make: {_cpu(one, vector=False)}"
        yield f"CPU, make_vec, one client: {_cpu(one)}"
        yield f"CPU, make_vec, each of 8: {_cpu(addresses)}"
        yield f"CPU, make_vec, each of 8, inferno: {_cpu(addresses, preset='inferno')}"
        yield f"CPU, one client, recording: {_cpu(one, vector=False, recording=True)}"
        yield scaling("make_vec, random agent", _speed(one), _speed(addresses))
        with trained("7x7", 10, 0) as run:
            yield scaling("make_vec, trained policy", _speed(one, load(run)), _speed(addresses, load(run)))
            flags = "--seconds", SECONDS, "--episodes", 1, "--device", "cpu", "--malmo"
            tuned = [simcraft("finetune", run, "--out", f"{run}/{n}", *flags, *addresses[:n]) for n in (1, 8)]
            yield scaling("finetune", *(result["steps"] / result["seconds"] for result in tuned))


def _sides(report: dict[str, Any]) -> str:
    simulator, game = (report[side]["success_rate"] for side in ("simulator", "game"))
    return f"{simulator:.1%} in the simulator, {game:.1%} in the stand-in; partings {report['partings']}"


def transfer() -> Iterator[str]:
    with trained("7x7", 10, 0) as run, _served(16) as addresses:
        yield f"Running free: {_sides(simcraft('transfer', run, '--malmo', *addresses, '--episodes', 500))}"


def task_transfers() -> Iterator[str]:
    # A corridor takes a minute and a half of the game's time.
    for task, seconds, episodes in (("lava-corridor", 15, 32), ("ghast-tennis", 30, 500)):
        with trained("final", seconds, 0, task) as run, _served(16) as addresses:
            yield f"{task}: {_sides(simcraft('transfer', run, '--malmo', *addresses, '--episodes', episodes))}"


def sight_transfers() -> Iterator[str]:
    for task, preset, seconds, episodes, figure, *options in (
        ("wood-harvest", "final", 180, 32, "mean_logs"),
        ("find-the-goal", "classic", 3, 200, "mean_return"),
        ("find-the-goal", "classic", 60, 200, "mean_return", "-o", "observation=pixels"),
        ("catch-the-mob", "pen", 15, 100, "mean_return"),
    ):
        with trained(preset, seconds, 0, task, *options) as run, _served(8) as addresses:
            report = simcraft("transfer", run, "--malmo", *addresses, "--episodes", episodes)
            yield f"{' '.join([task, *options])}: {_sides(report)}; {figure}: {report['difference'][figure]}"


def finetune() -> Iterator[str]:
    with contextlib.ExitStack() as stack:
        runs = [stack.enter_context(trained("7x7", 10, seed)) for seed in SEEDS]
        (odd := Path(runs[0], "odd.json")).write_text(json.dumps(ODD_GAME))
        differing = "--malmo", "stand-in:4", "--stand-in-profile", odd
        yield f"calibrate names {simcraft('calibrate', *differing, '--out', f'{runs[0]}/fitted.json')['differing']}"
        for steps in (19_900, 4_900):  # the last episode may add up to 100
            for seed, run in zip(SEEDS, runs, strict=True):
                flags = "--steps", steps, "--episodes", LEVELS, "--device", "cpu", "--out", f"{run}/{steps}"
                tuned = simcraft("finetune", run, *differing, *flags, cores=1)
                report = json.loads(Path(tuned["run"], "before/transfer.json").read_bytes())
                won = tuned["difference"]["success_rate"]["mean"] / -report["difference"]["success_rate"]["mean"]
                after = (
                    f"after {tuned['steps']:,} steps {tuned['after']['success_rate']:.1%}, which wins back {won:.0%}"
                )
                yield f"Seed {seed}: {_sides(report)}; {after}"
