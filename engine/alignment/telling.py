"""Which head, and which source token, to show when the user has chosen none. Read from recorded attention."""

import numpy as np

from beamscope.engine.alignment.attention import Kind, all_heads
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import Array
from beamscope.engine.findings import HeadKind

_RECORDED = {"cross": Kind.SOURCE, "encoder": Kind.ENCODER, "decoder": Kind.DECODER}


def head_counts(branch: Branch, kind: HeadKind) -> tuple[int, int]:
    """Layers and heads. Where the encoder's attention was too large to record, the decoder's stand for it."""
    first = branch.expansions[0].source_attention if branch.expansions else None
    encoder = branch.trace.started.encoder_attention
    recorded = encoder if kind == "encoder" and encoder is not None else first
    return (1, 1) if recorded is None else (recorded.shape[0], recorded.shape[1])


def telling_head(branch: Branch, kind: HeadKind, layer: int | None, head: int | None) -> tuple[int, int]:
    """A head with the given layer and number, where this attention has them.

    It is one that links words, if any is, and otherwise the one that most singles out another word.
    """
    started, (layers, heads) = branch.trace.started, head_counts(branch, kind)
    allowed = [
        (each, other)
        for each in ([layer] if layer is not None and layer < layers else range(layers))
        for other in ([head] if head is not None and head < heads else range(heads))
    ]
    reads_source = kind == "cross" or started.decoder_only
    linking = started.calibration.on_time if started.calibration and reads_source else ()
    if preferred := [each for each in linking if each in allowed]:
        return preferred[0]
    focus = _focus(branch, Kind.SOURCE if reads_source else _RECORDED[kind]) if allowed[1:] else None
    return allowed[0] if focus is None else max(allowed, key=lambda each: float(focus[each]))


def _focus(branch: Branch, kind: Kind) -> Array | None:
    """[layers, heads]: the weight on the most attended word, averaged over the queries."""
    found = all_heads(branch, kind, subwords=True)
    if found is None:
        return None
    counted = np.tile([column.span is not None for column in found.columns], (len(found.rows), 1))
    if kind is not Kind.SOURCE:
        np.fill_diagonal(counted, False)  # Attending to oneself shows little.
    focus: Array = (found.weights * counted).max(3).mean(2)
    return focus


def attended_token(branch: Branch, index: int) -> int:
    """The source token that was attended to most while the branch's token `index` was chosen."""
    started = branch.trace.started
    is_text = np.array([token.span is not None for token in started.source_tokens])
    attention = branch.expansions[index].source_attention if index < len(branch.expansions) else None
    if attention is None:
        return int(is_text.argmax())
    if started.calibration and started.calibration.on_time:
        attention = np.stack([attention[head] for head in started.calibration.on_time])
    return int((attention.reshape(-1, len(is_text)).mean(0) * is_text).argmax())
