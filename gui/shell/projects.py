"""The two workspaces that keep project files, and which of them a file belongs to."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import DOCUMENT, JSON_LINES, OWN, PROJECT, TABLE
from beamscope.engine.storage import store
from beamscope.engine.storage.archive import MANIFEST, member_names
from beamscope.engine.storage.atomic import is_same_file
from beamscope.engine.worker.messages import Loaded
from beamscope.gui.context import Context
from beamscope.gui.metrics.feature import SentenceMetrics
from beamscope.gui.shell.recent import Recent
from beamscope.gui.shell.workspaces import Workspaces
from beamscope.gui.tasks.engine_link import EngineLink
from beamscope.gui.tasks.files import read_in_thread

if TYPE_CHECKING:
    from beamscope.gui.document.workspace import DocumentWorkspace
    from beamscope.gui.evaluate.workspace import Evaluate

_OFFERED = 5  # Recent projects, on a workspace's first page.


class Projects(QObject):
    opened = Signal()  # A project was opened, and now heads the recent ones.

    def __init__(
        self, context: Context, workspaces: Workspaces, recent: Recent, sentence_metrics: SentenceMetrics
    ) -> None:
        super().__init__(context.parent)
        self._context, self._workspaces, self._recent = context, workspaces, recent
        self._sentence_metrics = sentence_metrics
        self._built: list[DocumentWorkspace | Evaluate] = []
        self.menus = {
            "Document": [QMenu(title, context.parent) for title in ("&Edit", "&Document", "&Segment")],
            "Evaluate": [QMenu("Ev&aluate", context.parent)],
        }
        for name in self.menus:
            workspaces.add(name, partial(self._build, name))

    @property
    def document(self) -> "DocumentWorkspace":
        return cast("DocumentWorkspace", self._workspaces.page("Document"))

    @property
    def evaluate(self) -> "Evaluate":
        return cast("Evaluate", self._workspaces.page("Evaluate"))

    def open(self, path: Path) -> bool:
        """Open a file in Document or Evaluate, or return False if it is a trace or a lesson."""
        workspaces, read = self._workspaces, partial(read_in_thread, self._context.parent, path)
        is_document = DOCUMENT.matches(path) or read(os.path.isdir)
        if not is_document and (OWN.matches(path) or MANIFEST in read(member_names)):
            return False
        if workspaces.name == "Evaluate" and (TABLE.matches(path) or JSON_LINES.matches(path)):
            self.evaluate.take([path])
            return True
        try:
            is_test_set = PROJECT.matches(path) and read(store.kind_of) == "test set"
        except BeamscopeError:  # Opening it says why, in the workspace where the user is.
            is_test_set = workspaces.name == "Evaluate"
        workspaces.go_to("Evaluate" if is_test_set else "Document")
        if not is_test_set:
            self.document.open(path)
        elif not ((sheet := self.evaluate.sheet) and is_same_file(path, sheet.project.path)):
            self.evaluate.open(path)
        return True

    def take(self, paths: Sequence[Path]) -> bool:
        """Give dropped files to the workspace on show. False for one in Explore, or Beamscope's own files."""
        name = self._workspaces.name
        if OWN.matches(paths[0]):
            return False
        if name not in self.menus:
            if len(paths) == 1:
                return False
            self._workspaces.go_to("Document")
        (self.evaluate if name == "Evaluate" else self.document).take(paths)
        return True

    def may_close(self) -> bool:
        return all(workspace.may_close() for workspace in self._built)

    def shut_down(self) -> None:
        for workspace in self._built:
            workspace.shut_down()

    def _build(self, name: str) -> QWidget:
        """Import and build a workspace on first use, so that it does not delay the first paint."""
        workspace: DocumentWorkspace | Evaluate
        if name == "Evaluate":
            from beamscope.gui.evaluate import workspace as evaluating

            workspace = evaluating.Evaluate(self._context, self.menus[name][0], self._sentence_metrics)
        else:
            from beamscope.gui.document import workspace as translating

            workspace = translating.DocumentWorkspace(self._context, self.menus[name])
        workspace.welcome.show_recent(self._recent.of(name)[:_OFFERED])
        workspace.opened.connect(partial(self._opened, name))
        for link in workspace.findChildren(EngineLink):
            link.loaded.connect(self._tell_fallbacks)
        self._built.append(workspace)
        return workspace

    def _tell_fallbacks(self, loaded: Loaded) -> None:
        """Say why a model runs on a slower device, precision or decoder than was asked for."""
        if loaded.info.fallbacks:
            self._context.alert(" ".join(loaded.info.fallbacks))

    def _opened(self, name: str, path: Path) -> None:
        self._recent.add(name, path)
        self.opened.emit()
