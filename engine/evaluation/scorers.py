"""A scorer for each metric's name, and every metric for one sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.bleu import explain_bleu
from beamscope.engine.evaluation.lexical import Rouge, Sacre
from beamscope.engine.evaluation.measures import DISTANCES, Examination, ScoredSegment, Scorer, Settings

BATCH = 16  # Segments between two reports of progress.


def scorer_for(metric: str, settings: Settings, *, sentence: bool = False) -> Scorer:
    if metric in DISTANCES:
        from beamscope.engine.evaluation.distance import Distance  # Imports torch.

        return Distance(metric, settings)
    return Rouge(metric) if metric.startswith("rouge") else Sacre(metric, settings, sentence=sentence)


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
