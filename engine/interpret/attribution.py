"""Evidence for a word: which source words, and which earlier target words, made the model write it."""

import math
from typing import get_args

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.findings import Attribution, AttributionQuestion, Method, WordEvidence
from beamscope.engine.interpret import attribution_gradients as gradients
from beamscope.engine.interpret import attribution_occlusion as occlusion
from beamscope.engine.interpret.attribution_case import Case
from beamscope.engine.interpret.attribution_rival import rival_tokens, spell_rival
from beamscope.engine.interpret.subject import Subject
from beamscope.engine.search.tensors import NOT_A_NUMBER


def attribute(subject: Subject, question: AttributionQuestion) -> Attribution:
    _check(subject, question)
    rival = rival_tokens(subject, question)
    case = Case(subject, question, rival)
    measured = occlusion.measure(case)
    if question.method == "occlusion":
        shares = occlusion.occlude(case, measured)
    elif question.method == "gradient":
        shares = gradients.gradient_times_input(case)
    else:
        shares = gradients.integrated_gradients(case)
    words = tuple(
        WordEvidence(index, own.log_prob, each.source, each.prefix, own.reliance, own.rival, each.error)
        for index, own, each in zip(case.words, measured, shares, strict=True)
    )
    if not all(math.isfinite(sum(word.source + word.prefix) + word.source_reliance) for word in words):
        raise BeamscopeError(NOT_A_NUMBER)
    return Attribution(question, words, spell_rival(subject, question))


def _check(subject: Subject, question: AttributionQuestion) -> None:
    if question.method not in get_args(Method):
        raise BeamscopeError(f"Unknown method {question.method!r}. Choose {', '.join(get_args(Method))}.")
    count = len(question.target_words)
    if question.word is not None and not 0 <= question.word < count:
        raise BeamscopeError(
            f"There is no word {question.word}: the translation has {count:,}, counted from 0."
        )
    if question.rival is not None and question.word is None:
        raise BeamscopeError("A rival stands in place of one word. Say which.")
    for words, tokens in (
        (question.source_words, subject.prompt.tokens),
        (question.target_words, question.tokens),
    ):
        if any(not 0 <= index < len(tokens) for word in words for index in word):
            raise BeamscopeError("The words that were asked about are not those of this translation.")
