"""Rows and columns of widgets, each built in one call."""

from collections.abc import Sequence
from typing import TypeAlias, TypeVar

from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QVBoxLayout, QWidget

Box = TypeVar("Box", bound=QBoxLayout)
Part: TypeAlias = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A widget or a layout, alone or with its stretch factor: its share of the spare room."""

Margins: TypeAlias = int | tuple[int, int, int, int] | None  # Left, top, right, bottom. None: the style's.
STRETCH = None  # A part that is empty space.


def hbox(*parts: Part, on: QWidget | None = None, margins: Margins = None, spacing: int = -1) -> QHBoxLayout:
    """A row of parts. With `on`, it becomes that widget's layout. A spacing of -1 is the style's."""
    return _filled(QHBoxLayout() if on is None else QHBoxLayout(on), parts, margins, spacing)


def vbox(*parts: Part, on: QWidget | None = None, margins: Margins = None, spacing: int = -1) -> QVBoxLayout:
    """A column of parts, with the options of `hbox`."""
    return _filled(QVBoxLayout() if on is None else QVBoxLayout(on), parts, margins, spacing)


def _filled(box: Box, parts: Sequence[Part], margins: Margins, spacing: int) -> Box:
    if margins is not None:
        box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    box.setSpacing(spacing)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            box.addStretch()
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        else:
            box.addWidget(item, stretch)
    return box
