"""How much work a document is, for a quote."""

from collections import Counter
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import NamedTuple

import regex

from beamscope.engine.document.memory import Memory
from beamscope.engine.document.rows import Row
from beamscope.engine.formats.document import STATES, Document, Unit
from beamscope.engine.text.tagged import canonical, plain
from beamscope.engine.text.words import SPACED_LETTER

_BANDS = {95: "Matches of 95–99%", 85: "Matches of 85–94%", 75: "Matches of 75–84%"}
KINDS = (
    "Locked",
    "Already translated",
    "Translated, to review",
    "Exact matches",
    "Repeated",
    *_BANDS.values(),
    "New",
)
"""A segment counts under the first that fits."""
_UNSPACED_LETTER = regex.compile(rf"(?!{SPACED_LETTER})\p{{L}}")


class WorkCount(NamedTuple):
    segments: int = 0
    words: int = 0
    characters: int = 0  # With spaces, and without tags.


class FileProgress(NamedTuple):
    """Counts of segments. The translated ones include the confirmed."""

    total: int
    translated: int
    confirmed: int


def progress_by_file(rows: Sequence[Row], files: int) -> list[FileProgress]:
    states = Counter(map(attrgetter("file", "state"), rows))
    totals = [sum(states[file, state] for state in STATES) for file in range(files)]
    return [
        FileProgress(total, total - states[file, "new"], states[file, "confirmed"])
        for file, total in enumerate(totals)
    ]


def count_work(
    rows: Sequence[Row],
    documents: Sequence[Document],
    memory: Memory,
    on_progress: Callable[[int], object] = lambda done: None,
) -> dict[str, WorkCount]:
    """Segments, words and characters for each of KINDS and for "Total". Translating does not change them."""
    counts, seen = dict.fromkeys((*KINDS, "Total"), WorkCount()), set[str]()
    for done, row in enumerate(rows, 1):
        text = plain(row.source)
        words = count_words(text)
        for kind in (_kind(row, documents[row.file].units[row.unit], memory, seen), "Total"):
            before = counts[kind]
            counts[kind] = WorkCount(before.segments + 1, before.words + words, before.characters + len(text))
        on_progress(done)
    return counts


def count_words(text: str) -> int:
    """Whatever stands between spaces and has a letter or digit. In scripts without spaces, each letter."""
    spaced, letters = _UNSPACED_LETTER.subn(" ", text)
    return letters + sum(any(map(str.isalnum, word)) for word in spaced.split())


def _kind(row: Row, unit: Unit, memory: Memory, seen: set[str]) -> str:
    if unit.is_locked:
        return "Locked"
    if unit.target is not None:
        return "Already translated" if unit.is_final else "Translated, to review"
    if memory.exact(row.source) is not None:
        return "Exact matches"
    if (source := canonical(row.source)) in seen:
        return "Repeated"
    seen.add(source)
    score = max((match.score for match in memory.fuzzy(row.source, 1, min(_BANDS))), default=0)
    return next((band for lowest, band in _BANDS.items() if score >= lowest), "New")
