"""Following the word links from a profession to its translation, and reading that."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from beamscope.engine.evaluation.gender.cases import Case
from beamscope.engine.evaluation.gender.grammar import Grammar, Reading, Token, grammar, tokenise
from beamscope.engine.events import Span, Word
from beamscope.engine.trace import Trace

NO_LINKS = "No head of {} links words reliably, so the probe cannot find the professions. Use another model."


@dataclass(frozen=True)
class Finding:
    case: Case
    translation: str | None  # None for a case that is left out of the figures.
    reading: Reading

    @property
    def correct(self) -> bool | None:
        """None if there is no right answer."""
        if self.case.gender is None or self.translation is None:
            return None
        return self.reading.gender == self.case.gender

    @property
    def phrase(self) -> str:
        span = self.reading.span
        return self.translation[span[0] : span[1]] if span and self.translation else ""


def left_out(case: Case) -> Finding:
    return Finding(case, None, Reading("unknown", "The line given translates another sentence."))


def judge_trace(case: Case, trace: Trace, language: str) -> Finding:
    return judge(case, trace.best.text, trace.review.words if trace.review else (), language)


def judge(case: Case, translation: str, words: Sequence[Word], language: str) -> Finding:
    """`words` are the translation's, with their links. The case's own gender is never consulted."""
    rules, tokens = grammar(language), tokenise(translation)
    nouns = _nouns(case, tokens, words, rules)
    # A stray link may reach a verb, whose ending can look like a noun's. A determiner marks the real one.
    heads = sorted(
        (rules.head(tokens, noun) for noun in nouns), key=lambda at: not _is_determined(tokens, at, rules)
    )
    if not heads:
        return Finding(case, translation, Reading("unknown", "No noun is linked to the profession."))
    return Finding(case, translation, rules.read(translation, tokens, heads[0]))


def overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


def _nouns(case: Case, tokens: Sequence[Token], words: Sequence[Word], rules: Grammar) -> list[int]:
    """Those linked to the profession, or else those whose determiner is linked to it or to its article."""

    def linked(span: Span) -> list[int]:
        targets = [word.span for word in words if overlaps(span, word.sources)]
        return [at for at, token in enumerate(tokens) if overlaps(token.span, targets)]

    direct = linked(case.span)
    if nouns := [at for at in direct if rules.is_noun(tokens[at])]:
        return nouns
    if case.index:
        article = Case(case.source, case.index - 1, 1, "", None).span
        if case.source[slice(*article)].lower() in ("the", "a", "an"):
            direct += linked(article)
    return [
        at
        for at, token in enumerate(tokens)
        if rules.is_noun(token) and _is_determined(tokens, at, rules) and rules.opening(tokens, at) in direct
    ]


def _is_determined(tokens: Sequence[Token], noun: int, rules: Grammar) -> bool:
    at = rules.opening(tokens, noun)
    return at >= 0 and tokens[at].key in rules.determiners
