"""A window with a job of several files and a test set to work on, which can be closed and opened again."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from random import Random

import docx
import psutil
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox

from beamscope.engine.document.gathering import list_folder, read_files
from beamscope.engine.document.memory import Pair
from beamscope.engine.document.project import DocumentProject
from beamscope.engine.document.revision import start_project
from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import Corpus
from beamscope.gui.shell.window import Window
from benchmarks.stress.disk import SmallDisk

PATIENCE = 120  # Seconds. Longer than this is a hang.
SENTENCES = [
    f"{who} {what} {when}."
    for who in ("The captain", "Our neighbour", "A young doctor", "Nobody")
    for what in ("sold the old boat", "paid 12 euros", "found a map")
    for when in ("yesterday", "in the morning", "before the storm")
]
TINY_MODEL = str(Path(__file__).resolve().parents[2] / "tests" / "fixtures" / "v1-taught" / "base")
_WORDS = ["ferry", "is", "late", "Good", "file", "number", "arrived", "Has", "text", "only"]
_MEMORY = [Pair(" ".join(Random(seed).sample(_WORDS, 5)) + ".", "Guten Morgen.") for seed in range(60)]


def write_client_file(path: Path, sentences: Sequence[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".docx":
        letter = docx.Document()
        for sentence in sentences:
            letter.add_paragraph(sentence)
        letter.save(str(path))
    else:
        form = {".html": "<p>{}</p>\n", ".md": "- {}\n", ".txt": "{}\n\n"}[path.suffix]
        path.write_text("".join(map(form.format, sentences)))


class Fault(Exception):
    """The product did what it must not."""


class Scene:
    def __init__(
        self, folder: Path, client: Path, models: Sequence[str], disk: SmallDisk | None = None
    ) -> None:
        """`folder` gets the user's files, and lies on `disk`. The folder `client` gets the client's."""
        self.last_alert = ""  # What the window said as it last closed.
        self.folder, self.client, self.models, self.disk = folder, client, models, disk
        self.document, self.test_set = folder / "job.beamproject", folder / "news.beamproject"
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

    @property
    def is_disk_full(self) -> bool:
        return self.disk is not None and self.disk.is_full

    def close(self) -> bool:
        """Only a full disk may keep it open."""
        self._is_closing = True
        self.is_open = not self.window.close()
        self._is_closing = False
        if self.is_open and not self.is_disk_full:
            raise Fault("The window refused to close.")
        if self.is_open:
            return False
        self.last_alert = self.window.alert.label.text()
        self._answering.stop()
        self.wait(lambda: not self.engines(), "A process outlived the window.", seconds=10)
        self.window.deleteLater()
        self.pause(0)
        return True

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
            rows = document.rows()
            pairs = [pair for memory in document.resources("memory", Pair).values() for pair in memory]
            pairs += [row.previous for row in rows if row.previous]
            targets = [row.target or "" for row in rows] + [pair.target for pair in pairs]
            return " ".join(targets + [label.note for label in test_set.labels()])

    def _write_projects(self) -> None:
        for number, name in enumerate(["letter.docx", "notes.txt", "web/page.html", "web/news.md"]):
            write_client_file(self.client / name, SENTENCES[number * 8 : number * 8 + 10])  # With repeats.
        files = read_files(list_folder(self.client), ("en", "de")).files
        bench = start_project(self.document, files, self.client, "Acme")
        bench.set_resource("memory", "earlier.tmx", _MEMORY)
        bench.project.close()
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
