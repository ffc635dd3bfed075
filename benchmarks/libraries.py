"""Stable-Baselines3's PPO on our adapter, beside the same on MiniGrid and on an environment that costs nothing."""

import json
import runpy
import statistics
import sys
from collections.abc import Iterator
from typing import Any

from benchmarks import peers
from benchmarks.processes import ROOT, output_of

ROUNDS = 3


def _rates(python: object, environments: list[str], worlds: int, settings: dict[str, Any]) -> dict[str, float]:
    command = python, "-m", "benchmarks.sb3", worlds, json.dumps(settings), *environments
    printed = output_of(*command, cores=1, SB3_LOGDIR=str(peers.ENVIRONMENTS))  # or each rollout makes a folder
    return {rate.label: rate.steps_a_second for rate in peers.rates_in(printed)}


def _beside_minigrid(name: str, worlds: int, settings: dict[str, Any], rounds: int) -> str:
    """The machine's speed drifts, so they take turns and each gives its median."""
    turns = [
        _rates(peers.python_of("sb3"), ["minigrid"], worlds, settings)
        | _rates(sys.executable, ["adapter", "free"], worlds, settings)
        for _ in range(rounds)
    ]
    ours, theirs, ceiling = (
        statistics.median(turn[label] for turn in turns) for label in ("adapter", "minigrid", "free")
    )
    return (
        f"SB3's PPO, one core, {name}, batch {worlds}: {ours:,.0f} = {ours / theirs:.2f}x MiniGrid ({theirs:,.0f})"
        f" = {ours / ceiling:.2f}x its ceiling ({ceiling:,.0f})"
    )


def libraries() -> Iterator[str]:
    peers.install("sb3")
    example = runpy.run_path(str(ROOT / "examples/sb3_ppo_trpo.py"))
    yield _beside_minigrid("the example's settings", example["WORLDS"], example["SETTINGS"][example["PPO"]], ROUNDS)
    yield _beside_minigrid("its default settings", 1, {}, 1)
