"""Copying a table in a form for a paper or a spreadsheet."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QApplication, QMenu, QPushButton

from beamscope.engine.evaluation.tables import FORMS, MetricTable

_TITLES = {"latex": "LaTeX", "markdown": "Markdown", "tsv": "TSV"}


def copy_button(copy: Callable[[str], object]) -> QPushButton:
    """`copy` is given the name of the chosen form."""
    button = QPushButton("Copy as")
    button.setMenu(menu := QMenu(button))
    for form, title in _TITLES.items():
        menu.addAction(title, partial(copy, form))
    return button


def copy_table(table: MetricTable, form: str) -> str:
    """Returns what to tell the user."""
    QApplication.clipboard().setText(FORMS[form](table))
    return f"Copied as {_TITLES[form]}."
