"""What is asked of a model for one segment of a document, and what comes back. Texts are tagged."""

from dataclasses import dataclass, field, replace

from beamscope.engine.events import Flag, SimilarPair, Word
from beamscope.engine.text.tagged import Code
from beamscope.engine.text.terms import Term


@dataclass(frozen=True)
class Order:
    source: str
    codes: dict[int, Code] = field(default_factory=dict)
    require: tuple[str, ...] = ()
    prefix: str = ""  # The translation begins so, with these tags where they stand.
    ban: tuple[str, ...] = ()
    is_literal: bool = False  # It is copied, and not translated.
    known: tuple[str, ...] = ()  # The memory's words that may have letters which a model lacks.
    similar: tuple[SimilarPair, ...] = ()

    @property
    def is_steered(self) -> bool:
        """Whether it needs a search with options of its own."""
        return bool(self.require or self.prefix or self.ban)

    @property
    def unprompted(self) -> "Order":
        """The order without the terms that name a source word, which the model may well choose unaided."""
        return replace(self, require=tuple(term for term in self.require if not Term(term).source))


@dataclass(frozen=True)
class Draft:
    """A translation of one segment, with its risk, flags and words. Spans index the texts without tags."""

    target: str
    risk: float | None = None
    flags: tuple[Flag, ...] = ()
    words: tuple[Word, ...] = ()
