"""The bridge against the stand-in: what it costs, how it scales, and what transfer and fine-tuning show."""

import contextlib
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium as gym

from benchmarks.learning import SEEDS, trained
from benchmarks.processes import simcraft
from simcraft import Malmo, load

MAZE = "simcraft/FireMaze-v0"
SECONDS = 60
ODD_FIRE = {"fire_spread": 30, "fire_damage": 0.1}
LEVELS = 1000


@contextlib.contextmanager
def _served(clients: int) -> Iterator[list[str]]:
    command = [sys.executable, "-m", "simcraft", "serve", "--port", "0", "--clients", str(clients)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.findall(r"\S+:\d+", next(line for line in process.stderr or () if "Listening" in line))
        finally:
            process.terminate()


def _stepping(addresses: list[str], policy: Any = None, **options: Any) -> tuple[float, float]:
    """Steps a second, and this process's CPU milliseconds a step. Starting missions costs time, and is no step."""
    envs = gym.make_vec(MAZE, len(addresses), malmo=Malmo(addresses), **options)
    observations, _ = envs.reset(seed=0)
    envs.action_space.seed(0)
    steps, started, spent = 0, time.perf_counter(), time.process_time()
    while time.perf_counter() < started + SECONDS:
        observations, *_, info = envs.step(policy(observations) if policy else envs.action_space.sample())
        steps += int((info["ticks"] > 0).sum())
    figures = steps / (time.perf_counter() - started), 1000 * (time.process_time() - spent) / steps
    envs.close()
    return figures


def bridge() -> Iterator[str]:
    with _served(8) as addresses:
        for name, options in (
            ("7x7", {}),
            ("7x7, 3 ticks a step", {"step_ticks": 3}),
            ("inferno", {"preset": "inferno"}),
        ):
            (alone, alone_ms), (together, together_ms) = (_stepping(addresses[:n], **options) for n in (1, 8))
            yield f"make_vec, {name}: CPU a step {alone_ms:.2f} ms with one client, {together_ms:.2f} ms with 8"
            yield f"make_vec, {name}: {alone:.2f} steps/s with one client, {together:.2f} with 8: {together / alone:.1f}x"
        with trained("7x7", 10, 0) as run:
            alone, together = (_stepping(addresses[:n], load(run))[0] for n in (1, 8))
            yield f"make_vec, trained policy: {alone:.2f} steps/s with one client, {together:.2f} with 8: {together / alone:.1f}x"
            flags = "--seconds", SECONDS, "--episodes", 1, "--device", "cpu"
            results = (
                simcraft("finetune", run, "--out", f"{run}/{n}", "--malmo", *addresses[:n], *flags) for n in (1, 8)
            )
            alone, together = (result["steps"] / result["seconds"] for result in results)
            yield f"finetune: {alone:.2f} steps/s with one client, {together:.2f} with 8: {together / alone:.1f}x"


def transfer() -> Iterator[str]:
    def sides(result: dict[str, Any]) -> str:
        rates = (f"{result[side]['success_rate']:.1%}" for side in ("simulator", "game"))
        return "{} in the simulator, {} in the stand-in".format(*rates) + f"; partings {result['partings']}"

    with tempfile.TemporaryDirectory() as folder:
        (odd := Path(folder, "odd.json")).write_text(json.dumps(ODD_FIRE))
        differing = "--malmo", "stand-in:4", "--stand-in-profile", odd
        yield f"calibrate names {simcraft('calibrate', *differing, '--out', f'{folder}/fitted.json')['differing']}"
        for seed in SEEDS:
            with trained("7x7", 10, seed) as run:
                if seed == 0:
                    with _served(16) as addresses:
                        yield f"Running free: {sides(simcraft('transfer', run, '--malmo', *addresses, '--episodes', 500))}"
                gap = simcraft("transfer", run, *differing, "--episodes", LEVELS)
                yield f"Seed {seed}, odd fire: {sides(gap)}"
                for steps in (4_900, 19_900):  # an episode that is under way may add up to 100
                    flags = "--steps", steps, "--episodes", LEVELS, "--device", "cpu", "--out", f"{run}/{steps}"
                    tuned = simcraft("finetune", run, *differing, *flags)
                    won = tuned["difference"]["success_rate"]["mean"] / -gap["difference"]["success_rate"]["mean"]
                    yield f"Seed {seed}, {tuned['steps']:,} steps: {tuned['after']['success_rate']:.1%}, {won:.0%} won back"
