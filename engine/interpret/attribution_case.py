"""What every attribution method starts from, and what it gives."""

from dataclasses import dataclass

from beamscope.engine.findings import AttributionQuestion
from beamscope.engine.interpret.subject import Subject


@dataclass(frozen=True)
class Case:
    subject: Subject
    question: AttributionQuestion
    rival: tuple[int, ...]  # Token ids; empty when there is no rival.

    @property
    def words(self) -> range:
        """The indices of the target words that were asked about."""
        word = self.question.word
        return range(len(self.question.target_words)) if word is None else range(word, word + 1)

    def start(self, word: int) -> int:
        """How many target tokens come before a word."""
        return min(self.question.target_words[word], default=0)

    def earlier(self, word: int) -> list[tuple[int, ...]]:
        """The tokens of each earlier word, without any that it shares with this one."""
        start = self.start(word)
        return [tuple(i for i in each if i < start) for each in self.question.target_words[:word]]


@dataclass(frozen=True)
class Shares:
    """One target word's evidence, in nats."""

    source: tuple[float, ...]
    prefix: tuple[float, ...]
    error: float | None = None  # As `WordEvidence.completeness_error`.
