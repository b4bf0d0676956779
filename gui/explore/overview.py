"""One line for a passage: every sentence with its risk, then those that deserve a look, and why."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QSizePolicy

from beamscope.engine.events import Flag
from beamscope.engine.quality.overview import Concern, SentenceReview, concerns
from beamscope.engine.quality.risk_scale import SEGMENT_LEVELS, risk_label
from beamscope.gui.inspection.scored_text import ScoredText
from beamscope.gui.widgets.canvas import LEFT, NO_PEN, Canvas, pen, text_width, write
from beamscope.gui.widgets.text import scaled, tooltip
from beamscope.gui.widgets.theme import icon

_STRIP_SHARE = 0.42  # Of the width, at most.
_SHORTEST_REASON = 16  # In ems. A reason is cut to no less, to make room for the next.
_KEYS = "Left and Right go through the sentences, Up and Down through those that deserve a look."


class Overview(Canvas):
    chosen = Signal(int)  # A sentence's index.

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Overview of the sentences")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.current = 0
        self.concerns: list[Concern] = []
        self.named: list[tuple[QRectF, Concern]] = []  # The concerns that there is room for.
        self._results: Sequence[ScoredText | None] = ()
        self._flags: Sequence[Sequence[Flag]] = ()
        self._strip, self._lead, self._more = QRectF(), QRectF(), QRectF()
        self.hide()

    def display(
        self, results: Sequence[ScoredText | None], flags: Sequence[Sequence[Flag]], current: int
    ) -> None:
        """Each sentence's result, or None while it is pending, and its flags that were not dismissed."""
        if (results, flags) != (self._results, self._flags):
            self._results, self._flags = results, flags
            self.concerns = concerns(list(map(_review, results, flags)))
        self.current = current
        self.setVisible(len(results) > 1)
        if len(results) > 1:
            self.setFixedHeight(self.sizeHint().height())
            self.setAccessibleDescription("; ".join(self._about(current)))
            self.rearrange()

    @property
    def summary(self) -> str:
        pending = sum(result is None for result in self._results)
        if self.concerns:
            return "Look at" if self.concerns[0].kind != "highest risk" else "No warnings. Riskiest:"
        return f"{pending} to go; no warnings so far" if pending else "No warnings"

    def cell(self, index: int) -> QRectF:
        strip, width = self._strip, self._strip.width() / len(self._results)
        return QRectF(strip.left() + index * width, strip.top(), width, strip.height())

    def sizeHint(self) -> QSize:
        return QSize(120, round(self.em * 1.65))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def arrange(self) -> QSizeF:
        em, font = self.em, scaled(self.font(), 0.9)
        line = self.area.adjusted(em * 0.6, em * 0.2, -em * 0.4, -em * 0.2)
        line.setLeft(line.left() + text_width(font, ["Sentence risk"]) + em * 0.5)
        widest = text_width(font, [self._label(index) for index in range(len(self._results))[:20]]) + em * 1.1
        self._strip = _take(line, min(len(self._results) * widest, self.area.width() * _STRIP_SHARE), em)
        self._lead = _take(line, text_width(font, [self.summary]), em * 0.4)
        self._place_concerns(line)
        return QSizeF(0, 0)

    def draw(self, painter: QPainter) -> None:
        if not self._results:
            return
        colours = self.colours
        painter.fillRect(self.area, QColor(colours.window))
        painter.setPen(pen(colours.border))
        painter.setBrush(QColor(colours.surface))
        painter.drawRoundedRect(self.area.adjusted(0.5, 0.5, -0.5, -0.5), 7, 7)
        painter.setFont(scaled(self.font(), 0.9))
        write(painter, self.area.adjusted(self.em * 0.6, 0, 0, 0), "Sentence risk", colours.muted, LEFT)
        self._draw_cells(painter)
        write(painter, self._lead, self.summary, colours.muted, LEFT)
        for box, concern in self.named:
            self._draw_concern(painter, box, concern)
        if more := len(self.concerns) - len(self.named):
            write(painter, self._more, f"+{more} more", colours.accent, LEFT)

    def describe(self, point: QPointF) -> str:
        index = self._sentence_at(point)
        return tooltip(_KEYS) if index is None else tooltip(*self._about(index))

    def hovered(self, point: QPointF | None) -> None:
        if point is None or self._sentence_at(point) is None:
            self.viewport().unsetCursor()
        else:
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def clicked(self, point: QPointF) -> None:
        if (index := self._sentence_at(point)) is not None:
            self._choose(index)

    def stepped(self, across: int, down: int) -> bool:
        if across and 0 <= self.current + across < len(self._results):
            self._choose(self.current + across)
        elif down and self.concerns:
            place = self._place_of_current()
            wanted = 0 if place is None else (place + down) % len(self.concerns)
            self._choose(self.concerns[wanted].index)
        return True

    def _choose(self, index: int) -> None:
        self.current = index
        self.chosen.emit(index)

    def _place_of_current(self) -> int | None:
        return next((place for place, each in enumerate(self.concerns) if each.index == self.current), None)

    def _place_concerns(self, line: QRectF) -> None:
        """As many as fit, from the first, or else from that of the current sentence."""
        em, font = self.em, scaled(self.font(), 0.9)
        more = text_width(font, [f"+{len(self.concerns)} more"])
        count = max(int((line.width() - more) // (em * _SHORTEST_REASON)), 1)
        first = (self._place_of_current() or 0) // count * count
        shown = self.concerns[first : first + count]
        widths = [
            text_width(font, [_named(each)]) + em * (2.1 if each.kind == "flag" else 1) for each in shown
        ]
        room = line.width() - (more if len(shown) < len(self.concerns) else 0) - em * 0.3 * len(shown)
        for done, place in enumerate(sorted(range(len(shown)), key=widths.__getitem__)):
            widths[place] = max(min(widths[place], room / (len(shown) - done)), 0)
            room -= widths[place]
        self.named = [(_take(line, width, em * 0.3), each) for width, each in zip(widths, shown, strict=True)]
        self._more = line

    def _draw_cells(self, painter: QPainter) -> None:
        """Each cell says as much as its width allows. Where many share a pixel, the worst is on top."""
        colours, width = self.colours, self.cell(0).width()
        gap = min(width * 0.15, 3.0) if width > 3 else 0.0
        count, labels = len(self._results), self._fitting_labels(painter.font(), width - gap - 2)
        if width < self.em * 0.6:  # Under the sentences that are pending.
            painter.setPen(pen(colours.border))
            painter.drawRect(self._strip)
        worst = [each.index for each in reversed(self.concerns)]
        for index in (*sorted(set(range(count)) - set(worst)), *worst):
            box = self.cell(index).adjusted(0, 0, -gap, 0)
            if width < self.em * 0.6:
                box.setWidth(max(box.width(), 1.5))
                if self._results[index]:
                    painter.fillRect(box, self._fill(index))
                continue
            is_pending = self._results[index] is None
            painter.setPen(pen(colours.border) if is_pending else NO_PEN)
            painter.setBrush(self._fill(index))
            painter.drawRoundedRect(box, 3, 3)
            write(painter, box, labels[index], colours.muted if is_pending else colours.text)
        self._outline(painter, self.cell(self.current).adjusted(-0.5, -0.5, 0.5 - gap, 0.5))

    def _fitting_labels(self, font: QFont, width: float) -> list[str]:
        """Numbers with risks, or numbers, or nothing: the same for all cells."""
        indices = range(len(self._results))
        if text_width(font, [str(len(indices))]) > width:
            return [""] * len(indices)
        full = list(map(self._label, indices))
        return full if text_width(font, full) <= width else [str(index + 1) for index in indices]

    def _draw_concern(self, painter: QPainter, box: QRectF, concern: Concern) -> None:
        colours, em = self.colours, self.em
        painter.setPen(NO_PEN)
        painter.setBrush(colours.tint(colours.alert if concern.kind == "flag" else colours.doubt, 0.16))
        painter.drawRoundedRect(box, 3, 3)
        inside = box.adjusted(em * 0.4, 0, -em * 0.3, 0)
        if concern.kind == "flag":
            picture = _take(inside, em * 0.85, em * 0.25)
            icon("warning", colours.alert).paint(painter, picture.toRect())
        write(painter, inside, _named(concern), colours.text, LEFT)
        if concern.index == self.current:
            self._outline(painter, box)

    def _outline(self, painter: QPainter, box: QRectF) -> None:
        painter.setPen(pen(self.colours.accent, 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(box, 3, 3)

    def _fill(self, index: int) -> QColor:
        colours, result = self.colours, self._results[index]
        if result is None:
            return QColor(colours.surface)
        if self._flags[index]:
            return colours.tint(colours.alert, 0.45)
        risk = result.risk or 0.0
        if risk >= SEGMENT_LEVELS[0]:
            return colours.tint(colours.doubt, 0.6 if risk >= SEGMENT_LEVELS[1] else 0.25)
        return colours.tint(colours.muted, 0.12)

    def _risk(self, index: int) -> str:
        result = self._results[index]
        if result is None:
            return "…"
        return "" if result.risk is None else risk_label(result.risk, result.is_calibrated)

    def _label(self, index: int) -> str:
        risk = self._risk(index)
        return f"{index + 1}: {risk}" if risk else str(index + 1)

    def _about(self, index: int) -> list[str]:
        name, result = f"Sentence {index + 1} of {len(self._results)}", self._results[index]
        if result is None:
            return [name, "Not translated yet"]
        reasons = [flag.message for flag in self._flags[index]]
        reasons = reasons or [each.reason for each in self.concerns if each.index == index]
        return [name if result.risk is None else f"{name}, risk {self._risk(index)}", *reasons, result.text]

    def _sentence_at(self, point: QPointF) -> int | None:
        if self._results and self._strip.contains(point):
            return min(int((point.x() - self._strip.left()) / self.cell(0).width()), len(self._results) - 1)
        if 0 < len(self.named) < len(self.concerns) and self._more.contains(point):
            following = self.concerns.index(self.named[-1][1]) + 1
            return self.concerns[following % len(self.concerns)].index
        return next((concern.index for box, concern in self.named if box.contains(point)), None)


def _review(result: ScoredText | None, flags: Sequence[Flag]) -> SentenceReview | None:
    if result is None:
        return None
    return SentenceReview(result.risk, [each.word for each in result.words if each.word], flags)


def _named(concern: Concern) -> str:
    return f"{concern.index + 1}: {concern.reason}"


def _take(line: QRectF, width: float, gap: float) -> QRectF:
    """Cut a box off the left of `line`, which shrinks by that and the gap."""
    box = QRectF(line.left(), line.top(), width, line.height())
    line.setLeft(box.right() + gap)
    return box
