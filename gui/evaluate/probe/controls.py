"""Choosing the probe's sentences, target language and system."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QLabel, QPushButton, QWidget

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.gender.cases import Case, template_languages, templates
from beamscope.engine.evaluation.gender.files import read_winomt
from beamscope.engine.evaluation.gender.grammar import TARGETS
from beamscope.engine.evaluation.records import System
from beamscope.engine.formats.registry import WINOMT
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.choosing import file_to_open
from beamscope.gui.widgets.layouts import hbox


class ProbeControls(QWidget):
    changed = Signal()
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._sets = [(code, templates(code)) for code in template_languages()]
        self.sentences, self.target, self.translator = QComboBox(), QComboBox(), QComboBox()
        self.translator.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.translator.setMinimumContentsLength(14)
        self._systems: list[System | None] = []
        self.offer([])
        for code, cases in self._sets:
            kind = "he and she" if cases[0].gender else "no gender"
            self.sentences.addItem(f"{languages.name(code)} templates: {kind} ({len(cases)})")
        for code in TARGETS:
            self.target.addItem(languages.name(code), code)
        self.browse = QPushButton("Open &WinoMT file…")
        self.browse.clicked.connect(self._browse)
        row = hbox(on=self, margins=0)
        for title, box in (
            ("Se&ntences", self.sentences),
            ("Int&o", self.target),
            ("S&ystem", self.translator),
        ):
            label = QLabel(title)
            label.setBuddy(box)
            box.setMinimumWidth(self.fontMetrics().height() * 5)  # They give way in a narrow window.
            box.setAccessibleName(title.replace("&", ""))
            box.currentIndexChanged.connect(lambda _: self.changed.emit())
            row.addWidget(label)
            row.addWidget(box)
        row.insertWidget(2, self.browse)
        self.setTabOrder(self.sentences, self.browse)

    @property
    def source(self) -> str:
        return self._sets[self.sentences.currentIndex()][0]

    @property
    def cases(self) -> list[Case]:
        return self._sets[self.sentences.currentIndex()][1]

    @property
    def system(self) -> System | None:
        """None stands for Explore's model and strategy."""
        return self._systems[self.translator.currentIndex()]

    def offer(self, systems: Sequence[System]) -> None:
        """Of the open test set. Only those with a model can translate."""
        chosen = self.system if self._systems else None
        self._systems = [None, *(each for each in systems if each.run)]
        with QSignalBlocker(self.translator):
            self.translator.clear()
            self.translator.addItems([each.name if each else "As in Explore" for each in self._systems])
            self.translator.setCurrentIndex(self._systems.index(chosen) if chosen in self._systems else 0)
        self.changed.emit()

    def open(self, path: Path) -> None:
        try:
            cases = wait_for(self, f"Reading {path.name}…", lambda: read_winomt(path))
        except BeamscopeError as error:
            self.failed.emit(str(error))
            return
        self.failed.emit("")
        self._sets.append(("en", cases))
        self.sentences.addItem(f"{path.name} ({len(cases):,})")
        self.sentences.setCurrentIndex(len(self._sets) - 1)

    def _browse(self) -> None:
        if path := file_to_open(self, "Open a WinoMT file", WINOMT.filter):
            self.open(path)
