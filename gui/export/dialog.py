"""Asking where a figure should go."""

from collections.abc import Callable
from pathlib import Path

import regex
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QFileDialog, QWidget

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import FIGURES
from beamscope.gui.export.drawings import views_in
from beamscope.gui.export.figure import Caption, export
from beamscope.gui.widgets.side_window import fit_to_screen

_FILTERS = {each.save_filter: each.suffix for each in FIGURES}


class ExportDialog(QFileDialog):
    """Keep one, and it remembers the folder and the format."""

    def __init__(self, parent: QWidget, complain: Callable[[str], object]) -> None:
        super().__init__(parent)
        self._complain = complain
        self.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        self.setNameFilters(list(_FILTERS))
        self.setDefaultSuffix(FIGURES[0].suffix)
        self.filterSelected.connect(lambda chosen: self.setDefaultSuffix(_FILTERS[chosen]))

    def offer(self, caption: Callable[[], Caption], *widgets: QWidget) -> Path | None:
        """The file written, if any. The caption is made last, since a search may go on meanwhile."""
        self._complain("")
        try:
            for widget in widgets:
                views_in(widget)  # An empty view says so before a name is asked for.
            title = caption().title
            self.setWindowTitle(f"Export “{title}”")
            self.selectFile("-".join(regex.findall(r"\w+", title.lower())))
            fit_to_screen(self, QSize(720, 460))
            if not self.exec():
                return None
            path = Path(self.selectedFiles()[0])
            export(path, caption(), *widgets)
        except BeamscopeError as error:
            self._complain(str(error))
            return None
        return path
