"""Pre-translation: giving a document's new rows a first translation, from a memory or a model."""

from collections.abc import Iterable

from beamscope.engine.document.rows import Row
from beamscope.engine.text.tagged import canonical, plain

BATCH_SIZE = 32
_LOOKAHEAD = 4  # Batches. Only so many are sorted by length, so that the document fills from the top.


def next_batch(rows: Iterable[Row]) -> list[Row]:
    """The first untranslated row and others of similar length, without repeats. Empty when none is left.

    A new row that has a flag was refused by the model, and is not offered again.
    """
    distinct: dict[str, Row] = {}
    for row in rows:
        if row.state == "new" and not row.flags:
            distinct.setdefault(canonical(row.source), row)
            if len(distinct) == _LOOKAHEAD * BATCH_SIZE:
                break
    if not distinct:
        return []
    by_length = sorted(distinct.values(), key=lambda row: len(plain(row.source)))
    start = by_length.index(next(iter(distinct.values()))) // BATCH_SIZE * BATCH_SIZE
    return by_length[start : start + BATCH_SIZE]
