"""A model's work on a document's tagged segments: first drafts, checks of edits, and alternatives."""

from collections.abc import Iterator, Sequence

from beamscope.engine.analysis.alternative import Alternative
from beamscope.engine.document.drafts import Draft, Order
from beamscope.engine.document.enforcing import search, steered, with_terms_marked, with_terms_placed
from beamscope.engine.document.memory import shown_pairs
from beamscope.engine.document.tags.masking import Masked, mask
from beamscope.engine.document.tags.placing import place
from beamscope.engine.document.tags.unmasking import labelled, unmasked
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Flag
from beamscope.engine.inference.batching import Batches
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.scoring import score
from beamscope.engine.inference.suggesting import alternatives
from beamscope.engine.text.segments import is_verbatim
from beamscope.engine.text.tagged import TAG, plain
from beamscope.engine.trace import Trace


def draft_all(job: Job, orders: Sequence[Order]) -> Iterator[tuple[Draft, Trace | None]]:
    """Yield a draft and its trace for each order. One that the model refuses is empty and flagged."""
    job.prompt("A")  # Options that no segment could meet are an error, not a flag on each.
    job.known = (*(term for order in orders for term in order.require), *(orders[0].known if orders else ()))
    sources = [mask(order.source, order.codes) for order in orders]
    job.similar = {s.text: shown_pairs(o.similar, s) for o, s in zip(orders, sources, strict=True)}
    ready = [_without_search(job, *each) for each in zip(orders, sources, strict=True)]
    together = Batches(job).traces(
        [
            source.text
            for order, source, draft in zip(orders, sources, ready, strict=True)
            if not (draft or order.unprompted.is_steered)
        ]
    )
    for order, source, draft in zip(orders, sources, ready, strict=True):
        if draft:
            yield draft, None
        else:
            yield _searched(job, order, source, None if order.unprompted.is_steered else next(together))


def check(job: Job, order: Order, target: str) -> Draft:
    source = mask(order.source, order.codes)
    text = mask(target, order.codes, source.names).text
    if not text or order.is_literal or (is_verbatim(plain(order.source)) and is_verbatim(plain(target))):
        return Draft(target)
    try:
        scored = score(job, source.text, text)
    except BeamscopeError as error:
        return Draft(target, flags=_refusal(error, source))
    return with_terms_marked(job, order, unmasked(source, text, target, scored.review, scored.flags))


def suggest_after(job: Job, order: Order, count: int) -> Iterator[list[Alternative]]:
    source = mask(order.source, order.codes)
    beginning = mask(order.prefix, order.codes, source.names).text
    narrowed = steered(job, order.require if job.decoding.strategy == "beam" else (), order.ban)
    tokens = job.model.family.answer(narrowed.build_prompt(source.text), beginning)
    before = [token.piece.id for token in tokens]
    for found in alternatives(narrowed, source.text, before, count):
        yield labelled(source, found)


def _without_search(job: Job, order: Order, source: Masked) -> Draft | None:
    if order.is_literal or is_verbatim(plain(order.source)):
        if order.source.startswith(order.prefix):
            return Draft(order.source)
        return Draft("", flags=(Flag("copy", "This segment has no words for the model to translate."),))
    try:
        job.prompt(source.text)
    except BeamscopeError as error:
        return Draft("", flags=_refusal(error, source))
    return None


def _searched(job: Job, order: Order, source: Masked, trace: Trace | None) -> tuple[Draft, Trace | None]:
    beginning = mask(order.prefix, order.codes, source.names).text
    spelt = TAG.sub(lambda tag: source.names.get(tag[0], ""), order.prefix)
    if beginning and spelt[-1].isspace():
        beginning += " "
    try:
        trace = trace or search(steered(job, order.unprompted.require, order.ban, beginning), source.text)
        placed, trace = with_terms_placed(job, order, beginning, trace)
        if (lost := _lost(source, trace)) and job.decoding.strategy == "beam":
            required = (*source.names.values(), *placed.require)
            again = search(steered(job, required, placed.ban, beginning), source.text)
            trace = again if len(_lost(source, again)) < len(lost) else trace
    except BeamscopeError as error:
        return Draft("", flags=_refusal(error, source)), None
    text = trace.best.text
    if not text:
        return Draft("", flags=(Flag("omission", "The model wrote nothing for this segment."),)), trace
    words = trace.review.words if trace.review else ()
    target, flags = place(source, text, words, order.prefix, job.languages[1])
    # Whoever asked for an order's terms checks them, with the glossary's own words.
    own = job.decoding.require + job.decoding.ban
    flags += [f for f in trace.flags if f.kind != "term" or any(f"“{t}”" in f.message for t in own)]
    for name in lost:
        if name not in _lost(source, trace):
            spans = tuple(
                (max(a - 8, 0), b + 8) for (a, b), t in source.find(text) if source.names[t] == name
            )
            message = f"The model had to be made to write {source.readable(name)}. Check its place."
            flags.append(Flag("tag", message, (), spans))
    return with_terms_marked(job, order, unmasked(source, text, target, trace.review, flags)), trace


def _lost(source: Masked, trace: Trace) -> list[str]:
    found = {tag for _, tag in source.find(trace.best.text)}
    return [name for tag, name in source.names.items() if tag not in found]


def _refusal(error: BeamscopeError, source: Masked) -> tuple[Flag]:
    if type(error) is not BeamscopeError:  # Such as running out of memory, which is no fault of the segment.
        raise error
    return (Flag("length-limit", source.readable(str(error))),)
