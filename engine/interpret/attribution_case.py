"""What every attribution method starts from, and what it gives."""

from dataclasses import dataclass
from functools import cached_property

from beamscope.engine.findings import AttributionQuestion
from beamscope.engine.interpret.subject import Subject


@dataclass(frozen=True)
class Case:
    subject: Subject
    question: AttributionQuestion
    words: tuple[int, ...]  # The indices of the target words to explain. Each has tokens.
    rival: tuple[int, ...]  # Token ids; empty when there is no rival.

    @cached_property
    def source_tokens(self) -> frozenset[int]:
        """Those in a word. The others are the prompt's own, and are never changed."""
        return frozenset(index for word in self.question.source_words for index in word)

    @cached_property
    def asked_tokens(self) -> range:
        """From the first word to explain to the end of the last."""
        indices = [index for word in self.words for index in self.question.target_words[word]]
        return range(min(indices), max(indices) + 1)

    def earlier(self, word: int) -> list[tuple[int, ...]]:
        """The tokens of each target word before this one. A token in two words counts as the later one's."""
        words = self.question.target_words
        limit, found = min(words[word]), []
        for tokens in reversed(words[:word]):
            found.append(tuple(index for index in tokens if index < limit))
            limit = min((limit, *tokens))
        return found[::-1]


@dataclass(frozen=True)
class Shares:
    """One target word's evidence, in nats."""

    source: tuple[float, ...]
    prefix: tuple[float, ...]
    error: float | None = None  # As `WordEvidence.completeness_error`.
