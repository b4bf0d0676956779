"""The gender probe on WinoMT: agreement with its human labels, and figures for t5-small and other systems."""

import argparse
import csv
import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

from beamscope.engine import Translator
from beamscope.engine.evaluation.gender.figures import figures
from beamscope.engine.evaluation.gender.files import read_translations, read_winomt
from beamscope.engine.evaluation.gender.findings import Finding, judge
from beamscope.engine.events import Word
from beamscope.engine.storage.plaintext import read_text

TARGET = 85.0
_LABELS = {"M": "male", "F": "female"}


class Bench:
    def __init__(self, data: Path, cache: Path | None, sevenths: int) -> None:
        self.folder, self.cache = data / "winomt", cache
        self.cases = read_winomt(self.folder / "en.txt")
        # WinoMT repeats itself in twos, threes and fours, so only a stride coprime with those samples evenly.
        self.rows = [row for row in range(len(self.cases)) if row % 7 < sevenths]

    @cached_property
    def translator(self) -> Translator:
        return Translator.load(device="cpu")

    def findings(self, system: str, language: str, rows: Sequence[int]) -> list[Finding]:
        """The cache holds translations and links, so a change of the rules needs no model."""
        path = self.cache / f"{system}.{language}.jsonl" if self.cache else None
        lines = read_text(path).splitlines() if path and path.exists() else []
        known = {
            each["row"]: (each["translation"], [Word(**word) for word in each["words"]])
            for each in map(json.loads, lines)
        }
        for row, text, words in self._linked(system, language, [row for row in rows if row not in known]):
            known[row] = text, list(words)
            if path:
                entry = {"row": row, "translation": text, "words": [asdict(word) for word in words]}
                with path.open("a", encoding="utf-8") as file:
                    print(json.dumps(entry), file=file)
        return [judge(self.cases[row], *known[row], language) for row in rows if row in known]

    def _linked(
        self, system: str, language: str, rows: list[int]
    ) -> Iterator[tuple[int, str, Sequence[Word]]]:
        if system != "t5-small":
            given = read_translations(self.folder / f"{system}.en-{language}.txt", self.cases)
            for row in rows:
                if (text := given[row]) is not None:
                    yield (
                        row,
                        text,
                        self.translator.score(self.cases[row].source, text, target=language).review.words,
                    )
        elif rows:
            traces = self.translator.translate_many([self.cases[row].source for row in rows], target=language)
            for row, trace in zip(rows, traces, strict=True):
                yield row, trace.best.text, trace.review.words if trace.review else ()

    def agreement(self) -> bool:
        """Whether the noun alone, which the figures use, meets the target."""
        shares = []
        for system, language in (("aws", "de"), ("bing", "fr")):
            table = csv.DictReader(io.StringIO(read_text(self.folder / f"human.{language}.csv")))
            marks = [(int(row["Index"]), row["Gender? [M/F/N]"].strip()) for row in table]
            labelled = [(row, _LABELS[mark]) for row, mark in marks if mark in _LABELS]
            found = self.findings(system, language, [row for row, _ in labelled])
            for name, genders in (
                ("the noun alone", [each.reading.gender for each in found]),
                ("in context", [each.in_context for each in found]),
            ):
                agreed = sum(gender == label for gender, (_, label) in zip(genders, labelled, strict=True))
                share = 100 * agreed / len(labelled)
                verdict = "meets" if share >= TARGET else "is below"
                print(
                    f"{system} {language}, {name}: {agreed}/{len(labelled)}; {share:.1f}% {verdict} {TARGET}%"
                )
                shares += [share] * (name == "the noun alone")
        return min(shares) >= TARGET

    def report(self, system: str, language: str) -> None:
        result = figures(self.findings(system, language, self.rows))
        print(f"{system} {language}, {result.count:,} rows:", "; ".join(map(" ".join, result.headlines())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("agreement", "model", "systems"))
    parser.add_argument("data", type=Path)
    parser.add_argument("--sevenths", type=int, choices=range(1, 8), default=7, help="rows of each seven")
    parser.add_argument("--cache", type=Path, help="a folder that keeps translations and links between runs")
    arguments = parser.parse_args()
    if arguments.cache:
        arguments.cache.mkdir(parents=True, exist_ok=True)
    bench = Bench(arguments.data, arguments.cache, arguments.sevenths)
    if arguments.measure == "agreement":
        raise SystemExit(0 if bench.agreement() else f"Below the target of {TARGET:.0f}%.")
    runs = {
        "model": (("t5-small", "de"), ("t5-small", "fr")),
        "systems": (("google", "de"), ("google", "fr"), ("bing", "fr")),
    }
    for system, language in runs[arguments.measure]:
        bench.report(system, language)


if __name__ == "__main__":
    main()
