"""Names that a translation lost or changed.

Many names are rightly translated, as Munich is. So one that differs is flagged only if the model was sure of
something else in its place, or if it is a rare name that the model had doubts about and spelt a little wrong.
"""

import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher

import regex

from beamscope.engine import languages
from beamscope.engine.alignment.links import WordLinks
from beamscope.engine.analysis.evidence import Evidence
from beamscope.engine.analysis.units import TokenGroup
from beamscope.engine.events import Flag, Span, Started
from beamscope.engine.quality.flags import quoted

_SURE, _DOUBTED, _UNEXPECTED = -0.5, -1.5, -7.0  # Log-probabilities.
_RARE = 3  # Tokens.
_ALIKE = 0.8
_UNATTENDED = 0.15
CAPITAL_NOUNS = {"de", "lb"}
_NAME = regex.compile(r"\p{Lu}[\p{L}\p{M}]{2,}")
_NAME_LIKE = regex.compile(r"[\p{Lu}\p{Lo}][^⁇]*")


def name_flags(evidence: Evidence, links: WordLinks | None) -> Iterator[Flag]:
    if links is None:
        return
    written = _plain(evidence.text)
    for index, name in _names(evidence):
        if _plain(name[:3] + name[3:].rstrip("aeiouys")) in written:  # It may be inflected or compounded.
            continue
        word, place = evidence.source[index], int(links.chances[:, index].argmax())
        partner, is_linked = evidence.target[place], links.linked[place, index]
        assert word.span is not None
        assert partner.span is not None
        if is_linked and links.linked[place].sum() == 1 and _is_changed(evidence, word, name, partner):
            message = f"The name “{name}” seems to have become {quoted(evidence.text, [partner.span])}."
            yield Flag("name", message, (word.span,), (partner.span,))
        opens = index == 0 or not evidence.source[index - 1].label[-1].isalnum()
        if not is_linked and not opens and links.attention[:, index].max() < _UNATTENDED:
            yield Flag("name", f"The name “{name}” is missing from the translation.", (word.span,))


def _names(evidence: Evidence) -> Iterator[tuple[int, str]]:
    """Capitalised words, unless the language's spelling or a heading's style explains them all."""
    words = [word.label for word in evidence.source]
    is_heading = not any(word.islower() and len(word) > 3 for word in words)
    if not is_heading and languages.base(evidence.started.source_language) not in CAPITAL_NOUNS:
        for index, word in enumerate(evidence.source):
            if (
                (found := _NAME.match(word.label))
                and word.span
                and not _is_presented(word.span, evidence.started)
            ):
                yield index, found[0]


def _is_presented(span: Span, started: Started) -> bool:
    """Whether the model read a word as a stand-in, or in other letter case."""
    start, end = span
    return start < started.capitals or any(
        start < each.span[1] and each.span[0] < end for each in started.stand_ins
    )


def _is_changed(evidence: Evidence, word: TokenGroup, name: str, partner: TokenGroup) -> bool:
    if not _NAME_LIKE.fullmatch(partner.label):
        return False
    tokens = [(evidence.mixed_log_probs[index], evidence.summaries[index].first) for index in partner.tokens]
    if any(own < _UNEXPECTED and favourite > _SURE for own, favourite in tokens):
        return True
    is_alike = SequenceMatcher(None, _plain(name), _plain(partner.label)).ratio() >= _ALIKE
    return is_alike and len(word.tokens) >= _RARE and sum(own for own, _ in tokens) < _DOUBTED


def _plain(text: str) -> str:
    return regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", text.casefold()))
