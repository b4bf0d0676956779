"""The two workspaces that keep project files, and which of them a file belongs to."""

import zipfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtWidgets import QMenu, QWidget

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import SUFFIXES
from beamscope.engine.storage import store
from beamscope.engine.storage.atomic import is_same_file
from beamscope.engine.worker.messages import Loaded, Reply
from beamscope.gui.tasks.engine_link import EngineLink

if TYPE_CHECKING:
    from beamscope.gui.document.workspace import DocumentWorkspace
    from beamscope.gui.evaluate.workspace import Evaluate
    from beamscope.gui.shell.window import Window

_TABLES = (".csv", ".tsv", ".jsonl")
_OFFERED = 5  # Recent projects, on a workspace's first page.


class Projects:
    def __init__(self, window: "Window") -> None:
        self._window = window
        self._built: list[DocumentWorkspace | Evaluate] = []
        self.menus = {
            "Document": QMenu("&Document", window.menuBar()),
            "Evaluate": QMenu("Ev&aluate", window.menuBar()),
        }
        for name in self.menus:
            window.workspaces.add(name, partial(self._build, name))

    @property
    def document(self) -> "DocumentWorkspace":
        return cast("DocumentWorkspace", self._window.workspaces.page("Document"))

    @property
    def evaluate(self) -> "Evaluate":
        return cast("Evaluate", self._window.workspaces.page("Evaluate"))

    def open(self, path: Path) -> bool:
        """False for a trace or a lesson. Document says why it cannot read any other file."""
        suffix, workspaces = path.suffix.lower(), self._window.workspaces
        if suffix not in (store.SUFFIX, *SUFFIXES) and _is_recording(path):
            return False
        if workspaces.name == "Evaluate" and suffix in _TABLES:
            self.evaluate.take([path])
            return True
        try:
            is_test_set = suffix == store.SUFFIX and store.kind_of(path) == "test set"
        except BeamscopeError:  # Opening it says why, in the workspace where the user is.
            is_test_set = workspaces.name == "Evaluate"
        workspaces.go_to("Evaluate" if is_test_set else "Document")
        if not is_test_set:
            self.document.open(path)
        elif not ((sheet := self.evaluate.sheet) and is_same_file(path, sheet.project.path)):
            self.evaluate.open(path)
        return True

    def take(self, paths: Sequence[Path]) -> bool:
        """Dropped files, unless they are Beamscope's own or Explore is on show."""
        name = self._window.workspaces.name
        if name not in self.menus or paths[0].suffix.lower().startswith(".beam"):
            return False
        (self.evaluate if name == "Evaluate" else self.document).take(paths)
        return True

    def may_close(self) -> bool:
        return all(workspace.may_close() for workspace in self._built)

    def shut_down(self) -> None:
        for workspace in self._built:
            workspace.shut_down()

    def _build(self, name: str) -> QWidget:
        """Their imports would delay the first paint."""
        workspace: DocumentWorkspace | Evaluate
        if name == "Evaluate":
            from beamscope.gui.evaluate import workspace as evaluating

            workspace = evaluating.Evaluate(self._window, self.menus[name])
        else:
            from beamscope.gui.document import workspace as translating

            workspace = translating.DocumentWorkspace(self._window, self.menus[name])
        workspace.welcome.show_recent(self._window.recent.of(name)[:_OFFERED])
        workspace.opened.connect(partial(self._opened, name))
        for link in workspace.findChildren(EngineLink):
            link.replied.connect(self._tell_fallbacks)
        self._built.append(workspace)
        return workspace

    def _tell_fallbacks(self, reply: Reply) -> None:
        """Say why a model runs on a slower device, precision or decoder than was asked for."""
        if isinstance(reply, Loaded) and reply.info.fallbacks:
            self._window.alert.say(" ".join(reply.info.fallbacks))

    def _opened(self, name: str, path: Path) -> None:
        self._window.recent.add(name, path)
        self._window.remember()


def _is_recording(path: Path) -> bool:
    """By its extension, or by its manifest if it was saved under another name."""
    if path.suffix.lower() in (".beamtrace", ".beamlesson"):
        return True
    try:
        with zipfile.ZipFile(path) as archive:
            return "manifest.json" in archive.namelist()
    except (OSError, ValueError, zipfile.BadZipFile):
        return False
