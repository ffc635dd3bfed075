"""What `simcraft train` learns in a given time, on 2 cores, with its defaults."""

import contextlib
import statistics
import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.processes import SHARED, simcraft
from simcraft import load
from simcraft.batch import Batch
from simcraft.evaluation import Agent, first_seed, level_in, play
from simcraft.tasks import make_task, task_class
from simcraft_sim.blocks import AIR, BY_NAME, CARPET, FIRE

SEEDS = (0, 1, 2)
UNSOLVABLE = SHARED / "missions/vivere-test/10x10/maze11.xml"


def shortest_way(path: Path) -> int:
    """The fewest moves that touch an exit, even through fire."""
    task, level = level_in(path, make_task("fire-maze"))
    batch = Batch(task, 1, levels=level)
    batch.reset(0)
    senses = batch.backend.senses[0]
    maze = senses["grid"].reshape(2, task.options.size + 2, -1)[0]
    start = int(senses["z"]), int(senses["x"])
    moves, frontier = {start: 0}, deque([start])
    while maze[frontier[0]] != BY_NAME["emerald_block"].kind:
        z, x = here = frontier.popleft()
        for cell in {(z - 1, x), (z + 1, x), (z, x - 1), (z, x + 1)} - moves.keys():
            if maze[cell] in (AIR, CARPET, FIRE, BY_NAME["emerald_block"].kind):
                moves[cell] = moves[here] + 1
                frontier.append(cell)
    return moves[frontier[0]]


@contextlib.contextmanager
def trained(preset: str, seconds: int, seed: int, task: str = "fire-maze", *options: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as run:
        budget = "--seconds", seconds, "--seed", seed
        simcraft("train", task, "--preset", preset, *options, *budget, "--device", "cpu", "--out", run, cores=2)
        yield run


def mazes() -> Iterator[str]:
    for preset, budgets in (("7x7", (3, 10)), ("10x10", (15, 60))):
        paths = sorted(set((SHARED / "missions/vivere-test" / preset).glob("*.xml")) - {UNSOLVABLE})
        shortest = statistics.mean(map(shortest_way, paths))

        def scored(*player: str, paths: list[Path] = paths, shortest: float = shortest) -> str:
            score = simcraft("eval", *player, "--missions", *paths)
            return f"{score['success_rate']:.2%} escape, in {score['mean_steps'] / shortest:.3f}x the shortest way"

        yield f"Authors' {preset} (shortest way {shortest:.2f}), expert: {scored('fire-maze', '--agent', 'expert')}"
        for seconds in budgets:
            for seed in SEEDS:
                with trained(preset, seconds, seed) as run:
                    yield f"Authors' {preset} after {seconds} s, seed {seed}: {scored(run)}"


def inferno() -> Iterator[str]:
    with trained("inferno", 600, 0) as run:
        for agent in ("trained", "expert", "blind", "random"):
            score = simcraft("eval", run, "--episodes", 10_000, *([] if agent == "trained" else ["--agent", agent]))
            rates = (f"{score[f'{name}_rate']:.1%} {name}" for name in ("success", "death", "timeout"))
            yield f"inferno, {agent}: {', '.join(rates)}"


def _beside_the_expert(task: str, preset: str, seconds: int, seeds: Sequence[int], *options: str) -> Iterator[str]:
    def scored(*player: str) -> str:
        score = simcraft("eval", *player, "--episodes", 2000)
        return ", ".join(f"{name} {value:.4g}" for name, value in score.items() if name != "episodes")

    name = " ".join((task, preset, *options))
    yield f"{name}, expert: {scored(task, '--agent', 'expert', '--preset', preset, *options)}"
    for seed in seeds:
        with trained(preset, seconds, seed, task, *options) as run:
            yield f"{name} after {seconds} s, seed {seed}: {scored(run)}"


def corridors() -> Iterator[str]:
    for preset, seconds in (("final", 15), ("classic", 15), ("gauntlet", 60), ("smooth", 60)):
        yield from _beside_the_expert("lava-corridor", preset, seconds, SEEDS if seconds < 60 else SEEDS[:1])
    for seconds, rewards in ((15, "finish"), (60, "published")):
        with trained("final", seconds, 0, "lava-corridor", "-o", f"rewards={rewards}") as run:
            yield f"Published return, trained for {seconds} s on {rewards} rewards: {_published_return(load(run))}"
    yield f"Published return, expert: {_published_return('expert')}"


def _published_return(agent: Agent) -> str:
    """A step touches one block or mines one, so its reward tells which."""
    batch = Batch(make_task("lava-corridor", rewards="published"), 1000)
    rewards = np.array([batch.rewards * playing for playing in play(batch, agent, first_seed(0))])
    diamonds = 10 * batch.memories["diamonds"].mean()
    parts = {
        "gold": 10 * (rewards == 10).sum(0).mean() - diamonds,
        "diamonds": diamonds,
        "stone": -(rewards == -1).sum(0).mean(),
        "the finish": 100 * batch.success.mean(),
    }
    return f"{rewards.sum(0).mean():.0f}: " + ", ".join(f"{name} {value:+.0f}" for name, value in parts.items())


def ghasts() -> Iterator[str]:
    for preset, seconds in (("final", 30), ("classic", 30), ("moving", 60), ("doubles", 60)):
        yield from _beside_the_expert("ghast-tennis", preset, seconds, SEEDS if seconds < 60 else SEEDS[:1])
    yield from _beside_the_expert("ghast-tennis", "final", 30, SEEDS[:1], "-o", "actions=continuous")


def harvests() -> Iterator[str]:
    for preset in task_class("wood-harvest").presets:
        seconds = int(make_task("wood-harvest", preset).training_seconds)
        yield from _beside_the_expert("wood-harvest", preset, seconds, SEEDS[:1])


def goals() -> Iterator[str]:
    yield from _beside_the_expert("find-the-goal", "classic", 3, SEEDS)
    yield from _beside_the_expert("find-the-goal", "classic", 60, SEEDS, "-o", "observation=pixels")


def mobs() -> Iterator[str]:
    yield from _beside_the_expert("catch-the-mob", "pen", 15, SEEDS)
