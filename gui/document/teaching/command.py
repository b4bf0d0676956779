"""Teach the model: from the open project to a run, and from its outcome back to the project."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject

from beamscope.engine import languages
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.registry.taught import RECORD_FILE
from beamscope.engine.text.counting import counted
from beamscope.engine.training.runs import delete_run
from beamscope.engine.training.teaching.naming import folder_named, is_unfinished, suggested_name
from beamscope.engine.training.teaching.plan import FEWEST_PAIRS, Material, Outcome, Plan
from beamscope.engine.worker.messages import Failure
from beamscope.gui.context import Context
from beamscope.gui.document.editing import Editing
from beamscope.gui.document.teaching.teacher import Teacher
from beamscope.gui.document.teaching.window import TeachingWindow
from beamscope.gui.models.library import short_name
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.banner import Remedies

T = TypeVar("T")


class Teaching(QObject):
    def __init__(self, editing: Editing, context: Context, use_model: Callable[[str], object]) -> None:
        """`use_model` makes a model the open project's."""
        super().__init__(editing)
        self._editing, self._context, self._use_model = editing, context, use_model
        self.action = Action(self, "&Teach the model…", self.show)
        self.teacher = Teacher(self)
        self.teacher.failed.connect(self._fail)
        self.teacher.ended.connect(self._end)
        self._window: TeachingWindow | None = None
        self._plan: Plan | None = None
        self._project: Path | None = None  # The one that the plan is from.

    @property
    def window(self) -> TeachingWindow:
        if self._window is None:
            self._window = TeachingWindow(self._context.parent, self.teacher)
            self._window.start_wanted.connect(self._start)
        return self._window

    def show(self) -> None:
        """A running teaching is shown as it is. Otherwise one is offered for the open project."""
        if self.teacher.state == "running" or self._editing.run(self._offer):
            self.window.bring_up()

    def shut_down(self) -> None:
        """The run stays as it was last saved, at most 20 seconds ago."""
        self.teacher.link.shut_down()
        if self._window:
            self._window.close()

    def _is_open(self) -> bool:
        return self._editing.bench is not None and self._editing.bench.project.path == self._project

    def _offer(self, bench: Workbench) -> None:
        name = self._wait(partial(suggested_name, bench.references.client_name or bench.project.path.stem))
        if (
            (last := self.teacher.request)
            and self._is_open()
            and self._wait(partial(is_unfinished, last.folder))
        ):
            name = last.folder.name
        folder = self._wait(partial(folder_named, name))
        stored, confirmed, model = (
            bench.references.memory_pairs,
            bench.confirmed(),
            self._editing.drafter.model,
        )
        direction = languages.resolve(bench.pair[0]), languages.resolve(bench.pair[1])
        material = Material((direction,), pairs=(*stored, *confirmed))
        self._plan = Plan(model.name, material, device=model.device, precision=model.precision)
        self._project, window = bench.project.path, self.window
        window.title.setText(f"Teach {short_name(model.name)} the translations of {bench.title}")
        segments = counted(len(confirmed), "confirmed segment")
        window.detail.setText(f"{counted(len(stored), 'pair')} from memories, and {segments}.")
        window.notice.say("")
        if self._wait(partial(is_unfinished, folder)):
            unfinished = (
                f"The teaching of {name} is unfinished. Under that name, it goes on where it stopped."
            )
            window.notice.say(unfinished, {"Discard it": partial(self._discard, folder)})
        window.name.setText(name)
        is_enough = len(material.pairs) >= FEWEST_PAIRS
        for control in (window.name, window.start):
            control.setEnabled(is_enough)
        few = f"Teaching needs {FEWEST_PAIRS} pairs. Add a memory, or confirm more segments."
        self._complain("" if is_enough else few)
        self.teacher.reset()

    def _start(self) -> None:
        assert self._plan is not None
        try:
            folder = self._wait(partial(folder_named, self.window.name.text()))
        except BeamscopeError as error:
            self._complain(str(error))
            return
        self._complain("")
        self.window.notice.say("")
        self.teacher.start(self._plan, folder)

    def _fail(self, failure: Failure) -> None:
        request, remedies = self.teacher.request, dict(self.teacher.link.remedies(self._start))
        if failure.kind == "not-installed":
            remedies["Models…"] = partial(self._context.manage_models, None)
        elif request and self.teacher.state == "new" and self._wait(partial(is_unfinished, request.folder)):
            remedies["Start anew"] = partial(self._start_anew, request.folder)
        self._complain(failure.message, remedies)
        self.window.show()

    def _start_anew(self, folder: Path) -> None:
        if self._discard(folder):
            self._start()

    def _end(self, outcome: Outcome) -> None:
        assert self.teacher.request is not None
        folder, taught_from = self.teacher.request.folder, self.teacher.request.plan.model
        if not outcome.improved:
            self._discard(folder)
            sequel = "It is not kept, and the project's model stays."
        elif self._is_open() and self._editing.drafter.model.name == taught_from:
            self._use_model(str(folder))
            sequel = f"This project now uses {folder.name}."
        else:
            sequel = f"It is in the list of models as {folder.name}."
        self._context.library.survey()
        self.window.title.setText(outcome.verdict)
        self.window.status.setText(sequel)
        if not self.window.isVisible():
            remedies = {"Show the result": self._show_result}
            self._editing.announce(outcome.verdict, sequel, remedies=remedies, holds=self.window.isHidden)

    def _show_result(self) -> None:
        self._editing.announce()
        self.window.bring_up()

    def _discard(self, folder: Path) -> bool:
        try:
            self._wait(partial(delete_run, folder, RECORD_FILE))
        except BeamscopeError as error:
            self._complain(str(error))
            return False
        self.window.notice.say("")
        return True

    def _wait(self, work: Callable[[], T]) -> T:
        return wait_for(self._context.parent, "Looking at the taught models…", work, can_cancel=False)

    def _complain(self, message: str, remedies: Remedies | None = None) -> None:
        self.window.alert.say(message, remedies)
        self.window.alert.setVisible(bool(message))
