"""How good links, risks and flags are, on the odd items of the labelled data, which nothing was tuned on."""

import argparse
import os
import random
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import regex

from beamscope.engine import Translator
from beamscope.engine.alignment.gold import Links, accuracy
from beamscope.engine.alignment.heads import Sample, as_spaced
from beamscope.engine.alignment.links import WordLinks
from beamscope.engine.alignment.store import shipped
from beamscope.engine.calibrating import Calibrator, sample_of
from beamscope.engine.documents.parallel import read_parallel
from beamscope.engine.events import Array
from beamscope.engine.job import Job
from beamscope.engine.models.info import STARTER_MODEL
from beamscope.engine.models.loading import load_model
from beamscope.engine.scoring import spaced_words
from benchmarks import labelled

Plant = Callable[[str, str, random.Random], str | None]
"""From a source and its translation to a faulty translation, if there is room for the fault."""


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
    print(f"{len(words)} words: AUC {_auc(risk, bad):.3f}, by log-probability {_auc(-log_prob, bad):.3f}")
    _print_calibration(risk, bad)
    scores = [translator.score(item.source, item.target, target="de") for item in items]
    risk, human = np.array([each.review.risk for each in scores]), [item.z_mean for item in items]
    ours, plain = (np.corrcoef(-x, human)[0, 1] for x in (risk, np.array([s.cross_entropy for s in scores])))
    print(f"{len(items)} segments: Pearson {ours:.3f}, by mean log-probability {plain:.3f}")
    _print_calibration(risk, np.array([item.poor for item in items]))


def transfer(data: Path, name: str) -> None:
    """Sentence risk on every third MQM output."""
    translator, penalties = Translator.load(name, device="cpu"), labelled.penalised(data)
    pairs = list(penalties)[::3]
    scores, human = list(translator.score_many(pairs, target="de")), [penalties[pair] for pair in pairs]
    ours = np.corrcoef([each.review.risk for each in scores], human)[0, 1]
    plain = np.corrcoef([each.cross_entropy for each in scores], human)[0, 1]
    print(f"{len(pairs)} MQM outputs: Pearson {ours:.3f}, by mean log-probability {plain:.3f}")


def _auc(scores: Array, labels: Array) -> float:
    others = np.sort(scores[~labels])
    below = np.searchsorted(others, scores[labels], "left") + np.searchsorted(others, scores[labels], "right")
    return float(below.mean() / 2 / len(others))


def _print_calibration(risk: Array, outcome: Array) -> None:
    fifths = np.array_split(np.argsort(risk), 5)
    print(
        "  predicted/observed by fifths:", *(f"{risk[f].mean():.2f}/{outcome[f].mean():.2f}" for f in fifths)
    )


def flags(data: Path, name: str) -> None:
    translator, rng = Translator.load(name, device="cpu"), random.Random(1)

    def kinds(source: str, target: str) -> set[str]:
        return {flag.kind for flag in translator.score(source, target, target="de").flags}

    clean = labelled.faultless(data, 1)
    found = [kinds(*pair) for pair in clean]
    shares = {kind: f"{n / len(clean):.1%}" for kind, n in Counter(k for each in found for k in each).items()}
    print(f"{len(clean)} segments free of errors: {np.mean(list(map(bool, found))):.1%} flagged {shares}")
    news = read_parallel([data / f"wmt/newstest2014.en-de.{side}" for side in ("en", "de")])
    plants: list[tuple[str, Plant, Sequence[Sequence[str]]]] = [
        ("omission", _drop_clause, clean),
        ("repetition", _loop, clean),
        ("number", _change_number, news),
        ("name", _change_name, news),
    ]
    for kind, plant, pairs in plants:
        faulty = [(s, wrong) for s, t in rng.sample(pairs, len(pairs)) if (wrong := plant(s, t, rng))][:300]
        print(
            f"{len(faulty)} planted, {kind}: {np.mean([kind in kinds(*pair) for pair in faulty]):.1%} caught"
        )


def _drop_clause(source: str, target: str, rng: random.Random) -> str | None:
    """Three or more words between commas."""
    clauses = regex.split(r"(?<=[,;:]) ", target)
    long = [index for index, clause in enumerate(clauses) if len(clause.split()) >= 3]
    if len(clauses) < 2 or not long:
        return None
    del clauses[rng.choice(long)]
    return regex.sub(r"[,;:]$", ".", " ".join(clauses))


def _loop(source: str, target: str, rng: random.Random) -> str | None:
    """One to five words, said two to four more times."""
    words = target.split()
    end = rng.randint(1, len(words))
    return " ".join(
        words[:end] + words[max(end - rng.randint(1, 5), 0) : end] * rng.randint(2, 4) + words[end:]
    )


def _change_number(source: str, target: str, rng: random.Random) -> str | None:
    """One digit."""
    if not (places := [found.start() for found in regex.finditer(r"[0-9]", target)]):
        return None
    place = rng.choice(places)
    return target[:place] + rng.choice("123456789".replace(target[place], "")) + target[place + 1 :]


def _change_name(source: str, target: str, rng: random.Random) -> str | None:
    names = [name for name in regex.findall(r"(?<=\w )\p{Lu}\p{Ll}{3,}\b", source) if target.count(name) == 1]
    return target.replace(rng.choice(names), rng.choice(["Weber", "Lisbon", "Sandra"])) if names else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    measures = {each.__name__: each for each in (links, risks, transfer, flags)}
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
