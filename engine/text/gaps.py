"""A *gap* is an unknown token: it stands for characters that a model's vocabulary lacks.

This module finds the gaps of a text, and tells which of an output's are copies of its source's.
"""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import regex

from beamscope.engine.events import Piece, Span, Started
from beamscope.engine.text.words import SPACED_LETTER

UNKNOWN_MARK = "⁇"
STANDARD_LETTERS = str.maketrans("şţŞŢ", "șțȘȚ")

Restored: TypeAlias = Mapping[str, str]
"""The characters for gaps, by `Gap.key`."""

_WORD_BEFORE, _WORD_AFTER = (regex.compile(rf"{way}[\w⁇]*") for way in ("(?r)", ""))
_SPACED_BEFORE, _SPACED_AFTER = (regex.compile(rf"{way}(?:{SPACED_LETTER}|⁇)*") for way in ("(?r)", ""))
_NEIGHBOUR_BEFORE = regex.compile(rf"(?r)((?:{SPACED_LETTER})+|\S)\s*")
_NEIGHBOUR_AFTER = regex.compile(rf"\s*((?:{SPACED_LETTER})+|\S)")
_LATIN = regex.compile(r"\p{Latin}")
_STROKES = str.maketrans("łŁøØđĐı", "lLoOdDi")
_SHARED_LETTERS = 3  # So many in common around a gap make two words forms of one name.


@dataclass(frozen=True)
class Gap:
    before: str  # All the text before it, as the model has it, with a mark for each other gap.
    after: str
    span: Span | None = None  # For a source's gap: where its characters are,
    characters: str = ""  # and what they are.

    @property
    def word(self) -> tuple[str, str]:
        """The letters and digits on each side. In a script without spaces they reach to the punctuation."""
        return _matched(_WORD_BEFORE, self.before), _matched(_WORD_AFTER, self.after)

    @property
    def spaced_word(self) -> tuple[str, str]:
        """The same, without the letters of such a script."""
        return _matched(_SPACED_BEFORE, self.before), _matched(_SPACED_AFTER, self.after)

    @property
    def neighbours(self) -> tuple[str, str]:
        """The nearest word or punctuation mark on each side. Empty at an end of the text."""
        return _matched(_NEIGHBOUR_BEFORE, self.before, 1), _matched(_NEIGHBOUR_AFTER, self.after, 1)

    @property
    def key(self) -> str:
        """The same for each gap that takes the same characters: its word, or else the word before it."""
        left, right = self.word
        return f"{left}[]{right}" if left or right else f"{self.neighbours[0]} []"

    @property
    def is_in_word(self) -> bool:
        """Whether a source's gap is a letter among others, and no symbol."""
        return self.characters[:1].isalpha() and any(map(str.isalpha, "".join(self.spaced_word)))


def gaps_of(pieces: Sequence[Piece]) -> list[Gap]:
    """One for each unknown piece."""
    parts = _parts(pieces)
    return [Gap(UNKNOWN_MARK.join(parts[:i]), UNKNOWN_MARK.join(parts[i:])) for i in range(1, len(parts))]


def source_gaps(started: Started) -> list[Gap]:
    """Those outside the prompt's own words and the stand-ins."""
    tokens = [token for token in started.source_tokens if token.span]
    spans = [token.span for token in tokens if token.piece.kind == "unknown"]
    if not spans:
        return []
    hidden = {each.span for each in started.stand_ins}
    return [
        Gap(gap.before, gap.after, span, started.source[slice(*span)])
        for gap, span in zip(gaps_of([token.piece for token in tokens]), spans, strict=True)
        if span and span not in hidden
    ]


def sure_copies(gaps: Sequence[Gap], offered: Sequence[Gap]) -> dict[int, Gap]:
    """By a gap's index, the source's gap that has the same word around it, or the same word next to it.

    A name may be copied many times. A symbol is copied once.
    """
    copies: dict[int, Gap] = {}
    pairs = [(_agreement(gap, each), i, j) for i, gap in enumerate(gaps) for j, each in enumerate(offered)]
    agreeing = sorted((pair for pair in pairs if pair[0]), key=lambda pair: -pair[0])
    for may_repeat in (False, True):
        for _, i, j in agreeing:
            is_free = offered[j] not in copies.values() or (may_repeat and offered[j].is_in_word)
            if i not in copies and is_free:
                copies[i] = offered[j]
    return copies


def likely_copies(gaps: Mapping[int, Gap], offered: Sequence[Gap]) -> dict[int, Gap]:
    """The same for the gaps that are left. They pair off in order, with one of their own sort."""
    copies, unused = {}, list(offered)
    for index, gap in gaps.items():
        if found := next((each for each in unused if _may_copy(gap, each)), None):
            copies[index] = found
            unused.remove(found)
    return copies


def _may_copy(gap: Gap, original: Gap) -> bool:
    if original.is_in_word:
        return _shared_letters(gap, original) > 0
    # A mark before small letters opens a word of the target language.
    return not gap.spaced_word[1][:1].islower() or original.spaced_word[1][:1].isalpha()


def _agreement(gap: Gap, original: Gap) -> int:
    """How much speaks for one gap being a copy of the other. 0 if that is too little."""
    if original.is_in_word:
        shared, length = _shared_letters(gap, original), len("".join(original.spaced_word))
        is_same_length = len("".join(gap.spaced_word)) == length
        is_enough = shared >= _SHARED_LETTERS or (shared == length and is_same_length)
        return 2 + shared + is_same_length if is_enough else 0
    if not _may_copy(gap, original):
        return 0
    pairs = zip(gap.neighbours, original.neighbours, strict=True)
    return sum(own == other and own not in (",", UNKNOWN_MARK) for own, other in pairs)


def _shared_letters(gap: Gap, original: Gap) -> int:
    (left, right), (own_left, own_right) = (map(folded, each.spaced_word) for each in (gap, original))
    from rapidfuzz.distance import Postfix, Prefix  # Kept out of the first paint.

    return Postfix.similarity(left, own_left) + Prefix.similarity(right, own_right)


def folded(text: str) -> str:
    """For comparing words, whatever their case, and whichever ș and ț they have."""
    return text.casefold().translate(STANDARD_LETTERS)


def unaccented(text: str) -> str:
    """Letter for letter."""
    return "".join(unicodedata.normalize("NFD", c)[0] if _LATIN.match(c) else c for c in text).translate(
        _STROKES
    )


def _parts(pieces: Sequence[Piece]) -> list[str]:
    """The text between the unknown pieces."""
    parts: list[list[bytes]] = [[]]
    for piece in pieces:
        if piece.kind == "unknown":
            parts.append([])
        elif piece.kind == "text":
            parts[-1].append(piece.data)
    return [b"".join(part).decode(errors="replace") for part in parts]


def _matched(pattern: regex.Pattern[str], text: str, group: int = 0) -> str:
    return found[group] if (found := pattern.match(text)) else ""
