"""A hypothesis and its source, cut into the words or subwords that views label their axes with."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from beamscope.engine.events import Expansion, Node, Piece, Span, Started
from beamscope.engine.text.spelling import Spelling, spell, subword_label, word_label
from beamscope.engine.text.words import group_words
from beamscope.engine.trace import Trace


@dataclass(frozen=True)
class TokenGroup:
    label: str
    span: Span | None  # None for what is not part of the text: the prompt, a language token, the end.
    tokens: tuple[int, ...]


class Branch:
    """The path from the root of a search to one node."""

    def __init__(self, trace: Trace, node: int) -> None:
        self.trace = trace
        self.tip = node
        self.nodes = trace.path(node)
        self.spelling = _spelling(trace, node, self.nodes)
        self.text = self.spelling.text

    @cached_property
    def expansions(self) -> list[Expansion]:
        """For each token, the prediction that it was chosen from."""
        return [expansion for node in self.nodes if (expansion := self.trace.expansion(node.parent))]

    def units(self, subwords: bool) -> list[TokenGroup]:
        return _units(self.text, [node.piece for node in self.nodes], self.spelling.spans, subwords)

    def log_prob(self, unit: TokenGroup) -> float:
        return sum(self.nodes[index].log_prob for index in unit.tokens)

    def entropy(self, unit: TokenGroup) -> float:
        """At the most uncertain of the unit's tokens."""
        return max(self.expansions[index].entropy for index in unit.tokens)


def _spelling(trace: Trace, tip: int, nodes: Sequence[Node]) -> Spelling:
    """A hypothesis reads as it was recorded, since its flags and words refer to that text."""
    pieces = [node.piece for node in nodes]
    restored = trace.finished.restored if trace.finished else None
    spelling = spell(pieces, trace.started, restored, nodes[-1].typed if nodes else ())
    recorded = next((each for each in trace.hypotheses if each.node == tip and each.tokens), None)
    if recorded and recorded.text != spelling.text and len(recorded.tokens) == len(nodes):
        return Spelling(recorded.text, [token.span for token in recorded.tokens], spelling.own)
    return spelling


def source_units(started: Started, subwords: bool) -> list[TokenGroup]:
    tokens = started.source_tokens
    return _units(
        started.source, [token.piece for token in tokens], [token.span for token in tokens], subwords
    )


def _units(
    text: str, pieces: Sequence[Piece], spans: Sequence[Span | None], subwords: bool
) -> list[TokenGroup]:
    """Every token is in exactly one unit."""
    if subwords:
        return [
            TokenGroup(subword_label(piece), span, (i,))
            for i, (piece, span) in enumerate(zip(pieces, spans, strict=True))
        ]
    return word_units(text, pieces, spans)


def word_units(text: str, pieces: Sequence[Piece], spans: Sequence[Span | None]) -> list[TokenGroup]:
    units = [
        TokenGroup(" ".join(word.text.split()), word.span, word.tokens) for word in group_words(text, spans)
    ]
    in_words = {index for unit in units for index in unit.tokens}
    for outside, run in groupby(range(len(pieces)), lambda index: index not in in_words):
        if outside:
            tokens = tuple(run)
            is_prompt = len(tokens) > 1 and any(spans[i] is None and pieces[i].kind == "text" for i in tokens)
            label = "⟨prompt⟩" if is_prompt else " ".join(word_label(pieces[i], ()) for i in tokens)
            units.append(TokenGroup(label, None, tokens))
    return sorted(units, key=lambda unit: unit.tokens[0])
