"""One card for each term of the score: its weight, and where its numbers come from."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QProgressBar, QPushButton, QSlider

from beamscope.gui.widgets.canvas import RIGHT
from beamscope.gui.widgets.layouts import hbox, vbox
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.picker import Picker
from beamscope.gui.widgets.text import ElidedLabel, number, plain_label, tooltip

_STEPS = 20  # Of a slider, for a weight of 1.


@dataclass(frozen=True)
class State:
    text: str = ""
    progress: tuple[int, int] | None = None  # Done and in all; (0, 0) if that is not known.
    button: tuple[str, Callable[[], object]] | None = None


class WeightCard(QFrame):
    moved = Signal()

    def __init__(self, title: str, symbol: str, about: str, limits: tuple[int, int] = (0, 2)) -> None:
        super().__init__()
        styled(self, "card")
        self.name = title.replace("&", "")
        self.slider = described(QSlider(Qt.Orientation.Horizontal), f"{self.name}: weight")
        self.slider.setRange(*(limit * _STEPS for limit in limits))
        self.slider.setPageStep(_STEPS // 4)
        self.slider.valueChanged.connect(self._move)
        label, self.value = plain_label(title, "title"), plain_label(number(0), "title")
        label.setBuddy(self.slider)
        self.value.setAlignment(RIGHT)
        self.value.setMinimumWidth(self.fontMetrics().horizontalAdvance("−0.000"))
        heading = hbox((label, 1), plain_label(symbol, "muted"))
        weight = hbox((self.slider, 1), self.value)
        self._column = vbox(heading, weight, on=self)
        if about:
            self._column.addWidget(plain_label(about, "muted", wrap=True), 1, Qt.AlignmentFlag.AlignTop)

    @property
    def weight(self) -> float:
        return self.slider.value() / _STEPS

    def set_weight(self, weight: float) -> None:
        self.slider.setValue(round(weight * _STEPS))

    def _move(self) -> None:
        self.value.setText(number(self.weight))
        self.moved.emit()


class ModelCard(WeightCard):
    """For a term that needs a model of its own."""

    chosen = Signal()

    def __init__(self, title: str, symbol: str) -> None:
        super().__init__(title, symbol, "")
        self._state = State()
        self._choice: str | None = None
        self.picker = Picker(self.name, letters=0)
        self.progress = described(QProgressBar(textVisible=False), f"{self.name}: progress")
        self.progress.setFixedSize(60, 10)
        self.status, self.button = ElidedLabel("muted"), QPushButton("…")
        row = hbox(self.progress, (self.status, 1), self.button)
        row.addStrut(self.button.sizeHint().height())  # The table stays put as the button comes and goes.
        self._column.addWidget(self.picker)
        self._column.addStretch()
        self._column.addLayout(row)
        self.picker.activated.connect(self._choose)
        self.button.clicked.connect(self._press)

    @property
    def model(self) -> str:
        return str(self.picker.currentData())

    def offer(self, models: dict[str, str]) -> None:
        """Names and labels. The user's choice holds wherever it is on offer; elsewhere the first does."""
        self.picker.offer(models, self._choice)
        self.picker.setToolTip(tooltip(self.name, self.picker.currentText()))

    def display(self, state: State) -> None:
        self._state = state
        self.status.setText(state.text)
        self.progress.setVisible(state.progress is not None)
        done, total = state.progress or (0, 1)
        self.progress.setRange(0, total)
        self.progress.setValue(done)
        self.button.setText(state.button[0] if state.button else "")
        self.button.setVisible(state.button is not None)

    def _choose(self) -> None:
        self._choice = self.model
        self.chosen.emit()

    def _press(self) -> None:
        self._choice = self.model
        if self._state.button:
            self._state.button[1]()
