"""Running models over a test set. What a system lacks is what is left to do, so any run can be resumed."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from beamscope.engine.evaluation.records import Item, Output, Run
from beamscope.engine.evaluation.sheet import Outputs, Sheet
from beamscope.engine.worker.messages import ModelChoice, Task
from beamscope.engine.worker.questions import Assess
from beamscope.gui.batch_link import BatchLink
from beamscope.gui.gathering import Gathering
from beamscope.gui.models.library import short_name

_CHUNK = 32  # Segments of like length: one batch at width 4.


class Runner(QObject):
    changed = Signal()
    started = Signal()
    saved = Signal()
    finished = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.sheet: Sheet | None = None
        self.activity = ""
        self.batch = BatchLink(self)
        self._system, self._doing = 0, ""
        self._arrived = Gathering[Output](self, self._save, self._fail)
        self.batch.failed.connect(self._fail)
        self.batch.loading.connect(lambda name: self._say(f"Loading {short_name(name)}"))

    @property
    def progress(self) -> tuple[int, int]:
        """Outputs saved and wanted, over all systems that have a model."""
        systems = [each for each in self.sheet.systems.values() if each.run] if self.sheet else []
        total = sum(len(each.present) if each.system.run else int(each.present.sum()) for each in systems)
        return total - sum(len(self._lacking(each)) for each in systems), total

    def task_of(self, run: Run, text: str = "") -> Task:
        assert self.sheet is not None
        model, pair = (
            ModelChoice(run.model, run.device, run.precision),
            (self.sheet.source_language, self.sheet.target_language),
        )
        return Task(model, text, *pair, run.decoding, template=run.template)

    def check(self, system: int, run: Run) -> None:
        """Give risks and flags to outputs from a file, in place of any earlier model's."""
        assert self.sheet is not None
        self.stop()
        self.sheet.set_checker(system, run)
        self.start()

    def start(self) -> None:
        if not self.batch.busy:
            self.started.emit()
            self._next()

    def stop(self) -> None:
        """The model is freed."""
        self.batch.release()
        self._arrived.flush()
        self._say("")

    def _lacking(self, outputs: Outputs) -> list[int]:
        if outputs.system.run:
            return list(np.flatnonzero(~outputs.present).tolist())
        unjudged = np.flatnonzero(outputs.present & np.isnan(outputs.numbers["risk"])).tolist()
        return [segment for segment in unjudged if segment not in outputs.flags]  # Or the model refused it.

    def _next(self) -> None:
        sheet = self.sheet
        if sheet is None or not self._arrived.flush():
            return
        for outputs in sheet.systems.values():
            if outputs.run and (lacking := self._lacking(outputs)):
                near = np.array(lacking[: 16 * _CHUNK])  # So that the table fills from the top.
                items = tuple(
                    Item(s, sheet.sources[s], next(iter(sheet.references_of(s)), ""), outputs.texts[s])
                    for s in near[np.argsort(sheet.lengths[near], kind="stable")[:_CHUNK]].tolist()
                )
                self._system = outputs.system.id
                self.batch.ask(self.task_of(outputs.run), Assess(items), self._arrive, self._next)
                self._doing = f"{'Running' if outputs.system.run else 'Checking'} {outputs.system.name}"
                self._say(self._doing)
                return
        self.stop()
        self.finished.emit()

    def _arrive(self, answer: Output | str) -> None:
        assert self.sheet is not None
        self.activity = self._doing  # The model has loaded.
        if isinstance(answer, str):
            self.sheet.project.set_signature(self._system, answer)
            return
        self._arrived.add(answer)

    def _save(self, arrived: list[Output]) -> None:
        if self.sheet:
            self.sheet.save_outputs(self._system, arrived)
            self.saved.emit()

    def _fail(self, message: str) -> None:
        self.stop()
        self.failed.emit(message)

    def _say(self, activity: str) -> None:
        self.activity = activity
        self.changed.emit()
