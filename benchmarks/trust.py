"""How good links and risks are, on data that nothing was tuned on."""

import argparse
import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sacrebleu import sentence_chrf

from beamscope.engine import Translator
from beamscope.engine.alignment.gold import Links, accuracy
from beamscope.engine.alignment.heads import Sample, as_spaced
from beamscope.engine.alignment.links import WordLinks, link_words
from beamscope.engine.alignment.store import shipped
from beamscope.engine.events import Array
from beamscope.engine.inference.calibrating import Calibrator, sample_of
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.scoring import spaced_words
from beamscope.engine.models.loading import load_model
from beamscope.engine.quality.review import judge
from beamscope.engine.quality.risk_scale import WORD_LEVELS
from beamscope.engine.registry.info import STARTER_MODEL
from beamscope.engine.translator import job_for
from benchmarks import labelled, own_output
from benchmarks.own_output import Own, lacking


def links(data: Path, name: str) -> None:
    model = load_model(name, "cpu", "exact")
    calibrations = {"self-calibrated": Calibrator(model).afresh(), "shipped": shipped().get(name)}
    print(f"anchor agreement {Calibrator(model).wait().agreement:.2f}")
    for language in ("de", "fr"):
        job, pairs = Job(model, "en", language, None, "result"), labelled.aligned(data, language)[1::2]
        samples = [sample for pair in pairs if (sample := sample_of(job, pair.source, pair.target))]
        found = {"averaged attention": [_averaged(sample) for sample in samples]} | {
            label: [as_spaced(sample.links(calibration), sample.evidence) for sample in samples]
            for label, calibration in calibrations.items()
            if calibration
        }
        for label, each in found.items():
            result = accuracy(each, [pair.gold for pair in pairs])
            print(f"{language}, {len(samples)} pairs, {label}: AER {result.error_rate:.1f}")


def _averaged(sample: Sample) -> Links:
    """Each target word to the source word with the most attention, in the mean of all heads."""
    mean, evidence = sample.attention[0].mean(0), sample.evidence
    best = mean == mean.max(1, keepdims=True)
    return as_spaced(WordLinks(evidence.source, evidence.target, best, mean, 0.5), evidence)


def risks(data: Path, name: str) -> None:
    translator, items = Translator.load(name, device="cpu"), labelled.rated(data)[1::2]
    words = [
        word
        for item in items
        for word in spaced_words(translator.score(*item.tokenised, target="de"), item.tokenised[1])
    ]
    bad = np.concatenate([item.bad for item in items])
    risk, log_prob = (np.array([getattr(word, field) for word in words]) for field in ("risk", "log_prob"))
    print(f"{len(words)} words: AUC {auc(risk, bad):.3f}, by log-probability {auc(-log_prob, bad):.3f}")
    _print_calibration(risk, bad)
    scores = [translator.score(item.source, item.target, target="de") for item in items]
    risk, human = np.array([each.review.risk for each in scores]), [item.z_mean for item in items]
    ours, plain = (np.corrcoef(-x, human)[0, 1] for x in (risk, np.array([s.cross_entropy for s in scores])))
    print(f"{len(items)} segments: Pearson {ours:.3f}, by mean log-probability {plain:.3f}")
    _print_calibration(risk, np.array([item.poor for item in items]))


def own(data: Path, name: str) -> None:
    """The model's own output, against labels that are derived from references."""
    translator = Translator.load(name, device="cpu")
    for title, language, pairs in (
        ("newstest2014", "de", own_output.news(data, "newstest2014", "de")),
        ("post-edits", "de", [(item.tokenised[0], item.post_edit) for item in labelled.rated(data)[1::2]]),
        ("PostgreSQL", "de", own_output.lines(data / "domain/postgresql-test", "de")),
        ("French", "fr", own_output.news(data, "newsdiscussdev2015", "fr")),
    ):
        print_own(title, own_output.translated(job_for(translator, "en", language, capture="full"), pairs))


def print_own(title: str, outputs: Sequence[Own]) -> None:
    evidences = [each.evidence for each in outputs]
    reviews = [judge(each, link_words(each)) for each in evidences]
    alone = [
        word.risk for each in evidences for word in judge(replace(each, rivals=()), link_words(each)).words
    ]
    words = [word for review in reviews for word in review.words]
    bad = np.concatenate([lacking(each.evidence, each.reference) for each in outputs])
    risk, surprise = np.array([word.risk for word in words]), np.array([-word.log_prob for word in words])
    sentences = np.split(np.arange(len(words)), np.cumsum([len(each.words) for each in reviews])[:-1])
    draws = np.random.default_rng(1).integers(len(sentences), size=(300, len(sentences)))
    samples = (np.concatenate([sentences[index] for index in draw]) for draw in draws)
    low, high = np.quantile(
        [auc(risk[s], bad[s]) - auc(surprise[s], bad[s]) for s in samples], [0.025, 0.975]
    )
    print(f"{title}: {len(outputs)} sentences, {len(words)} words, {bad.mean():.0%} not in the reference")
    print(f"  AUC {auc(risk, bad):.3f}, without rivals {auc(np.array(alone), bad):.3f}")
    print(f"  by log-probability {auc(surprise, bad):.3f}, 95% interval of the gain {low:.3f} to {high:.3f}")
    _print_calibration(risk, bad)
    for level in WORD_LEVELS:
        tinted = (risk >= level) & [word.origin == "model" for word in words]
        found = f"precision {bad[tinted].mean():.0%}, recall {tinted[bad].mean():.0%}"
        print(f"  {tinted.mean():.0%} tinted from {level:.0%}: {found}")
    chrf = [sentence_chrf(each.evidence.text, [each.reference]).score for each in outputs]
    ours = np.corrcoef([-each.risk for each in reviews], chrf)[0, 1]
    plain = np.corrcoef([np.mean(each.log_probs) for each in evidences], chrf)[0, 1]
    print(f"  sentences: Pearson with chrF {ours:.3f}, by mean log-probability {plain:.3f}")


def transfer(data: Path, name: str) -> None:
    """Sentence risk on every third MQM output."""
    translator, penalties = Translator.load(name, device="cpu"), labelled.penalised(data)
    pairs = list(penalties)[::3]
    scores, human = (
        list(translator.score_many(pairs, target="de")),
        [penalties[pair] for pair in pairs],
    )
    ours = np.corrcoef([each.review.risk for each in scores], human)[0, 1]
    plain = np.corrcoef([each.cross_entropy for each in scores], human)[0, 1]
    print(f"{len(pairs)} MQM outputs: Pearson {ours:.3f}, by mean log-probability {plain:.3f}")


def auc(scores: Array, labels: Array) -> float:
    others = np.sort(scores[~labels])
    below = np.searchsorted(others, scores[labels], "left") + np.searchsorted(others, scores[labels], "right")
    return float(below.mean() / 2 / len(others))


def _print_calibration(risk: Array, outcome: Array) -> None:
    fifths = np.array_split(np.argsort(risk), 5)
    print(
        "  predicted/observed by fifths:", *(f"{risk[f].mean():.2f}/{outcome[f].mean():.2f}" for f in fifths)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    measures = {each.__name__: each for each in (links, risks, own, transfer)}
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default=STARTER_MODEL)
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder
    ):  # The user's own calibrations are neither read nor replaced.
        os.environ["BEAMSCOPE_CONFIG"] = folder
        measures[arguments.measure](arguments.data, arguments.model)


if __name__ == "__main__":
    main()
