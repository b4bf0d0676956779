"""A plain-text editor that marks spans of its text and tells which character the mouse is on."""

import math
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QApplication, QFrame, QTextEdit, QToolTip

from beamscope.engine.events import Span
from beamscope.gui.widgets.fonts import fallback_faces, with_faces
from beamscope.gui.widgets.text import Offsets, displayable, scaled
from beamscope.gui.widgets.theme import appearance

Underline = QTextCharFormat.UnderlineStyle


@dataclass(frozen=True)
class Mark:
    span: Span
    fill: QColor | None = None
    ink: str | None = None
    underline: tuple[Underline, str] | None = None
    outline: str | None = None  # A frame, which leaves the other marks of its span in sight.

    def style(self) -> QTextCharFormat:
        style = QTextCharFormat()
        if self.fill:
            style.setBackground(self.fill)
        if self.ink:
            style.setForeground(QColor(self.ink))
        if self.underline:
            style.setUnderlineStyle(self.underline[0])
            style.setUnderlineColor(QColor(self.underline[1]))
        return style


class MarkedEditor(QTextEdit):
    """Positions in its interface are code points."""

    SCALE = 1.3  # Of the window's text size.
    MEASURED = 3000  # Characters. No window gives an editor the height for more.

    pointed = Signal(object)  # A position, or None.
    clicked = Signal(object)  # The same, for a click that selects nothing.

    def __init__(self, name: str) -> None:
        super().__init__(acceptRichText=False, tabChangesFocus=True)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMouseTracking(True)
        self.describe: Callable[[int], str] = lambda position: ""
        self.text = ""
        self._offsets = Offsets("")
        self._faces: list[str] = []
        self._scale = self.SCALE
        self.outlined: list[Mark] = []
        self.document().contentsChange.connect(self._read_text)
        appearance().changed.connect(self._set_font)
        self._set_font()

    @property
    def caret(self) -> int:
        return self._offsets.from_qt(self.textCursor().position())

    @caret.setter
    def caret(self, position: int) -> None:
        self.setTextCursor(self._cursor((min(position, len(self.text)),) * 2))

    def select(self, span: Span) -> None:
        self.setTextCursor(self._cursor(span))

    def below(self, position: int) -> QPoint:
        """The foot of a character, on the screen."""
        return self.viewport().mapToGlobal(self.cursorRect(self._cursor((position,) * 2)).bottomLeft())

    def replace_text(self, text: str) -> None:
        """As one edit, which can be undone. Only the part that differs is touched."""
        old, new = self.text, displayable(text)
        if new != old:
            start = len(os.path.commonprefix([old, new]))  # noqa: RUF071
            kept = len(os.path.commonprefix([old[start:][::-1], new[start:][::-1]]))  # noqa: RUF071
            self._cursor((start, len(old) - kept)).insertText(new[start : len(new) - kept])

    def set_language(self, code: str) -> None:
        if (faces := fallback_faces(code)) != self._faces:
            self._faces = faces
            self._set_font()

    def set_scale(self, scale: float) -> None:
        if scale != self._scale:
            self._scale = scale
            self._set_font()

    def text_height(self) -> int:
        """The height at which all of the text shows, without a scroll bar."""
        if len(self.text) > self.MEASURED:
            return self.lines_height(self.MEASURED)
        copy = self.document().clone()
        copy.setTextWidth(self.contentsRect().width())
        return math.ceil(copy.size().height())

    def lines_height(self, lines: int) -> int:
        line = math.ceil(QFontMetricsF(self.font()).height())
        return lines * line + round(2 * self.document().documentMargin())

    def mark(self, marks: Iterable[Mark]) -> None:
        marks = [mark for mark in marks if mark.span[1] <= len(self.text)]
        self.setExtraSelections([self._selection(mark) for mark in marks if not mark.outline])
        if (outlined := [mark for mark in marks if mark.outline]) != self.outlined:
            self.outlined = outlined
            self.viewport().update()

    def reveal(self, position: int, end: int = 0) -> None:
        """Scroll a position into view, with the text up to `end` if that fits. The caret stays."""
        first, last = (
            self.cursorRect(self._cursor((min(each, len(self.text)),) * 2))
            for each in (position, max(position, end))
        )
        if first.top() < 0 or last.bottom() > self.viewport().height():
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() + first.top())

    def visible_span(self) -> Span:
        corners = self.viewport().rect().topLeft(), self.viewport().rect().bottomRight()
        first, last = sorted(
            self._offsets.from_qt(self.cursorForPosition(each).position()) for each in corners
        )
        return max(first - 300, 0), last + 300  # A right-to-left line begins at the other corner.

    def position_at(self, point: QPoint) -> int | None:
        inside = QPointF(point) + QPointF(
            self.horizontalScrollBar().value(), self.verticalScrollBar().value()
        )
        position = self.document().documentLayout().hitTest(inside, Qt.HitTestAccuracy.ExactHit)
        return self._offsets.from_qt(position) if position >= 0 else None

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        """A dropped file is the window's to open."""
        return not any(url.isLocalFile() for url in source.urls()) and super().canInsertFromMimeData(source)

    def minimumSizeHint(self) -> QSize:
        return QSize(100, self.fontMetrics().height() + 10)

    def sizeHint(self) -> QSize:
        return QSize(300, self.fontMetrics().height() * 2 + 10)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(-self.horizontalScrollBar().value(), -self.verticalScrollBar().value())
            for mark in self.outlined:
                painter.setPen(QPen(QColor(mark.outline or ""), 1.5))
                for box in self._boxes(mark.span):
                    painter.drawRoundedRect(box.adjusted(-1.5, 0, 1.5, 0), 3, 3)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self.pointed.emit(self.position_at(event.position().toPoint()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(
                None if self.textCursor().hasSelection() else self.position_at(event.position().toPoint())
            )

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            position = self.position_at(event.pos())
            QToolTip.showText(event.globalPos(), "" if position is None else self.describe(position), self)
            return True
        if event.type() == QEvent.Type.Leave:
            self.pointed.emit(None)
        return super().viewportEvent(event)

    def _boxes(self, span: Span) -> list[QRectF]:
        """Where a span stands in the document, line by line. Its glyphs tell that in either direction."""
        start, end = map(self._offsets.to_qt, span)
        block = self.document().findBlock(start)
        if span[1] > len(self.text) or (layout := block.layout()) is None:
            return []
        start, end, boxes = start - block.position(), end - block.position(), []
        for line in map(layout.lineAt, range(layout.lineCount())):
            first, last = max(start, line.textStart()), min(end, line.textStart() + line.textLength())
            if first < last and (runs := [run.boundingRect() for run in line.glyphRuns(first, last - first)]):
                left, right = min(run.left() for run in runs), max(run.right() for run in runs)
                boxes.append(
                    QRectF(left, line.y(), right - left, line.height()).translated(layout.position())
                )
        return boxes

    def _read_text(self) -> None:
        # toPlainText() would turn no-break spaces into spaces.
        self.text = self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")
        self._offsets = Offsets(self.text)

    def _set_font(self) -> None:
        self.setFont(scaled(with_faces(QApplication.font(), self._faces), self._scale))
        self.viewport().setFont(self.font())  # For the placeholder.

    def _cursor(self, span: tuple[int, ...]) -> QTextCursor:
        cursor = QTextCursor(self.document())
        cursor.setPosition(self._offsets.to_qt(span[0]))
        cursor.setPosition(self._offsets.to_qt(span[1]), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _selection(self, mark: Mark) -> QTextEdit.ExtraSelection:
        selection = QTextEdit.ExtraSelection()
        selection.cursor, selection.format = self._cursor(mark.span), mark.style()
        return selection
