"""Transfers pooled over levels and policies."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcraft.checked import checked
from simcraft.compare.finding import TRANSFER, in_natural_order
from simcraft.compare.labels import digest, game_traits, has_unseen_levels, option_traits, shared, telling, told_apart
from simcraft.compare.trials import game_of
from simcraft.evaluation import figures_in
from simcraft.files import damaged
from simcraft.transfer.ledger import SIDES, Ledger, scores_of
from simcraft.transfer.statistics import Values, bonett_price, student, wilson, within
from simcraft_sim.errors import InputError

Interval = Callable[[Values, Values], dict[str, Any]]


@dataclass(frozen=True)
class Plan:
    task: str
    options: dict[str, Any]
    policy: str | None
    """Its fingerprint, which only a run's has."""


@dataclass(frozen=True)
class Report:
    """A transfer, as it is pooled."""

    path: Path
    plan: Plan
    game: dict[str, Any]
    stand_in: bool
    policy: str
    levels: list[int]
    scores: dict[str, NDArray[np.void]]
    """For each side."""


def read_reports(paths: Iterable[Path], notes: list[str]) -> list[Report]:
    reports = []
    for path in paths:
        try:
            reports.append(_report_in(path, notes))
        except InputError as error:
            notes.append(f"Left out {path}: {error}.")
    return reports


def _report_in(path: Path, notes: list[str]) -> Report:
    ledger = Ledger(path, {}, resume=True)
    try:
        plan = checked(Plan, {name: ledger.plan.get(name) for name in ("task", "options", "policy")}, "field")
    except InputError as error:
        raise damaged(path / TRANSFER, error) from None
    pairs, game = ledger.first(planned := ledger.episodes or 0), game_of(ledger)
    if not pairs:
        raise InputError("it is unfinished, and has no episode yet")
    if len(game["played_in"]) > 1:
        raise damaged(path, "its episodes are of different games")
    levels, scores = [pair.seed for pair in pairs], {side: scores_of(pairs, side) for side in SIDES}
    if not all(np.isfinite(each[name]).all() for each in scores.values() for name in ("return", *figures_in(each))):
        raise damaged(path, "a score is not finite")
    if len(pairs) < planned:
        notes.append(f"{path}: unfinished, so only {len(pairs):,} of its {planned:,} levels count.")
    # Other policies are known only by what they did.
    policy = plan.policy or digest([levels, [pair.simulator.actions for pair in pairs]])
    return Report(path, plan, game, pairs[0].stand_in, policy, levels, scores)


def pooled(reports: list[Report], owners: Mapping[Path, str]) -> tuple[dict[str, Any], list[str]]:
    """One task's transfers, and what they all share. `owners` has the label of each run's group, by its folder."""
    alike = defaultdict(list)
    for report in reports:
        alike[digest([report.plan.options, report.game])].append(report)
    pools = list(alike.values())
    traits = [option_traits(first.plan.task, first.plan.options) | game_traits(first.game) for first, *_ in pools]
    labels = [", ".join(telling(own, traits)) or ("defaults" if len(pools) > 1 else "all") for own in traits]
    labels = told_apart(labels, lambda number: pools[number][0].game["played_in"][0])
    labels = told_apart(labels, lambda number: pools[number][0].path)
    summaries = [
        {"label": label, **_about(pool[0]), **_summary(pool), "parts": _parts(pool, owners)}
        for label, pool in zip(labels, pools, strict=True)
    ]
    return {"pools": sorted(summaries, key=lambda summary: in_natural_order(summary["label"]))}, shared(traits)


def _about(report: Report) -> dict[str, Any]:
    options = {name: value for name, value in report.plan.options.items() if name != "xml"}
    game = report.game | {"played_in": report.game["played_in"][0], "stand_in": report.stand_in}
    return {"options": options, "unseen": has_unseen_levels(report.plan.options), **game}


def _parts(pool: list[Report], owners: Mapping[Path, str]) -> list[dict[str, Any]]:
    """The pool by where its policies came from, if that is not all one."""
    homes = [(report, owners.get(report.path.resolve().parent)) for report in pool]
    known = {report.policy: label for report, label in homes if label and report.plan.policy}
    parts = defaultdict(list)
    for report in pool:
        parts[known.get(report.policy, "other runs" if report.plan.policy else "not from runs")].append(report)
    labels = sorted(parts, key=in_natural_order) if len(parts) > 1 else []
    return [{"label": label, "stand_in": pool[0].stand_in, **_summary(parts[label])} for label in labels]


def _summary(pool: list[Report]) -> dict[str, Any]:
    policies = np.repeat([report.policy for report in pool], [len(report.levels) for report in pool])
    design = Design(policies, np.array([level for report in pool for level in report.levels], object))
    figures = [figures_in(scores) for report in pool for scores in report.scores.values()]
    result: dict[str, Any] = {"simulator": {}, "game": {}, "difference": {}}
    for name in ("success", "return", *(name for name in figures[0] if all(name in each for each in figures))):
        simulator, game = (np.concatenate([each.scores[side][name] for each in pool]).astype(float) for side in SIDES)
        for key, values in zip(result, (simulator, game, game - simulator), strict=True):
            if name != "success":
                result[key][f"mean_{name}"] = design.interval(values, student)
            elif key == "difference":
                result[key]["success_rate"] = within(design.interval(values, bonett_price), -1, 1)
            else:
                result[key]["success_rate"] = within(design.interval(values, wilson), 0, 1)
    counts = {"policies": design.policies, "levels": design.levels}
    return {"transfers": [str(report.path) for report in pool], **counts, **result}


class Design:
    """Who played which level in each episode. Each policy weighs the same, and so does each of its levels."""

    def __init__(self, policies: NDArray[Any], levels: NDArray[Any]) -> None:
        self._policy, self._level = (np.unique(each, return_inverse=True)[1] for each in (policies, levels))
        self.policies, self.levels = int(self._policy.max()) + 1, int(self._level.max()) + 1
        cell = np.unique(self._policy * self.levels + self._level, return_inverse=True)[1]
        shares = 1 / np.bincount(cell)[cell]
        self._weights = shares / _sums(self._policy, shares)[self._policy]

    def interval(self, values: Values, over_levels: Interval) -> dict[str, Any]:
        """Both the levels and the policies are samples, so their margins add as squares."""
        weighted, weights = self._weights * values, _sums(self._level, self._weights)
        interval = over_levels(_sums(self._level, weighted) / weights, weights)
        if self.policies == 1 or interval["low"] is None:
            return interval
        mean, margin = interval["mean"], student(_sums(self._policy, weighted))["high"] - interval["mean"]
        below, above = np.hypot([mean - interval["low"], interval["high"] - mean], margin).tolist()
        return {"mean": mean, "low": mean - below, "high": mean + above}


def _sums(bins: NDArray[np.intp], values: Values) -> Values:
    return np.bincount(bins, values).astype(float)
