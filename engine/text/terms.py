"""Terms that a translation must have or avoid. They match whole words, in the case typed."""

import unicodedata
from functools import cache

import regex

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Span
from beamscope.engine.text.words import SPACED_LETTER

LONGEST_TERM = 200
TRANSLATES = " => "
_ALIKE = ("'’", "șş", "țţ", "ȘŞ", "ȚŢ")  # Models and keyboards differ in which of a pair they write.
_LETTER = regex.compile(SPACED_LETTER)


class Term:
    """A trailing `*` allows any ending. In a script without spaces, a term matches anywhere.

    A required term may name the words that it translates, as in `customer => Auftraggeber`. It then stands in
    their place, each time that the source has them, and with any ending.
    """

    def __init__(self, typed: str) -> None:
        self.typed = " ".join(unicodedata.normalize("NFC", typed).split())
        self.source, _, written = self.typed.rpartition(TRANSLATES)
        self.text = written.removesuffix("*").rstrip()
        if not 0 < len(self.text) <= LONGEST_TERM:
            raise BeamscopeError(
                f"A term takes 1 to {LONGEST_TERM} characters, which {typed[:30]!r} does not."
            )
        self.starts_word = is_letter(self.text[0])
        takes_ending = self.typed.endswith("*") or (bool(self.source) and may_inflect(self.text))
        self.ends_word = is_letter(self.text[-1]) and not takes_ending
        start = f"(?<!{SPACED_LETTER})" if self.starts_word else ""
        end = f"(?!{SPACED_LETTER})" if self.ends_word else ""
        self._pattern = regex.compile(start + pattern_of(self.text) + end)

    def respelt(self, text: str) -> "Term":
        """With the same source word and ending."""
        before, _, after = self.typed.rpartition(self.text)
        return Term(before + text + after)

    def spans(self, text: str) -> list[Span]:
        return [found.span() for found in self._pattern.finditer(text)]

    def is_in(self, text: str) -> bool:
        return self._pattern.search(text) is not None

    def is_settled_in(self, text: str) -> bool:
        """Whether it stays in an unfinished text, whatever follows."""
        return self.is_in(text + "a")

    def rules_out(self, required: "Term") -> bool:
        """Whether a ban on this term leaves no way to write the other."""
        return self.is_settled_in(f"{required.text} " if required.ends_word else required.text)

    def spellings(self) -> list[str]:
        """As typed first."""
        sides = (str.maketrans({a: pair[side] for pair in _ALIKE for a in pair}) for side in (0, 1))
        return list(dict.fromkeys([self.text, *(self.text.translate(side) for side in sides)]))


def pattern_of(text: str) -> str:
    """A regular expression for a text in any of its spellings."""
    return "".join(
        r"\s+" if c == " " else next((f"[{pair}]" for pair in _ALIKE if c in pair), regex.escape(c))
        for c in text
    )


def may_inflect(word: str) -> bool:
    return len(word) > 2 and word[-1].isalpha() and is_letter(word[-1])


@cache
def is_letter(character: str) -> bool:
    """Of a script that puts spaces between words. Digits count."""
    return _LETTER.match(character) is not None
