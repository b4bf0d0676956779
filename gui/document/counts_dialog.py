"""The counts for a quote."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFrame, QGridLayout, QWidget

from beamscope.engine.document.counts import WorkCount, count_work
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.storage.cancelling import report_progress
from beamscope.engine.storage.table import delimited
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.layouts import vbox
from beamscope.gui.widgets.naming import styled
from beamscope.gui.widgets.text import plain_label

_HEADINGS = ("", *map(str.capitalize, WorkCount._fields))
_METHOD = (
    "Each segment of the source counts once, in the first row that fits. Characters include spaces. "
    "In scripts without spaces, each letter counts as a word."
)


class CountsDialog(QDialog):
    def __init__(self, bench: Workbench, parent: QWidget) -> None:
        """Counts first, and raises CancelledError if the user gives that up."""
        rows = list(bench.rows)
        work = partial(
            count_work, rows, bench.documents, bench.memory, partial(report_progress, total=len(rows))
        )
        self.counts = wait_for(parent, "Counting…", work)
        super().__init__(parent)
        self.setWindowTitle("Counts for a quote")
        card = styled(QFrame(), "card")
        grid = QGridLayout(card)
        grid.setHorizontalSpacing(28)
        grid.setColumnStretch(0, 1)
        for line, (kind, values) in enumerate({"": _HEADINGS[1:], **self.counts}.items()):
            style = {"": "muted", "Total": "title"}.get(kind, "")
            grid.addWidget(plain_label(kind, style), line, 0)
            for place, (heading, value) in enumerate(zip(WorkCount._fields, values, strict=True), 1):
                cell = plain_label(f"{value:,}" if kind else str(value), style)
                cell.setAccessibleName(f"{kind}: {value} {heading}" if kind else "")
                grid.addWidget(cell, line, place, Qt.AlignmentFlag.AlignRight)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.copy = buttons.addButton("Copy", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy.setShortcut(QKeySequence.StandardKey.Copy)
        self.copy.clicked.connect(self._copy)
        client = bench.references.client_name
        memories = ", ".join(
            filter(None, (*bench.resources["memory"], client and f"what was confirmed for {client}"))
        )
        against = f"Matches are against {memories}." if memories else "Add a memory to count matches too."
        vbox(
            plain_label(bench.title, "title", wrap=True),
            card,
            plain_label(f"{_METHOD} {against}", "muted", wrap=True),
            buttons,
            on=self,
        )

    def _copy(self) -> None:
        """With tabs, so that it pastes into a spreadsheet's cells."""
        rows = [_HEADINGS, *((kind, *count) for kind, count in self.counts.items())]
        QGuiApplication.clipboard().setText(delimited(rows, "\t").replace("\r\n", "\n"))
        self.copy.setText("Copied")
