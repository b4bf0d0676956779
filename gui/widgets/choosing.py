"""Asking for a file. Unless told otherwise, each dialog starts where the last one ended."""

import os
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QLineEdit, QPushButton, QWidget

from beamscope.gui.widgets.layouts import hbox, vbox
from beamscope.gui.widgets.naming import styled

_ANY = "All files (*)"


def files_to_open(
    parent: QWidget, title: str, kinds: str = "", folder: Path | None = None, *, several: bool = True
) -> list[Path]:
    dialog = QFileDialog(parent, title, str(folder or ""), f"{kinds};;{_ANY}" if kinds else _ANY)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if several else QFileDialog.FileMode.ExistingFile)
    return _chosen(dialog)


def file_to_open(parent: QWidget, title: str, kinds: str = "", folder: Path | None = None) -> Path | None:
    return next(iter(files_to_open(parent, title, kinds, folder, several=False)), None)


def file_to_save(
    parent: QWidget, title: str, kinds: str, suggested: Path, *, confirm: bool = True
) -> Path | None:
    """A name typed without an ending gets the chosen kind's. `confirm` asks before a file is replaced."""
    dialog = QFileDialog(parent, title, filter=kinds, defaultSuffix=suggested.suffix.lstrip("."))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not confirm)
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kind.split("*.")[-1].rstrip(")")))
    dialog.selectFile(str(suggested))
    return next(iter(_chosen(dialog)), None)


def folder_to_open(parent: QWidget, title: str) -> Path | None:
    dialog = QFileDialog(parent, title)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return next(iter(_chosen(dialog)), None)


def folder_to_write(parent: QWidget, title: str, suggested: Path) -> Path | None:
    """A folder that need not exist yet, which a file dialog refuses. A bare name lies beside `suggested`."""
    dialog, field = QDialog(parent), QLineEdit(str(suggested))
    dialog.setWindowTitle(title)
    field.setAccessibleName("Folder")
    field.setMinimumWidth(field.fontMetrics().height() * 26)
    browse = QPushButton("&Browse…", autoDefault=False)
    browse.clicked.connect(lambda: field.setText(str(folder_to_open(dialog, title) or field.text())))
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    styled(buttons.addButton("Export", QDialogButtonBox.ButtonRole.AcceptRole), "primary")
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    vbox(hbox((field, 1), browse, margins=0), buttons, on=dialog)
    typed = field.text().strip() if dialog.exec() else ""
    dialog.deleteLater()
    return suggested.parent / os.path.expanduser(typed) if typed else None  # noqa: PTH111


def _chosen(dialog: QFileDialog) -> list[Path]:
    names = dialog.selectedFiles() if dialog.exec() else []
    dialog.deleteLater()
    return list(map(Path, names))
