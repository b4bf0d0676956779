"""Drafting untouched segments again once the translator has confirmed a correction to a similar one."""

from collections.abc import Iterable

from beamscope.engine.document.drafts import Draft
from beamscope.engine.document.pretranslation import BATCH_SIZE
from beamscope.engine.document.rows import Key, Row
from beamscope.engine.document.workbench import Workbench


class Refreshing:
    """The segments that wait for a new draft. Each draft joins the undo step of its confirmation."""

    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._waiting: dict[Key, object] = {}  # With that step.
        self._asked: dict[Key, object] = {}

    def note_confirmed(self, row: Row) -> None:
        """Call it at once after the confirmation, with the row as it was before."""
        if not row.is_raw or any(word.pair for word in row.words):  # Else it is the model's own wording.
            step, similar = self._bench.earlier[-1], self._bench.similar_rows(row)
            self._waiting |= {each.key: step for each in similar if _is_untouched(each)}

    def next_batch(self) -> list[Row]:
        """The rows to draft now. Empty when none is left."""
        steps = set(map(id, self._bench.earlier))
        self._waiting = {
            key: step
            for key, step in self._waiting.items()
            if id(step) in steps and (row := self._bench.row(key)).key == key and _is_untouched(row)
        }
        self._asked = dict(sorted(self._waiting.items())[:BATCH_SIZE])
        return list(map(self._bench.row, self._asked))

    def take(self, drafts: Iterable[tuple[Row, Draft]]) -> int:
        """Use the batch's drafts, and return how many rows changed."""
        changed = 0
        for row, draft in drafts:
            step = self._asked.pop(row.key, None)
            if (
                step is None or self._waiting.get(row.key) is not step
            ):  # A later confirmation bears on it too.
                continue
            del self._waiting[row.key]
            if self._bench.row(row.key) == row and draft.target not in ("", row.target):
                changed += self._bench.amend(step, [row], [self._bench.drafted(row, draft)])
        return changed


def _is_untouched(row: Row) -> bool:
    return row.is_raw and not row.dismissed
