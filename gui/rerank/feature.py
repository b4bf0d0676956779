"""What the main window holds of reranking."""

from typing import TYPE_CHECKING

from beamscope.gui.widgets.actions import Action

if TYPE_CHECKING:
    from beamscope.gui.rerank.window import RerankWindow
    from beamscope.gui.shell.window import Window


class Reranking:
    """The window is made when it is first asked for."""

    def __init__(self, main: "Window") -> None:
        self._main = main
        self.window: RerankWindow | None = None
        self.action = Action(main, "Noisy-channel &reranking…", self.show, keys="Ctrl+Shift+N")

    def show(self) -> None:
        from beamscope.gui.rerank.window import RerankWindow  # Kept out of the first paint.

        self.window = self.window or RerankWindow(self._main)
        self.window.bring_up()

    def shut_down(self) -> None:
        if self.window:
            self.window.shut_down()
