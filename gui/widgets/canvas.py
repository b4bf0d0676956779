"""The base of the hand-drawn views: scrolling, dragging, zooming, tooltips and an empty state."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPicture,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame, QToolTip

from beamscope.gui.widgets.theme import Colours, appearance

CENTRE = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignAbsolute
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignAbsolute
NO_PEN = QPen(Qt.PenStyle.NoPen)
ZOOM_STEP = 1.2


class Canvas(QAbstractScrollArea):
    """A subclass measures itself in `arrange` and paints in `draw`. Points are the viewport's.

    One that takes its geometry from `area`, `room` and `offset` alone can be exported whole.
    """

    PAGE = (52, 22)  # The room that an exported drawing is arranged for, in ems.

    def __init__(self) -> None:
        super().__init__()
        self.message = ""  # Shown in place of the drawing.
        self._pressed: QPointF | None = None
        self._dragging = False
        self._page: QSizeF | None = None  # Stands in for the viewport during an export.
        self._key_width = 0.0
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.viewport().setMouseTracking(True)
        for bar in (self.horizontalScrollBar(), self.verticalScrollBar()):
            bar.setSingleStep(24)

    def arrange(self) -> QSizeF:
        """Lay the drawing out for the viewport's size, and return the size that it needs."""
        raise NotImplementedError

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def describe(self, point: QPointF) -> str:
        """The tooltip."""
        return ""

    def hovered(self, point: QPointF | None) -> None: ...

    def clicked(self, point: QPointF) -> None: ...

    def zoom_by(self, factor: float, anchor: QPointF | None = None) -> None: ...

    def stepped(self, across: int, down: int) -> bool:
        """An arrow key was pressed. Return False to scroll instead."""
        return False

    @property
    def colours(self) -> Colours:
        return appearance().colours

    @property
    def em(self) -> float:
        return QFontMetricsF(self.font()).height()

    @property
    def is_exporting(self) -> bool:
        return self._page is not None

    @property
    def area(self) -> QRectF:
        return QRectF(self.viewport().rect()) if self._page is None else QRectF(QPointF(), self._page)

    @property
    def room(self) -> QSizeF:
        """The size to fit into. It leaves space for a scroll bar, so that showing one changes nothing."""
        if self.is_exporting:
            return QSizeF(*self.PAGE) * self.em
        return QSizeF(self.maximumViewportSize()) - QSizeF(10, 10)

    @property
    def offset(self) -> QPointF:
        if self.is_exporting:
            return QPointF()
        return QPointF(self.horizontalScrollBar().value(), self.verticalScrollBar().value())

    def scroll_to(self, offset: QPointF) -> None:
        self.horizontalScrollBar().setValue(round(offset.x()))
        self.verticalScrollBar().setValue(round(offset.y()))

    def rearrange(self) -> None:
        size = QSizeF(0, 0) if self.message else self.arrange()
        for bar, needed, shown in (
            (self.horizontalScrollBar(), size.width(), self.viewport().width()),
            (self.verticalScrollBar(), size.height(), self.viewport().height()),
        ):
            bar.setRange(0, max(0, int(needed - shown)))
            bar.setPageStep(shown)
        self.viewport().update()

    @contextmanager
    def whole(self) -> Iterator[QSizeF]:
        """Within this, `draw` paints all of the drawing on a page of the size given."""
        self._page, self._key_width = QSizeF(), 0.0
        try:
            needed = self.arrange()
            self._page = QSizeF(needed.width() or self.room.width(), needed.height() or self.room.height())
            rehearsal = QPicture()  # Drawing is what measures the legend.
            with QPainter(rehearsal) as painter:
                painter.setFont(self.font())
                self.draw(painter)
            self._page.setWidth(max(self._page.width(), self._key_width))
            yield self._page
        finally:
            self._page = None
            self.arrange()

    def key_reaches(self, right: float) -> None:
        """Where a legend ends, so that an exported page is wide enough for it."""
        self._key_width = max(self._key_width, right + self.em * 0.5)

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 50)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.area, QColor(self.colours.surface))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(self.font())
            if self.message:
                painter.setPen(QColor(self.colours.muted))
                painter.drawText(
                    self.area.adjusted(16, 0, -16, 0), CENTRE | Qt.TextFlag.TextWordWrap, self.message
                )
            else:
                self.draw(painter)
            if self.hasFocus() and self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange):
                painter.setPen(QColor(self.colours.accent))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(self.area.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.rearrange()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(
                event.globalPos(), "" if self.message else self.describe(QPointF(event.pos())), self
            )
            return True
        if event.type() == QEvent.Type.Leave and not self.message:
            self.hovered(None)
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed, self._dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None:
            moved = event.position() - self._pressed
            self._dragging |= moved.manhattanLength() >= QApplication.startDragDistance()
            if self._dragging:
                self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
                self.scroll_to(self.offset - moved)
                self._pressed = event.position()
        elif not self.message:
            self.hovered(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pressed = None
        self.viewport().unsetCursor()
        if not self._dragging and not self.message and event.button() == Qt.MouseButton.LeftButton:
            self.clicked(event.position())

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())
        elif self.verticalScrollBar().maximum() == 0 and event.angleDelta().x() == 0:
            self.scroll_to(self.offset - QPointF(event.angleDelta().y(), 0))
        else:
            super().wheelEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        arrows = {key.Key_Left: (-1, 0), key.Key_Right: (1, 0), key.Key_Up: (0, -1), key.Key_Down: (0, 1)}
        direction = arrows.get(key(event.key()))
        if event.text() in ("+", "=", "-"):
            self.zoom_by(1 / ZOOM_STEP if event.text() == "-" else ZOOM_STEP)
        elif self.message or direction is None or not self.stepped(*direction):
            super().keyPressEvent(event)


def write(
    painter: QPainter, area: QRectF, text: str, colour: str, alignment: Qt.AlignmentFlag = CENTRE
) -> None:
    """One line, with an ellipsis if it is too wide."""
    metrics = QFontMetricsF(painter.font())
    if metrics.horizontalAdvance(text) > area.width() + 1:
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    painter.setPen(QColor(colour))
    painter.drawText(area, alignment | Qt.TextFlag.TextDontClip | Qt.TextFlag.TextSingleLine, text)


def write_across(view: QAbstractScrollArea, message: str) -> None:
    """What an item view says in place of its rows. Call it at the end of its `paintEvent`."""
    with QPainter(view.viewport()) as painter:
        painter.setPen(QColor(appearance().colours.muted))
        painter.drawText(view.viewport().rect(), CENTRE | Qt.TextFlag.TextWordWrap, message)


def text_width(font: QFont, texts: Sequence[str]) -> float:
    return max(map(QFontMetricsF(font).horizontalAdvance, texts), default=0.0)


def pen(colour: str | QColor, width: float = 1.0, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return QPen(QColor(colour), width, style, Qt.PenCapStyle.RoundCap)
