"""Where a stretch or a point of the source lies in the translation, both as the model has them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import regex

from beamscope.engine.document.tags.masking import Masked
from beamscope.engine.events import Span, Word
from beamscope.engine.text.line_breaks import BREAK_OPPORTUNITY
from beamscope.engine.text.terms import is_letter
from beamscope.engine.text.words import SPACED_LETTER

_WORD = regex.compile(rf"{SPACED_LETTER}+(?:['’-]{SPACED_LETTER}+)*|(?!\s)\X")
_HOST = regex.compile(rf"(?r){SPACED_LETTER}+|[.!?%)\]]")
_ORDINAL = regex.compile(r"\b(?:\d+\.?|[IVXL]+(?=e|è))(\p{Ll}{1,4}|[ºª])\b")
_STOP = regex.compile(r" ?[.,;:!?]+")
_LINKS_PER_SHARE = 15  # Moving a fifteenth of a sentence into another cue costs as much as one crossed link.
_BODY = regex.compile(r"(?s)\w(?:.*\w)?")


class Anchor(NamedTuple):
    span: Span
    is_guess: bool = False


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def trimmed(text: str, start: int, end: int) -> Span:
    part = text[start:end]
    first = min(start + len(part) - len(part.lstrip()), end)
    return first, first + len(part.strip())


def around(text: str, span: Span) -> Span:
    """An empty span grows to the words on either side, so that it can be shown."""
    if span[0] < span[1]:
        return span
    before, after = (
        regex.match(r"(?r)\S*\s*", text, endpos=span[0]),
        regex.match(r"\s*\S*", text, pos=span[0]),
    )
    return trimmed(text, before.start() if before else span[0], after.end() if after else span[0])


class Anchors:
    def __init__(self, source: Masked, text: str, words: Sequence[Word]) -> None:
        self._source, self._text = source.text, text
        self._source_words = [found.span() for found in _WORD.finditer(source.text)]
        self._words = [found.span() for found in _WORD.finditer(text)]
        places = {mark.text: mark.span for mark in source.marks}
        sure = [(places[tag], span) for span, tag in source.find(text)]
        names = set(source.stand_ins), {span for _, span in sure}
        links = sure + [
            (each, word.span)
            for word in words
            for each in word.sources
            if each not in names[0] and word.span not in names[1]
        ]
        self._links = sorted(links + self._copies(links), key=lambda link: link[1])

    def stretch(self, start: int, end: int) -> Anchor:
        """The longest run of words linked to these that no word linked elsewhere interrupts."""
        start, end = trimmed(self._source, start, end)
        if start == end:
            return self.point(start)
        has_letters = bool(_BODY.search(self._source, start, end))
        is_first, is_last = not _BODY.search(self._source, 0, start), not _BODY.search(self._source, end)
        if is_first and is_last and (body := _BODY.search(self._text)) and has_letters:
            return Anchor(
                (body.start() if start else 0, body.end() if self._source[end:] else len(self._text))
            )
        if copied := self._within_copy(start, end):
            return Anchor(copied)
        runs = self._runs((start, end))
        runs = [run for run in runs if has_letters and _BODY.search(self._text, *run)] or runs
        if not runs:
            first = self._cut(start, self._starts())
            ends = [word[1] for word in self._words if word[1] > first] or [first]
            return Anchor((first, self._cut(end, ends)), True)
        first, last = max(runs, key=lambda run: run[1] - run[0])
        if is_letter(self._source[end - 1]) and (body := _BODY.search(self._text, first, last)):
            last = body.end()  # Not a comma that happens to be linked.
        if start == 0 and first == self._links[0][1][0]:
            first = 0
        if end == len(self._source) and last == self._links[-1][1][1]:
            last = len(self._text)
        return Anchor((first, last), len(runs) > 1 or self._splits_word(start) or self._splits_word(end))

    def point(self, position: int) -> Anchor:
        """Beside the word that it touches, or else between its neighbours."""
        if position in (0, len(self._source)):
            return _at(len(self._text) if position else 0)
        if self._splits_word(position) and (copied := self._within_copy(position, position)):
            return Anchor(copied)
        left = next((word for word in reversed(self._source_words) if word[0] < position), None)
        right = next((word for word in self._source_words if word[0] >= position), None)
        after = next((run[1] for run in self._longest(left)), None)
        before = next((run[0] for run in self._longest(right)), None)
        opens = self._source[position - 1].isspace() or self._source[position - 1] in "([{“‘„«"
        if not opens and not self._source[position].isspace():
            before = None
        elif opens and not self._source[position].isspace():
            after = None
        if before is not None and (after is None or (opens and before >= after)):
            return _at(before)
        if after is not None:
            return _at(after, self._splits_word(position))
        return _at(self._cut(position, self._starts() if opens else self._ends()), True)

    def after_copy(self, position: int) -> Anchor | None:
        """After the name, number or stop that ends here, if the translation has it equally often."""
        if not (host := _HOST.match(self._source, endpos=position)):
            return None
        edge = SPACED_LETTER if is_letter(host[0][0]) else r"(?<=\d.?)\d"
        pattern = regex.compile(rf"(?<!{edge}){regex.escape(host[0])}(?!{edge})")
        here, there = ([found.end() for found in pattern.finditer(t)] for t in (self._source, self._text))
        return _at(there[here.index(position)]) if position in here and len(here) == len(there) else None

    def raised_mark(self, position: int) -> Anchor:
        """After its word, or after its clause if it followed a comma or a stop."""
        before = self._source[position - 1 : position]
        if before in tuple(".,;:!?") and position < len(self._source):
            place = self._cut(position - 1, self._ends())
            stop = _STOP.match(self._text, place)
            place = stop.end() if stop else place
            anchor = _at(place, not _STOP.match(self._text[place - 1 : place]))
        else:
            anchor = self.point(position)
        place = len(self._text[: anchor.span[0]].rstrip())
        if self._text[place - 1 : place].isdigit() and before.isalpha():  # It would read as a power.
            return _at(next((end for end in self._ends() if end > place), place), True)
        return anchor

    def ending(self, start: int, end: int) -> Anchor:
        """The letters of the translated ordinal, as in French 1er. Empty if it has none, as German 1."""
        word = next((word for word in self._source_words if overlap(word, (start, end))), (start, end))
        number = self._source[word[0] : start]
        linked = self._runs(word)
        ordinals = [
            (not any(overlap(run, found.span()) for run in linked), found.span(1))
            for found in _ORDINAL.finditer(self._text)
            if found[0].removesuffix(found[1]) == number or any(overlap(run, found.span()) for run in linked)
        ]
        if ordinals:
            return Anchor(min(ordinals)[1])
        return Anchor(self._within_copy(start, end) or self.point(word[1]).span)

    def gap(self, position: int) -> Anchor:
        """For a line break: the space that the fewest links cross."""
        spaces = [found.start() for found in regex.finditer(" +", self._text)]
        is_guess = not self._links or not spaces
        return _at(self._cut(position, spaces or self._ends()), is_guess)

    def cue_gap(self, position: int) -> Anchor:
        """For a cue break: a gap that few links cross, and that leaves each cue its share of reading time."""
        gaps = [found.start() for found in BREAK_OPPORTUNITY.finditer(self._text)] or self._ends()

        def cost(gap: int) -> float:
            imbalance = abs(gap / max(len(self._text), 1) - position / len(self._source))
            is_after_comma = self._text[gap - 1 : gap] in ",;:，、"
            return self._crossings(position, gap) + _LINKS_PER_SHARE * imbalance - is_after_comma

        return _at(min(gaps, key=cost))

    def _crossings(self, position: int, cut: int) -> int:
        """How many links join a word before a cut to one after it."""
        return sum((source[0] < position) != (target[0] < cut) for source, target in self._links)

    def _copies(self, links: list[tuple[Span, Span]]) -> list[tuple[Span, Span]]:
        """Unlinked words that stand once on each side, such as names. They need no attention."""
        once = []
        for side, (text, spans) in enumerate(((self._source, self._source_words), (self._text, self._words))):
            counts = Counter(text[slice(*span)] for span in spans)
            linked = {index for link in links for index in range(*link[side])}
            free = (span for span in spans if span[0] not in linked)
            once.append({word: span for span in free if counts[word := text[slice(*span)]] == 1})
        return [(span, once[1][word]) for word, span in once[0].items() if word in once[1]]

    def _runs(self, span: Span) -> list[Span]:
        own = {target for source, target in self._links if overlap(source, span)}
        runs: list[Span] = []
        goes_on = False
        for _, target in self._links:
            if target in own:
                first, last = runs.pop() if goes_on else target
                runs.append((first, max(last, target[1])))
            goes_on = target in own
        return runs

    def _longest(self, word: Span | None) -> list[Span]:
        return sorted(self._runs(word), key=lambda run: run[0] - run[1])[:1] if word else []

    def _within_copy(self, start: int, end: int) -> Span | None:
        """Part of a word that the translation has unchanged, such as the 2 of CO2."""
        for source, target in self._links:
            is_part = source[0] <= start and end <= source[1] and source != (start, end)
            if is_part and self._source[slice(*source)] == self._text[slice(*target)]:
                return start + target[0] - source[0], end + target[0] - source[0]
        return None

    def _splits_word(self, position: int) -> bool:
        return 0 < position < len(self._source) and all(
            map(is_letter, self._source[position - 1 : position + 1])
        )

    def _starts(self) -> list[int]:
        return [word[0] for word in self._words] or [0]

    def _ends(self) -> list[int]:
        return [word[1] for word in self._words] or [0]

    def _cut(self, position: int, among: list[int]) -> int:
        """The one that the fewest links cross, and of those the nearest in proportion."""
        expected = position * len(self._text) / max(len(self._source), 1)

        def cost(cut: int) -> tuple[int, float]:
            return self._crossings(position, cut), abs(cut - expected)

        return min(among, key=cost)


def _at(position: int, is_guess: bool = False) -> Anchor:
    return Anchor((position, position), is_guess)
