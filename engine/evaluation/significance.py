"""Confidence intervals and paired bootstrap tests (Koehn, 2004), for any metric.

The resamples and formulas are those of `sacrebleu --paired-bs`. Its own code holds all resamples at once,
which is 2 GB for chrF on 30,000 segments, and takes only its own metrics.
"""

from collections.abc import Collection, Iterable, Mapping

import numpy as np

from beamscope.engine.evaluation.measures import Estimate, MetricColumn, Scorer, Tally
from beamscope.engine.events import Array

RESAMPLES, SEED = 1000, 12345
_TAIL = RESAMPLES // 40


def summarise(
    metric: str,
    scorer: Scorer,
    tallies: Mapping[int, Tally],
    references: Collection[int],
    baselines: Iterable[int],
) -> MetricColumn:
    """Each system is scored on all its segments, and each pair is tested on those that both have."""
    tallies = {system: tally for system, tally in tallies.items() if tally.known.any()}
    samples: dict[bytes, dict[int, Array]] = {}

    def scores(system: int, chosen: Array) -> Array:
        if (key := np.packbits(chosen).tobytes()) not in samples:
            covering = {s: each.statistics[chosen] for s, each in tallies.items() if each.known[chosen].all()}
            samples[key] = _resample(scorer, covering)
        return samples[key][system]

    estimates = {}
    for system, tally in tallies.items():
        own = scores(system, tally.known)
        low, high = np.sort(own[1:])[[_TAIL, -_TAIL - 1]]
        estimates[system] = Estimate(float(own[0]), float(low), float(high), int(tally.known.sum()))
    p_values: dict[int, dict[int, float]] = {each: {} for each in baselines if each in tallies}
    for baseline, row in p_values.items():
        for system, tally in tallies.items():
            shared = tally.known & tallies[baseline].known
            if system != baseline and shared.sum() > 1:
                row[system] = _p_value(scores(system, shared), scores(baseline, shared))
    same = len({tally.known.tobytes() for tally in tallies.values()}) < 2
    return MetricColumn(metric, scorer.signature(references), estimates, p_values, same)


def _resample(scorer: Scorer, statistics: Mapping[int, Array]) -> dict[int, Array]:
    """For each system, its score and then that of each resample."""
    joined = np.hstack(list(statistics.values()), dtype=float)  # [segments, systems × statistics]
    count, random = len(joined), np.random.default_rng(SEED)
    drawn = (np.bincount(random.choice(count, count), minlength=count) for _ in range(RESAMPLES))
    totals = np.array([joined.sum(0), *(times.astype(float) @ joined for times in drawn)])
    return {
        system: np.array([scorer.corpus_score(row) for row in own.tolist()])
        for system, own in zip(statistics, np.hsplit(totals, len(statistics)), strict=True)
    }


def _p_value(system: Array, baseline: Array) -> float:
    differences = np.abs(system - baseline)
    real, resampled = differences[0], differences[1:]
    if real < 1e-9:  # sacrebleu would call two identical systems different, with p = 0.001.
        return 1.0
    return (int((resampled - resampled.mean() > real).sum()) + 1) / (RESAMPLES + 1)
