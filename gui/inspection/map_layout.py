"""Where the map's words and notes go. The winner wraps like a text, and notes hang below its words.

Positions run from the start of a line, whichever side that is.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from PySide6.QtCore import QRectF

from beamscope.gui.widgets.word_rows import flow

T = TypeVar("T")


@dataclass(frozen=True)
class Measures:
    width: float  # Of a line.
    word_height: float
    row_height: float  # Of a row of notes.
    gap: float  # Between two notes, and between a word and its notes.
    leading: float = 0.0  # Further room between one line's notes and the next line.


@dataclass(frozen=True)
class Note(Generic[T]):
    item: T
    word: int
    width: float
    is_required: bool = False  # If it finds no place under its word, it goes below the text.


@dataclass
class MapLayout(Generic[T]):
    words: list[QRectF] = field(default_factory=list)
    notes: list[tuple[Note[T], QRectF]] = field(default_factory=list)
    height: float = 0.0
    detached: list[Note[T]] = field(default_factory=list)  # The notes that stand below the text.


def folded(
    widths: Sequence[float],
    spaces: Sequence[float],
    notes: Iterable[Note[T]],
    measures: Measures,
    rows: int,
    *,
    trim: bool = False,
) -> MapLayout[T]:
    """The words as running text, and as many of the notes, in their order, as find a place in `rows` rows.

    No note covers another, or the line that joins another to its word. `trim` drops the rows left empty.
    """
    places = flow(widths, measures.width, spaces)
    lines: dict[int, _Rows] = defaultdict(lambda: _Rows(rows, measures))
    placed: list[tuple[Note[T], int, int, float]] = []
    detached: list[Note[T]] = []
    for note in notes:
        line, anchor = places[note.word]
        if found := lines[line].place(note, anchor):
            placed.append((note, line, *found))
        elif note.is_required:
            detached.append(note)
    if detached:
        last = places[-1][0]
        free = max((row + 1 for _, line, row, _ in placed if line == last), default=0)
        below = flow([note.width for note in detached], measures.width, [measures.gap] * len(detached))
        placed += [(note, last, free + row, x) for note, (row, x) in zip(detached, below, strict=True)]
    counts = [0 if trim else rows] * (places[-1][0] + 1 if places else 0)
    for _, line, row, _ in placed:
        counts[line] = max(counts[line], row + 1)
    return replace(_laid_out(widths, places, placed, counts, measures), detached=detached)


def unfolded(
    widths: Sequence[float], spaces: Sequence[float], notes: Iterable[Note[T]], measures: Measures
) -> MapLayout[T]:
    """Every note, in a column under its word."""
    columns: list[list[Note[T]]] = [[] for _ in widths]
    for note in notes:
        columns[note.word].append(note)
    needed = [
        max([width, *(note.width + measures.gap for note in column)])
        for width, column in zip(widths, columns, strict=True)
    ]
    places = flow(needed, measures.width, spaces)
    counts = [0] * (places[-1][0] + 1 if places else 0)
    placed = []
    for (line, x), column in zip(places, columns, strict=True):
        counts[line] = max(counts[line], len(column))
        placed += [(note, line, row, x) for row, note in enumerate(column)]
    return _laid_out(widths, places, placed, counts, measures)


class _Rows:
    """The rows of notes under one line."""

    def __init__(self, count: int, measures: Measures) -> None:
        self._width, self._gap = measures.width, measures.gap
        self._taken: list[list[tuple[float, float, int]]] = [
            [] for _ in range(count)
        ]  # With each one's word.

    def place(self, note: Note[T], anchor: float) -> tuple[int, float] | None:
        """Take the first free place under the word at `anchor`, and return its row and position."""
        gap, rows = self._gap, list(range(len(self._taken)))
        if note.width > self._width / 4:  # In the first row it would shut out the notes of many words.
            rows[:2] = rows[1::-1]
        x, stem = min(anchor, self._width - note.width), (anchor, anchor + gap * 2)
        for row in rows:
            if any(word != note.word for above in range(row) for word in self._words_in(above, *stem)):
                continue
            if not self._words_in(row, x - gap, x + note.width + gap):
                self._taken[row].append((x, x + note.width, note.word))
                for above in self._taken[:row]:
                    above.append((*stem, note.word))
                return row, x
        return None

    def _words_in(self, row: int, start: float, end: float) -> list[int]:
        return [word for left, right, word in self._taken[row] if left < end and start < right]


def _laid_out(
    widths: Sequence[float],
    places: Sequence[tuple[int, float]],
    placed: Sequence[tuple[Note[T], int, int, float]],
    rows: Sequence[int],
    measures: Measures,
) -> MapLayout[T]:
    tops, first_row = [0.0], measures.word_height + measures.gap
    for count in rows:
        tops.append(tops[-1] + first_row + count * measures.row_height + measures.gap + measures.leading)
    words = [
        QRectF(x, tops[line], width, measures.word_height)
        for (line, x), width in zip(places, widths, strict=True)
    ]
    height = measures.row_height - measures.gap / 2
    notes = [
        (note, QRectF(x, tops[line] + first_row + row * measures.row_height, note.width, height))
        for note, line, row, x in placed
    ]
    return MapLayout(words, notes, tops[-1] - measures.leading)
