"""The `.beamtrace` file: a zip of a JSON manifest and MessagePack records. See docs/formats.md."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

import msgspec
import numpy as np

from beamscope.engine.events import ROOT, Finished, Span, Started, Step, Vote
from beamscope.engine.findings import Finding
from beamscope.engine.storage.archive import ArchiveFormat
from beamscope.engine.storage.cancelling import cancellable

FORMAT = ArchiveFormat("beamtrace", "trace file", "Save fewer sentences.", compression=1)
"""Lessons hold records too, so an upgrade here needs one for them."""
RECORDS = "traces.msgpack"


class Role(StrEnum):
    """What a trace is to its segment."""

    TRANSLATION = "translation"  # The result; in a pivot translation, the second leg.
    FIRST_LEG = "first-leg"
    DIRECT = "direct"  # Without the pivot, for comparison.
    BACK = "back"


@dataclass
class Record:
    """One search's events, and its place in the text."""

    segment: int
    role: Role
    before: str
    after: str
    started: Started
    steps: list[Step]
    finished: Finished | None
    findings: list[Finding] = field(default_factory=list)


def encode(records: Sequence[Record]) -> bytes:
    """Files are passed on, so they keep of a memory's pairs only how similar each was."""
    return msgspec.msgpack.encode(list(map(_without_memory, records)), enc_hook=_pack_array)


def decode(content: bytes) -> list[Record]:
    """Raises ValueError unless the traces hold together."""
    records = msgspec.msgpack.decode(content, type=list[Record], dec_hook=_unpack_array)
    require(bool(records), "it holds no trace")
    for record in cancellable(records):
        _check(record)
    return records


def write(path: str | os.PathLike[str], records: Sequence[Record]) -> None:
    FORMAT.write(path, {RECORDS: encode(records)})


def read(path: str | os.PathLike[str]) -> list[Record]:
    with FORMAT.open(path) as read_member:
        return decode(read_member(RECORDS))


def _without_memory(record: Record) -> Record:
    if not record.started.similar:
        return record
    started = replace(record.started, similar=tuple(pair.withheld() for pair in record.started.similar))
    if (finished := record.finished) and (review := finished.review):
        words = tuple(replace(word, pair=word.pair and word.pair.withheld()) for word in review.words)
        finished = replace(finished, review=replace(review, words=words))
    return replace(record, started=started, finished=finished)


def _pack_array(array: Any) -> tuple[tuple[int, ...], bytes]:
    return array.shape, array.astype("<f4", copy=False).tobytes()


def _unpack_array(_: type, packed: Any) -> Any:
    shape, data = packed
    return np.frombuffer(data, "<f4").reshape(shape)


def _check(record: Record) -> None:
    """Raise ValueError unless its references and shapes hold together as the views assume."""
    started = record.started
    width = len(started.source_tokens)
    spans = [token.span for token in started.source_tokens if token.span]
    require(_inside(spans, started.source), "a token lies outside the source")
    encoder = started.encoder_attention
    require(encoder is None or encoder.shape[2:] == (width, width), "encoder attention has the wrong shape")
    vector = started.source_vector
    require(vector is None or (vector.ndim == 1 and bool(np.isfinite(vector).all())), "its vector is damaged")
    depths, expanded, shapes = {ROOT: 0}, set(), set()
    for number, step in enumerate(record.steps, 1):
        require(step.number == number and bool(step.nodes), "a step is missing")
        for expansion in step.expansions:
            require(expansion.node in depths, "a prediction follows no node")
            require(all(_fits(vote, started) for vote in expansion.votes), "a vote has no pair or no share")
            expanded.add(expansion.node)
            if expansion.source_attention is not None:
                shapes.add(expansion.source_attention.shape)
        for node in step.nodes:
            require(node.id not in depths and node.parent in expanded, "a node has no parent")
            require(node.depth == depths[node.parent] + 1, "a node has the wrong depth")
            depths[node.id] = node.depth
    require(len(shapes) <= 1 and all(s[2:] == (width,) for s in shapes), "attention has the wrong shape")
    heads = started.calibration.heads if started.calibration else ()
    require(
        all(0 <= layer < shape[0] and 0 <= head < shape[1] for shape in shapes for layer, head in heads),
        "a calibrated head lies outside the attention",
    )
    require(all(each.fits(width) for each in record.findings), "a finding does not fit its question")
    if record.finished:
        hypotheses = record.finished.hypotheses
        has_tree = started.capture == "full" or bool(record.steps)  # The result alone is kept without one.
        in_tree = not has_tree or all(each.node in depths for each in hypotheses)
        require(bool(hypotheses) and in_tree, "a hypothesis has no node")
        for word in record.finished.review.words if record.finished.review else ():
            require(_inside([word.span], hypotheses[0].text), "a word lies outside the translation")
            require(_inside(word.sources, started.source), "a link lies outside the source")


def _fits(vote: Vote, started: Started) -> bool:
    return 0 <= vote.pair < len(started.similar) and 0 < vote.share < 1


def _inside(spans: Sequence[Span], text: str) -> bool:
    return all(0 <= start <= end <= len(text) for start, end in spans)


def require(condition: bool, fault: str) -> None:
    if not condition:
        raise ValueError(fault)
