"""Terms that a translation must have or avoid. They match whole words, in the case typed."""

import unicodedata
from functools import cache

import regex

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Span
from beamscope.engine.text.words import SPACED_LETTER

LONGEST_TERM = 200
_ALIKE = ("'’", "șş", "țţ", "ȘŞ", "ȚŢ")  # Models and keyboards differ in which of a pair they write.
_LETTER = regex.compile(SPACED_LETTER)


class Term:
    """A trailing `*` allows any ending. In a script without spaces, a term matches anywhere."""

    def __init__(self, typed: str) -> None:
        self.typed = " ".join(unicodedata.normalize("NFC", typed).split())
        self.text = self.typed.removesuffix("*").rstrip()
        if not 0 < len(self.text) <= LONGEST_TERM:
            raise BeamscopeError(
                f"A term takes 1 to {LONGEST_TERM} characters, which {typed[:30]!r} does not."
            )
        self.starts_word = is_letter(self.text[0])
        self.ends_word = is_letter(self.text[-1]) and not self.typed.endswith("*")
        body = "".join(
            r"\s+" if c == " " else next((f"[{pair}]" for pair in _ALIKE if c in pair), regex.escape(c))
            for c in self.text
        )
        self._pattern = regex.compile(
            f"(?<!{SPACED_LETTER})" * self.starts_word + body + f"(?!{SPACED_LETTER})" * self.ends_word
        )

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


@cache
def is_letter(character: str) -> bool:
    """Of a script that puts spaces between words. Digits count."""
    return _LETTER.match(character) is not None
