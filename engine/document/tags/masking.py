"""A tagged text as a model is shown it, and the way back for spans.

What must come through unchanged, a placeholder or a formula, is shown as a *stand-in* that the model copies.
What is no part of the sentence, a tag or a citation number, is not shown, and is placed by the word links.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import regex
from rapidfuzz.distance import Indel

from beamscope.engine.document.tags.raised import Raised, find_raised, written
from beamscope.engine.events import Span
from beamscope.engine.text.stand_ins import FAMILIAR, Names, find_names
from beamscope.engine.text.tagged import TAG, Code, Side, Tag, plain
from beamscope.engine.text.terms import is_letter

_TOKEN = regex.compile(rf"{TAG.pattern}|\s+|.", regex.DOTALL)
LINE_BREAK = regex.compile(r"[\t-\r\x85\u2028\u2029]")
_BREAKING_LABEL = regex.compile(r"(?i)break|\b(?:tab|br|lb)\b|\\n")
_COUNT_LABEL = regex.compile(r"(?i)^%.*[diuf]$|count|num|^\W*n\W*$")
_COUNTED = regex.compile(rf"{TAG.pattern}* {TAG.pattern}*\p{{L}}")
_FRACTION = regex.compile(r"\d+\.\d+")
_ORDINAL_ENDING = regex.compile(r"(?:st|nd|rd|th)\b")


@dataclass(frozen=True)
class MaskedPart:
    """What is put back into a model's text.

    That is a tag; a stretch that is carried over with its tags, such as a formula or a citation number; or
    white space that a model would lose: a line break, a tab, or that at either end.
    """

    text: str
    index: int  # In the tagged text.
    span: Span  # In the text shown. Empty but for a stand-in.
    separates: bool = False  # A space is shown in its place.

    @property
    def tag(self) -> Tag | None:
        """A carried stretch moves as one lone tag, with the number of its first."""
        found = TAG.search(self.text)
        if found and self.is_carried:
            return Tag(Tag.of(found[0]).number, Side.ALONE)
        return Tag.of(found[0]) if found else None

    @property
    def is_carried(self) -> bool:
        return len(self.text) > 1 and not self.text.isspace()


@dataclass(frozen=True)
class Masked:
    tagged: str
    codes: Mapping[int, Code]
    names: dict[str, str]  # For a placeholder's tag or a carried stretch, its stand-in.
    text: str
    marks: list[MaskedPart]
    endings: set[int]  # The numbers of the pairs around raised endings, such as the st of 1st.

    @property
    def stand_ins(self) -> list[Span]:
        return [mark.span for mark in self.marks if mark.text in self.names]

    def label(self, tag: str) -> str:
        """What the translator knows a tag or a carried stretch as."""
        if len(tag) > 1:
            return written(tag, self.codes)
        number = Tag.of(tag).number
        return self.codes[number].label if number in self.codes else ""

    def find(self, text: str) -> list[tuple[Span, str]]:
        """The stand-ins in a model's text, each with its tag. Tags that share one take it in turn."""
        tags: dict[str, list[str]] = {}
        for tag, name in self.names.items():
            tags.setdefault(name, []).append(tag)
            if _FRACTION.fullmatch(name):
                tags[name.replace(".", ",")] = tags[name]
        stand_ins = []
        for found in find_names(text, tags):
            waiting = tags[found[0]]
            stand_ins.append((found.span(), waiting.pop(0) if len(waiting) > 1 else waiting[0]))
        return stand_ins

    def readable(self, text: str) -> str:
        """A model's text, with the placeholders' labels for their stand-ins."""
        for (start, end), tag in reversed(self.find(text)):
            text = text[:start] + self.label(tag) + text[end:]
        return text


def mask(tagged: str, codes: Mapping[int, Code], names: dict[str, str] | None = None) -> Masked:
    """A translation is masked with the `names` of its source."""
    raised = find_raised(tagged, codes)
    tagged = raised.tagged
    names = _names(raised, codes) if names is None else names
    tokens = list(_tokens(tagged, raised.formulas + raised.marks))
    unseen = {start for start, _ in raised.marks} | {index for index, part in tokens if TAG.fullmatch(part)}
    solid = [index for index, part in tokens if part in names or not (part.isspace() or index in unseen)]
    text, marks, is_after_name = "", [], False
    for index, part in tokens:
        is_inside = bool(solid) and solid[0] < index < solid[-1]
        if part in names:
            if text and is_letter(text[-1]):
                text += " "
            marks.append(MaskedPart(part, index, (len(text), len(text) + len(names[part]))))
            text, is_after_name = text + names[part], True
        elif part.isspace():
            is_break = bool(LINE_BREAK.search(part))
            if is_break or not is_inside:
                marks.append(MaskedPart(part, index, (len(text), len(text)), is_inside))
            if is_inside and not text[-1].isspace():
                text += " " if is_break else part
        elif index in unseen:
            following = tagged[solid[bisect_left(solid, index)]] if is_inside else ""
            is_tight = is_inside and not (text[-1].isspace() or _spaced(tagged, index + len(part)))
            separates = is_tight and _separates(part, codes, text[-1], following)
            marks.append(MaskedPart(part, index, (len(text), len(text)), separates))
            borders_phrase = is_tight and len(part) == 1 and Tag.of(part).number in raised.phrases
            if separates or (borders_phrase and is_letter(text[-1]) and is_letter(following)):
                text += " "
        else:
            if is_after_name and is_letter(text[-1]) and is_letter(part[0]):
                text += "" if text[-1].isdecimal() and _ORDINAL_ENDING.match(tagged, index) else " "
            text += written(part, codes) if len(part) > 1 else part  # A formula that the source lacks.
            is_after_name = False
    return Masked(tagged, codes, names, text, marks, raised.endings)


def _tokens(tagged: str, whole: list[Span]) -> Iterator[tuple[int, str]]:
    """Each character, run of white space and `whole` stretch, with its index."""
    position = 0
    for start, end in [*sorted(whole), (len(tagged), len(tagged))]:
        yield from ((found.start(), found[0]) for found in _TOKEN.finditer(tagged, position, start))
        if start < end:
            yield start, tagged[start:end]
        position = end


def _spaced(tagged: str, index: int) -> bool:
    while TAG.match(tagged[index]) and index + 1 < len(tagged):
        index += 1
    return tagged[index].isspace()


def _separates(part: str, codes: Mapping[int, Code], before: str, after: str) -> bool:
    """Whether a tag or a raised mark with no space on either side stands between two words."""
    if len(part) > 1:
        return is_letter(before) and is_letter(after)
    if (tag := Tag.of(part)).side is not Side.ALONE:
        return False
    if tag.number in codes and _BREAKING_LABEL.search(codes[tag.number].label):
        return True
    return after.isupper() and (before.islower() or before in ".,:;!?")


def _names(raised: Raised, codes: Mapping[int, Code]) -> dict[str, str]:
    tagged = raised.tagged
    fresh = Names(tagged, (code.sample for code in codes.values()))
    names: dict[str, str] = {}
    for found in TAG.finditer(tagged):
        code = codes.get((tag := Tag.of(found[0])).number)
        if code and code.is_word and tag.side is Side.ALONE:
            counts = _COUNT_LABEL.search(code.label) and _COUNTED.match(tagged, found.end())
            names[found[0]] = code.sample or fresh.new(is_amount=bool(counts))
    rest = "".join(part for _, part in _tokens(tagged, raised.formulas) if len(part) == 1 or part.isspace())
    for start, end in raised.formulas:
        formula, name = tagged[start:end], plain(tagged[start:end])
        shown = written(formula, codes)
        if not FAMILIAR.fullmatch(shown) or name in rest or name in names.values() or name[0] == "X":
            name = fresh.new(is_amount=shown[0].isdecimal())
        names[formula] = name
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
