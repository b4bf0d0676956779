"""Required terms that a translation lacks or has misplaced, and banned ones that it has."""

from collections.abc import Iterator, Sequence

from beamscope.engine.decoding import Decoding
from beamscope.engine.events import Flag, Span, Started, Word
from beamscope.engine.quality.term_places import TermPlaces
from beamscope.engine.text.capitals import end_of_label, upper
from beamscope.engine.text.inflection import uses
from beamscope.engine.text.occurrences import occurrences
from beamscope.engine.text.terms import Term


def term_flags(
    text: str, decoding: Decoding, started: Started | None = None, words: Sequence[Word] = ()
) -> Iterator[Flag]:
    """`started` tells of the source's capitals and terms, and `words` of the links to those."""
    found = occurrences(decoding.require, started.source, started.source_language) if started else []
    for term in map(Term, decoding.require):
        if started and (own := [each for each in found if each.source == term.source]):
            places = TermPlaces(own, text, words, started.target_language)
            yield from places.flags(f"The required term “{term.typed}” asks for")
        elif not term_spans(term, text, started):
            yield Flag(
                "term",
                f"The required term “{term.typed}” could not be placed: the model has no token for one of "
                "its characters, or a limit or ban stands in its way.",
            )
    for term in map(Term, decoding.ban):
        if spans := term_spans(term, text, started):
            yield Flag("term", f"The banned term “{term.typed}” is in the translation.", (), tuple(spans))


def term_spans(term: Term, text: str, started: Started | None = None) -> list[Span]:
    """Where a translation has a term, also in the capitals that it has taken from its source."""
    language = started.target_language if started else ""
    if term.source:
        return uses(term.text, text, language)
    if started and started.capitals:
        end = len(text) if started.capitals == len(started.source) else end_of_label(text)
    else:
        end = len(text) if text.isupper() and not started else 0
    return sorted({*term.spans(text), *(Term(upper(term.typed, language)).spans(text[:end]) if end else ())})
