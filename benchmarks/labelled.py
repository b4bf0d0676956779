"""Public data with people's labels. Weights are tuned on the even items, and measured on the odd."""

import csv
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from beamscope.engine.alignment.gold import Gold, read_gold
from beamscope.engine.storage.parallel import read_parallel

POOR = 70
"""Below this direct assessment, MLQE-PE's raters mean that the translation does not keep the meaning."""


@dataclass(frozen=True)
class Aligned:
    source: str
    target: str
    gold: Gold


@dataclass(frozen=True)
class Rated:
    source: str
    target: str
    tokenised: tuple[str, str]
    bad: list[bool]  # For each word of the tokenised target.
    z_mean: float
    poor: float  # The share of its raters who judged it so.
    post_edit: str


def aligned(data: Path, language: str) -> list[Aligned]:
    rows = read_parallel([data / f"alignments/en-{language}.{end}" for end in ("en", language, "gold")])
    return [Aligned(row[0], row[1], gold) for row, gold in zip(rows, read_gold(rows, language), strict=True)]


def rated(data: Path) -> list[Rated]:
    tagged = read_parallel([data / f"mlqe-pe/dev.{end}" for end in ("src", "mt", "tags", "pe")])
    items = []
    for row, (source, target, tags, post_edit) in zip(
        _table(data / "mlqe-pe/dev.ende.df.short.tsv"), tagged, strict=True
    ):
        scores = [float(each) for each in row["scores"].strip("[]").split(",")]
        bad = [tag == "BAD" for tag in tags.split()[1::2]]
        poor = sum(score < POOR for score in scores) / len(scores)
        texts = row["original"], row["translation"], (source, target)
        items.append(Rated(*texts, bad, float(row["z_mean"]), poor, post_edit))
    return items


def faultless(data: Path, half: int) -> list[tuple[str, str]]:
    """The distinct MQM outputs in which no error was marked, for the even (0) or odd (1) source segments."""
    verdicts: dict[tuple[str, str], set[str]] = defaultdict(set)
    for row in _table(data / "mqm/mqm_ted_ende.tsv"):
        if int(row["seg_id"]) % 2 == half:
            verdicts[_pair(row)].add(row["severity"].lower())
    return [pair for pair, found in verdicts.items() if "no-error" in found]


def penalised(data: Path) -> dict[tuple[str, str], float]:
    """Each distinct MQM output's penalty, averaged over the systems that wrote it."""
    penalties: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in _table(data / "mqm/mqm_ted_ende.tsv"):
        weight = {"major": 50, "minor": 1 if "Punctuation" in row["category"] else 10}
        penalties[_pair(row)][f"{row['system']} {row['seg_id']}"] += weight.get(row["severity"].lower(), 0)
    return {pair: each.total() / len(each) / 10 for pair, each in penalties.items()}


def _pair(row: dict[str, str]) -> tuple[str, str]:
    source, target = (row[side].replace("<v>", "").replace("</v>", "") for side in ("source", "target"))
    return source, target


def _table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
