"""The numbers behind the plots, each with the segments that it stands for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from beamscope.engine.evaluation.records import VERDICTS
from beamscope.engine.evaluation.sheet import Outputs
from beamscope.engine.events import Array

Selection = dict[int, list[int]]  # Segments by system.


@dataclass(frozen=True)
class Cloud:
    """One system's outputs that have both a confidence and a score."""

    segments: Array
    confidence: Array
    quality: Array

    @classmethod
    def of(cls, outputs: Outputs, metric: str) -> "Cloud":
        confidence, quality = outputs.numbers["confidence"], outputs.numbers[metric]
        segments = np.flatnonzero(np.isfinite(confidence) & np.isfinite(quality))
        return cls(segments, confidence[segments], quality[segments])

    def within(self, left: float, right: float, low: float, high: float) -> Array:
        x, y = self.confidence, self.quality
        inside: Array = self.segments[(x >= left) & (x <= right) & (y >= low) & (y <= high)]
        return inside


def pearson(x: Array, y: Array) -> float | None:
    """None where it is not defined."""
    if len(x) < 2 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return None
    return float(np.corrcoef(x, y)[0, 1])


def by_verdict(outputs: Outputs) -> list[Array]:
    """The segments with each of the VERDICTS."""
    return [np.flatnonzero(outputs.verdicts == verdict) for verdict in VERDICTS]


def selection(systems: Sequence[Outputs], segments: Sequence[Array]) -> Selection:
    return {each.system.id: own.tolist() for each, own in zip(systems, segments, strict=True)}


def ticks(low: float, high: float, most: int = 5) -> list[float]:
    """Round numbers that enclose a range."""
    if high - low < 1e-9:
        low, high = low - 0.5, high + 0.5
    power = 10.0 ** np.floor(np.log10((high - low) / most))
    step = next(size * power for size in (1, 2, 5, 10, 20) if size * power * most >= high - low)
    # A perfect BLEU is 100.00000000000004, and needs no further tick.
    first, last = np.floor(round(low / step, 12)), np.ceil(round(high / step, 12))
    return [float(n * step) for n in range(int(first), int(last) + 1)]
