"""Finished searches set against each other: where their outputs part, and what each cost."""

from dataclasses import dataclass
from itertools import zip_longest

from beamscope.engine.events import Hypothesis
from beamscope.engine.text.words import group_words
from beamscope.engine.trace import Trace


@dataclass(frozen=True)
class Effort:
    steps: int
    extended: int  # Hypotheses that the model predicted a next token for, over its whole vocabulary.
    nodes: int  # In the search tree, kept or not.


@dataclass(frozen=True)
class TokenChoice:
    text: str
    log_prob: float  # Summed over the word's tokens.


@dataclass(frozen=True)
class Fork:
    """The first word in which two outputs differ. None stands for an output that has ended."""

    shared: int  # Words before it.
    ours: TokenChoice | None
    theirs: TokenChoice | None


def effort(trace: Trace) -> Effort | None:
    """None if the search was not recorded."""
    if trace.started.capture != "full":
        return None
    steps = trace.steps
    return Effort(len(steps), sum(len(s.expansions) for s in steps), sum(len(s.nodes) for s in steps))


def fork(ours: Hypothesis, theirs: Hypothesis) -> Fork | None:
    """By words, so that models with different vocabularies compare. None if all words agree."""
    for index, (a, b) in enumerate(zip_longest(_choices(ours), _choices(theirs))):
        if a is None or b is None or a.text != b.text:
            return Fork(index, a, b)
    return None


def _choices(hypothesis: Hypothesis) -> list[TokenChoice]:
    tokens = hypothesis.tokens
    if not tokens:  # A segment that was copied through is certain.
        return [TokenChoice(word, 0.0) for word in hypothesis.text.split()]
    return [
        TokenChoice(word.text, sum(tokens[index].log_prob for index in word.tokens))
        for word in group_words(hypothesis.text, [token.span for token in tokens])
    ]
