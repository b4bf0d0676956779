"""A project's glossaries and memories: adding, removing and exporting them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMenu, QWidget

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.jobs.glossary import SUFFIXES, read_glossary
from beamscope.engine.jobs.memory import read_memory, write_memory
from beamscope.engine.jobs.workbench import Workbench
from beamscope.gui.document.counts_dialog import CountsDialog
from beamscope.gui.document.start_dialog import ENCODINGS
from beamscope.gui.widgets.actions import Action, add_items
from beamscope.gui.widgets.text import tooltip

_FILTERS = {"glossary": "Glossaries (*.tbx *.csv *.tsv *.txt)", "memory": "Translation memories (*.tmx)"}


class Resources(QObject):
    changed = Signal()
    complained = Signal(str)
    announced = Signal(str)

    def __init__(self, parent: QWidget, current: Callable[[], Workbench | None]) -> None:
        super().__init__(parent)
        self._parent, self._current = parent, current

    def fill_menu(self, menu: QMenu) -> None:
        add_items(
            menu,
            Action(self, "Add a &glossary…", partial(self._ask_to_add, "glossary")),
            Action(self, "Add a &memory…", partial(self._ask_to_add, "memory")),
        )
        self._removals = menu.addMenu("&Remove")
        add_items(
            menu,
            None,
            Action(self, "&Export confirmed segments as TMX…", self._ask_to_export),
            Action(self, "&Counts for a quote…", self.show_counts),
        )
        menu.aboutToShow.connect(self._list_removals)

    def take(self, path: Path) -> bool:
        """Whether a dropped file is a glossary or a memory."""
        if is_ours := path.suffix.lower() in (*SUFFIXES, ".tmx"):
            self.add(path)
        return is_ours

    def add(self, path: Path, encoding: str | None = None, kind: str = "") -> None:
        """It takes the place of an earlier file of the same name."""
        if (bench := self._current()) is None:
            return
        file, kind = bench.document.file, kind or ("memory" if path.suffix.lower() == ".tmx" else "glossary")
        read, thing = (read_memory, "segment") if kind == "memory" else (read_glossary, "term")
        verb = "Replaced" if path.name in bench.resources[kind] else "Added"
        try:
            with _waiting():
                entries, notes = read(path, file.source, file.target, encoding)
                bench.project.set_resource(kind, path.name, entries)
                bench.load_resources()
        except BeamscopeError as error:
            cause, is_encoding, _ = str(error).partition(" Save it as UTF-8")
            if is_encoding:
                self._ask_for_encoding(path, kind, cause.replace(str(path), path.name))
            else:
                self.complained.emit(cause)
            return
        self.changed.emit()
        self.announced.emit(
            " ".join([f"{verb} the {kind} {path.name}: {_some(len(entries), thing)}.", *notes])
        )

    def remove(self, kind: str, name: str) -> None:
        if bench := self._current():
            try:
                with _waiting():
                    bench.project.set_resource(kind, name, None)
                    bench.load_resources()
            except BeamscopeError as error:
                self.complained.emit(str(error))
                return
            self.changed.emit()
            self.announced.emit(f"Removed the {kind} {name} from this project.")

    def export_memory(self, path: Path) -> None:
        if (bench := self._current()) is None:
            return
        file, pairs = bench.document.file, list(dict.fromkeys(bench.confirmed()))
        try:
            if not pairs:
                raise BeamscopeError("No segment is confirmed yet, so there is nothing to export as TMX.")
            if path.resolve() == bench.project.path.resolve():
                raise BeamscopeError("That is the project's own file. Choose another name.")
            write_memory(path, pairs, file.source, file.target)
        except BeamscopeError as error:
            self.complained.emit(str(error))
        else:
            self.announced.emit(f"Exported {_some(len(pairs), 'confirmed segment')} to {path}.")

    def show_counts(self) -> None:
        if bench := self._current():
            self.counts = CountsDialog(bench, self._parent)
            self.counts.finished.connect(self.counts.deleteLater)
            self.counts.open()

    def _list_removals(self) -> None:
        self._removals.clear()
        bench = self._current()
        for kind, names in bench.resources.items() if bench else ():
            for name in names:
                label = f"{name.replace('&', '&&')} ({kind})"
                self._removals.addAction(Action(self._removals, label, partial(self.remove, kind, name)))
        self._removals.setEnabled(not self._removals.isEmpty())

    def _ask_to_add(self, kind: str) -> None:
        kinds = f"{_FILTERS[kind]};;All files (*)"
        if name := QFileDialog.getOpenFileName(self._parent, f"Add a {kind}", filter=kinds)[0]:
            self.add(Path(name), kind=kind)

    def _ask_for_encoding(self, path: Path, kind: str, cause: str) -> None:
        dialog = self.question = QInputDialog(self._parent)
        dialog.setWindowTitle(f"Add a {kind}")
        dialog.setLabelText(
            tooltip(cause, "Choose its encoding. Excel in Western Europe saves CSV as cp1252.")
        )
        dialog.setComboBoxItems(ENCODINGS[1:])
        dialog.setComboBoxEditable(True)
        dialog.textValueSelected.connect(lambda encoding: self.add(path, encoding.strip(), kind))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _ask_to_export(self) -> None:
        if bench := self._current():
            suggested = str(bench.project.path.with_suffix(".tmx"))
            dialog = QFileDialog(
                self._parent, "Export confirmed segments", suggested, _FILTERS["memory"], defaultSuffix="tmx"
            )
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            if dialog.exec():
                self.export_memory(Path(dialog.selectedFiles()[0]))
            dialog.deleteLater()


@contextmanager
def _waiting() -> Iterator[None]:
    QGuiApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
    try:
        yield
    finally:
        QGuiApplication.restoreOverrideCursor()


def _some(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"
