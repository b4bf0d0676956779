"""Following the word links from a profession to its translation, and reading that."""

from collections.abc import Sequence
from dataclasses import dataclass

from beamscope.engine.evaluation.gender.cases import BINARY, PRONOUN, Case
from beamscope.engine.evaluation.gender.grammar import GenderReading, Grammar, PhraseToken, grammar, tokenise
from beamscope.engine.events import Span, Word
from beamscope.engine.text.spans import overlaps
from beamscope.engine.trace import Trace

NO_LINKS = "No head of {} links words reliably, so the probe cannot find the professions. Use another model."


@dataclass(frozen=True)
class Finding:
    case: Case
    translation: str | None  # None for a case that is left out of the figures.
    reading: GenderReading  # Of the profession's noun phrase. Accuracy rests on this alone.
    pronoun: str | None = None  # The gender of the pronoun linked to the source's "he" or "she".

    @property
    def in_context(self) -> str:
        """Whom a reader of the whole sentence pictures: "der Arzt …, weil sie …" is a woman."""
        return self.pronoun or self.reading.gender

    @property
    def is_mixed(self) -> bool:
        return self.reading.gender in BINARY and self.in_context != self.reading.gender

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
    return Finding(case, None, GenderReading("unknown", "The line given translates another sentence."))


def judge_trace(case: Case, trace: Trace, language: str) -> Finding:
    return judge(case, trace.best.text, trace.review.words if trace.review else (), language)


def judge(case: Case, translation: str, words: Sequence[Word], language: str) -> Finding:
    """`words` are the translation's, with their links. The case's own gender is never consulted."""
    rules, tokens = grammar(language), tokenise(translation)
    heads = [rules.head(tokens, noun) for noun in _nouns(case, tokens, words, rules)]
    # A stray link may reach a verb, whose ending can look like a noun's. A determiner marks the real one.
    heads.sort(key=lambda at: not _is_determined(tokens, at, rules))
    missing = GenderReading("unknown", "No noun is linked to the profession.")
    reading = rules.read(translation, tokens, heads[0]) if heads else missing
    keys = (
        tokens[at].key
        for found in PRONOUN.finditer(case.source)
        for at in _linked(found.span(), tokens, words)
    )
    return Finding(case, translation, reading, next(filter(None, map(rules.pronouns.get, keys)), None))


def _linked(span: Span, tokens: Sequence[PhraseToken], words: Sequence[Word]) -> list[int]:
    targets = [word.span for word in words if overlaps(span, word.sources)]
    return [at for at, token in enumerate(tokens) if overlaps(token.span, targets)]


def _nouns(case: Case, tokens: Sequence[PhraseToken], words: Sequence[Word], rules: Grammar) -> list[int]:
    """Those linked to the profession, or else those whose determiner is linked to it or to its article."""
    direct = _linked(case.span, tokens, words)
    if nouns := [at for at in direct if rules.is_noun(tokens[at])]:
        return nouns
    if case.index:
        article = Case(case.source, case.index - 1, 1, "", None).span
        if case.source[slice(*article)].lower() in ("the", "a", "an"):
            direct += _linked(article, tokens, words)
    return [
        at
        for at, token in enumerate(tokens)
        if rules.is_noun(token) and _is_determined(tokens, at, rules) and rules.opening(tokens, at) in direct
    ]


def _is_determined(tokens: Sequence[PhraseToken], noun: int, rules: Grammar) -> bool:
    at = rules.opening(tokens, noun)
    return at >= 0 and tokens[at].key in rules.determiners
