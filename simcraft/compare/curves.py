"""The mean of several seeds' learning curves, whose points fall at different times."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simcraft.compare.trials import SCORES
from simcraft.learn.curve import Point
from simcraft.transfer.statistics import Values, student, within

MOST_POINTS = 200

Curve = Sequence[Point]


def over_seeds(score: str, samples: Sequence[Sequence[Any]]) -> dict[str, Any]:
    """A sample holds the values, or rows of them, of runs that are not independent."""
    interval = student(np.array([np.mean(sample, 0) for sample in samples]))
    return within(interval, 0, 1) if score.endswith("_rate") else interval


def lines_of(samples: Sequence[Sequence[Curve]], by: str) -> list[dict[str, Any]]:
    """The mean, over the stretch that every curve covers. If there is none, each curve by itself."""
    curves = [curve for sample in samples for curve in sample]
    places = [_column(curve, by) for curve in curves]
    if all(curves) and (first := max(each[0] for each in places)) <= (last := min(each[-1] for each in places)):
        at = np.unique(np.concatenate(places).clip(first, last))
        at = at[np.linspace(0, len(at) - 1, min(len(at), MOST_POINTS)).round().astype(int)]
        line = {"seeds": len(samples), "at": at.tolist()}
        for score in SCORES:
            rows = [[np.interp(at, _column(each, by), _column(each, score)) for each in sample] for sample in samples]
            line[score] = over_seeds(score, rows)
        return [line]
    return [line for curve in curves if curve for line in lines_of([[curve]], by)]


def _column(curve: Curve, name: str) -> Values:
    return np.array([getattr(point, name) for point in curve], float)
