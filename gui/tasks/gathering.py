"""Results that arrive one by one and are saved together."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, QTimer

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.worker.messages import Failure
from beamscope.gui.tasks.files import between_operations

T = TypeVar("T")
_WAIT_MS = 50  # A batch's results arrive within this, and share one transaction.


class Gathering(Generic[T]):
    def __init__(
        self, owner: QObject, save: Callable[[list[T]], None], fail: Callable[[Failure], None]
    ) -> None:
        self._save, self._fail = save, fail
        self._arrived: list[T] = []
        self._timer = QTimer(owner, singleShot=True, interval=_WAIT_MS)
        self._timer.timeout.connect(lambda: between_operations(self.flush))

    def add(self, result: T) -> None:
        self._arrived.append(result)
        if not self._timer.isActive():
            self._timer.start()

    def flush(self) -> bool:
        """Save now. False if that failed, which has been reported."""
        arrived, self._arrived = self._arrived, []
        try:
            if arrived:
                self._save(arrived)
        except BeamscopeError as error:
            self._fail(Failure(str(error)))
            return False
        return True
