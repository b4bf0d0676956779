"""Running the probe in chunks, with the selected item's minimal pair in between."""

from dataclasses import dataclass, field, replace

from PySide6.QtCore import QObject, Signal

from beamscope.engine.analysis.settings import signature_line
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.gender.cases import Case
from beamscope.engine.evaluation.gender.figures import figures
from beamscope.engine.evaluation.gender.findings import NO_LINKS, Finding, judge_trace
from beamscope.engine.evaluation.gender.kept import Probe
from beamscope.engine.evaluation.gender.pairs import Contrast, contrasts, crossed
from beamscope.engine.quality.score import Score
from beamscope.engine.trace import Trace
from beamscope.engine.worker.messages import Task
from beamscope.engine.worker.questions import Judge, Many
from beamscope.gui.tasks.batch_link import BatchLink

CHUNK = 64
Pair = tuple[Case, Case]


@dataclass
class ProbeRun:
    task: Task  # Without a text.
    cases: list[Case]
    system: str  # Its name, and that of the cases.
    sentences: str
    findings: list[Finding] = field(default_factory=list)  # Of the first cases.
    signature: str = ""
    known: dict[Case, Finding] = field(default_factory=dict)  # Also those made only for a pair.
    pairs: dict[Pair, list[Contrast]] = field(default_factory=dict)

    @property
    def is_complete(self) -> bool:
        return len(self.findings) == len(self.cases)

    def task_for(self, case: Case) -> Task:
        return replace(self.task, text=case.source)

    def judge(self, case: Case, trace: Trace) -> Finding:
        calibration = trace.started.calibration
        if calibration is not None and not calibration.is_usable:
            raise BeamscopeError(NO_LINKS.format(self.task.model.name))
        self.signature = self.signature or signature_line(trace)
        self.known[case] = judge_trace(case, trace, self.task.target)
        return self.known[case]


class Prober(QObject):
    changed = Signal()
    failed = Signal(str)
    finished = Signal(object)  # A Probe.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.run: ProbeRun | None = None
        self.running = False
        self.wanted: Pair | None = None
        self.batch = BatchLink(self)
        self.batch.failed.connect(self._fail)

    def start(self, run: ProbeRun) -> None:
        """A run that has findings goes on after them."""
        if run is not self.run:
            self.batch.cancel()
            self.run, self.wanted = run, None
        self.running = True
        self._next()

    def stop(self) -> None:
        self.running = False
        self.batch.cancel()
        self._next()

    def want(self, pair: Pair | None) -> None:
        self.wanted = pair
        self._next()

    def shut_down(self) -> None:
        self.running, self.wanted = False, None
        self.batch.release()
        self.batch.link.shut_down()

    def _next(self) -> None:
        run = self.run
        if run is not None and not self.batch.busy:
            self.running &= not run.is_complete
            if self.wanted and self.wanted not in run.pairs:
                self._ask_pair(run, self.wanted)
            elif self.running:
                self._ask_chunk(run)
        self.changed.emit()

    def _ask_chunk(self, run: ProbeRun) -> None:
        def answered(trace: Trace) -> None:
            run.findings.append(run.judge(run.cases[len(run.findings)], trace))
            if run.is_complete:
                self.finished.emit(Probe(run.system, run.sentences, run.signature, figures(run.findings)))

        def done() -> None:
            self.changed.emit()  # A pair that is wanted on seeing these goes before the next chunk.
            self._next()

        chunk = run.cases[len(run.findings) :][:CHUNK]
        self.batch.ask(run.task, Many(tuple(case.source for case in chunk)), answered, done)

    def _ask_pair(self, run: ProbeRun, pair: Pair) -> None:
        if missing := next((case for case in pair if case not in run.known), None):

            def translated(trace: Trace) -> None:
                run.judge(missing, trace)

            self.batch.ask(run.task, Many((missing.source,)), translated, self._next)
            return
        findings = list({run.known[case].translation: run.known[case] for case in pair}.values())
        scores: list[Score] = []

        def done() -> None:
            run.pairs[pair] = contrasts(findings, scores)
            self._next()

        self.batch.ask(run.task, Judge(tuple(crossed(pair, findings))), scores.append, done)

    def _fail(self, message: str) -> None:
        self.running, self.wanted = False, None
        self.failed.emit(message)
        self.changed.emit()
