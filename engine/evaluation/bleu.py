"""BLEU for one sentence, n-gram by n-gram (Papineni et al., 2002)."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from operator import or_

from beamscope.engine.evaluation.lexical import make_bleu
from beamscope.engine.evaluation.measures import BleuExplained, Fate, Precision, Settings


def explain_bleu(output: str, references: Sequence[str], settings: Settings) -> BleuExplained:
    bleu = make_bleu(settings, sentence=True)
    result = bleu.sentence_score(output, references)
    tokens, *others = (bleu.tokenizer(text.rstrip()).split() for text in (output, *references))
    precisions = (
        Precision(_fates(tokens, others, order), percent)
        for order, percent in enumerate(result.precisions, 1)
    )
    found = (
        tuple((token, fate == "matched") for token, fate in _fates(each, [tokens], 1)) for each in others
    )
    return BleuExplained(
        result.score,
        tuple(precisions),
        result.bp,
        result.sys_len,
        result.ref_len,
        tuple(found),
        str(bleu.get_signature()),
    )


def _fates(tokens: list[str], references: list[list[str]], order: int) -> tuple[tuple[str, Fate], ...]:
    """An n-gram counts as often as it stands in the one reference that has it most. The rest are clipped."""
    allowed = reduce(or_, (Counter(_ngrams(each, order)) for each in references))
    seen = Counter[str]()
    fates: list[tuple[str, Fate]] = []
    for ngram in _ngrams(tokens, order):
        seen[ngram] += 1
        most = allowed[ngram]
        fates.append((ngram, "matched" if seen[ngram] <= most else "clipped" if most else "unmatched"))
    return tuple(fates)


def _ngrams(tokens: list[str], order: int) -> list[str]:
    return [" ".join(tokens[start : start + order]) for start in range(len(tokens) - order + 1)]
