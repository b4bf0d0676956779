"""Which words of a document's translation are not the model's choice, and so carry none of its doubt."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import regex
from rapidfuzz.distance import LCSseq

from beamscope.engine.document.drafts import Draft
from beamscope.engine.events import Span, Word
from beamscope.engine.quality.risk import own_segment_risk
from beamscope.engine.text.spans import overlaps
from beamscope.engine.text.tagged import plain
from beamscope.engine.text.words import SPACED_LETTER

_PART = regex.compile(rf"(?:{SPACED_LETTER})+|\S")


def with_terms(draft: Draft, spans: Iterable[Span]) -> Draft:
    """The draft with the words at `spans` marked as terms, which then do not count towards its risk."""
    places = list(spans)
    words = (replace(w, risk=0.0, origin="term") if overlaps(w.span, places) else w for w in draft.words)
    return _with_words(draft, tuple(words))


def as_typed(draft: Draft) -> Draft:
    """The draft with all words but terms marked as typed by the user. `with_kept` restores unedited ones."""
    words = (w if w.origin == "term" else replace(w, risk=0.0, origin="typed") for w in draft.words)
    return _with_words(draft, tuple(words))


def kept_words(words: Sequence[Word], before: str, after: str) -> tuple[Word, ...]:
    """The words of a tagged translation that an edit leaves as they were, at their new places."""
    if not words:
        return ()
    text = plain(after)
    old, new = list(_PART.finditer(plain(before))), list(_PART.finditer(text))
    edits = LCSseq.editops([part[0] for part in old], [part[0] for part in new])
    starts, ends = {}, {}
    for block in edits.as_matching_blocks():
        for was, now in zip(old[block.a : block.a + block.size], new[block.b :], strict=False):
            starts[was.start()], ends[was.end()] = now.start(), now.end()
    moved = (
        replace(word, span=(starts[word.span[0]], ends[word.span[1]]))
        for word in words
        if word.span[0] in starts and word.span[1] in ends
    )
    return tuple(word for word in moved if text[slice(*word.span)].split() == word.text.split())


def with_kept(draft: Draft, kept: Sequence[Word]) -> Draft:
    """Words that the translator only left standing have the risk and origin that they had before."""
    earlier = {word.span: word for word in kept}
    words = (
        replace(word, risk=was.risk, origin=was.origin)
        if word.origin == "typed" and (was := earlier.get(word.span))
        else word
        for word in draft.words
    )
    return _with_words(draft, tuple(words))


def _with_words(draft: Draft, words: tuple[Word, ...]) -> Draft:
    if words == draft.words:
        return draft
    risk = own_segment_risk([word.risk for word in words], [word.origin for word in words])
    return replace(draft, risk=risk, words=words)
