"""Required terms that a translation lacks, and banned ones that it has."""

from collections.abc import Iterator

from beamscope.engine.decoding import Decoding
from beamscope.engine.events import Flag
from beamscope.engine.text.terms import Term


def term_flags(text: str, decoding: Decoding) -> Iterator[Flag]:
    for term in map(Term, decoding.require):
        if not term.is_in(text):
            yield Flag(
                "term",
                f"The required term “{term.typed}” could not be placed: the model has no token for one of "
                "its characters, or a limit or ban stands in its way.",
            )
    for term in map(Term, decoding.ban):
        if spans := term.spans(text):
            yield Flag("term", f"The banned term “{term.typed}” is in the translation.", (), tuple(spans))
