"""The states that Trados, memoQ and Phrase keep in their own namespaces, and not in a target's `state`."""

from abc import ABC, abstractmethod

from beamscope.engine.formats.document import State
from beamscope.engine.formats.xliff.marks import PHRASE, Element, InlineCode, Token
from beamscope.engine.text.tagged import Side

_TRADOS = "{http://sdl.com/FileTypes/SdlXliff/1.0}"
_MEMOQ = "{MQXliff}"


class ToolState(ABC):
    """A segment's state, as the element that holds it says."""

    def __init__(self, element: Element) -> None:
        self.element = element

    @property
    @abstractmethod
    def is_locked(self) -> bool: ...

    @property
    @abstractmethod
    def is_confirmed(self) -> bool: ...

    @abstractmethod
    def mark(self, state: State) -> None:
        """Record that the segment has a new translation in this state."""


class TradosState(ToolState):
    """That of an <sdl:seg>."""

    @property
    def is_locked(self) -> bool:
        return self.element.get("locked", "").lower() == "true"

    @property
    def is_confirmed(self) -> bool:
        return self.element.get("conf") in ("Translated", "ApprovedTranslation", "ApprovedSignOff")

    def mark(self, state: State) -> None:
        self.element.set("conf", "Translated" if state == "confirmed" else "Draft")
        self.element.set("origin", "mt" if state == "machine" else "interactive")
        for name in ("origin-system", "percent", "struct-match", "text-match"):  # They describe the old text.
            self.element.attrib.pop(name, "")


class MemoqState(ToolState):
    @property
    def is_locked(self) -> bool:
        return self.element.get(_MEMOQ + "locked", "").lower() in ("locked", "true")

    @property
    def is_confirmed(self) -> bool:
        return self.element.get(_MEMOQ + "status") in ("ManuallyConfirmed", "Reviewer1Confirmed", "Proofread")

    def mark(self, state: State) -> None:
        names = {"confirmed": "ManuallyConfirmed", "machine": "MachineTranslated"}
        self.element.set(_MEMOQ + "status", names.get(state, "PartiallyEdited"))


class PhraseState(ToolState):
    @property
    def is_locked(self) -> bool:
        return self.element.get(PHRASE + "locked") == "true"

    @property
    def is_confirmed(self) -> bool:
        return self.element.get(PHRASE + "confirmed") not in ("0", "false")

    def mark(self, state: State) -> None:
        step = self.element.getroottree().getroot().get(PHRASE + "level", "1")  # Of the job's workflow.
        self.element.set(PHRASE + "confirmed", step if state == "confirmed" else "0")
        if state == "machine":
            self.element.set(PHRASE + "trans-origin", "mt")


def tool_states(unit: Element, segment: str | None) -> list[ToolState]:
    """The states of a <trans-unit>'s segment with this `mid`, or of all of it. Empty in plain XLIFF."""
    if unit.get(_MEMOQ + "status"):
        return [MemoqState(unit)]
    if unit.get(PHRASE + "confirmed"):
        return [PhraseState(unit)]
    # A segment that was split has an id such as "3 a", and the mid "3_x0020_a".
    return [
        TradosState(each)
        for definitions in unit.iterchildren(_TRADOS + "seg-defs")
        for each in definitions.iterchildren(_TRADOS + "seg")
        if segment is None or each.get("id") == segment.replace("_x0020_", " ")
    ]


def without_deletions(tokens: list[Token]) -> list[Token]:
    """A target as it reads once its tracked deletions are accepted."""
    kept, end = [], None
    for token in tokens:
        if end:
            end = None if token is end else end
        elif isinstance(token, InlineCode) and token.side is Side.OPEN and _is_deletion(token.element):
            end = token.partner
        else:
            kept.append(token)
    return kept


def _is_deletion(mark: Element) -> bool:
    return mark.get("mtype") == "x-sdl-deleted" or mark.get(_MEMOQ + "tctype") == "del"
