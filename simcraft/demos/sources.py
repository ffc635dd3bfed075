"""Demonstrations from wherever they lie."""

from pathlib import Path
from typing import Any

from simcraft.demos.episodes import Demonstration, note
from simcraft.demos.reading import find_dataset, read_dataset
from simcraft.demos.recordings import read_recordings
from simcraft.evaluation import MAX_EPISODES, SEED_SPACING
from simcraft.kernels import EVALUATION_SEEDS
from simcraft.tasks.task import Task


def demonstrations(source: str, task: Task[Any]) -> tuple[list[Demonstration], str]:
    """The episodes of a dataset or of Malmo's recordings, fitted to the task, and who made them."""
    if Path(source).exists() and not find_dataset(source):
        episodes, by = read_recordings(Path(source), task), "recording"
    else:
        episodes, by, _, _, unjudged = read_dataset(source, task)
        if unjudged:
            note("%s episodes of %s have no known outcome, and count as no success.", unjudged, source)
    _note_leaks(episodes, source, task)
    return episodes, by


def evaluation_sets(episodes: list[Demonstration]) -> list[int]:
    """For each episode whose level `simcraft eval` could play, the `--seed` with which it would."""
    places = (divmod(each.seed - EVALUATION_SEEDS, SEED_SPACING) for each in episodes if each.seed is not None)
    return [number for number, place in places if number >= 0 and place < MAX_EPISODES]


def _note_leaks(episodes: list[Demonstration], source: str, task: Task[Any]) -> None:
    if task.held_out and (count := sum((each.seed or 0) >= EVALUATION_SEEDS for each in episodes)):
        note("%s episodes of %s are of held-out levels, which are not unseen after learning from them.", count, source)
    elif task.has_unseen_levels and (sets := evaluation_sets(episodes)):
        note(
            "%s episodes of %s are of the levels of `simcraft eval --seed %s`, which are not unseen after learning "
            "from them; score with --seed %s.",
            *(len(sets), source, min(sets), min(set(range(len(sets) + 1)) - set(sets))),
        )
