"""The translation between two copies of its source: IBM Model 1's links above it, the attention's below."""

from collections.abc import Set

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from beamscope.engine.alignment.symmetrise import Link
from beamscope.gui.ibm1.comparison import LinkComparison
from beamscope.gui.widgets.canvas import CENTRE, LEFT, NO_PEN, Canvas, pen, text_width, write
from beamscope.gui.widgets.key import Key
from beamscope.gui.widgets.text import scaled, tooltip
from beamscope.gui.widgets.word_rows import joining, spread

Place = tuple[int, int]  # A side, 0 for the source or 1 for the target, and a word's index.

_METHODS = ("IBM Model 1", "Attention")
_SIDES = (0, 1, 0)  # Of the three rows.


class LinksView(Canvas):
    PAGE = (52, 16)
    chosen = Signal(int, str)  # A side, and a word.

    def __init__(self) -> None:
        super().__init__()
        self.comparison: LinkComparison | None = None
        self.rows: list[list[QRectF]] = []
        self._words = ("", "")
        self._waiting = ""
        self._lit: Place | None = None
        self._size = self._zoom = 1.0

    def display(self, comparison: LinkComparison | None, words: tuple[str, str], waiting: str) -> None:
        """`words` are those whose tables are on show. `waiting` stands in for IBM Model 1's missing links."""
        if not (comparison and self.comparison and comparison.sentences == self.comparison.sentences):
            self._lit = None
        self.comparison, self._words, self._waiting = comparison, words, waiting
        self.message = "" if comparison else "Translate a sentence in the main window to compare its links."
        self.rearrange()

    def minimumSizeHint(self) -> QSize:
        return QSize(120, round(self.em * 7))

    def arrange(self) -> QSizeF:
        if self.comparison is None:
            return QSizeF(0, 0)
        em, metrics, room = self.em, QFontMetricsF(self.font()), self.room.width() - self._margin
        widths = [
            [metrics.horizontalAdvance(word) + em * 0.5 for word in side]
            for side in self.comparison.sentences
        ]
        natural = max(map(sum, widths))
        self._size = min(
            min(max(room / natural, 0.85), 1.35) * self._zoom, max(self.room.height() / em / 8, 0.85)
        )
        width, height = max(natural * self._size, room), em * self._size * 1.25
        pitch = (self.room.height() - em * 1.2 - height - 4) / 2
        self.rows = [
            spread(
                [each * self._size for each in widths[side]],
                QRectF(self._margin, 4 + row * pitch, width, height),
                backwards=self.comparison.right_to_left[side],
                widest_gap=em * 3,
            )
            for row, side in enumerate(_SIDES)
        ]
        return QSizeF(self._margin + width + 8, 0)

    def draw(self, painter: QPainter) -> None:
        if (comparison := self.comparison) is None:
            return
        links = comparison.links
        painter.save()
        painter.setClipRect(self.area.adjusted(self._margin - 2, 0, 0, 0))
        painter.translate(-self.offset)
        self._draw_links(painter, self.rows[0], links[0], links[1])
        self._draw_links(painter, self.rows[2], links[1], links[0])
        painter.setFont(scaled(self.font(), self._size))
        for boxes, side in zip(self.rows, _SIDES, strict=True):
            for index, (box, word) in enumerate(zip(boxes, comparison.sentences[side], strict=True)):
                self._draw_word(painter, box, word, (side, index))
        painter.restore()
        excuses = (
            self._waiting,
            "This sentence has no word links from attention. The Alignment panel says why.",
        )
        for row, (method, known, excuse) in enumerate(zip(_METHODS, links, excuses, strict=True)):
            top, bottom = self.rows[row][0].bottom(), self.rows[row + 1][0].top()
            band = QRectF(6, top, self.area.width() - 12, bottom - top)
            painter.setFont(scaled(self.font(), 1, bold=True))
            write(painter, band, method, self.colours.muted, LEFT)
            painter.setFont(self.font())
            if known is None:
                write(painter, band.adjusted(self._margin, 0, 0, 0), excuse, self.colours.muted, CENTRE)
        self._draw_key(painter)

    def hovered(self, point: QPointF | None) -> None:
        self._lit = None if point is None else self._place_at(point)
        self.viewport().update()

    def clicked(self, point: QPointF) -> None:
        if place := self._place_at(point):
            self._choose(place)

    def stepped(self, across: int, down: int) -> bool:
        if self.comparison is None:
            return False
        side, index = self._lit or (0, -1)
        side = int(down > 0) if down else side
        if self._lit and self.comparison.right_to_left[side]:
            across = -across
        index = min(max(index + across, 0), len(self.rows[side]) - 1)
        self._choose((side, index))
        self.scroll_to(self.rows[side][index].center() - self.area.center())
        return True

    def zoom_by(self, factor: float, anchor: QPointF | None = None) -> None:
        self._zoom = min(max(self._zoom * factor, 0.5), 2.5)
        self.rearrange()

    def describe(self, point: QPointF) -> str:
        if (comparison := self.comparison) is None or (place := self._place_at(point)) is None:
            return ""
        side, index = place
        lines = [
            comparison.sentences[side][index],
            "The corpus lacks this word" if self._is_unseen(place) else "",
        ]
        for method, links in zip(_METHODS, comparison.links, strict=True):
            if links is not None:
                partners = [
                    comparison.sentences[1 - side][link[1 - side]]
                    for link in sorted(links)
                    if link[side] == index
                ]
                lines.append(f"{method}: {'  '.join(partners) or 'no link'}")
        return tooltip(*lines)

    @property
    def _margin(self) -> float:
        return text_width(scaled(self.font(), 1, bold=True), _METHODS) + self.em

    def _line(self, is_disputed: bool, is_dimmed: bool = False) -> QPen:
        colour = self.colours.tint(
            self.colours.alert if is_disputed else self.colours.accent, 0.2 if is_dimmed else 1
        )
        return pen(colour, self.em / 9, Qt.PenStyle.DashLine if is_disputed else Qt.PenStyle.SolidLine)

    def _draw_links(
        self, painter: QPainter, sources: list[QRectF], links: Set[Link] | None, others: Set[Link] | None
    ) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for link in sorted(links or (), key=self._is_lit):
            upper, lower = sorted((sources[link[0]], self.rows[1][link[1]]), key=QRectF.top)
            painter.setPen(self._line(others is not None and link not in others, not self._is_lit(link)))
            painter.drawPath(joining(upper, lower))

    def _draw_word(self, painter: QPainter, box: QRectF, word: str, place: Place) -> None:
        colours, is_unseen = self.colours, self._is_unseen(place)
        is_chosen = word.casefold() == self._words[place[0]].casefold()
        if is_chosen or place == self._lit:
            painter.setPen(NO_PEN)
            painter.setBrush(colours.tint(colours.selected if is_chosen else colours.accent, 0.18))
            painter.drawRoundedRect(box, 4, 4)
        if is_unseen:
            painter.setPen(self._dotted)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(box.adjusted(1, 0, -1, 0), 4, 4)
        write(painter, box, word, colours.muted if is_unseen else colours.text)

    @property
    def _dotted(self) -> QPen:
        """The outline of a word that the corpus lacks."""
        return pen(self.colours.muted, 1.3, Qt.PenStyle.DotLine)

    def _draw_key(self, painter: QPainter) -> None:
        if not (self.comparison and self.comparison.ibm1):
            return
        key = Key(self, painter)
        if self.comparison.attention is not None:
            key.line(self._line(is_disputed=False), "both agree")
            key.line(self._line(is_disputed=True), "one method only")
        key.box(QColor(self.colours.surface), self._dotted, "not in the corpus")

    def _is_lit(self, link: Link) -> bool:
        return self._lit is None or link[self._lit[0]] == self._lit[1]

    def _is_unseen(self, place: Place) -> bool:
        ibm1 = self.comparison.ibm1 if self.comparison else None
        return ibm1 is not None and place[1] in ibm1.unseen[place[0]]

    def _choose(self, place: Place) -> None:
        if self.comparison:
            self._lit = place
            self.chosen.emit(place[0], self.comparison.sentences[place[0]][place[1]])
            self.viewport().update()

    def _place_at(self, point: QPointF) -> Place | None:
        for boxes, side in zip(self.rows, _SIDES, strict=True):
            for index, box in enumerate(boxes):
                if point.x() >= self._margin and box.adjusted(-2, -6, 2, 6).contains(point + self.offset):
                    return side, index
        return None
