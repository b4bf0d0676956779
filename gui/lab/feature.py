"""What the main window holds of the Lab until it is first opened."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu, QWidget

from beamscope.gui.context import Context

if TYPE_CHECKING:
    from beamscope.gui.lab.workspace import Lab


class LabLauncher:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.menu = QMenu("La&b", context.parent)
        self.workspace: Lab | None = None

    def build(self) -> QWidget:
        from beamscope.gui.lab import workspace  # Late, so that it does not delay the first paint.

        self.workspace = workspace.Lab(self._context, self.menu)
        return self.workspace

    def shut_down(self) -> None:
        if self.workspace:
            self.workspace.trainer.shut_down()
