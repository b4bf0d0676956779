"""The menu item that opens the metrics for one sentence."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from beamscope.gui.context import Context
from beamscope.gui.widgets.launcher import Launcher

if TYPE_CHECKING:
    from beamscope.gui.metrics.window import SentenceWindow


class SentenceMetrics(Launcher["SentenceWindow"]):
    def __init__(self, context: Context) -> None:
        def build() -> "SentenceWindow":
            from beamscope.gui.metrics.window import SentenceWindow

            return SentenceWindow(context)

        super().__init__(context.parent, "Metrics for this &sentence…", "Ctrl+Shift+M", build)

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
