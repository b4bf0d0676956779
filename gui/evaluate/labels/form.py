"""A rater's errors, ratings and note, with what other raters said."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QToolButton,
    QWidget,
)

from beamscope.engine.evaluation.records import Error, Label
from beamscope.gui.evaluate.detail_text import look_of
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.text import plain_label, tooltip
from beamscope.gui.widgets.theme import appearance

SCALES = ("adequacy", "fluency")


class LabelForm(QWidget):
    rated = Signal(str, object)  # A scale, and a number or None.

    def __init__(self) -> None:
        super().__init__()
        self.list = described(QListWidget(), "Errors")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Its keys work from the text.
        self.list.setMinimumHeight(30)
        self.note = described(QLineEdit(placeholderText="Note (T)", maxLength=2**30), "Note")
        self.commands = QHBoxLayout()
        self.armed = SCALES[0]  # The scale that the next digit rates.
        self._names = {scale: plain_label() for scale in SCALES}
        self.buttons: dict[tuple[str, int], QToolButton] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(1)
        grid.addLayout(self.commands, 0, 0, 1, 6)
        grid.addWidget(self.list, 1, 0, 1, 6)
        grid.setColumnStretch(0, 1)
        for row, scale in enumerate(SCALES, 2):
            grid.addWidget(self._names[scale], row, 0)
            for value in range(1, 6):
                button = described(QToolButton(), f"{scale.title()} {value} of 5")
                button.setText(str(value))
                button.setCheckable(True)
                button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
                button.setStyleSheet(
                    "QToolButton { padding: 0 3px; } QToolButton:checked "
                    "{ background: palette(highlight); color: palette(highlighted-text); }"
                )
                button.clicked.connect(partial(self._click, scale, value))
                grid.addWidget(button, row, value)
                self.buttons[scale, value] = button
        grid.addWidget(self.note, 4, 0, 1, 6)
        self.arm(self.armed)

    def arm(self, scale: str) -> None:
        self.armed = scale
        for each, name in self._names.items():
            name.setText(each.title() + (" ▸" if each == scale else ""))

    def show_labels(self, own: Label | None, others: Sequence[Label], source: str, output: str) -> None:
        """The rater's own errors are the first rows, and the only ones that can be chosen."""
        self.list.clear()
        for error in own.errors if own else ():
            self._add(_wording(error, source, output))
        if own is None or not own.errors:
            self._add(["✓ No errors" if own else "Not labelled by you yet"], own=False, muted=own is None)
        for label in others:
            lines = [_wording(error, source, output) for error in label.errors] or [["✓ No errors"]]
            lines += [[f"{scale} {value}"] for scale in SCALES if (value := getattr(label, scale))]
            if label.note:
                lines.append([label.note])
            for first, *rest in lines:
                self._add([f"{label.rater}: {first}", *rest], own=False, muted=True)
        for (scale, value), button in self.buttons.items():
            button.setChecked(own is not None and getattr(own, scale) == value)

    def _add(self, lines: Sequence[str], *, own: bool = True, muted: bool = False) -> None:
        item = QListWidgetItem(" ".join(" ".join(lines[:2]).split()), self.list)
        item.setToolTip(tooltip(*lines))
        colours = appearance().colours
        if not own:
            item.setFlags(Qt.ItemFlag.NoItemFlags)
            item.setForeground(QColor(colours.muted if muted else colours.finished))

    def _click(self, scale: str, value: int, _checked: bool = False) -> None:
        self.rated.emit(scale, value if self.buttons[scale, value].isChecked() else None)


def words_of(error: Error, source: str, output: str) -> str:
    if error.span is None:
        return "(no span)"
    text = (source if error.side == "source" else output)[slice(*error.span)]
    return ("source " if error.side == "source" else "") + f"“\u2068{text}\u2069”"


def _wording(error: Error, source: str, output: str) -> list[str]:
    name = f"{look_of(error.severity)[0]} {error.severity} {error.category.split('/')[-1].lower()}"
    return [
        f"{name} ✎" if error.comment or error.evidence else name,
        words_of(error, source, output),
        error.category,
        error.comment,
        error.evidence,
    ]
