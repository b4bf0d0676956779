"""A project's texts, scores and labels for other programs, with a row for each output."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from beamscope.engine.evaluation.records import Error, Label
from beamscope.engine.evaluation.sheet import NUMBERS, Sheet
from beamscope.engine.evaluation.summary import summarise
from beamscope.engine.storage.atomic import replacing
from beamscope.engine.storage.table import write_table

VERSION = 1
_EXCEL_CELL = 32_767  # Characters.
_FIGURES = (*NUMBERS, "verdict", "mqm", "adequacy", "fluency")


def write_jsonl(path: Path, sheet: Sheet) -> str:
    with replacing(path) as file:
        for record in _records(sheet):
            labels = [
                {name: getattr(label, name) for name in ("rater", "errors", "adequacy", "fluency", "note")}
                | {"errors": list(map(_as_json, label.errors))}
                for label in record["labels"]
            ]
            file.write(msgspec.json.encode({"version": VERSION, **record, "labels": labels}) + b"\n")
    return ""


def write_csv(path: Path, sheet: Sheet) -> str:
    """Says what a spreadsheet will not show."""
    references = [f"reference{number}" for number in range(1, len(sheet.references) + 1)]
    rows = [
        [
            "segment",
            "system",
            "source",
            *references,
            "output",
            *_FIGURES,
            "flags",
            "raters",
            "errors",
            "notes",
        ]
    ]
    for record in _records(sheet):
        labels: list[Label] = record["labels"]
        texts = {"source": record["source"], "target": record["output"]}
        lists = (
            [flag.kind for flag in record["flags"]],
            [label.rater for label in labels],
            [f"{x.rater}: {_described(error, texts[error.side])}" for x in labels for error in x.errors],
            [f"{label.rater}: {label.note}" for label in labels if label.note],
        )
        head = record["segment"], record["system"], record["source"], *record["references"], record["output"]
        rows.append([*head, *(record[name] for name in _FIGURES), *map("; ".join, lists)])
    write_table(path, rows)
    long = sum(isinstance(cell, str) and len(cell) > _EXCEL_CELL for row in rows for cell in row)
    return f"Cells too long for Excel, which takes {_EXCEL_CELL:,} characters: {long:,}." if long else ""


def _as_json(error: Error) -> dict[str, object]:
    """`evidence` is there only if the model was asked."""
    return {name: value for name, value in vars(error).items() if name != "evidence" or value}


def _described(error: Error, text: str) -> str:
    quoted = f" “{text[slice(*error.span)]}”" if error.span else ""
    remarks = "".join(f" ({each})" for each in (error.comment, error.evidence) if each)
    return f"{error.severity} {error.category}{quoted}{remarks}"


def _records(sheet: Sheet) -> Iterator[dict[str, Any]]:
    """A segment that no system has translated has one record, without a system."""
    systems = [(outputs, summarise(outputs)) for outputs in sheet.systems.values()]
    for segment, source in enumerate(sheet.sources):
        references = [each[segment] for each in sheet.references]
        bare: dict[str, Any] = {
            "segment": segment + 1,
            "system": None,
            "source": source,
            "references": references,
        }
        bare |= {"output": None, **dict.fromkeys(_FIGURES), "flags": (), "labels": ()}
        present = [pair for pair in systems if pair[0].present[segment]]
        if not present:
            yield bare
        for outputs, summary in present:
            numbers = {name: float(outputs.numbers[name][segment]) for name in NUMBERS}
            yield bare | {
                "system": outputs.system.name,
                "output": outputs.texts[segment],
                **{name: value for name, value in numbers.items() if math.isfinite(value)},
                "verdict": outputs.verdicts[segment] or None,
                "mqm": summary.penalties.get(segment),
                "adequacy": summary.adequacies.get(segment),
                "fluency": summary.fluencies.get(segment),
                "flags": outputs.flags.get(segment, ()),
                "labels": list(outputs.labels.get(segment, {}).values()),
            }
