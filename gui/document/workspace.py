"""The Document workspace: its parts, its project and its commands."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QComboBox,
    QFileDialog,
    QFrame,
    QHBoxLayout,
    QMenu,
    QProgressBar,
    QPushButton,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from beamscope.engine.documents.store import SUFFIX
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Document
from beamscope.engine.formats.registry import SUFFIXES
from beamscope.engine.jobs.project import DocumentProject
from beamscope.engine.jobs.workbench import Workbench
from beamscope.engine.text.tagged import plain
from beamscope.gui.document.aids import AidsPanel
from beamscope.gui.document.assistance import Assistance
from beamscope.gui.document.drafter import Drafter
from beamscope.gui.document.editing import VIEWS, Editing
from beamscope.gui.document.find_bar import FindBar
from beamscope.gui.document.resources import Resources
from beamscope.gui.document.start_dialog import StartDialog
from beamscope.gui.document.table import SegmentsTable
from beamscope.gui.models.picker import ModelPicker
from beamscope.gui.widgets.actions import Action, ActionButton, add_items, menu_button
from beamscope.gui.widgets.asking import confirmed
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.text import ElidedLabel
from beamscope.gui.widgets.welcome import Welcome

if TYPE_CHECKING:
    from beamscope.gui.window import Window

_WELCOME = (
    "Open the client's file, or drop it here: DOCX, XLIFF, PO, SRT, WebVTT or plain text.\n"
    "Pre-translate it, review the risky segments first, and deliver the same format, all on this computer."
)


class DocumentWorkspace(QWidget):
    opened = Signal(object)  # A project's path.

    def __init__(self, window: "Window", menu: QMenu) -> None:
        super().__init__()
        self._window = window
        self.bench: Workbench | None = None
        self.table, self.drafter = SegmentsTable(), Drafter(self)
        self.editing = Editing(self.table, self.drafter)
        self.assistance, self.find_bar = Assistance(self, self.editing), FindBar(self.editing)
        self.aids, self.resources = AidsPanel(), Resources(self, lambda: self.bench)
        self.alert, self.notice = Banner(problem=True), Banner(problem=False)
        self._make_actions(menu)
        self._lay_out()

        for complaint in (self.editing.complained, self.drafter.failed, self.resources.complained):
            complaint.connect(self.alert.say)
        self.editing.changed.connect(self._refresh)
        self.resources.changed.connect(self._resources_changed)
        self.resources.announced.connect(self.notice.say)
        self.aids.target_wanted.connect(self.editing.set_target)
        self.aids.insert_wanted.connect(self.table.target.put)
        self.view.activated.connect(lambda: self.editing.arrange(self.view.currentData()))
        self.model.chosen.connect(self._use_model)
        self.model.more_wanted.connect(self._manage_models)
        window.library.changed.connect(self._show_models)
        self._set_bench(None)

    def open(self, path: Path, document: Document | None = None) -> None:
        """A project, or a client's file to start one from."""
        if not self.may_close():
            return
        self.alert.say("")
        try:
            if path.suffix.lower() == SUFFIX:
                self._set_bench(Workbench(DocumentProject(path), document))
                self.opened.emit(path)
                return
            setup = self._window.explore.session.setup
            self.dialog = StartDialog(path, (setup.source, setup.target), self)
        except BeamscopeError as error:
            self.alert.say(str(error))
            return
        self.dialog.created.connect(self.open)
        self.dialog.finished.connect(self.dialog.deleteLater)
        self.dialog.open()

    def take(self, paths: Sequence[Path]) -> None:
        """Files that were dropped on it."""
        documents = [path for path in paths if not (self.bench and self.resources.take(path))]
        if documents:
            self.open(documents[0])
        if len(documents) > 1:
            self.notice.say(f"A project holds one document, so only {documents[0].name} was opened.")

    def export(self, path: Path) -> None:
        def write(bench: Workbench, _: object) -> None:
            bench.export(path)
            states = Counter(row.state for row in bench.rows)
            left = {"untranslated": states["new"], "not yet confirmed": states["machine"] + states["edited"]}
            cautions = " and ".join(f"{count:,} {what}" for what, count in left.items() if count)
            self.notice.say(f"Exported {path}." + f" Of its segments, {cautions}." * bool(cautions))

        self.editing.apply(write)

    def may_close(self) -> bool:
        """Whether all that was typed is saved, or may be given up."""
        question = "The last edit could not be saved to the project. Close it all the same?"
        return self.editing.save() or confirmed(self, question, "Discard the edit")

    def shut_down(self) -> None:
        self._set_bench(None)
        self.drafter.batch.link.shut_down()

    def _make_actions(self, menu: QMenu) -> None:
        editing, keys = self.editing, QKeySequence.StandardKey
        self.new = Action(self, "&Open a document…", self._ask_to_open)
        self.pretranslate = Action(self, "&Pre-translate", self._pretranslate, keys="Ctrl+R")
        self.deliver = Action(self, "&Export the translation…", self._ask_to_export, keys="Ctrl+Shift+E")
        self.confirm = Action(
            self, "&Confirm and go on", editing.confirm, keys="Ctrl+Return", picture="confirm"
        )
        self.undo = Action(
            self, "&Undo", partial(editing.move_in_history, -1), keys=keys.Undo, picture="undo"
        )
        self.redo = Action(self, "&Redo", partial(editing.move_in_history, 1), keys=keys.Redo, picture="redo")
        self.find_action = Action(
            self, "&Find and replace", self.find_bar.bring_up, keys="Ctrl+F", picture="find"
        )
        self._items = [
            *(self.pretranslate, self.deliver, None, self.confirm),
            Action(self, "Pre&vious segment", partial(editing.move_by, -1), keys="Alt+Up"),
            Action(self, "&Next segment", partial(editing.move_by, 1), keys="Alt+Down"),
            None,
            Action(self, "&Alternatives for this word", self.assistance.suggest, keys="Ctrl+Space"),
            Action(self, "Comp&lete from the caret", self.assistance.complete, keys="Ctrl+J"),
            Action(self, "Insert the next &tag", editing.insert_tag, keys="Ctrl+T"),
            Action(
                self,
                "Copy the s&ource",
                lambda: editing.set_target(self.table.source.tagged),
                keys="Ctrl+Shift+C",
            ),
            Action(self, "Use the best matc&h", self.aids.use_best, keys="Ctrl+H"),
            Action(self, "&Merge with the next", editing.merge, keys="Ctrl+Shift+M"),
            Action(self, "&Split at the source's caret", editing.split, keys="Ctrl+Shift+S"),
            Action(self, "Open in E&xplore", self._open_in_explore, keys="Ctrl+I"),
            *(None, self.undo, self.redo, self.find_action, None),
        ]
        add_items(menu, self.new, *self._items)
        self._resource_menu = menu.addMenu("&Glossary and memory")
        self.resources.fill_menu(self._resource_menu)

    def _lay_out(self) -> None:
        self.title, self.status = ElidedLabel("title"), ElidedLabel("muted")
        self.model, self.view = ModelPicker("Model"), described(QComboBox(), "Which segments, in what order")
        for key, text in VIEWS.items():
            self.view.addItem(text, key)
        self.run_button, export = styled(QPushButton(), "primary"), QPushButton("Export…")
        self.run_button.clicked.connect(self.pretranslate.trigger)
        export.clicked.connect(self.deliver.trigger)
        self.progress = described(QProgressBar(textVisible=False), "Segments confirmed")
        self.progress.setMaximumSize(160, 10)
        card, parts = styled(QFrame(), "card"), QSplitter(handleWidth=6)
        inside = QVBoxLayout(card)
        inside.setContentsMargins(4, 3, 4, 4)
        inside.addWidget(self.table)
        for part in (card, self.aids):
            parts.addWidget(part)
        parts.setSizes([7500, 2500])
        self._work, top, bottom = QWidget(), QHBoxLayout(), QHBoxLayout()
        buttons = [
            ActionButton(self.confirm, labelled=True),
            *map(ActionButton, (self.undo, self.redo, self.find_action)),
        ]
        resources = menu_button("Glossary and memory", self._resource_menu)
        for widget in (self.title, self.model, self.run_button, self.view, *buttons, resources, export):
            top.addWidget(widget, widget is self.title)
        bottom.addWidget(self.progress)
        bottom.addWidget(self.status, 1)
        work = QVBoxLayout(self._work)
        work.setContentsMargins(0, 0, 0, 0)
        work.setSpacing(5)
        work.addLayout(top)
        work.addWidget(self.find_bar)
        work.addWidget(parts, 1)
        work.addLayout(bottom)
        self.welcome = Welcome("Translate a document", _WELCOME, [self.new], self._window.open_file)
        self._pages = QStackedWidget()
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 2, 8, 4)
        column.setSpacing(5)
        for widget in (self.alert, self.notice, self._pages):
            column.addWidget(widget, widget is self._pages)
        for page in (self.welcome, self._work):
            self._pages.addWidget(page)

    def _set_bench(self, bench: Workbench | None) -> None:
        self.editing.save()
        self.drafter.stop()
        if earlier := self.bench:
            with suppress(BeamscopeError):  # Only the place is lost.
                row = self.editing.row or earlier.rows[0]
                earlier.project.set_fact("place", f"{self.editing.view} {earlier.index(row.key)}")
        self.bench = self.drafter.bench = bench
        self._pages.setCurrentWidget(self._work if bench else self.welcome)
        for action in filter(None, (*self._items, self._resource_menu.menuAction())):
            action.setEnabled(bench is not None)
        self.notice.say(" ".join(bench.document.notes) if bench else "")
        if bench:
            file, (view, _, index) = bench.document.file, bench.project.fact("place").partition(" ")
            self.title.setText(file.name)
            self.table.source.set_language(file.source)
            self.table.target.set_language(file.target)
            self._show_models()
            key = bench.rows[int(index)].key if index.isdecimal() and int(index) < len(bench.rows) else None
            self.editing.set_bench(bench, view if view in VIEWS else "order", key)
            self.table.setFocus()
        else:
            self.editing.set_bench(None)
        if earlier:
            earlier.project.close()

    def _refresh(self) -> None:
        bench, drafter = self.bench, self.drafter
        self.aids.show_row(bench, self.editing.row)
        if bench is None:
            return
        states, total = Counter[str](row.state for row in bench.rows), len(bench.rows)
        self.progress.setRange(0, total)
        self.progress.setValue(states["confirmed"])
        doing = (
            f"Loading {drafter.loading}… " if drafter.loading else "Pre-translating… " * drafter.is_running
        )
        counts = (
            f"{states[state]:,} {name}"
            for state, name in (("edited", "edited"), ("machine", "to review"), ("new", "untranslated"))
            if states[state]
        )
        self.status.setText(doing + " · ".join([f"{states['confirmed']:,} of {total:,} confirmed", *counts]))
        self.run_button.setText("Stop" if drafter.is_running else "Pre-translate")
        self.run_button.setEnabled(states["new"] > 0 or drafter.is_running)
        self.view.setCurrentIndex(self.view.findData(self.editing.view))
        self.undo.setEnabled(bool(bench.earlier) or self.table.target.hasFocus())
        self.redo.setEnabled(bool(bench.later))

    def _show_models(self) -> None:
        """The project's own model, or else the best installed for its languages."""
        if self.bench:
            file, library, setup = (
                self.bench.document.file,
                self._window.library,
                self._window.explore.session.setup,
            )
            able = (*library.shelf.covering(file.source, file.target), setup.model)
            self.drafter.model = setup.choice(self.bench.project.fact("model") or able[0])
            self.model.show_models(self.drafter.model.name, library.shelf)

    def _use_model(self, name: str) -> None:
        self.drafter.stop()
        self.editing.apply(lambda bench, _: bench.project.set_fact("model", name))
        self._show_models()

    def _manage_models(self) -> None:
        if self.bench:
            self._window.explore.manager.open_for(
                self.bench.document.file.source, self.bench.document.file.target
            )

    def _pretranslate(self) -> None:
        self._show_models()
        self.drafter.stop() if self.drafter.is_running else self.editing.apply(
            lambda *_: self.drafter.start()
        )

    def _resources_changed(self) -> None:
        self.editing.apply(lambda bench, _: bench.recheck())
        self.editing.apply(lambda bench, _: bench.fill_from_memory())
        self.table.restyle()

    def _open_in_explore(self) -> None:
        if self.editing.save() and self.bench and (row := self.editing.row):
            task = self.drafter.task(plain(row.source))
            task = replace(task, decoding=replace(task.decoding, require=self.bench.order(row).require))
            self._window.show_in_explore(task, plain(row.target or "") * (row.origin != "model"))

    def _ask_to_open(self) -> None:
        kinds = " ".join(f"*{suffix}" for suffix in (*SUFFIXES, SUFFIX))
        if name := QFileDialog.getOpenFileName(
            self, "Open a document", filter=f"Documents ({kinds});;All files (*)"
        )[0]:
            self._window.open_file(Path(name))

    def _ask_to_export(self) -> None:
        if self.bench:
            file = self.bench.document.file
            name = Path(file.name)
            suffix = ".po" if name.suffix.lower() == ".pot" else name.suffix
            suggested = self.bench.project.path.with_name(f"{name.stem}.{file.target}{suffix}")
            dialog = QFileDialog(
                self, "Export the translation", str(suggested), f"*{suffix}", defaultSuffix=suffix[1:]
            )
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)  # It asks before it replaces a file.
            if dialog.exec():
                self.export(Path(dialog.selectedFiles()[0]))
            dialog.deleteLater()
