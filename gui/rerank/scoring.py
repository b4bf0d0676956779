"""The reverse model and the language model, in a process of their own so that Explore stays live."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from beamscope.engine.analysis.reranking import Likelihood
from beamscope.engine.worker.messages import Failed, Reply, Weigh, Weighed
from beamscope.gui.tasks.engine_link import EngineLink

_REMEMBERED = 200  # Requests.


class RerankScoring(QObject):
    """Asks for the first wanted request that has neither an answer nor a failure."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.link = EngineLink(self)
        self.link.replied.connect(self._receive)
        self.answers: dict[Weigh, tuple[Likelihood, ...]] = {}
        self.failures: dict[Weigh, Failed] = {}
        self.running: Weigh | None = None
        self.done: int | None = None  # Texts of the running request. None while its model loads.
        self._wanted: tuple[Weigh, ...] = ()

    def want(self, *requests: Weigh) -> None:
        if requests != self._wanted:
            self._wanted = requests
            self.failures = {each: why for each, why in self.failures.items() if each in requests}
            self._work()

    def retry(self) -> None:
        """A model that did not seem to fit is now loaded anyway."""
        large = {each for each, why in self.failures.items() if why.kind == "too-large"}
        self._wanted = tuple(replace(each, insist=each in large) for each in self._wanted)
        self.failures = {}
        self._work()
        self.changed.emit()

    def rest(self) -> None:
        """End the process, which frees the models. Answers are kept."""
        self.link.end()
        self._wanted, self.running, self.failures = (), None, {}

    def _work(self) -> None:
        request = next((r for r in self._wanted if r not in self.answers and r not in self.failures), None)
        if request != self.running:
            self.running, self.done = request, None
            self.link.send(request) if request else self.link.cancel()

    def _receive(self, reply: Reply) -> None:
        request = self.running
        if request is None:
            return  # An idle process died. The next request starts another.
        if not isinstance(reply, Weighed):
            died = f"Scoring with {request.model.name} stopped unexpectedly, perhaps for lack of memory."
            self.failures[request] = reply if isinstance(reply, Failed) else Failed(died)
        elif len(reply.values) < len(request.texts):
            self.done = len(reply.values)
        else:
            self.answers = dict([*self.answers.items(), (request, reply.values)][-_REMEMBERED:])
        self._work()
        self.changed.emit()
