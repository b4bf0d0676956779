"""The settings of the chosen strategy, each with a line on what it does."""

import secrets
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QFrame, QGridLayout, QPushButton, QWidget

from beamscope.engine.decoding import OPTIONS, STRATEGIES, Decoding
from beamscope.gui.widgets.layouts import STRETCH, hbox
from beamscope.gui.widgets.text import plain_label

_STEPS = {
    "length_penalty": 0.2,
    "top_p": 0.05,
    "temperature": 0.1,
    "repetition_penalty": 0.1,
    "max_length": 10,
    "diversity": 0.5,
    "budget": 100,
}
_LARGEST_SEED = 2**31 - 1


class OptionBox(QDoubleSpinBox):
    edited = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self.setKeyboardTracking(False)
        self._name = "beams"
        self.valueChanged.connect(lambda value: self.edited.emit(self._name, _typed(self._name, value)))

    def show_option(self, name: str, decoding: Decoding, defaults: Mapping[str, float]) -> None:
        option = OPTIONS[name]
        self._name = name
        with QSignalBlocker(self):
            self.setDecimals(0 if option.whole else 2)
            lowest = option.lowest if option.whole or option.lowest <= 0 else max(option.lowest, 0.01)
            highest = (
                _value("beams", decoding, defaults)
                if name in ("n_best", "groups")
                else min(option.highest, _LARGEST_SEED)
            )
            self.setRange(lowest, highest)
            self.setSingleStep(_STEPS.get(name, 1))
            if self.value() != (value := _value(name, decoding, defaults)):
                self.setValue(value)
        self.setAccessibleName(option.label)
        self.setToolTip(option.help)


class DecodingForm(QFrame):
    """A pop-up. Changes apply at once."""

    changed = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("card")
        self._decoding = Decoding()
        self._defaults: Mapping[str, float] = {}
        self._summary = plain_label(style="title")
        self.boxes = {name: OptionBox() for name in OPTIONS}
        self._rows: dict[str, list[QWidget]] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(14, 12, 14, 12)
        grid.setHorizontalSpacing(12)
        grid.addWidget(self._summary, 0, 0, 1, 3)
        for row, (name, option) in enumerate(OPTIONS.items(), 1):
            self._rows[name] = [
                plain_label(option.label),
                self.boxes[name],
                plain_label(option.help, "muted"),
            ]
            for column, widget in enumerate(self._rows[name]):
                grid.addWidget(widget, row, column)
            self.boxes[name].edited.connect(self.set_option)
        self._draw = QPushButton("Draw again")
        self._draw.clicked.connect(self.draw_again)
        reset = QPushButton("Use the model's defaults")
        reset.clicked.connect(lambda: self.changed.emit(Decoding(strategy=self._decoding.strategy, seed=1)))
        buttons = hbox(self._draw, reset, STRETCH)
        grid.addLayout(buttons, len(OPTIONS) + 1, 0, 1, 3)

    def show_decoding(self, decoding: Decoding, defaults: Mapping[str, float]) -> None:
        self._decoding, self._defaults = decoding, defaults
        strategy = STRATEGIES[decoding.strategy]
        self._summary.setText(f"{strategy.label}. {strategy.help}")
        self._draw.setVisible("seed" in strategy.options)
        for name, widgets in self._rows.items():
            self.boxes[name].show_option(name, decoding, defaults)
            for widget in widgets:
                widget.setVisible(name in strategy.options)

    def set_option(self, name: str, value: float) -> None:
        changes: dict[str, Any] = {name: value}
        width = value if name == "beams" else _value("beams", self._decoding, self._defaults)
        if (changes.get("n_best") or self._decoding.n_best or 0) >= width:
            changes["n_best"] = None  # All of them, whatever the width becomes.
        if (self._decoding.groups or 0) > width:
            changes["groups"] = round(width)
        self.changed.emit(replace(self._decoding, **changes))

    def draw_again(self) -> None:
        self.set_option("seed", secrets.randbelow(100_000))

    def open_below(self, button: QWidget) -> None:
        self.adjustSize()
        corner = button.mapToGlobal(button.rect().bottomLeft())
        screen = button.screen().availableGeometry()
        self.move(
            max(min(corner.x() - self.width() // 2, screen.right() - self.width()), screen.left()),
            corner.y() + 4,
        )
        self.show()
        self.focusNextChild()


def _value(name: str, decoding: Decoding, defaults: Mapping[str, float]) -> float:
    for value in (getattr(decoding, name), defaults.get(name), OPTIONS[name].fallback):
        if value is not None:
            return float(value)
    return _value("beams", decoding, defaults) if name == "n_best" else 0.0


def _typed(name: str, value: float) -> float:
    return round(value) if OPTIONS[name].whole else round(value, 2)
