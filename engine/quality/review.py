"""A translation's links, risks and flags, put together."""

import sys
from collections.abc import Iterable
from dataclasses import replace

from beamscope.engine.alignment.links import WordLinks, link_words
from beamscope.engine.analysis.evidence import Evidence, evidence_of
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import Calibration, Flag, Review, Word
from beamscope.engine.quality.checks import checked
from beamscope.engine.quality.flags import writing_flags
from beamscope.engine.quality.origins import origins_of
from beamscope.engine.quality.repetition import repetition_flags
from beamscope.engine.quality.risk import segment_risk, word_risks
from beamscope.engine.quality.risk_scale import is_measured
from beamscope.engine.quality.terms import term_flags
from beamscope.engine.trace import Trace


def review(evidence: Evidence, flagged: Iterable[Flag]) -> tuple[Review | None, tuple[Flag, ...]]:
    """The review, and `flagged` with all further flags.

    For a prompt as typed there is no review, since its output is free to differ from it.
    """
    started = evidence.started
    flags = (
        *flagged,
        *repetition_flags(started.source, evidence.text),
    )
    if started.signature.task != "translate":
        return None, (*flags, *term_flags(evidence.text, started.signature.decoding))
    links = link_words(evidence)
    judged = judge(evidence, links)
    flags += tuple(term_flags(evidence.text, started.signature.decoding, started, judged.words))
    return judged, checked(evidence, links, flags)


def judge(evidence: Evidence, links: WordLinks | None) -> Review:
    """Risks and links, also for a translation that is unfinished."""
    started, origins = evidence.started, origins_of(evidence)
    risks = word_risks(evidence, links, origins)
    sources: dict[int, list[tuple[int, int]]] = {}
    for i, j in sorted(links.pairs) if links else ():
        sources.setdefault(j, []).extend(filter(None, [evidence.source[i].span]))
    words = tuple(
        Word(
            unit.label,
            unit.span,
            sum(evidence.log_probs[index] for index in unit.tokens),
            risk,
            tuple(sources.get(j, ())),
            origins[j],
            evidence.pair_of(unit),
        )
        for j, (unit, risk) in enumerate(zip(evidence.target, risks.tolist(), strict=True))
        if unit.span
    )
    measured = is_measured(started.signature.model, started.source_language, started.target_language)
    measured = measured and not (started.signature.decoding.heads_off or any(word.pair for word in words))
    return Review(segment_risk(evidence, links, risks, origins), words, measured and links is not None)


def review_branch(branch: Branch) -> tuple[Review | None, tuple[Flag, ...]]:
    """For any finished hypothesis of a recorded search."""
    trace = branch.trace
    long_source = (flag for flag in trace.flags if flag.kind == "length-limit" and flag.source_spans)
    written = writing_flags(trace.started, branch.nodes, sys.maxsize, branch.spelling)
    return review(evidence_of(branch), (*written, *long_source))


def adopt(trace: Trace, calibration: Calibration) -> None:
    """Give links to a search that was recorded before its model was calibrated."""
    trace.started = replace(trace.started, calibration=calibration)
    if trace.finished and trace.steps:
        judged, flags = review_branch(Branch(trace, trace.best.node))
        trace.finished = replace(trace.finished, review=judged, flags=flags)
