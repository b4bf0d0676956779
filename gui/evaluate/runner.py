"""Has the engine process work through a test set, one batch at a time."""

from PySide6.QtCore import QObject, Signal

from beamscope.engine.evaluation import running
from beamscope.engine.evaluation.records import Output, Rejudged, Run
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.worker.messages import Failure, ModelChoice, Task
from beamscope.engine.worker.requests import AssessSegments
from beamscope.gui.models.library import short_name
from beamscope.gui.tasks.engine_link import EngineLink
from beamscope.gui.tasks.gathering import Gathering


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
        self.link = EngineLink(self)
        self._asked: running.RunBatch | None = None
        self._arrived = Gathering[Output | Rejudged](self, self._save, self._fail)
        self.link.loading.connect(lambda name: self._say(f"Loading {short_name(name)}"))

    @property
    def progress(self) -> tuple[int, int]:
        """Outputs saved and wanted, over all systems that have a model."""
        return running.progress(self.sheet) if self.sheet else (0, 0)

    @property
    def outdated(self) -> int:
        return running.outdated_count(self.sheet) if self.sheet else 0

    def task_of(self, run: Run, text: str = "") -> Task:
        assert self.sheet is not None
        model, pair = (
            ModelChoice(run.model, run.device, run.precision),
            (self.sheet.source_language, self.sheet.target_language),
        )
        return Task(model, text, *pair, run.decoding, template=run.template)

    def start(self) -> None:
        if not self.link.busy:
            self.started.emit()
            self._next()

    def rejudge(self) -> None:
        """After references or outputs were added. A run that was stopped stays so."""
        done, total = self.progress
        if self.outdated and done == total:
            self.start()

    def stop(self) -> None:
        """The model is freed."""
        self.link.end()
        self._arrived.flush()
        self._say("")

    def _next(self) -> None:
        if self.sheet is None or not self._arrived.flush():
            return
        if asked := running.next_batch(self.sheet):
            self._asked = asked
            request = AssessSegments(self.task_of(asked.run), asked.items)
            self.link.run(request, self._arrive, self._fail, self._next)
            self._say(asked.activity)
        else:
            self.stop()
            self.finished.emit()

    def _arrive(self, answer: Output | Rejudged | str) -> None:
        assert self.sheet is not None
        assert self._asked is not None
        self.activity = self._asked.activity  # The model has loaded.
        if isinstance(answer, str):
            self.sheet.project.set_signature(self._asked.system, answer)
        else:
            self._arrived.add(answer)

    def _save(self, arrived: list[Output | Rejudged]) -> None:
        if self.sheet and self._asked:
            running.save_results(self.sheet, self._asked, arrived)
            self.saved.emit()

    def _fail(self, failure: Failure) -> None:
        self.stop()
        self.failed.emit(failure.message)

    def _say(self, activity: str) -> None:
        self.activity = activity
        self.changed.emit()
