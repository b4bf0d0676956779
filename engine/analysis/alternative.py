"""A word that could stand at one place in a translation."""

from dataclasses import dataclass

from beamscope.engine.events import Span
from beamscope.engine.text.terms import is_letter


@dataclass(frozen=True)
class Alternative:
    log_prob: float  # That this whole word comes next.
    preview: str  # The sentence with it, completed greedily.
    span: Span  # The word's, in the preview.
    is_complete: bool

    @property
    def word(self) -> str:
        return self.preview[slice(*self.span)]

    @property
    def prefix(self) -> str:
        """What to decode on from. The space or mark after the word keeps it whole."""
        end = self.span[1]
        return (self.preview + " ")[: end + is_letter(self.preview[end - 1])]
