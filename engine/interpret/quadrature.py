"""Integrating a function's slopes from 0 to 1, with more points where they change quickly.

Over any interval, the slopes' integrals should add up to the function's change. That gives the error of
Simpson's rule there, and the interval with the greatest error is halved first.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from beamscope.engine.events import Array

MOST_POINTS = 49
TOLERANCE = 0.05  # Of the function's change, as Sundararajan, Taly and Yan (2017) advise.
_FIRST_INTERVALS = 4
_SMALLEST_CHANGE = 1e-3  # A smaller one is rounding, and an error is measured against this.


@dataclass(frozen=True, eq=False)
class PathPoint:
    value: float
    slopes: Array  # They sum to the derivative of `value`.


@dataclass(frozen=True, eq=False)
class Integral:
    parts: Array  # One for each slope.
    error: float  # How far their sum is from the function's change, as a share of that change.


def integrate(evaluate: Callable[[Sequence[float]], Sequence[PathPoint]]) -> Integral:
    """It stops when the intervals' errors, without cancelling, are within TOLERANCE, or at MOST_POINTS."""
    points: dict[float, PathPoint] = {}
    edges = [index / _FIRST_INTERVALS for index in range(_FIRST_INTERVALS + 1)]
    while True:
        intervals = list(pairwise(edges))
        new = sorted({*edges, *((a + b) / 2 for a, b in intervals)} - points.keys())
        points.update(zip(new, evaluate(new), strict=True))
        parts = np.array([_simpson(points, a, b) for a, b in intervals])  # [intervals, slopes]
        errors = parts.sum(1) - np.diff([points[edge].value for edge in edges])
        change = max(abs(points[1].value - points[0].value), _SMALLEST_CHANGE)
        if len(points) >= MOST_POINTS or np.abs(errors).sum() <= TOLERANCE * change:
            return Integral(parts.sum(0), float(abs(errors.sum()) / change))
        worst = np.argsort(-np.abs(errors))[:2]
        edges = sorted([*edges, *(sum(intervals[index]) / 2 for index in worst)])


def _simpson(points: dict[float, PathPoint], a: float, b: float) -> Array:
    weighted: Array = points[a].slopes + 4 * points[(a + b) / 2].slopes + points[b].slopes
    return weighted * ((b - a) / 6)
