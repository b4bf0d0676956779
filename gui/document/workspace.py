"""The Document workspace: it opens a project, and joins the parts that work on it."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QFrame, QMenu, QSplitter, QWidget

from beamscope.engine.document.delivery import OutdatedError
from beamscope.engine.document.gathering import Skipped
from beamscope.engine.document.rows import Row
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import DOCUMENT, FORMATS, PROJECT, TITLES, UnknownFormatError, unread
from beamscope.engine.storage.atomic import is_same_file
from beamscope.engine.storage.locking import ProjectInUseError
from beamscope.engine.text.counting import counted
from beamscope.engine.text.tagged import plain
from beamscope.engine.worker.messages import Task
from beamscope.gui.context import Context
from beamscope.gui.document.aids import AidsPanel
from beamscope.gui.document.assistance import Assistance
from beamscope.gui.document.bars import DocumentToolbar, StatusLine
from beamscope.gui.document.commands import Commands
from beamscope.gui.document.concordance import ConcordancePanel
from beamscope.gui.document.counts_dialog import CountsDialog
from beamscope.gui.document.delivery import Delivery, check_source
from beamscope.gui.document.drafter import Drafter
from beamscope.gui.document.drawer import with_drawers
from beamscope.gui.document.editing import Editing
from beamscope.gui.document.file_list import FileList
from beamscope.gui.document.find_bar import FindBar
from beamscope.gui.document.forms import NotesDialog
from beamscope.gui.document.pretranslation import PretranslationControls
from beamscope.gui.document.project_files import ProjectFiles
from beamscope.gui.document.resources import Resources, kind_of_resource
from beamscope.gui.document.review import Reviewing
from beamscope.gui.document.start_dialog import StartDialog
from beamscope.gui.document.table import SegmentsTable
from beamscope.gui.document.teaching.command import Teaching
from beamscope.gui.tasks.files import CancelledError, between_operations, wait_for
from beamscope.gui.widgets.actions import Action, add_items
from beamscope.gui.widgets.asking import confirmed
from beamscope.gui.widgets.banner import Banner, Remedies
from beamscope.gui.widgets.choosing import files_to_open, folder_to_open
from beamscope.gui.widgets.layouts import vbox
from beamscope.gui.widgets.naming import styled
from beamscope.gui.widgets.welcome import Welcome

_WELCOME = (
    f"Open the client's files or folder, or drop them here: {TITLES}.\n"
    "Pre-translate it, review the risky segments first, and deliver the same format, all on this computer."
)
_BANNER_LENGTH = 320  # Characters of notes, after which the rest are a click away.


class DocumentWorkspace(QWidget):
    opened = Signal(object)  # A project's path.

    def __init__(self, context: Context, menu: QMenu) -> None:
        super().__init__()
        self._context = context
        self.table, self.drafter = SegmentsTable(), Drafter(self)
        self.editing = editing = Editing(self.table, self.drafter)
        self.assistance, self.find_bar, self.aids = Assistance(self, editing), FindBar(editing), AidsPanel()
        self.resources, self.delivery = Resources(editing), Delivery(editing)
        self.reviewing = Reviewing(editing)
        self.files, self.file_list = ProjectFiles(editing), FileList()
        self.pretranslation = PretranslationControls(editing, context)
        self.teaching = Teaching(editing, context, self.pretranslation.use_model)
        self.commands = Commands(
            editing, self.assistance, self.aids, self.resources, self._open_in_explore, self._explain_word
        )
        self.concordance = ConcordancePanel(editing)
        self.alert, self.notice = Banner(problem=True), Banner(problem=False)
        self.outdated = Banner(problem=True)
        self._waiting: dict[Path, str] = {}  # Glossaries and memories that were opened before any document.
        self._fill_menu(menu)
        self._lay_out()

        editing.changed.connect(self._refresh)
        editing.complained.connect(self._complain)
        self.resources.changed.connect(self._resources_changed)
        self.files.added.connect(self._files_added)
        self.files.rewrite_wanted.connect(self._rewrite)
        self.file_list.chosen.connect(editing.choose_file)
        self.aids.comment_wanted.connect(self.commands.comment.trigger)
        self.delivery.announced.connect(self._announce)
        self.reviewing.announced.connect(self._announce)
        self.pretranslation.announced.connect(self._announce)
        self.teaching.announced.connect(self._announce)
        self.pretranslation.complained.connect(self._complain)
        self.aids.target_wanted.connect(editing.set_target)
        self.aids.insert_wanted.connect(editing.insert)
        self.aids.dismissal_wanted.connect(editing.dismiss)
        self.toolbar.view.activated.connect(lambda: editing.choose_view(self.toolbar.view.currentData()))
        QGuiApplication.instance().applicationStateChanged.connect(self._activated)  # type: ignore[union-attr]
        self._set_bench(None)

    @property
    def bench(self) -> Workbench | None:
        return self.editing.bench

    def open(self, path: Path, format: str = "", others: Sequence[Path] = ()) -> None:
        """A project, files or a folder to start one from, or a glossary or memory for the open one."""
        if not self.may_close():
            return
        self._complain("")
        try:
            if others or not PROJECT.matches(path):
                self._start([path, *others], format)
            elif not self._holds(path):
                self._show(wait_for(self, f"Opening {path.name}…", lambda: Workbench.open(path)))
        except UnknownFormatError as error:
            self._refuse(path, error)
        except ProjectInUseError as error:
            self._complain(str(error), {"Try again": partial(self.open, path)})
        except BeamscopeError as error:
            self._complain(str(error))
        self._watch_source()

    def take(self, paths: Sequence[Path]) -> None:
        """Files that were dropped on it."""
        documents = [path for path in paths if not (self.bench and self.resources.take(path))]
        if documents:
            self.open(documents[0], others=documents[1:])

    def may_close(self) -> bool:
        """Whether all that was typed is saved, or may be given up."""
        question = "The last edit could not be saved to the project. Close it all the same?"
        return self.editing.save() or confirmed(self, question, "Discard the edit")

    def shut_down(self) -> None:
        self._set_bench(None)
        self.drafter.link.shut_down()
        self.teaching.shut_down()

    def _start(self, paths: Sequence[Path], format: str) -> None:
        setup, can_add = self._context.session.setup, self.bench is not None and not format
        self.dialog = dialog = StartDialog(paths, (setup.source, setup.target), self, format, can_add=can_add)
        dialog.adding.connect(partial(self.files.add, paths))
        dialog.resumed.connect(self.open)
        dialog.replacing.connect(lambda path: self._set_bench(None) if self._holds(path) else None)
        dialog.created.connect(self._show)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _holds(self, project: Path) -> bool:
        return self.bench is not None and is_same_file(project, self.bench.project.path)

    def _show(self, bench: Workbench) -> None:
        self._set_bench(bench)
        self.opened.emit(bench.project.path)

    def _refuse(self, path: Path, error: UnknownFormatError) -> None:
        if kind := kind_of_resource(path):
            message = f"{path.name} is {unread(path.suffix)}, not a document."
            if self.bench:
                self._announce(message, {f"Add it as a {kind}": partial(self.resources.add, kind, path)})
            else:
                self._waiting[path] = kind
                self._announce(f"{message} It will be offered as a {kind} for the next one that you open.")
            return
        remedy = {f"Open it as {FORMATS[error.format].title}": partial(self.open, path, error.format)}
        self._complain(error.cause, remedy)

    def _watch_source(self) -> None:
        """Say so for as long as the client's file differs from the project's copy."""
        sources = check_source(self, self.bench) if self.bench else []
        if sources:
            self.outdated.say(
                str(OutdatedError(sources)), {"Use the new version": partial(self.files.revise, sources)}
            )
        else:
            self.outdated.say("")
        self._refresh()

    def _activated(self, state: Qt.ApplicationState) -> None:
        """The file may have been saved from another program meanwhile."""
        if state == Qt.ApplicationState.ApplicationActive:
            between_operations(self._watch_source)

    def _rewrite(self, make: Callable[[Path], Workbench]) -> None:
        """Close the project, and show the one that `make` puts in its place."""
        if (bench := self.bench) and self.may_close():
            path = bench.project.path
            self._complain("")
            self._set_bench(None)
            try:
                self._show(wait_for(self, f"Updating {path.name}…", partial(make, path), can_cancel=False))
            except BeamscopeError as error:
                self.open(path)
                self._complain(str(error))

    def _files_added(self, message: str, skipped: Sequence[Skipped], remedies: Remedies) -> None:
        self._report([message], skipped, remedies)

    def _report(self, notes: Sequence[str], skipped: Sequence[Skipped], remedies: Remedies) -> None:
        """Files that could not be read are a problem. Those without a reader are named after the notes."""
        if faults := [each.message for each in skipped if each.is_fault]:
            self._complain(
                *self._briefly([f"{counted(len(faults), 'file')} could not be read.", *faults], {})
            )
        if others := [each.message for each in skipped if not each.is_fault]:
            notes = [*notes, f"Left out: {others[0]}", *others[1:]]
        self._announce(*self._briefly(notes, remedies))

    def _briefly(self, notes: Sequence[str], remedies: Remedies) -> tuple[str, Remedies]:
        """The first notes, and a button for the whole list if a banner cannot hold it."""
        shown = 1
        while shown < len(notes) and len(" ".join(notes[: shown + 1])) <= _BANNER_LENGTH:
            shown += 1
        if shown < len(notes):
            more = f"{len(notes) - shown:,} more…"
            remedies = {more: lambda: NotesDialog(self, "Notes", notes).open(), **remedies}
        return " ".join(notes[:shown]), remedies

    def _fill_menu(self, menu: QMenu) -> None:
        self.new = Action(self, "&Open a document…", self._ask_to_open)
        self.new_folder = Action(self, "Open a folder…", self._ask_for_folder)
        self._find = Action(self, "&Find and replace", self.find_bar.bring_up, keys="Ctrl+F", picture="find")
        self._whole = [  # Those for the whole document.
            self.files.menu.menuAction(),
            self.resources.menu.menuAction(),
            self.concordance.action,
            Action(self, "Counts for a &quote…", self._show_counts),
            self.teaching.action,
            *(self.pretranslation.toggle, self.pretranslation.again, self.pretranslation.matches),
            *self.delivery.actions,
            *self.reviewing.actions,
            Action(self, "Save no&w", self.editing.save_now, keys=QKeySequence.StandardKey.Save),
        ]
        add_items(menu, self.new, self.new_folder, *self._whole, None, *self.commands.items, self._find)

    def _lay_out(self) -> None:
        commands, exports = self.commands, QMenu(self)
        add_items(exports, *self.delivery.actions)
        buttons = commands.confirm, commands.undo, commands.redo, self._find
        self.toolbar = DocumentToolbar(self.pretranslation, buttons, self.resources.menu, exports)
        self.status = StatusLine()
        card, parts = styled(QFrame(), "card"), QSplitter(handleWidth=6, childrenCollapsible=False)
        vbox(self.table, on=card, margins=(4, 3, 4, 4))
        side = QWidget()
        vbox(self.file_list, (self.aids, 1), on=side, margins=0, spacing=6)
        for part in (with_drawers(card, self.concordance, self.delivery.checks), side):
            parts.addWidget(part)
        parts.setSizes([7500, 2500])
        self._work = self.toolbar, parts, self.status
        self.welcome = Welcome(
            "Translate a document", _WELCOME, [self.new, self.new_folder], self._context.open_file
        )
        bars = self.toolbar, self.find_bar, self.outdated, self.alert, self.notice
        vbox(*bars, (self.welcome, 1), (parts, 1), self.status, on=self, margins=(8, 2, 8, 4), spacing=5)

    def _set_bench(self, bench: Workbench | None) -> None:
        earlier = self.bench
        self.welcome.setVisible(bench is None)
        for widget in self._work:
            widget.setVisible(bench is not None)
        for action in (*self._whole, self._find):
            action.setEnabled(bench is not None)
        self._announce("")
        if bench:
            offers = {
                f"Add the {kind} {path.name}": partial(self.resources.add, kind, path)
                for path, kind in self._waiting.items()
            }
            self._report(bench.notes or (["The document is open."] if offers else []), bench.skipped, offers)
            self._waiting = {}
        self.editing.set_bench(bench)
        if bench:
            self.pretranslation.show_models()
            self.table.setFocus()
        if earlier:
            earlier.project.close()
        self._watch_source()

    def _refresh(self) -> None:
        bench, view, is_running = self.bench, self.editing.view, self.drafter.is_running
        self.aids.show_row(bench, self.editing.row, with_neighbours=view != "order")
        self.file_list.display(bench, self.editing.file)
        if bench:
            self.toolbar.title.setText(" · ".join(filter(None, (bench.title, bench.references.client_name))))
            if problem := bench.references.problem:
                bench.references.problem = ""
                self._complain(problem)
            states = Counter[str](row.state for row in bench.rows)
            selected = len(self.table.selected)
            remark = f"{counted(selected, 'segment')} selected" if selected else self.editing.remark
            self.status.display(states, self.drafter, remark, bool(self.outdated.label.text()))
            self.pretranslation.toggle.setEnabled(is_running or states["new"] > 0)
            self.toolbar.show_stage(is_running=is_running, is_translated=not states["new"])
            self.toolbar.view.setCurrentIndex(self.toolbar.view.findData(view))

    def _announce(self, message: str, remedies: Remedies | None = None) -> None:
        self.notice.say(message, remedies)
        self.notice.setVisible(bool(message))  # Even if the same words were dismissed before.

    def _complain(self, message: str, remedies: Remedies | None = None) -> None:
        self.alert.say(message, remedies)
        self.alert.setVisible(bool(message))

    def _resources_changed(self, kind: str, message: str) -> None:
        self.table.restyle()
        self._announce(message, self.pretranslation.offer() if kind == "glossary" else None)

    def _show_counts(self) -> None:
        if self.bench:
            with suppress(CancelledError):
                self.counts = CountsDialog(self.bench, self)
                self.counts.finished.connect(self.counts.deleteLater)
                self.counts.open()

    def _open_in_explore(self) -> None:
        if self.editing.save() and self.bench and (row := self.editing.row):
            reference = "" if row.origin == "model" else plain(row.target or "")
            self._context.show_in_explore(self._task_of(self.bench, row), reference)

    def _explain_word(self) -> None:
        cell = self.table.target
        if self.editing.save() and self.bench and (row := self.editing.row) and plain(cell.tagged).strip():
            position = len(plain(cell.tagged[: cell.caret]))
            self._context.explain_word(self._task_of(self.bench, row), plain(cell.tagged), position, None)

    def _task_of(self, bench: Workbench, row: Row) -> Task:
        task, order = self.drafter.task(plain(row.source)), bench.order(row)
        similar = tuple(replace(p, source=plain(p.source), target=plain(p.target)) for p in order.similar)
        return replace(task, decoding=replace(task.decoding, require=order.require), similar=similar)

    def _ask_to_open(self) -> None:
        paths = files_to_open(self, "Open a document", DOCUMENT.filter)
        if len(paths) == 1:
            self._context.open_file(paths[0])
        elif paths:
            self.open(paths[0], others=paths[1:])

    def _ask_for_folder(self) -> None:
        if path := folder_to_open(self, "Open a folder"):
            self._context.open_file(path)
