"""Labels from an MQM file, for the outputs that a project already has."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation import mqm
from beamscope.engine.evaluation.columns import squeezed
from beamscope.engine.evaluation.reading import Options, table_of
from beamscope.engine.evaluation.records import Label
from beamscope.engine.evaluation.sheet import Sheet


def match_labels(sheet: Sheet, path: Path) -> tuple[list[Label], list[int], list[str]]:
    """The labels, unsaved; the lines of the rows that match nothing; and notes for the user.

    A row matches by its source and target. If the project has a system of the row's name, only that one can
    match. Otherwise every system can, but for those that the file names."""
    table = table_of(path, Options())
    if not mqm.is_mqm(table):
        raise BeamscopeError(f"{path.name} is not an MQM file, whose columns are {', '.join(mqm.HEADINGS)}.")
    rows, notes = mqm.parse(path.name, table)
    segments, groups = defaultdict(list), defaultdict(list)
    for segment, source in enumerate(sheet.sources):
        segments[squeezed(source)].append(segment)
    for row in rows:
        groups[row.system, row.origin, squeezed(row.source), squeezed(row.target)].append(row)
    named = {each.system.name: each for each in sheet.systems.values()}
    in_file = {row.system for row in rows}
    others = [each for name, each in named.items() if name not in in_file]
    origins = sheet.project.origins()
    labels: dict[tuple[int, int, str], Label] = {}
    unmatched, repeated = [], []
    for (name, origin, source, target), own in groups.items():
        found: list[Label] = []
        for outputs in [named[name]] if name in named else others:
            texts = {i: text for i in segments.get(source, ()) if (text := outputs.texts[i]) is not None}
            same = [i for i, text in texts.items() if squeezed(text) == target]
            # A repeated sentence is told apart by its number.
            exact = [i for i in same if origins[i] == origin or (not origins[i] and str(i + 1) == origin[2])]
            for i in exact or same:
                found += mqm.labels_of(own, outputs.system.id, i, sheet.sources[i], texts[i])
        new = {key: x for x in found if (key := (x.system, x.segment, x.rater)) not in labels}
        labels |= new
        if not found:
            unmatched += [row.line for row in own]
        elif not new:
            repeated += [row.line for row in own]
    if repeated:
        notes.append(
            f"Rows left out because their rater had already judged the same text: {len(repeated):,}."
        )
    return [_with_ratings(sheet, label) for label in labels.values()], sorted(unmatched), table.notes + notes


def earlier(sheet: Sheet, label: Label) -> Label | None:
    """The label that this one would replace."""
    return sheet.systems[label.system].labels.get(label.segment, {}).get(label.rater)


def _with_ratings(sheet: Sheet, label: Label) -> Label:
    """The layout has no ratings, so the rater's own stay."""
    old = earlier(sheet, label)
    return replace(old, errors=label.errors, note=old.note or label.note) if old else label
