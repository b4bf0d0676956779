"""The engine's work on the text in Explore.

After any change the session works out which searches the text needs and asks for the first that it lacks.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from beamscope.engine.events import Calibration, Capture, Event, Finished, Started, Step
from beamscope.engine.registry.info import STARTER_MODEL, ModelInfo
from beamscope.engine.text.identify import SAMPLE
from beamscope.engine.trace import Trace, TraceEntry
from beamscope.engine.tracefile import Role
from beamscope.engine.worker.messages import Failure, Loaded, ModelChoice, Progress, R, Request, Task
from beamscope.engine.worker.requests import Calibrate, Decode, IdentifyLanguage, Load, TaskRequest
from beamscope.gui.models.library import Library
from beamscope.gui.session.explored_text import ExploredText
from beamscope.gui.session.loaded_models import LoadedModels
from beamscope.gui.session.model_supply import ModelSupply
from beamscope.gui.session.plan import Sentence, Setup
from beamscope.gui.session.problems import Kind, Problem, model_problem, refusal
from beamscope.gui.session.route import all_legs, main_legs, task_for
from beamscope.gui.session.steers import Steer
from beamscope.gui.session.store import TraceStore
from beamscope.gui.tasks.engine_link import Call, EngineLink

_DIED = "{cause} Your text is kept; translating again starts a new one."


class Session(ExploredText):
    changed = Signal()  # The sentences, their traces or the state of the work.
    advanced = Signal()  # A trace grew by a step.
    requested = Signal()  # A translation was asked for, with a text, setup or steering that may be new.

    def __init__(self, setup: Setup, library: Library, parent: QObject) -> None:
        super().__init__(setup, parent)
        self.library = library
        self.problem: Problem | None = None
        self.stopped = False
        self.loading: str | None = None
        self.calibrating: tuple[str, Progress] | None = None
        self.infos: dict[ModelChoice, ModelInfo] = {}  # Of every model that was ever loaded.
        self.link = EngineLink(self, _DIED)
        self._supply = ModelSupply(library, self)
        self._preloads = True  # Whether the model loads behind a recording.
        self._is_paused = False
        self._identified: tuple[IdentifyLanguage, str | None] | None = None
        self._models = LoadedModels()
        self._store = TraceStore()
        self._queued: list[Call[Any]] = []  # Of `ask`, in the order in which they will run.
        self._running_call: Call[Any] | None = None
        self._tasks: dict[Task, list[tuple[Sentence, Role]]] = {}
        self._request: Request[Any] | None = None
        self.link.loading.connect(self._model_loading)
        self.link.loaded.connect(self._model_loaded)
        self.link.died_idle.connect(self._failed)
        library.changed.connect(self._replan)
        library.downloads.finished.connect(self._downloaded)
        self._supply.arrived.connect(self.resume)
        self._supply.default_chosen.connect(self._use_default)
        self._supply.failed.connect(self._supply_failed)
        self._supply.cancelled.connect(self._halt)

    @property
    def info(self) -> ModelInfo | None:
        return self.infos.get(self.setup.choice(self.setup.model))

    @property
    def busy(self) -> bool:
        """Whether the user is waiting for a model or a request. Background calibration does not count."""
        return self._supply.is_awaited or not (self._request is None or isinstance(self._request, Calibrate))

    @property
    def suspected_language(self) -> str | None:
        """The language that the text seems to be in, if it is not the source language."""
        asked, answer = self._identified or (None, None)
        return answer if asked == self._identification() else None

    def translate(self, text: str, caret: int | None = None) -> None:
        """Translate a text, and inspect the sentence at `caret`."""
        self._take_text(text, caret)
        self._store.expire_identities()
        self.resume()
        self.requested.emit()

    def resume(self) -> None:
        self.problem, self.stopped = None, False
        self._replan()

    def stop(self) -> None:
        """Stop all work, and keep whatever was decoded so far."""
        if self.busy:
            self.stopped = True  # Before the downloads end, or the session would begin them again.
            self._supply.cancel()
            self._halt()

    def set_paused(self, paused: bool) -> None:
        """While paused, the session starts no engine process. One that is running carries on."""
        self._is_paused = paused
        self._work()

    def ask(
        self,
        request: TaskRequest[R],
        on_result: Callable[[R], object],
        on_failure: Callable[[Failure], object],
        *,
        urgent: bool = False,
        on_progress: Callable[[Progress], object] | None = None,
    ) -> Call[R]:
        """Queue a request, to run once the inspected sentence is decoded. An urgent one goes first.

        One that is interrupted starts again, so a result may come twice. `withdraw` takes what this returns.
        """
        call = Call(request, on_result, on_failure, on_progress=on_progress)
        self._queued.insert(0 if urgent else len(self._queued), call)
        self._work()
        return call

    def withdraw(self, *calls: Call[Any]) -> None:
        self._queued = [each for each in self._queued if each not in calls]
        self._work()

    def inspect(self, index: int, role: Role | None = None) -> None:
        self.index, self.role = index, role or self.role
        self._work()

    def pick(self, trace: Trace, node: int) -> None:
        self.choices.pick(trace, node)
        if len(self.legs) > 1:
            self._replan()

    def set_steer(self, steer: Steer) -> None:
        if self.sentences:
            self._leave_recording(self.text)
            self.steers.set(self._key(self.sentences[self.index]), steer)
            self.translate(self.text)

    def amend_steer(self, steer: Steer) -> None:
        """As `set_steer`, but Undo takes it back together with the change before it."""
        self.steers.amend(self._key(self.sentences[self.index]), steer)
        self.translate(self.text)

    def move_in_history(self, by: int) -> None:
        """Undo or redo steering."""
        self._leave_recording(self.text)
        self.steers.undo() if by < 0 else self.steers.redo()
        self.translate(self.text)

    def download(self, model: str) -> None:
        self._supply.download(model)
        self.resume()

    def insist(self, model: str) -> None:
        """Load a model although it does not seem to fit."""
        self.link.insisted.add(model)
        self.resume()

    def show_recording(self, name: str, entries: list[TraceEntry], *, preload: bool = True) -> None:
        """Show saved traces. With `preload`, t5-small loads meanwhile if it made the recording."""
        self._take_recording(name, entries)
        self._preloads = preload and self.setup.model == STARTER_MODEL
        self.resume()

    def show_example(self, entries: list[TraceEntry]) -> None:
        """Show a recording without taking on its model and options, and get the default model ready."""
        self._take_recording("This example", entries)
        self.setup = replace(self.setup, decoding=Setup().decoding, awaits_default=True)
        self._preloads = True
        self.resume()

    def _replan(self) -> None:
        self._plan()
        self._work()

    def _plan(self) -> None:
        self._tasks = {}
        if self.recording is None:
            self.legs = all_legs(self.setup, self.library)
            self.role = self.role if self.role in self.legs else Role.TRANSLATION
            for sentence in self.sentences:
                sentence.traces = {}
                for role, leg in self.legs.items():
                    if (text := self.choices.input_of(sentence, role, self.via)) is not None:
                        steer = self.steers.get(self._key(sentence)) if role is Role.TRANSLATION else Steer()
                        task = task_for(self.setup, leg, text, steer)
                        task = replace(task, similar=self.similar.get((text, leg.target), ()))
                        self._tasks.setdefault(task, []).append((sentence, role))
                        if trace := self._store.get(task):
                            sentence.traces[role] = trace
        self._store.trim(self._tasks)
        self.choices.keep_picks(trace for sentence in self.sentences for trace in sentence.traces.values())

    def _work(self) -> None:
        if self.recording is None:
            self.problem = self.problem or refusal(self.text, self.setup, self.library)
        if self.problem:
            self._fail_queued(self.problem.message)
        if self.problem or not self.setup.awaits_default:
            self._supply.withdraw_default()
        elif not (self.stopped or self._is_paused):
            self._supply.seek_default(self.setup.source, self.setup.via or self.setup.target)
        request = None if self.problem else self._next_request()
        if request and request.model_name == self._supply.downloading:
            request = None
        elif not self.stopped:
            self._supply.downloading = None  # The text no longer waits for it.
        call = self._queued[0] if self._queued and self._queued[0].request is request else None
        if request is None and self._request:
            self.link.cancel()
        elif request and (request, call) != (self._request, self._running_call):
            self._run(request, call)
        self._request, self._running_call = request, call
        self.loading = self.loading if request else None
        self.calibrating = self.calibrating if isinstance(request, Calibrate) else None
        self.changed.emit()

    def _run(self, request: Request[Any], call: Call[Any] | None) -> None:
        self.link.keep = self._models_to_keep()
        run = self.link.run
        if call:
            on_failure, on_done = partial(self._call_failed, call), partial(self.withdraw, call)
            run(request, call.on_result, on_failure, on_done, call.on_progress)
        elif isinstance(request, Load):
            run(request, self._model_loaded, self._failed, self._done)
        elif isinstance(request, Decode):
            run(request, partial(self._record, request.task), self._failed, self._done)
        elif isinstance(request, IdentifyLanguage):
            run(request, partial(self._language_identified, request), self._failed, self._done)
        elif isinstance(request, Calibrate):
            on_progress = partial(self._calibration_advanced, request.model)
            run(request, partial(self._calibrated, request.model), self._failed, self._done, on_progress)

    def _models_to_keep(self) -> frozenset[ModelChoice]:
        legs = [*main_legs(self.setup).values(), *self.legs.values()]
        return frozenset(self.setup.choice(leg.model) for leg in legs)

    def _next_request(self) -> Request[Any] | None:
        wanted = None if self.stopped else self._next_search()
        if self._queued and not (wanted and self._is_inspected(wanted[0])):
            return self._queued[0].request
        if self.stopped or (self._is_paused and not self.link.is_running):
            return None
        if self.setup.awaits_default or (self.recording is not None and not self._preloads):
            return None
        needed = [self.setup.choice(leg.model) for leg in main_legs(self.setup).values()]
        if load := self._models.next_load(needed, self._models_to_keep()):
            return load
        if unverified := self._store.next_unverified(self._models_to_keep()):
            return Load(unverified)
        if wanted:
            return Decode(*wanted)
        identification = self._identification()
        if identification and not (self._identified and self._identified[0] == identification):
            return identification
        return self._models.next_calibration() if self.setup.task == "translate" else None

    def _next_search(self) -> tuple[Task, Capture] | None:
        waiting = []
        for task in self._tasks:
            trace = self._store.get(task)
            if self._is_inspected(task):
                if not (trace and trace.finished and trace.started.capture == "full"):
                    return task, "full"
            elif not (trace and trace.finished):
                waiting.append(task)
        if isinstance(self._request, Decode) and self._request.task in waiting:
            return self._request.task, self._request.capture
        return (waiting[0], "full" if self._store.has_room_for_detail() else "result") if waiting else None

    def _is_inspected(self, task: Task) -> bool:
        return any(sentence is self.sentences[self.index] for sentence, _ in self._tasks[task])

    def _identification(self) -> IdentifyLanguage | None:
        wanted = self.sentences and self.recording is None and self.setup.task == "translate"
        return IdentifyLanguage(self.text[:SAMPLE], self.setup.source) if wanted else None

    def _model_loading(self, name: str) -> None:
        self.loading = name
        self._models.keep_only(self.link.keep)
        self._work()

    def _model_loaded(self, loaded: Loaded) -> None:
        self._models.keep_only(self.link.keep)
        self._models.add(loaded.model)
        self.infos[loaded.model], self.loading = loaded.info, None
        if self._store.set_identity(loaded.model, loaded.info.identity):
            self._plan()
        self.library.learn(loaded.info)
        self._work()

    def _record(self, task: Task, event: Event) -> None:
        self._store.record(task, event)
        if isinstance(event, Step):
            self.advanced.emit()
            return
        if isinstance(event, Started):
            for sentence, role in self._tasks[task]:
                sentence.traces[role] = self._store[task]
        self.loading = None
        if isinstance(event, Finished) and len(self.legs) > 1:
            self._plan()
        self._work()

    def _language_identified(self, request: IdentifyLanguage, language: str | None) -> None:
        self._identified = request, language
        self._work()

    def _calibration_advanced(self, model: ModelChoice, progress: Progress) -> None:
        self.calibrating = model.name, progress
        self._work()

    def _calibrated(self, model: ModelChoice, calibration: Calibration) -> None:
        self._models.calibrated.add(model)
        self._store.calibrate(model, calibration)
        self._replan()

    def _done(self) -> None:
        self._request = None
        self._work()

    def _failed(self, failure: Failure) -> None:
        self._request = self.loading = None
        if failure.kind == "not-installed":
            self._fetch(failure.model)
        else:
            self.problem = model_problem(failure.message, failure.kind, failure.model, self.setup)
        if failure.kind == "died":
            self._models.keep_only()
        self._work()

    def _call_failed(self, call: Call[Any], failure: Failure) -> None:
        """Report bad input to the request's caller only. Any other failure stops the whole session."""
        if failure.kind in ("input", "bug"):
            self.withdraw(call)
            call.on_failure(failure)
        else:
            self._failed(failure)

    def _fail_queued(self, reason: str) -> None:
        ended, self._queued = self._queued, []
        for call in ended:
            call.on_failure(Failure(reason))

    def _use_default(self, model: str, is_installed: bool) -> None:
        self.setup = replace(self.setup, model=model, awaits_default=not is_installed)
        self._replan()

    def _supply_failed(self, message: str, kind: Kind, model: str) -> None:
        self.problem = model_problem(message, kind, model or self.setup.model, self.setup)
        self._work()

    def _halt(self) -> None:
        self.stopped = True
        self._fail_queued("Stopped.")
        self._work()

    def _downloaded(self, model: str) -> None:
        """A model that was missing may have been downloaded from elsewhere in the window."""
        if self.problem and self.problem.model == model:
            self.resume()

    def _fetch(self, model: str) -> None:
        """Download a missing model if it is t5-small or already queued. Otherwise report it as missing."""
        if model == STARTER_MODEL or model in self.library.downloads.queue:
            self.download(model)
        else:
            self.problem = model_problem(f"{model} is not installed.", "not-installed", model, self.setup)
