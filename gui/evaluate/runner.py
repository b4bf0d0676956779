"""Running models over a test set. What a system lacks is what is left to do, so any run can be resumed."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from beamscope.engine.evaluation.records import Item, Output, Rejudged, Run
from beamscope.engine.evaluation.sheet import Outputs, Sheet
from beamscope.engine.worker.messages import ModelChoice, Task
from beamscope.engine.worker.questions import Assess
from beamscope.gui.models.library import short_name
from beamscope.gui.tasks.batch_link import BatchLink
from beamscope.gui.tasks.gathering import Gathering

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
        self._asked: dict[int, Item] = {}  # By segment.
        self._arrived = Gathering[Output | Rejudged](self, self._save, self._fail)
        self.batch.failed.connect(self._fail)
        self.batch.loading.connect(lambda name: self._say(f"Loading {short_name(name)}"))

    @property
    def progress(self) -> tuple[int, int]:
        """Outputs saved and wanted, over all systems that have a model."""
        systems = [each for each in self.sheet.systems.values() if each.run] if self.sheet else []
        total = sum(len(each.present) if each.system.run else int(each.present.sum()) for each in systems)
        return total - sum(len(self._lacking(each)) for each in systems), total

    @property
    def outdated(self) -> int:
        """How many outputs have yet to be set against a translation that became known after them."""
        return sum(int(each.outdated.sum()) for each in self.sheet.systems.values()) if self.sheet else 0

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

    def rejudge(self) -> None:
        """After references or outputs were added. A run that was stopped stays so."""
        done, total = self.progress
        if self.outdated and done == total:
            self.start()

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
        systems = [each for each in sheet.systems.values() if each.run]
        for outputs in systems:
            if lacking := self._lacking(outputs):
                self._ask(sheet, outputs, lacking, "Running" if outputs.system.run else "Checking")
                return
        for outputs in systems:  # Last, since each new output may call for it again.
            if outdated := np.flatnonzero(outputs.outdated).tolist():
                self._ask(sheet, outputs, outdated, "Judging")
                return
        self.stop()
        self.finished.emit()

    def _ask(self, sheet: Sheet, outputs: Outputs, segments: list[int], verb: str) -> None:
        assert outputs.run is not None
        near = np.array(segments[: 16 * _CHUNK])  # So that the table fills from the top.
        chunk = near[np.argsort(sheet.lengths[near], kind="stable")[:_CHUNK]].tolist()
        self._system = outputs.system.id
        self._asked = {segment: sheet.item(self._system, segment) for segment in chunk}
        question = Assess(tuple(self._asked.values()))
        self.batch.ask(self.task_of(outputs.run), question, self._arrive, self._next)
        self._doing = f"{verb} {outputs.system.name}"
        self._say(self._doing)

    def _arrive(self, answer: Output | Rejudged | str) -> None:
        assert self.sheet is not None
        self.activity = self._doing  # The model has loaded.
        if isinstance(answer, str):
            self.sheet.project.set_signature(self._system, answer)
            return
        self._arrived.add(answer)

    def _save(self, arrived: list[Output | Rejudged]) -> None:
        if (sheet := self.sheet) is None:
            return
        sheet.save_outputs(self._system, [each for each in arrived if isinstance(each, Output)])
        sheet.save_verdicts(self._system, [each for each in arrived if isinstance(each, Rejudged)])
        # A file may have been added while the model worked.
        pairs = ((self._asked[each.segment], sheet.item(self._system, each.segment)) for each in arrived)
        late = [
            now.segment
            for then, now in pairs
            if (then.references, then.others) != (now.references, now.others)
        ]
        sheet.outdate_verdicts(self._system, late)
        self.saved.emit()

    def _fail(self, message: str) -> None:
        self.stop()
        self.failed.emit(message)

    def _say(self, activity: str) -> None:
        self.activity = activity
        self.changed.emit()
