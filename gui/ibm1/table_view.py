"""One word's translation table, and how EM arrived at it."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QPushButton, QTreeWidget, QTreeWidgetItem, QWidget

from beamscope.engine.alignment.ibm1_table import Translations
from beamscope.gui.widgets.canvas import CENTRE, RIGHT
from beamscope.gui.widgets.layouts import vbox
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.text import ElidedLabel, plain_label, scaled, tooltip
from beamscope.gui.widgets.theme import appearance

_WORD_EMS, _NUMBER_EMS = 6.8, 2.5  # Columns' widths.


class TableView(QWidget):
    """`word` and `null` belong in the panel's heading."""

    followed = Signal(str)  # The user chose one of the translations.

    def __init__(self, side: str) -> None:
        super().__init__()
        self.word = described(QLineEdit(placeholderText=f"Type a {side} word"), f"A {side} word")
        self.null = described(
            QPushButton("NULL"), "NULL", "The empty word, which yields what no other explains"
        )
        self.rows = described(QTreeWidget(), "Translations")
        self.rows.setRootIsDecorated(False)
        self.rows.setToolTip("")
        self.rows.setFrameShape(QTreeWidget.Shape.NoFrame)
        self.rows.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)  # It would hide the shading.
        self.rows.setAllColumnsShowFocus(True)
        self.rows.header().setStretchLastSection(False)
        self.message = plain_label("", "muted", wrap=True)
        self.message.setAlignment(CENTRE)
        self.message.setMargin(12)
        self.caption = ElidedLabel("muted")
        self.caption.setContentsMargins(6, 0, 6, 0)
        self._table: Translations | None = None
        self._shown: object = None
        vbox((self.rows, 1), (self.message, 1), self.caption, on=self, margins=0, spacing=2)
        self.null.clicked.connect(self.word.clear)
        for chosen in (self.rows.itemClicked, self.rows.itemActivated):
            chosen.connect(lambda item: self.followed.emit(item.text(0)))

    def display(self, table: Translations | None, why_not: str) -> None:
        self.message.setText(why_not)
        self.message.setVisible(table is None)
        self.rows.setVisible(table is not None)
        self.caption.setText(_caption(table) if table else "")
        self._table = table
        self._refill()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refill()

    def _refill(self) -> None:
        table, look = self._table, appearance()
        fitting = int((self.width() / self.fontMetrics().height() - _WORD_EMS) / _NUMBER_EMS)
        shown = table and (table.given, fitting, look.colours, look.zoom)
        if table and shown != self._shown:  # Filling loses the reader's place.
            self._fill(table, _spaced(len(table.history) - 1, max(fitting, 2)))
        self._shown = shown

    def _fill(self, table: Translations, numbers: list[int]) -> None:
        self.rows.clear()
        self.rows.setColumnCount(len(numbers) + 1)
        self.rows.setHeaderLabels(["After iteration", *map(str, numbers)])
        self.rows.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.rows.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for column in range(1, len(numbers) + 1):
            self.rows.headerItem().setTextAlignment(column, RIGHT)
        for word, history in zip(table.words, table.history.T, strict=True):
            self.rows.addTopLevelItem(
                self._item(table.given or "NULL", word, {n: history[n] for n in numbers})
            )
        self.rows.scrollToTop()

    def _item(self, given: str, word: str, history: dict[int, float]) -> QTreeWidgetItem:
        colours, item = appearance().colours, QTreeWidgetItem([word])
        item.setToolTip(0, tooltip(word))
        item.setTextAlignment(0, Qt.AlignmentFlag.AlignAbsolute | Qt.AlignmentFlag.AlignVCenter)
        for column, (iteration, t) in enumerate(history.items(), 1):
            item.setText(column, f"{t:.3f}")
            item.setTextAlignment(column, RIGHT)
            item.setBackground(column, colours.tint(colours.accent, 0.5 * t**0.6))
            item.setToolTip(column, tooltip(f"t({word} | {given}) = {t:.4g} after iteration {iteration}"))
        item.setFont(len(history), scaled(self.font(), 1, bold=True))
        return item


def _spaced(last: int, most: int) -> list[int]:
    """Iterations from 1 to the last. They are spaced geometrically, since EM changes most at first."""
    numbers = [0]
    for ideal in np.geomspace(1, last, min(last, most)):
        numbers.append(max(round(ideal), numbers[-1] + 1))
    return numbers[1:]


def _caption(table: Translations) -> str:
    seen = f"“{table.given}” occurs {table.occurrences:,}×" if table.given else "NULL, the empty word"
    return f"{seen}. Top {len(table.words):,} of {table.candidates:,} candidates."
