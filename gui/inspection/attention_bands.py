"""Where the line drawing of attention puts each word, in pixels."""

from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QFont, QFontMetricsF

from beamscope.engine.alignment.attention import AttentionMap, Kind
from beamscope.engine.events import Array
from beamscope.gui.inspection.bands import Band, Widths, place, reordered, row_widths, wrap
from beamscope.gui.widgets.word_rows import row_height

FAINTEST = 0.1  # Of the ceiling: weaker raw attention gets no line.
_MARGIN = 4  # Pixels at either side.
# In lines of text:
_PADDING = 0.36  # Around a word.
_ECHO = 1.1  # For the arrow before a repeated word.
_BETWEEN_BANDS = 0.2
_LEAST_GAP, _MOST_GAP = 0.6, 6.0  # Between a band's rows.
_LEAST_FAN = 2.0  # The least gap for lines that cannot be upright.

_MOST_STRETCH = 1.35


@dataclass
class BandLayout:
    strength: Array  # [rows, columns], from 0 to 1: the lines that show without a hover.
    moved: Array  # Those of them that reorder a word.
    top: list[QRectF] = field(default_factory=list)  # The map's columns.
    bottom: list[QRectF] = field(default_factory=list)  # Its rows.
    top_band: list[int] = field(default_factory=list)  # The band of each column.
    bottom_band: list[int] = field(default_factory=list)
    echoes: dict[tuple[int, int], QRectF] = field(default_factory=dict)  # By band and column.
    bands: list[QRectF] = field(default_factory=list)
    size: QSizeF = field(default_factory=QSizeF)

    def upper_end(self, row: int, column: int) -> QRectF | None:
        """The column's word or its echo, whichever is in the row's band."""
        band = self.bottom_band[row]
        return self.top[column] if self.top_band[column] == band else self.echoes.get((band, column))


def lay_out(
    attention: AttentionMap, font: QFont, room: QSizeF, backwards: tuple[bool, bool], *, is_page: bool
) -> BandLayout:
    """`backwards` says whether the upper and the lower text run from right to left. A page has any height."""
    metrics, strength = QFontMetricsF(font), _strength(attention)
    line, is_links = row_height(font), attention.kind is Kind.LINKS
    upper, lower = (
        [metrics.horizontalAdvance(unit.label) + line * _PADDING for unit in units]
        for units in (attention.columns, attention.rows)
    )
    widths = Widths(upper, lower, line * _ECHO, max(room.width() - 2 * _MARGIN, line))
    layout = BandLayout(strength, reordered(strength) if is_links else np.zeros(strength.shape, bool))
    echoed = strength > 0 if is_links else (strength == strength.max(1, keepdims=True)) & (strength > 0.4)
    # Self-attention has one text in both rows, so each position stands under itself.
    is_self = attention.kind in (Kind.ENCODER, Kind.DECODER)
    anchors = 10 * np.eye(*strength.shape) if is_self else strength * echoed
    gap = _LEAST_FAN if is_page or backwards[0] != backwards[1] else _LEAST_GAP
    least = line * (2 + gap + _BETWEEN_BANDS)
    bands = wrap(widths, anchors, echoed, len(upper) + len(lower) if is_page else int(room.height() // least))
    shown = max(min(len(bands), int(room.height() // least)), 1)  # So that whole bands fill the view.
    pitch = min(max(room.height() / shown, least), line * (2 + _MOST_GAP))
    first = 0.0 if is_page else max(room.height() - pitch * len(bands), 0) / 2
    inset = max(line * _BETWEEN_BANDS, (pitch - 2 * line) * 0.22) / 2
    for index, band in enumerate(bands):
        frame = QRectF(0, first + index * pitch, room.width(), pitch)
        rows = _rows(band, widths, anchors, layout.moved, backwards, is_alone=len(bands) == 1)
        _add(layout, band, frame, rows, (frame.top() + inset, frame.bottom() - inset - line), line)
    right = max((box.right() for box in (*layout.top, *layout.bottom, *layout.echoes.values())), default=0.0)
    layout.size = QSizeF(max(right, room.width()), first + pitch * len(bands))
    return layout


def _strength(attention: AttentionMap) -> Array:
    if attention.kind is Kind.LINKS:
        return np.where(attention.weights > attention.threshold, attention.weights, 0.0)
    # Nearly every word attends strongly to the prompt and the end, so those lines wait for a hover.
    real = np.array([unit.span is not None for unit in attention.columns])
    strength = attention.weights / attention.ceiling
    return np.where(real & (strength >= FAINTEST), strength, 0.0)


def _rows(
    band: Band, widths: Widths, anchors: Array, moved: Array, backwards: tuple[bool, bool], *, is_alone: bool
) -> list[list[tuple[float, float]]]:
    """The left edge and width of each word of the band's two rows, spread into the spare room."""
    sizes, opposed = row_widths(band, widths), backwards[0] != backwards[1]
    lefts = place(band, widths, anchors * 0 if opposed else anchors, moved)
    extent = max(float((left + size).max(initial=1.0)) for left, size in zip(lefts, sizes, strict=True))
    stretch = min(max(widths.band / extent, 1.0), _MOST_STRETCH)
    # A lone band is centred by its upper row, which does not grow, with an allowance for a longer lower row.
    used = max(sum(widths.upper) * 1.2, extent) * stretch
    indent = max(widths.band - used, 0) / 2 if is_alone else 0.0
    rows = []
    for left, size, is_backwards in zip(lefts, sizes, backwards, strict=True):
        edges = indent + (left + size / 2) * stretch - size / 2
        if is_backwards:
            edges = np.maximum(widths.band, extent) - edges - size
        rows.append(list(zip((edges + _MARGIN).tolist(), size.tolist(), strict=True)))
    return rows


def _add(
    layout: BandLayout,
    band: Band,
    frame: QRectF,
    rows: list[list[tuple[float, float]]],
    tops: tuple[float, float],
    line: float,
) -> None:
    index = len(layout.bands)
    layout.bands.append(frame)
    for column, (left, width) in zip(band.upper_row, rows[0], strict=True):
        box = QRectF(left, tops[0], width, line)
        if column in band.upper:
            layout.top.append(box)
            layout.top_band.append(index)
        else:
            layout.echoes[index, column] = box
    layout.bottom += [QRectF(left, tops[1], width, line) for left, width in rows[1]]
    layout.bottom_band += [index] * len(band.lower)
