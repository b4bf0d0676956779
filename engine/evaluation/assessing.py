"""A test set's outputs, with what the model makes of them and of the other known translations."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from beamscope.engine.analysis.settings import signature_line
from beamscope.engine.analysis.verdict import TIE, obstacle
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.records import Comparison, Item, Output, Rejudged
from beamscope.engine.events import Flag, Guard
from beamscope.engine.inference.batching import Batches
from beamscope.engine.inference.explaining import follow
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.scoring import force, prepare, score
from beamscope.engine.trace import Trace


def assess(job: Job, items: Sequence[Item]) -> Iterator[Output | Rejudged | str]:
    """Before the first translation comes a line with the settings in force.

    A segment that the model refuses gets an empty output whose flag says why, and the rest go on."""
    wanted = []
    for item in items:
        if item.comparison:
            yield _judge(job, item, item.output or "", item.comparison)
            continue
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
        own = best.log_prob if job.decoding.beams is None else best.score
        comparison = Comparison(own, trace.started.guard, tokens=_unusual_tokens(job, trace))
        _, verdict, comparison = _judge(job, item, best.text, comparison)
        yield Output(item.segment, best.text, confidence, risk, trace.flags, verdict, comparison)


def _unusual_tokens(job: Job, trace: Trace) -> tuple[int, ...]:
    """The output's tokens if it is whole and the tokenizer would choose others, which may score far lower."""
    tokens = tuple(token.id for token in trace.best.tokens)
    with _unless_refused():
        if tokens and tokens[-1] in job.rules.end:
            usual = tuple(token.piece.id for token in prepare(job, trace.source, trace.best.text)[1])
            return () if tokens == usual else tokens
    return ()


def _judge(job: Job, item: Item, output: str, comparison: Comparison) -> Rejudged:
    """Set an output against each known translation that the model has room for."""
    verdict, rival = "", ""
    with _unless_refused():
        if job.prompt(item.source):
            verdict, rival = _verdict(job, item, output, comparison)
    return Rejudged(item.segment, verdict, replace(comparison, rival=rival))


def _verdict(job: Job, item: Item, output: str, comparison: Comparison) -> tuple[str, str]:
    """The verdict, and after a search error the translation that shows it."""
    source, guard = item.source, comparison.guard
    prompt, answer = prepare(job, source, output)
    started, pieces = job.started(source, prompt), [token.piece for token in answer]
    own = _forced_score(job, source, output) if comparison.score is None else comparison.score
    is_compared, estimates = False, {}
    for text in dict.fromkeys((*item.references, *item.others)):
        with _unless_refused():
            if [token.piece for token in prepare(job, source, text)[1]] != pieces:
                estimates[text] = _forced_score(job, source, text)
            is_compared = True
    # One forced pass rules out most. The rest are followed under the search's own filters, best first.
    hopeful = [each for each in estimates if estimates[each] > own or _filters_may_raise_scores(job, guard)]
    usual = [(each, None) for each in sorted(hopeful, key=lambda each: -estimates[each])]
    for text, tokens in (*usual, *(each for each in item.written if each[0] in estimates)):
        followed = follow(job, source, text, tokens, guard)
        if followed.nodes[-1].score > own + TIE and not obstacle(started, followed, pieces):
            return "search-error", text
    if any(reference.split() == output.split() for reference in item.references):
        return "found", ""
    return "best-known" if is_compared else "", ""


def _forced_score(job: Job, source: str, translation: str) -> float:
    """The score that the job's strategy would give a translation if it had no filters."""
    log_probs = force(job, source, translation).evidence.log_probs
    if job.decoding.beams is None:
        return sum(log_probs)
    chosen = log_probs if job.build_prompt(source).forced is None else log_probs[1:]
    return sum(chosen) / math.pow(len(log_probs), job.decoding.length_penalty or 0.0)


def _filters_may_raise_scores(job: Job, guard: Guard | None) -> bool:
    """A beam search may share out what a filter takes from one token among the others."""
    options = job.decoding
    is_steered = options.prefix or options.prefix_tokens or options.ban or (guard and guard.ban)
    is_limited = options.repetition_penalty != 1 or options.no_repeat_ngram or options.min_length
    return options.beams is not None and bool(is_steered or is_limited)


@contextmanager
def _unless_refused() -> Iterator[None]:
    """Pass over a text that the model refuses, but not over a failure such as lack of memory."""
    try:
        yield
    except BeamscopeError as error:
        if type(error) is not BeamscopeError:
            raise
