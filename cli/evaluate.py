"""Score outputs against references, with confidence intervals. The first system is the baseline."""

import argparse
import math
import sys
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import regex

from beamscope.cli import options
from beamscope.cli.encodings import add_encoding_argument, encodings_of
from beamscope.cli.progress import counting_bar, download_bar
from beamscope.cli.report import json_line
from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.breakdown import Breakdown, by_frequency, by_length
from beamscope.engine.evaluation.measures import (
    EMBEDDER,
    TITLES,
    TOKENISERS,
    MetricColumn,
    ScoredSegment,
    Scorer,
    Settings,
    columns_for,
)
from beamscope.engine.evaluation.records import METRICS, Output, System
from beamscope.engine.evaluation.scorers import score_corpus, scorer_for
from beamscope.engine.evaluation.sheet import Outputs, lengths_of
from beamscope.engine.evaluation.tables import FORMS, corpus_table
from beamscope.engine.evaluation.word_counts import WordCounts
from beamscope.engine.events import Array
from beamscope.engine.models.installing import locate
from beamscope.engine.registry.info import DEVICES
from beamscope.engine.storage.parallel import read_parallel
from beamscope.engine.text.words import SPACED_LETTER

_DEFAULT = ("bleu", "chrf", "ter")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    files: dict[str, Any] = {"type": Path, "nargs": "+", "action": "extend", "metavar": "FILE"}
    add("--hypothesis", required=True, help="each system's output, one segment a line", **files)
    add("--reference", default=[], help="one file for each reference", **files)
    add("--source", type=Path, metavar="FILE", help="the sources, which only --by length reads")
    add("--to", dest="target", metavar="LANG", help="the outputs' language, which chooses BLEU's tokeniser")
    add(
        "--metric", nargs="+", action="extend", type=str.lower, choices=METRICS, metavar="NAME",
        help=f"{', '.join(METRICS)}; default: {', '.join(_DEFAULT)}",
    )  # fmt: skip
    add(
        "--by", nargs="+", action="extend", choices=("length", "frequency"), default=[],
        help="also give each metric by sentence length, or the accuracy of words by their frequency",
    )  # fmt: skip
    add("--tokenize", default="", metavar="NAME", help=f"for BLEU: {', '.join(TOKENISERS)}")
    add("--ter-asian", action="store_true", help="TER splits Chinese and Japanese into characters")
    add(
        "--blank-references", choices=("empty", "missing"), default="empty",
        help="what a blank line is; default: an empty reference, as in sacrebleu",
    )  # fmt: skip
    add("--embedder", default=EMBEDDER, metavar="ID|FOLDER", help="the text encoder for wmd")
    add("--device", choices=DEVICES, default="auto")
    options.add_memory_argument(parser)
    add_encoding_argument(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--format", choices=FORMS, default="text", help="of the table; default: text")
    form.add_argument("--json", action="store_true")


def run(arguments: argparse.Namespace) -> int:
    metrics = _read_metrics(arguments)
    language = languages.resolve(arguments.target) if arguments.target else ""
    settings = Settings(
        language, arguments.tokenize, arguments.ter_asian, arguments.embedder, arguments.device
    )
    rows = _read_rows(arguments)
    scorers = {metric: scorer_for(metric, settings) for metric in metrics}
    _warn_of_spacing([row[0].output for row in rows], metrics, settings)
    if "wmd" in metrics:
        from beamscope.engine.models.memory import require_memory

        with download_bar(settings.embedder) as progress:
            folder = locate(settings.embedder, progress, auxiliary=True)
        if not arguments.ignore_memory:
            require_memory(settings.embedder, folder, settings.device)
    scored = [_score(metric, scorer, rows) for metric, scorer in scorers.items()]
    columns = [column for column, _ in scored]
    paths = arguments.hypothesis
    distinct = len({path.name for path in paths}) == len(paths)
    names = {system: path.name if distinct else str(path) for system, path in enumerate(paths)}
    outputs = _as_outputs(names, rows, {column.metric: scores for column, scores in scored})
    breakdowns = list(_breakdowns(arguments.by, rows, outputs, metrics, language))
    if arguments.json:
        systems = [
            {"name": name, "metrics": {each.metric: _report(each, system) for each in columns}}
            for system, name in names.items()
        ]
        sys.stdout.write(json_line({"systems": systems, "breakdowns": list(map(_as_json, breakdowns))}))
    else:
        tables = corpus_table(names, columns, 0, len(rows)), *(each.table() for each in breakdowns)
        sys.stdout.write("\n".join(map(FORMS[arguments.format], tables)))
    return 0


def _read_metrics(arguments: argparse.Namespace) -> list[str]:
    metrics = columns_for(arguments.metric or _DEFAULT)
    if not arguments.reference:
        raise BeamscopeError("Give --reference FILE: every metric compares with a reference.")
    if arguments.tokenize and "bleu" not in metrics:
        options.warn("--tokenize has an effect on BLEU only.")
    return metrics


def _read_rows(arguments: argparse.Namespace) -> list[list[ScoredSegment]]:
    """For each line, a segment for each system."""
    systems, count = len(arguments.hypothesis), len(arguments.reference)
    paths = [*arguments.hypothesis, *arguments.reference, *filter(None, [arguments.source])]
    lines = read_parallel(paths, encodings_of(arguments, paths))
    if not any(map(any, lines)):
        raise BeamscopeError(f"{paths[0]} has no text to score.")
    for path, texts in zip(paths, zip(*lines, strict=True), strict=True):
        if not all(unicodedata.is_normalized("NFC", text) for text in texts):
            options.warn(f"{path} is not in Unicode form NFC, so letters that look the same may not match.")
    rows, blank, keep = [], 0, arguments.blank_references == "empty"
    for line in lines:
        given = line[systems : systems + count]
        blank += given.count("")
        references = tuple(text for text in given if text or keep)
        rows.append(
            [ScoredSegment(line[-1] if arguments.source else "", text, references) for text in line[:systems]]
        )
    if blank and keep:
        options.warn(
            f"Blank lines in the references ({blank:,}) count as empty references, as in sacrebleu. "
            "To pass over them, add --blank-references missing."
        )
    elif lacking := sum(not row[0].references for row in rows):
        options.warn(f"Segments without any reference ({lacking:,}) are left out.")
    return rows


def _has_spaces(texts: Sequence[str]) -> bool:
    """Whether most letters of the first lines are of a script with spaces between its words."""
    text = " ".join(texts[:200])
    return 2 * len(regex.findall(SPACED_LETTER, text)) >= len(regex.findall(r"\w", text))


def _warn_of_spacing(outputs: Sequence[str], metrics: Sequence[str], settings: Settings) -> None:
    if _has_spaces(outputs):
        return
    if "bleu" in metrics and not (settings.language or settings.tokenize):
        options.warn("This script has no spaces between words. Give --to, so that BLEU can split it.")
    if "ter" in metrics and not settings.ter_asian:
        options.warn(
            "TER splits at spaces, which this script lacks. For Chinese or Japanese add --ter-asian."
        )


def _score(metric: str, scorer: Scorer, rows: list[list[ScoredSegment]]) -> tuple[MetricColumn, Array]:
    with counting_bar(sum(bool(row[0].references) for row in rows)) as bar:
        bar.set_description(TITLES[metric])
        return score_corpus(metric, scorer, rows, bar.update)


def _as_outputs(
    names: Mapping[int, str], rows: list[list[ScoredSegment]], scores: Mapping[str, Array]
) -> list[Outputs]:
    systems = [Outputs(System(number, name), len(rows), None) for number, name in names.items()]
    for number, outputs in enumerate(systems):
        outputs.take(Output(segment, row[number].output) for segment, row in enumerate(rows))
        outputs.numbers |= {metric: table[:, number] for metric, table in scores.items()}
    return systems


def _breakdowns(
    wanted: Sequence[str],
    rows: list[list[ScoredSegment]],
    systems: list[Outputs],
    metrics: Sequence[str],
    language: str,
) -> Iterator[Breakdown]:
    """Lengths are the sources' if those are given and have spaces, and otherwise the first reference's."""
    sources = [row[0].source for row in rows]
    references = list(zip_longest(*(row[0].references for row in rows), fillvalue=""))
    if "length" in wanted:
        has_sources = any(sources) and _has_spaces(sources)
        side, texts, own = ("Source", sources, "") if has_sources else ("Reference", references[0], language)
        yield from (by_length(lengths_of(texts, own), own, systems, metric, side) for metric in metrics)
    if "frequency" in wanted:
        if not language:
            options.warn("Give --to, so that words are sorted by their frequency in that language.")
        yield by_frequency(WordCounts(references, language), systems)


def _as_json(breakdown: Breakdown) -> dict[str, object]:
    bins = [
        {
            "label": each.label,
            "values": [None if math.isnan(x) else x for x in each.values],
            "sizes": each.sizes,
        }
        for each in breakdown.bins
    ]
    return {"by": breakdown.axis, "metric": breakdown.metric, "method": breakdown.method, "bins": bins}


def _report(column: MetricColumn, system: int) -> dict[str, object]:
    estimate = column.estimates[system]
    return {
        "score": estimate.score,
        "signature": column.signature,
        "interval": [estimate.low, estimate.high],
        "p_value": column.p_values[0].get(system),
        "segments": estimate.segments,
    }
