"""Reading runs without their tasks, and gathering those that differ only in their seeds."""

import contextlib
import dataclasses
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from simcraft.compare.labels import digest
from simcraft.files import damaged
from simcraft.learn.curve import Point
from simcraft.learn.runs import Run, RunFolder
from simcraft.transfer.ledger import Ledger
from simcraft_sim.errors import InputError

SCORES = ("success_rate", "mean_return")
INCIDENTAL = ("format", "seed", "parent", "versions", "scores")


@dataclass(frozen=True)
class Trial:
    """A run, as it is compared."""

    path: Path
    run: Run
    recipe: str
    """The same for runs that differ only in their seeds, or in their parents'."""
    seeds: tuple[int, ...]
    """Its first ancestor's, and so on to its own."""
    game: dict[str, Any]
    """What is known of the game that it was tuned in."""
    points: list[Point]
    spent: tuple[float, int] | None

    @property
    def finished(self) -> bool:
        return bool(self.run.scores)


def read_run(path: Path) -> Run:
    description, run = RunFolder(path).description, RunFolder(path).described()
    if run.scores and not run.scores.keys() >= ({"before", "after"} if run.is_fine_tuned else {"trained"}):
        raise damaged(description, "it lacks its final scores")
    for scores in run.scores.values():
        if not (scores.keys() >= set(SCORES) and np.isfinite(list(scores.values())).all()):
            raise damaged(description, "a score is missing or not finite")
    return run


def read_trials(paths: Iterable[Path], notes: list[str]) -> list[Trial]:
    trials = []
    for path in paths:
        try:
            trials.append(_trial_in(path, notes))
        except InputError as error:
            notes.append(f"Left out {path}: {error}.")
    return trials


def _trial_in(path: Path, notes: list[str]) -> Trial:
    run, folder = read_run(path), RunFolder(path)
    if run.played_in == "unknown" or not (run.scores or folder.checkpoint.exists()):
        raise InputError("it is unfinished, and has saved nothing yet")
    try:
        points, spent = _progress_in(folder)
    except InputError as error:
        if not run.scores:
            raise
        points, spent = [], None
        notes.append(f"Only the final scores of {path} count: {error}.")
    game = _game_of(path / "before")
    recipe, seeds = _lineage(path.resolve(), run, ())
    return Trial(path, run, digest([recipe, game]), seeds, game, points, spent)


def _progress_in(folder: RunFolder) -> tuple[list[Point], tuple[float, int]]:
    if not folder.checkpoint.exists():
        raise InputError(f"it has no {folder.checkpoint.name}")
    points, spent = folder.points(), folder.spent()
    if not (np.isfinite(points).all() and np.isfinite(spent).all()):
        raise damaged(folder.checkpoint, "its curve is not finite")
    return points, spent


def _game_of(scoring: Path) -> dict[str, Any]:
    with contextlib.suppress(InputError):
        return game_of(Ledger(scoring, {}, resume=True))
    return {}


def game_of(ledger: Ledger) -> dict[str, Any]:
    """`played_in` tells stand-ins with different profiles apart."""
    played_in = sorted({pair.played_in for pair in ledger.pairs.values()})
    return {"played_in": played_in, **{name: ledger.plan.get(name) for name in ("ms_per_tick", "stand_in_profile")}}


def _lineage(path: Path, run: Run, children: tuple[Path, ...]) -> tuple[str, tuple[int, ...]]:
    """A parent that is gone is known only by its path."""
    ancestors, seeds = run.parent, tuple[int, ...]()
    if run.parent:
        # The path is from wherever the command was given, which is most often a folder above the run.
        places = ((folder / run.parent).resolve() for folder in (*path.parents, Path.cwd()))
        parent = next((place for place in places if RunFolder(place).description.exists()), None)
        if parent and parent not in (path, *children):
            with contextlib.suppress(InputError):
                ancestors, seeds = _lineage(parent, read_run(parent), (path, *children))
    own = {name: value for name, value in vars(run).items() if name not in INCIDENTAL}
    return digest([own | {"settings": dataclasses.asdict(run.settings)}, ancestors]), (*seeds, run.seed)


def grouped(trials: Iterable[Trial], notes: list[str]) -> list[list[Trial]]:
    alike = defaultdict(list)
    for trial in trials:
        alike[trial.recipe].append(trial)
    return [_counted(group, notes) for group in alike.values()]


def _counted(group: list[Trial], notes: list[str]) -> list[Trial]:
    """One run for each seed. An unfinished one would cut the others' curve short, so it counts only among its like."""
    kept: dict[tuple[int, ...], Trial] = {}
    any_finished = any(trial.finished for trial in group)
    for trial in sorted(group, key=lambda trial: (not trial.finished, -(trial.spent or (0, 0))[1])):
        if trial.seeds in kept:
            twin = kept[trial.seeds].path
            notes.append(f"Left out {trial.path}: it has the seed of {twin}, so it is no second sample; vary --seed.")
        elif any_finished and not trial.finished:
            notes.append(f"Left out {trial.path}: it is unfinished, and other seeds are not; go on with --resume.")
        else:
            kept[trial.seeds] = trial
    return [kept[seeds] for seeds in sorted(kept)]


def samples_in(group: list[Trial]) -> list[list[Trial]]:
    """What is independent: each run, unless there are several parents, whose children then count together."""
    generations = zip(*(trial.seeds for trial in group), strict=True)
    seeds = next((seeds for seeds in generations if len(set(seeds)) > 1), (0,) * len(group))
    return [[trial for trial, own in zip(group, seeds, strict=True) if own == seed] for seed in sorted(set(seeds))]
