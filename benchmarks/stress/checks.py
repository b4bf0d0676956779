"""What must hold after any move."""

import logging
import sys
import traceback
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache

from beamscope.engine.decoding import Decoding
from beamscope.engine.document.project import DocumentProject
from beamscope.engine.evaluation.project import Project
from beamscope.engine.registry.routing import Leg
from beamscope.engine.tracefile import Role
from beamscope.engine.worker.messages import ModelChoice, Task
from beamscope.gui.inspection.pane import TYPING_PAUSE_MS
from beamscope.gui.session.route import task_for
from benchmarks.stress.scene import SENTENCES, Fault, Scene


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


def present_work(scene: Scene) -> str:
    """All typed text that is saved, or in an editor that has yet to save it."""
    window = scene.window
    texts = [scene.saved_work(), window.explore.source.editor.text]
    if "Document" in window.workspaces.pages:
        texts.append(window.projects.document.table.target.text)
    if "Evaluate" in window.workspaces.pages:
        texts.append(window.projects.evaluate.segments.detail.editor.form.note.text())
    return " ".join(texts)


def shown_results(scene: Scene) -> list[tuple[Task, str]]:
    """Once Explore is at rest: each search that its controls describe, and the text on show for it."""
    window = scene.window
    explore, session = window.explore, window.explore.session
    window.workspaces.go_to("Explore")
    scene.pause(TYPING_PAUSE_MS + 50)
    scene.wait(lambda: not session.busy and explore.refresher.idle, "Explore never came to rest.")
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


def verify(scene: Scene, results: list[tuple[Task, str]]) -> int:
    """Against searches made afresh in this process. Returns how many there were."""
    from beamscope.engine import Translator

    @cache
    def load(model: ModelChoice) -> Translator:
        return Translator.load(model.name, device=model.device, precision=model.precision)

    def fresh(task: Task) -> str:
        return (
            load(task.model)
            .translate(
                task.text,
                source=task.source,
                target=task.target,
                decoding=task.decoding,
                task=task.name,
                template=task.template,
            )
            .best.text
        )

    distinct = set(results + saved_results(scene))
    for task, shown in distinct:
        if (expected := fresh(task)) != shown:
            raise Fault(f"{shown!r} was shown in place of {expected!r}, for {task}.")
    with closing(DocumentProject(scene.document, snapshot=True)) as project:
        drafts = [row for row in project.rows() if row.is_raw]
    for row in drafts:
        tasks = (Task(ModelChoice(name), row.source, "en", "de", Decoding()) for name in scene.models)
        if all(fresh(task) != row.target for task in tasks):
            raise Fault(f"No model makes the draft {row.target!r} of {row.source!r}.")
    return len(distinct) + len(drafts)
