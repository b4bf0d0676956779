"""The menu item that opens the window on BART's noise."""

from typing import TYPE_CHECKING

from beamscope.gui.context import Context
from beamscope.gui.widgets.launcher import Launcher

if TYPE_CHECKING:
    from beamscope.gui.noise.window import NoiseWindow


class NoiseLauncher(Launcher["NoiseWindow"]):
    def __init__(self, context: Context) -> None:
        def build() -> "NoiseWindow":
            from beamscope.gui.noise.window import NoiseWindow

            return NoiseWindow(context)

        super().__init__(context.parent, "&BART's noise…", "Ctrl+Shift+B", build)
        context.inspection.noise_wanted.connect(lambda corruption: self.show().take(corruption))
