"""The TSV layout of Freitag et al. (2021): a row for each error, with its span between <v> and </v>."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.columns import Column, squeezed
from beamscope.engine.evaluation.records import Error, Label
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.events import Span
from beamscope.engine.storage.atomic import replacing
from beamscope.engine.storage.table import Table, guard, unguard

HEADINGS = (
    "system",
    "doc",
    "doc_id",
    "seg_id",
    "rater",
    "source",
    "target",
    "category",
    "severity",
    "comment",
)
NO_ERROR = "No-error"
_KEYS = {name.replace("_", ""): name for name in HEADINGS} | {"docsegid": "doc_id", "globalsegid": "seg_id"}
_TAG = re.compile("</?v>")
_BREAK = re.compile("[\t\r\n]")


@dataclass(frozen=True)
class MqmRow:
    line: int
    system: str
    origin: tuple[str, ...]
    rater: str
    source: str
    target: str
    error: Error | None
    comment: str


def heading_of(cell: str) -> str:
    """Our spelling of an MQM heading, or nothing."""
    return _KEYS.get(re.sub(r"[\s_-]", "", cell.casefold()), "")


def is_mqm(table: Table) -> bool:
    return {"target", "category", "severity"} <= set(map(heading_of, table.headings))


def parse(name: str, table: Table) -> tuple[list[MqmRow], list[str]]:
    """The rows, and notes for the user."""
    headings = list(map(heading_of, table.headings))
    for heading in ("system", "seg_id", "source", "target", "category", "severity"):
        if headings.count(heading) != 1:
            raise BeamscopeError(
                f"An MQM file has one column “{heading}”, but {name} has {headings.count(heading)}."
            )
    rows, odd = [], defaultdict(list)
    for line, cells in zip(table.lines, table.rows, strict=True):
        raw = {key: unguard(text, is_bare=True) for key, text in zip(headings, cells, strict=True)}
        cell = {heading: raw.get(heading, "").strip() for heading in HEADINGS}
        clean = NO_ERROR.casefold() in (
            cell[k].casefold().replace(" ", "-") for k in ("category", "severity")
        )
        for heading in ("system", "seg_id", *(() if clean else ("category", "severity"))):
            if not cell[heading]:
                raise BeamscopeError(f"Line {line:,} of {name} has no {heading}.")
        (source, in_source), (target, in_target) = _untagged(raw["source"]), _untagged(raw["target"])
        tags = _TAG.findall(raw["source"] + raw["target"])
        if tags == ["<v>"]:
            odd["A <v> that is never closed marks the rest of the text"].append(line)
        elif tags and (clean or tags != ["<v>", "</v>"]):
            odd["An error keeps one span, first mark to last, in the target if that has any"].append(line)
        side_is_source = in_source is not None and in_target is None
        comment = raw.get("comment", "")
        error = Error(
            cell["category"],
            cell["severity"],
            in_target or in_source,
            "source" if side_is_source else "target",
            comment,
        )
        origin = cell["doc"], cell["doc_id"], cell["seg_id"]
        rows.append(
            MqmRow(
                line, cell["system"], origin, cell["rater"], source, target, None if clean else error, comment
            )
        )
    notes = [f"{what} ({len(lines):,} in {name}, first on line {lines[0]:,})." for what, lines in odd.items()]
    notes += _lookalikes(name, rows)
    if others := [own for own, ours in zip(table.headings, headings, strict=True) if not ours]:
        notes.append(f"These columns of {name} are not read: {', '.join(others)}.")
    return rows, notes


def columns_of(path: Path, rows: Sequence[MqmRow]) -> list[Column]:
    firsts: dict[tuple[str, ...], MqmRow] = {}
    by_system: dict[str, dict[tuple[str, ...], list[MqmRow]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        first, own = firsts.setdefault(row.origin, row), by_system[row.system][row.origin]
        own.append(row)
        for side, earlier in (("source", first), ("target", own[0])):
            if squeezed(getattr(row, side)) != squeezed(getattr(earlier, side)):
                raise BeamscopeError(
                    f"Lines {earlier.line:,} and {row.line:,} of {path.name} give segment {row.origin[2]} "
                    f"different {side} texts."
                )
    origins = list(firsts)
    if all(origin[2].isdecimal() and len(origin[2]) < 12 for origin in origins):  # Rows come in any order.
        documents = {doc: index for index, doc in enumerate(dict.fromkeys(origin[0] for origin in origins))}
        restarts = len({origin[2] for origin in origins}) < len(origins)
        origins.sort(key=lambda origin: (restarts and documents[origin[0]], int(origin[2])))
    columns = [
        Column(path, "source", [firsts[each].source for each in origins], "source", "", origins=origins)
    ]
    for system, found in by_system.items():
        is_reference = re.fullmatch(r"ref(erence)?[-_. ]?[a-z\d]?", system, re.IGNORECASE)
        column = Column(path, system, [None] * len(origins), "both" if is_reference else "system", system)
        for segment, origin in enumerate(origins):
            if own := found.get(origin, []):
                column.texts[segment] = own[0].target
                column.labels += labels_of(own, 0, segment, firsts[origin].source, own[0].target)
        columns.append(column)
    return columns


def labels_of(rows: Sequence[MqmRow], system: int, segment: int, source: str, target: str) -> Iterator[Label]:
    """One for each rater of an output, whose texts may be spaced unlike the rows'."""
    for rater in dict.fromkeys(row.rater for row in rows):
        errors, notes = [], []
        for row in rows:
            if row.rater == rater and (error := row.error):
                texts = (row.source, source) if error.side == "source" else (row.target, target)
                errors.append(replace(error, span=error.span and _moved(error.span, *texts)))
            elif row.rater == rater and row.comment:
                notes.append(row.comment)
        yield Label(system, segment, rater, tuple(errors), note=" ".join(notes))


def write_mqm(path: Path, sheet: Sheet) -> str:
    """Says what the layout could not hold."""
    origins = sheet.project.origins()
    rows: list[tuple[str, ...]] = [HEADINGS]
    labels = [x for each in sheet.systems.values() for own in each.labels.values() for x in own.values()]
    if not labels:
        raise BeamscopeError("An MQM file holds labelled segments, and none is labelled yet.")
    for label in sorted(labels, key=lambda label: (label.segment, label.system, label.rater)):
        outputs, number = sheet.systems[label.system], str(label.segment + 1)
        texts = {"source": sheet.sources[label.segment], "target": outputs.texts[label.segment] or ""}
        if any(map(_TAG.search, texts.values())):
            raise BeamscopeError(
                f"Segment {number} holds <v>, which MQM files reserve. Export JSON Lines instead."
            )
        origin = origins[label.segment] or (sheet.project.path.stem, number, number)
        for error in label.errors or [Error(NO_ERROR, NO_ERROR, comment=label.note)]:
            marked = [
                _tagged(text, error.span if error.side == side else None) for side, text in texts.items()
            ]
            about = error.category, error.severity, error.comment
            rows.append((outputs.system.name, *origin, label.rater, *marked, *about))
    with replacing(path) as file:
        for row in rows:
            cells = (guard(_BREAK.sub(" ", cell), is_bare=True) for cell in row)
            file.write(("\t".join(cells) + "\n").encode())
    losses = {
        "Adequacy and fluency ratings left out": sum(bool(x.adequacy) + bool(x.fluency) for x in labels),
        "Notes left out": sum(bool(label.note and label.errors) for label in labels),
        "Evidence left out": sum(bool(error.evidence) for label in labels for error in label.errors),
        "Tabs and line breaks written as spaces": sum(len(_BREAK.findall("".join(row))) for row in rows),
    }
    said = [f"{what}: {count:,}." for what, count in losses.items() if count]
    return " ".join([*said, "JSON Lines keeps them."]) if said else ""


def _lookalikes(name: str, rows: Sequence[MqmRow]) -> Iterator[str]:
    """A name that is spelt in two ways would split its rows unnoticed."""
    for names in ({x.system for x in rows}, {x.rater for x in rows}, {x.origin[0] for x in rows}):
        seen: dict[str, str] = {}
        for own in sorted(names):
            other = seen.setdefault(squeezed(normalize("NFKC", own)).casefold().rstrip("."), own)
            if other != own:
                yield f"{name} has both “{other}” and “{own}”, which are kept apart."


def _untagged(text: str) -> tuple[str, Span | None]:
    if not (tags := list(_TAG.finditer(text))):
        return text, None
    plain = _TAG.sub("", text)
    start = tags[0].start() if tags[0][0] == "<v>" else 0
    return plain, (start, len(plain) - (len(text) - tags[-1].end() if tags[-1][0] == "</v>" else 0))


def _tagged(text: str, span: Span | None) -> str:
    return f"{text[: span[0]]}<v>{text[span[0] : span[1]]}</v>{text[span[1] :]}" if span else text


def _moved(span: Span, old: str, new: str) -> Span:
    if old == new:
        return span
    places = [index for index, character in enumerate(new) if not character.isspace()]
    before, through = (len(squeezed(old[:edge])) for edge in span)
    end = places[through - 1] + 1 if through else 0
    return places[before] if before < through else end, end
