"""The projects opened lately."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from beamscope.gui.session.preferences import headed_by


class Recent:
    def __init__(
        self, entries: Sequence[tuple[str, str]], open_file: Callable[[Path], object], parent: QWidget
    ) -> None:
        self.entries = list(entries)
        self._open_file = open_file
        self.menu = QMenu("Open &recent", parent)
        self.menu.aboutToShow.connect(self._fill)

    def add(self, workspace: str, path: Path) -> None:
        self.entries = headed_by([(workspace, str(path.resolve()))], self.entries)

    def of(self, workspace: str | None = None) -> list[Path]:
        """The recent projects of one workspace, or of all, whose files still exist."""
        paths = (Path(name) for owner, name in self.entries if workspace in (None, owner))
        return list(filter(os.path.isfile, paths))  # Unlike Path's, it never raises.

    def _fill(self) -> None:
        self.menu.clear()
        for path in self.of():
            self.menu.addAction(str(path).replace("&", "&&"), partial(self._open_file, path))
        if self.menu.isEmpty():
            self.menu.addAction("No projects yet").setEnabled(False)
