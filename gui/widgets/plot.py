"""The base of the pyqtgraph plots: the theme's look, an empty state, tooltips, and no mouse zoom."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip

from beamscope.gui.widgets.canvas import CENTRE
from beamscope.gui.widgets.text import scaled
from beamscope.gui.widgets.theme import appearance


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Its items stand at x = 0, 1, 2 and so on. A subclass paints its labels over the scene in `annotate`."""

    SMALLEST = QSize(180, 140)

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.message = ""  # Shown in place of the plot.
        self.setMouseEnabled(x=False, y=False)
        self.hideButtons()
        # A partial update would leave old annotations behind.
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.scene().contextMenu = []  # pyqtgraph's own export dialog crashes on current Qt.
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def annotate(self, painter: QPainter, area: QRectF) -> None:
        raise NotImplementedError

    def describe(self, index: int) -> str:
        """The tooltip. The index may be out of range."""
        return ""

    @property
    def em(self) -> int:
        return int(self.fontMetrics().height())

    def index_at(self, point: QPointF) -> int:
        return round(float(self.plotItem.vb.mapSceneToView(point).x()))

    def say(self, message: str) -> None:
        self.message = message
        self.plotItem.setVisible(not message)
        self.viewport().update()

    def restyle(self, *margins: float) -> None:
        """The margins are left, top, right and bottom."""
        colours = appearance().colours
        self.setBackground(colours.surface)
        self.plotItem.layout.setContentsMargins(*margins)
        for axis in map(self.getAxis, ("left", "right", "bottom")):
            axis.setPen(colours.border)
            axis.setTextPen(colours.muted)
            axis.setStyle(tickFont=scaled(self.font(), 0.82), tickLength=3)

    def minimumSizeHint(self) -> QSize:
        return self.SMALLEST

    def sizeHint(self) -> QSize:
        return self.SMALLEST

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        area = QRectF(self.viewport().rect())
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.message:
                painter.setPen(QColor(appearance().colours.muted))
                painter.drawText(
                    area.adjusted(16, 0, -16, 0), CENTRE | Qt.TextFlag.TextWordWrap, self.message
                )
            else:
                self.annotate(painter, area)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            text = "" if self.message else self.describe(self.index_at(QPointF(event.pos())))
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return bool(super().viewportEvent(event))

    def mouseReleaseEvent(self, event: Any) -> None:
        event.accept()

    def mousePressEvent(self, event: Any) -> None:
        event.accept()
