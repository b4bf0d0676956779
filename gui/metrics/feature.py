"""What the main window holds of the metrics for one sentence."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from beamscope.gui.widgets.actions import Action

if TYPE_CHECKING:
    from beamscope.gui.metrics.window import SentenceWindow
    from beamscope.gui.shell.window import Window


class SentenceMetrics:
    def __init__(self, main: "Window") -> None:
        self._main = main
        self.window: SentenceWindow | None = None  # Until it is first asked for.
        self.action = Action(main, "Metrics for this &sentence…", self.show, keys="Ctrl+Shift+M")

    def show(self) -> "SentenceWindow":
        from beamscope.gui.metrics.window import SentenceWindow  # Kept out of the first paint.

        self.window = self.window or SentenceWindow(self._main)
        self.window.bring_up()
        return self.window

    def open_with(
        self,
        source: str,
        hypothesis: str,
        references: Sequence[str],
        source_language: str,
        target_language: str,
    ) -> None:
        """These texts stay until Explore shows another hypothesis."""
        lines = "\n".join(" ".join(each.split()) for each in references)
        self.show().set_sentence(source, hypothesis, lines, (source_language, target_language))

    def shut_down(self) -> None:
        if self.window:
            self.window.shut_down()
