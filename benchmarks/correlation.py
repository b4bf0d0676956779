"""How well each metric agrees with human judges: MQM on TED talks, and for WMD to source also MLQE-PE."""

import argparse
import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import stats

from beamscope.engine.evaluation.measures import LOWER_IS_BETTER, TITLES, ScoredSegment, Scorer, Settings
from beamscope.engine.evaluation.scorers import scorer_for
from beamscope.engine.events import Array
from beamscope.engine.storage.plaintext import read_text

_BATCH = 104  # Eight segments' outputs, which share their references.


def _rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(read_text(path).split("\n"), delimiter="\t", quoting=csv.QUOTE_NONE))


def _unmarked(text: str) -> str:
    return text.replace("<v>", "").replace("</v>", "")


def read_mqm(path: Path, every: int) -> tuple[list[ScoredSegment], Array]:
    """Segments, with the systems in turn, and minus the raters' mean penalty: [segments, systems]."""
    texts = {}
    penalties: dict[tuple[int, str], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for row in _rows(path):
        key = int(row["seg_id"]), row["system"]
        texts[key] = _unmarked(row["source"]), _unmarked(row["target"])
        minor = 0.1 if row["category"] == "Fluency/Punctuation" else 1
        penalties[key][row["rater"]] += {"Major": 5, "Minor": minor, "No-error": 0}[row["severity"]]
    numbers, systems = sorted({n for n, _ in texts})[::every], sorted({s for _, s in texts} - {"ref"})
    segments = [ScoredSegment(*texts[n, s], (texts[n, "ref"][1],)) for n in numbers for s in systems]
    return segments, -np.array([[np.mean([*penalties[n, s].values()]) for s in systems] for n in numbers])


def _measure(scorer: Scorer, segments: Sequence[ScoredSegment]) -> Array:
    distinct, found = list(dict.fromkeys(segments)), dict[ScoredSegment, list[float]]()
    for start in range(0, len(distinct), _BATCH):
        batch = distinct[start : start + _BATCH]
        found.update(zip(batch, scorer.statistics(batch), strict=True))
    return np.array([found[each] for each in segments])


def _pearson(scores: Array, human: Array) -> str:
    result = stats.pearsonr(scores, human)
    return "{:.2f} ({:.2f} to {:.2f})".format(result.statistic, *result.confidence_interval())


def _agreement(scores: Array, human: Array) -> str:
    return f"{stats.pearsonr(scores, human).statistic:.3f} | {stats.kendalltau(scores, human).statistic:.3f}"


def mqm(path: Path, every: int) -> None:
    segments, human = read_mqm(path, every)
    print(f"MQM: {len(human)} segments x {human.shape[1]} systems")
    print("| Metric | Segment r | Segment τ | System r (95%) | System τ |\n|---|---|---|---|---|")
    for metric, title in TITLES.items():
        scorer, sign = scorer_for(metric, Settings("de")), -1 if metric in LOWER_IS_BETTER else 1
        statistics = _measure(scorer, segments)
        each = sign * np.array([scorer.segment_score(row) for row in statistics])
        whole = sign * np.array([scorer.corpus_score(r) for r in statistics.reshape(*human.shape, -1).sum(0)])
        system = f"{_pearson(whole, human.mean(0))} | {stats.kendalltau(whole, human.mean(0)).statistic:.2f}"
        print(f"| {title} | {_agreement(each, human.ravel())} | {system} |", flush=True)


def mlqe(path: Path, every: int) -> None:
    rows = _rows(path)[::every]
    segments = [ScoredSegment(row["original"], row["translation"], ()) for row in rows]
    human = np.array([float(row["z_mean"]) for row in rows])
    print(f"MLQE-PE: {len(rows)} segments\n| Metric | r (95%) | τ |\n|---|---|---|")
    scores = -_measure(scorer_for("wmd-source", Settings("de")), segments)[:, 0]
    print(f"| WMD to source | {_pearson(scores, human)} | {stats.kendalltau(scores, human).statistic:.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds mqm/ and mlqe-pe/")
    parser.add_argument("--only", choices=("mqm", "mlqe-pe"))
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth segment")
    arguments = parser.parse_args()
    if arguments.only != "mlqe-pe":
        mqm(arguments.data / "mqm" / "mqm_ted_ende.tsv", arguments.every)
    if arguments.only != "mqm":
        mlqe(arguments.data / "mlqe-pe" / "dev.ende.df.short.tsv", arguments.every)


if __name__ == "__main__":
    main()
