"""The menu item that opens the IBM Model 1 window."""

from typing import TYPE_CHECKING

from beamscope.gui.context import Context
from beamscope.gui.widgets.launcher import Launcher

if TYPE_CHECKING:
    from beamscope.gui.ibm1.window import Ibm1Window


class Ibm1Launcher(Launcher["Ibm1Window"]):
    def __init__(self, context: Context) -> None:
        def build() -> "Ibm1Window":
            from beamscope.gui.ibm1.window import Ibm1Window

            return Ibm1Window(context.inspection, context.parent)

        super().__init__(context.parent, "&IBM Model 1…", "Ctrl+Shift+I", build)
