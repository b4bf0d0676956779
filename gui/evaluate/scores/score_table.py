"""The systems' corpus scores, above their method and signatures."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QFrame, QTreeWidget, QTreeWidgetItem

from beamscope.engine.evaluation.measures import ABOUT, TITLES
from beamscope.engine.evaluation.tables import MetricTable
from beamscope.gui.widgets.layouts import vbox
from beamscope.gui.widgets.naming import styled
from beamscope.gui.widgets.paragraph import WrappedLabel
from beamscope.gui.widgets.text import plain_label, scaled, tooltip
from beamscope.gui.widgets.theme import appearance


class ScoreTable(QFrame):
    def __init__(self) -> None:
        super().__init__()
        styled(self, "card")
        self._drawn: object = None
        self.rows = QTreeWidget()
        self.rows.setRootIsDecorated(False)
        self.rows.setAccessibleName("Scores of the systems")
        self.empty, self.notes = plain_label(style="muted", wrap=True), WrappedLabel("Method and signatures")
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        styled(self.notes.label, "muted")
        self.notes.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        vbox((self.rows, 1), (self.empty, 1), self.notes, on=self)

    def display(self, table: MetricTable | None, metrics: Sequence[str], stale: Sequence[int]) -> None:
        """The `stale` columns are grey."""
        look = appearance()
        if self._drawn == (state := (table, stale, look.colours, look.zoom)):
            return
        self._drawn = state
        self.rows.setVisible(table is not None)
        self.notes.setVisible(table is not None)
        self.empty.setVisible(table is None)
        self.rows.clear()
        if table is None:
            return
        headings, *body = table.rows
        self.rows.setColumnCount(len(headings))
        self.rows.setHeaderLabels(headings)
        for place, metric in enumerate(metrics, 2):
            self.rows.headerItem().setToolTip(place, tooltip(TITLES[metric], ABOUT[metric]))
        for row, cells in enumerate(body, 1):
            # The p-value goes below its score, so that every metric fits.
            scores = (cell.replace(" (", "\u2028(") for cell in cells[2:])
            item = QTreeWidgetItem(self.rows, [*cells[:2], *scores])
            for place in range(len(cells)):
                item.setTextAlignment(place, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
            for place in range(2, len(cells)):
                item.setFont(place, scaled(QApplication.font(), 1, bold=(row, place) in table.best))
                item.setForeground(place, QColor(look.colours.muted if place in stale else look.colours.text))
        for place in range(len(headings)):
            self.rows.resizeColumnToContents(place)
            self.rows.setColumnWidth(place, self.rows.columnWidth(place) + 16)
        self.notes.setText(
            "\n".join([table.method + (" The best score is bold." if table.best else ""), *table.signatures])
        )
