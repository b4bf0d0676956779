"""Probability and entropy along the hypothesis on show."""

import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from beamscope.engine.analysis.narration import percent
from beamscope.engine.analysis.units import Branch, TokenGroup
from beamscope.gui.inspection.doubt import doubt_mark
from beamscope.gui.inspection.empty import why_empty
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.panel import DockSpec, Panel
from beamscope.gui.widgets.canvas import LEFT, RIGHT, write
from beamscope.gui.widgets.column_labels import ColumnLabels
from beamscope.gui.widgets.plot import Plot
from beamscope.gui.widgets.text import number, scaled, tooltip
from beamscope.gui.widgets.theme import appearance


class ConfidenceView(Plot, Panel):
    """Bars against the left axis, and a line against the right. Both share the view's range of 0 to 1."""

    DOCK = DockSpec("confidence", "Confidence", row=1, column=1, width=0.79, tab=2)
    SMALLEST = QSize(140, 50)

    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self._inspection = inspection
        self._branch: Branch | None = None
        self._labels: ColumnLabels | None = None
        self.units: list[TokenGroup] = []
        self.entropy_scale = 1
        self._tinted = False
        self.bars = pg.BarGraphItem(x=[], height=[], width=0.72)
        self.line = pg.PlotCurveItem(antialias=True)
        self.dots = pg.ScatterPlotItem(pen=None)
        for item in (self.bars, self.line, self.dots):
            self.addItem(item)
        self.showAxis("right")
        self.getAxis("bottom").setTicks([[]])
        self.getAxis("left").setTicks([[(0, "0"), (0.5, "50%"), (1, "100%")]])
        self.setYRange(0, 1.06, padding=0)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._look: object = None
        inspection.highlight_changed.connect(self.viewport().update)

    def refresh(self) -> None:
        inspection, colours = self._inspection, appearance().colours
        self._restyle()
        self.say(why_empty(inspection, "How sure the model was of each word appears here."))
        branch = self._branch = inspection.branch
        self.units = [] if self.message or branch is None else branch.units(inspection.subwords)
        if branch and self.units:
            places = list(range(len(self.units)))
            log_probs = [branch.log_prob(unit) for unit in self.units]
            entropies = [branch.entropy(unit) for unit in self.units]
            self.entropy_scale = max(2, 2 * math.ceil(max(entropies) / 2))
            tints = {mark.span: mark.fill for mark in map(doubt_mark, inspection.scored_text.words) if mark}
            self._tinted = bool(tints)
            fills = [
                tints.get(unit.span or (0, 0)) or colours.tint(colours.accent, 0.4) for unit in self.units
            ]
            self.bars.setOpts(
                x=places, height=list(map(math.exp, log_probs)), brushes=fills, pen=pg.mkPen(None)
            )
            heights = [entropy / self.entropy_scale for entropy in entropies]
            self.line.setData(places, heights, pen=pg.mkPen(colours.text, width=1))
            self.dots.setData(places, heights, brush=QColor(colours.text), size=self.em * 0.28)
            self.getAxis("right").setTicks(
                [[(share, f"{share * self.entropy_scale:g}") for share in (0, 0.5, 1)]]
            )
            self.setXRange(-0.6, max(len(places), 6) - 0.4, padding=0)
        self._fit_labels()

    def page_size(self) -> QSize:
        """For an export: wide enough to label every bar."""
        return QSize(round(self.em * max(52, 4 + 1.2 * len(self.units))), self.em * 20)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if "units" in vars(self):  # pyqtgraph's constructor resizes too.
            self._fit_labels()

    def annotate(self, painter: QPainter, area: QRectF) -> None:
        muted, top = appearance().colours.muted, QRectF(6, 0, area.width() - 12, self.em)
        painter.setFont(scaled(self.font(), 0.85))
        tints = "; orange marks a doubtful word" if self._tinted and top.width() > self.em * 24 else ""
        write(painter, top, f"Bars: probability{tints}", muted, LEFT)
        write(painter, top, "Line: entropy, nats", muted, RIGHT)
        self._draw_labels(painter)

    def describe(self, index: int) -> str:
        if self._branch is None or not 0 <= index < len(self.units):
            return ""
        unit = self.units[index]
        log_prob, several = self._branch.log_prob(unit), len(unit.tokens) > 1
        probability = f"Probability {percent(log_prob)}"
        entropy = f"Entropy {number(self._branch.entropy(unit))} nats"
        if several:
            probability += f", the product of its {len(unit.tokens)} tokens"
            entropy += " at its most uncertain token"
        return tooltip(unit.label, probability, entropy)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        unit = self._unit_at(event.position())
        self._inspection.hover("target", unit.span[0] if unit and unit.span else None)

    def leaveEvent(self, event: QEvent) -> None:
        self._inspection.hover("target", None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if unit := self._unit_at(event.position()):
            self._inspection.choose_unit(unit)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if step is None or not self._inspection.move_focus(step):
            event.ignore()

    def _restyle(self) -> None:
        em = self.em
        if self._look != (look := (appearance().colours, em)):
            self._look = look
            self.restyle(2, em * 1.3, 2, 0)
            for side, width in (("left", em * 2.3), ("right", em * 1.4)):
                self.getAxis(side).setStyle(hideOverlappingLabels=False)
                self.getAxis(side).setWidth(width)

    def _pitch(self) -> float:
        return float(max(self.width() - self.em * 3.7, 1) / max(len(self.units), 6))

    def _fit_labels(self) -> None:
        labels = [unit.label for unit in self.units] or [""]
        self._labels = ColumnLabels(labels, scaled(self.font(), 0.85), self._pitch(), self.height() * 0.33)
        self.getAxis("bottom").setHeight(self._labels.height + 2)

    def _draw_labels(self, painter: QPainter) -> None:
        colours, focus = appearance().colours, self._inspection.focus
        every = math.ceil(self.em * 0.7 / self._pitch())
        for index, unit in enumerate(self.units):
            foot, top = (self.plotItem.vb.mapViewToScene(QPointF(index, y)) for y in (0, 1.06))
            chosen = focus is not None and focus.depth - 1 in unit.tokens
            lit = self._inspection.highlight.touches("target", unit.span)
            if chosen or lit:
                shade = QColor(colours.accent if lit else colours.selected)
                shade.setAlphaF(0.14)
                painter.fillRect(
                    QRectF(foot.x() - self._pitch() / 2, top.y(), self._pitch(), foot.y() - top.y()), shade
                )
            if self._labels and index % every == 0:
                ink = colours.selected if chosen else colours.text if unit.span else colours.muted
                self._labels.draw(painter, foot + QPointF(0, 2), unit.label, ink, below=True)

    def _unit_at(self, point: QPointF) -> TokenGroup | None:
        index = self.index_at(point)
        return self.units[index] if 0 <= index < len(self.units) else None
