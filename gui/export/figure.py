"""Views on a page, between a heading and a signature."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter
from PySide6.QtWidgets import QApplication, QWidget

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.storage.atomic import write_file
from beamscope.gui.export.drawings import Drawing, drawing_of, views_in
from beamscope.gui.export.formats import encode, format_of
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.text import scaled
from beamscope.gui.widgets.theme import appearance
from beamscope.gui.widgets.wrapping import wrapped


@dataclass(frozen=True)
class Caption:
    title: str
    lines: Sequence[str] = ()
    signature: str = ""


def export(path: Path, caption: Caption, *widgets: QWidget, scale: float | None = None) -> None:
    """Write views, one below the other, in the format that the file's name ends in."""
    content = render(format_of(path), caption, *widgets, scale=scale)
    wait_for(widgets[0], f"Exporting {path.name}…", lambda: write_file(path, content))


def render(suffix: str, caption: Caption, *widgets: QWidget, scale: float | None = None) -> bytes:
    views = [view for widget in widgets for view in views_in(widget)]
    if not views:
        raise BeamscopeError(f"There is nothing to export. “{caption.title}” holds no drawing.")
    with ExitStack() as stack:
        page = _page(caption, [stack.enter_context(drawing_of(view)) for view in views])
        return encode(page, suffix, caption.title, caption.signature, scale)


def quoted(name: str, text: str) -> str:
    return f"{name}: \u2068{' '.join(text.split()) or '(empty)'}\u2069"


def _page(caption: Caption, drawings: Sequence[Drawing]) -> Drawing:
    colours, font = appearance().colours, QApplication.font()
    em = QFontMetricsF(font).height()
    width = max(em * 24, *(drawing.size.width() for drawing in drawings))

    def words(text: str, size: float, ink: str, *, bold: bool = False) -> Drawing:
        layout = wrapped(text, scaled(font, size, bold=bold), min(width - 12, em * 70))

        def write(painter: QPainter) -> None:
            painter.setPen(QColor(ink))
            layout.draw(painter, QPointF(6, 0))

        return Drawing(layout.boundingRect().size(), write)

    parts = [
        *([words(caption.title, 1.25, colours.text, bold=True)] if caption.title else []),
        *([words("\n".join(caption.lines), 1.0, colours.text)] if caption.lines else []),
        *drawings,
        *([words(caption.signature, 0.8, colours.muted)] if caption.signature else []),
    ]
    gap = round(em * 0.6)
    heights = [round(part.size.height()) + gap for part in parts]
    size = QSizeF(width + 2 * gap, sum(heights) + gap)

    def paint(painter: QPainter) -> None:
        painter.fillRect(QRectF(QPointF(), size + QSizeF(2, 2)), QColor(colours.surface))
        painter.translate(gap, gap)
        for part, height in zip(parts, heights, strict=True):
            painter.save()
            part.paint(painter)
            painter.restore()
            painter.translate(0, height)

    return Drawing(size, paint)
