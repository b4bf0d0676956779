"""A project's rows in memory: finding them, their repeats, and changing them with undo."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter

from beamscope.engine.document.memory import Pair
from beamscope.engine.document.project import ClientFile, DocumentProject
from beamscope.engine.document.rows import Key, Row
from beamscope.engine.document.similar import SimilarPairs, similarity
from beamscope.engine.formats.document import Document, Unit
from beamscope.engine.text.tagged import canonical

_UNDOABLE = 1000
_MOST_SIMILAR, _LEAST_SIMILARITY = 200, 0.3
_Change = tuple[list[Row], list[Row]]  # Before and after.


class Ledger:
    """Every change goes to the project's file first."""

    def __init__(self, project: DocumentProject, files: Sequence[ClientFile], rows: Sequence[Row]) -> None:
        self.project = project
        self.files: list[ClientFile] = []  # `Row.file` is an index into these.
        self.rows: list[Row] = []  # Sorted by key.
        self.earlier: list[_Change] = []
        self.later: list[_Change] = []
        self._repeats: dict[object, set[Key]] = defaultdict(set)
        self._keys: dict[str, set[Key]] = {}  # By source.
        self._sources = SimilarPairs()  # Of every source that a row has had, with no translation.
        self._extend(files, rows)

    @property
    def documents(self) -> list[Document]:
        return [file.document for file in self.files]

    def document_of(self, row: Row) -> Document:
        return self.files[row.file].document

    def unit(self, row: Row) -> Unit:
        return self.document_of(row).units[row.unit]

    def index(self, key: Key) -> int:
        """The position in `rows` of the row that contains `key`."""
        index = self._position(key)
        return index if index < len(self.rows) and self.rows[index].key == key else max(index - 1, 0)

    def row(self, key: Key) -> Row:
        return self.rows[self.index(key)]

    def rows_in(self, file: int) -> list[Row]:
        return self.rows[self._position((file, 0, 0)) : self._position((file + 1, 0, 0))]

    def repeats(self, row: Row) -> list[Row]:
        """The other rows with the same source, in any file."""
        return [self.row(key) for key in sorted(self._repeats[self._likeness(row)] - {row.key})]

    def similar_rows(self, row: Row) -> list[Row]:
        """The rows whose sources are so like this one's that its translation may bear on theirs."""
        found = self._sources.candidates(row.source, _MOST_SIMILAR)
        alike = (text for text, _ in found if similarity(row.source, text) >= _LEAST_SIMILARITY)
        return [self.row(key) for text in alike for key in self._keys[text]]

    def confirmed(self) -> list[Pair]:
        return self._confirmed_among(self.rows)

    def change(self, old: list[Row], new: list[Row], *, joining: bool = False) -> None:
        """Replace rows as one undo step. `joining` extends the last step, if that changed the same rows."""
        if old == new:
            return
        self._apply(old, new)
        if joining and self.earlier and [r.key for r in self.earlier[-1][1]] == [r.key for r in old]:
            old = self.earlier.pop()[0]
        self.earlier, self.later = [*self.earlier[1 - _UNDOABLE :], (old, new)], []

    def amend(self, step: object, old: list[Row], new: list[Row]) -> bool:
        """Replace rows as part of a step in `earlier`. False, and no change, if that step has been undone."""
        for before, after in (each for each in self.earlier if each is step):
            self._apply(old, new)
            before += old
            after += new
            return True
        return False

    def move_in_history(self, by: int) -> Key | None:
        """Undo or redo, and return the place of the change."""
        taken, given = (self.earlier, self.later) if by < 0 else (self.later, self.earlier)
        if not taken:
            return None
        before, after = taken[-1] if by < 0 else taken[-1][::-1]
        now = [self.row(row.key) for row in after]  # They may have been translated or checked since.
        self._apply(now, before)
        taken.pop()
        given.append((before, now) if by < 0 else (now, before))
        return before[0].key

    def _confirmed_among(self, rows: Iterable[Row]) -> list[Pair]:
        done = (row for row in rows if row.state == "confirmed" and not self.unit(row).is_locked)
        return [Pair(row.source, row.target) for row in done if row.target]

    def _position(self, key: Key) -> int:
        return bisect_left(self.rows, key, key=attrgetter("key"))

    def _likeness(self, row: Row) -> object:
        document = self.document_of(row)
        is_shared = document.SHARES_REPEATS and not document.is_ambiguous(document.units[row.unit])
        return canonical(row.source) if is_shared else row.key

    def _extend(self, files: Sequence[ClientFile], rows: Sequence[Row]) -> None:
        self.files += files
        self.rows += rows
        for row in rows:
            self._index(row)

    def _index(self, row: Row) -> None:
        self._repeats[self._likeness(row)].add(row.key)
        self._keys.setdefault(row.source, set()).add(row.key)
        if len(self._keys[row.source]) == 1:
            self._sources.add((row.source, ""))

    def _apply(self, old: Sequence[Row], new: Sequence[Row]) -> None:
        """Replace rows, with no undo step."""
        if not old:
            return
        self.project.replace(old, new)
        if [(row.key, row.source) for row in old] == [(row.key, row.source) for row in new]:
            for row in new:
                self.rows[self.index(row.key)] = row
            return
        for row in old:
            del self.rows[self.index(row.key)]
            self._repeats[self._likeness(row)].discard(row.key)
            self._keys[row.source].discard(row.key)
        for row in new:
            self.rows.insert(self._position(row.key), row)
            self._index(row)
