"""Fit heads.json and weights.json in resources/, with t5-small, on even items and newstest2013."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from beamscope.engine.alignment.gold import Spaced
from beamscope.engine.alignment.heads import choose_by_gold, unit_links
from beamscope.engine.alignment.links import FAINTEST, link_features, link_words
from beamscope.engine.analysis.evidence import Evidence
from beamscope.engine.analysis.weights import Features, logistic, weights
from beamscope.engine.events import Array, Calibration
from beamscope.engine.inference.calibrating import sample_of
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.scoring import force
from beamscope.engine.models.loading import Model, load_model
from beamscope.engine.quality.origins import origins_of
from beamscope.engine.quality.risk import given_segment_features, own_segment_features, word_risks
from beamscope.engine.quality.word_features import rival_features, word_features
from beamscope.engine.registry.info import STARTER_MODEL
from benchmarks import labelled, own_output
from benchmarks.own_output import Own, lacking

RESOURCES = Path(__file__).parent.parent / "resources"
_RIDGE = 3.0  # On standardised features.
WORD_RIDGE = 40.0


class Table:
    """Rows for a logistic regression. A label may be a share."""

    def __init__(self, ridge: float = _RIDGE) -> None:
        self._ridge = ridge
        self._names: list[str] = []
        self._rows: list[Array] = []
        self._labels: list[Array] = []

    def add(self, features: Features, labels: Array, wanted: Array | None = None) -> None:
        wanted = np.ones(labels.shape, bool) if wanted is None else wanted
        self._names = list(features)
        self._rows.append(np.stack([np.broadcast_to(v, labels.shape)[wanted] for v in features.values()], 1))
        self._labels.append(labels[wanted])

    def fit(self) -> dict[str, float]:
        """By Newton's method."""
        rows, labels = np.concatenate(self._rows).astype(float), np.concatenate(self._labels)
        mean, spread = rows.mean(0), rows.std(0)
        design = np.c_[(rows - mean) / spread, np.ones(len(rows))]
        ridge, found = np.diag([self._ridge] * len(mean) + [0]), np.zeros(len(mean) + 1)
        for _ in range(15):
            chance = 1 / (1 + np.exp(-design @ found))
            curvature = (design.T * (chance * (1 - chance))) @ design + ridge
            found -= np.linalg.solve(curvature, design.T @ (chance - labels) + ridge @ found)
        slopes = found[:-1] / spread
        named = {"bias": found[-1] - slopes @ mean} | dict(zip(self._names, slopes, strict=True))
        return {name: round(float(value), 4) for name, value in named.items()}


def fit_links(model: Model, data: Path) -> Calibration:
    samples, golds = [], []
    for language in ("de", "fr"):
        job = Job(model, "en", language, None, "result")
        for pair in labelled.aligned(data, language)[::2]:
            if sample := sample_of(job, pair.source, pair.target):
                samples.append(sample)
                golds.append(pair.gold)
    # The threshold is the default, so that it does not depend on the weights that are being replaced.
    heads = replace(choose_by_gold(samples, golds), origin="shipped", threshold=Calibration((), ()).threshold)
    table = Table()
    for sample, gold in zip(samples, golds, strict=True):
        features = link_features(sample.maps(heads), sample.evidence, heads)
        sure, possible = (np.zeros(np.shape(features["share"]), bool) for _ in range(2))
        for matrix, links in ((sure, gold.sure), (possible, gold.possible)):
            for i, j in unit_links(sample.evidence, links):
                matrix[j, i] = True
        table.add(features, sure, (features["share"] > FAINTEST) & (sure | ~possible))
    weights()["link"] = table.fit()
    return heads


def fit_given(items: Sequence[labelled.Rated], forced: Sequence[tuple[Evidence, Evidence]]) -> None:
    """Words are learnt from the tokenised text and from the text as written, since users bring both."""
    words, segments = Table(WORD_RIDGE), Table()
    for item, both in zip(items, forced, strict=True):
        for evidence in both:
            if (labels := word_labels(evidence, item)) is not None:
                words.add(word_features(evidence, link_words(evidence), origins_of(evidence)), labels)
    weights()["given word"] = words.fit()
    for item, (_, evidence) in zip(items, forced, strict=True):
        links, origins = link_words(evidence), origins_of(evidence)
        risks = word_risks(evidence, links, origins)
        segments.add(given_segment_features(evidence, links, risks, origins), np.array([item.poor]))
    weights()["given segment"] = segments.fit()


def fit_poorness(items: Sequence[labelled.Rated], written: Sequence[Evidence]) -> dict[str, float]:
    """How the share of raters who judge a text poor follows from the words that its post-edit lacks."""
    table = Table()
    for item, evidence in zip(items, written, strict=True):
        table.add(_changes(lacking(evidence, item.post_edit)), np.array([item.poor]))
    return table.fit()


def fit_own(edited: Sequence[Own], news: Sequence[Own], poorness: dict[str, float]) -> None:
    """News references are freer than post-edits, so they get a bias of their own, which is dropped."""
    outputs = [(own, {"news": 0.0}) for own in edited] + [(own, {"news": 1.0}) for own in news]
    alone, rivalled, segments = Table(WORD_RIDGE), Table(WORD_RIDGE), Table()
    for own, corpus in outputs:
        evidence, labels = own.evidence, lacking(own.evidence, own.reference)
        features: Features = {**word_features(evidence, link_words(evidence), origins_of(evidence)), **corpus}
        alone.add(features, labels)
        if evidence.rivals:
            rivalled.add({**features, **rival_features(evidence)}, labels)
    weights()["own word"], weights()["own word with rivals"] = alone.fit(), rivalled.fit()
    for own, corpus in outputs:
        evidence, origins = own.evidence, origins_of(own.evidence)
        risks = word_risks(evidence, link_words(evidence), origins)
        poor = logistic(poorness, _changes(lacking(evidence, own.reference)))
        segments.add({**own_segment_features(risks, origins), **corpus}, poor[None])
    weights()["own segment"] = segments.fit()
    for each in weights().values():
        each.pop("news", None)


def _changes(changed: Array) -> Features:
    return {"share": changed.mean()}


def word_labels(evidence: Evidence, item: labelled.Rated) -> Array | None:
    """Tags are carried over letter by letter. None if the texts differ in more than spaces."""
    tagged = Spaced(item.tokenised[1]).words
    if "".join(tagged) != "".join(evidence.text.split()):
        return None
    bad = np.zeros(len(evidence.text), bool)
    bad[[not letter.isspace() for letter in evidence.text]] = np.repeat(item.bad, list(map(len, tagged)))
    return np.array([bad[slice(*word.span)].any() for word in evidence.target if word.span])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    model = load_model(STARTER_MODEL, "cpu", "exact")
    job = Job(model, "en", "de", None, "result")
    job.calibration = fit_links(model, data)
    items = labelled.rated(data)[::2]
    forced = [(force(job, *x.tokenised).evidence, force(job, x.source, x.target).evidence) for x in items]
    job.capture = "full"
    edited = own_output.translated(job, own_output.post_edited(items))
    fit_given(items, forced)
    fit_own(
        edited,
        own_output.translated(job, own_output.news(data, "newstest2013", "de")),
        fit_poorness(items, [written for _, written in forced]),
    )
    (RESOURCES / "heads.json").write_bytes(msgspec.json.encode({STARTER_MODEL: job.calibration}) + b"\n")
    (RESOURCES / "weights.json").write_text(json.dumps(weights(), indent=2) + "\n")


if __name__ == "__main__":
    main()
