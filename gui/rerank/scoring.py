"""The reverse model and the language model, in a process of their own so that Explore stays live."""

from functools import partial
from typing import TypeAlias

from PySide6.QtCore import QObject, Signal

from beamscope.engine.analysis.reranking import Likelihood
from beamscope.engine.worker.messages import Failure, Progress
from beamscope.engine.worker.requests import ScoreChannel, ScoreFluency
from beamscope.gui.tasks.engine_link import EngineLink

RerankRequest: TypeAlias = ScoreChannel | ScoreFluency

_REMEMBERED = 200  # Requests.
_DIED = "Scoring with {model} stopped unexpectedly, perhaps for lack of memory."


class RerankScoring(QObject):
    """Asks for the first wanted request that has neither an answer nor a failure."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.link = EngineLink(self, _DIED)
        self.answers: dict[RerankRequest, tuple[Likelihood, ...]] = {}
        self.failures: dict[RerankRequest, Failure] = {}
        self.running: RerankRequest | None = None
        self.done: int | None = None  # Texts of the running request. None while its model loads.
        self._wanted: tuple[RerankRequest, ...] = ()

    def want(self, *requests: RerankRequest) -> None:
        if requests != self._wanted:
            self._wanted = requests
            self.link.keep = frozenset(each.model for each in requests)
            self.failures = {each: why for each, why in self.failures.items() if each in requests}
            self._work()

    def retry(self) -> None:
        """A model that did not seem to fit is now loaded anyway."""
        self.link.insisted |= {each.model for each in self.failures.values() if each.kind == "too-large"}
        self.failures = {}
        self._work()
        self.changed.emit()

    def rest(self) -> None:
        """End the process, which frees the models. Answers are kept."""
        self.link.end()
        self.link.insisted.clear()
        self._wanted, self.running, self.failures = (), None, {}

    def _work(self) -> None:
        request = next((r for r in self._wanted if r not in self.answers and r not in self.failures), None)
        if request != self.running:
            self.running, self.done = request, None
            if request is None:
                self.link.cancel()
            else:
                record, fail = partial(self._record, request), partial(self._fail, request)
                self.link.run(request, record, fail, on_progress=self._advance)

    def _advance(self, progress: Progress) -> None:
        self.done = progress.done
        self.changed.emit()

    def _record(self, request: RerankRequest, values: tuple[Likelihood, ...]) -> None:
        self.answers = dict([*self.answers.items(), (request, values)][-_REMEMBERED:])
        self._work()
        self.changed.emit()

    def _fail(self, request: RerankRequest, failure: Failure) -> None:
        self.failures[request] = failure
        self._work()
        self.changed.emit()
