"""Demonstrations from wherever they lie."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from simcraft.demos.episodes import Demonstration, note
from simcraft.demos.reading import find_dataset, read_dataset
from simcraft.demos.recordings import read_recordings
from simcraft.evaluation import MAX_EPISODES, SEED_SPACING
from simcraft.kernels import EVALUATION_SEEDS
from simcraft.tasks.task import Task
from simcraft_sim.errors import InputError


def demonstrations(source: str, task: Task[Any]) -> tuple[list[Demonstration], str]:
    """The episodes of a dataset or of Malmo's recordings, fitted to the task, and who made them."""
    if Path(source).exists() and not find_dataset(source):
        episodes, by = read_recordings(Path(source), task), "recording"
    else:
        episodes, by, _, _, unjudged = read_dataset(source, task)
        if unjudged:
            note("%s episodes of %s have no known outcome, and count as no success.", unjudged, source)
    if task.held_out:  # there are no other levels to score on
        kept = [each for each in episodes if (each.seed or 0) < EVALUATION_SEEDS]
        if not kept:
            raise InputError(f"all episodes of {source} are of held-out levels, which are kept for evaluation")
        if len(kept) < len(episodes):
            note("%s episodes of %s are of held-out levels, and are left out.", len(episodes) - len(kept), source)
        episodes = kept
    return episodes, by


def unseen_from(episodes: Iterable[Demonstration]) -> int:
    """The `--seed` of `simcraft eval` from which on it plays none of their levels, as it would a transfer's."""
    places = (divmod(each.seed - EVALUATION_SEEDS, SEED_SPACING) for each in episodes if each.seed is not None)
    return max((number + 1 for number, place in places if number >= 0 and place < MAX_EPISODES), default=0)
