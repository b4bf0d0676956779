"""The menu item that opens the reranking window."""

from typing import TYPE_CHECKING

from beamscope.gui.context import Context
from beamscope.gui.ibm1.feature import Ibm1Launcher
from beamscope.gui.widgets.launcher import Launcher

if TYPE_CHECKING:
    from beamscope.gui.rerank.window import RerankWindow


class Reranking(Launcher["RerankWindow"]):
    def __init__(self, context: Context, ibm1: Ibm1Launcher) -> None:
        def build() -> "RerankWindow":
            from beamscope.gui.rerank.window import RerankWindow

            return RerankWindow(context, ibm1)

        super().__init__(context.parent, "Noisy-channel &reranking…", "Ctrl+Shift+N", build)
