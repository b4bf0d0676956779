"""The controls that choose the table's rows."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from PySide6.QtCore import QLocale, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QDoubleValidator
from PySide6.QtWidgets import QComboBox, QLineEdit, QPushButton, QWidget

from beamscope.engine.evaluation.measures import TITLES
from beamscope.engine.evaluation.records import METRICS, VERDICTS
from beamscope.engine.evaluation.selection import ANY, FAULTY, NONE, Query
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.gui.widgets.layouts import hbox
from beamscope.gui.widgets.naming import described

_BOUNDED = {"score": "Score", "difference": "Δ", "risk": "Risk, 0–100", "length": "Length"}
_TYPING_MS = 150


class FilterBar(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._within: Mapping[int, Collection[int]] | None = None
        self._order = "segment", False
        self.system, self.measure = _box("System", 11), _box("Metric", 5)
        self.baseline = _box("The system to set it against", 16)
        self.verdict, self.flag, self.label = _box("Verdict", 8), _box("Flag", 6), _box("Label", 6)
        self.bounded = _box("The column to limit", 4)
        _fill(self.verdict, {"": "Verdicts: all"} | VERDICTS)
        _fill(self.bounded, _BOUNDED)
        self.search = described(
            QLineEdit(placeholderText="Search", clearButtonEnabled=True),
            "Search sources, outputs and references",
        )
        self.lowest, self.highest = (
            described(QLineEdit(placeholderText=n), f"{n.capitalize()} this value") for n in ("from", "to")
        )
        self.selection = described(QPushButton(), "Show all rows again")  # The page places it.
        self.selection.clicked.connect(lambda: self.select("", None))
        self.selection.hide()
        pause = QTimer(self, singleShot=True, interval=_TYPING_MS)
        pause.timeout.connect(self.changed)
        for field in (self.lowest, self.highest):
            field.setValidator(validator := QDoubleValidator(field))
            validator.setLocale(QLocale.c())
            field.setMaximumWidth(self.fontMetrics().height() * 3)
        for field in (self.search, self.lowest, self.highest):
            field.textChanged.connect(pause.start)
        row = hbox(on=self, margins=0)
        for box in (
            self.system,
            self.measure,
            self.baseline,
            self.verdict,
            self.flag,
            self.label,
            self.bounded,
        ):
            box.activated.connect(self.changed)
            row.addWidget(box)
        for widget in (self.lowest, self.highest, self.search):
            row.addWidget(widget, widget is self.search)

    @property
    def query(self) -> Query:
        bounded = self.bounded.currentData()
        lowest, highest = (
            _number(field, 100 if bounded == "risk" else 1) for field in (self.lowest, self.highest)
        )
        return Query(
            system=self.system.currentData(),
            metric=self.measure.currentData() or "chrf",
            baseline=self.baseline.currentData(),
            text=self.search.text().strip(),
            flag=self.flag.currentData() or "",
            verdict=self.verdict.currentData(),
            label=self.label.currentData() or "",
            bounded=bounded,
            lowest=lowest,
            highest=highest,
            within=self._within,
            order=self._order[0],
            descending=self._order[1],
        )

    def offer(self, sheet: Sheet | None) -> None:
        """The systems, metrics, flags and categories that it has."""
        systems = list(sheet.systems.values()) if sheet else []
        names = {each.system.id: each.system.name for each in systems}
        _fill(self.system, {None: "All systems"} | names)
        _fill(self.baseline, {None: "No baseline"} | {key: f"Against {name}" for key, name in names.items()})
        scored = (m for m in METRICS if any(not np.isnan(each.numbers[m]).all() for each in systems))
        _fill(self.measure, {metric: TITLES[metric] for metric in ("chrf", "bleu", *scored)})
        self.verdict.setVisible(bool(self.verdict.currentData()) or any(x.verdicts.any() for x in systems))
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
            for field in (self.search, self.lowest, self.highest):
                field.clear()
            for box in (self.system, self.baseline, self.verdict, self.flag, self.label):
                box.setCurrentIndex(0)
            self.select("", None)


def _box(name: str, letters: int) -> QComboBox:
    policy = QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
    box = described(QComboBox(sizeAdjustPolicy=policy, minimumContentsLength=letters), name)
    box.setMinimumWidth(box.fontMetrics().height() * 4)  # So that a narrow window holds them all.
    return box


def _fill(box: QComboBox, choices: Mapping[Any, str]) -> None:
    if [(box.itemData(i), box.itemText(i)) for i in range(box.count())] != list(choices.items()):
        current = box.currentData()
        box.clear()
        for value, text in choices.items():
            box.addItem(text, value)
        box.setCurrentIndex(list(choices).index(current) if current in choices else 0)
        box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 30)


def _number(field: QLineEdit, unit: float) -> float | None:
    return QLocale.c().toDouble(field.text())[0] / unit if field.hasAcceptableInput() else None
