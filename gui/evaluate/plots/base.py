"""What the plots share: axes, a legend that wraps, the systems' markers, and selecting by keyboard."""

from collections.abc import Callable, Sequence
from functools import partial
from math import cos, pi, sin

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QPainter, QPen

from beamscope.engine.evaluation.measures import TITLES
from beamscope.engine.evaluation.plotted import selection
from beamscope.engine.evaluation.sheet import Outputs, Sheet
from beamscope.engine.events import Array
from beamscope.gui.export.figure import Caption
from beamscope.gui.widgets.canvas import CENTRE, LEFT, RIGHT, Canvas, pen, text_width, write
from beamscope.gui.widgets.text import scaled
from beamscope.gui.widgets.theme import appearance

Swatch = Callable[[QPainter, QPointF], None]


class SystemPlot(Canvas):
    """A subclass computes in `measure`, lays out in `place` and paints within `frame` in `draw_marks`."""

    selected = Signal(str, object)
    TITLE = HOW = ""
    SHOWS_BASELINE = False  # Beside the system that is chosen.
    PAGE = (36, 22)

    def __init__(self) -> None:
        super().__init__()
        self.sheet: Sheet | None = None
        self.systems: list[Outputs] = []
        self.metric_key = "chrf"  # Not `metric`, which Qt calls when it paints.
        self.legend: list[tuple[Swatch | None, str]] = []
        self.x_title = self.y_title = ""
        self.method = ""  # For the caption of an export.
        self.frame = QRectF()  # Within the axes, before scrolling.
        self._keys: list[QRectF] = []
        self._all_ids: list[int] = []
        self.message = "Open a test set to see this plot."
        self.setAccessibleName(self.TITLE)
        self.setAccessibleDescription(self.HOW)

    def measure(self, sheet: Sheet) -> str:
        """Return what is missing, if anything."""
        raise NotImplementedError

    def place(self) -> tuple[float, float]:
        """The width of the labels on the left, and the least height of the frame."""
        return self.em * 2.2, self.em * 6

    def draw_marks(self, painter: QPainter) -> None:
        raise NotImplementedError

    def activate(self) -> None:
        """Select what the keyboard is on."""
        raise NotImplementedError

    def unmark(self) -> None:
        """Drop the highlight."""
        raise NotImplementedError

    def forget(self) -> None:
        """Other systems, or another metric, are about to be shown."""
        self.unmark()

    @property
    def small(self) -> QFont:
        return scaled(self.font(), 0.85)

    @property
    def metric_name(self) -> str:
        return TITLES[self.metric_key]

    def display(self, sheet: Sheet | None, system_ids: Sequence[int], metric: str) -> None:
        systems = [sheet.systems[each] for each in system_ids if each in sheet.systems] if sheet else []
        if (sheet, systems, metric) != (self.sheet, self.systems, self.metric_key):
            self.forget()
        self.sheet, self.systems, self.metric_key = sheet, systems, metric
        self._all_ids = list(sheet.systems) if sheet else []
        if sheet is None:
            self.message = "Open a test set to see this plot."
        elif not any(each.present.any() for each in systems):
            self.message = "There are no outputs to plot yet."
        else:
            self.message = self.measure(sheet)
        self.rearrange()

    def caption(self) -> Caption:
        """For an export: the method, the test set, and how each system was run."""
        if self.sheet is None:
            return Caption(self.TITLE)
        project = self.sheet.project
        runs = (
            ": ".join(filter(None, [x.system.name, project.signature(x.system.id)])) for x in self.systems
        )
        about = f"Test set {project.path.stem}. {self.method}".strip()
        return Caption(self.TITLE, signature="\n".join([about, *runs]))

    def offer(self, description: str, systems: Sequence[Outputs], segments: Sequence[Array]) -> None:
        self.selected.emit(description, selection(systems, segments))
        self.viewport().update()

    def announce(self, text: str) -> None:
        self.setAccessibleDescription(text)
        self.viewport().update()

    def arrange(self) -> QSizeF:
        em, room = self.em, self.room
        x, y, self._keys = em * 0.5, em * 0.1, []
        for swatch, text in self.legend:
            width = min(text_width(self.small, [text]) + (em if swatch else 0) + 2, room.width() - em * 0.5)
            if x + width > room.width() + 1:
                x, y = em * 0.5, y + em * 0.95
            self._keys.append(QRectF(x, y, width, em))
            x += width + em * 0.6
        labels, least = self.place()
        left, top = labels + em * (1.3 if self.y_title else 0.4), y + em * 1.6
        height = max(room.height() - top - em * 1.9, least)
        self.frame = QRectF(left, top, room.width() - left - em * 0.6, height)
        return QSizeF(room.width(), self.frame.bottom() + em * 2.3)

    def draw(self, painter: QPainter) -> None:
        em, frame, muted = self.em, self.frame, self.colours.muted
        painter.save()
        painter.translate(-self.offset)
        painter.setFont(self.small)
        for (swatch, text), area in zip(self.legend, self._keys, strict=True):
            if swatch:
                swatch(painter, QPointF(area.left() + em * 0.4, area.center().y()))
            write(painter, area.adjusted(em if swatch else 0, 0, 0, 0), text, self.colours.text, LEFT)
        self.draw_marks(painter)
        write(painter, QRectF(em, frame.bottom() + em * 1.15, frame.right() - em, em), self.x_title, muted)
        painter.translate(em * 0.2, frame.bottom() + em)
        painter.rotate(-90)
        write(painter, QRectF(0, 0, frame.height() + em * 2, em), self.y_title, muted)
        painter.restore()

    def x_of(self, value: float, ticks: Sequence[float]) -> float:
        return self.frame.left() + self.frame.width() * (value - ticks[0]) / (ticks[-1] - ticks[0])

    def y_of(self, value: float, ticks: Sequence[float]) -> float:
        return self.frame.bottom() - self.frame.height() * (value - ticks[0]) / (ticks[-1] - ticks[0])

    def draw_axes(self, painter: QPainter, across: Sequence[float] = (), up: Sequence[float] = ()) -> None:
        em, frame, colours = self.em, self.frame, self.colours
        for value in across:
            x = self.x_of(value, across)
            painter.setPen(pen(colours.border))
            painter.drawLine(QPointF(x, frame.top()), QPointF(x, frame.bottom()))
            write(
                painter,
                QRectF(x - em * 2, frame.bottom() + 2, em * 4, em),
                short(value),
                colours.muted,
                CENTRE,
            )
        for value in up:
            y = self.y_of(value, up)
            painter.setPen(pen(colours.border))
            painter.drawLine(QPointF(frame.left(), y), QPointF(frame.right(), y))
            write(painter, QRectF(0, y - em / 2, frame.left() - 4, em), short(value), colours.muted, RIGHT)

    def highlight(self, painter: QPainter, area: QRectF) -> None:
        if self.is_exporting:
            return
        fill = QColor(self.colours.selected)
        fill.setAlphaF(0.1)
        painter.setBrush(fill)
        painter.setPen(pen(self.colours.selected, 1.5))
        painter.drawRoundedRect(area, 3, 3)

    def marker_of(self, outputs: Outputs) -> tuple[str, Swatch]:
        """A system keeps its colour and shape, whichever others are shown."""
        index, c = self._all_ids.index(outputs.system.id), self.colours
        colour = (c.accent, c.doubt, c.finished, c.alert, c.muted)[index % 5]
        corners, turn = ((12, 0.0), (4, pi / 4), (3, -pi / 2), (4, 0.0), (3, pi / 2), (3, 0.0))[index % 6]
        radius = self.em * (0.2 if corners > 4 else 0.26)
        angles = [turn + 2 * pi * corner / corners for corner in range(corners)]
        return colour, partial(_marker, [QPointF(cos(a), sin(a)) * radius for a in angles], QColor(colour))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.message and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.activate()
        else:
            super().keyPressEvent(event)


def short(value: float) -> str:
    return f"{round(value, 6):z,.7g}".replace("-", "−")


def box(fill: QColor, outline: QPen) -> Swatch:
    def draw(painter: QPainter, centre: QPointF) -> None:
        half = 5 * appearance().zoom
        painter.setBrush(fill)
        painter.setPen(outline)
        painter.drawRect(QRectF(centre.x() - half, centre.y() - half, 2 * half, 2 * half))

    return draw


def _marker(corners: Sequence[QPointF], colour: QColor, painter: QPainter, centre: QPointF) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawPolygon([centre + corner for corner in corners])
