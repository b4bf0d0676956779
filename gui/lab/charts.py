"""The three kinds of chart in an experiment's figure. Every value is a share, with one for each seed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TypeAlias

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from beamscope.engine import languages
from beamscope.engine.analysis.experiment import Place, VectorMap
from beamscope.gui.lab.curves import MARKS, inks, ticks
from beamscope.gui.widgets.canvas import LEFT, RIGHT, pen, text_width, write
from beamscope.gui.widgets.text import scaled
from beamscope.gui.widgets.theme import appearance

Tips: TypeAlias = list[tuple[QPointF, str]]  # What a chart has drawn where, for tooltips.


@dataclass(frozen=True)
class Lines:
    title: str
    axis: str  # What runs along the bottom.
    series: Mapping[str, Mapping[int, Sequence[float]]]  # By system, then by place on that axis.
    last: int
    is_labelled: bool = False  # With few places, from 1, whose values are written out.

    def draw(self, painter: QPainter, area: QRectF) -> Tips:
        em, tips = _em(painter), []
        top = _draw_key(painter, area, list(self.series)) + em * 1.5
        frame = QRectF(QPointF(area.left() + em * 2.6, top), area.bottomRight() - QPointF(em, em * 2.1))
        self._draw_axes(painter, frame)
        for (system, values), ink, mark in zip(self.series.items(), inks(), MARKS, strict=False):
            painter.setPen(pen(appearance().colours.tint(ink, 0.4)))
            for seed in zip(*values.values(), strict=False):
                painter.drawPolyline([self._point(frame, *each) for each in zip(values, seed, strict=True)])
            points = [self._point(frame, x, fmean(shares)) for x, shares in values.items()]
            painter.setPen(pen(ink, em / 8))
            painter.drawPolyline(points)
            for point, (x, shares) in zip(points, values.items(), strict=True):
                _draw_mark(painter, point, mark, ink)
                tips.append((point, f"{system}, at {x:,}: {_shares(shares)}"))
                if self.is_labelled:
                    self._draw_value(painter, point, system, x, ink)
        return tips

    def _point(self, frame: QRectF, x: float, share: float) -> QPointF:
        across = (x - 0.7) / (self.last - 0.4) if self.is_labelled else x / max(self.last, 1)
        return QPointF(frame.left() + frame.width() * across, frame.bottom() - frame.height() * share)

    def _draw_axes(self, painter: QPainter, frame: QRectF) -> None:
        colours, em = appearance().colours, _em(painter)
        for share in (0, 0.25, 0.5, 0.75, 1) if frame.height() > em * 6 else (0, 0.5, 1):
            y = self._point(frame, 0, share).y()
            painter.setPen(pen(colours.tint(colours.border, 0.6 if share else 1)))
            painter.drawLine(QLineF(frame.left(), y, frame.right(), y))
            box = QRectF(frame.left() - em * 3, y - em / 2, em * 2.7, em)
            write(painter, box, f"{share:.0%}", colours.muted, RIGHT)
        for x in range(1, self.last + 1) if self.is_labelled else ticks(max(self.last, 6), 6):
            if x <= self.last:
                box = QRectF(self._point(frame, x, 0).x() - em * 2, frame.bottom() + 3, em * 4, em)
                write(painter, box, f"{x:,.0f}", colours.muted)
        write(
            painter,
            QRectF(frame.left(), frame.bottom() + em * 1.1, frame.width(), em),
            self.axis,
            colours.muted,
        )

    def _draw_value(self, painter: QPainter, point: QPointF, system: str, x: int, ink: str) -> None:
        """Above its mark, unless a better system's is near. Then below, or at the bottom beside it."""
        means = {name: fmean(values[x]) for name, values in self.series.items() if x in values}
        best, em = max(means, key=lambda name: means[name]), _em(painter)
        if system == best or means[best] - means[system] > 0.3:
            shift = QPointF(em * 0.8, -em * 0.75)
        elif means[system] > 0.12:
            shift = QPointF(-em * 0.5, em * 0.75)
        else:
            shift = QPointF(-em * 1.2, -em * 0.75)
        reach = QPointF(em * 2, em / 2)
        write(painter, QRectF(point + shift - reach, point + shift + reach), _percent(means[system]), ink)


@dataclass(frozen=True)
class Bars:
    title: str
    series: Mapping[str, Sequence[float]]
    is_bad: bool = False  # Whether a longer bar is worse.

    def draw(self, painter: QPainter, area: QRectF) -> Tips:
        colours, em, tips = appearance().colours, _em(painter), []
        ink = colours.alert if self.is_bad else colours.accent
        names = min(
            max(text_width(painter.font(), list(self.series)) + em * 0.6, area.width() * 0.36),
            area.width() * 0.6,
        )
        left, width = area.left() + names, area.width() - names - em * 2.8
        height = min(area.height() / len(self.series), em * 4)
        for row, (system, shares) in enumerate(self.series.items()):
            y, mean = area.top() + height * (row + 0.5), fmean(shares)
            write(painter, QRectF(area.left(), y - em / 2, names - em * 0.4, em), system, colours.text, RIGHT)
            track = QRectF(left, y - height * 0.32, width, height * 0.64)
            painter.fillRect(track, colours.tint(colours.border, 0.35))
            painter.fillRect(track.adjusted(0, 0, width * (mean - 1), 0), QColor(ink))
            write(
                painter, QRectF(track.right(), y - em / 2, em * 2.6, em), _percent(mean), colours.text, RIGHT
            )
            painter.setPen(pen(colours.text))
            painter.setBrush(QColor(colours.surface))
            for share in shares if len(shares) > 1 else ():
                painter.drawEllipse(QPointF(left + width * share, y), em * 0.16, em * 0.16)
            tips.append((QPointF(left + width * mean, y), f"{system}: {_shares(shares)}"))
        return tips


@dataclass(frozen=True)
class Map:
    title: str
    vectors: VectorMap

    def draw(self, painter: QPainter, area: QRectF) -> Tips:
        colours, em, places = appearance().colours, _em(painter), self.vectors.places
        codes = list(dict.fromkeys(each.language for each in places))
        top = _draw_key(painter, area, [languages.name(code) for code in codes])
        frame = QRectF(QPointF(area.left(), top + em * 0.2), area.bottomRight() - QPointF(0, em * 2.1))
        points = self._fitted(frame.adjusted(em, em * 0.6, -em, -em * 0.6))
        painter.setPen(pen(colours.border))
        painter.setBrush(QColor(colours.surface))
        painter.drawRect(frame)
        painter.setPen(pen(colours.tint(colours.muted, 0.5)))
        for number in dict.fromkeys(each.number for each in places):
            same = [points[each] for each in places if each.number == number]
            painter.drawPolyline([*same, same[0]])
        for code, ink, mark in zip(codes, inks(), MARKS, strict=False):
            for place in (each for each in places if each.language == code):
                _draw_mark(painter, points[place], mark, ink)
        notes = (
            f"Lines join translations. These two axes hold {self.vectors.variance:.0%} of the variance.",
            f"In all dimensions, {self.vectors.beside_translation:.0%} lie nearest to a translation.",
        )
        for line, note in enumerate(notes):
            box = QRectF(frame.left(), frame.bottom() + em * (0.1 + line), frame.width(), em)
            write(painter, box, note, colours.muted, LEFT)
        return [(point, place.text) for place, point in points.items()]

    def _fitted(self, frame: QRectF) -> dict[Place, QPointF]:
        """Each axis is stretched to fill the frame."""
        places = self.vectors.places
        xs, ys = [each.x for each in places], [each.y for each in places]
        across, down = frame.width() / (max(xs) - min(xs) or 1), frame.height() / (max(ys) - min(ys) or 1)
        return {
            each: frame.bottomLeft() + QPointF((each.x - min(xs)) * across, (min(ys) - each.y) * down)
            for each in places
        }


Chart: TypeAlias = Lines | Bars | Map


def _em(painter: QPainter) -> float:
    return QFontMetricsF(painter.font()).height()


def _percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def _shares(shares: Sequence[float]) -> str:
    return ", ".join(f"{each:.1%}" for each in shares)


def _draw_mark(painter: QPainter, point: QPointF, mark: str, ink: str) -> None:
    reach = QPointF(_em(painter), _em(painter))
    painter.save()
    painter.setFont(scaled(painter.font(), 0.75))
    write(painter, QRectF(point - reach, point + reach), mark, ink)
    painter.restore()


def _draw_key(painter: QPainter, area: QRectF, names: Sequence[str]) -> float:
    """Each name after its mark, from the area's top. It returns where the key ends."""
    em, x, y = _em(painter), area.left(), area.top()
    for name, ink, mark in zip(names, inks(), MARKS, strict=False):
        width = text_width(painter.font(), [f"{mark} {name}"]) + em
        if x > area.left() and x + width > area.right():
            x, y = area.left(), y + em
        write(painter, QRectF(x, y, area.right() - x, em), f"{mark} {name}", ink, LEFT)
        x += width
    return y + em
