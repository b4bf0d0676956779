"""The counts for a quote, made in a thread."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFrame,
    QGridLayout,
    QLabel,
    QProgressBar,
    QVBoxLayout,
    QWidget,
)

from beamscope.engine.document.counts import KINDS, WorkCount, count_work
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.errors import AbandonedError
from beamscope.engine.storage.table import delimited
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.text import plain_label

_HEADINGS = ("", *map(str.capitalize, WorkCount._fields))
_METHOD = (
    "Each segment of the source counts once, in the first row that fits. Characters include spaces. "
    "In scripts without spaces, each letter counts as a word."
)


class CountsDialog(QDialog):
    def __init__(self, bench: Workbench, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Counts for a quote")
        self.counts: dict[str, WorkCount] = {}
        self._lay_out(bench)
        self._done, stop = 0, Event()

        def advance(done: int) -> None:
            if stop.is_set():
                raise AbandonedError
            self._done = done

        self.finished.connect(lambda: stop.set())
        self.destroyed.connect(lambda: stop.set())
        if application := QGuiApplication.instance():
            application.aboutToQuit.connect(self.reject)
        pool = ThreadPoolExecutor(1)
        self.work = pool.submit(count_work, list(bench.rows), bench.document.units, bench.memory, advance)
        pool.shutdown(wait=False)
        self._timer = QTimer(self, interval=50)
        self._timer.timeout.connect(self._poll)
        self.finished.connect(self._timer.stop)
        self._timer.start()

    def _lay_out(self, bench: Workbench) -> None:
        card = styled(QFrame(), "card")
        grid = QGridLayout(card)
        grid.setHorizontalSpacing(28)
        grid.setColumnStretch(0, 1)
        self._cells: dict[str, list[QLabel]] = {}
        for line, kind in enumerate(("", *KINDS, "Total")):
            style = {"": "muted", "Total": "title"}.get(kind, "")
            cells = [plain_label(text, style) for text in ((kind, "…", "…", "…") if kind else _HEADINGS)]
            self._cells[kind] = cells[1:]
            for place, cell in enumerate(cells):
                grid.addWidget(
                    cell, line, place, Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft
                )
        self.progress = described(QProgressBar(maximum=len(bench.rows)), "Segments counted")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.copy = buttons.addButton("Copy", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy.setShortcut(QKeySequence.StandardKey.Copy)
        self.copy.setEnabled(False)
        self.copy.clicked.connect(self._copy)
        memories = ", ".join(bench.resources["memory"])
        against = f"Matches are against {memories}." if memories else "Add a memory to count matches too."
        column = QVBoxLayout(self)
        for widget in (
            plain_label(bench.document.file.name, "title", wrap=True),
            card,
            plain_label(f"{_METHOD} {against}", "muted", wrap=True),
            self.progress,
            buttons,
        ):
            column.addWidget(widget)

    def _poll(self) -> None:
        self.progress.setValue(self._done)
        if self.work.done():
            self._timer.stop()
            self.counts = self.work.result()
            for kind, count in self.counts.items():
                for cell, heading, value in zip(self._cells[kind], WorkCount._fields, count, strict=True):
                    cell.setText(f"{value:,}")
                    cell.setAccessibleName(f"{kind}: {value} {heading}")
            self.progress.hide()
            self.adjustSize()
            self.copy.setEnabled(True)

    def _copy(self) -> None:
        """With tabs, so that it pastes into a spreadsheet's cells."""
        rows = [_HEADINGS, *((kind, *count) for kind, count in self.counts.items())]
        QGuiApplication.clipboard().setText(delimited(rows, "\t").replace("\r\n", "\n"))
        self.copy.setText("Copied")
