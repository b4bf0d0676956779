"""A lesson's page on IBM Model 1."""

from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from beamscope.engine.lessonfile import Ibm1Page, Page
from beamscope.engine.storage.atomic import replacing
from beamscope.engine.worker.requests import TrainIbm1
from beamscope.gui.export.figure import Caption
from beamscope.gui.ibm1.window import Ibm1Window
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.lessons.exhibit import Exhibit
from beamscope.gui.widgets.layouts import vbox
from beamscope.gui.widgets.paragraph import WrappedLabel
from beamscope.gui.widgets.tabbing import put_before


class Ibm1Exhibit(Exhibit):
    """It has an IBM Model 1 window of its own, so that a model which the user has trained stays."""

    AGAIN = "Train again"

    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self.ibm1 = Ibm1Window(inspection, self)
        self.ibm1.setWindowFlags(Qt.WindowType.Widget)
        for action in self.ibm1.actions():
            self.ibm1.removeAction(action)
        for chrome in (self.ibm1.bar, self.ibm1.status):
            chrome.hide()
        self.corpus = WrappedLabel("The corpus")
        self.corpus.label.setContentsMargins(20, 0, 20, 0)
        self._folder = TemporaryDirectory(prefix="beamscope-lesson-", ignore_cleanup_errors=True)
        self._trained: object = None
        vbox(self.corpus, (self.ibm1, 1), on=self, margins=(0, 6, 0, 0), spacing=0)
        put_before(self.ibm1.tables[0].word, [self.corpus])

    def display(self, page: Page, *, again: bool = False) -> None:
        assert isinstance(page, Ibm1Page)
        pairs = (f"{source} → {target}".replace(" ", "\N{NO-BREAK SPACE}") for source, target in page.corpus)
        self.corpus.setText("Corpus:  " + "  ·  ".join(pairs))
        for table, word in zip(self.ibm1.tables, page.words, strict=True):
            table.word.setText(word)
        if again or self.ibm1.trainer.job is None or self._trained != (page.corpus, page.iterations):
            self._train(page)
        self.ibm1.bring_up()

    def figure(self) -> tuple[Caption, list[QWidget]]:
        return Caption("IBM Model 1", [self.corpus.text()]), [self.ibm1.likelihood, self.ibm1.links]

    def as_shown(self, page: Page) -> Page:
        return msgspec.structs.replace(page, words=tuple(table.word.text() for table in self.ibm1.tables))

    def shut_down(self) -> None:
        self.ibm1.shut_down()
        self._folder.cleanup()

    def _train(self, page: Ibm1Page) -> None:
        source, target = paths = [Path(self._folder.name, name) for name in ("source.txt", "target.txt")]
        for path, lines in zip(paths, zip(*page.corpus, strict=True), strict=True):
            with replacing(path) as file:
                file.write("".join(f"{line}\n" for line in lines).encode())
        self._trained = page.corpus, page.iterations
        self.ibm1.trainer.start(TrainIbm1(source, target, page.iterations))
