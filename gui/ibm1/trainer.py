"""IBM Model 1 in a process of its own, so that training can be cancelled at any moment."""

from PySide6.QtCore import QObject, Signal

from beamscope.engine.alignment.ibm1 import Iteration
from beamscope.engine.analysis.reranking import Likelihood
from beamscope.engine.worker.messages import (
    AskIbm1,
    Failed,
    Ibm1Answer,
    Ibm1Trained,
    Reply,
    TrainIbm1,
    Weighed,
    WeighIbm1,
)
from beamscope.gui.tasks.engine_link import EngineLink

_DIED = "IBM Model 1 stopped unexpectedly, perhaps for lack of memory. Train again, or use a smaller corpus."


class Trainer(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.link = EngineLink(self)
        self.link.replied.connect(self._receive)
        self.job: TrainIbm1 | None = None
        self.iterations: list[Iteration] = []
        self.trained: Ibm1Trained | None = None
        self.answer: Ibm1Answer | None = None
        self.problem = ""
        self._question: AskIbm1 | None = None
        self._weighing: WeighIbm1 | None = None
        self._weighed: tuple[Likelihood, ...] = ()
        self._owed: list[AskIbm1 | WeighIbm1] = []  # The last is being answered.

    @property
    def is_training(self) -> bool:
        return self.job is not None and self.trained is None

    def start(self, job: TrainIbm1) -> None:
        self.stop()
        self.job = job
        self.link.send(job)
        self.changed.emit()

    def stop(self, problem: str = "") -> None:
        """End the process, and the model with it."""
        self.link.end()
        self.job = self.trained = self.answer = self._question = self._weighing = None
        self.iterations, self._owed, self.problem = [], [], problem
        self.changed.emit()

    def ask(self, question: AskIbm1) -> None:
        if self.trained and question != self._question:
            self._question = question
            self._send(question)

    def weigh(self, request: WeighIbm1) -> tuple[Likelihood, ...]:
        """Empty until the answer has come, which `changed` announces."""
        if self.trained and request != self._weighing:
            self._weighing, self._weighed = request, ()
            self._send(request)
        return self._weighed if request == self._weighing else ()

    def _send(self, request: AskIbm1 | WeighIbm1) -> None:
        """A request supersedes the one before, so one of the other kind is sent again afterwards."""
        self._owed = [*(each for each in self._owed if type(each) is not type(request)), request]
        self.link.send(request)

    def _send_next(self) -> None:
        self._owed.pop()
        if self._owed:
            self.link.send(self._owed[-1])

    def _receive(self, reply: Reply) -> None:
        if isinstance(reply, Iteration):
            self.iterations.append(reply)
        elif isinstance(reply, Ibm1Trained):
            self.trained = reply
        elif isinstance(reply, Ibm1Answer):
            self.answer = reply
            self._send_next()
        elif isinstance(reply, Weighed):
            self._weighed = reply.values
            self._send_next()
        else:
            self.stop(reply.message if isinstance(reply, Failed) else _DIED)
            return
        self.changed.emit()
