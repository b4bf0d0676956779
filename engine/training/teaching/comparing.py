"""Before and after: both models' translations of the held-out pairs, scored against their references."""

from collections.abc import Iterator, Sequence

import numpy as np

from beamscope.engine.evaluation.lexical import Sacre
from beamscope.engine.evaluation.measures import ScoredSegment, Settings, Tally
from beamscope.engine.evaluation.significance import summarise
from beamscope.engine.inference.batching import Batches
from beamscope.engine.inference.job import Job
from beamscope.engine.models.loading import Model
from beamscope.engine.registry.taught import Scores
from beamscope.engine.training.examples import Example
from beamscope.engine.training.teaching.plan import Change, Outcome

MOST_CHANGES = 20
_BEFORE, _AFTER = 0, 1


def translations(
    model: Model, examples: Sequence[Example], template: str | None
) -> Iterator[tuple[int, str]]:
    """Each example's index and translation, by the model's default search."""
    for direction in dict.fromkeys(each.direction for each in examples):
        own = [index for index, each in enumerate(examples) if each.direction == direction]
        own.sort(
            key=lambda index: -len(examples[index].source)
        )  # As they are decoded, so each comes at once.
        traces = Batches(Job(model, *direction, template=template)).traces([examples[i].source for i in own])
        yield from ((index, trace.best.text) for index, trace in zip(own, traces, strict=True))


def compare(examples: Sequence[Example], before: Sequence[str], after: Sequence[str]) -> Outcome:
    scores, p_values, tallies = {}, {}, {}
    scorers = {metric: Sacre(metric, Settings(examples[0].direction[1])) for metric in ("chrf", "bleu")}
    for metric, scorer in scorers.items():
        tallies[metric] = {_BEFORE: _tally(metric, examples, before), _AFTER: _tally(metric, examples, after)}
        column = summarise(metric, scorer, tallies[metric], [1], [_BEFORE])
        scores[metric] = {system: each.score for system, each in column.estimates.items()}
        p_values[metric] = column.p_values[_BEFORE][_AFTER]
    old, new = (
        map(scorers["chrf"].segment_score, each.statistics.tolist()) for each in tallies["chrf"].values()
    )
    changes = [
        Change(example.source, example.target, first, second, new_score - old_score)
        for example, first, second, old_score, new_score in zip(
            examples, before, after, old, new, strict=True
        )
        if first != second
    ]
    changes.sort(key=lambda each: -abs(each.gain))
    old_scores, new_scores = (
        Scores(scores["chrf"][each], scores["bleu"][each]) for each in (_BEFORE, _AFTER)
    )
    return Outcome(len(examples), old_scores, new_scores, Scores(**p_values), tuple(changes[:MOST_CHANGES]))


def _tally(metric: str, examples: Sequence[Example], outputs: Sequence[str]) -> Tally:
    """Each sentence is tokenised as its own language needs."""
    scorers = {code: Sacre(metric, Settings(code)) for code in {each.direction[1] for each in examples}}
    rows = [
        scorers[direction[1]].statistics([ScoredSegment(source, output, (target,))])[0]
        for (source, target, direction), output in zip(examples, outputs, strict=True)
    ]
    return Tally(np.ones(len(rows), bool), np.array(rows))
