"""Explore's layout, lent to a lesson, a presentation or both, and given back when the last one ends."""

from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer

from beamscope.gui.explore.workspace import Explore
from beamscope.gui.lessons.views import enlarged_panel

SETTLING_MS = 600  # A window manager takes its time to leave the full screen.
_LAYOUT_MS = 30  # Nested layouts take several turns of the event loop.
_FITTING_PASSES = 3  # On a busy machine the first may measure a layout that has not settled.
_LEAST_PANEL_SHARE = 0.45


@dataclass(frozen=True)
class Arrangement:
    layout: bytes
    inspect: bool
    panel: str | None


class Stage(QObject):
    def __init__(self, explore: Explore) -> None:
        super().__init__(explore)
        self._explore = explore
        self.own: Arrangement | None = None  # The user's, while it is lent.
        self.presenting = False
        self._presents_toolbar = False
        self._borrowers: set[QObject] = set()
        self._wanted: tuple[str | None, bool] = None, True
        self._returned: Arrangement | None = None
        self._returned_at = QSize()
        self._passes = 0
        self._settling = QTimer(self, singleShot=True, interval=SETTLING_MS)
        self._fitting = QTimer(self, singleShot=True, interval=_LAYOUT_MS)
        self._fitting.timeout.connect(self._fit)
        explore.panels.arranged.connect(self._arranged)
        self._panes = explore.source, explore.pivot, explore.translation, explore.direct, explore.back
        for pane in self._panes:
            pane.editor.document().documentLayout().documentSizeChanged.connect(self._request_fit)
        for watched in (
            explore,
            *(pane.flags for pane in (explore.translation, explore.direct, explore.back)),
        ):
            watched.installEventFilter(self)

    def borrow(self, borrower: QObject) -> None:
        explore = self._explore
        if not self._borrowers:
            self.own = Arrangement(
                explore.panels.save(), explore.inspect.isChecked(), enlarged_panel(explore)
            )
            self._settling.stop()
        self._borrowers.add(borrower)

    def give_back(self, borrower: QObject, *, resizing: bool = False) -> None:
        """With `resizing`, the window is about to change its size, and the layout is restored again then."""
        self._borrowers.discard(borrower)
        if self._borrowers:
            self.arrange(*self._wanted)
        elif self.own:
            own, self.own = self.own, None
            self._restore(own)
            self._returned, self._returned_at = own if resizing else None, self._explore.size()
            self._settling.start()

    def arrange(self, panel: str | None, inspect: bool = True) -> None:
        """Without a panel to enlarge, all are shown, or in a presentation the first."""
        self._wanted = panel, inspect
        self._explore.panels.reset()
        self._show(panel, inspect)

    def show_toolbar(self, shown: bool) -> None:
        """Show or hide Explore's toolbar during a presentation."""
        self._presents_toolbar = shown
        self._arranged()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Show, QEvent.Type.Hide):
            self._request_fit()
        return False

    def _restore(self, own: Arrangement) -> None:
        self._explore.panels.set_shown(True)
        self._explore.panels.restore(own.layout)
        self._show(own.panel, own.inspect)

    def _show(self, panel: str | None, inspect: bool) -> None:
        explore = self._explore
        explore.inspect.setChecked(inspect)
        explore.panels.set_shown(inspect)
        for dock in explore.panels.docks:
            if inspect and dock.objectName() == panel:
                explore.panels.enlarge(dock)

    def _arranged(self) -> None:
        """A restored layout brings back the toolbar as it was then."""
        self._explore.toolbar.set_presenting(self.presenting)
        self._explore.toolbar.setVisible(self._presents_toolbar or not self.presenting)
        self._request_fit()

    def _request_fit(self) -> None:
        if self._borrowers or self._settling.isActive():
            self._passes = _FITTING_PASSES
            self._fitting.start()

    def _fit(self) -> None:
        """An enlarged panel gets all the height that the texts above it do not need."""
        explore = self._explore
        if not self._borrowers:
            if self._returned and self._returned_at != explore.size():
                self._returned_at = explore.size()
                self._restore(self._returned)
            return
        dock = explore.panels.enlarged
        editors = [pane.editor for pane in self._panes if pane.isVisible()]
        if dock and editors:
            spare = min(each.viewport().height() - each.document().size().height() for each in editors)
            height = max(dock.height() + spare - 2, explore.height() * _LEAST_PANEL_SHARE)
            explore.resizeDocks([dock], [int(height)], Qt.Orientation.Vertical)
            self._passes -= 1
            if self._passes > 0:
                self._fitting.start()
