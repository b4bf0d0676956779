"""The commands that add a system by running a model, and that check, rename or remove one."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QObject, Signal, SignalInstance
from PySide6.QtWidgets import QInputDialog, QWidget

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.records import Run
from beamscope.engine.evaluation.sheet import Outputs, Sheet
from beamscope.gui.context import Context
from beamscope.gui.evaluate.run_dialog import RunDialog
from beamscope.gui.evaluate.runner import Runner
from beamscope.gui.evaluate.segments_page import SegmentsPage
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.asking import confirmed


class Systems(QObject):
    changed = Signal()  # The sheet has been reloaded.
    complained = Signal(str)  # Empty when another command begins.

    def __init__(self, parent: QWidget, context: Context, runner: Runner, segments: SegmentsPage) -> None:
        super().__init__(parent)
        self._parent, self._context, self._runner, self._segments = parent, context, runner, segments
        self.run = Action(self, "&Run a model…", partial(self._guarded, self._ask_to_run), keys="Ctrl+R")
        self.check, self.rename, self.remove = (
            Action(self, text, partial(self._with_system, act))
            for text, act in (
                ("&Check this system with a model…", self._ask_to_check),
                ("Rename &this system…", self._rename),
                ("Re&move this system…", self._remove),
            )
        )

    def refresh(self) -> None:
        """Enable what applies to the chosen system. One that was run has its own model's risks and flags."""
        chosen = self._chosen()
        self.check.setEnabled(chosen is not None and chosen.system.run is None)
        for action in (self.rename, self.remove):
            action.setEnabled(chosen is not None)

    def _chosen(self) -> Outputs | None:
        """The one above the table, or else the selected row's, or else the last."""
        systems = self._runner.sheet.systems if self._runner.sheet else {}
        key = self._segments.filters.query.system or (self._segments.table.current or (None,))[0]
        return systems.get(key or max(systems, default=0))

    def _guarded(self, act: Callable[..., object], *arguments: object) -> None:
        self.complained.emit("")
        try:
            if self._runner.sheet:
                act(self._runner.sheet, *arguments)
        except BeamscopeError as error:
            self.complained.emit(str(error))

    def _with_system(self, act: Callable[[Sheet, Outputs], None]) -> None:
        if chosen := self._chosen():
            self._guarded(act, chosen)

    def _ask_to_run(self, sheet: Sheet) -> None:
        self._ask(sheet, "").connect(partial(self._guarded, self._start))

    def _ask_to_check(self, sheet: Sheet, outputs: Outputs) -> None:
        system = outputs.system
        self._ask(sheet, system.name).connect(lambda _, run: self._guarded(self.check_with, system.id, run))

    def check_with(self, sheet: Sheet, system: int, run: Run) -> None:
        """Give risks and flags to outputs from a file, in place of any earlier model's."""
        self._runner.stop()
        self._save(partial(sheet.set_checker, system, run))
        self._runner.start()

    def _ask(self, sheet: Sheet, checked: str) -> SignalInstance:
        session = self._context.session

        def defaults(model: str) -> Mapping[str, float]:
            return next((info.defaults for choice, info in session.infos.items() if choice.name == model), {})

        self.dialog = RunDialog(
            sheet, session.setup, session.library, defaults, self._parent, checked=checked
        )
        self.dialog.model.more_wanted.connect(lambda: self._context.manage_models(None))
        self.dialog.finished.connect(self.dialog.deleteLater)
        self.dialog.open()
        return self.dialog.chosen

    def _start(self, sheet: Sheet, name: str, run: Run) -> None:
        sheet.project.add_run(name, run)
        self._reload(sheet)
        self._runner.start()

    def _rename(self, sheet: Sheet, outputs: Outputs) -> None:
        system = outputs.system
        name, is_given = QInputDialog.getText(self._parent, "Rename the system", "Name", text=system.name)
        if is_given and name.strip() != system.name:
            sheet.project.rename(system.id, name.strip())
            self._reload(sheet)

    def _remove(self, sheet: Sheet, outputs: Outputs) -> None:
        counts = f"{outputs.present.sum():,} outputs, {len(outputs.labels):,} of them labelled"
        if confirmed(self._parent, f"Remove “{outputs.system.name}”, with its {counts}?", "Remove"):
            self._runner.stop()
            self._segments.set_sheet(None)
            try:
                self._save(partial(sheet.project.remove, outputs.system.id))
            finally:
                self._reload(sheet)

    def _reload(self, sheet: Sheet) -> None:
        self._save(sheet.reload)
        self.changed.emit()

    def _save(self, work: Callable[[], None]) -> None:
        wait_for(self._parent, "Updating the test set…", work, can_cancel=False)
