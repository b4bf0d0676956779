"""Asking about work that would be lost."""

from collections.abc import Callable

from PySide6.QtWidgets import QMessageBox, QWidget

_Answer = QMessageBox.StandardButton


def settled(parent: QWidget | None, title: str, message: str, save: Callable[[], bool]) -> bool:
    """Whether the user has saved the work or given it up. `save` says whether it succeeded."""
    answer = QMessageBox.question(parent, title, message, _Answer.Save | _Answer.Discard | _Answer.Cancel)
    return answer == _Answer.Discard or (answer == _Answer.Save and save())
