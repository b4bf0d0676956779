"""Running models over a test set: what is left to do, and how the results are saved.

What is left follows from the sheet alone, so a run that was stopped at any point can be resumed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from beamscope.engine.evaluation.records import Item, Output, Rejudged, Run
from beamscope.engine.evaluation.sheet import Outputs, Sheet

BATCH_SIZE = 32  # Segments: one forward pass at beam width 4.
_LOOKAHEAD = 16  # Batches. Only so many are sorted by length, so that the table fills from the top.

Verb = Literal["Running", "Checking", "Judging"]


@dataclass(frozen=True)
class RunBatch:
    """Segments of similar length for one system's model, to be given to `assess`."""

    system: int
    run: Run
    items: tuple[Item, ...]
    activity: str  # For a status line, such as "Running Beam 4".


def next_batch(sheet: Sheet) -> RunBatch | None:
    """None when nothing is left. Verdicts are renewed last, since each new output may outdate them again."""
    systems = [(outputs, outputs.run) for outputs in sheet.systems.values() if outputs.run]
    for outputs, run in systems:
        if segments := _unfinished(outputs):
            return _batch(sheet, outputs, run, segments, "Running" if outputs.system.run else "Checking")
    for outputs, run in systems:
        if segments := np.flatnonzero(outputs.outdated).tolist():
            return _batch(sheet, outputs, run, segments, "Judging")
    return None


def save_results(sheet: Sheet, batch: RunBatch, results: Sequence[Output | Rejudged]) -> None:
    """Save some or all of a batch's results.

    If a reference or another output was added while the model worked, the verdict is marked as outdated.
    """
    sheet.save_outputs(batch.system, [each for each in results if isinstance(each, Output)])
    sheet.save_verdicts(batch.system, [each for each in results if isinstance(each, Rejudged)])
    asked = {item.segment: item for item in batch.items}
    pairs = ((asked[each.segment], sheet.item(batch.system, each.segment)) for each in results)
    changed = [
        now.segment for then, now in pairs if (then.references, then.others) != (now.references, now.others)
    ]
    sheet.outdate_verdicts(batch.system, changed)


def progress(sheet: Sheet) -> tuple[int, int]:
    """Outputs done and in all, over the systems that have a model."""
    systems = [each for each in sheet.systems.values() if each.run]
    total = sum(len(each.present) if each.system.run else int(each.present.sum()) for each in systems)
    return total - sum(len(_unfinished(each)) for each in systems), total


def outdated_count(sheet: Sheet) -> int:
    """How many outputs have yet to be compared with a translation that became known after them."""
    return sum(int(each.outdated.sum()) for each in sheet.systems.values())


def _unfinished(outputs: Outputs) -> list[int]:
    """The segments still to translate or, for outputs from a file, still to check."""
    if outputs.system.run:
        return list(np.flatnonzero(~outputs.present).tolist())
    without_risk = np.flatnonzero(outputs.present & np.isnan(outputs.numbers["risk"])).tolist()
    return [segment for segment in without_risk if segment not in outputs.flags]  # Flagged: it was refused.


def _batch(sheet: Sheet, outputs: Outputs, run: Run, segments: list[int], verb: Verb) -> RunBatch:
    near, system = np.array(segments[: _LOOKAHEAD * BATCH_SIZE]), outputs.system
    shortest = near[np.argsort(sheet.lengths[near], kind="stable")[:BATCH_SIZE]].tolist()
    items = tuple(sheet.item(system.id, segment) for segment in shortest)
    return RunBatch(system.id, run, items, f"{verb} {system.name}")
