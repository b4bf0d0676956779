"""Questions about the model behind one translation, and their answers, which a trace keeps.

Like the events, these records are part of the schema of a `.beamtrace` file. A question names its translation
by token ids, so it holds for any hypothesis and for a translation that was given.
"""

from typing import Literal, TypeAlias

from msgspec import Struct

Method: TypeAlias = Literal["occlusion", "gradient", "integrated-gradients"]
DEFAULT_METHOD: Method = "occlusion"
Words: TypeAlias = tuple[tuple[int, ...], ...]  # The indices of each word's tokens.
Rival: TypeAlias = str | tuple[int, ...]  # A text, or the token ids that would stand in a word's place.


class AttributionQuestion(Struct, frozen=True):
    """Which source words, and which earlier target words, made the model write a word?"""

    tokens: tuple[int, ...]
    source_words: Words  # Among the prompt's tokens.
    target_words: Words  # Among `tokens`.
    method: Method = DEFAULT_METHOD
    word: int | None = None  # An index into `target_words`. None asks about them all.
    rival: Rival | None = None  # With `word`, what it is set against.


class WordEvidence(Struct, frozen=True):
    """In nats. A positive number speaks for the word, or with a rival, for the word against the rival."""

    index: int
    log_prob: float
    source: tuple[float, ...]  # One for each source word.
    prefix: tuple[float, ...]  # One for each earlier target word.
    source_reliance: float  # The word's log-probability with the source, less that without it.
    rival_log_prob: float | None = None
    completeness_error: float | None = None  # Of integrated gradients, as a share of what they should sum to.


class Attribution(Struct, frozen=True, tag="attribution"):
    question: AttributionQuestion
    words: tuple[WordEvidence, ...]
    rival: str = ""  # As it is spelt.

    def fits(self, source_tokens: int) -> bool:
        """Whether it has the shape that its question gives it. A damaged file's may not."""
        asked = self.question
        wanted = range(len(asked.target_words)) if asked.word is None else [asked.word]
        return [(each.index, len(each.source), len(each.prefix)) for each in self.words] == [
            (index, len(asked.source_words), index) for index in wanted
        ]


Question: TypeAlias = AttributionQuestion
Finding: TypeAlias = Attribution
