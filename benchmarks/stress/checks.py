"""What must hold after any move."""

import logging
import sys
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache

import numpy as np

from beamscope.engine.decoding import Decoding
from beamscope.engine.document.similar import LOWEST_SIMILARITY, similarity
from beamscope.engine.evaluation.project import Project
from beamscope.engine.findings import Attribution, Finding, Lens
from beamscope.engine.registry.routing import Leg
from beamscope.engine.tracefile import Role
from beamscope.engine.worker.messages import ModelChoice, Task
from beamscope.gui.inspection.pane import TYPING_PAUSE_MS
from beamscope.gui.session.route import task_for
from benchmarks.stress.scene import SENTENCES, TINY_MODEL, Fault, Scene


@contextmanager
def faults_caught() -> Iterator[list[str]]:
    """Tracebacks, from the window's slots and from its engines."""
    caught: list[str] = []

    class Catcher(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if "Traceback" in record.getMessage():
                caught.append(record.getMessage())

    log, catcher, earlier = logging.getLogger("beamscope"), Catcher(), sys.excepthook
    log.addHandler(catcher)
    sys.excepthook = lambda _kind, error, _trace: caught.append("".join(traceback.format_exception(error)))
    try:
        yield caught
    finally:
        sys.excepthook = earlier
        log.removeHandler(catcher)


class WorkWitness:
    """Each typed word is saved, or is in an editor that has yet to save it."""

    def __init__(self, scene: Scene, typed: set[str]) -> None:
        self._scene, self._typed = scene, typed
        self._saved: set[str] = set()

    def check(self, *, may_be_erased: bool = False) -> None:
        """On a full disk, a word that was never saved may wait out of sight."""
        saved, shown = self._scene.saved_work(), self._in_editors()
        self._saved |= {word for word in self._typed if word in saved}
        missing = {word for word in self._typed if word not in saved and word not in shown}
        lost = missing & self._saved if self._scene.is_disk_full else missing
        if may_be_erased:
            self._typed -= missing
        elif lost:
            raise Fault(f"What was typed is lost: {sorted(lost)}.")

    def free_disk(self) -> None:
        if self._scene.disk and self._scene.is_disk_full:
            self._scene.disk.free()
            if not self._scene.window.projects.may_close():  # It saves whatever has waited.
                raise Fault("The disk has room again, yet the work cannot be saved.")
            self.check()

    def _in_editors(self) -> str:
        window = self._scene.window
        texts = [window.explore.source.editor.text]
        if "Document" in window.workspaces.pages:
            texts.append(window.projects.document.table.target.text)
        if "Evaluate" in window.workspaces.pages:
            texts.append(window.projects.evaluate.segments.detail.editor.form.note.text())
        return " ".join(texts)


class ResultsWitness:
    """Collects what is shown and saved, to set it against fresh searches. Only the models that training never
    changes count, and only the drafts that no similar pair can have guided."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._models = scene, [*scene.models, TINY_MODEL]
        self._searches: set[tuple[Task, str]] = set()
        self._findings: list[tuple[Task, Finding]] = []
        self._drafts: dict[tuple[str, str | None], bool] = {}  # With whether it counts.
        self._guiding: set[str] = set()  # Sources that have had a translation which may guide others.
        self._drafter = scene.models[0]

    def after_move(self) -> None:
        window = self._scene.window
        if "Document" not in window.workspaces.pages or not (bench := window.projects.document.bench):
            return
        earlier, self._drafter = self._drafter, window.projects.document.drafter.model.name
        self._guiding |= {pair.source for pair in (*bench.confirmed(), *bench.references.memory_pairs)}
        for row in bench.rows:
            if row.is_raw and (row.source, row.target) not in self._drafts:
                is_guided = any(similarity(row.source, each) >= LOWEST_SIMILARITY for each in self._guiding)
                is_known = earlier in self._models and self._drafter in self._models
                self._drafts[row.source, row.target] = is_known and not is_guided

    def at_rest(self) -> None:
        shown = [each for each in shown_results(self._scene) if each[0].model.name in self._models]
        self._searches.update(shown)
        explore = self._scene.window.explore
        if shown and (task := explore.session.task) and (trace := explore.session.trace):
            self._findings += [(task, each) for each in list(trace.findings.values())[-1:]]

    def verify(self) -> Counter[str]:
        from beamscope.engine.inference.job import Job
        from beamscope.engine.interpret.answering import answer
        from beamscope.engine.models.loading import load_model
        from beamscope.engine.trace import Trace

        load = cache(load_model)

        def job(task: Task) -> Job:
            model = load(task.model.name, task.model.device, task.model.precision)
            return Job(model, task.source, task.target, task.decoding, task=task.name, template=task.template)

        def fresh(task: Task) -> str:
            return Trace.from_events(job(task).stream(task.text)).best.text

        saved = saved_results(self._scene)
        self._searches.update(each for each in saved if each[0].model.name in self._models)
        for task, shown in self._searches:
            if (expected := fresh(task)) != shown:
                raise Fault(f"{shown!r} was shown in place of {expected!r}, for {task}.")
        drafts = [draft for draft, counts in self._drafts.items() if counts]
        for source, target in drafts:
            tasks = (Task(ModelChoice(name), source, "en", "de", Decoding()) for name in self._models)
            if all(fresh(task) != target for task in tasks):
                raise Fault(f"No model makes the draft {target!r} of {source!r}.")
        for task, found in self._findings:
            ids = job(task).build_prompt(task.text).ids
            again = answer(job(task), task.text, ids, found.question, lambda *_: None)
            if not np.allclose(_numbers(found), _numbers(again), atol=1e-2):
                raise Fault(f"Another answer was shown to {found.question}, for {task}.")
        return Counter(searches=len(self._searches), drafts=len(drafts), findings=len(self._findings))


def _numbers(finding: Finding) -> list[float]:
    if isinstance(finding, Attribution):
        return [number for word in finding.words for number in (*word.source, *word.prefix)]
    if isinstance(finding, Lens):
        return [layer.log_prob for token in finding.tokens for layer in token.layers]
    return list(finding.numbers.weights.flat)


def shown_results(scene: Scene) -> list[tuple[Task, str]]:
    """Once Explore is at rest: each search that its controls describe, and the text on show for it."""
    window = scene.window
    explore, session = window.explore, window.explore.session
    window.workspaces.go_to("Explore")
    scene.pause(TYPING_PAUSE_MS + 50)
    questions = explore.inspection.questions
    scene.wait(
        lambda: not session.busy and explore.refresher.idle and not (explore.isVisible() and questions.open),
        "Explore never came to rest.",
    )
    if session.problem or session.stopped or session.recording or not explore.as_you_type.isChecked():
        return []
    if not explore.source.is_current:
        raise Fault(f"The results are for {session.text!r}, not for {explore.source.editor.text!r}.")
    toolbar, setup = explore.toolbar, session.setup
    if (toolbar.model.currentData(), toolbar.strategy.currentData()) != (
        setup.model,
        setup.decoding.strategy,
    ):
        raise Fault(f"The toolbar does not show {setup}.")
    if setup.via or not explore.isVisible():
        return []
    results, leg = [], Leg(setup.model, setup.source, setup.target)
    for index, sentence in enumerate(session.sentences):
        trace = sentence.traces.get(Role.TRANSLATION)
        if trace is None or trace.finished is None:
            raise Fault(f"Nothing is at work, yet {sentence.segment.text!r} has no translation.")
        is_own_choice = session.choices.picked(trace) is not None or explore.translation.is_edited
        if (
            not is_own_choice
            and index != session.index
            and trace.best.text not in explore.translation.editor.text
        ):
            raise Fault(f"{explore.translation.editor.text!r} is on show, without {trace.best.text!r}.")
        results.append((task_for(setup, leg, sentence.segment.text, session.steer(index)), trace.best.text))
    return results


def saved_results(scene: Scene) -> list[tuple[Task, str]]:
    """The outputs of the test set's runs."""
    with closing(Project(scene.test_set, snapshot=True)) as project:
        return [
            (
                Task(
                    ModelChoice(run.model, run.device, run.precision), SENTENCES[at], "en", "de", run.decoding
                ),
                text,
            )
            for system in project.systems()
            if (run := system.run) and run.decoding.strategy in ("greedy", "beam")
            for at, text, *_ in project.outputs(system.id)
        ]
