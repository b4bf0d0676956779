"""Plain text that is never cut short."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QScrollArea

from beamscope.gui.widgets.text import plain_label, scaled
from beamscope.gui.widgets.theme import appearance


class WrappedLabel(QScrollArea):
    """As high as its wrapped text, and at least `lines`. Past a third of the window, it scrolls."""

    def __init__(self, name: str, *, lines: int = 1, scale: float = 1.0) -> None:
        super().__init__(widgetResizable=True)
        self._lines, self._scale = lines, scale
        self.label = plain_label(wrap=True)
        self.setAccessibleName(name)
        self.setWidget(self.label)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for widget in (self.label, self.viewport()):
            widget.setAutoFillBackground(False)
        appearance().changed.connect(self._set_font)
        self._set_font()

    def text(self) -> str:
        return self.label.text()

    def setText(self, text: str) -> None:
        self.label.setText(text)
        self.setAccessibleDescription(text)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _set_font(self) -> None:
        self.label.setFont(scaled(QApplication.font(), self._scale))
        self._fit()

    def _fit(self) -> None:
        least = self._lines * (self.label.fontMetrics().lineSpacing() + 1)
        needed = self.label.heightForWidth(self.width())
        self.setFixedHeight(max(least, min(needed, self.window().height() // 3)))
