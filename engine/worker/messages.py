"""What crosses the pipe, whatever the work is. `requests` lists the work that can be asked for.

The window sends a request in an `Envelope`. The child answers with any number of `Loading`, `Loaded`,
`Progress` and `Result` replies, and then with `Done` or a `Failure`. A newer envelope supersedes the running
request, which then gets no further reply.
"""

from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, TypeAlias, TypeVar

from beamscope.engine.decoding import Decoding
from beamscope.engine.events import SimilarPair, TaskName
from beamscope.engine.registry.info import ModelInfo

R = TypeVar("R")

FailureKind: TypeAlias = Literal["input", "memory", "too-large", "not-installed", "download", "died", "bug"]


@dataclass(frozen=True)
class ModelChoice:
    name: str
    device: str = "auto"
    precision: str = "exact"


@dataclass(frozen=True)
class Task:
    """One search. Equal tasks have equal results."""

    model: ModelChoice
    text: str
    source: str
    target: str
    decoding: Decoding
    name: TaskName = "translate"
    template: str | None = None
    similar: tuple[SimilarPair, ...] = ()  # The earlier translations that guide it.


class Request(Generic[R]):
    """Work for the child process, which gives results of type `R`. Subclasses are frozen dataclasses."""

    handler: ClassVar[str]  # The generator that does the work, as "module.function" within `handlers`.

    @property
    def model_name(self) -> str:
        """The model that the request loads and runs; empty if there is none."""
        return ""


@dataclass(frozen=True)
class Envelope:
    """A request, with the rules for loading its model."""

    request: Request[Any] | None  # None stops the running request without starting another.
    keep: frozenset[ModelChoice] = frozenset()  # Any other model is freed before the request's own is used.
    insisted: frozenset[str] = frozenset()  # Models to load even if they do not seem to fit in memory.


@dataclass(frozen=True)
class Loading:
    model: ModelChoice


@dataclass(frozen=True)
class Loaded:
    """A translation model is in memory."""

    model: ModelChoice
    info: ModelInfo


@dataclass(frozen=True)
class Progress:
    done: int
    total: int


@dataclass(frozen=True)
class Result(Generic[R]):
    value: R


@dataclass(frozen=True)
class Done:
    """The request has no more results."""


@dataclass(frozen=True)
class Failure:
    """Why a request ended early. It travels as text, since unpickling a torch exception imports torch."""

    message: str
    kind: FailureKind = "input"
    model: str = ""  # The model concerned, if any.
    traceback: str = ""  # For the log. Unlike the message, it holds none of the user's text.


@dataclass(frozen=True)
class Died:
    """Made by the client when the pipe closes."""

    exit_code: int | None

    @property
    def cause(self) -> str:
        if self.exit_code == -9:
            return "The engine process was killed, perhaps for lack of memory."
        return f"The engine process ended{f' with code {self.exit_code}' if self.exit_code else ''}."


Reply: TypeAlias = Loading | Loaded | Progress | Result[Any] | Done | Failure | Died
