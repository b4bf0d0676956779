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
from beamscope.gui.document.messages import Messages
from beamscope.gui.document.pretranslation import PretranslationControls
from beamscope.gui.document.project_files import ProjectFiles
from beamscope.gui.document.resources import Resources, resources_among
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

_WELCOME = f"Open the client's files or folder, or drop them here.\n{TITLES}"


class DocumentWorkspace(QWidget):
    opened = Signal(object)  # A project's path.

    def __init__(self, context: Context, menus: Sequence[QMenu]) -> None:
        """It fills the `menus` Edit, Document and Segment."""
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
        messages = Messages(self, editing)
        self.alert, self.notice, self.outdated = messages.alert, messages.notice, Banner(problem=True)
        self._waiting: dict[Path, str] = {}  # Glossaries and memories that came before their documents.
        self._fill_menus(*menus)
        self._lay_out()

        editing.changed.connect(self._refresh)
        self.resources.changed.connect(self._resources_changed)
        self.files.added.connect(self._report)
        self.files.rewrite_wanted.connect(self._rewrite)
        self.file_list.chosen.connect(editing.choose_file)
        self.aids.comment_wanted.connect(self.commands.comment.trigger)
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
        if not self.may_close() or (not others and self.reviewing.offer(path)):
            return
        self.editing.complain()
        try:
            if others or not PROJECT.matches(path):
                self._start([path, *others], format)
            elif not self._holds(path):
                self._show(wait_for(self, f"Opening {path.name}…", lambda: Workbench.open(path)))
        except UnknownFormatError as error:
            self._refuse(path, error)
        except ProjectInUseError as error:
            self.editing.complain(str(error), remedies={"Try again": partial(self.open, path)})
        except BeamscopeError as error:
            self.editing.complain(str(error))
        self._watch_source()

    def take(self, paths: Sequence[Path]) -> None:
        """Dropped files. Glossaries and memories that come with documents are offered for those."""
        resources = resources_among(paths)
        documents = [path for path in paths if path not in resources]
        if self.bench and not documents:
            self.resources.add(resources)
        else:
            self._waiting |= resources
            first, *others = documents or paths[:1]
            self.open(first, others=others)

    def may_close(self) -> bool:
        """Whether all that was typed is saved, or may be given up."""
        question = "The last edit could not be saved to the project. Close it all the same?"
        return self.editing.save() or confirmed(self, question, "Discard the edit")

    def shut_down(self) -> None:
        self._set_bench(None)
        self.drafter.link.shut_down()
        self.teaching.shut_down()

    def _start(self, paths: Sequence[Path], format: str) -> None:
        setup, current = self._context.session.setup, None if format else self.bench
        self.dialog = dialog = StartDialog(paths, (setup.source, setup.target), self, format, current=current)
        dialog.adding.connect(partial(self.files.add, paths))
        dialog.revising.connect(partial(self.files.revise, paths))
        dialog.resumed.connect(self.open)
        dialog.replacing.connect(lambda path: self._set_bench(None) if self._holds(path) else None)
        dialog.created.connect(self._show)
        dialog.rejected.connect(lambda: self._waiting.clear())  # They were meant for these documents.
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _holds(self, project: Path) -> bool:
        return self.bench is not None and is_same_file(project, self.bench.project.path)

    def _show(self, bench: Workbench) -> None:
        self._set_bench(bench)
        self.opened.emit(bench.project.path)

    def _refuse(self, path: Path, error: UnknownFormatError) -> None:
        if kind := resources_among([path]).get(path):
            message = f"{path.name} is {unread(path.suffix)}, not a document."
            if self.bench:
                remedy = {f"Add it as a {kind}": partial(self.resources.add, {path: kind})}
                self.editing.announce(message, remedies=remedy)
            else:
                self._waiting[path] = kind
                self.editing.announce(
                    message, f"It will be offered as a {kind} for the next one that you open."
                )
        else:
            label = f"Open it as {FORMATS[error.format].title}"
            self.editing.complain(error.cause, remedies={label: partial(self.open, path, error.format)})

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
            self.editing.complain()
            self._set_bench(None)
            try:
                self._show(wait_for(self, f"Updating {path.name}…", partial(make, path), can_cancel=False))
            except BeamscopeError as error:
                self.open(path)
                self.editing.complain(str(error))

    def _report(self, notes: Sequence[str], skipped: Sequence[Skipped], remedies: Remedies) -> None:
        """On files that have just come in. Glossaries and memories among them are offered."""
        folder = self.bench.folder if self.bench else None
        within = resources_among(folder / each.name for each in skipped) if folder else {}
        self.resources.offered, self._waiting = self._waiting | within, {}
        if faults := [each.message for each in skipped if each.is_fault]:
            self.editing.complain(f"{counted(len(faults), 'file')} could not be read.", *faults)
        if others := [each.message for each in skipped if not each.is_fault]:
            notes = [*notes[:1], f"Left out {counted(len(others), 'file')}.", *notes[1:], *others]
        offers = self.resources.offers()
        self.editing.announce(
            *notes or (["The project is open."] if offers else []), remedies={**remedies, **offers}
        )

    def _fill_menus(self, edit: QMenu, document: QMenu, segment: QMenu) -> None:
        commands, drafting, delivery = self.commands, self.pretranslation, self.delivery
        self._openers = [
            Action(self, "&Open files…", self._ask_to_open),
            Action(self, "Open &a folder…", self._ask_for_folder),
        ]
        self._find = Action(self, "&Find and replace", self.find_bar.bring_up, keys="Ctrl+F", picture="find")
        self._exports = QMenu("&Export", self)
        add_items(self._exports, delivery.translation, delivery.memory, self.reviewing.export)
        searches = self._find, self.concordance.action
        steps = [
            *(
                self.resources.menu.menuAction(),
                Action(self, "Counts for a &quote…", self._show_counts),
                None,
            ),
            *(drafting.toggle, drafting.again, drafting.matches, self.teaching.action, None),
            *(delivery.check, self._exports.menuAction(), self.reviewing.read_back),
        ]
        add_items(edit, commands.undo, commands.redo, None, *searches, None, *commands.selecting)
        add_items(document, *self._openers, self.files.removal, None, *steps)
        add_items(segment, *commands.items)
        self._project_actions = [*searches, *filter(None, steps), *self._exports.actions()]
        # Every change is saved, so no menu lists this. It answers those who press the keys from habit.
        self.addAction(Action(self, "Save", self.editing.save_now, keys=QKeySequence.StandardKey.Save))

    def _lay_out(self) -> None:
        buttons = self.commands.confirm, self.commands.undo, self.commands.redo, self._find
        self.toolbar = DocumentToolbar(self.pretranslation, buttons, self.resources.menu, self._exports)
        self.status = StatusLine()
        card, parts = styled(QFrame(), "card"), QSplitter(handleWidth=6, childrenCollapsible=False)
        vbox(self.table, on=card, margins=(4, 3, 4, 4))
        side = QWidget()
        vbox(self.file_list, (self.aids, 1), on=side, margins=0, spacing=6)
        for part in (with_drawers(card, self.concordance, self.delivery.checks), side):
            parts.addWidget(part)
        parts.setSizes([7500, 2500])
        self._work = self.toolbar, parts, self.status
        self.welcome = Welcome("Translate documents", _WELCOME, self._openers, self._context.open_file)
        bars = self.toolbar, self.find_bar, self.outdated, self.alert, self.notice
        vbox(*bars, (self.welcome, 1), (parts, 1), self.status, on=self, margins=(8, 2, 8, 4), spacing=5)

    def _set_bench(self, bench: Workbench | None) -> None:
        earlier = self.bench
        self.welcome.setVisible(bench is None)
        for widget in self._work:
            widget.setVisible(bench is not None)
        for action in self._project_actions:
            action.setEnabled(bench is not None)
        self.editing.announce()
        self.editing.set_bench(bench)
        if bench:
            is_changed = bench.notes and any(row.previous and row.state == "new" for row in bench.rows)
            remedies = (
                {"Show the changed": partial(self.editing.choose_view, "changed")} if is_changed else {}
            )
            self._report(bench.notes, bench.skipped, remedies)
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
                self.editing.complain(problem)
            states = Counter[str](row.state for row in bench.rows)
            selected = len(self.table.selected)
            remark = f"{counted(selected, 'segment')} selected" if selected else self.editing.remark
            self.status.display(states, self.drafter, remark, bool(self.outdated.label.text()))
            self.pretranslation.toggle.setEnabled(is_running or states["new"] > 0)
            self.toolbar.show_stage(is_running=is_running, is_translated=not states["new"])
            self.toolbar.view.setCurrentIndex(self.toolbar.view.findData(view))

    def _resources_changed(self, sentences: Sequence[str]) -> None:
        self.table.restyle()
        self.editing.announce(*sentences, remedies={**self.resources.offers(), **self.pretranslation.offer()})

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
        paths = files_to_open(self, "Open files", DOCUMENT.filter)
        if len(paths) == 1:
            self._context.open_file(paths[0])
        elif paths:
            self.take(paths)

    def _ask_for_folder(self) -> None:
        if path := folder_to_open(self, "Open a folder"):
            self._context.open_file(path)
