"""Grouping tokens into the words that views show."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from beamscope.engine.events import Span
from beamscope.engine.text.line_breaks import HYPHEN, LINE_BREAK

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
SPACED_LETTER = rf"[^\W{UNSPACED}]"
_INSIDE_A_WORD = regex.compile(
    rf"(?<=[\w⁇])(?<![{UNSPACED}])(?={SPACED_LETTER}|⁇)"
    r"|(?=[\p{M}ー])"
    rf"|(?<={SPACED_LETTER})(?=['’-]{SPACED_LETTER})|(?<={SPACED_LETTER}['’-])(?={SPACED_LETTER})"
    r"|(?<=\d)(?=[.,:]\d)|(?<=\d[.,:])(?=\d)"
    r"|(?<=\p{Katakana}|ー)(?=\p{Katakana})"
    rf"|(?<={SPACED_LETTER}{HYPHEN}[\s>]*[\r\n][\s>]*)(?={SPACED_LETTER})"
)
_LINE_BREAK = regex.compile(LINE_BREAK)
_ASCII_WORD = re.compile(r"\w+")  # The same as WORD where it applies, and several times as quick.
WORD = regex.compile(rf"(?:{SPACED_LETTER})+|[{UNSPACED}]")
"""A rough word, for comparing texts. In a script without spaces it is one character."""


@dataclass(frozen=True)
class WordTokens:
    text: str  # Without the line break, if it is broken over two lines.
    span: Span
    tokens: tuple[int, ...]


def group_words(text: str, spans: Sequence[Span | None]) -> list[WordTokens]:
    """Words, given each token's span. Punctuation stands alone, and so does each token of unspaced scripts.

    A token that is only a space belongs to the next word. Control and prompt tokens belong to none.
    """
    groups: list[tuple[int, int, list[int]]] = []
    waiting: list[int] = []
    for index, span in enumerate(spans):
        if span is None:
            continue
        start, end = span
        if not text[start:end].strip():
            waiting.append(index)
            continue
        if groups and (
            start < groups[-1][1] or (start == groups[-1][1] and _INSIDE_A_WORD.match(text, start))
        ):
            first, last, tokens = groups.pop()
            groups.append((first, max(last, end), [*tokens, *waiting, index]))
        else:
            groups.append((start, end, [*waiting, index]))
        waiting = []
    return [
        WordTokens(_LINE_BREAK.sub("", text[start:end]), (start, end), tuple(tokens))
        for start, end, tokens in groups
    ]


def folded_words(text: str) -> list[str]:
    """Its rough words, case-folded."""
    return (_ASCII_WORD if text.isascii() else WORD).findall(text.casefold())


def word_at(text: str, position: int) -> Span | None:
    """The word that holds a position, or ends at it."""
    spans = (word.span for word in group_words(text, [(index, index + 1) for index in range(len(text))]))
    touching = [(start, end) for start, end in spans if start <= position <= end]
    return max(touching, key=lambda span: (text[span[0]].isalnum(), span[0]), default=None)
