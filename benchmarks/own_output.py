"""A model's own translations. Their labels are derived from references: no person has judged them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import regex

from beamscope.engine.analysis.evidence import Evidence, evidence_of
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import Array
from beamscope.engine.inference.batching import Batches
from beamscope.engine.inference.job import Job
from beamscope.engine.storage.parallel import read_parallel
from benchmarks import labelled

Pair = tuple[str, str]


@dataclass(frozen=True)
class Own:
    evidence: Evidence
    reference: str


def news(data: Path, name: str, language: str) -> list[Pair]:
    """Every sixth line of a WMT set."""
    return lines(data / "wmt" / f"{name}.en-{language}", language)[::6]


def lines(stem: Path, language: str) -> list[Pair]:
    return [(row[0], row[1]) for row in read_parallel([Path(f"{stem}.{end}") for end in ("en", language)])]


def post_edited(items: Sequence[labelled.Rated]) -> list[Pair]:
    """Post-edits of another system's output are nearer to a machine's wording than other references."""
    return [(item.source, item.post_edit) for item in items]


def translated(job: Job, pairs: Sequence[Pair]) -> list[Own]:
    """The job must capture in full."""
    traces = Batches(job).traces([source for source, _ in pairs])
    return [
        Own(evidence_of(Branch(trace, trace.best.node)), reference)
        for trace, (_, reference) in zip(traces, pairs, strict=True)
        if trace.review and trace.review.words
    ]


def lacking(evidence: Evidence, reference: str) -> Array:
    """For each word, whether the reference has it nowhere, in any letter case."""
    whole = _spaced(reference)
    return np.array([_spaced(word.label) not in whole for word in evidence.target])


def _spaced(text: str) -> str:
    parts = regex.findall(r"\w+|[^\w\s]", regex.sub(r"[\"„“”«»]", '"', text.casefold().replace("’", "'")))
    return f" {' '.join(parts)} "
