"""What every format gives and takes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple, TypeAlias

from beamscope.engine.events import Span
from beamscope.engine.storage.cancelling import check_cancelled
from beamscope.engine.text.tagged import Code

State: TypeAlias = Literal["new", "machine", "edited", "confirmed"]
STATES: tuple[State, ...] = ("new", "machine", "edited", "confirmed")
UNKNOWN_SPACE = "\x1f"
"""Stands for each character between two stored segments, which a project does not keep."""


@dataclass(frozen=True)
class Source:
    """A client's file."""

    name: str
    data: bytes
    source: str  # The languages, as BCP 47 codes.
    target: str
    encoding: str | None = None
    format: str = ""  # One of the registry's names. If empty, the file's extension says which.


@dataclass(frozen=True)
class Unit:
    """A paragraph, a cue or a message. Its texts are tagged, and its pairs of tags nest."""

    key: str  # Unique within its document.
    source: str
    codes: dict[int, Code] = field(default_factory=dict)  # By tag number.
    place: str = ""  # For the translator: "Footnote", a cue's times, a message's context and notes.
    target: str | None = None  # The translation that the file has already.
    is_final: bool = True  # False if the file marks that translation as needing review.
    is_locked: bool = False  # The file forbids translating it.
    is_segment: bool = False  # It is translated in one piece, and not sentence by sentence.

    def __post_init__(self) -> None:
        check_cancelled()  # Every reader makes units as it goes, so any reading can stop here.


class Translation(NamedTuple):
    text: str  # With all of its source's tags, once each and well nested.
    state: State  # Anything but "confirmed" needs review.


class Document(ABC):
    """A subclass reads its file when it is made, and refuses a bad one with a BeamscopeError."""

    SHARES_REPEATS: ClassVar[bool] = True  # False where equal sources stand apart on purpose.

    def __init__(self, file: Source) -> None:
        self.file = file
        self.units: list[Unit] = []
        self.notes: list[str] = []  # What the translator should know, such as parts that are not translated.

    @abstractmethod
    def write(self, translations: Mapping[str, Translation]) -> bytes:
        """The file with these units translated, by key, and all else as it was. It may be called again."""

    def markup(self, unit: Unit) -> dict[str, str]:
        """How the file writes each of a unit's tags, by the tag's character."""
        return {}

    def passages(self, unit: Unit) -> list[Span]:
        """The spans of a unit's source to translate, each on its own. What lies between them is copied."""
        return [(0, len(unit.source))]

    def is_ambiguous(self, unit: Unit) -> bool:
        """Whether its source does not tell which translation it needs, so that no memory may fill it."""
        return False

    def reread(self, key: str, source: str) -> str:
        """A source that was stored for the unit `key`, without any marks that today's reading leaves out."""
        return source

    def recut(self, key: str, source: str, target: str) -> dict[str, str]:
        """Translations of today's units, by key, from one that an earlier release read as `source`.

        Both texts have UNKNOWN_SPACE between their segments.
        A reader needs this only where more has changed than the units' boundaries and tags.
        """
        return {}

    @classmethod
    def languages(cls, data: bytes) -> tuple[str, str]:
        """The source and target language that a file declares. Either may be empty."""
        return "", ""
