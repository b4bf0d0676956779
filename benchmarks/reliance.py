"""Whether source reliance would improve word risk or the `addition` flag, and what it would cost.

A word's reliance is its log-probability with the source, less that with the source's words taken away. Each
model is fitted twice, with it and without, on even items or newstest2013, and measured on the other data.
"""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import regex
import torch

from beamscope.engine import Translator
from beamscope.engine.alignment.links import link_words
from beamscope.engine.analysis.evidence import Evidence
from beamscope.engine.analysis.weights import Features, logistic
from beamscope.engine.events import Array, Span
from beamscope.engine.findings import AttributionQuestion
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.scoring import force, prepare, score
from beamscope.engine.interpret.attribution_case import Case
from beamscope.engine.interpret.attribution_occlusion import with_and_without_source
from beamscope.engine.interpret.subject import Subject
from beamscope.engine.quality.origins import origins_of
from beamscope.engine.quality.review import review
from beamscope.engine.quality.word_features import rival_features, word_features
from beamscope.engine.registry.info import STARTER_MODEL
from beamscope.engine.translator import job_for
from benchmarks import labelled, own_output
from benchmarks.fit import WORD_RIDGE, Table, word_labels
from benchmarks.own_output import Pair, lacking
from benchmarks.trust import auc

_CLEAN, _PLANTED = 300, 150  # Segments of each half of the MQM data.
_FALSE_FLAGS = 0.01  # The share of the even error-free segments that a fitted flag may mark.


@dataclass(frozen=True)
class Sentence:
    evidence: Evidence
    features: Features  # Today's.
    reliance: Features
    labels: Array  # For each word.


def word_reliance(job: Job, evidence: Evidence) -> Array:
    """In nats, for each word, as the evidence for a word reports it."""
    words = (tuple(word.tokens for word in side) for side in (evidence.source, evidence.target))
    question = AttributionQuestion(tuple(piece.id for piece in evidence.pieces), next(words), next(words))
    subject = Subject(job, job.build_prompt(evidence.started.source))
    whole, bare = with_and_without_source(Case(subject, question, tuple(range(len(evidence.target))), ()))
    return np.array([own.log_prob - other.log_prob for own, other in zip(whole, bare, strict=True)])


def described(job: Job, evidence: Evidence, labels: Array) -> Sentence:
    features = word_features(evidence, link_words(evidence), origins_of(evidence))
    if not evidence.is_given:
        features |= rival_features(evidence)
    reliance = word_reliance(job, evidence)
    squashed = np.arcsinh(reliance)
    around = np.pad(squashed, 1, mode="edge")
    added = {
        "reliance": squashed,
        "reliance per token": np.arcsinh(reliance / [len(word.tokens) for word in evidence.target]),
        "no reliance": np.exp(-abs(reliance)),
        "reliance of its neighbours": (around[:-2] + around[2:]) / 2,
        "reliance overall": squashed.mean(),
    }
    return Sentence(evidence, features, added, labels)


def fitted(tuning: Sequence[Sentence], *, with_reliance: bool) -> Callable[[Sentence], Array]:
    """A logistic model of the labels."""

    def features(sentence: Sentence) -> Features:
        return {**sentence.features, **sentence.reliance} if with_reliance else sentence.features

    table = Table(WORD_RIDGE)
    for sentence in tuning:
        table.add(features(sentence), sentence.labels)
    weights = table.fit()
    return lambda sentence: logistic(weights, features(sentence))


def print_auc(title: str, tuning: Sequence[Sentence], test: Sequence[Sentence]) -> None:
    """The interval is from resampling sentences."""
    before, after = (
        np.concatenate(list(map(fitted(tuning, with_reliance=each), test))) for each in (False, True)
    )
    bad = np.concatenate([each.labels for each in test])
    alone = auc(-np.concatenate([each.reliance["reliance"] for each in test]), bad)
    words = np.split(np.arange(len(bad)), np.cumsum([len(each.labels) for each in test])[:-1])
    draws = np.random.default_rng(1).integers(len(words), size=(300, len(words)))
    samples = (np.concatenate([words[index] for index in draw]) for draw in draws)
    low, high = np.quantile([auc(after[s], bad[s]) - auc(before[s], bad[s]) for s in samples], [0.025, 0.975])
    print(f"{title}, {len(bad)} words: AUC {auc(before, bad):.3f}, with reliance {auc(after, bad):.3f}")
    print(f"  95% interval of the gain {low:.4f} to {high:.4f}; low reliance alone {alone:.3f}")


def given(job: Job, data: Path) -> None:
    def half(items: Sequence[labelled.Rated]) -> list[Sentence]:
        forced = ((force(job, *item.tokenised).evidence, item) for item in items)
        tagged = ((evidence, word_labels(evidence, item)) for evidence, item in forced)
        return [described(job, evidence, labels) for evidence, labels in tagged if labels is not None]

    items = labelled.rated(data)
    print_auc("MLQE-PE", half(items[::2]), half(items[1::2]))


def own(job: Job, data: Path) -> None:
    def translated(pairs: Sequence[Pair]) -> list[Sentence]:
        outputs = (each for each in own_output.translated(job, pairs) if each.evidence.rivals)
        return [described(job, each.evidence, lacking(each.evidence, each.reference)) for each in outputs]

    tuning, test = (own_output.news(data, name, "de") for name in ("newstest2013", "newstest2014"))
    print_auc("Own output", translated(tuning[::2]), translated(test))


def additions(job: Job, data: Path) -> None:
    """A clause of another segment is planted in a translation that has no error."""
    (even_clean, even_planted), (clean, planted) = (_with_additions(job, data, half) for half in (0, 1))

    def report(title: str, is_flagged: Callable[[Sentence], bool]) -> None:
        caught, false = (sum(map(is_flagged, each)) for each in (planted, clean))
        print(f"{title}: {caught} of {len(planted)} caught, {false} of {len(clean)} free of errors flagged")

    report("Today's flag", lambda each: any(f.kind == "addition" for f in review(each.evidence, ())[1]))
    for title, with_reliance in (("Fitted on today's features", False), ("With reliance", True)):
        worst = partial(_worst_run, fitted(even_clean + even_planted, with_reliance=with_reliance))
        least = np.quantile(list(map(worst, even_clean)), 1 - _FALSE_FLAGS)
        report(title, lambda each, worst=worst, least=least: worst(each) > least)  # type: ignore[misc]


def _worst_run(chances: Callable[[Sentence], Array], sentence: Sentence) -> float:
    """The highest sum of the chances of three words in a row."""
    return float(np.convolve(chances(sentence), np.ones(3)).max())


def _with_additions(job: Job, data: Path, half: int) -> tuple[list[Sentence], list[Sentence]]:
    def labelled_by(source: str, target: str, added: Span = (0, 0)) -> Sentence:
        evidence = force(job, source, target).evidence
        starts = np.array([word.span[0] for word in evidence.target if word.span])
        return described(job, evidence, (added[0] <= starts) & (starts < added[1]))

    rng = random.Random(1)
    pairs = list(dict(labelled.faultless(data, half)).items())  # One translation of each source.
    pairs = rng.sample(pairs, min(_CLEAN, len(pairs)))
    planted = []
    for source, target in pairs[:_PLANTED]:
        others = " ".join(text for _, text in pairs if text != target)
        clause = ", " + rng.choice(regex.findall(r"(?<=, )\w+(?: \w+){2,7}(?=[,.])", others))
        place = rng.choice(
            [found.start() for found in regex.finditer(r", |\W*$", target)][:-1] or [len(target)]
        )
        text = target[:place] + clause + target[place:]
        planted.append(labelled_by(source, text, (place, place + len(clause))))
    return [labelled_by(*pair) for pair in pairs], planted


def cost(job: Job, data: Path) -> None:
    """CPU time. The pass and the work that it would be added to take turns, sentence by sentence."""
    job.capture = "result"
    pairs = own_output.news(data, "newstest2014", "de")
    works: list[tuple[str, Callable[[str, str], object], Sequence[Pair]]] = [
        ("scoring", partial(score, job), pairs[:30]),
        ("beam search", lambda source, _: list(job.stream(source)), pairs[30:60]),
    ]
    for title, work, sentences in works:
        plain = extra = 0.0
        for pair in sentences:
            plain += _seconds(partial(work, *pair))
            extra += _seconds(partial(_without_source, job, [t.piece.id for t in prepare(job, *pair)[1]]))
        print(f"With reliance, {title} takes {1 + extra / plain:.2f} times as long")


@torch.inference_mode()
def _without_source(job: Job, ids: list[int]) -> None:
    """All that reliance adds, since the log-probabilities with the source are known."""
    job.network.force(job.build_prompt(""), ids).logits.log_softmax(1)


def _seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    measures = {each.__name__: each for each in (given, own, additions, cost)}
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BEAMSCOPE_CONFIG"] = folder  # The user's own calibrations are neither read nor replaced.
        job = job_for(Translator.load(STARTER_MODEL, device="cpu"), "en", "de", capture="full")
        measures[arguments.measure](job, arguments.data)


if __name__ == "__main__":
    main()
