"""A scorer for each metric's name, one metric for a whole corpus, and every metric for one sentence."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.bleu import explain_bleu
from beamscope.engine.evaluation.lexical import Rouge, Sacre
from beamscope.engine.evaluation.measures import (
    DISTANCES,
    TITLES,
    Examination,
    MetricColumn,
    ScoredSegment,
    Scorer,
    Settings,
    Tally,
)
from beamscope.engine.evaluation.significance import summarise
from beamscope.engine.events import Array

BATCH = 16  # Segments between two reports of progress.


def scorer_for(metric: str, settings: Settings, *, sentence: bool = False) -> Scorer:
    if metric in DISTANCES:
        from beamscope.engine.evaluation.distance import Distance  # Imports torch.

        return Distance(metric, settings)
    return Rouge(metric) if metric.startswith("rouge") else Sacre(metric, settings, sentence=sentence)


def score_corpus(
    metric: str, scorer: Scorer, rows: Sequence[Sequence[ScoredSegment]], advance: Callable[[int], object]
) -> tuple[MetricColumn, Array]:
    """Score each system at once, and test it against the first. `CorpusScores` does so for a project.

    A row holds one segment for each system, and is left out if it has no reference. `advance` is told how
    many more rows are done. The array has each segment's own score: [rows, systems], NaN where left out.
    """
    is_scored = [bool(row[0].references) for row in rows]
    rows = list(compress(rows, is_scored))
    if not rows:
        raise BeamscopeError(f"Every reference is blank, so {TITLES[metric]} has nothing to compare with.")
    statistics = []
    for start in range(0, len(rows), BATCH):
        batch = rows[start : start + BATCH]
        statistics += scorer.statistics([segment for row in batch for segment in row])
        advance(len(batch))
    table = np.array(statistics).reshape(len(rows), len(rows[0]), -1)  # [segments, systems, statistics]
    tallies = {system: Tally(np.ones(len(rows), bool), table[:, system]) for system in range(len(rows[0]))}
    scores = np.full((len(is_scored), len(tallies)), np.nan)
    scores[is_scored] = np.reshape(list(map(scorer.segment_score, statistics)), table.shape[:2])
    return summarise(metric, scorer, tallies, {len(row[0].references) for row in rows}, [0]), scores


def examine(segment: ScoredSegment, metrics: Sequence[str], settings: Settings) -> Iterator[Examination]:
    """One record, given again after each metric is added to it. A metric that fails stops no other."""
    found = Examination()
    for metric in metrics:
        try:
            if metric in DISTANCES:
                from beamscope.engine.evaluation.distance import Distance

                distance = Distance(metric, settings)
                (moved,) = distance.transports([segment])
                found.transports[metric] = moved
                found.scores[metric] = moved.distance
                scorer: Scorer = distance
            else:
                scorer = scorer_for(metric, settings, sentence=True)
                found.scores[metric] = scorer.segment_score(scorer.statistics([segment])[0])
            found.signatures[metric] = scorer.signature({len(segment.references)})
            if metric == "bleu":
                found = replace(found, bleu=explain_bleu(segment.output, segment.references, settings))
        except BeamscopeError as error:
            found.problems[metric] = str(error)
        yield found
