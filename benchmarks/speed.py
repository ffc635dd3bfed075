"""Steps a second, each figure measured straight after the peer that it is held against."""

import itertools
import json
import statistics
import sys
from collections.abc import Iterator

from benchmarks import peers
from benchmarks.processes import output_of, simcraft
from simcraft.tasks import task_class


def bench(*arguments: object, cores: int) -> list[dict[str, float]]:
    results: list[dict[str, float]] = simcraft("bench", "--seconds", 2, *arguments, cores=cores)["results"]
    return results


def _against(ours: float, theirs: peers.Rate) -> str:
    return f"{ours / theirs.steps_a_second:,.2f}x {theirs.label} ({theirs.steps_a_second:,.0f} at batch {theirs.batch})"


def _best(rates: list[peers.Rate]) -> peers.Rate:
    return max(rates, key=lambda rate: rate.steps_a_second)


def beside_xland(*arguments: object) -> tuple[dict[str, float], list[str]]:
    """The machine's speed drifts, so the two take turns and each gives its median. Also gives `gym.make`'s row."""
    rounds = [(_best(peers.measure("xland")), bench(*arguments, cores=1)) for _ in range(3)]
    xland = sorted((theirs for theirs, _ in rounds), key=lambda rate: rate.steps_a_second)[1]
    by_batch = zip(*(rows for _, rows in rounds), strict=True)
    single, *batches = (sorted(rows, key=lambda row: row["steps_per_second"])[1] for rows in by_batch)
    speeds = {row["worlds"]: row["steps_per_second"] for row in batches}
    return single, [
        f"make_vec, one core, {worlds} worlds: {ours:,.0f} = {_against(ours, xland)}" for worlds, ours in speeds.items()
    ]


def speed() -> Iterator[str]:
    for peer in ("xland", "minigrid", "puffer"):
        peers.install(peer)
    single, lines = beside_xland("--worlds", 64, 256, 1024, 4096, 65536, "--threads", 1)
    yield from lines

    minigrid = next(rate for rate in peers.measure("minigrid") if rate.batch == 1 and "symbolic" in rate.label)
    yield f"gym.make: {single['steps_per_second']:,.0f} = {_against(single['steps_per_second'], minigrid)}"

    _, *turns = bench("--worlds", 16384, "--threads", *[1, 2] * 3, cores=2)
    one, two = (statistics.median(row["steps_per_second"] for row in turns[first::2]) for first in (0, 1))
    yield f"make_vec, two threads, 16384 worlds: {two:,.0f} = {two / one:.2f}x one thread ({one:,.0f})"

    for preset in ("10x10", "inferno"):
        _, row = bench("--preset", preset, "--worlds", 1024, cores=1)
        yield f"make_vec, one core, {preset}: {row['steps_per_second']:,.0f}"

    puffer = peers.measure("puffer")
    for minibatch, ours in json.loads(output_of(sys.executable, "-m", "benchmarks.trainer", cores=1)).items():
        theirs = next(rate for rate in puffer if rate.label.endswith(f"mlp128 1 epoch mb{minibatch}"))
        yield f"PPO, one core, minibatch {minibatch}: {ours:,.0f} = {_against(ours, theirs)}"


def task_speeds() -> Iterator[str]:
    peers.install("xland")
    for task in ("lava-corridor", "ghast-tennis"):
        arguments = task, "--worlds", 64, 1024, 4096, "--threads", 1
        single, lines = beside_xland(*arguments)
        yield from (f"{task}: {line}" for line in (*lines, f"gym.make: {single['steps_per_second']:,.0f}"))
        for preset in list(task_class(task).presets)[1:]:
            _, row = bench(task, "--preset", preset, "--worlds", 1024, cores=1)
            yield f"{task}: make_vec, one core, {preset}: {row['steps_per_second']:,.0f}"
    for length in (20, 200, 2000):
        _, row = bench("lava-corridor", "-o", f"length={length}", "--worlds", 256, cores=1)
        yield f"lava-corridor: make_vec, one core, 256 worlds of length {length}: {row['steps_per_second']:,.0f}"


def camera() -> Iterator[str]:
    def best(*options: str) -> float:
        _, *rows = bench("wood-harvest", *options, "--worlds", 16, 64, 256, "--threads", 1, cores=1)
        return max(row["steps_per_second"] for row in rows)

    peers.install("vizdoom")
    for task, observation, worlds in (
        *((task, "state", 1024) for task in ("find-the-goal", "catch-the-mob")),
        *((task, "pixels", 256) for task in ("find-the-goal", "catch-the-mob", "fire-maze")),
    ):
        _, row = bench(task, "-o", f"observation={observation}", "--worlds", worlds, "--threads", 1, cores=1)
        yield f"{task}, one core, {worlds} worlds, from {observation}: {row['steps_per_second']:,.0f}"
    for preset, size in itertools.product(("final", "forest"), ("32x16", "64x64")):
        ours = best("--preset", preset, "-o", f"resolution={size}")
        yield f"{preset}, one core, depth and map at {size}: {ours:,.0f}"
    large = "-o", "camera=rgb", "-o", "resolution=160x120"
    theirs = _best([rate for rate in peers.measure("vizdoom") if rate.label.startswith("vizdoom")])
    single, *_ = bench("wood-harvest", *large, "--worlds", 1, cores=1)
    for name, ours in (("make_vec", best(*large)), ("gym.make", single["steps_per_second"])):
        yield f"{name}, one core, RGB at 160x120: {ours:,.0f} = {_against(ours, theirs)}"
    _, one, two = bench("wood-harvest", "-o", "resolution=64x64", "--worlds", 256, "--threads", 1, 2, cores=2)
    yield f"Two threads at 64x64: {two['steps_per_second'] / one['steps_per_second']:.2f}x one"


def other_peers() -> Iterator[str]:
    """These do other work than a maze of blocks, so their ratios are for scale only."""
    simulators = ("envpool", "craftax", "mbag", "vizdoom")
    for peer in (*simulators, "sb3"):
        peers.install(peer)
    ours = bench("--worlds", 1024, cores=1)[1]["steps_per_second"]
    for peer in simulators:
        yield f"make_vec, one core: {ours:,.0f} = {_against(ours, _best(peers.measure(peer)))}"
    ours = json.loads(output_of(sys.executable, "-m", "benchmarks.trainer", cores=1))["8192"]
    yield f"PPO, one core: {ours:,.0f} = {_against(ours, _best(peers.measure('sb3')))}"
