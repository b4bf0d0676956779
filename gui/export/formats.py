"""A drawing as the bytes of an SVG, PDF or PNG file."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSize
from PySide6.QtGui import (
    QGuiApplication,
    QImage,
    QImageWriter,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
    QPen,
)
from PySide6.QtSvg import QSvgGenerator

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import FIGURES
from beamscope.gui.export.drawings import Drawing
from beamscope.gui.export.svg import portable

LONGEST_SIDE, MOST_PIXELS = 32_000, 200_000_000  # Of a PNG. Qt paints no further than 2^15.
_LONGEST_PAGE = 14_400  # Points. PDF readers open nothing larger.


def format_of(path: Path) -> str:
    if not any(each.matches(path) for each in FIGURES):
        raise BeamscopeError(f"Cannot tell the format of {path.name}. End its name in .svg, .pdf or .png.")
    return path.suffix.lower()


def encode(drawing: Drawing, suffix: str, title: str, signature: str, scale: float | None = None) -> bytes:
    """`scale` is a PNG's pixels per pixel of the screen: by default 2, or 1 if that would be too large."""
    file = QBuffer()
    file.open(QBuffer.OpenModeFlag.WriteOnly)
    size = QSize(math.ceil(drawing.size.width()), math.ceil(drawing.size.height()))
    if suffix == ".png":
        _png(file, drawing, size, {"Title": title, "Description": signature}, scale)
    elif suffix == ".pdf":
        _pdf(file, drawing, size, title)
    else:
        _svg(file, drawing, size, title, signature)
        return portable(bytes(file.data().data()))
    return bytes(file.data().data())


class _Painter(QPainter):
    """A pen of width 0 is one pixel on the screen, but all but vanishes in print."""

    def setPen(self, pen: Any) -> None:
        if isinstance(pen, QPen) and pen.widthF() == 0:
            pen = QPen(pen)
            pen.setWidthF(1)
        super().setPen(pen)


def _paint(device: QPaintDevice, paint: Callable[[QPainter], None], scale: float = 1.0) -> None:
    with _Painter(device) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.LosslessImageRendering)
        painter.scale(scale, scale)
        paint(painter)


def _dpi() -> int:
    """Every format takes the screen's, so that text in points is as large as it was measured."""
    return round(QGuiApplication.primaryScreen().logicalDotsPerInchY())


def _svg(file: QBuffer, drawing: Drawing, size: QSize, title: str, signature: str) -> None:
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    svg.setOutputDevice(file)
    svg.setResolution(_dpi())
    svg.setSize(size)
    svg.setViewBox(QRectF(QPointF(), size))
    svg.setTitle(title)
    svg.setDescription(signature)
    _paint(svg, drawing.paint)


def _pdf(file: QBuffer, drawing: Drawing, size: QSize, title: str) -> None:
    points = size.toSizeF() * 72 / _dpi()
    scale = min(_LONGEST_PAGE / max(points.width(), points.height()), 1.0)
    pdf = QPdfWriter(file)
    pdf.setResolution(_dpi())
    pdf.setPageSize(QPageSize(points * scale, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    pdf.setPageMargins(QMarginsF())
    pdf.setTitle(title)
    pdf.setCreator("Beamscope")
    _paint(pdf, drawing.paint, scale)


def _png(file: QBuffer, drawing: Drawing, size: QSize, notes: dict[str, str], scale: float | None) -> None:
    def fits(pixels: QSize) -> bool:
        width, height = pixels.width(), pixels.height()
        return max(width, height) <= LONGEST_SIDE and width * height <= MOST_PIXELS

    scale = scale or (2 if fits(size * 2) else 1)
    pixels = size * scale
    if not fits(pixels):
        raise BeamscopeError(
            f"This PNG would be {pixels.width():,} by {pixels.height():,} pixels, past the limit of "
            f"{LONGEST_SIDE:,} a side or {MOST_PIXELS:,} in all. Export it as SVG or PDF."
        )
    image = QImage(pixels, QImage.Format.Format_ARGB32_Premultiplied)
    if image.isNull():
        raise BeamscopeError("There is not enough memory for this PNG. Export it as SVG or PDF.")
    image.fill(0)
    _set_dpi(image, _dpi())
    _paint(image, drawing.paint, scale)
    _set_dpi(image, _dpi() * scale)
    for key, text in notes.items():
        image.setText(key, text)
    writer = QImageWriter(file, b"png")
    if not writer.write(image):
        raise BeamscopeError(f"Cannot make the PNG: {writer.errorString()}. Export it as SVG or PDF.")


def _set_dpi(image: QImage, dpi: float) -> None:
    image.setDotsPerMeterX(round(dpi / 0.0254))
    image.setDotsPerMeterY(round(dpi / 0.0254))
