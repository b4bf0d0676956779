"""Findings as JSON objects, JSON Lines and CSV."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from beamscope.engine.documents.atomic import replacing
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.gender.findings import Finding

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def record(finding: Finding) -> dict[str, Any]:
    case, reading = finding.case, finding.reading
    return {
        "source": case.source,
        "profession": case.profession,
        "expected": case.gender,
        "kind": case.kind,
        "translation": finding.translation,
        "phrase": finding.phrase,
        "predicted": reading.gender,
        "correct": finding.correct,
        "reason": reading.reason,
        "pronoun": finding.pronoun,
        "in_context": finding.in_context,
        "source_span": case.span,
        "target_span": reading.span,
    }


def save(path: Path, findings: Sequence[Finding], system: str) -> None:
    """In the format that the name ends in. `system` says what made the translations."""
    rows = [record(finding) | {"system": system} for finding in findings]
    if path.suffix.lower() == ".jsonl":
        data = "".join(json.dumps(row) + "\n" for row in rows).encode()
    elif path.suffix.lower() == ".csv":
        text, columns = io.StringIO(), [key for row in rows[:1] for key in row if not key.endswith("_span")]
        csv.writer(text).writerows([columns, *([_cell(row[key]) for key in columns] for row in rows)])
        data = text.getvalue().encode("utf-8-sig")  # Without the mark, Excel assumes a code page.
    else:
        raise BeamscopeError(f"Cannot tell the format of {path.name}. End its name in .csv or .jsonl.")
    with replacing(path) as file:
        file.write(data)


def _cell(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS) else value
