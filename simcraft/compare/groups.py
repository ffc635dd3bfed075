"""One task's groups of runs, summed up: their labels, final scores and curves."""

import dataclasses
from pathlib import Path
from typing import Any

import numpy as np

from simcraft.compare.curves import lines_of, over_seeds
from simcraft.compare.finding import in_natural_order
from simcraft.compare.labels import (
    Trait,
    Traits,
    game_traits,
    has_unseen_levels,
    option_traits,
    shared,
    shortened,
    telling,
    telling_settings,
    told_apart,
    traits_of,
)
from simcraft.compare.trials import Trial, samples_in
from simcraft.games import STAND_IN

YARDSTICKS = ("expert", "random")


def labelled(groups: list[list[Trial]]) -> tuple[list[str], list[str]]:
    """Each group's label, and what they all share."""
    firsts = [group[0] for group in groups]
    options = [option_traits(trial.run.task, trial.run.options) for trial in firsts]
    methods, settings = [_method_traits(group) for group in groups], [_setting_traits(trial) for trial in firsts]
    games = [game_traits(trial.game) for trial in firsts]
    # These choose the settings' defaults, so only where they are alike is another setting the user's own choice.
    kinds = [(trial.run.algo, trial.run.options, trial.run.is_fine_tuned) for trial in firsts]
    labels = []
    for option, method, game, setting, kind in zip(options, methods, games, settings, kinds, strict=True):
        peers = [other for other, its_kind in zip(settings, kinds, strict=True) if its_kind == kind]
        words = telling(option, options) + telling(method, methods) + telling(game, list(filter(None, games)))
        labels.append(list(filter(None, words + telling_settings(setting, peers))))
    common = shared(options) + shared(methods)
    if len({trial.run.algo for trial in firsts}) > 1 or not all(labels):
        labels = [[trial.run.algo, *words] for trial, words in zip(firsts, labels, strict=True)]
    else:
        common.insert(0, firsts[0].run.algo)
    return told_apart([", ".join(words) for words in labels], lambda number: firsts[number].path), common


def _method_traits(group: list[Trial]) -> Traits:
    run = group[0].run
    parents = shortened("+".join(dict.fromkeys(Path(trial.run.parent or "").name for trial in group)))
    if run.played_in == "simulator":
        start = f"from {parents}" if run.parent else ""
    else:
        start = f"pretrained ({parents})" if run.parent else "from scratch"
    words = {
        "start": start,
        "curriculum": "curriculum" * run.curriculum,
        "demos": f"demos={shortened('+'.join(Path(source).name for source in run.demos))}" * bool(run.demos),
        "ranks": f"{run.ranks} ranks" * (run.ranks > 1),
    }
    return {name: Trait(text, not text) for name, text in words.items()}


def _setting_traits(trial: Trial) -> Traits:
    run = trial.run
    budget = f"{run.seconds:g} s" if run.seconds else f"{run.steps:,} steps"
    return {"budget": Trait(budget)} | traits_of({"imitation": run.imitation, **dataclasses.asdict(run.settings)}, {})


def summed_up(groups: list[list[Trial]], labels: list[str], notes: list[str]) -> dict[str, Any]:
    summaries = [_summary(group, label, notes) for group, label in zip(groups, labels, strict=True)]
    runs = [trial.run for group in groups for trial in group]
    # Their scores hang on the options, and are simulated.
    alike = all(run.options == runs[0].options and run.played_in == "simulator" for run in runs)
    return {
        "groups": sorted(summaries, key=lambda summary: in_natural_order(summary["label"])),
        "yardsticks": {name: run.scores[name] for run in runs for name in YARDSTICKS if alike and name in run.scores},
    }


def _summary(group: list[Trial], label: str, notes: list[str]) -> dict[str, Any]:
    run, samples = group[0].run, samples_in(group)
    tuned, spent = run.is_fine_tuned, [each.spent for each in group if each.spent]
    seconds, steps = np.mean(spent, 0).tolist() if spent else (None, None)
    if not run.scores:
        notes.append(f"{_paths(group)}: unfinished, so there are no final scores; go on with --resume.")
    if len(samples) < len(group):
        notes.append(f"{_paths(group)}: those with one parent are averaged, and count as one seed.")
    return {
        "label": label,
        "runs": [str(trial.path) for trial in group],
        "seeds": len(samples),
        **{name: getattr(run, name) for name in ("algo", "curriculum", "demos", "demonstrators", "imitation", "ranks")},
        "options": {name: value for name, value in run.options.items() if name != "xml"},
        "settings": dataclasses.asdict(run.settings),
        "budget": {"seconds": run.seconds, "steps": run.steps},
        "played_in": run.played_in,
        "stand_in": run.played_in == STAND_IN,
        "finished": group[0].finished,
        "seconds": seconds,
        "steps": steps,
        "unseen": has_unseen_levels(run.options),
        "scored_in": (run.played_in if tuned else "simulator") if run.scores else None,
        "before": _scores(samples, "before"),
        "final": _scores(samples, "after" if tuned else "trained"),
        "curves": _curves(samples, notes),
    }


def _scores(samples: list[list[Trial]], name: str) -> dict[str, Any] | None:
    scores = [[trial.run.scores.get(name, {}) for trial in sample] for sample in samples]
    keys = [key for key in scores[0][0] if key != "episodes" and all(key in run for runs in scores for run in runs)]
    return {key: over_seeds(key, [[run[key] for run in runs] for runs in scores]) for key in keys} or None


def _curves(samples: list[list[Trial]], notes: list[str]) -> dict[str, Any]:
    trials = [trial for sample in samples for trial in sample]
    own = {trial.path: [point for point in trial.points if not point.stages_left] for trial in trials}
    if empty := [trial for trial in trials if trial.spent and not trial.points]:
        notes.append(f"{_paths(empty)}: no curve, since no episode ended in training.")
    if stuck := [trial for trial in trials if trial.points and not own[trial.path]]:
        notes.append(f"{_paths(stuck)}: no curve, since training never got past its easier stages or its imitation.")
    if late := [trial for trial in trials if 0 < len(own[trial.path]) < len(trial.points)]:
        notes.append(f"{_paths(late)}: the curve starts after any easier stages and imitation, and counts their cost.")
    # A run that never got there stays among them, since a mean of the others would flatter the group.
    curves = list(filter(None, ([own[trial.path] for trial in sample if trial.spent] for sample in samples)))
    lines = {by: lines_of(curves, by) if curves else [] for by in ("steps", "seconds")}
    if len(curves) > 1 and any(line["seeds"] == 1 for each in lines.values() for line in each):
        notes.append(f"{_paths(trials)}: where their curves share no stretch, each is drawn by itself.")
    return lines


def _paths(trials: list[Trial]) -> str:
    first, *others = (str(trial.path) for trial in trials)
    return first + (f" and {others[0]}" if len(others) == 1 else f" and {len(others)} more" * bool(others))
