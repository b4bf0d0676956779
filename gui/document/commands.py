"""The commands for the segment in hand, in the menu bar and under the right mouse button."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence

from beamscope.gui.document.aids import AidsPanel
from beamscope.gui.document.assistance import Assistance
from beamscope.gui.document.editing import Editing
from beamscope.gui.document.forms import CommentForm
from beamscope.gui.document.resources import Resources
from beamscope.gui.widgets.actions import Action


class Commands(QObject):
    def __init__(
        self,
        editing: Editing,
        assistance: Assistance,
        aids: AidsPanel,
        resources: Resources,
        inspect: Callable[[], object],
        explain: Callable[[], object],
    ) -> None:
        super().__init__(editing)
        self._editing, table, keys = editing, editing.table, QKeySequence.StandardKey
        action, history = partial(Action, self), editing.move_in_history
        self.confirm = action("&Confirm and go on", editing.confirm, keys="Ctrl+Return", picture="confirm")
        self.confirm.setShortcuts([self.confirm.shortcut(), QKeySequence("Ctrl+Enter")])  # The keypad's.
        self.undo = action("&Undo", partial(history, -1), keys=keys.Undo, picture="undo")
        self.redo = action("&Redo", partial(history, 1), keys=keys.Redo, picture="redo")
        moves = [
            action("Pre&vious segment", partial(editing.move_by, -1), keys="Alt+Up"),
            action("&Next segment", partial(editing.move_by, 1), keys="Alt+Down"),
        ]
        self.selecting = [
            action("Select the &previous segment too", partial(editing.select_by, -1), keys="Alt+Shift+Up"),
            action("Select the &next segment too", partial(editing.select_by, 1), keys="Alt+Shift+Down"),
            action(
                "Select &all that are listed", lambda: table.select(table.segments.keys), keys="Ctrl+Shift+L"
            ),
            action("Select n&one", partial(table.select, ())),
        ]
        self.comment = action("C&omment…", self._ask_for_comment, keys="Ctrl+Shift+T")
        self.term = action("Add the selection as a te&rm…", resources.ask_for_term, keys="Ctrl+G")
        table.target.commands = [
            action("&Alternatives for this word", assistance.suggest, keys="Ctrl+Space"),
            action("&Why this word?", explain, keys="F4"),
            action("Comp&lete from the caret", assistance.complete, keys="Ctrl+J"),
            action("Insert the next &tag", editing.insert_tag, keys="Ctrl+T"),
            action("Cop&y the source", lambda: editing.set_target(table.source.tagged), keys="Ctrl+Shift+C"),
            action("Use the &best match", partial(self._use_best, aids), keys="Ctrl+H"),
            action("Dismiss t&he first flag", lambda: editing.dismiss(), keys="Ctrl+Shift+D"),
        ]
        table.source.commands = [
            action("&Merge with the next", editing.merge, keys="Ctrl+Shift+M"),
            action("&Split at the source's caret", editing.split, keys="Ctrl+Shift+S"),
            action("Open in E&xplore", inspect, keys="Ctrl+I"),
        ]
        self.items = [self.confirm, *moves, None, *table.target.commands, None, *table.source.commands]
        self.items += [None, self.term, self.comment]  # These are the Segment menu's.
        for cell in (table.source, table.target):
            cell.commands = [*cell.commands, self.term, self.comment]
        for signal in (editing.changed, table.target.textChanged):
            signal.connect(self._enable)

    def _use_best(self, aids: AidsPanel) -> None:
        if not aids.use_best():
            self._editing.say("This segment has no match.")

    def _ask_for_comment(self) -> None:
        editing = self._editing
        if row := editing.row:
            self.form = form = CommentForm(editing.table, row.comment)
            form.accepted.connect(
                lambda: editing.run(lambda bench: bench.comment(bench.row(row.key), form.text.toPlainText()))
            )
            form.open()

    def _enable(self) -> None:
        editing, bench = self._editing, self._editing.bench
        for action in filter(None, [*self.items, *self.selecting]):
            action.setEnabled(editing.row is not None)
        self.undo.setEnabled(bool(bench and (bench.earlier or editing.table.target.is_edited)))
        self.redo.setEnabled(bool(bench and bench.later))
