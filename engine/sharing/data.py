"""A trace as dicts and lists of strings and numbers."""

import json
from dataclasses import asdict
from typing import Any

from beamscope.engine.events import Piece, Step, Stop
from beamscope.engine.text.spelling import subword_label
from beamscope.engine.trace import Trace


def outcome(trace: Trace) -> dict[str, Any]:
    """What a search found. This is a line of `beamscope translate --json`."""
    decoding, review = trace.signature.decoding, trace.review
    found: dict[str, Any] = {
        "source": trace.source,
        "translation": trace.best.text if trace.finished else None,
        "model_input": trace.started.model_input,
        "stand_ins": [asdict(each) for each in trace.started.stand_ins],
        "hypotheses": [
            {
                "text": hypothesis.text,
                "log_prob": hypothesis.log_prob,
                "score": hypothesis.score,
                "tokens": [{"id": t.id, "text": t.text, "log_prob": t.log_prob} for t in hypothesis.tokens],
            }
            for hypothesis in trace.hypotheses
        ],
        "risk": review.risk if review else None,
        "words": [asdict(word) for word in review.words] if review else [],
        "flags": [asdict(flag) for flag in trace.flags],
    }
    if trace.finished and decoding.strategy == "exact":
        found["proven"] = trace.finished.stop is not Stop.BUDGET
    if decoding.heads_off:
        found["heads_off"] = list(decoding.heads_off)
    return found


def as_dict(trace: Trace) -> dict[str, Any]:
    """The outcome with the signature and every step, as JSON would give it back. Infinity becomes None."""
    started = trace.started
    whole = outcome(trace) | {
        "source_language": started.source_language,
        "target_language": started.target_language,
        "signature": asdict(trace.signature),
        "source_tokens": [_piece(token.piece) | {"span": token.span} for token in started.source_tokens],
        "steps": [_step(step) for step in trace.steps],
    }
    plain: dict[str, Any] = json.loads(json.dumps(whole), parse_constant=lambda _: None)
    return plain


def _step(step: Step) -> dict[str, Any]:
    nodes = [
        {
            "id": node.id,
            "parent": node.parent,
            "token": _piece(node.piece),
            "log_prob": node.log_prob,
            "total_log_prob": node.total_log_prob,
            "score": node.score,
            "fate": node.fate,
        }
        for node in step.nodes
    ]
    expansions = [
        {
            "node": expansion.node,
            "entropy": expansion.entropy,
            "candidates": [_piece(each.piece) | {"log_prob": each.log_prob} for each in expansion.candidates],
        }
        for expansion in step.expansions
    ]
    return {"number": step.number, "nodes": nodes, "expansions": expansions}


def _piece(piece: Piece) -> dict[str, Any]:
    return {"id": piece.id, "text": subword_label(piece)}
