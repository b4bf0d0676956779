"""Choosing the corpus, and starting or cancelling the training."""

from pathlib import Path

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPushButton, QSpinBox, QWidget

from beamscope.engine.alignment.ibm1 import MOST_ITERATIONS
from beamscope.engine.worker.requests import TrainIbm1
from beamscope.gui.ibm1.trainer import Trainer
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.choosing import file_to_open
from beamscope.gui.widgets.layouts import hbox
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.text import plain_label


class CorpusBar(QWidget):
    def __init__(self, trainer: Trainer) -> None:
        super().__init__()
        self._trainer = trainer
        self.source, self.target = (
            described(QLineEdit(placeholderText=f"A text file in the {side} language"), f"The {side} file")
            for side in ("source", "target")
        )
        self.iterations = described(QSpinBox(minimum=1, maximum=MOST_ITERATIONS, value=5), "Iterations of EM")
        self.train = styled(QPushButton(), "primary")
        self.swap = Action(self, "Swap the files", self._swap, picture="swap")
        self._inputs = QWidget()
        self._lay_out()
        for field in (self.source, self.target):
            field.textChanged.connect(self.refresh)
            field.returnPressed.connect(self.train.click)
        self.train.clicked.connect(self._train_or_cancel)

    def refresh(self) -> None:
        is_training = self._trainer.is_training
        self.train.setText("&Cancel" if is_training else "T&rain")
        self.train.setEnabled(bool(self.source.text() and self.target.text()))
        if is_training and self._inputs.isEnabled():
            self.train.setFocus()
        self._inputs.setEnabled(not is_training)

    def _lay_out(self) -> None:
        label = plain_label("&Iterations")
        label.setBuddy(self.iterations)
        inputs = QHBoxLayout(self._inputs)
        inputs.addWidget(self._browser("&Source file…", self.source))
        inputs.addWidget(self.source, 1)
        inputs.addWidget(ActionButton(self.swap))
        inputs.addWidget(self._browser("&Target file…", self.target))
        inputs.addWidget(self.target, 1)
        inputs.addSpacing(10)
        inputs.addWidget(label)
        inputs.addWidget(self.iterations)
        row = hbox((self._inputs, 1), self.train, on=self)
        for layout in (inputs, row):
            layout.setContentsMargins(0, 0, 0, 0)

    def _browser(self, text: str, field: QLineEdit) -> QPushButton:
        def browse() -> None:
            near = field.text() or self.source.text() or self.target.text()
            if path := file_to_open(
                self, field.placeholderText(), folder=Path(near).parent if near else None
            ):
                field.setText(str(path))

        button = QPushButton(text)
        button.clicked.connect(browse)
        return button

    def _swap(self) -> None:
        source = self.source.text()
        self.source.setText(self.target.text())
        self.target.setText(source)

    def _train_or_cancel(self) -> None:
        if self._trainer.is_training:
            self._trainer.stop()
        else:
            source, target = Path(self.source.text()), Path(self.target.text())
            self._trainer.start(TrainIbm1(source, target, self.iterations.value()))
