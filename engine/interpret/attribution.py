"""Evidence for a word: which source words, and which earlier target words, made the model write it."""

import math
from typing import get_args

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.findings import Attribution, AttributionQuestion, Method, WordEvidence
from beamscope.engine.interpret.attribution_case import Case
from beamscope.engine.interpret.attribution_gradients import gradient_times_input, integrated_gradients
from beamscope.engine.interpret.attribution_occlusion import occlude, with_and_without_source
from beamscope.engine.interpret.attribution_rival import rival_tokens, spell_rival
from beamscope.engine.interpret.subject import Subject
from beamscope.engine.models.protocol import Prompt
from beamscope.engine.search.tensors import NOT_A_NUMBER

MOST_TOKENS = 512  # On either side. The work grows with the square of the length.
MOST_INTEGRATED_WORDS = 100


def attribute(subject: Subject, question: AttributionQuestion) -> Attribution:
    _check_question(subject, question)
    asked = range(len(question.target_words)) if question.word is None else [question.word]
    written = tuple(word for word in asked if question.target_words[word])
    case, found = Case(subject, question, written, rival_tokens(subject, question)), {}
    if written:
        _check_size(case)
        found = _explain(case)
    # A word without tokens, such as a list's marker, was put there by rule and not by the model.
    nothing = (0.0,) * len(question.source_words)
    words = (found.get(word) or WordEvidence(word, 0.0, nothing, (0.0,) * word, 0.0) for word in asked)
    return Attribution(question, tuple(words), spell_rival(subject, question))


def _explain(case: Case) -> dict[int, WordEvidence]:
    whole, bare = with_and_without_source(case)
    if case.question.method == "occlusion":
        shares = occlude(case, whole)
    elif case.question.method == "gradient":
        shares = gradient_times_input(case)
    else:
        shares = integrated_gradients(case)
    found = {}
    for word, own, unaided, each in zip(case.words, whole, bare, shares, strict=True):
        reliance = own.contrast - unaided.contrast
        if not math.isfinite(sum(each.source) + sum(each.prefix) + reliance):
            raise BeamscopeError(NOT_A_NUMBER)
        found[word] = WordEvidence(
            word, own.log_prob, each.source, each.prefix, reliance, own.rival, each.error
        )
    return found


def check_request(prompt: Prompt, method: str, word: int | None, rival: object) -> None:
    """What can be refused before there is a translation."""
    _check_length("source", len(prompt.tokens), MOST_TOKENS)
    if method not in get_args(Method):
        raise BeamscopeError(f"Unknown method {method!r}. Choose {', '.join(get_args(Method))}.")
    if rival is not None and word is None:
        raise BeamscopeError("A rival stands in place of one word. Say which word.")


def _check_question(subject: Subject, question: AttributionQuestion) -> None:
    check_request(subject.prompt, question.method, question.word, question.rival)
    count = len(question.target_words)
    if question.word is not None and not 0 <= question.word < count:
        raise BeamscopeError(
            f"There is no word {question.word}: the translation has {count:,}, counted from 0."
        )
    sides = (question.source_words, subject.prompt.tokens), (question.target_words, question.tokens)
    if any(not 0 <= index < len(tokens) for words, tokens in sides for word in words for index in word):
        raise BeamscopeError("The words that were asked about are not those of this translation.")


def _check_size(case: Case) -> None:
    longest = max(case.asked_tokens.stop, case.asked_tokens.start + len(case.rival))
    _check_length("translation", longest, min(MOST_TOKENS, case.subject.job.room(case.subject.prompt)))
    if case.question.method == "integrated-gradients" and len(case.words) > MOST_INTEGRATED_WORDS:
        raise BeamscopeError(
            f"Integrated gradients explain up to {MOST_INTEGRATED_WORDS} words at once, and the translation "
            f"has {len(case.words):,}. Choose one word, or another method."
        )


def _check_length(side: str, tokens: int, most: int) -> None:
    if tokens > most:
        raise BeamscopeError(
            f"Evidence is found for up to {most:,} tokens, and the {side} has {tokens:,}. "
            "Split it into sentences."
        )
