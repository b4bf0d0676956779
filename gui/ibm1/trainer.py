"""IBM Model 1 in a process of its own, so that training can be cancelled at any moment."""

from PySide6.QtCore import QObject, Signal

from beamscope.engine.alignment.ibm1 import Iteration
from beamscope.engine.analysis.reranking import Likelihood
from beamscope.engine.worker.messages import Failure
from beamscope.engine.worker.requests import Ibm1Answer, Ibm1Trained, QueryIbm1, ScoreWithIbm1, TrainIbm1
from beamscope.gui.tasks.engine_link import EngineLink

_DIED = "IBM Model 1 stopped unexpectedly, perhaps for lack of memory. Train again, or use a smaller corpus."


class Trainer(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.link = EngineLink(self, _DIED)
        self.link.died_idle.connect(self._fail)
        self.job: TrainIbm1 | None = None
        self.iterations: list[Iteration] = []
        self.trained: Ibm1Trained | None = None
        self.answer: Ibm1Answer | None = None
        self.problem = ""
        self._question: QueryIbm1 | None = None
        self._scoring: ScoreWithIbm1 | None = None
        self._scores: tuple[Likelihood, ...] = ()
        self._waiting: list[QueryIbm1 | ScoreWithIbm1] = []  # One of each kind at most. The last is running.

    @property
    def is_training(self) -> bool:
        return self.job is not None and self.trained is None

    def start(self, job: TrainIbm1) -> None:
        self.stop()
        self.job = job
        self.link.run(job, self._record_training, self._fail)
        self.changed.emit()

    def stop(self, problem: str = "") -> None:
        """End the process, and the model with it."""
        self.link.end()
        self.job = self.trained = self.answer = self._question = self._scoring = None
        self.iterations, self._waiting, self.problem = [], [], problem
        self.changed.emit()

    def ask(self, question: QueryIbm1) -> None:
        if self.trained and question != self._question:
            self._question = question
            self._send(question)

    def score(self, request: ScoreWithIbm1) -> tuple[Likelihood, ...]:
        """Empty until the answer has come, which `changed` announces."""
        if self.trained and request != self._scoring:
            self._scoring, self._scores = request, ()
            self._send(request)
        return self._scores if request == self._scoring else ()

    def _send(self, request: QueryIbm1 | ScoreWithIbm1) -> None:
        """A request supersedes the one before, so one of the other kind is sent again afterwards."""
        self._waiting = [*(each for each in self._waiting if type(each) is not type(request)), request]
        self._run_last()

    def _run_last(self) -> None:
        request = self._waiting[-1]
        if isinstance(request, QueryIbm1):
            self.link.run(request, self._record_answer, self._fail)
        else:
            self.link.run(request, self._record_scores, self._fail)

    def _record_training(self, result: Iteration | Ibm1Trained) -> None:
        if isinstance(result, Iteration):
            self.iterations.append(result)
        else:
            self.trained = result
        self.changed.emit()

    def _record_answer(self, answer: Ibm1Answer) -> None:
        self.answer = answer
        self._go_on()

    def _record_scores(self, scores: tuple[Likelihood, ...]) -> None:
        self._scores = scores
        self._go_on()

    def _go_on(self) -> None:
        self._waiting.pop()
        if self._waiting:
            self._run_last()
        self.changed.emit()

    def _fail(self, failure: Failure) -> None:
        self.stop(failure.message)
