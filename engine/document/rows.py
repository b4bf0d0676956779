"""A document's segments, as the rows of the editor, and their way back into its units."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Literal, TypeAlias

from beamscope.engine import languages
from beamscope.engine.document.memory import Pair
from beamscope.engine.document.tags.raised import without_citations
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Flag, Word
from beamscope.engine.formats.document import STATES, Document, State, Translation, Unit
from beamscope.engine.quality.dismissal import undismissed
from beamscope.engine.storage.cancelling import cancellable
from beamscope.engine.text.segments import split_sentences
from beamscope.engine.text.tagged import TAG, Side, Tag, numbers_in, plain, renumbered, tag_fault

Key: TypeAlias = tuple[int, int, int]
"""A row's file, unit and start."""


class TagError(BeamscopeError):
    """The tags of the row at `key` could not be written into the document."""

    def __init__(self, message: str, key: Key) -> None:
        super().__init__(message)
        self.key = key


@dataclass(frozen=True, slots=True)
class Row:
    """Its texts are tagged. The spans of its flags and words are in their plain texts."""

    unit: int  # An index into its document's units.
    start: int  # Of its source, in the unit's. Only white space lies between a unit's rows.
    source: str
    target: str | None = None
    state: State = "new"
    origin: Literal["", "model", "memory", "file", "user"] = ""  # "file" until the file's own is touched.
    risk: float | None = None
    flags: tuple[Flag, ...] = ()
    words: tuple[Word, ...] = ()
    dismissed: tuple[Flag, ...] = ()  # Flags that the translator has set aside. They are not among `flags`.
    file: int = 0  # An index into its project's files.
    comment: str = ""  # The translator's. It stays with the segment, whatever becomes of the translation.
    match: int | None = None  # The score of the closest match when it was pre-translated, in percent.
    previous: Pair | None = None  # Its source and translation before the client changed the source.

    @property
    def key(self) -> Key:
        return self.file, self.unit, self.start

    @property
    def end(self) -> int:
        return self.start + len(self.source)

    @property
    def is_raw(self) -> bool:
        """The model's own output, which the translator has neither changed nor confirmed."""
        return (self.state, self.origin) == ("machine", "model")

    @property
    def is_close(self) -> bool:
        """A close match's translation, which the translator has neither changed nor confirmed."""
        return (self.state, self.origin) == ("machine", "memory") and self.match not in (None, 100)

    def cleared(self) -> "Row":
        """The row without its translation, and without what was found out about that."""
        return Row(
            self.unit,
            self.start,
            self.source,
            file=self.file,
            comment=self.comment,
            match=self.match,
            previous=self.previous,
        )

    def with_flags(self, flags: Iterable[Flag]) -> "Row":
        """The row with these flags, except those that the translator has dismissed."""
        return replace(self, flags=undismissed(flags, self.dismissed))


def rows_of(document: Document, file: int = 0) -> Iterator[Row]:
    for number, unit in cancellable(enumerate(document.units)):
        if given := file_row(number, unit):
            yield replace(given, file=file)
        elif plain(unit.source).strip():
            cuts = [] if unit.is_segment else _cuts(document, unit)
            for start, end in pairwise([0, *cuts, len(unit.source)]):
                if unit.source[start:end].strip():
                    yield trimmed(file, number, unit.source, start, end)


def is_literal(document: Document, row: Row) -> bool:
    """Whether a row is copied and not translated, as the name of an option in a help text is."""
    passages = document.passages(document.units[row.unit])
    return not any(start < row.end and row.start < end for start, end in passages)


def file_row(number: int, unit: Unit) -> Row | None:
    """The one row of a unit that its file has translated or locked."""
    if unit.target is None and not unit.is_locked:
        return None
    state: State = "confirmed" if unit.is_final or unit.is_locked else "machine"
    return Row(number, 0, unit.source, unit.target, state, "file")


def copied_to(row: Row, repeat: Row) -> Row:
    """A row's translation, in the place and with the tags of one that repeats it."""
    numbers = dict(zip(numbers_in(row.source), numbers_in(repeat.source), strict=True))
    target = row.target and renumbered(row.target, numbers)
    return replace(
        row,
        file=repeat.file,
        unit=repeat.unit,
        start=repeat.start,
        source=repeat.source,
        target=target,
        comment=repeat.comment,
        previous=repeat.previous,
    )


def joined_comments(rows: Iterable[Row]) -> str:
    return "\n".join(dict.fromkeys(row.comment for row in rows if row.comment))


def merged(first: Row, second: Row, unit: Unit, language: str) -> Row:
    if (first.file, first.unit) != (second.file, second.unit):
        raise BeamscopeError("Only segments of one paragraph, cue or message can be merged.")
    source, previous = unit.source[first.start : second.end], first.previous or second.previous
    comment = joined_comments([first, second])
    row = Row(first.unit, first.start, source, file=first.file, comment=comment, previous=previous)
    if first.target is None and second.target is None:
        return row
    text = _joined([first, second], unit, language)
    return replace(
        row, target=text, state="edited", origin="user", dismissed=first.dismissed + second.dismissed
    )


def split(row: Row, position: int, unit: Unit) -> list[Row]:
    """Split a row at `position` in its source. The first part keeps any translation but the model's.

    It keeps the comment too.
    """
    if not (plain(row.source[:position]).strip() and plain(row.source[position:]).strip()):
        raise BeamscopeError(
            "Put the caret in the source, between the words where the segment is to be split."
        )
    first, second = (
        trimmed(row.file, row.unit, unit.source, *span)
        for span in pairwise((row.start, row.start + position, row.end))
    )
    first = replace(first, comment=row.comment, previous=row.previous)
    is_own = row.target is not None and row.origin != "model"  # The model's is simply made again.
    if is_own:
        first = replace(first, target=row.target, state="edited", origin="user", dismissed=row.dismissed)
    return [first, second]


def require_sound_tags(document: Document, rows: Sequence[Row], first: int = 1) -> None:
    """For one file's rows, which the message numbers from `first`."""
    for number, row in enumerate(rows, first):
        is_new = row.target is not None and row.origin != "file"
        if is_new and (fault := tag_fault(row.source, row.target or "", document.units[row.unit].codes)):
            raise TagError(f"Segment {number:,} cannot be written into the document. {fault}", row.key)


def translations(document: Document, rows: Sequence[Row]) -> dict[str, Translation]:
    """The translation of each changed unit, by its key. An untranslated segment in one keeps its source."""
    require_sound_tags(document, rows)
    found = {}
    for number, group in groupby(rows, lambda row: row.unit):
        own, unit = list(group), document.units[number]
        if any(row.target is not None and row.origin != "file" for row in own):
            text = (
                unit.source[: own[0].start]
                + _joined(own, unit, document.file.target)
                + unit.source[own[-1].end :]
            )
            state = min((row.state for row in own), key=STATES.index)
            found[unit.key] = Translation(text, "machine" if state == "new" else state)
    return found


def _joined(rows: Iterable[Row], unit: Unit, language: str) -> str:
    """A unit's rows as one text, with spaces between sentences only if the target language has them."""
    text, end, spaced = "", None, languages.writes_spaces(language)
    for row in rows:
        if end is not None:
            gap = unit.source[end : row.start]
            if gap in ("", " ") and row.target is not None:
                gap = " " if spaced else ""
            text += gap
        text, end = text + (row.source if row.target is None else row.target), row.end
    return text


def _cuts(document: Document, unit: Unit) -> list[int]:
    """Where a unit is cut into rows: at the edges of its passages, and between their sentences."""
    cuts = []
    for start, end in document.passages(unit):
        text = unit.source[start:end]
        if text != unit.source:  # Within a column, a line break only wraps.
            text = text.replace("\n", " ")
        starts = _sentence_starts(replace(unit, source=text), document.file.source)
        cuts += [start, *(start + cut for cut in starts), end]
    return cuts


def _sentence_starts(unit: Unit, language: str) -> list[int]:
    """Where each sentence but the first starts, with any opening tag or placeholder just before it."""
    tagged, starts, position = unit.source, [], 0
    tags = [found.start() - count for count, found in enumerate(TAG.finditer(tagged))]  # In the plain text.
    for segment in split_sentences(without_citations(tagged, unit.codes), language):
        position += len(segment.before)
        first = position - len(segment.before.lstrip())  # The marks of quoted mail go with their sentence.
        start = first + bisect_right(tags, first)
        while start and TAG.match(tagged[start - 1]) and Tag.of(tagged[start - 1]).side is not Side.CLOSE:
            start -= 1
        starts.append(start)
        position += len(segment.text)
    return starts[1:]


def trimmed(file: int, unit: int, text: str, start: int, end: int) -> Row:
    """A new row for a stretch of a unit's text, without the white space at its ends."""
    part = text[start:end]
    return Row(unit, start + len(part) - len(part.lstrip()), part.strip(), file=file)
