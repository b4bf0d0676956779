"""Minimum Bayes risk: the sample that is most like all the others, by chrF (Eikema and Aziz, 2020)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from beamscope.engine.events import Hypothesis, Utilities


def by_consensus(samples: Sequence[Hypothesis]) -> tuple[tuple[Hypothesis, ...], Utilities]:
    """The distinct texts, best first. Each scores its mean chrF against all samples, itself included."""
    from sacrebleu.metrics.chrf import CHRF

    drawn = Counter(sample.text for sample in samples)
    distinct = {sample.text: sample for sample in sorted(samples, key=lambda each: each.log_prob)}
    texts, counts = list(distinct), np.array([drawn[text] for text in distinct])
    judges = [CHRF(references=[[text]]) for text in texts]  # Each reads its reference once.
    matrix = np.array([[judge.corpus_score([text], None).score for judge in judges] for text in texts])
    means = (matrix @ counts / len(samples)).tolist()
    order = sorted(range(len(texts)), key=lambda i: (-means[i], -distinct[texts[i]].log_prob))
    utilities = Utilities(
        tuple(counts[order].tolist()), tuple(map(tuple, matrix[np.ix_(order, order)].tolist()))
    )
    return tuple(replace(distinct[texts[i]], score=means[i]) for i in order), utilities
