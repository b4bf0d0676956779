"""Which words of a translation the model chose, and which were carried over, required or typed."""

from typing import Literal, TypeAlias

import regex

from beamscope.engine.analysis.evidence import Evidence
from beamscope.engine.events import Span
from beamscope.engine.text.spans import overlaps
from beamscope.engine.text.terms import Term

Origin: TypeAlias = Literal["model", "carried", "term", "typed"]

# A number, and after it what may be a unit's symbol.
_QUANTITY = regex.compile(r"(\d+(?:[.,:]\d+|[^\S\n]\d{3}\b)*)(?:\s?([%‰]|°?\p{L}{1,3}\b))?")


def origins_of(evidence: Evidence) -> list[Origin]:
    """One for each target word."""
    decoding, text = evidence.started.signature.decoding, evidence.text
    typed = [(0, len(decoding.prefix.strip()))]
    typed += filter(None, evidence.spans[: len(decoding.prefix_tokens)])
    terms = [span for term in decoding.require for span in Term(term).spans(text)]
    carried = _carried(evidence)

    def origin(span: Span) -> Origin:
        if overlaps(span, terms):
            return "term"
        if overlaps(span, typed):
            return "typed"
        return "carried" if carried.issuperset(range(*span)) else "model"

    return [origin(word.span) for word in evidence.target if word.span]


def _carried(evidence: Evidence) -> set[int]:
    """The places of the source's literals, and of its numbers with their units' symbols."""
    source, text = evidence.started.source, evidence.text
    literals = [source[slice(*each.span)] for each in evidence.started.stand_ins if each.name]
    spans = [each.span() for each in regex.finditer(r"\L<all>", text, all=literals)] if literals else []
    quantities = {(_digits(each[1]), each[2]) for each in _QUANTITY.finditer(source)}
    numbers = {digits for digits, _ in quantities}
    for each in _QUANTITY.finditer(text):
        if (digits := _digits(each[1])) in numbers:
            spans.append(each.span() if (digits, each[2]) in quantities else each.span(1))
    return {place for span in spans for place in range(*span)}


def _digits(number: str) -> str:
    return regex.sub(r"\D", "", number)
