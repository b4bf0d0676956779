"""A test set's outputs, with what the model makes of them and of the reference."""

import math
from collections.abc import Iterator, Sequence

from beamscope.engine.analysis.settings import signature_line
from beamscope.engine.analysis.verdict import TIE, Verdict
from beamscope.engine.batching import Batches
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.records import Item, Output
from beamscope.engine.events import Flag
from beamscope.engine.explaining import follow
from beamscope.engine.job import Job
from beamscope.engine.scoring import force, score
from beamscope.engine.trace import Trace


def assess(job: Job, items: Sequence[Item]) -> Iterator[Output | str]:
    """Before the first translation comes a line with the settings in force.

    A segment that the model refuses gets an empty output whose flag says why, and the rest go on."""
    wanted = []
    for item in items:
        try:
            if item.output is not None:
                scored = score(job, item.source, item.output)
                confidence = -scored.cross_entropy if scored.tokens else None
                yield Output(item.segment, item.output, confidence, scored.review.risk, scored.flags)
            else:
                job.prompt(item.source)
                wanted.append(item)
        except BeamscopeError as error:
            if type(error) is not BeamscopeError:
                raise
            yield Output(item.segment, item.output or "", flags=(Flag("length-limit", str(error)),))
    for item, trace in zip(wanted, Batches(job).traces([item.source for item in wanted]), strict=True):
        if item is wanted[0]:
            yield signature_line(trace)
        best, risk = trace.best, trace.review.risk if trace.review else None
        confidence = best.log_prob / len(best.tokens) if best.tokens else None
        verdict = _verdict(job, trace, item.reference) if item.reference and best.tokens else ""
        yield Output(item.segment, best.text, confidence, risk, trace.flags, verdict)


def _verdict(job: Job, trace: Trace, reference: str) -> Verdict | str:
    """One forced pass rules out most search errors. The rest are followed under the search's own filters."""
    if reference.split() == trace.best.text.split():
        return "found"
    try:
        log_probs = force(job, trace.source, reference).evidence.log_probs
    except BeamscopeError as error:
        if type(error) is not BeamscopeError:
            raise
        return ""
    decoding = job.decoding
    if decoding.beams is None:
        return "search-error" if sum(log_probs) > trace.best.log_prob + TIE else "model-error"
    # A forced first token is free, and the other filters only lower a score.
    highest = sum(log_probs[job.build_prompt(trace.source).forced is not None :])
    highest /= math.pow(len(log_probs), decoding.length_penalty or 0.0)
    may_be_higher = (
        highest > trace.best.score
        or (decoding.beams == 1 and decoding.repetition_penalty != 1)
        or (decoding.repetition_penalty or 1) < 1
    )
    if (
        may_be_higher
        and follow(job, trace.source, reference, None)[-1].nodes[0].score > trace.best.score + TIE
    ):
        return "search-error"
    return "model-error"
