"""The longest that Evaluate's plots and detail pane hold the window, with 30,000 segments x 3 systems."""

import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from pathlib import Path

from PySide6.QtWidgets import QApplication

from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import VERDICTS, Corpus, Output
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.gui.evaluate.detail import DetailPane
from beamscope.gui.evaluate.plots.panel import Plots

_SEGMENTS, _WORDS = 30_000, 60_000


def make_sheet(path: Path) -> Sheet:
    """Words follow Zipf's law. Outputs are unrelated to the references, which is the most to count."""
    draw = random.Random(0)
    words, weights = [f"word{n}" for n in range(_WORDS)], list(accumulate(1 / (n + 1) for n in range(_WORDS)))

    def texts() -> list[str]:
        return [
            " ".join(draw.choices(words, cum_weights=weights, k=draw.randint(3, 40)))
            for _ in range(_SEGMENTS)
        ]

    corpus = Corpus(texts(), [texts()], {name: list(texts()) for name in "abc"})
    sheet = Sheet(Project.create(path, corpus, "en", "de"))
    for system, outputs in sheet.systems.items():
        own = enumerate(outputs.texts)
        outputs.take(
            Output(i, text or "", -draw.random(), verdict=draw.choice(list(VERDICTS))) for i, text in own
        )
        sheet.save_scores(system, "chrf", {i: draw.uniform(0, 100) for i in range(_SEGMENTS)})
    return sheet


def held(work: Callable[[], object]) -> float:
    """Milliseconds, with the painting that follows."""
    start = time.perf_counter()
    work()
    QApplication.processEvents()
    return (time.perf_counter() - start) * 1000


def main() -> None:
    application = QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        sheet, plots, pane = make_sheet(Path(folder) / "plots.beamproject"), Plots(), DetailPane()
        plots.resize(1000, 700)
        plots.show()
        pane.show()
        application.processEvents()
        show = partial(plots.show_sheet, sheet, list(sheet.systems), "chrf")
        print(f"Four plots, first showing: {held(show):.0f} ms")
        slices = []
        while any(card.plot.message for card in plots.cards if card.isVisible()):
            slices.append(held(lambda: None))
        print(f"Counting words: {sum(slices) / 1000:.1f} s, in slices of up to {max(slices):.0f} ms")
        print(f"Four plots, showing again: {max(held(show) for _ in range(10)):.0f} ms")
        moves = (held(partial(pane.show_output, sheet, 1, segment)) for segment in range(50))
        print(f"Moving to another output: {max(moves):.0f} ms")
        sheet.project.close()


if __name__ == "__main__":
    main()
