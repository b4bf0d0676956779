"""A menu item that opens a side window."""

from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

from PySide6.QtWidgets import QWidget

from beamscope.gui.widgets.actions import Action


class _Launched(Protocol):
    def bring_up(self) -> None: ...

    def shut_down(self) -> None: ...


W = TypeVar("W", bound=_Launched)


class Launcher(Generic[W]):
    """Builds its window when that is first wanted, so that it does not delay the first paint."""

    def __init__(self, parent: QWidget, text: str, keys: str, build: Callable[[], W]) -> None:
        self._build = build
        self.window: W | None = None
        self.action = Action(parent, text, self.show, keys=keys)

    def show(self) -> W:
        self.window = self.window or self._build()
        self.window.bring_up()
        return self.window

    def shut_down(self) -> None:
        if self.window:
            self.window.shut_down()
