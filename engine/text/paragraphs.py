"""Telling the lines of a wrapped paragraph from lines that stand by themselves.

A break is taken for wrapping on the evidence of the words around it (`text/run_on.py`), and of the line being
full: about as wide as its neighbours, so that the next word would not have fitted.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import regex

from beamscope.engine import languages
from beamscope.engine.text import run_on
from beamscope.engine.text.line_breaks import IDEOGRAPHIC, MARGIN, breaks_word, display_width

_NEIGHBOURS = 4  # The lines on either side from which the width of the wrapping is read.
_NARROWEST = 28  # In columns. Narrower lines are more often a list or an address than prose.
_USUAL = 38  # From this width on, a full line is evidence by itself.
_TYPED_WIDTHS = range(60, 81)  # Those of mail and editors. Few headings are so long.
_WIDEST = 140  # Wider lines are more often whole sentences than wrapped ones.
_NEARLY_FULL = 0.85  # Text that was set in a proportional font fills its lines unevenly.
_HALF_FULL = 0.5

_BREAKS = r"\n\r\v\f\x1c-\x1e\x85\u2028\u2029"
_LINE = regex.compile(rf"([^{_BREAKS}]*)(\r\r\n|\r\n|[{_BREAKS}]|\Z)")
_MARGIN = regex.compile(MARGIN)
_LIST_ITEM = regex.compile(
    r"[•‣◦▪●·・]|(?:[-*+–—]|#+|\(?(?:\d{1,3}(?:\.\d+)*|[a-z]|[ivx]+)[.)]|\[[ x\d]+\])\s"
)
_FIELD = regex.compile(r"[\w.-]+(?: [\w.-]+)? ?[:=]\s")  # "Subject: ", "Phone: ", "width = "
_COLUMNS = regex.compile(r"\t|[^\s.!?:] {3,}\S|^\||\s\|\s|[{}]$|\);$")  # Or program code.
_ADDRESS = regex.compile(r"\S*(?:@|://|www\.)\S*[^\s.]")
_COMMA = regex.compile(r"(?r)[,،，、]")
_SALUTATION = regex.compile(
    r"(?:Dear|Hello|Hi|Good|Sehr geehrte|Liebe|Hallo|Guten|Ch[eè]re?|Bonjour|Madame|Monsieur|Estimad[oa]|Hola"
    r"|Gentile|Car[oa]|Prezad[oa]|Beste|Geachte|Stimat[eă]|Dragă|Уважаем\w+)[rs]?\b[^.!?]{0,50}$"
)
_FIRST_PIECE = regex.compile(rf"{IDEOGRAPHIC}|[\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}]|\S+")


@dataclass(frozen=True, slots=True)
class Line:
    """A line that is not blank."""

    margin: str  # Its indentation, and the marks of quoted mail.
    text: str  # Without the margin, and without white space at its end.
    start: int  # Of `text`, in the whole text.
    width: int  # In columns, with the margin.

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def paragraphs(text: str, language: str, *, join_lines: bool = False) -> Iterator[list[Line]]:
    """A text's lines, grouped where they run on. With `join_lines` all do, unless a list item follows."""
    for block in _blocks(text):
        joins = [True] * (len(block) - 1) if join_lines else _Block(block, language).joins()
        paragraph = [block[0]]
        for line, is_joined in zip(block[1:], joins, strict=True):
            if not is_joined:
                yield paragraph
                paragraph = []
            paragraph.append(line)
        yield paragraph


def _blocks(text: str) -> Iterator[list[Line]]:
    """Runs of lines with no blank line, page break, list marker or change of quoting between them."""
    block: list[Line] = []
    for found in _LINE.finditer(text):
        whole = found[1].rstrip()
        margin = whole[: len(whole) - len(_MARGIN.sub("", whole, count=1))]
        line = Line(
            margin, whole[len(margin) :], found.start() + len(margin), display_width(whole.expandtabs())
        )
        if block and (_LIST_ITEM.match(line.text) or margin.count(">") != block[-1].margin.count(">")):
            yield block
            block = []
        if line.text:
            block.append(line)
        if block and not (line.text and found[2].startswith(("\r", "\n"))):
            yield block
            block = []


class _Block:
    """Lines that may be wrapped. Break number `i` lies between the lines `i` and `i + 1`."""

    def __init__(self, lines: list[Line], language: str) -> None:
        self._lines, self._language = lines, language
        self._breaks = range(len(lines) - 1)
        self._is_barred = [_stay_apart(above, below) for above, below in pairwise(lines)]
        self._is_closed = [
            run_on.ends_sentence(above.text, below.text, language) for above, below in pairwise(lines)
        ]
        self._widths = [self._wrapping_width(i) for i in self._breaks]
        self._fills = [self._fill(i) for i in self._breaks]
        self._stops_short = [
            fill < _NEARLY_FULL and run_on.starts_small(below.text) and not _is_greeting(above.text, fill)
            for (above, below), fill in zip(pairwise(lines), self._fills, strict=True)
        ]
        self._finds_stop = [False] * len(
            lines
        )  # Whether a sentence that is open above a line comes to an end.
        for i in reversed(range(1, len(lines))):
            goes_on = i in self._breaks and not self._is_barred[i] and self._fills[i] > _HALF_FULL
            has_end = run_on.has_stop(lines[i].text) or lines[i].text.endswith(":")
            self._finds_stop[i] = has_end or (goes_on and self._finds_stop[i + 1])

    def joins(self) -> list[bool]:
        """For each break, whether it is wrapping."""
        joins: list[bool] = []
        for i in self._breaks:
            is_open = not (self._is_barred[i] or self._is_closed[i])
            joins.append(is_open and self._runs_on(i, is_continued=i > 0 and joins[i - 1]))
        for step, order in ((-1, self._breaks), (1, reversed(self._breaks))):
            for i in order:
                if not joins[i] and i + step in self._breaks and joins[i + step]:
                    joins[i] = self._is_like_its_neighbour(i)
        return joins

    def _runs_on(self, i: int, *, is_continued: bool) -> bool:
        """Whether a line that ends no sentence plainly goes on in the next. It may continue the one above."""
        above, below = self._lines[i].text, self._lines[i + 1].text
        if breaks_word(above, below):
            return True
        if _is_greeting(above, self._fills[i]):
            return False
        if run_on.needs_more(above, self._language) and self._finds_stop[i + 1] and " " in above:
            return run_on.starts_small(below) or (
                self._fills[i] > _HALF_FULL and not self._opens_sentence(below)
            )
        if above.endswith((":", "：")):
            return False
        if run_on.starts_small(below):
            return self._runs_into_small_letter(i, is_continued=is_continued)
        if not (_NARROWEST <= self._widths[i] <= _WIDEST and self._fills[i] > _NEARLY_FULL):
            return False
        if run_on.is_caseless(run_on.first_word(below)):
            return self._finds_stop[i + 1] or self._is_evenly_filled(i)
        return self._finds_stop[i + 1] and not self._opens_sentence(below) and self._runs_into_capital(i)

    def _runs_into_small_letter(self, i: int, *, is_continued: bool) -> bool:
        """The items of a bare list start small too, but are uneven or have no full stop."""
        above, below = self._lines[i].text, self._lines[i + 1].text
        fill, width, short_lines = self._fills[i], self._widths[i], self._short_lines_near(i)
        is_begun = is_continued or not run_on.starts_small(above) or run_on.has_stop(above)
        if _ADDRESS.fullmatch(below):  # As in a signature.
            return False
        if not self._finds_stop[i + 1]:
            is_headline = is_begun and fill > 1 and _USUAL <= width <= _WIDEST
            return not short_lines and (is_headline or self._is_evenly_filled(i))
        if not is_begun:
            return not short_lines and fill > _NEARLY_FULL and width >= _USUAL
        if fill > _NEARLY_FULL:
            return short_lines < 3
        return short_lines < 3 and fill > _HALF_FULL and above.count(" ") > 1

    def _runs_into_capital(self, i: int) -> bool:
        """A capital may begin a name or a German noun, if the line above is more than a heading."""
        above, below = self._lines[i].text, self._lines[i + 1].text
        if above.isupper() and below.isupper():
            return True
        if self._fills[i] <= 1 or run_on.is_title(above):
            return False
        if run_on.has_stop(above) or _COMMA.match(above):
            return True
        if run_on.starts_small(above):
            return False
        if self._lines[i].width in _TYPED_WIDTHS:
            return True
        ends_with_capital = above.rsplit(maxsplit=1)[-1].istitle()
        splits_phrase = not ends_with_capital if languages.base(self._language) == "de" else ends_with_capital
        return _USUAL <= self._widths[i] < _TYPED_WIDTHS.stop and splits_phrase

    def _is_like_its_neighbour(self, i: int) -> bool:
        """Whether a break beside one that is wrapping is wrapping too."""
        above, below = self._lines[i].text, self._lines[i + 1].text
        if self._is_barred[i] or not self._finds_stop[i + 1] or self._widths[i] > _WIDEST:
            return False
        if self._short_lines_near(i) > 1:
            return False
        if self._is_closed[i] or above.endswith(":") or self._opens_sentence(below):
            is_heading = i == 0 and not run_on.has_stop(above)
            return self._fills[i] > 1 and self._widths[i] >= _NARROWEST and not is_heading
        return self._fills[i] > _NEARLY_FULL and not _is_greeting(above, self._fills[i])

    def _short_lines_near(self, i: int) -> int:
        """How many lines nearby stop short before a small letter, as no wrapping leaves them."""
        return sum(self._stops_short[max(i - _NEIGHBOURS, 0) : i + _NEIGHBOURS + 1])

    def _is_evenly_filled(self, i: int) -> bool:
        """Whether a break is one of several that end long, full lines: all that unpunctuated text shows."""
        near = self._fills[max(i - 2, 0) : i + 3]
        is_even = self._fills[i] > 0.95 and sum(fill > 0.95 for fill in near) >= max(len(near) - 1, 2)
        return is_even and _USUAL <= self._widths[i] <= _WIDEST

    def _opens_sentence(self, text: str) -> bool:
        return run_on.opens_sentence(text, self._language)

    def _wrapping_width(self, i: int) -> int:
        """That of the widest line nearby. A long address sticks out of any wrapping, and does not count."""
        near = self._lines[max(i - _NEIGHBOURS, 0) : i + _NEIGHBOURS + 1]
        return max(self._lines[i].width, *(line.width for line in near if "://" not in line.text), 1)

    def _fill(self, i: int) -> float:
        """The share of the width that a line would take with the next word. Over 1 if that did not fit."""
        found = _FIRST_PIECE.match(self._lines[i + 1].text)
        return (self._lines[i].width + 1 + display_width(found[0] if found else "")) / self._widths[i]


def _stay_apart(above: Line, below: Line) -> bool:
    """Rows of a table, fields of a form or a mail's header, rules, and the start of an indented paragraph."""
    texts = above.text, below.text
    if any(_COLUMNS.search(text) or not regex.search(r"[^\W_]", text) for text in texts):
        return True
    if above.text.startswith("# ") and not run_on.starts_small(below.text):
        return True
    if all(_FIELD.match(text) for text in texts):
        return True
    is_indented = len(below.margin.expandtabs()) > len(above.margin.expandtabs())
    return is_indented and not (_LIST_ITEM.match(above.text) or run_on.starts_small(below.text))


def _is_greeting(text: str, fill: float) -> bool:
    """Such as "Dear Ms Vogt," or "Kind regards,". Many languages go on after it with a small letter."""
    if not _COMMA.match(text):
        return False
    words = text.count(" ") + 1
    return bool(_SALUTATION.match(text)) or words < 4 or (words < 7 and fill <= 1)
