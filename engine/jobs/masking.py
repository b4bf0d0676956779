"""A tagged text as a model is shown it, and the way back for spans."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, count

import regex
from rapidfuzz.distance import Indel

from beamscope.engine.events import Span
from beamscope.engine.text.tagged import TAG, Code, Side, Tag
from beamscope.engine.text.terms import is_letter

_TOKEN = regex.compile(rf"{TAG.pattern}|\s+|.", regex.DOTALL)
LINE_BREAK = regex.compile(r"[\t-\r\x85\u2028\u2029]")
_BREAKING_LABEL = regex.compile(r"(?i)break|\b(?:tab|br|lb)\b|\\n")
_COUNT_LABEL = regex.compile(r"(?i)^%.*[diuf]$|count|num|^\W*n\W*$")
_COUNTED = regex.compile(rf"{TAG.pattern}* {TAG.pattern}*\p{{L}}")
_NUMBERS = ("17", "26", "38", "45", "59", "67", "78", "86")


@dataclass(frozen=True)
class Mark:
    """A tag, or white space that a model would lose: a line break, a tab, or that at either end."""

    text: str
    index: int  # In the tagged text.
    span: Span  # In the text shown. Empty but for a placeholder.
    separates: bool = False  # A space is shown in its place.

    @property
    def tag(self) -> Tag | None:
        return None if self.text.isspace() else Tag.of(self.text)


@dataclass(frozen=True)
class Masked:
    tagged: str
    codes: Mapping[int, Code]
    names: dict[str, str]  # For a placeholder's tag, its stand-in.
    text: str
    marks: list[Mark]

    @property
    def stand_ins(self) -> list[Span]:
        return [mark.span for mark in self.marks if mark.text in self.names]

    def label(self, tag: str) -> str:
        number = Tag.of(tag).number
        return self.codes[number].label if number in self.codes else ""

    def find(self, text: str) -> list[tuple[Span, str]]:
        """The stand-ins in a model's text, each with its tag."""
        tags = {name: tag for tag, name in self.names.items()}
        if not tags:
            return []
        pattern = r"(?:(?=\D)|(?<!\d))\L<names>(?!\d)"
        return [(found.span(), tags[found[0]]) for found in regex.finditer(pattern, text, names=list(tags))]

    def readable(self, text: str) -> str:
        """A model's text, with the placeholders' labels for their stand-ins."""
        for (start, end), tag in reversed(self.find(text)):
            text = text[:start] + self.label(tag) + text[end:]
        return text


def mask(tagged: str, codes: Mapping[int, Code], names: dict[str, str] | None = None) -> Masked:
    """A translation is masked with the `names` of its source."""
    names = _names(tagged, codes) if names is None else names
    tokens = list(_TOKEN.finditer(tagged))
    solid = [t.start() for t in tokens if t[0] in names or not (t[0].isspace() or TAG.match(t[0]))]
    text, marks, is_after_name = "", [], False
    for token in tokens:
        part, index = token[0], token.start()
        is_inside = bool(solid) and solid[0] < index < solid[-1]
        if part in names:
            text += " " * (bool(text) and is_letter(text[-1]))
            marks.append(Mark(part, index, (len(text), len(text) + len(names[part]))))
            text, is_after_name = text + names[part], True
        elif part.isspace():
            is_break = bool(LINE_BREAK.search(part))
            if is_break or not is_inside:
                marks.append(Mark(part, index, (len(text), len(text)), is_inside))
            text += (" " if is_break else part) * (is_inside and not text[-1].isspace())
        elif TAG.match(part):
            following = tagged[solid[bisect_left(solid, index)]] if is_inside else ""
            is_tight = is_inside and not (text[-1].isspace() or _spaced(tagged, index))
            separates = is_tight and _separates(Tag.of(part), codes, text[-1], following)
            marks.append(Mark(part, index, (len(text), len(text)), separates))
            text += " " * separates
        else:
            text += " " * (is_after_name and is_letter(text[-1]) and is_letter(part)) + part
            is_after_name = False
    return Masked(tagged, codes, names, text, marks)


def _spaced(tagged: str, index: int) -> bool:
    while TAG.match(tagged[index]) and index + 1 < len(tagged):
        index += 1
    return tagged[index].isspace()


def _separates(tag: Tag, codes: Mapping[int, Code], before: str, after: str) -> bool:
    """Whether a tag with no space on either side stands between two words, and not within one."""
    if tag.side is not Side.ALONE:
        return False
    if tag.number in codes and _BREAKING_LABEL.search(codes[tag.number].label):
        return True
    return after.isupper() and (before.islower() or before in ".,:;!?")


def _names(tagged: str, codes: Mapping[int, Code]) -> dict[str, str]:
    """Models copy "X1" most reliably. A count is a number, or "X1 files" would become "X1-Dateien"."""
    numbers = (number for number in _NUMBERS if number not in tagged)
    letters = (name for n in count(1) if (name := f"X{n}") not in tagged)
    names = {}
    for found in TAG.finditer(tagged):
        code = codes.get((tag := Tag.of(found[0])).number)
        if code and code.is_word and tag.side is Side.ALONE:
            counts = _COUNT_LABEL.search(code.label) and _COUNTED.match(tagged, found.end())
            is_free = code.sample and code.sample not in names.values()
            names[found[0]] = code.sample if is_free else next(chain(numbers, letters) if counts else letters)
    return names


class Carrier:
    """Takes spans to a text that differs in white space, a few characters and what is skipped."""

    def __init__(self, old: str, new: str, skipped: Iterable[Span] = ()) -> None:
        gone = {index for span in skipped for index in range(*span)}
        here = [i for i, character in enumerate(old) if i not in gone and not character.isspace()]
        there = [i for i, character in enumerate(new) if not character.isspace()]
        edits = Indel.opcodes("".join(old[i] for i in here), "".join(new[i] for i in there))
        pairs = [(m.a + k, m.b + k) for m in edits.as_matching_blocks() for k in range(m.size)]
        self._old, self._new = [here[a] for a, _ in pairs], [there[b] for _, b in pairs]

    def spans(self, spans: Iterable[Span]) -> tuple[Span, ...]:
        """Without those of which nothing is left."""
        ranges = ((bisect_left(self._old, start), bisect_left(self._old, end)) for start, end in spans)
        return tuple((self._new[first], self._new[last - 1] + 1) for first, last in ranges if first < last)
