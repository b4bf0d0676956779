"""The form that starts a run."""

import os
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QFrame,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import MEMORY, TABLE, FileType
from beamscope.engine.models.lab.config import TITLES
from beamscope.engine.registry.catalogue import catalogue_languages
from beamscope.engine.text.noise import NOISE_NAMES, NOISES
from beamscope.engine.training.recipe import (
    BilingualFile,
    Data,
    Direction,
    Numbers,
    ParallelFiles,
    Recipe,
    numbers_for,
    read_pairs,
)
from beamscope.engine.training.runs import Run
from beamscope.gui.lab.wording import ABOUT, pairs_text
from beamscope.gui.widgets.choosing import file_to_open
from beamscope.gui.widgets.encoding_picker import EncodingPicker
from beamscope.gui.widgets.language_picker import LanguagePicker
from beamscope.gui.widgets.layouts import STRETCH, hbox, vbox
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.text import plain_label

_NUMBERS, _FILES, _BILINGUAL = range(3)
_DATA = {
    "Numbers (built in)": "Lists of one to five numbers, spelled out. German puts the ones before the tens, "
    "so there is reordering to learn.",
    "Two files": "One sentence a line, and each line of one translates the same line of the other.",
    "A table or a TMX memory": "A TSV or CSV table has two columns, or headings that name the languages.",
}
_BILINGUAL_FILES = FileType("Tables and memories", TABLE.suffixes + MEMORY.suffixes)


class FileField(QWidget):
    """A path, a button that asks for one, and the file's encoding."""

    def __init__(self, name: str, kinds: str = "") -> None:
        super().__init__()
        self._name, self._kinds = name, kinds
        self.path = described(QLineEdit(), name.capitalize())
        browse = described(QPushButton("Choose…"), f"Choose the {name}")
        browse.clicked.connect(self._browse)
        self.encoding = EncodingPicker()
        self.encoding.setAccessibleName(f"Encoding of the {name}")
        self.encoding.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.encoding.setMinimumContentsLength(11)
        hbox((self.path, 1), browse, self.encoding, on=self, margins=0)

    def chosen(self) -> str:
        """The absolute path, so that the run can be resumed from any working folder."""
        if not (text := self.path.text().strip()):
            raise BeamscopeError(f"Choose the {self._name} to train on.")
        return str(Path(os.path.expanduser(text)).absolute())  # noqa: PTH111  (Path's raises for ~nobody.)

    def _browse(self) -> None:
        if path := file_to_open(self, f"Choose the {self._name}", self._kinds):
            self.path.setText(str(path))


class RunForm(QFrame):
    submitted = Signal()
    cancelled = Signal()
    edited = Signal()

    def __init__(self, direction: Direction) -> None:
        super().__init__()
        styled(self, "card")
        self._direction = list(direction)
        self._runs: Sequence[Run] = ()
        self._default_steps = 0
        self.architecture = described(QComboBox(), "Architecture")
        for name, title in TITLES.items():
            self.architecture.addItem(title, name)
        self.architecture.setCurrentIndex(self.architecture.findData("attention"))
        self.reverse = QCheckBox("Read the source backwards")
        self.data = described(QComboBox(), "Data")
        self.data.addItems(list(_DATA))
        self.about, self.about_data = (plain_label(style="muted", wrap=True) for _ in range(2))
        for label in (self.about, self.about_data):
            label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.pairs = described(
            QLineEdit(pairs_text(Numbers().pairs)), "Pairs", "One or several, such as en-de, en-fr, es-de"
        )
        self.source, self.target = FileField("source file"), FileField("target file")
        self.bilingual = FileField("file", _BILINGUAL_FILES.filter)
        self.languages = LanguagePicker("Source language"), LanguagePicker("Target language")
        self.task = described(
            QComboBox(), "Learn to", "In pre-training, it restores each side's text from one of BART's noises"
        )
        self.task.addItem("Translate")
        self.task.addItems([f"Undo {NOISE_NAMES[each].lower()} (pre-training)" for each in NOISES])
        self.start_from = described(QComboBox(), "Start from", "An earlier run of the same architecture")
        self.steps = described(QSpinBox(minimum=1, maximum=1_000_000, singleStep=100), "Steps")
        self.seed = described(QSpinBox(maximum=2**31 - 1), "Seed", "The same seed repeats a run")
        self.seed.setValue(Recipe("attention").seed)
        self.train, self.cancel = styled(QPushButton("Train"), "primary"), QPushButton("Cancel")
        self.status = plain_label(style="muted")
        self._lay_out()
        for side, picker in enumerate(self.languages):
            picker.offer(direction, catalogue_languages())
            picker.show_language(direction[side])
            picker.chosen.connect(lambda code, side=side: self._set_language(side, code))
        for changed in (
            self.architecture.currentIndexChanged,
            self.data.currentIndexChanged,
            self.reverse.toggled,
            self.pairs.textChanged,
        ):
            changed.connect(lambda: self._follow_choices())
        for box in self.findChildren(QComboBox):
            box.activated.connect(self.edited)
        for field in self.findChildren(QLineEdit):
            field.textChanged.connect(self.edited)
        self.train.clicked.connect(self.submitted)
        self.cancel.clicked.connect(self.cancelled)
        self._follow_choices()

    def recipe(self) -> Recipe:
        """It raises BeamscopeError for a field that is missing or wrong."""
        return Recipe(
            self.architecture.currentData(),
            self._data(),
            self._is_reversed,
            self.start_from.currentData(),
            self.steps.value(),
            self.seed.value(),
            (NOISES[task - 1],) if (task := self.task.currentIndex()) else (),
        )

    def offer_runs(self, runs: Sequence[Run]) -> None:
        """Those that a new run may start from."""
        self._runs = list(runs)
        self._list_starts()

    def show_wait(self, reason: str, *, can_cancel: bool) -> None:
        """Why no run can be started now. It is empty when one can."""
        self.status.setText(reason)
        self.train.setEnabled(not reason)
        self.cancel.setVisible(can_cancel)

    @property
    def _is_reversed(self) -> bool:
        return self.architecture.currentData() == "recurrent" and self.reverse.isChecked()

    def _data(self) -> Data:
        kind, direction = self.data.currentIndex(), (self._direction[0], self._direction[1])
        if kind == _NUMBERS:
            return numbers_for(read_pairs(self.pairs.text()))
        if kind == _BILINGUAL:
            return BilingualFile(self.bilingual.chosen(), direction, self.bilingual.encoding.encoding)
        encodings = self.source.encoding.encoding, self.target.encoding.encoding
        return ParallelFiles(self.source.chosen(), self.target.chosen(), direction, encodings)

    def _set_language(self, side: int, code: str) -> None:
        self._direction[side] = code

    def _lay_out(self) -> None:
        self._rows = rows = QFormLayout()
        rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._language_row = QWidget()
        source, target = self.languages
        hbox((source, 1), plain_label("to"), (target, 1), on=self._language_row, margins=0)
        for label, field in (
            ("Architecture", self.architecture), ("", self.about), ("", self.reverse),
            ("Data", self.data), ("", self.about_data), ("Pairs", self.pairs),
            ("Source", self.source), ("Target", self.target), ("File", self.bilingual),
            ("Languages", self._language_row), ("Learn to", self.task), ("Start from", self.start_from),
        ):  # fmt: skip
            rows.addRow(label, field)
        rows.addRow("Steps", hbox(self.steps, plain_label("   Seed"), self.seed, STRETCH))
        invitation = "Train a small translation model on this computer, and watch it learn."
        vbox(
            plain_label("New run", "title"),
            plain_label(invitation, "muted", wrap=True),
            rows,
            hbox((self.status, 1), self.cancel, self.train),
            on=self,
            margins=18,
            spacing=10,
        )

    def _follow_choices(self) -> None:
        architecture, kind = self.architecture.currentData(), self.data.currentIndex()
        self.about.setText(ABOUT[architecture])
        self.about_data.setText(_DATA[self.data.currentText()])
        for field, is_shown in (
            (self.reverse, architecture == "recurrent"),
            (self.pairs, kind == _NUMBERS),
            (self.source, kind == _FILES),
            (self.target, kind == _FILES),
            (self.bilingual, kind == _BILINGUAL),
            (self._language_row, kind != _NUMBERS),
        ):
            self._rows.setRowVisible(field, is_shown)
        pairs = (("", ""),) * (self.pairs.text().count(",") + 1)  # Only their number matters, and the kind.
        data = Numbers(pairs) if kind == _NUMBERS else BilingualFile("", ("", ""))
        default = Recipe(architecture, data).total_steps
        if self._default_steps in (0, self.steps.value()):  # A number that the user typed stays.
            self.steps.setValue(default)
        self._default_steps = default
        self.steps.setToolTip(f"The default is {default:,}")
        self._list_starts()

    def _list_starts(self) -> None:
        chosen, kind = self.start_from.currentData(), (self.architecture.currentData(), self._is_reversed)
        self.start_from.clear()
        self.start_from.addItem("Random weights", None)
        for run in self._runs:
            if (run.history.recipe.architecture, run.history.recipe.reverse_source) == kind:
                self.start_from.addItem(run.name, str(run.folder))
        self.start_from.setCurrentIndex(max(self.start_from.findData(chosen), 0))
        self.start_from.setEnabled(self.start_from.count() > 1)
