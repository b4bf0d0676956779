"""Running one request's handler, and turning what it yields or raises into replies."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from beamscope.engine.errors import (
    AbandonedError,
    BeamscopeError,
    DownloadError,
    MemoryExhaustedError,
    first_line,
)
from beamscope.engine.worker.messages import (
    Done,
    Envelope,
    Failure,
    FailureKind,
    Progress,
    Reply,
    Request,
    Result,
)
from beamscope.engine.worker.tracebacks import describe_exception

_KINDS: dict[type[Exception], FailureKind] = {
    MemoryExhaustedError: "memory",
    DownloadError: "download",
    BeamscopeError: "input",
}


class ModelRefusedError(Exception):
    """A model is not installed, or does not seem to fit. The window can offer a remedy for either."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure


@dataclass(frozen=True)
class HandlerContext:
    """What a handler gets beside its request."""

    envelope: Envelope
    send: Callable[[Reply], None]
    is_superseded: Callable[[], bool]

    def report(self, done: int, total: int) -> None:
        self.send(Progress(done, total))

    def stop_if_superseded(self) -> None:
        """For a long stretch of work that yields nothing. At each yield this is done for the handler."""
        if self.is_superseded():
            raise AbandonedError


def handler_of(kind: type[Request[Any]]) -> Callable[[Any, HandlerContext], Iterator[Any]]:
    """Imported on first use, which can take seconds."""
    module, function = kind.handler.split(".")
    return resolve_name(f"beamscope.engine.worker.handlers.{module}:{function}")  # type: ignore[no-any-return]


def serve(envelope: Envelope, send: Callable[[Reply], None], is_superseded: Callable[[], bool]) -> None:
    if (request := envelope.request) is None:
        return
    context = HandlerContext(envelope, send, is_superseded)
    try:
        for value in handler_of(type(request))(request, context):
            context.stop_if_superseded()
            send(Result(value))
        send(Done())
    except AbandonedError:
        pass
    except ModelRefusedError as error:
        send(error.failure)
    except Exception as error:
        send(_failure(error, request.model_name))


def _failure(error: Exception, model: str) -> Failure:
    for error_type, kind in _KINDS.items():
        if isinstance(error, error_type):
            return Failure(str(error), kind, model, describe_exception(error))
    message = f"The engine failed unexpectedly: {type(error).__name__}: {first_line(error)}."
    return Failure(message, "bug", model, describe_exception(error))
