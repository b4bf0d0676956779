"""Asking before work is replaced."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget


def confirmed(parent: QWidget, question: str, verb: str) -> bool:
    box = QMessageBox(QMessageBox.Icon.Warning, verb, question, QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    agree = box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole)
    box.exec()
    box.deleteLater()
    return box.clickedButton() == agree
