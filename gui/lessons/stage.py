"""Explore's layout, lent to a lesson, a presentation or both, and given back when the last one ends."""

from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, QSize, QTimer

from beamscope.gui.explore.workspace import Explore
from beamscope.gui.lessons.views import enlarged_panel

SETTLING_MS = 600  # A window manager takes its time to leave the full screen.
_LAYOUT_MS = 30  # Nested layouts take several turns of the event loop.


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
        self._settling = QTimer(self, singleShot=True, interval=SETTLING_MS)
        self._resizing = QTimer(self, singleShot=True, interval=_LAYOUT_MS)
        self._resizing.timeout.connect(self._restore_again)
        explore.panels.arranged.connect(self._arranged)
        explore.installEventFilter(self)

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
        if event.type() == QEvent.Type.Resize and self._settling.isActive():
            self._resizing.start()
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

    def _restore_again(self) -> None:
        if not self._borrowers and self._returned and self._returned_at != self._explore.size():
            self._returned_at = self._explore.size()
            self._restore(self._returned)
