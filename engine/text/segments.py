"""Cutting a text into the segments that a model translates, and putting the results back together."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import regex
import sentencex

from beamscope.engine import languages
from beamscope.engine.text.abbreviations import runs_on
from beamscope.engine.text.line_breaks import breaks_word
from beamscope.engine.text.paragraphs import Line, paragraphs
from beamscope.engine.text.stand_ins import Presentation

# In Latin characters; a Chinese or Japanese one counts three. Models are trained on single sentences,
# and drop or repeat clauses well before their hard limit.
LONGEST_SENTENCE = 600
LONGEST_CLAUSE_RUN = 200

_CONTEXT = 80  # Characters on each side of a stop that show whether it ends a sentence.
_CELL = regex.compile(r"[^\t]+")
_WIDE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_CUTS = [regex.compile(p) for p in (r"[;:]\s|[；：]", r"[,،]\s|[，、]|\s[–—]\s", r"\s", r"\X")]


@dataclass(frozen=True, slots=True)
class Segment:
    """Joined in order, `before + text + after` of all segments is the whole text."""

    before: str
    text: str
    after: str = ""


def split_sentences(
    text: str, language: str, *, join_lines: bool = False, keep_lines: bool = False
) -> list[Segment]:
    """Sentences, or runs of clauses where a sentence is very long. A blank text gives one empty segment.

    A sentence goes on in the next line where that plainly continues it. With `join_lines` every single line
    break is taken for wrapping, unless a list item follows it, and with `keep_lines` none is. The marks of
    quoted mail are separators.
    """
    spans = []
    runs = paragraphs(text, language, join_lines=join_lines)
    for lines in ([line] for run in runs for line in run) if keep_lines else runs:
        flat, offset = _flattened(lines), lines[0].start
        spans += [(offset + start, offset + end) for start, end in _sentences(flat, language) if start < end]
    return _segments(text, spans or [(0, 0)])


def split_lines(text: str) -> list[Segment]:
    """One segment per line, blank lines included."""
    lines = [line.span(1) for line in regex.finditer(r"(?!\Z)([^\r\n]*)(?:\r\n|\n|\r|\Z)", text)]
    return _segments(text, [_trim(text, *line) for line in lines])


def keep_whole(text: str) -> list[Segment]:
    return _segments(text, [_trim(text, 0, len(text))])


def separator(segment: Segment, index: int, target: str) -> str:
    """What precedes a segment's translation: its own separator, or the space that Chinese does not write."""
    if segment.before or index == 0 or not languages.writes_spaces(target):
        return segment.before
    return " "


def is_verbatim(text: str) -> bool:
    """Whether there is nothing to translate: no letter outside what is carried over unchanged."""
    return not Presentation.of(text, ("", "")).has_words


def _flattened(lines: list[Line]) -> str:
    """A paragraph on one line, with every character in its place. No gap opens within a broken word."""
    parts = [lines[0].text]
    for above, below in pairwise(lines):
        filler = "x" if breaks_word(above.text, below.text) else " "
        parts += [filler * (below.start - above.end), below.text]
    return "".join(parts)


def _sentences(line: str, language: str) -> Iterator[tuple[int, int]]:
    for cell in _CELL.finditer(line):
        boundaries = sentencex.get_sentence_boundaries(languages.base(language), cell[0])
        cuts = [cell.start()]
        for cut in (cell.start() + found["end_index"] for found in boundaries[:-1]):
            before = line[max(cuts[-1], cut - _CONTEXT) : cut]
            if not runs_on(before, line[cut : min(cut + _CONTEXT, cell.end())], language):
                cuts.append(cut)
        for start, end in pairwise([*cuts, cell.end()]):
            yield from (_trim(line, *run) for run in _clause_runs(line, start, end))


def _segments(text: str, spans: list[tuple[int, int]]) -> list[Segment]:
    segments = []
    position = 0
    for number, (start, end) in enumerate(spans, 1):
        segments.append(
            Segment(text[position:start], text[start:end], text[end:] if number == len(spans) else "")
        )
        position = end
    return segments


def _trim(text: str, start: int, end: int) -> tuple[int, int]:
    part = text[start:end]
    start += len(part) - len(part.lstrip())
    return start, start + len(part.strip())


def _clause_runs(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    sentence = text[start:end]
    width = len(sentence) + 2 * len(_WIDE.findall(sentence))
    if width > LONGEST_SENTENCE and not is_verbatim(sentence):
        reach = LONGEST_CLAUSE_RUN * len(sentence) // width
        while end - start > reach * 1.25:
            cut = _last_cut(text, start + reach // 4, start + reach)
            yield start, cut
            start = cut
    yield start, end


def _last_cut(text: str, start: int, end: int) -> int:
    """The last of the strongest kind of boundary between two positions."""
    for pattern in _CUTS:
        if cuts := [found.end() for found in pattern.finditer(text, start, end + 1) if found.end() <= end]:
            return int(cuts[-1])
    return end
