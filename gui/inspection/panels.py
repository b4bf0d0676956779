"""The inspection panels, and their arrangement in docks."""

from functools import partial

from PySide6.QtCore import QByteArray, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QWidget

from beamscope.gui.inspection.attention_panel import AttentionPanel
from beamscope.gui.inspection.confidence_view import ConfidenceView
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.next_token_view import NextTokenView
from beamscope.gui.inspection.playback import Playback
from beamscope.gui.inspection.tree_view import TreeView
from beamscope.gui.inspection.utility_view import HypothesesPanel
from beamscope.gui.widgets.dock import Dock
from beamscope.gui.widgets.refresher import Refresher

_LAYOUT_VERSION = 1


class Panels(QObject):
    arranged = Signal()  # Another panel is enlarged, or none is.

    def __init__(
        self, host: QMainWindow, inspection: Inspection, refresher: Refresher, onward: QAction
    ) -> None:
        super().__init__(host)
        self._host, self._refresher = host, refresher
        # The full arrangement, while panels are hidden or one is enlarged.
        self._put_away: QByteArray | None = None
        self._presenting = False
        self.enlarged: Dock | None = None
        self.tree = TreeView(inspection)
        self.tree.offer(onward)
        self.ranking = HypothesesPanel(inspection)
        self.hypotheses = self.ranking.table
        self.next_token = NextTokenView(inspection)
        self.confidence = ConfidenceView(inspection)
        self.attention = AttentionPanel(inspection)
        self.playback = Playback(inspection)
        self.docks = [
            Dock("tree", "Search tree", self.tree, self.tree.controls),
            Dock("hypotheses", "Hypotheses", self.ranking, [self.ranking.switch]),
            Dock("next-token", "Next token", self.next_token),
            Dock("confidence", "Confidence", self.confidence),
            Dock("attention", "Alignment", self.attention, self.attention.controls),
        ]
        refreshes = (
            self.tree.refresh,
            self.ranking.refresh,
            self.next_token.refresh,
            self.confidence.refresh,
            self.attention.refresh,
        )
        self._refreshes = dict(zip(self.docks, refreshes, strict=True))
        for dock, refresh in self._refreshes.items():
            dock.enlarge_requested.connect(partial(self._toggle_enlarged, dock))
            dock.visibilityChanged.connect(lambda _, refresh=refresh: refresher.request(refresh))
            dock.toggleViewAction().toggled.connect(partial(self._toggled, dock))
        host.setDockNestingEnabled(True)
        host.addToolBar(Qt.ToolBarArea.BottomToolBarArea, self.playback)
        self._place()

    def refresh(self) -> None:
        self._refresher.request(
            self.playback.refresh, *(each for dock, each in self._refreshes.items() if dock.isVisible())
        )

    def set_shown(self, shown: bool) -> None:
        self._bring_back()
        if not shown:
            self._show_only(None)
        elif self._presenting:
            self.enlarge(self.docks[0])
        self.playback.setVisible(shown)
        self.arranged.emit()

    def set_presenting(self, presenting: bool) -> None:
        """Large text leaves room for one panel only."""
        self._presenting = presenting
        self.playback.set_presenting(presenting)
        for each in (each for dock in self.docks for each in dock.enlarge.associatedObjects()):
            if isinstance(each, QWidget):
                each.setVisible(not presenting)

    def enlarge(self, dock: Dock) -> None:
        self._bring_back()
        self._show_only(dock)
        self._host.resizeDocks([dock], [round(self._host.height() * 0.72)], Qt.Orientation.Vertical)
        dock.content.setFocus()
        self.arranged.emit()

    def reset(self) -> None:
        self._bring_back()
        self._place()
        self.balance()
        self.set_shown(True)

    def balance(self) -> None:
        """Share out the window's size."""
        tree, hypotheses, next_token, confidence, attention = self.docks
        width, height = self._host.width(), self._host.height() - 2 * self.playback.sizeHint().height()
        resize, across = self._host.resizeDocks, Qt.Orientation.Horizontal
        resize([tree, next_token], [round(height * 0.45), round(height * 0.37)], Qt.Orientation.Vertical)
        resize([tree, hypotheses], [round(width * 0.62), round(width * 0.38)], across)
        resize(
            [next_token, confidence, attention], [round(width * share) for share in (0.22, 0.3, 0.48)], across
        )

    def save(self) -> bytes:
        return bytes((self._put_away or self._host.saveState(_LAYOUT_VERSION)).data())

    def restore(self, layout: bytes) -> bool:
        return self._host.restoreState(QByteArray(layout), _LAYOUT_VERSION)

    def _place(self) -> None:
        tree, hypotheses, next_token, confidence, attention = self.docks
        for dock in self.docks:
            dock.setFloating(False)
            self._host.removeDockWidget(dock)
        self._host.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, tree)
        tree.show()
        for first, second, direction in (
            (tree, next_token, Qt.Orientation.Vertical),
            (tree, hypotheses, Qt.Orientation.Horizontal),
            (next_token, confidence, Qt.Orientation.Horizontal),
            (confidence, attention, Qt.Orientation.Horizontal),
        ):
            self._host.splitDockWidget(first, second, direction)
            second.show()

    def _toggle_enlarged(self, dock: Dock) -> None:
        self.set_shown(True) if dock is self.enlarged and not self._presenting else self.enlarge(dock)
        dock.content.setFocus()

    def _toggled(self, dock: Dock, shown: bool) -> None:
        """A panel that is called up while another is enlarged takes its place."""

        def replace() -> None:
            if self.enlarged not in (None, dock) and dock.isVisible():
                self.enlarge(dock)

        if shown and self.enlarged:
            QTimer.singleShot(0, self, replace)  # Qt is still showing it.

    def _show_only(self, kept: Dock | None) -> None:
        self._put_away, self.enlarged = self._host.saveState(_LAYOUT_VERSION), kept
        for dock in self.docks:
            dock.setVisible(dock is kept)
            dock.show_enlarged(dock is kept)

    def _bring_back(self) -> None:
        if self._put_away is not None:
            self._host.restoreState(self._put_away, _LAYOUT_VERSION)
        if self.enlarged:
            self.enlarged.show_enlarged(False)
        self._put_away = self.enlarged = None
