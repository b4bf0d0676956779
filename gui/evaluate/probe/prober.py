"""Running the probe in chunks, with the selected item's minimal pair in between."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from beamscope.engine.evaluation.gender.cases import Case
from beamscope.engine.evaluation.gender.figures import figures
from beamscope.engine.evaluation.gender.kept import Probe
from beamscope.engine.evaluation.gender.probing import Pair, Probing
from beamscope.engine.quality.score import Score
from beamscope.engine.trace import Trace
from beamscope.engine.worker.messages import Failure, Task
from beamscope.engine.worker.requests import ScoreTranslations, TranslateTexts
from beamscope.gui.tasks.engine_link import EngineLink

CHUNK = 64


@dataclass(kw_only=True)
class ProbeRun(Probing):
    """With the model that translates, and the names that a report gives it and the cases."""

    task: Task  # Without a text.
    system: str
    sentences: str

    def task_for(self, case: Case) -> Task:
        return replace(self.task, text=case.source)


class Prober(QObject):
    changed = Signal()
    failed = Signal(str)
    finished = Signal(object)  # A Probe.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.run: ProbeRun | None = None
        self.running = False
        self.wanted: Pair | None = None
        self.link = EngineLink(self)

    def start(self, run: ProbeRun) -> None:
        """A run that has findings goes on after them."""
        if run is not self.run:
            self.link.cancel()
            self.run, self.wanted = run, None
        self.running = True
        self._next()

    def stop(self) -> None:
        self.running = False
        self.link.cancel()
        self._next()

    def want(self, pair: Pair | None) -> None:
        self.wanted = pair
        self._next()

    def shut_down(self) -> None:
        self.running, self.wanted = False, None
        self.link.shut_down()

    def _next(self) -> None:
        run = self.run
        if run is not None and not self.link.busy:
            self.running &= not run.is_complete
            if self.wanted and self.wanted not in run.pairs:
                self._ask_pair(run, self.wanted)
            elif self.running:
                self._ask_chunk(run)
        self.changed.emit()

    def _ask_chunk(self, run: ProbeRun) -> None:
        def answered(trace: Trace) -> None:
            run.add_translation(trace)
            if run.is_complete:
                self.finished.emit(Probe(run.system, run.sentences, run.signature, figures(run.findings)))

        def done() -> None:
            self.changed.emit()  # A pair that is wanted on seeing these goes before the next chunk.
            self._next()

        self.link.run(TranslateTexts(run.task, run.next_sources(CHUNK)), answered, self._fail, done)

    def _ask_pair(self, run: ProbeRun, pair: Pair) -> None:
        if missing := run.untranslated(pair):

            def translated(trace: Trace) -> None:
                run.judge(missing, trace)

            self.link.run(TranslateTexts(run.task, (missing.source,)), translated, self._fail, self._next)
            return
        scores: list[Score] = []

        def done() -> None:
            run.add_scores(pair, scores)
            self._next()

        self.link.run(ScoreTranslations(run.task, run.to_score(pair)), scores.append, self._fail, done)

    def _fail(self, failure: Failure) -> None:
        self.running, self.wanted = False, None
        self.failed.emit(failure.message)
        self.changed.emit()
