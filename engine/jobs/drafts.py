"""What is asked of a model for one segment of a document, and what comes back. Texts are tagged."""

from dataclasses import dataclass, field

from beamscope.engine.events import Flag, Word
from beamscope.engine.text.tagged import Code


@dataclass(frozen=True)
class Order:
    source: str
    codes: dict[int, Code] = field(default_factory=dict)
    require: tuple[str, ...] = ()
    prefix: str = ""  # The translation begins so, with these tags where they stand.
    ban: tuple[str, ...] = ()
    is_literal: bool = False  # It is copied, and not translated.

    @property
    def is_steered(self) -> bool:
        """Whether it needs a search with options of its own."""
        return bool(self.require or self.prefix or self.ban)


@dataclass(frozen=True)
class Draft:
    """Spans are in the plain texts."""

    target: str
    risk: float | None = None
    flags: tuple[Flag, ...] = ()
    words: tuple[Word, ...] = ()
