"""The field that says where a new project is saved."""

from itertools import count
from os.path import expanduser, lexists
from pathlib import Path

from PySide6.QtWidgets import QLineEdit

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import PROJECT
from beamscope.engine.storage.store import SUFFIX
from beamscope.gui.widgets.asking import confirmed
from beamscope.gui.widgets.choosing import file_to_save
from beamscope.gui.widgets.naming import described


class ProjectPlace(QLineEdit):
    def __init__(self, kept: Path | None) -> None:
        """`kept` is a file that must not be replaced."""
        super().__init__()
        described(self, "Project file", "Where the texts, scores and labels are kept")
        self._kept, self._folder = kept, Path()
        self._agreed = ""  # The file whose replacing was agreed to.

    @property
    def path(self) -> Path:
        """A bare name is beside the source."""
        typed = self.text().strip()
        return self._folder / expanduser(typed if typed.endswith(SUFFIX) else typed + SUFFIX)  # noqa: PTH111

    def propose(self, source: Path) -> None:
        """A free name beside it, unless the user has given one."""
        self._folder = source.parent
        if not self.isModified():
            names = (source.with_name(source.stem + (f"-{n}" if n > 1 else "") + SUFFIX) for n in count(1))
            self.setText(str(next(name for name in names if not lexists(name))))

    def browse(self) -> None:
        suggested = self.path if self.text().strip() else Path(f"test-set{SUFFIX}")
        if path := file_to_save(self, "Save as", PROJECT.filter, suggested):
            self._agreed = str(path)
            self.setText(self._agreed)
            self.setModified(True)

    def may_write(self) -> bool:
        if not self.text().strip():
            raise BeamscopeError("Say where the project is to be saved.")
        if not lexists(self.path):
            return True
        if self._kept and self.path.resolve() == self._kept.resolve():
            raise BeamscopeError(f"{self.path.name} is the test set that is open. Choose another name.")
        question = f"{self.path.name} exists. Replace it? It is kept beside the new one, under another name."
        return str(self.path) == self._agreed or confirmed(self, question, "Replace")
