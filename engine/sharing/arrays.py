"""The attention that a trace recorded along one hypothesis, as an array with labelled axes."""

from typing import NamedTuple

from beamscope.engine.alignment.attention import Kind, all_heads, model_lacks
from beamscope.engine.analysis.units import Branch
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Array, Hypothesis
from beamscope.engine.findings import HeadKind
from beamscope.engine.trace import Trace

KINDS = {"cross": Kind.SOURCE, "encoder": Kind.ENCODER, "decoder": Kind.DECODER}


class Attention(NamedTuple):
    weights: Array  # [layers, heads, rows, columns]
    rows: list[str]  # What attends.
    columns: list[str]  # What is attended to.


def attention_of(trace: Trace, kind: HeadKind, hypothesis: Hypothesis | None, words: bool) -> Attention:
    if kind not in KINDS:
        raise BeamscopeError(f"The kind of attention is one of {', '.join(KINDS)}, not {kind!r}.")
    if hypothesis is not None and hypothesis not in trace.hypotheses:
        raise BeamscopeError("The hypothesis must be one of this trace's own, such as trace.hypotheses[1].")
    if trace.started.capture != "full":
        raise BeamscopeError('This trace holds no attention. Translate with capture="full".')
    if not trace.steps:
        raise BeamscopeError("This trace holds no attention, because nothing was decoded.")
    if model_lacks(trace, KINDS[kind]) or (kind == "encoder" and trace.started.decoder_only):
        raise BeamscopeError(f"This model has no {kind} attention.")
    found = all_heads(Branch(trace, (hypothesis or trace.best).node), KINDS[kind], subwords=not words)
    if found is None:
        raise BeamscopeError(f"The {kind} attention was too large to record. Translate a shorter text.")
    return Attention(found.weights, [row.label for row in found.rows], [each.label for each in found.columns])
