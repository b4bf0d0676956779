"""A drop-down list whose choices change while it is on show."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QComboBox

from beamscope.gui.widgets.naming import described


class Picker(QComboBox):
    """Connect to `activated`, which only the user's own choice emits."""

    def __init__(self, name: str, tip: str = "", letters: int = 11) -> None:
        super().__init__()
        described(self, name, tip)
        self._offers: list[tuple[Any, str]] = []
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        self.setMinimumWidth(self.fontMetrics().height() * 4)  # It gives way in a narrow window.

    def offer(self, labels: Mapping[Any, str], chosen: object) -> None:
        """Values with their labels. If `chosen` is not among them, the first is shown."""
        is_new = list(labels.items()) != self._offers
        if is_new:
            self._offers = list(labels.items())
            self.clear()
            for value, label in self._offers:
                self.addItem(label, value)
            self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 30)
        if is_new or not self.view().isVisible():  # An open list keeps the user's place.
            self.setCurrentIndex(list(labels).index(chosen) if chosen in labels else 0)
