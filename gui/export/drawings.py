"""Any view as a drawing of known size, whole whatever its scroll position.

A Canvas or a pyqtgraph plot needs nothing added. A plot may offer `page_size()`, any other widget may offer
a Canvas as its `stand_in()`, and a container gives the views that it shows, in order.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, QSize, QSizeF, Qt
from PySide6.QtGui import QPainter, QPen, QPicture
from PySide6.QtWidgets import QGraphicsView, QWidget

from beamscope.engine.errors import BeamscopeError
from beamscope.gui.widgets.canvas import Canvas

if TYPE_CHECKING:
    import pyqtgraph as pg


@dataclass(frozen=True)
class Drawing:
    size: QSizeF
    paint: Callable[[QPainter], None]


def views_in(widget: QWidget) -> list[QWidget]:
    """The views that a widget shows, from top to bottom. An empty view is an error that gives its reason."""
    if stand_in := getattr(widget, "stand_in", None):
        widget = stand_in()
    if isinstance(widget, Canvas | QGraphicsView):
        if message := getattr(widget, "message", ""):
            raise BeamscopeError(f"There is nothing to export. {message}")
        return [widget]
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    shown = [each for each in children if not _is_put_away(each) and not each.isWindow()]
    return [view for child in sorted(shown, key=lambda each: each.y()) for view in views_in(child)]


def drawing_of(view: QWidget) -> AbstractContextManager[Drawing]:
    return _of_canvas(view) if isinstance(view, Canvas) else _of_plot(view)


def _is_put_away(widget: QWidget) -> bool:
    return widget.isHidden() and widget.testAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide)


@contextmanager
def _of_canvas(canvas: Canvas) -> Iterator[Drawing]:
    def paint(painter: QPainter) -> None:
        painter.setFont(canvas.font())
        canvas.draw(painter)

    with canvas.whole() as size:
        yield Drawing(size, paint)


@contextmanager
def _of_plot(plot: "pg.GraphicsView") -> Iterator[Drawing]:
    """pyqtgraph's own SVG exporter crashes on current Qt, and misses what a plot paints over its scene."""
    import pyqtgraph as pg  # Kept out of the first paint.

    def paint(painter: QPainter) -> None:
        with ExitStack() as undo:
            scale = painter.deviceTransform().m11()
            undo.callback(plot.setCacheMode, plot.cacheMode())
            plot.setCacheMode(plot.CacheModeFlag.CacheNone)  # Or the background is a pixmap.
            for item in plot.scene().items():
                if hasattr(item, "setExportMode"):  # Or symbols come from a cache of pixmaps.
                    item.setExportMode(True, {"antialias": True, "resolutionScale": 1.0})
                    undo.callback(item.setExportMode, False)
                if (
                    isinstance(item, pg.PlotCurveItem)
                    and (stroke := item.opts["pen"])
                    and stroke.isCosmetic()
                ):
                    wider = QPen(stroke)
                    wider.setWidthF(max(stroke.widthF(), 1) * scale)
                    item.setPen(wider)
                    undo.callback(item.setPen, stroke)
            recording = QPicture()  # A widget that paints straight onto an SVG misplaces its clipping.
            with QPainter(recording) as recorder:
                plot.viewport().render(recorder, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
        painter.drawPicture(0, 0, recording)

    before, em = plot.size(), plot.fontMetrics().height()
    wanted = plot.page_size() if hasattr(type(plot), "page_size") else QSize(*Canvas.PAGE) * em
    _resize(plot, wanted)
    try:
        yield Drawing(QSizeF(plot.viewport().size()), paint)
    finally:
        _resize(plot, before)


def _resize(plot: "pg.GraphicsView", size: QSize) -> None:
    plot.resize(size)
    for _ in range(2):  # The first painting delivers a hidden widget's new size, and measures the axes.
        plot.grab()
        if (layout := getattr(plot.centralWidget, "layout", None)) and not callable(layout):
            layout.activate()
