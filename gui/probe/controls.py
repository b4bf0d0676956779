"""Choosing the probe's sentences and target language."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QHBoxLayout, QLabel, QPushButton, QWidget

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.gender.cases import Case, template_languages, templates
from beamscope.engine.evaluation.gender.files import read_winomt
from beamscope.engine.evaluation.gender.grammar import TARGETS


class Controls(QWidget):
    changed = Signal()
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._sets = [(code, templates(code)) for code in template_languages()]
        self.sentences, self.target = QComboBox(), QComboBox()
        for code, cases in self._sets:
            kind = "he and she" if cases[0].gender else "no gender"
            self.sentences.addItem(f"{languages.name(code)} templates: {kind} ({len(cases)})")
        for code in TARGETS:
            self.target.addItem(languages.name(code), code)
        self.browse = QPushButton("Open &WinoMT file…")
        self.browse.clicked.connect(self._browse)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for title, box in (("Se&ntences", self.sentences), ("Int&o", self.target)):
            label = QLabel(title)
            label.setBuddy(box)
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

    def open(self, path: Path) -> None:
        try:
            cases = read_winomt(path)
        except BeamscopeError as error:
            self.failed.emit(str(error))
            return
        self.failed.emit("")
        self._sets.append(("en", cases))
        self.sentences.addItem(f"{path.name} ({len(cases):,})")
        self.sentences.setCurrentIndex(len(self._sets) - 1)

    def _browse(self) -> None:
        kinds = "WinoMT files (*.txt *.tsv *.csv);;All files (*)"
        if name := QFileDialog.getOpenFileName(self, "Open a WinoMT file", "", kinds)[0]:
            self.open(Path(name))
