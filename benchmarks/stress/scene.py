"""A window with a document and a test set to work on, which can be closed and opened again."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

import docx
import psutil
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox

from beamscope.engine.document.project import ClientFile, DocumentProject
from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import Corpus
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import open_document
from beamscope.gui.shell.window import Window

PATIENCE = 120  # Seconds. Longer than this is a hang.
SENTENCES = [
    f"{who} {what} {when}."
    for who in ("The captain", "Our neighbour", "A young doctor", "Nobody")
    for what in ("sold the old boat", "paid 12 euros", "found a map")
    for when in ("yesterday", "in the morning", "before the storm")
]


class Fault(Exception):
    """The product did what it must not."""


class Scene:
    def __init__(self, folder: Path, models: Sequence[str]) -> None:
        self.folder, self.models = folder, models
        self.document, self.test_set = folder / "letter.beamproject", folder / "news.beamproject"
        self._strangers = set(psutil.Process().children(recursive=True))
        self._is_closing = False
        self._write_projects()
        self._answering = QTimer(interval=30)
        self._answering.timeout.connect(self._answer)
        self.open()

    def open(self) -> None:
        self.window = Window(self.folder / "settings.json")
        self.window.show()
        self.is_open = True
        self._answering.start()

    def close(self) -> None:
        self._is_closing = True
        if not self.window.close():
            raise Fault("The window refused to close.")
        self._is_closing = self.is_open = False
        self._answering.stop()
        self.wait(lambda: not self.engines(), "A process outlived the window.", seconds=10)
        self.window.deleteLater()
        self.pause(0)

    def engines(self) -> list[psutil.Process]:
        """The window's children that do its work: all but multiprocessing's two servers."""
        me, found = psutil.Process(), []
        for child in set(me.children(recursive=True)) - self._strangers:
            with suppress(psutil.Error):
                command = " ".join(child.cmdline())
                serves = child.ppid() == me.pid and ("forkserver" in command or "resource_tracker" in command)
                if not serves and child.status() != psutil.STATUS_ZOMBIE:
                    found.append(child)
        return sorted(found, key=lambda child: child.pid)

    def pause(self, milliseconds: int) -> None:
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()

    def wait(self, condition: Callable[[], object], complaint: str, seconds: float = PATIENCE) -> None:
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline:
                raise Fault(complaint)
            self.pause(10)

    def saved_work(self) -> str:
        """What the translator and the rater typed, as the project files hold it."""
        with (
            closing(DocumentProject(self.document, snapshot=True)) as document,
            closing(Project(self.test_set, snapshot=True)) as test_set,
        ):
            targets = [row.target or "" for row in document.rows()]
            return " ".join(targets + [label.note for label in test_set.labels()])

    def _write_projects(self) -> None:
        letter, path = docx.Document(), self.folder / "letter.docx"
        for sentence in SENTENCES:
            letter.add_paragraph(sentence)
        letter.save(str(path))
        document = open_document(Source(path.name, path.read_bytes(), "en", "de", None))
        DocumentProject.create(self.document, [ClientFile(document, path)]).close()
        references = ["Der Kapitän hat gestern das alte Boot verkauft."] * len(SENTENCES)
        corpus = Corpus(SENTENCES, [references], {"copy": list(SENTENCES)})
        Project.create(self.test_set, corpus, "en", "de").close()

    def _answer(self) -> None:
        """Dialogs are cancelled, except one that asks whether to give up unsaved figures or lessons."""
        dialog = QApplication.activeModalWidget()
        discard = isinstance(dialog, QMessageBox) and dialog.button(QMessageBox.StandardButton.Discard)
        if discard and self._is_closing:
            discard.click()
        elif isinstance(dialog, QDialog):
            dialog.reject()
        elif isinstance(popup := QApplication.activePopupWidget(), QDialog) or (
            popup and popup.inherits("QMenu")
        ):
            popup.close()
