"""Public data with people's labels. Weights are tuned on the even items, and measured on the odd."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from beamscope.engine.alignment.gold import Gold, read_gold
from beamscope.engine.documents.parallel import read_parallel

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


def aligned(data: Path, language: str) -> list[Aligned]:
    rows = read_parallel([data / f"alignments/en-{language}.{end}" for end in ("en", language, "gold")])
    return [Aligned(row[0], row[1], gold) for row, gold in zip(rows, read_gold(rows, language), strict=True)]


def rated(data: Path) -> list[Rated]:
    tagged = read_parallel([data / f"mlqe-pe/dev.{end}" for end in ("src", "mt", "tags")])
    items = []
    for row, (source, target, tags) in zip(
        _table(data / "mlqe-pe/dev.ende.df.short.tsv"), tagged, strict=True
    ):
        scores = [float(each) for each in row["scores"].strip("[]").split(",")]
        bad = [tag == "BAD" for tag in tags.split()[1::2]]
        poor = sum(score < POOR for score in scores) / len(scores)
        items.append(
            Rated(row["original"], row["translation"], (source, target), bad, float(row["z_mean"]), poor)
        )
    return items


def faultless(data: Path, half: int) -> list[tuple[str, str]]:
    """The distinct MQM outputs in which no error was marked, for the even (0) or odd (1) source segments."""
    verdicts: dict[tuple[str, str], set[str]] = defaultdict(set)
    for row in _table(data / "mqm/mqm_ted_ende.tsv"):
        if int(row["seg_id"]) % 2 == half:
            source, target = (
                row[side].replace("<v>", "").replace("</v>", "") for side in ("source", "target")
            )
            verdicts[source, target].add(row["severity"].lower())
    return [pair for pair, found in verdicts.items() if "no-error" in found]


def _table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
