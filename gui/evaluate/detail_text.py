"""A source, output or reference that is read, and selected word by word."""

from collections.abc import Sequence
from math import ceil

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QResizeEvent, QTextCharFormat
from PySide6.QtWidgets import QApplication

from beamscope.engine import languages
from beamscope.engine.evaluation.labelling import stops
from beamscope.engine.evaluation.records import Error
from beamscope.engine.events import Span
from beamscope.gui.widgets.canvas import pen
from beamscope.gui.widgets.fonts import with_faces
from beamscope.gui.widgets.marked_editor import Mark, MarkedEditor, Underline
from beamscope.gui.widgets.text import displayable, tooltip
from beamscope.gui.widgets.theme import appearance


def look_of(severity: str) -> tuple[str, str, Underline]:
    """A sign, a colour and an underline."""
    colours = appearance().colours
    if severity.casefold() in ("major", "critical"):
        return "▲", colours.alert, Underline.WaveUnderline
    if severity.casefold() == "minor":
        return "●", colours.doubt, Underline.SingleUnderline
    return "○", colours.muted, Underline.DotLine


class WordText(MarkedEditor):
    """As tall as its text."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._stops: list[Span] = []
        self._gaps: list[int] = []
        self._errors: Sequence[Error] = ()
        self._backwards = False
        self.setReadOnly(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(3)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.describe = self._errors_at
        self.clicked.connect(self._select_word)

    @property
    def span(self) -> Span | None:
        cursor = self.textCursor()
        start, end = map(self._offsets.from_qt, (cursor.selectionStart(), cursor.selectionEnd()))
        return (start, end) if start < end else None

    def show_text(self, text: str, language: str) -> None:
        self._stops, self._gaps = stops(text), []
        self._backwards = languages.is_right_to_left(language)
        option = self.document().defaultTextOption()
        option.setTextDirection(
            Qt.LayoutDirection.RightToLeft if self._backwards else Qt.LayoutDirection.LeftToRight
        )
        self.document().setDefaultTextOption(option)
        self.set_language(language)
        self.document().setPlainText(displayable(text))
        self._read_text()
        self.select(None)

    def show_differences(self, spans: Sequence[Span]) -> None:
        self._gaps = [start for start, end in spans if start == end]
        self._cursor((0, len(self.text))).setCharFormat(QTextCharFormat())
        style = QTextCharFormat()
        style.setFontWeight(QFont.Weight.DemiBold)
        style.setForeground(QColor(appearance().colours.selected))
        for span in spans:
            if span[0] < span[1]:
                self._cursor(span).setCharFormat(style)

    def show_errors(self, errors: Sequence[Error]) -> None:
        self._errors, colours = errors, appearance().colours
        marks = []
        for error in errors:
            if error.span:
                _, colour, line = look_of(error.severity)
                marks.append(Mark(error.span, colours.tint(colour, 0.22), underline=(line, colours.text)))
        self.mark(marks)

    def select(self, span: Span | None) -> None:
        self.setTextCursor(self._cursor(tuple(min(end, len(self.text)) for end in span or (0, 0))))

    def step(self, across: int, *, extend: bool = False) -> None:
        """To the left or right on the screen. With nothing selected, enter the text from that side."""
        forward = across > 0 if not self._backwards else across < 0
        if self.span is None:
            self.jump(0 if forward else -1)
        elif self._stops:
            anchor, head = self._ends()
            beyond = head if extend else max(anchor, head) if forward else min(anchor, head)
            self.jump(min(max(beyond + (1 if forward else -1), 0), len(self._stops) - 1), extend=extend)

    def jump(self, index: int, *, extend: bool = False) -> None:
        if self._stops:
            head = self._stops[index]
            anchor = self._stops[self._ends()[0]] if extend and self.span else head
            self.select((anchor[0], head[1]) if anchor <= head else (anchor[1], head[0]))

    def minimumSizeHint(self) -> QSize:
        return QSize(60, 10)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(appearance().colours.selected, 1.4))
            for position in self._gaps:
                foot = QPointF(self.cursorRect(self._cursor((position,) * 2)).bottomLeft())
                foot += QPointF((-2 if self._backwards else 2) if position else 0, 1)
                painter.drawPolyline([foot - QPointF(3, 0), foot - QPointF(0, 5), foot + QPointF(3, 0)])

    def _ends(self) -> tuple[int, int]:
        """The stops at which the selection began, and at which it ends."""
        start, end = self.span or (0, 0)
        first = next((i for i, stop in enumerate(self._stops) if stop[1] > start), len(self._stops) - 1)
        last = max((i for i, stop in enumerate(self._stops) if stop[0] < end), default=0)
        cursor = self.textCursor()
        return (first, last) if cursor.anchor() <= cursor.position() else (last, first)

    def _select_word(self, position: int | None) -> None:
        if position is not None:
            self.select(next((stop for stop in self._stops if stop[0] <= position < stop[1]), None))

    def _errors_at(self, position: int) -> str:
        here = [each for each in self._errors if each.span and each.span[0] <= position < each.span[1]]
        lines = [
            line
            for each in here
            for line in (f"{each.severity}: {each.category}", each.comment, each.evidence)
        ]
        return tooltip(*lines) if lines else ""

    def _fit(self) -> None:
        self.setFixedHeight(ceil(self.document().size().height()))

    def _set_font(self) -> None:
        self.setFont(with_faces(QApplication.font(), self._faces))
