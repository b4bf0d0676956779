"""Attention along one hypothesis, reduced to a matrix of words or subwords."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from beamscope.engine.ablation import Shapes
from beamscope.engine.alignment.links import WordLinks
from beamscope.engine.analysis.units import Branch, TokenGroup, source_units
from beamscope.engine.events import ROOT, Array
from beamscope.engine.trace import Trace


class Kind(StrEnum):
    LINKS = "links"  # Not raw attention, but the probability of each word link.
    SOURCE = "source"  # Cross-attention; for a decoder-only model, self-attention onto the prompt.
    ENCODER = "encoder"
    DECODER = "decoder"


@dataclass(frozen=True, eq=False)
class AttentionMap:
    kind: Kind
    rows: list[TokenGroup]  # What attends.
    columns: list[TokenGroup]  # What is attended to.
    weights: Array  # [..., rows, columns]: summed over a column's tokens, averaged over a row's.
    threshold: float = 0.0  # Word links are the weights above it.

    @classmethod
    def of_links(cls, links: WordLinks) -> "AttentionMap":
        return cls(Kind.LINKS, links.target, links.source, links.chances, links.threshold)

    @property
    def ceiling(self) -> float:
        """The highest weight between real words. The prompt and the end soak up far more."""
        if self.kind is Kind.LINKS:
            return 1.0
        real = self.weights[..., [column.span is not None for column in self.columns]]
        return max(float(real.max(initial=0.0)) or float(self.weights.max(initial=0.0)), 1e-6)

    @cached_property
    def masked(self) -> Array:
        """[rows, columns]: where the decoder's mask hides every token of the column from all of the row."""
        if self.kind is not Kind.DECODER:
            return np.zeros((len(self.rows), len(self.columns)), bool)
        return np.less.outer([max(row.tokens) for row in self.rows], [min(c.tokens) for c in self.columns])

    def partners_of_row(self, row: int) -> list[int]:
        return self._partners(self.weights[row], self.columns)

    def partners_of_column(self, column: int) -> list[int]:
        return self._partners(self.weights[:, column], self.rows)

    def _partners(self, weights: Array, units: Sequence[TokenGroup]) -> list[int]:
        if self.kind is Kind.LINKS:
            return list(map(int, np.flatnonzero(weights > self.threshold)))
        return _strongest(weights, units)


def attention_shape(branch: Branch) -> tuple[int, int] | None:
    """Layers and heads, or None if no attention was recorded."""
    first = branch.expansions[0].source_attention if branch.expansions else None
    return None if first is None else (first.shape[0], first.shape[1])


def head_shapes(trace: Trace) -> Shapes:
    """The layers and heads of each kind of attention that a search recorded."""
    first, started = trace.expansion(ROOT), trace.started
    maps = {
        "encoder": started.encoder_attention,
        "decoder": first.self_attention if first else None,
        "cross": first.source_attention if first and not started.decoder_only else None,
    }
    return {kind: (each.shape[0], each.shape[1]) for kind, each in maps.items() if each is not None}


def ablation_kind(trace: Trace, kind: Kind) -> str:
    """What `Decoding.heads_off` calls the heads that this attention is read from."""
    if kind is Kind.ENCODER:
        return "encoder"
    return "decoder" if kind is Kind.DECODER or trace.started.decoder_only else "cross"


def model_lacks(trace: Trace, kind: Kind) -> bool:
    """Whether the model has no attention of this kind, as opposed to its being too large to record."""
    first = trace.expansion(ROOT)  # Attention is always recorded at the first step.
    if first is None:
        return False
    if kind in (Kind.LINKS, Kind.SOURCE):
        return first.source_attention is None
    if kind is Kind.DECODER:
        return first.self_attention is None
    # A Transformer's is also missing when the source is long, so the decoder tells the two cases apart.
    return trace.started.encoder_attention is None and first.self_attention is None


def attention_map(
    branch: Branch, kind: Kind, layer: int | None, head: int | None, subwords: bool
) -> AttentionMap | None:
    """For one layer and head; None for either means the mean over all. None if it was not recorded."""
    layers = slice(None) if layer is None else slice(layer, layer + 1)
    heads = slice(None) if head is None else slice(head, head + 1)
    rows = _token_rows(branch, kind)
    if not rows or any(row[layers, heads].size == 0 for row in rows):
        return None
    return _by_units(branch, kind, _stack([row[layers, heads].mean(axis=(0, 1)) for row in rows]), subwords)


def all_heads(branch: Branch, kind: Kind, subwords: bool) -> AttentionMap | None:
    """With weights of shape [layers, heads, rows, columns]."""
    rows = _token_rows(branch, kind)
    return _by_units(branch, kind, _stack(rows), subwords) if rows else None


def _token_rows(branch: Branch, kind: Kind) -> list[Array]:
    """Per attending token, [layers, heads, tokens attended to]."""
    if kind is Kind.LINKS:
        raise ValueError("Word links are no attention: use AttentionMap.of_links.")
    if kind is Kind.ENCODER:
        encoder = branch.trace.started.encoder_attention
        return [] if encoder is None else list(np.moveaxis(encoder, 2, 0))
    rows = [
        each.source_attention if kind is Kind.SOURCE else each.self_attention for each in branch.expansions
    ]
    recorded = [row for row in rows if row is not None]
    return recorded if len(recorded) == len(rows) else []


def _stack(rows: Sequence[Array]) -> Array:
    """[..., rows, columns]. A decoder's short rows are filled with the zeros of its mask."""
    stacked = np.zeros((*rows[0].shape[:-1], len(rows), max(row.shape[-1] for row in rows)), np.float32)
    for index, row in enumerate(rows):
        stacked[..., index, : row.shape[-1]] = row
    return stacked


def _by_units(branch: Branch, kind: Kind, weights: Array, subwords: bool) -> AttentionMap:
    source = source_units(branch.trace.started, subwords)
    rows = source if kind is Kind.ENCODER else branch.units(subwords)
    columns = source
    if kind is Kind.DECODER:
        # The decoder's inputs are the outputs shifted right: first its start, and never the last token.
        shifted = [(unit, tuple(i + 1 for i in unit.tokens if i + 1 < weights.shape[-1])) for unit in rows]
        start = TokenGroup("⟨prompt⟩" if branch.trace.started.decoder_only else "⟨start⟩", None, (0,))
        columns = [start, *(TokenGroup(unit.label, unit.span, tokens) for unit, tokens in shifted if tokens)]
    averaging = _membership(rows, weights.shape[-2])
    averaging /= averaging.sum(axis=1, keepdims=True)
    return AttentionMap(kind, rows, columns, averaging @ weights @ _membership(columns, weights.shape[-1]).T)


def _membership(units: Sequence[TokenGroup], tokens: int) -> Array:
    matrix = np.zeros((len(units), tokens), np.float32)
    for index, unit in enumerate(units):
        matrix[index, list(unit.tokens)] = 1.0
    return matrix


def _strongest(weights: Array, units: Sequence[TokenGroup]) -> list[int]:
    """The real words with at least half the weight of the strongest, three at most."""
    real = sorted(
        (i for i, unit in enumerate(units) if unit.span and weights[i] > 0), key=lambda i: -weights[i]
    )
    return [index for index in real[:3] if weights[index] >= weights[real[0]] / 2]
