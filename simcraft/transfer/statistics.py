"""Means, and differences between two agents or two back ends on the same levels, with 95% intervals."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from simcraft.evaluation import figures_in

UPPER = 0.975
DEVIATIONS = float(special.ndtri(UPPER))

Values = NDArray[np.float64]


def student(samples: Values, weights: Values | None = None) -> dict[str, Any]:
    """The mean along the first axis, with Student's interval. One sample has none."""
    mean, count = np.average(samples, 0, weights), _count(samples, weights)
    if len(samples) < 2:
        return {"mean": mean.tolist(), "low": None, "high": None}
    variance = np.average((samples - mean) ** 2, 0, weights) / (count - 1)
    margin = special.stdtrit(max(count - 1, 1), UPPER) * np.sqrt(variance)
    return {"mean": mean.tolist(), "low": (mean - margin).tolist(), "high": (mean + margin).tolist()}


def wilson(successes: Values, weights: Values | None = None) -> dict[str, Any]:
    """A rate, with Wilson's interval, which stays open when all succeed."""
    mean, extra = float(np.average(successes, 0, weights)), DEVIATIONS**2 / _count(successes, weights)
    centre, margin = mean + extra / 2, math.sqrt(extra * max(mean * (1 - mean), 0) + extra**2 / 4)
    return within({"mean": mean, "low": (centre - margin) / (1 + extra), "high": (centre + margin) / (1 + extra)}, 0, 1)


def bonett_price(changes: Values, weights: Values | None = None) -> dict[str, Any]:
    """The mean of changes in success, from -1 to 1, with an interval that stays open when there are none."""
    pairs = _count(changes, weights)
    gained, lost = (float(np.average(part.clip(0), 0, weights)) for part in (changes, -changes))
    up, down = (gained * pairs + 1) / (pairs + 2), (lost * pairs + 1) / (pairs + 2)
    margin = DEVIATIONS * math.sqrt((up + down - (up - down) ** 2) / (pairs + 2))
    mean = float(np.average(changes, 0, weights))
    return within({"mean": mean, "low": up - down - margin, "high": up - down + margin}, -1, 1)


def _count(samples: Values, weights: Values | None) -> float:
    """How many samples of equal weight these are worth."""
    return len(samples) if weights is None else float(weights.sum() ** 2 / (weights**2).sum())


def within(interval: dict[str, Any], least: float, most: float) -> dict[str, Any]:
    return {key: None if end is None else np.clip(end, least, most).tolist() for key, end in interval.items()}


def paired_rates(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> dict[str, Any]:
    """Second minus first."""
    return bonett_price(second.astype(float) - first)


def paired_means(first: Values, second: Values) -> dict[str, Any]:
    """Second minus first."""
    return student(second - first)


def differences(first: NDArray[np.void], second: NDArray[np.void]) -> dict[str, Any]:
    """In success, the return and each of the task's figures. `share` is the difference over the first's mean."""
    result = {"success_rate": paired_rates(first["success"], second["success"])}
    for name in ("return", *(name for name in figures_in(first) if name in figures_in(second))):
        difference, size = paired_means(first[name], second[name]), abs(float(first[name].mean()))
        result[f"mean_{name}"] = difference | {"share": difference["mean"] / size if size else None}
    return result


def is_better(difference: dict[str, Any]) -> bool:
    """Whether success has surely risen, or the return has and success has not fallen."""
    success, total = difference["success_rate"], difference["mean_return"]
    return bool(success["low"] > 0 or (success["mean"] >= 0 and (total["low"] or 0) > 0))
