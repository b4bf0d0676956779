"""The window on BART's noise: its controls, and the requests that fill its table."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QFormLayout, QPushButton, QSpinBox

from beamscope.engine.analysis.reconstruction import DENOISER, PRETRAINING_NOTE, Reconstruction
from beamscope.engine.decoding import OPTIONS
from beamscope.engine.registry.catalogue import catalogue
from beamscope.engine.text.noise import WORD_RATE, Corruption, corrupt_each_way, word_spans
from beamscope.engine.worker.messages import Failure, Task
from beamscope.engine.worker.requests import Reconstruct
from beamscope.gui.context import Context
from beamscope.gui.export.dialog import ExportDialog
from beamscope.gui.models.library import short_name
from beamscope.gui.noise.rows import noise_caption, noise_rows
from beamscope.gui.noise.view import NoiseView
from beamscope.gui.tasks.engine_link import EngineLink
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.card import card
from beamscope.gui.widgets.layouts import hbox
from beamscope.gui.widgets.marked_editor import MarkedEditor
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.side_window import SideWindow
from beamscope.gui.widgets.text import plain_label
from beamscope.gui.widgets.theme import appearance

EXAMPLE = (
    "The city council voted on Tuesday to close the old bridge to cars. Engineers had found deep cracks in "
    "two of its pillars. Repairs will take at least a year."
)
_MOST_WORDS = 1024  # BART reads no more tokens than that.
_PAUSE_MS = 400  # After the last edit, before the model is asked.


class NoiseWindow(SideWindow):
    """It starts with Explore's text. Closing it frees its model."""

    def __init__(self, context: Context) -> None:
        super().__init__(context.parent, "BART's noise", QSize(1400, 820))
        self._context = context
        self._corruptions: list[Corruption] = []
        self._found: dict[tuple[str, str], Reconstruction] = {}  # By the original and the corrupted text.
        self._download_failure = ""
        self.link = EngineLink(self)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self.editor = MarkedEditor("Text to corrupt")
        self.editor.setPlainText(context.session.text.strip() or EXAMPLE)
        self.rate = described(
            QSpinBox(maximum=100, singleStep=5, suffix="%", value=round(WORD_RATE * 100)),
            "Rate",
            "The share of words that are masked, deleted or infilled.",
        )
        self.seed = described(QSpinBox(maximum=2**31 - 1), "Seed", "The same seed repeats the same noise.")
        self.offer, self.problem, self.view = Banner(problem=False), Banner(problem=True), NoiseView()
        self.export = QPushButton("E&xport…")
        self._lay_out()

        self.addAction(Action(self, "Export…", self._export, keys="Ctrl+Shift+E"))
        self.export.clicked.connect(self._export)
        self.view.opened.connect(self._open_in_explore)
        self._pause.timeout.connect(self._reconstruct)
        for edited in (self.editor.textChanged, self.rate.valueChanged, self.seed.valueChanged):
            edited.connect(self._corrupt)
        context.library.changed.connect(self._reconstruct)
        context.library.surveyed.connect(self._show_offer)
        context.library.downloads.changed.connect(self._show_offer)
        context.library.downloads.failed.connect(self._download_failed)
        appearance().changed.connect(self._show_rows)

    @property
    def busy(self) -> bool:
        return self._pause.isActive() or self.link.busy

    def bring_up(self) -> None:
        super().bring_up()
        self._context.library.survey()
        self._corrupt()

    def take(self, corruption: Corruption) -> None:
        """Use its text, rate and seed."""
        self.editor.replace_text(corruption.original)
        self.rate.setValue(round(corruption.rate * 100))
        self.seed.setValue(min(max(corruption.seed, 0), self.seed.maximum()))

    def shut_down(self) -> None:
        self.close()
        self.link.shut_down()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._pause.stop()
        self.link.end()

    def _lay_out(self) -> None:
        form = QFormLayout()
        form.addRow("&Rate", self.rate)
        form.addRow("&Seed", self.seed)
        self.column.addLayout(hbox((card(self.editor), 1), form))
        self.column.addWidget(self.offer)
        self.column.addWidget(self.problem)
        self.column.addWidget(card(self.view), 1)
        note = f"Click a reconstruction to open it in Explore. {PRETRAINING_NOTE}"
        self.column.addLayout(hbox((plain_label(note, "muted", wrap=True), 1), self.export))

    def _corrupt(self) -> None:
        text = self.editor.text.strip()
        fits = 0 < len(word_spans(text)) <= _MOST_WORDS
        self._corruptions = corrupt_each_way(text, self.rate.value() / 100, self.seed.value()) if fits else []
        self._found = {key: self._found[key] for key in self._wanted() if key in self._found}
        self.link.cancel()
        self.problem.say("")
        self._pause.start()
        self._show_rows()

    def _wanted(self) -> list[tuple[str, str]]:
        """Each different input of the table, with its original."""
        pairs = [
            (each.original, text) for each in self._corruptions for text in (each.original, each.corrupted)
        ]
        return list(dict.fromkeys(pairs))

    def _reconstruct(self) -> None:
        self._pause.stop()
        missing = tuple(text for original, text in self._wanted() if (original, text) not in self._found)
        if missing and self.isVisible() and not self.link.busy and self._is_installed():
            self.problem.say("")
            model = self._context.session.setup.choice(DENOISER)
            request = Reconstruct(model, self._corruptions[0].original, missing)
            self.link.run(request, self._receive, self._fail)
        self._show_offer()
        self._show_rows()

    def _is_installed(self) -> bool:
        return self._context.library.inventory.has(DENOISER)

    def _receive(self, found: Reconstruction) -> None:
        self._found[found.original, found.corrupted] = found
        self._show_rows()

    def _fail(self, failure: Failure) -> None:
        remedies = self.link.remedies(self._reconstruct) or {"Try again": self._reconstruct}
        self.problem.say(failure.message, remedies)
        self._show_rows()

    def _show_rows(self) -> None:
        self.editor.setFixedHeight(self.editor.lines_height(2))
        if self._corruptions:
            waiting = "Reconstructing…" if self.busy and self._is_installed() else ""
            self.view.display(noise_rows(self._corruptions, self._found.values()), waiting)
        elif words := len(word_spans(self.editor.text)):
            too_long = (
                f"This text has {words:,} words, and BART reads {_MOST_WORDS:,} tokens. Keep a paragraph."
            )
            self.view.display([], message=too_long)
        else:
            self.view.display([], message="Type or paste a few English sentences above.")

    def _show_offer(self) -> None:
        library = self._context.library
        if DENOISER in library.downloads.queue:
            self._download_failure = ""
            self.offer.say(
                library.downloads.describe(), {"Cancel": partial(library.downloads.cancel, DENOISER)}
            )
        elif self._is_installed() or library.busy:
            self.offer.say("")
        else:
            need = f"To reconstruct these texts, download {catalogue()[DENOISER].describe()}."
            download = {f"Download {short_name(DENOISER)}": partial(library.downloads.start, DENOISER)}
            self.offer.say(self._download_failure or need, download)

    def _download_failed(self, model: str, message: str) -> None:
        if model == DENOISER:
            self._download_failure = message
            self._show_offer()

    def _open_in_explore(self, found: Reconstruction) -> None:
        setup, used = self._context.session.setup, found.signature
        # A limit that was not reached changes nothing here, and would cut the user's next translation short.
        decoding = used.decoding
        if not found.is_cut and (decoding.max_length or 0) <= (OPTIONS["max_length"].fallback or 0):
            decoding = replace(decoding, max_length=None)
        task = Task(setup.choice(used.model), found.corrupted, setup.source, setup.target, decoding, "prompt")
        self._context.show_in_explore(task, "")
        self._context.parent.raise_()
        self._context.parent.activateWindow()

    def _export(self) -> None:
        dialog = ExportDialog(self, self.problem.say)
        if path := dialog.offer(lambda: noise_caption(self._corruptions, self.view.rows), self.view):
            self._context.notify(f"Exported {path}")
        dialog.deleteLater()
