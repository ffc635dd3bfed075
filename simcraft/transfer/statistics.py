"""Differences between two agents or two back ends on the same levels, with 95% intervals."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from simcraft.evaluation import figures_in

UPPER = 0.975


def paired_rates(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> dict[str, Any]:
    """Second minus first. Bonett and Price's interval, which stays open when no pair differs."""
    pairs, gained, lost = len(first), int((second & ~first).sum()), int((first & ~second).sum())
    up, down = (gained + 1) / (pairs + 2), (lost + 1) / (pairs + 2)
    margin = float(special.ndtri(UPPER)) * math.sqrt((up + down - (up - down) ** 2) / (pairs + 2))
    return {"mean": (gained - lost) / pairs, "low": max(up - down - margin, -1.0), "high": min(up - down + margin, 1.0)}


def paired_means(first: NDArray[np.float64], second: NDArray[np.float64]) -> dict[str, Any]:
    """Second minus first, with Student's interval. One pair has none."""
    differences = second - first
    mean, pairs = float(differences.mean()), len(differences)
    if pairs < 2:
        return {"mean": mean, "low": None, "high": None}
    margin = float(special.stdtrit(pairs - 1, UPPER) * differences.std(ddof=1)) / math.sqrt(pairs)
    return {"mean": mean, "low": mean - margin, "high": mean + margin}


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
