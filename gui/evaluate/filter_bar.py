"""The controls that choose the table's rows."""

from collections.abc import Collection, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from beamscope.engine.evaluation.measures import TITLES
from beamscope.engine.evaluation.records import VERDICTS
from beamscope.engine.evaluation.selection import ANY, FAULTY, NONE, Query
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.gui.widgets.layouts import hbox
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.picker import Picker

_TYPING_MS = 150


class FilterBar(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._within: Mapping[int, Collection[int]] | None = None
        self._order = "segment", False
        self.system, self.measure = Picker("System", letters=16), Picker("Metric", letters=5)
        self.verdict, self.flag, self.label = (
            Picker("Verdict", letters=10),
            Picker("Flag", letters=10),
            Picker("Label", letters=10),
        )
        _fill(self.verdict, {"": "Verdicts: all"} | VERDICTS)
        self.search = described(
            QLineEdit(placeholderText="Search", clearButtonEnabled=True),
            "Search sources, outputs and references",
        )
        self.selection = described(QPushButton(), "Show all rows again")  # The page places it.
        self.selection.clicked.connect(lambda: self.select("", None))
        self.selection.hide()
        pause = QTimer(self, singleShot=True, interval=_TYPING_MS)
        pause.timeout.connect(self.changed)
        self.search.textChanged.connect(lambda: pause.start())
        boxes = self.system, self.measure, self.verdict, self.flag, self.label
        for box in boxes:
            box.activated.connect(self.changed)
        hbox(*boxes, (self.search, 1), on=self, margins=0)

    @property
    def query(self) -> Query:
        return Query(
            system=self.system.currentData(),
            metric=self.measure.currentData() or "chrf",
            text=self.search.text().strip(),
            flag=self.flag.currentData() or "",
            verdict=self.verdict.currentData(),
            label=self.label.currentData() or "",
            within=self._within,
            order=self._order[0],
            descending=self._order[1],
        )

    def offer(self, sheet: Sheet | None) -> None:
        """The systems, metrics, flags and categories that it has. A list with nothing to choose is hidden."""
        systems = list(sheet.systems.values()) if sheet else []
        names = {each.system.id: each.system.name for each in systems}
        _fill(self.system, {None: "All systems"} | names)
        scored = sheet.scored_metrics() if sheet else []
        _fill(self.measure, {metric: TITLES[metric] for metric in ("chrf", "bleu", *scored)})
        kinds = sorted({flag.kind for each in systems for flags in each.flags.values() for flag in flags})
        _fill(
            self.flag,
            {"": "Flags: all", ANY: "Flagged", NONE: "Not flagged"} | {kind: kind for kind in kinds},
        )
        labels = (label for each in systems for own in each.labels.values() for label in own.values())
        used = {error.category for label in labels for error in label.errors}
        categories = sorted(used | {category.split("/")[0] for category in used})
        fixed = {"": "Labels: all", ANY: "Labelled", NONE: "Not labelled", FAULTY: "With errors"}
        _fill(self.label, fixed | {category: category for category in categories})
        for box, has_choices in (
            (self.system, len(systems) > 1),
            (self.measure, bool(sheet and sheet.references and systems)),
            (self.verdict, any(each.verdicts.any() for each in systems)),
            (self.flag, bool(kinds)),
            (self.label, any(each.labels for each in systems)),
        ):
            box.setVisible(has_choices or box.currentIndex() > 0)

    def sort(self, order: str, descending: bool) -> None:
        self._order = order, descending
        self.changed.emit()

    def select(self, description: str, within: Mapping[int, Collection[int]] | None) -> None:
        """Keep to the rows that a plot or a summary points at."""
        self._within = within
        short = self.fontMetrics().elidedText(description, Qt.TextElideMode.ElideRight, self.width() // 3)
        self.selection.setText(f"Only: {short}  ✕".replace("&", "&&"))
        self.selection.setVisible(within is not None)
        if within is not None and self.system.currentData() not in (None, *within):
            self.system.setCurrentIndex(0)
        self.changed.emit()

    def clear(self) -> None:
        with QSignalBlocker(self):
            self.search.clear()
            for box in (self.system, self.verdict, self.flag, self.label):
                box.setCurrentIndex(0)
            self.select("", None)


def _fill(box: Picker, labels: Mapping[Any, str]) -> None:
    box.offer(labels, box.currentData())
