"""Which words of a document's translation are not the model's choice, and so carry none of its doubt."""

from collections.abc import Iterable
from dataclasses import replace

from beamscope.engine.analysis.risk import risk_without
from beamscope.engine.events import Span
from beamscope.engine.jobs.drafts import Draft


def with_terms(draft: Draft, spans: Iterable[Span]) -> Draft:
    """The words at these places of its plain target become terms, and its risk is that of the rest."""
    places = list(spans)
    words = tuple(
        replace(word, risk=0.0, origin="term")
        if any(start < word.span[1] and word.span[0] < end for start, end in places)
        else word
        for word in draft.words
    )
    if draft.risk is None or words == draft.words:
        return draft
    return replace(draft, risk=risk_without(draft.risk, draft.words, words), words=words)
