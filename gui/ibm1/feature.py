"""The menu item that opens the IBM Model 1 window."""

from functools import partial

from beamscope.gui.context import Context
from beamscope.gui.ibm1.window import Ibm1Window
from beamscope.gui.widgets.launcher import Launcher


class Ibm1Launcher(Launcher[Ibm1Window]):
    def __init__(self, context: Context) -> None:
        build = partial(Ibm1Window, context.inspection, context.parent)
        super().__init__(context.parent, "&IBM Model 1…", "Ctrl+Shift+I", build)
