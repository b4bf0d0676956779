"""Text in capitals. Models have seen little of it, so they read it in sentence case."""

from collections.abc import Callable, Iterator, Sequence

import regex

from beamscope.engine import languages
from beamscope.engine.events import Span

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:['’]\p{L}+)?")
_LABEL = regex.compile(r"[^\p{Ll}\p{Lo}:!]*\p{Lu}{4}[^\p{Ll}\p{Lo}:!]*[:!](?=\s)")  # "WARNING: Do not"
_LABEL_END = regex.compile(r"[:!：！]")
_OPENS_SENTENCE = regex.compile(r"(?r)(?:^|[.!?:]\s)[^\p{L}\d]*")
_DOTTED_I = str.maketrans({"i": "İ"})
_DOTLESS_I = str.maketrans({"I": "ı", "İ": "i"})


def in_capitals(text: str, skipped: Sequence[Span]) -> int:
    """How many of a text's first characters are in capitals: all, those of a label such as NOTE:, or none."""
    for start, end in skipped:
        text = text[:start] + " " * (end - start) + text[end:]
    words = _WORD.findall(text)
    if words and not regex.search(r"[\p{Ll}\p{Lo}--ß]", text, regex.V1):
        return len(text) if max(map(len, words)) > 1 else 0
    return found.end() if (found := _LABEL.match(text)) else 0


def end_of_label(translation: str) -> int:
    """Where the translation of a label in capitals ends. 0 if the model has dropped its punctuation."""
    return found.end() if (found := _LABEL_END.search(translation)) else 0


def sentence_case(
    text: str, end: int, language: str, cost: Callable[[str], int]
) -> Iterator[tuple[Span, str]]:
    """Each word in capitals before `end`, with its usual spelling: that with the fewest tokens."""
    for word in _WORD.finditer(text, 0, end):
        if word[0] != upper(word[0], language).replace("SS", "ß" if "ß" in word[0] else "SS"):
            continue
        if text[word.start() - 1 : word.start()].isdigit() or text[word.end() : word.end() + 1].isdigit():
            continue  # A code, such as B33.
        lower = (word[0].translate(_DOTLESS_I) if _has_dotless_i(language) else word[0]).lower()
        title = word[0][0] + lower[1:]
        is_i = languages.base(language) == "en" and regex.match(r"i\b", lower)
        spellings = [title] if is_i or _OPENS_SENTENCE.match(text, endpos=word.start()) else [lower, title]
        if len(lower) <= 4 and cost(word[0]) < min(cost(lower), cost(title)):
            continue  # An abbreviation.
        yield word.span(), min(spellings, key=cost)


def upper(text: str, language: str) -> str:
    return (text.translate(_DOTTED_I) if _has_dotless_i(language) else text).upper()


def _has_dotless_i(language: str) -> bool:
    return languages.base(language) in ("tr", "az")
