"""Source words that the translation leaves out, and words in it that come from nowhere."""

from collections.abc import Iterator, Sequence

import numpy as np
import regex

from beamscope.engine.alignment.links import WordLinks
from beamscope.engine.analysis.evidence import Evidence
from beamscope.engine.analysis.units import TokenGroup
from beamscope.engine.events import Array, Flag, Span
from beamscope.engine.quality.flags import quoted

# Tuned on the even segments of the MQM data. See docs/warnings.md.
_FULL_ATTENTION = 0.4
_TOLERATED = 0.3
_OMISSION = 0.6
_ADDITION = 0.8

_LETTER = regex.compile(r"[\p{L}\p{N}]")
_WIDE = regex.compile(r"[\p{Han}\p{Hangul}]")


def coverage_flags(evidence: Evidence, links: WordLinks | None, flagged: Sequence[Flag]) -> Iterator[Flag]:
    """What the flags in `flagged` already mark is not reported again."""
    source = evidence.started.source
    if not _LETTER.search(evidence.text) and _LETTER.search(source):
        yield Flag("omission", "The translation has no words.", ((0, len(source)),))
        return
    if links is None:
        return
    known = [span for flag in flagged for span in flag.source_spans]
    # Word order differs between languages, so any word that a cut-off text lacks may have been yet to come.
    is_cut_off = any(flag.kind == "length-limit" and flag.target_spans for flag in flagged)
    if not is_cut_off and (spans := _stretches(links.source, _neglect(links, 0), known, _OMISSION)):
        yield Flag(
            "omission", f"Nothing in the translation seems to stand for {quoted(source, spans)}.", spans
        )
    known = [span for flag in flagged for span in flag.target_spans]
    if spans := _stretches(links.target, _neglect(links, 1), known, _ADDITION):
        message = f"Nothing in the source seems to account for {quoted(evidence.text, spans)}."
        yield Flag("addition", message, (), spans)


def _neglect(links: WordLinks, axis: int) -> Array:
    """For each word, from 0 if it is firmly linked and attended to, to 1 if neither."""
    attended = np.minimum(links.attention.max(axis) / _FULL_ATTENTION, 1)
    return np.asarray(1 - (attended + links.chances.max(axis)) / 2)


def _stretches(
    words: Sequence[TokenGroup], neglect: Array, known: Sequence[Span], least: float
) -> tuple[Span, ...]:
    """The runs of words whose neglect, weighted by length, adds up to at least `least` (Kadane's method).

    An article or auxiliary that has no counterpart is too short to count alone.
    """
    found: list[Span] = []
    total = peak = 0.0
    start = end = 0
    for word, value in zip(words, neglect.tolist(), strict=True):
        assert word.span is not None
        letters = len(_LETTER.findall(word.label)) + 2 * len(_WIDE.findall(word.label))
        is_known = any(a <= word.span[0] and word.span[1] <= b for a, b in known)
        start = word.span[0] if total == 0 else start
        total = max(total + (0 if is_known else (value - _TOLERATED) * min(letters, 8) / 5), 0)
        if total > peak:
            peak, end = total, word.span[1]
        if total == 0 or word is words[-1]:
            if peak >= least:
                found.append((start, end))
            peak = 0.0
    return tuple(found)
