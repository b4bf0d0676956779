"""Minimum Bayes risk: every sample's chrF against every other, and the mean that ranks it."""

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStackedWidget

from beamscope.engine.events import Hypothesis, Utilities
from beamscope.gui.inspection.hypotheses_table import HypothesesTable
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.panel import DockSpec, Panel
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.canvas import LEFT, NO_PEN, RIGHT, Canvas, write
from beamscope.gui.widgets.key import Key
from beamscope.gui.widgets.text import scaled, tooltip

_STRONGEST = 0.9


class UtilityView(Canvas):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self.setAccessibleName("Utility matrix")
        self._inspection = inspection
        self.hypotheses: tuple[Hypothesis, ...] = ()
        self.utilities = Utilities((), ())
        self._cell, self._left = QSizeF(1, 1), 0.0

    def display(self, hypotheses: tuple[Hypothesis, ...], utilities: Utilities) -> None:
        self.hypotheses, self.utilities = hypotheses, utilities
        self.rearrange()

    def arrange(self) -> QSizeF:
        em, room, count = self.em, self.room, max(len(self.hypotheses), 1)
        width = min(max((room.width() - em * 11) / count, em * 0.5), em * 2)
        self._cell = QSizeF(width, min(max((room.height() - em * 2.3) / count, em * 0.95), em * 1.6))
        self._left = max(room.width() - count * width - em * 2.8, em * 8)
        return QSizeF(self._left + count * width + em * 2.8, em * 2.3 + count * self._cell.height())

    def draw(self, painter: QPainter) -> None:
        colours, em, cell, branch = self.colours, self.em, self._cell, self._inspection.branch
        right = self._left + len(self.hypotheses) * cell.width()
        painter.save()
        painter.translate(-self.offset)
        for row, (hypothesis, values) in enumerate(zip(self.hypotheses, self.utilities.matrix, strict=True)):
            line = QRectF(4, em * 1.1 + row * cell.height(), right + em * 2.5, cell.height())
            if not line.intersects(self.area.translated(self.offset)):
                continue
            if branch and branch.tip == hypothesis.node:
                painter.fillRect(line, colours.tint(colours.selected, 0.15))
            painter.setFont(scaled(self.font(), 0.9, bold=row == 0))
            count = self.utilities.counts[row]
            label = (
                f"{row + 1}  "
                + (f"×{count}  " if count > 1 else "")
                + (" ".join(hypothesis.text.split()) or "(empty)")
            )
            write(painter, QRectF(6, line.top(), self._left - 10, line.height()), label, colours.text, LEFT)
            write(painter, line.adjusted(0, 0, -2, 0), f"{hypothesis.score:.1f}", colours.text, RIGHT)
            painter.setFont(scaled(self.font(), 0.72))
            for column, value in enumerate(values):
                box = QRectF(QPointF(self._left + column * cell.width(), line.top()), cell - QSizeF(1, 1))
                painter.fillRect(box, colours.tint(colours.accent, _STRONGEST * value / 100))
                if cell.width() > em * 1.1:
                    write(painter, box, f"{value:.0f}", colours.on_accent if value > 65 else colours.text)
        painter.restore()
        self._draw_frame(painter, right)

    def describe(self, point: QPointF) -> str:
        row, column = self._place(point)
        if not 0 <= row < len(self.hypotheses):
            return ""
        own = self.hypotheses[row]
        if not 0 <= column < len(self.hypotheses):
            drawn = f"{self.utilities.counts[row]} of {sum(self.utilities.counts)} samples"
            return tooltip(
                own.text or "(empty)", f"{drawn}; mean chrF {own.score:.2f}; log p {own.log_prob:.2f}"
            )
        reference = f"against {column + 1}: {self.hypotheses[column].text}"
        return tooltip(f"chrF {self.utilities.matrix[row][column]:.2f}", f"{row + 1}: {own.text}", reference)

    def clicked(self, point: QPointF) -> None:
        self._choose(self._place(point)[0])

    def stepped(self, across: int, down: int) -> bool:
        branch = self._inspection.branch
        row = (
            next((i for i, each in enumerate(self.hypotheses) if branch and each.node == branch.tip), 0)
            + down
        )
        self._choose(row)
        self.scroll_to(QPointF(self.offset.x(), (row + 1.5) * self._cell.height() - self.area.height() / 2))
        return bool(down)

    def _choose(self, row: int) -> None:
        trace = self._inspection.trace
        if trace and trace.hypotheses is self.hypotheses and 0 <= row < len(self.hypotheses):
            self._inspection.choose(self.hypotheses[row].node)

    def _place(self, point: QPointF) -> tuple[int, int]:
        inside = point + self.offset - QPointF(self._left, self.em * 1.1)
        return int(inside.y() // self._cell.height()), int(inside.x() // self._cell.width())

    def _draw_frame(self, painter: QPainter, right: float) -> None:
        colours, em, area, width = self.colours, self.em, self.area, self._cell.width()
        header = QRectF(0, 0, area.width(), em * 1.1)
        footer = QRectF(0, area.height() - em * 1.2, area.width(), em * 1.2)
        for strip in (header, footer):
            painter.fillRect(strip, colours.tint(colours.surface, 0))
        painter.setFont(scaled(self.font(), 0.8))
        header.translate(-self.offset.x(), 0)
        write(painter, QRectF(header.left() + 6, 0, self._left, em), "Sample", colours.muted, LEFT)
        write(painter, QRectF(header.left() + right, 0, em * 2.5, em), "Mean", colours.muted, RIGHT)
        for column in range(0, len(self.hypotheses), 1 if width > em * 0.9 else 5):
            middle = header.left() + self._left + (column + 0.5) * width
            write(painter, QRectF(middle - em, 0, em * 2, em), str(column + 1), colours.muted)
        labels = {0.2: "20", 0.6: "60", 1.0: "100: chrF of the row against the column"}
        key = [
            (colours.tint(colours.accent, _STRONGEST * share), NO_PEN, text) for share, text in labels.items()
        ]
        Key(self, painter, footer.adjusted(6, 0, 0, 0)).boxes(key)


class HypothesesPanel(QStackedWidget, Panel):
    """The ranking, or after minimum Bayes risk the matrix behind it."""

    DOCK = DockSpec("hypotheses", "Hypotheses", row=0, column=1, width=0.36)

    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self._inspection = inspection
        self.table, self.matrix = HypothesesTable(inspection), UtilityView(inspection)
        self.table.setAccessibleName("Hypotheses")
        self.addWidget(self.table)
        self.addWidget(self.matrix)
        self.as_matrix = Action(self, "Utility matrix", self.refresh, checked=True)
        self.switch = ActionButton(self.as_matrix)
        self.controls = [self.switch]

    def refresh(self) -> None:
        trace = self._inspection.trace
        finished = trace.finished if trace and trace.steps and self._inspection.is_final else None
        self.switch.setVisible(bool(finished and finished.utilities))
        if finished and finished.utilities and self.as_matrix.isChecked():
            self.matrix.display(finished.hypotheses, finished.utilities)
            self.setCurrentWidget(self.matrix)
        else:
            self.setCurrentWidget(self.table)
            self.table.refresh()
        self.setFocusProxy(self.currentWidget() or self.table)
