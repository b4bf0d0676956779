"""Keeps a sheet's scores and corpus results up to date, in a process of its own."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.corpus import Bootstrap, CorpusScores, ScoringBatch
from beamscope.engine.evaluation.measures import MetricColumn
from beamscope.engine.evaluation.results import MetricChoices, Results
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.worker.messages import Died, Failed, Measure, Measured, Reply, Summarise
from beamscope.gui.tasks.engine_link import EngineLink

_CALM_MS = 1500  # While outputs keep coming, a corpus result would be stale before it was ready.
_IDLE_MS = 30_000


class CorpusScoring(QObject):
    """Has the steps of `CorpusScores` computed, one request at a time."""

    changed = Signal()
    saved = Signal()  # Scores of outputs.
    failed = Signal(str)
    _step: ScoringBatch | Bootstrap | None  # The one being computed.
    problems: dict[str, str]  # By metric.
    _too_large: set[tuple[str, str]]  # Metrics whose models were refused, each with `MetricChoices.option`.
    _insisted: set[tuple[str, str]]  # Those whose models are to be loaded anyway.

    def __init__(self, parent: QObject, is_ready: Callable[[str], bool]) -> None:
        """`is_ready` says whether a metric's models are installed."""
        super().__init__(parent)
        self.link, self._is_ready = EngineLink(self), is_ready
        self._calm = QTimer(self, singleShot=True, interval=_CALM_MS)
        self._idle = QTimer(self, singleShot=True, interval=_IDLE_MS)
        self.link.replied.connect(self._receive)
        self._calm.timeout.connect(self.work)
        self._idle.timeout.connect(self.link.end)
        self._open(None)

    @property
    def sheet(self) -> Sheet | None:
        return self._scores.sheet if self._scores else None

    @property
    def choices(self) -> MetricChoices:
        return self._scores.choices if self._scores else MetricChoices()

    @property
    def results(self) -> Results:
        return self._scores.results if self._scores else Results()

    @property
    def progress(self) -> tuple[str, int, int]:
        """The metric in hand, its outputs done, and in all. Both are 0 for the bootstrap."""
        if isinstance(self._step, ScoringBatch):
            return self._step.metric, self._step.done, self._step.total
        return self._step.metric if self._step else "", 0, 0

    @property
    def busy(self) -> bool:
        return self._step is not None or self._calm.isActive()

    @property
    def retry_label(self) -> str:
        """For the button that calls `try_again`."""
        return "Load it anyway" if self._too_large else "Try again"

    def set_sheet(self, sheet: Sheet | None) -> None:
        self.link.end()
        self._calm.stop()
        self._open(sheet)
        self.work()

    def refresh(self) -> None:
        if self._scores and self._scores.references_changed:
            self._abandon()
            self._scores.restart()
        self._calm.start()
        self.work()

    def choose(self, choices: MetricChoices) -> None:
        if self._scores is None:
            return
        if self._scores.choose(choices):
            self._abandon()
            self.saved.emit()
        self.retry()

    def try_again(self) -> None:
        """A model that did not seem to fit is now loaded anyway."""
        self._insisted |= self._too_large
        self.retry()

    def retry(self) -> None:
        self.problems, self._too_large = {}, set()
        self.work()

    def work(self) -> None:
        if (scores := self._scores) and self._step is None:
            self._step = scores.next_step(
                lambda metric: metric not in self.problems and self._is_ready(metric),
                bootstrap=not self._calm.isActive(),
            )
            if self._step:
                self._idle.stop()
                self.link.send(self._request(scores, self._step))
            else:
                self._idle.start()
        self.changed.emit()

    def _open(self, sheet: Sheet | None) -> None:
        self._scores = CorpusScores(sheet) if sheet else None
        self._step = None
        self.problems = {}
        self._too_large, self._insisted = set(), set()

    def _request(self, scores: CorpusScores, step: ScoringBatch | Bootstrap) -> Measure | Summarise:
        if isinstance(step, Bootstrap):
            return Summarise(scores.settings, step.metric, step.tallies, step.references)
        insist = (step.metric, self.choices.option(step.metric)) in self._insisted
        return Measure(scores.settings, step.metric, step.segments, insist)

    def _abandon(self) -> None:
        self._step = None
        self.link.cancel()

    def _receive(self, reply: Reply) -> None:
        if self._scores and self._scores.references_changed:
            self.refresh()  # The reply is for the earlier references.
            return
        step, self._step = self._step, None
        if self._scores and step:
            try:
                self._take(self._scores, step, reply)
            except BeamscopeError as error:
                self.problems[step.metric] = str(error)
                self.failed.emit(str(error))
        self.work()

    def _take(self, scores: CorpusScores, step: ScoringBatch | Bootstrap, reply: Reply) -> None:
        if isinstance(reply, Failed):
            if reply.kind == "too-large":
                self._too_large.add((step.metric, self.choices.option(step.metric)))
            raise BeamscopeError(reply.message)
        if isinstance(reply, Died):
            raise BeamscopeError("Scoring stopped unexpectedly, perhaps for lack of memory.")
        if isinstance(step, Bootstrap):
            assert isinstance(reply, MetricColumn)
            scores.add_column(step, reply)
        elif isinstance(reply, Measured) and scores.add_scores(step, reply.statistics, reply.scores):
            self.saved.emit()
