"""Editing a document's segments: the row in hand, the order of rows, and every change to them."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial

import regex
from PySide6.QtCore import QObject, QTimer, Signal

from beamscope.engine.document.rows import Key, Row, TagError
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Flag
from beamscope.engine.text.counting import counted
from beamscope.engine.text.tagged import Side, Tag, tags_in
from beamscope.gui.document import marks
from beamscope.gui.document.drafter import Drafter
from beamscope.gui.document.table import SegmentsTable
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.actions import key_hint
from beamscope.gui.widgets.banner import Remedies
from beamscope.gui.widgets.marked_editor import Mark
from beamscope.gui.widgets.theme import appearance

VIEWS = {
    "order": "In document order",
    "risk": "Riskiest first",
    "open": "Not yet confirmed",
    "flagged": "Flagged",
    "changed": "Changed by the client",
    "commented": "With a comment",
}
_FILTERS: dict[str, tuple[Callable[[Row], object], str]] = {  # With what is said when no row passes.
    "open": (lambda row: row.state != "confirmed", "Every segment is confirmed."),
    "flagged": (lambda row: row.flags, "No segment is flagged."),
    "changed": (lambda row: row.previous, "No segment was changed by a new version."),
    "commented": (lambda row: row.comment, "No segment has a comment."),
}
_SAVING_MS = 400
_RESTING_MS = 1500  # On a row, before it is saved as the place to come back to.


class Editing(QObject):
    """Each command first saves what was typed. A refusal is reported, and the typed text stays."""

    changed = Signal()
    commanded = Signal()  # A command begins.
    announced = Signal(object, object, object)  # The arguments of `announce`.
    complained = Signal(object, object)  # Those of `complain`.

    def __init__(self, table: SegmentsTable, drafter: Drafter) -> None:
        super().__init__(table)
        self.table, self.drafter = table, drafter
        self.bench: Workbench | None = None
        self.view = "order"
        self.file: int | None = None  # The only one whose rows are listed.
        self.remark = ""  # On the last command. It lasts until the next, or the next edit or move.
        self._is_refused = False  # The complaint on show is about the row in hand.
        self._held: Row | None = None  # As the editors were loaded with it.
        self._is_typing = False
        self._pause = QTimer(self, singleShot=True, interval=_SAVING_MS)
        self._pause.timeout.connect(self.save)
        self._rest = QTimer(self, singleShot=True, interval=_RESTING_MS)
        self._rest.timeout.connect(self._keep_place)
        table.target.textChanged.connect(self._pause.start)
        table.moved.connect(self._follow)
        table.selection_changed.connect(self.changed)
        for cell in (table.source, table.target):
            cell.left_by.connect(self.move_by)
        drafter.changed.connect(self.refresh)
        drafter.refreshed.connect(
            lambda count: self.say(
                f"Your correction changed {counted(count, 'similar segment')}. Undo takes it back."
            )
        )
        drafter.completed.connect(self._rearrange)
        appearance().changed.connect(lambda: self._load(self.row) if self.save() else None)

    @property
    def row(self) -> Row | None:
        return self.bench.row(self._held.key) if self.bench and self._held else None

    def set_bench(self, bench: Workbench | None) -> None:
        """At the place where it was left."""
        self.save()
        self.drafter.stop()
        self._keep_place()
        self.bench = bench
        self.drafter.set_bench(bench)
        self._held, self.file, view, key = None, None, "", None
        if bench:
            self.table.source.set_language(bench.pair[0])
            self.table.target.set_language(bench.pair[1])
            view, _, index = bench.project.fact("place").partition(" ")
            key = bench.rows[int(index)].key if index.isdecimal() and int(index) < len(bench.rows) else None
        self.arrange(view if view in VIEWS else "order", key)

    def choose_view(self, view: str) -> None:
        """Back in document order, the row in hand is seen among its neighbours."""
        self.arrange(view, self.row.key if self.row and view == "order" else None)
        self.table.setFocus()

    def choose_file(self, file: int | None) -> None:
        """List only this file's rows, or with None those of all files."""
        if self.save():
            self.file = file
            self.arrange(self.view, self.row.key if self.row and file in (None, self.row.file) else None)

    def arrange(self, view: str, key: Key | None = None) -> None:
        """Rows keep their places until this is called again, whatever becomes of their risks and states."""
        if not self.save():
            return
        self.view, rows = view, self.bench.rows if self.bench else []
        if key and self.file != key[0]:
            self.file = None
        if self.bench and self.file is not None:
            rows = self.bench.rows_in(self.file)
        if view == "risk":
            rows = sorted(
                rows, key=lambda r: (r.state == "confirmed", r.target is None, not r.flags, -(r.risk or 0.0))
            )
        keep, message = _FILTERS.get(view, (lambda row: True, "This file has no text."))
        rows = [row for row in rows if row.key == key or keep(row)]
        self.table.message = "" if rows else message
        self.table.names_files = view != "risk" and self.bench is not None and len(self.bench.files) > 1
        self._list([row.key for row in rows], key)

    def save(self) -> bool:
        """Whether all that was typed is in the project."""
        cell, row = self.table.target, self.row
        if self.bench is None or row is None or not cell.is_edited:
            return True
        try:
            self.bench.edit(row, cell.tagged, joining=self._is_typing)
        except BeamscopeError as error:
            self.complain(str(error))
            return False
        cell.accept()
        self._held, self._is_typing = self.row, True
        self._withdraw()
        self._check()
        self.refresh()
        return True

    def save_now(self) -> None:
        if self.save() and self.bench:
            self.say(f"Saved in {self.bench.project.path.name}, as every change is.")

    def say(self, remark: str) -> None:
        self.remark = remark
        self.changed.emit()

    def announce(
        self, *sentences: str, remedies: Remedies | None = None, holds: Callable[[], object] | None = None
    ) -> None:
        """In place of the last notice. It stays until the next command, or for as long as it `holds`."""
        self.announced.emit(list(filter(None, sentences)), remedies or {}, holds)

    def complain(self, *sentences: str, remedies: Remedies | None = None) -> None:
        """In place of the last complaint. It stays until the next command."""
        self.complained.emit(list(filter(None, sentences)), remedies or {})

    def apply(self, change: Callable[[Workbench, Row], object]) -> bool:
        """To the row in hand."""
        return self.row is not None and self.run(lambda bench: self.row and change(bench, self.row))

    def run_in_thread(self, message: str, change: Callable[[Workbench], object]) -> bool:
        """As `run`, for a change that may write many rows. It must not touch Qt."""
        return self.run(lambda bench: wait_for(self.table, message, partial(change, bench), can_cancel=False))

    def run(self, change: Callable[[Workbench], object]) -> bool:
        if not (self.save() and self.bench):
            return False
        self.commanded.emit()
        self.remark, self._is_typing, self._is_refused, count = "", False, False, len(self.bench.rows)
        try:
            change(self.bench)
        except TagError as error:
            self.show(error.key)
            self.table.setFocus()
            how = f"Select its words or place the caret, and press {key_hint('Ctrl+T')}."
            self.complain(f"{error} {how}" if self._missing_tags() else str(error))
            self._is_refused = True
            return False
        except BeamscopeError as error:
            self.complain(str(error))
            return False
        if len(self.bench.rows) != count:
            self._relist()
        self._check()
        self.refresh()
        return True

    def confirm(self) -> None:
        """The selected rows, or else the row in hand, and then go to the next that is not confirmed."""
        if self.table.selected:
            self.confirm_many(self.table.selected)
            return

        def change(bench: Workbench, row: Row) -> None:
            if row.state != "confirmed":
                if not row.target:
                    self._is_refused = True
                    raise BeamscopeError("This segment has no translation to confirm.")
                bench.edit(row, row.target, "confirmed")
                self.drafter.learn_from(row)

        if self.apply(change) and (bench := self.bench):
            keys, here = self.table.segments.keys, self.table.currentIndex().row()
            later = (n % len(keys) for n in range(here + 1, here + len(keys)))
            self.table.go_to(next((n for n in later if bench.row(keys[n]).state != "confirmed"), here))
            self.table.target.setFocus()

    def confirm_many(self, keys: Collection[Key]) -> None:
        """As one undo step. It goes to the first that needs a look of its own."""
        left: list[Row] = []
        if not (self.save() and (bench := self.bench)):
            return
        rows = [row for row in map(bench.row, sorted(keys)) if row.state != "confirmed"]
        if self.run_in_thread("Confirming…", lambda bench: left.extend(bench.confirm_all(rows))):
            self.table.select(())
            if left:
                self.show(left[0].key)
            rest = (
                f" {len(left):,} left: no translation, a close match, or wrong numbers or tags."
                if left
                else ""
            )
            self.say(f"Confirmed {counted(len(rows) - len(left), 'segment')}.{rest}")

    def select_by(self, rows: int) -> None:
        self.table.select_to(self.table.currentIndex().row() + rows)

    def set_target(self, tagged: str) -> None:
        self.apply(lambda bench, row: bench.edit(row, tagged))
        self.table.target.setFocus()

    def insert(self, text: str) -> None:
        self.table.target.put(text)
        self.table.target.setFocus()

    def insert_tag(self) -> None:
        """The first of the source's that the translation lacks. A pair goes around selected words."""
        cell, missing = self.table.target, self._missing_tags()
        if missing:
            closing = Tag(missing[0].number, Side.CLOSE)
            words = cell.selected.rstrip()  # Selecting by the word takes the space after it too.
            is_pair = bool(words) and closing in missing[1:]
            self.insert(
                f"{missing[0]!s}{words}{str(closing) if is_pair else ''}{cell.selected[len(words) :]}"
            )
        else:
            self.say("No tag is missing.")

    def dismiss(self, flag: Flag | None = None) -> None:
        """A flag of the row in hand: by default, its first."""
        if flag := flag or next(iter(self.row.flags if self.row else ()), None):
            self.apply(partial(Workbench.dismiss, flag=flag))
        else:
            self.say("This segment has no flag.")

    def merge(self) -> None:
        self.apply(Workbench.merge)

    def split(self) -> None:
        self.apply(partial(Workbench.split, position=self.table.source.caret))

    def move_in_history(self, by: int) -> None:
        places: list[Key | None] = []
        message = "Undoing…" if by < 0 else "Redoing…"
        if self.run_in_thread(message, lambda bench: places.append(bench.move_in_history(by))) and places[0]:
            self.show(places[0])

    def move_by(self, rows: int) -> None:
        self.table.go_to(self.table.currentIndex().row() + rows)

    def show(self, key: Key) -> None:
        keys = self.table.segments.keys
        self.table.go_to(keys.index(key)) if key in keys else self.arrange(self.view, key)

    def seek(self, sought: regex.Pattern[str] | None) -> None:
        self.table.sought = sought
        self.table.restyle()
        self.refresh()

    def refresh(self) -> None:
        row, held = self.row, self._held
        if (
            row
            and held
            and (row.source, row.target) != (held.source, held.target)
            and not self.table.target.is_edited
        ):
            self._load(row)
        self.mark()
        self.table.fit()
        self.changed.emit()

    def mark(self, source: Sequence[Mark] = (), target: Sequence[Mark] = ()) -> None:
        """With further marks, in the plain texts."""
        table, row = self.table, self.row
        if self.bench and row and not table.target.is_edited:
            table.source.mark(
                marks.source_marks(self.bench, row, table.sought) + marks.placed(row.source, *source)
            )
            table.target.mark(marks.target_marks(row, table.sought) + marks.placed(row.target or "", *target))

    def _withdraw(self) -> None:
        """What was said of the row in hand, once it is changed or left."""
        if self._is_refused:
            self.complain()
        self.remark, self._is_refused = "", False

    def _missing_tags(self) -> list[Tag]:
        present = tags_in(self.table.target.tagged)
        return [tag for tag in tags_in(self.table.source.tagged) if tag not in present]

    def _keep_place(self) -> None:
        self._rest.stop()
        if bench := self.bench:
            with suppress(BeamscopeError):  # Only the place is lost.
                bench.project.set_fact(
                    "place", f"{self.view} {bench.index(self.row.key) if self.row else ''}"
                )

    def _rearrange(self) -> None:
        """Once pre-translation has given every row its risk. A translator who has begun stays in place."""
        if self.view != "order" and self.save() and self.bench:
            self.arrange(self.view, self.row.key if self.row and self.bench.earlier else None)

    def _check(self) -> None:
        if (row := self.row) and row.target and row.risk is None and row.origin == "user":
            self.drafter.check(row)

    def _relist(self) -> None:
        """After a merge or a split, the rows of that unit take the place of its first."""
        assert self.bench is not None
        now = {row.key for row in self.bench.rows}
        keys = [key for key in self.table.segments.keys if key in now]
        listed = set(self.table.segments.keys)
        units = {key[:2] for key in keys}
        for key in sorted(key for key in now - listed if key[:2] in units):
            before = self.bench.rows[self.bench.index(key) - 1].key
            if before in keys:
                keys.insert(keys.index(before) + 1, key)
        self._list(keys, self.row.key if self.row else None)

    def _list(self, keys: list[Key], key: Key | None) -> None:
        table, scrolled = self.table, self.table.verticalScrollBar().value()
        self._held = None
        table.select(())
        table.segments.fill(self.bench, keys)
        table.restyle()
        table.updateGeometries()
        table.verticalScrollBar().setValue(scrolled if key else 0)
        table.go_to(keys.index(key) if key in keys else 0)
        self._follow()

    def _follow(self) -> None:
        key = self.table.current
        if self._held and key == self._held.key:
            return
        if not self.save() and self._held:
            self.show(self._held.key)
            return
        self._is_typing = False
        self._withdraw()
        self._load(self.bench.row(key) if self.bench and key else None)
        self.table.target.caret = self.table.source.caret = 0
        self._rest.start()
        self.refresh()

    def _load(self, row: Row | None) -> None:
        self._held = row
        if self.bench and row:
            unit, table = self.bench.unit(row), self.table
            table.source.load(row.source, unit.codes, editable=False)
            table.target.load(row.target or "", unit.codes, editable=not unit.is_locked)
            table.target.takes_lines = "\n" in row.source + (row.target or "")
