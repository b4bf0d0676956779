"""Where systems go wrong: their scores by sentence length, and their words by frequency.

Both follow compare-mt (Neubig et al., 2019), which scores each length as a corpus where we take the mean of
its sentences, and counts words in the training data where we look them up.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import metadata

import numpy as np

from beamscope.engine import languages
from beamscope.engine.evaluation.measures import TITLES
from beamscope.engine.evaluation.sheet import Outputs
from beamscope.engine.evaluation.tables import MetricTable, figure
from beamscope.engine.evaluation.word_counts import WordCounts, WordTotals
from beamscope.engine.events import Array

_MOST_LENGTHS = 6
_PER_MILLION = {"<1": 0, "1–10": 1, "10–100": 10, "100–1,000": 100, "1,000+": 1000}  # With where each begins.
_IN_REFERENCES = {"0–1": 0, "2–4": 2, "5–19": 5, "20–99": 20, "100+": 100}


@dataclass(frozen=True)
class Bin:
    """Each list has an item for each system."""

    label: str
    values: list[float]  # NaN where the bin is empty.
    sizes: list[int]  # The segments, or the words of the references, that a value rests on.
    segments: Callable[[], list[Array]]  # Finds those with a score, or whose output lacks a word of the bin.


@dataclass(frozen=True)
class Breakdown:
    axis: str  # What the bins' labels are.
    metric: str  # A key of TITLES, or "words".
    measure: str  # What the values are.
    counted: str  # What the sizes are.
    method: str
    systems: list[str]
    bins: list[Bin]

    def table(self) -> MetricTable:
        rows = [[self.axis, self.counted.capitalize(), *self.systems]]
        for each in self.bins:
            sizes = " / ".join(
                f"{size:,}" for size in (each.sizes if len(set(each.sizes)) > 1 else each.sizes[:1])
            )
            values = ("–" if math.isnan(value) else figure(self.metric, value) for value in each.values)
            rows.append([each.label, sizes, *values])
        return MetricTable(rows, set(), [], self.method, "")


def by_length(
    lengths: Array, language: str, systems: Sequence[Outputs], metric: str, side: str = "Source"
) -> Breakdown:
    """Each bin holds about as many of the lengths, so the bins stay put while a run adds outputs."""
    shares = np.arange(1, _MOST_LENGTHS + 1) / _MOST_LENGTHS
    scores = [each.numbers[metric] for each in systems]
    bins, shortest = [], int(lengths.min())
    for longest in map(int, np.unique(np.quantile(lengths, shares, method="inverted_cdf"))):
        inside = (lengths >= shortest) & (lengths <= longest)
        segments = [np.flatnonzero(inside & np.isfinite(own)) for own in scores]
        means = [
            float(own[at].mean()) if len(at) else math.nan for own, at in zip(scores, segments, strict=True)
        ]
        label = f"{shortest}–{longest}" if longest > shortest else str(shortest)
        bins.append(Bin(label, means, list(map(len, segments)), segments.copy))
        shortest = longest + 1
    unit = "words" if not language or languages.writes_spaces(language) else "characters"
    method = f"The mean {TITLES[metric]} of single segments, which is not a corpus score."
    return Breakdown(
        f"{side} length in {unit}",
        metric,
        f"Mean {TITLES[metric]}",
        "segments",
        method,
        _names(systems),
        bins,
    )


def by_frequency(counts: WordCounts, systems: Sequence[Outputs]) -> Breakdown:
    """The F1 of the outputs' words against the references'. Whatever is not counted yet is counted first."""
    counts.advance(systems, math.inf)
    totals = list(map(counts.totals, systems))
    if counts.frequency_list:
        axis, bands, frequencies = "Uses per million words", _PER_MILLION, np.asarray(counts.per_million)
        origin = f"wordfreq {metadata.version('wordfreq')} for {languages.name(counts.frequency_list)}"
    else:
        axis, bands = "Uses in the references", _IN_REFERENCES
        frequencies, origin = np.max([each.wanted for each in totals], axis=0), "the references"
    places = np.digitize(frequencies, list(bands.values())) - 1
    bins = [
        Bin(
            label,
            [_f1(each, places == place) for each in totals],
            [round(each.wanted[places == place].sum()) for each in totals],
            partial(counts.segments, systems, places == place, over=False),
        )
        for place, label in enumerate(bands)
    ]
    method = (
        "The F1 of the outputs’ words against the references’, from 0 to 100, in lower case and in any "
        f"order. Frequencies are from {origin}."
    )
    return Breakdown(axis, "words", "Word F1", "reference words", method, _names(systems), bins)


def _f1(totals: WordTotals, words: Array) -> float:
    produced, wanted, matched = (float(each[words].sum()) for each in totals)
    return 100 * 2 * matched / (produced + wanted) if produced + wanted else math.nan


def _names(systems: Sequence[Outputs]) -> list[str]:
    return [each.system.name for each in systems]
