"""Giving the editors the height that their texts need, and the panels the rest."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QFontMetricsF, QGuiApplication
from PySide6.QtWidgets import QMainWindow

from beamscope.gui.inspection.panels import Panels
from beamscope.gui.session.session import Session
from beamscope.gui.widgets.marked_editor import MarkedEditor
from beamscope.gui.widgets.theme import appearance

_LAYOUT_MS = 30  # Nested layouts take several turns of the event loop.
_EXPANSION = 1.3  # The room kept for a translation, relative to its source: longer words, ragged lines.
_LEAST_LINES = 2
_PASSAGE_LINES, _PASSAGE_SHARE = 4, 0.15  # Several sentences get the larger: lines, or this of the height.
# The editors' text size, from each width of the window up. Widths are pixels at normal text size.
_SCALES = ((1450, MarkedEditor.SCALE), (1000, 1.15), (0, 1.05))


class EditorFit(QObject):
    """The first editor is the source. Room for its translation is kept from the start, so nothing jumps."""

    def __init__(
        self, host: QMainWindow, editors: Sequence[MarkedEditor], panels: Panels, session: Session
    ) -> None:
        super().__init__(host)
        self._host, self._editors, self._panels, self._session = host, editors, panels, session
        self._sized_for: object = None
        self._translated = ""  # The source whose translations the editors hold.
        self._tallest = 0  # Of the texts since the source last changed, so that rewinding shrinks nothing.
        self._height_at_press: int | None = None
        self._timer = QTimer(self, singleShot=True, interval=_LAYOUT_MS)
        self._timer.timeout.connect(self._fit)
        for signal in (panels.arranged, appearance().changed, *(each.textChanged for each in editors)):
            signal.connect(self._request)
        for watched in (host, *editors):
            watched.installEventFilter(self)

    @property
    def idle(self) -> bool:
        return not self._timer.isActive()

    def outputs_refreshed(self) -> None:
        self._translated = self._session.text

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind in (QEvent.Type.Resize, QEvent.Type.Show, QEvent.Type.Hide):
            self._request()
        elif kind == QEvent.Type.MouseButtonPress and watched is self._host:  # The gaps are the host's.
            self._height_at_press = self._editors[0].height()
        elif kind == QEvent.Type.MouseButtonRelease and watched is self._host:
            if self._height_at_press not in (None, self._editors[0].height()):
                self._panels.is_split_by_user = True
            self._height_at_press = None
            self._request()
        return False

    def _request(self) -> None:
        if self.idle:
            self._timer.start()

    def _fit(self) -> None:
        editors = [each for each in self._editors if each.isVisible()]
        if not editors:
            return
        scale = next(scale for width, scale in _SCALES if self._host.width() >= width * appearance().zoom)
        for editor in self._editors:
            editor.set_scale(scale)
        heights = {editor: editor.text_height() for editor in editors}
        is_dragging = self._height_at_press is not None and bool(QGuiApplication.mouseButtons())
        if not (self._panels.is_split_by_user or is_dragging):
            self._panels.yield_height(self._shortfall(heights))
        # A scroll bar narrows the text, which could otherwise be its only reason to stay.
        policies = Qt.ScrollBarPolicy
        for editor, height in heights.items():
            fits = height <= editor.height()
            editor.setVerticalScrollBarPolicy(
                policies.ScrollBarAlwaysOff if fits else policies.ScrollBarAsNeeded
            )

    def _shortfall(self, heights: dict[MarkedEditor, int]) -> int:
        """The pixels that the most cramped editor lacks; negative when all have some to spare."""
        source, *outputs = heights
        sized_for = source.text, source.font().key(), [each.width() for each in heights]
        if sized_for != self._sized_for:
            self._sized_for, self._tallest = sized_for, 0
        if source.text == self._translated:
            self._tallest = max(self._tallest, *(heights[each] for each in outputs), 0)
        most = self._host.height()
        if len(self._session.sentences) > 1:
            most = max(source.lines_height(_PASSAGE_LINES), round(most * _PASSAGE_SHARE))
        least = 1 if self._panels.is_presenting else _LEAST_LINES
        for editor in outputs:
            heights = {
                **heights,
                editor: max(heights[editor], self._tallest, _expected(source, editor, least)),
            }
        return max(min(height, most) - editor.height() for editor, height in heights.items())


def _expected(source: MarkedEditor, output: MarkedEditor, least_lines: int) -> int:
    """The height that the source's translation will probably have."""
    length = QFontMetricsF(source.font()).horizontalAdvance(source.text[: MarkedEditor.MEASURED]) * _EXPANSION
    return output.lines_height(max(math.ceil(length / max(output.width(), 1)), least_lines))
