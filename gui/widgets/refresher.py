"""Redrawing many panels without blocking the event loop."""

from collections.abc import Callable, Collection

from PySide6.QtCore import QObject, QTimer

_PAUSE_MS = 2
_LEISURELY_MS = 12


class Refresher(QObject):
    """Runs queued refreshes one at a time, with input and painting in between. Repeats are merged."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._queue: dict[Callable[[], object], None] = {}
        self.favoured: Collection[Callable[[], object]] = ()  # These run again after each of the others.
        self.is_held = False
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self._run_one)

    @property
    def idle(self) -> bool:
        return not self._queue

    def request(self, *refreshes: Callable[[], object]) -> None:
        self._queue.update(dict.fromkeys(refreshes))
        if not (self._timer.isActive() or self.is_held):
            self._timer.start()

    def hold(self) -> None:
        """Run nothing until `release` or `flush`."""
        self.is_held = True
        self._timer.stop()

    def release(self) -> None:
        self.is_held = False
        self.request()

    def set_leisurely(self, leisurely: bool) -> None:
        """Pause longer between refreshes, to leave the processor to the engine."""
        self._timer.setInterval(_LEISURELY_MS if leisurely else _PAUSE_MS)

    def flush(self) -> None:
        self.is_held = False
        while self._queue:
            self._run_one()

    def _run_one(self) -> None:
        if self._queue:
            refresh = next(iter(self._queue))
            del self._queue[refresh]
            if refresh not in self.favoured:
                first = [each for each in self.favoured if each in self._queue]
                self._queue = dict.fromkeys([*first, *self._queue])
            try:
                refresh()
            finally:
                self._timer.start()
