"""Long work for a model, in an engine process of its own, so that Explore stays live."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.worker import messages
from beamscope.engine.worker.messages import Ask, Reply, Task
from beamscope.engine.worker.questions import Question
from beamscope.gui.tasks.engine_link import EngineLink
from beamscope.gui.widgets.banner import Remedies


class BatchLink(QObject):
    """One question at a time. A task's text is not used by a question that brings its own."""

    failed = Signal(str)
    loading = Signal(str)  # A model's name.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.link = EngineLink(self)
        self.too_large = ""  # The model of the last question, if it was refused for lack of memory.
        self._model = ""
        self._insisted: set[str] = set()  # Models to load although they do not seem to fit.
        self._handlers: tuple[Callable[[Any], object], Callable[[], None]] | None = None
        self.link.replied.connect(self._receive)

    @property
    def busy(self) -> bool:
        return self._handlers is not None

    def ask(
        self, task: Task, question: Question, answered: Callable[[Any], object], done: Callable[[], None]
    ) -> None:
        """A BeamscopeError from `answered`, such as a failure to save, ends the work."""
        self._handlers = answered, done
        self._model, self.too_large = task.model.name, ""
        self.link.send(Ask(task, "result", insist=self._model in self._insisted, question=question))

    def remedies(self, resume: Callable[[], object]) -> Remedies:
        """After a failure, the offer to load a model that was too large, and then to `resume` the work."""
        model = self.too_large

        def insist() -> None:
            self._insisted.add(model)
            resume()

        return {"Load it anyway": insist} if model else {}

    def cancel(self) -> None:
        self._handlers = None
        self.link.cancel()

    def release(self) -> None:
        """End the process, and free its model."""
        self._handlers = None
        self.link.end()

    def _receive(self, reply: Reply) -> None:
        if self._handlers is None:
            return
        answered, done = self._handlers
        if isinstance(reply, messages.Answer):
            try:
                answered(reply.value)
            except BeamscopeError as error:
                self._fail(str(error))
        elif isinstance(reply, messages.Answered):
            self._handlers = None
            done()
        elif isinstance(reply, messages.Loading):
            self.loading.emit(reply.model.name)
        elif isinstance(reply, messages.NotInstalled):
            self._fail(f"{reply.name} is not installed. Get it under Translate > Models.")
        elif isinstance(reply, messages.Failed):
            self.too_large = self._model if reply.kind == "too-large" else ""
            self._fail(reply.message)
        elif isinstance(reply, messages.Died):
            self._fail(f"{reply.cause} What it had finished is kept.")

    def _fail(self, message: str) -> None:
        self.cancel()
        self.failed.emit(message)
