"""Translating along a route of one or two legs, and reading two legs' results as one."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol, Self

from beamscope.engine.decoding import Decoding
from beamscope.engine.events import Flag, Word
from beamscope.engine.trace import Trace


class TranslateMany(Protocol):
    """`Translator.translate_many`, with one leg's languages filled in."""

    def __call__(self, texts: Iterable[str], /, *, decoding: Decoding) -> Iterator[Trace]: ...


class Quality(NamedTuple):
    """What is known of how good a translation is."""

    risk: float | None
    flags: tuple[Flag, ...]
    words: tuple[Word, ...]

    @classmethod
    def of(cls, trace: Trace) -> Self:
        review = trace.review
        return cls(review.risk if review else None, tuple(trace.flags), review.words if review else ())


def joined(first: Quality, second: Quality) -> Quality:
    """Two legs as one translation from the source to the target.

    It is poor if either leg is, and the legs are taken to be independent: risk = 1 − (1 − r₁)(1 − r₂).
    Spans and word links that point into the pivot text are dropped.
    """
    risks = [risk for risk in (first.risk, second.risk) if risk is not None]
    flags = [replace(flag, target_spans=()) for flag in first.flags]
    flags += [replace(flag, source_spans=()) for flag in second.flags]
    words = tuple(replace(word, sources=()) for word in second.words)
    return Quality(1 - math.prod(1 - risk for risk in risks) if risks else None, tuple(flags), words)


def unsteered(decoding: Decoding) -> Decoding:
    """The options for a first leg: a prefix, terms and heads to switch off are the last leg's."""
    return replace(decoding, prefix="", require=(), ban=(), heads_off=())


def translate_route(
    legs: Sequence[TranslateMany], texts: Iterable[str], decoding: Decoding, *, prefix_each: bool
) -> Iterator[tuple[Trace, ...]]:
    """For each text in order, a trace per leg. Without `prefix_each`, only the first has the prefix."""
    streams = []
    for translate in legs[:-1]:
        traces, onward = itertools.tee(translate(texts, decoding=unsteered(decoding)))
        texts = (trace.best.text for trace in onward)
        streams.append(traces)
    if decoding.prefix and not prefix_each:
        rest = iter(texts)
        first = legs[-1](itertools.islice(rest, 1), decoding=decoding)
        streams.append(itertools.chain(first, legs[-1](rest, decoding=replace(decoding, prefix=""))))
    else:
        streams.append(legs[-1](texts, decoding=decoding))
    return zip(*streams, strict=True)
