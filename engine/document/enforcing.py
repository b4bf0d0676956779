"""Searching with a segment's own terms, until each stands in place of its source word."""

import math
from collections.abc import Sequence
from dataclasses import replace

from beamscope.engine.decoding import MOST_TERMS
from beamscope.engine.document.authorship import with_terms
from beamscope.engine.document.drafts import Draft, Order
from beamscope.engine.document.tags.raised import without_citations
from beamscope.engine.events import Hypothesis
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.scoring import force, score
from beamscope.engine.quality.term_places import TermPlaces
from beamscope.engine.text.inflection import bans
from beamscope.engine.text.occurrences import occurrences
from beamscope.engine.text.terms import Term
from beamscope.engine.trace import Trace

_WIDTH = 8  # A narrower beam often drops the right article before it reaches the term.


def steered(job: Job, require: Sequence[str], ban: Sequence[str], prefix: str = "") -> Job:
    """The job with an order's terms added to its own. A term that is required outranks the order's ban."""
    required = tuple(dict.fromkeys((*job.decoding.require, *require)))[: MOST_TERMS["require"]]
    allowed = [term for term in ban if not any(Term(term).rules_out(Term(each)) for each in required)]
    banned = tuple(dict.fromkeys((*job.decoding.ban, *allowed)))[: MOST_TERMS["ban"]]
    decoding = replace(job.decoding, require=required, ban=banned, prefix=prefix)
    if any(Term(term).source for term in require) and (decoding.beams or _WIDTH) < _WIDTH:
        decoding = replace(decoding, beams=_WIDTH, n_best=None)
    new = Job(job.model, *job.languages, decoding, job.capture, template=job.signature.template)
    new.calibration, new.is_abandoned, new.known = job.calibration, job.is_abandoned, job.known
    new.similar, new.pair_reader = job.similar, job.pair_reader
    return new


def search(job: Job, text: str) -> Trace:
    return Trace.from_events(job.stream(text))


def with_terms_placed(job: Job, order: Order, beginning: str, free: Trace) -> tuple[Order, Trace]:
    """A search that has each term in its source word's place, and the order that led to it.

    The `free` translation reads best, so it stands if it has them. Else the model is shown the terms. If it
    still writes its own word for one, that word is banned.
    """
    if order == order.unprompted:
        return order, free
    found = occurrences(order.require, free.source, job.languages[0])
    places = _places(job, order, free)
    # What the given beginning has translated is the translator's choice.
    ahead = {
        each.source
        for each in found
        if min((word.span[1] for word in places.linked_to(each)), default=math.inf) > len(beginning)
    }
    settled = {each.source for each in found} - ahead
    order = replace(order, require=tuple(term for term in order.require if Term(term).source not in settled))
    are_all_found = all(Term(term).source in {"", *ahead} for term in order.require)
    if are_all_found and _places(job, order, free).are_confirmed():
        return order, free
    shown = _most_fluent(job, order, beginning, free.source)
    rivals = [word for word in _places(job, order, shown).rivals() if word.span[0] >= len(beginning)]
    if not rivals:
        return order, shown
    own = [word.text.title() if word.text.isupper() else word.text for word in rivals + places.rivals()]
    stricter = replace(
        order, ban=(*order.ban, *(ban for word in own for ban in bans(word, job.languages[1])))
    )
    again = _most_fluent(job, stricter, beginning, free.source)
    before, after = (len(list(_places(job, order, each).flags(""))) for each in (shown, again))
    return (stricter, again) if after < before else (order, shown)


def with_terms_marked(job: Job, order: Order, draft: Draft) -> Draft:
    """The draft with the order's terms marked as such, so that they do not count towards its risk."""
    source, target = (without_citations(text, order.codes) for text in (order.source, draft.target))
    found = occurrences(order.require, source, job.languages[0])
    spans = TermPlaces(found, target, draft.words, job.languages[1]).spans()
    spans += [span for term in order.unprompted.require for span in Term(term).spans(target)]
    return with_terms(draft, spans)


def _most_fluent(job: Job, order: Order, beginning: str, text: str) -> Trace:
    """A search with the order's terms, and with that hypothesis first which also suits the source as typed.

    A model copies a term after any article. Where it must write the term itself, the right one helps.
    """
    prompted = steered(job, order.require, order.ban, beginning)
    trace = search(prompted, text)
    # A shorter hypothesis would win for what it leaves out.
    rivals = [each for each in trace.hypotheses if len(each.text.split()) >= len(trace.best.text.split())]
    is_cut = any(flag.kind == "length-limit" for flag in trace.flags)
    if len(rivals) < 2 or is_cut or trace.finished is None:
        return trace

    def both_log_probs(hypothesis: Hypothesis) -> float:
        return hypothesis.log_prob + sum(force(job, text, hypothesis.text).evidence.log_probs)

    best = max(rivals, key=both_log_probs)
    if best is trace.best:
        return trace
    scored = score(prompted, text, best.text)
    if len(scored.flags) <= len(trace.flags):
        ranked = (best, *(each for each in trace.hypotheses if each is not best))
        trace.finished = replace(trace.finished, hypotheses=ranked, review=scored.review, flags=scored.flags)
    return trace


def _places(job: Job, order: Order, trace: Trace) -> TermPlaces:
    found = occurrences(order.require, trace.source, job.languages[0])
    return TermPlaces(found, trace.best.text, trace.review.words if trace.review else (), job.languages[1])
