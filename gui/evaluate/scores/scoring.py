"""Keeps a sheet's scores and corpus results up to date, in a process of its own."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from beamscope.engine.evaluation.corpus import Bootstrap, CorpusScores, ScoringBatch
from beamscope.engine.evaluation.results import MetricChoices, Results
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.worker.messages import Failure, R, Request
from beamscope.engine.worker.requests import ScoreCorpus, ScoreSegments, SegmentScores
from beamscope.gui.tasks.engine_link import EngineLink

_CALM_MS = 1500  # While outputs keep coming, a corpus result would be stale before it was ready.
_IDLE_MS = 30_000
_DIED = "Scoring stopped unexpectedly, perhaps for lack of memory."


class CorpusScoring(QObject):
    """Has the steps of `CorpusScores` computed, one request at a time."""

    changed = Signal()
    saved = Signal()  # Scores of outputs.
    failed = Signal(str)
    _step: ScoringBatch | Bootstrap | None  # The one being computed.
    problems: dict[str, str]  # By metric.
    _too_large: set[str]  # Models that were refused for lack of memory.

    def __init__(self, parent: QObject, is_ready: Callable[[str], bool]) -> None:
        """`is_ready` says whether a metric's models are installed."""
        super().__init__(parent)
        self.link, self._is_ready = EngineLink(self, _DIED), is_ready
        self._calm = QTimer(self, singleShot=True, interval=_CALM_MS)
        self._idle = QTimer(self, singleShot=True, interval=_IDLE_MS)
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
        self.link.insisted |= self._too_large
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
                self._start(scores, self._step)
            else:
                self._idle.start()
        self.changed.emit()

    def _open(self, sheet: Sheet | None) -> None:
        self._scores = CorpusScores(sheet) if sheet else None
        self._step = None
        self.problems = {}
        self._too_large, self.link.insisted = set(), set()

    def _start(self, scores: CorpusScores, step: ScoringBatch | Bootstrap) -> None:
        if isinstance(step, Bootstrap):
            request = ScoreCorpus(scores.settings, step.metric, step.tallies, step.references)
            self._run(request, step.metric, partial(scores.add_column, step))
            return

        def save(found: SegmentScores) -> None:
            if scores.add_scores(step, found.statistics, found.scores):
                self.saved.emit()

        self._run(ScoreSegments(scores.settings, step.metric, step.segments), step.metric, save)

    def _run(self, request: Request[R], metric: str, save: Callable[[R], object]) -> None:
        def receive(result: R) -> None:
            if self._scores and self._scores.references_changed:
                self.refresh()  # The result is for the earlier references.
            else:
                save(result)

        self.link.run(request, receive, partial(self._fail, metric), self._go_on)

    def _abandon(self) -> None:
        self._step = None
        self.link.cancel()

    def _go_on(self) -> None:
        self._step = None
        self.work()

    def _fail(self, metric: str, failure: Failure) -> None:
        self._step, self.problems[metric] = None, failure.message
        if failure.kind == "too-large":
            self._too_large.add(failure.model)
        self.failed.emit(failure.message)
        self.work()
