"""The other learners, and the aids to learning, beside PPO. All is on 2 cores, and scored on unseen levels."""

import copy
import functools
import json
import os
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.learning import SEEDS
from benchmarks.processes import output_of, simcraft
from simcraft.tasks import CATALOGUE, make_task

WAYS = {
    "ppo": (),
    "ppo --curriculum": ("--curriculum",),
    "ppo --demos expert": ("--demos", "expert"),
    "dqn": ("--algo", "dqn"),
    "evolve": ("--algo", "evolve"),
}
CLIMBS = ((("-o", "size=21"), 20, SEEDS), (("--preset", "inferno"), 60, SEEDS[:1]))
SHARES = 0.75, 0.9


def scored(task: str, seconds: float, *flags: object, seed: int = 0) -> str:
    with tempfile.TemporaryDirectory() as run:
        budget = "--seconds", seconds, "--seed", seed, "--device", "cpu", "--out", run
        score = trained = simcraft("train", task, *flags, *budget, cores=2)
        if trained["episodes"] < 1000:
            score = simcraft("eval", run)
    figures = ", ".join(f"{name} {value:.4g}" for name, value in score.items() if name.startswith(("success", "mean")))
    return f"{task} {' '.join(map(str, flags))} after {seconds} s, seed {seed}: {trained['steps']:,} steps, {figures}"


def dqn() -> Iterator[str]:
    for task in ("fire-maze", "find-the-goal"):
        yield from (scored(task, seconds, *WAYS["dqn"], seed=seed) for seconds in (15, 60) for seed in SEEDS)


def evolution() -> Iterator[str]:
    yield from (scored("ghast-tennis", 180, *WAYS["evolve"], seed=seed) for seed in SEEDS)


def demonstrations() -> Iterator[str]:
    yield scored("wood-harvest", 600)
    yield scored("wood-harvest", 300, "--demos", "expert")


def learners() -> Iterator[str]:
    for name in CATALOGUE:
        task = make_task(name)
        for flags in WAYS.values():
            if task.easier() or "--curriculum" not in flags:
                yield scored(name, 60 if task.channels else 10, *flags)


def curriculum() -> Iterator[str]:
    for options, seconds, seeds in CLIMBS:
        for seed in seeds:
            for flags in (WAYS["ppo"], WAYS["ppo --curriculum"]):
                words = "fire-maze", *options, *flags, "--seconds", seconds, "--seed", seed, "--device", "cpu"
                printed = output_of(sys.executable, "-m", "benchmarks.learners", *words, cores=2)
                yield f"{' '.join(map(str, words))}: {printed.splitlines()[-1]}"


def climb(words: list[str]) -> str:
    """Trains, keeping the policy of each point, and then finds the first with each share of the expert's escapes."""
    from simcraft.cli import main
    from simcraft.evaluation import evaluate
    from simcraft.learn.policy import Policy
    from simcraft.learn.runs import RunFolder
    from simcraft.learn.training import Training

    kept, advance = [], Training._advance

    def advance_and_keep(training: Training, *given: Any) -> Any:
        point = advance(training, *given)
        kept.append((training.seconds, Policy(copy.deepcopy(training.learner.network))))
        return point

    Training._advance = advance_and_keep
    with tempfile.TemporaryDirectory() as path:
        main(["train", *words, "--out", path])
        run = RunFolder(Path(path)).read()
    expert, last = (run.scores[name]["success_rate"] for name in ("expert", "trained"))
    task, score = run.make_task(), functools.cache(lambda policy: evaluate(task, policy)["success_rate"])
    firsts = (next((f"{at:.1f} s" for at, policy in kept if score(policy) >= share * expert), "-") for share in SHARES)
    times = ", ".join(f"{share:.0%} after {first}" for share, first in zip(SHARES, firsts, strict=True))
    return f"of the expert's {expert:.1%}, {times}; it ends at {last:.1%}"


def ranks() -> Iterator[str]:
    """Each rank is held to its own core, and they meet on loopback."""
    cores = sorted(os.sched_getaffinity(0))[-2:]
    pinned = f'cores=({" ".join(map(str, cores))}); exec taskset -c ${{cores[$LOCAL_RANK]}} "$@"'

    def train(task: str, count: int) -> Any:
        with tempfile.TemporaryDirectory() as run:
            launcher = sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", count, "--no-python"
            words = "-m", "simcraft", "train", task, "--seconds", 8, "--device", "cpu", "--out", run, "--json"
            command = *launcher, "--master-addr", "127.0.0.1", "bash", "-c", pinned, "-", sys.executable, *words
            return json.loads(output_of(*command, GLOO_SOCKET_IFNAME="lo", OMP_NUM_THREADS="1"))

    for task in ("fire-maze", "wood-harvest"):
        rounds = [(train(task, 1), train(task, 2)) for _ in range(3)]
        one, two = ([each["steps"] / each["seconds"] for each in side] for side in zip(*rounds, strict=True))
        ratio = statistics.median(pair / alone for alone, pair in zip(one, two, strict=True))
        weights = "equal" if all(len(set(pair["fingerprints"])) == 1 for _, pair in rounds) else "UNEQUAL"
        speeds = f"{statistics.median(two):,.0f} steps a second against {statistics.median(one):,.0f}"
        yield f"{task}, two ranks: {ratio:.2f}x one, {speeds}, with {weights} weights"


if __name__ == "__main__":
    print(climb(sys.argv[1:]))
