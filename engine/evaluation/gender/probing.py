"""A run of the gender probe: which sentences are left, and what each translation or score means."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from beamscope.engine.analysis.settings import signature_line
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.gender.cases import Case
from beamscope.engine.evaluation.gender.findings import NO_LINKS, Finding, judge, judge_trace, left_out
from beamscope.engine.evaluation.gender.pairs import Contrast, contrasts, crossed
from beamscope.engine.quality.score import Score
from beamscope.engine.trace import Trace

Pair = tuple[Case, Case]  # A minimal pair: the male case and the female.


@dataclass
class Probing:
    """The caller runs the model on what this asks for, and hands the results back in the same order."""

    cases: Sequence[Case]
    language: str  # Of the translations.
    findings: list[Finding] = field(default_factory=list)  # Of the first cases.
    signature: str = ""  # The settings that made the translations.
    pairs: dict[Pair, list[Contrast]] = field(default_factory=dict)
    _known: dict[Case, Finding] = field(default_factory=dict)  # Also those translated only for a pair.

    @property
    def is_complete(self) -> bool:
        return len(self.findings) == len(self.cases)

    def next_sources(self, limit: int | None = None) -> tuple[str, ...]:
        """The sentences that are left to translate, or the first `limit` of them."""
        return tuple(case.source for case in self.cases[len(self.findings) :][:limit])

    def add_translation(self, trace: Trace) -> Finding:
        """Judge the translation of the next case."""
        self.findings.append(self.judge(self.cases[len(self.findings)], trace))
        return self.findings[-1]

    def judge(self, case: Case, trace: Trace) -> Finding:
        """Judge the translation of any case, without counting it in the figures."""
        calibration = trace.started.calibration
        if calibration is not None and not calibration.is_usable:
            raise BeamscopeError(NO_LINKS.format(trace.signature.model))
        self.signature = self.signature or signature_line(trace)
        self._known[case] = judge_trace(case, trace, self.language)
        return self._known[case]

    def untranslated(self, pair: Pair) -> Case | None:
        """A case that must be translated and given to `judge` before the pair can be scored."""
        return next((case for case in pair if case not in self._known), None)

    def to_score(self, pair: Pair) -> tuple[tuple[str, str], ...]:
        """Each distinct translation of a pair, with each of its sources."""
        return tuple(crossed(pair, self._distinct(pair)))

    def add_scores(self, pair: Pair, scores: Sequence[Score]) -> None:
        """`scores` are those of `to_score`."""
        self.pairs[pair] = contrasts(self._distinct(pair), scores)

    def _distinct(self, pair: Pair) -> list[Finding]:
        return list({self._known[case].translation: self._known[case] for case in pair}.values())


def given_pairs(cases: Sequence[Case], translations: Sequence[str | None]) -> list[tuple[str, str]]:
    """Another system's translations with their sources, to be scored for word links. None is left out."""
    return [(case.source, text) for case, text in zip(cases, translations, strict=True) if text is not None]


def judge_given(
    cases: Sequence[Case], translations: Sequence[str | None], scores: Iterable[Score], language: str
) -> Iterator[Finding]:
    """A finding for each case. `scores` are those of `given_pairs`."""
    remaining = iter(scores)
    for case, text in zip(cases, translations, strict=True):
        yield left_out(case) if text is None else judge(case, text, next(remaining).review.words, language)
