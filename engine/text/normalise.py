"""Adapting typed text to a model's vocabulary, while remembering where each character came from."""

import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import regex

from beamscope.engine.events import Span
from beamscope.engine.text.line_breaks import joints

_PLAIN = {
    **dict.fromkeys("“”„‟«»″", '"'),
    **dict.fromkeys("‘’‚‛‹›′ʼ`´", "'"),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    "…": "...",
}
_SPECIAL = regex.compile(
    r"(?P<gap>\s{2,}|[^\S ])"
    r"|(?P<invisible>[\u00ad\u200b\u2060\ufeff\u200e\u200f\u202a-\u202e\u2066-\u2069]"
    r"|(?<=\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?)[\u200d\ufe0f])"
    r"|(?P<accented>\p{Latin}\p{M}+)"
    rf"|(?P<mark>[{''.join(_PLAIN)}])"
)


@dataclass(frozen=True)
class Normalised:
    text: str
    origins: list[Span]  # For each character of `text`, the typed characters that it stands for.

    @classmethod
    def unchanged(cls, text: str) -> "Normalised":
        return cls(text, [(index, index + 1) for index in range(len(text))])

    def origin(self, start: int, end: int) -> Span:
        return self.origins[start][0], self.origins[end - 1][1]


def normalise(source: str, knows: Callable[[str], bool], language: str = "en") -> Normalised:
    """One line: single spaces, composed accents, no invisible marks, plain punctuation for unknown kinds.

    The words of `language` tell a word that was broken at a line's end from a compound.
    """
    characters: list[str] = []
    origins: list[Span] = []

    def copy(start: int, end: int) -> None:
        characters.append(source[start:end])
        origins.extend((index, index + 1) for index in range(start, end))

    position = len(source) - len(source.lstrip())
    limit = max(position, len(source.rstrip()))
    for (start, end), replacement in _replacements(source, (position, limit), knows, language):
        copy(position, start)
        position = end
        if origins and not replacement:
            origins[-1] = (origins[-1][0], end)
        characters.append(replacement)
        origins.extend([(start, end)] * len(replacement))
    copy(position, limit)
    return Normalised("".join(characters), origins)


def _replacements(
    source: str, span: Span, knows: Callable[[str], bool], language: str
) -> Iterator[tuple[Span, str]]:
    """What the model reads in place of which typed characters, in order."""
    position, limit = span
    for (start, end), joint in joints(source, language):
        yield from _within_line(source, position, start, knows)
        yield (start, end), joint
        position = end
    yield from _within_line(source, position, limit, knows)


def _within_line(
    source: str, start: int, end: int, knows: Callable[[str], bool]
) -> Iterator[tuple[Span, str]]:
    for found in _SPECIAL.finditer(source, start, end):
        if found.lastgroup == "gap":
            yield found.span(), " "
        elif found.lastgroup == "accented":
            yield found.span(), unicodedata.normalize("NFC", found[0])
        elif found.lastgroup == "mark":
            yield found.span(), found[0] if knows(found[0]) else _PLAIN[found[0]]
        else:
            yield found.span(), ""
