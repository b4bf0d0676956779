"""The user's runs, and the child process that trains one of them at a time."""

import os
from functools import partial
from pathlib import Path
from typing import Literal, TypeAlias

import psutil
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from beamscope.engine.analysis.experiment import ExperimentName, Outcome
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.training.experiments import ExperimentEvent, Turn, list_outcomes
from beamscope.engine.training.history import History, read_history
from beamscope.engine.training.recipe import Recipe
from beamscope.engine.training.runs import Run, delete_run, list_runs, new_run_folder, runs_folder
from beamscope.engine.worker.messages import Failure
from beamscope.engine.worker.requests import ReadRun, RunExperiment, Train
from beamscope.gui.tasks.engine_link import EngineLink
from beamscope.gui.tasks.files import read_in_thread, wait_for

State: TypeAlias = Literal["preparing", "training", "saving", "paused", "stopped", "finished"]
Trial: TypeAlias = tuple[ExperimentName, int]  # An experiment, and its seed.
_MOST_THREADS = 4  # Such small models gain little from more.


def training_threads() -> int:
    """Half of the cores, which leaves the others to Explore."""
    cores = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    return max(1, min(cores // 2, _MOST_THREADS))


class Trainer(QObject):
    changed = Signal()  # The list of runs, or the state of one.
    began = Signal(object)  # The Run whose steps have started or resumed, unless it is an experiment's.
    advanced = Signal()  # The history of the run in training has grown.
    models_changed = Signal()  # A model was listed, or taken off the list.
    failed = Signal(str)

    def __init__(self, host: QWidget) -> None:
        """`host` is the parent of progress dialogs."""
        super().__init__(host)
        self.runs: list[Run] = []
        self.outcomes: dict[Trial, Outcome] = {}
        self.trial: Trial | None = None  # The one whose queue of runs is going, or paused.
        self.link = EngineLink(self, "Training was cut off. {cause}")
        self.state: State = "stopped"  # Of the run in `_folder`.
        self._host = host
        self._folder: Path | None = None

    @property
    def busy(self) -> bool:
        return self.state in ("preparing", "training", "saving")

    @property
    def current(self) -> Run | None:
        """The run that was last trained. None while a new one is being prepared."""
        return next((each for each in self.runs if each.folder == self._folder), None)

    def state_of(self, run: Run) -> State:
        if run is self.current and self.state != "stopped":
            return self.state
        return "finished" if run.history.is_finished else "stopped"

    def load(self) -> None:
        self.runs, problems = wait_for(self._host, "Reading the runs…", list_runs, can_cancel=False)
        outcomes, unread = wait_for(
            self._host, "Reading the experiments…", lambda: list_outcomes(runs_folder()), can_cancel=False
        )
        self.outcomes = {(each.experiment, each.seed): each for each in outcomes}
        self.changed.emit()
        if problems or unread:
            self.failed.emit(" ".join(problems + unread))

    def start(self, recipe: Recipe, device: str) -> None:
        folder = wait_for(self._host, "Reading the runs…", partial(new_run_folder, recipe), can_cancel=False)
        self._train(Train(recipe, folder, device, threads=training_threads()))

    def run_experiment(self, trial: Trial, device: str) -> None:
        """Train the runs that it lacks, one after another. This also resumes it."""
        self._folder, self.trial = None, trial
        request = RunExperiment(*trial, runs_folder(), device, training_threads())
        self.link.run(request, self._receive, self._fail, partial(self._set_state, "stopped"))
        self._set_state("preparing")

    def resume(self, run: Run, device: str) -> None:
        if self.trial and run is self.current:
            self.run_experiment(self.trial, device)
            return
        self._train(Train(run.history.recipe, run.folder, device, resume=True, threads=training_threads()))

    def pause(self) -> None:
        """Save the run. Its process waits, so that it resumes quickly."""
        if self.state == "training":
            self._save("paused")

    def stop(self) -> None:
        """Save the run, list its model, and end its process."""
        if self.state == "preparing":
            self._abandon()
        elif self.state in ("training", "paused"):
            self._save("stopped")

    def delete(self, run: Run) -> None:
        """It must not be in training."""
        try:
            wait_for(self._host, f"Deleting {run.name}…", partial(delete_run, run.folder), can_cancel=False)
        except BeamscopeError as error:
            self.failed.emit(str(error))
            return
        if run is self.current:
            self._set_state("stopped")
        self.runs.remove(run)
        self.changed.emit()
        self.models_changed.emit()

    def shut_down(self) -> None:
        """The run stays as it was last saved, at most 20 seconds ago."""
        self.link.shut_down()

    def _train(self, request: Train) -> None:
        self._folder, self.trial = request.folder, None
        self.link.run(request, self._receive, self._fail, partial(self._save, "stopped"))
        self._set_state("preparing")

    def _receive(self, event: ExperimentEvent) -> None:
        if isinstance(event, Turn):
            self._folder = event.folder
            self._set_state("preparing")
        elif isinstance(event, Outcome):
            self.outcomes[event.experiment, event.seed] = event
        elif isinstance(event, History):
            self._keep(event)
            self._set_state("training")
            if not self.trial:
                self.began.emit(self.current)
        elif run := self.current:
            run.history.add(event)
            self.advanced.emit()

    def _keep(self, history: History) -> None:
        if run := self.current:
            run.history = history
        elif self._folder:
            self.runs.append(Run(self._folder, history))

    def _save(self, then: State) -> None:
        """The child saves a run that is superseded. Reading it back tells when that is done."""
        if run := self.current:
            done = partial(self._saved, run, run.history.step, then)
            self.link.run(ReadRun(run.folder, add=then == "stopped"), self._keep, self._fail, done)
            self._set_state("saving")

    def _saved(self, run: Run, reached: int, state: State) -> None:
        if state == "paused" and run.history.is_finished:  # It ended just as it was paused.
            self._save("stopped")
            return
        self._set_state(state)
        if state == "stopped":
            self.models_changed.emit()
        if run.history.step < reached:
            self.failed.emit(
                f"The last steps could not be saved in {run.folder}. Check that its disk has room. "
                f"{_way_on(run)}"
            )

    def _fail(self, failure: Failure) -> None:
        self._abandon()
        run = self.current
        is_resumable = run and not run.history.is_finished and failure.kind != "input"
        self.failed.emit(f"{failure.message} {_way_on(run)}" if run and is_resumable else failure.message)

    def _abandon(self) -> None:
        """End the process, and go back to what the run's folder holds."""
        self.link.end()
        try:
            if self._folder and (history := read_in_thread(self._host, self._folder, read_history)):
                self._keep(history)
        except BeamscopeError as error:
            self.failed.emit(str(error))
        self._set_state("stopped")

    def _set_state(self, state: State) -> None:
        self.state = state
        if state == "stopped":
            self.trial = None
            self.link.end()
        self.changed.emit()


def _way_on(run: Run) -> str:
    return f"{run.name} can be resumed from step {run.history.step:,}."
