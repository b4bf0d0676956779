"""Findings as JSON objects, JSON Lines and CSV."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.gender.findings import Finding
from beamscope.engine.formats.registry import CSV, JSON_LINES
from beamscope.engine.storage.atomic import replacing
from beamscope.engine.storage.table import write_table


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
    if path.suffix.lower() == JSON_LINES.suffix:
        with replacing(path) as file:
            file.writelines(f"{json.dumps(row)}\n".encode() for row in rows)
    elif CSV.matches(path):
        columns = [key for row in rows[:1] for key in row if not key.endswith("_span")]
        write_table(path, [columns, *([row[key] for key in columns] for row in rows)])
    else:
        raise BeamscopeError(f"Cannot tell the format of {path.name}. End its name in .csv or .jsonl.")
