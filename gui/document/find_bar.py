"""Find in both columns, and replace in the translations."""

from functools import partial

import regex
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPushButton, QWidget

from beamscope.engine.document.rows import Row
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.text.counting import counted
from beamscope.engine.text.tagged import TAG, plain
from beamscope.gui.document.editing import Editing
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.layouts import hbox
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.text import ElidedLabel


class FindBar(QWidget):
    def __init__(self, editing: Editing) -> None:
        super().__init__()
        self._editing = editing
        self.sought, self.replacement = (
            described(QLineEdit(placeholderText=n), n) for n in ("Find", "Replace with")
        )
        self.case, self.whole = QCheckBox("Match case"), QCheckBox("Whole words")
        self.outcome = ElidedLabel("muted")
        self.buttons = {
            text: QPushButton(text) for text in ("Next", "Replace in this segment", "Replace all")
        }
        for button, run in zip(
            self.buttons.values(), (self.find_next, self._replace_here, self._replace_all), strict=True
        ):
            button.clicked.connect(run)
        first, *others = self.buttons.values()
        finding = (self.sought, 1), first, self.case, self.whole
        close = ActionButton(Action(self, "Close", self.put_away, picture="close"))
        hbox(*finding, (self.replacement, 1), *others, (self.outcome, 1), close, on=self, margins=0)
        for signal in (self.sought.textChanged, self.case.toggled, self.whole.toggled):
            signal.connect(self._seek)
        self.sought.returnPressed.connect(self.find_next)
        self.hide()

    @property
    def pattern(self) -> regex.Pattern[str] | None:
        """A tag may stand anywhere within what is found."""
        body = f"{TAG.pattern}*".join(map(regex.escape, self.sought.text()))
        whole = rf"(?<!\w{TAG.pattern}*){body}(?!{TAG.pattern}*\w)" if self.whole.isChecked() else body
        return regex.compile(whole, 0 if self.case.isChecked() else regex.IGNORECASE) if body else None

    def bring_up(self) -> None:
        self.show()
        self.sought.setFocus()
        self.sought.selectAll()
        self._seek()

    def put_away(self) -> None:
        self.hide()
        self._editing.seek(None)
        self._editing.table.setFocus()

    def find_next(self) -> None:
        table, bench, pattern = self._editing.table, self._editing.bench, self.pattern
        if bench and pattern and self._editing.save():
            having = {
                row.key
                for row in bench.rows
                if pattern.search(row.source) or pattern.search(row.target or "")
            }
            found = [number for number, key in enumerate(table.segments.keys) if key in having]
            if found:
                following = next(
                    (number for number in found if number > table.currentIndex().row()), found[0]
                )
                table.go_to(following)
            hidden = f"; {len(having) - len(found):,} more in other views" if len(found) < len(having) else ""
            self.outcome.setText(
                (f"{found.index(following) + 1:,} of {len(found):,}" if found else "Not found") + hidden
            )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.put_away() if event.key() == Qt.Key.Key_Escape else super().keyPressEvent(event)

    def _seek(self) -> None:
        self.outcome.setText("")
        self._editing.seek(self.pattern)

    def _replace_here(self) -> None:
        self._replace(everywhere=False)
        self.find_next()

    def _replace_all(self) -> None:
        self._replace(everywhere=True)

    def _replace(self, *, everywhere: bool) -> None:
        def change(bench: Workbench, row: Row) -> None:
            if pattern := self.pattern:
                text, rows = plain(self.replacement.text()), None if everywhere else [row]
                work = partial(bench.replace_all, pattern, text, rows)
                changed = wait_for(self, "Replacing…", work, can_cancel=False)
                self.outcome.setText(f"Replaced in {counted(len(changed), 'segment')}")
                for each in changed:
                    self._editing.drafter.check(each)

        self._editing.apply(change)
