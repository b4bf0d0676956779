from types import SimpleNamespace

import pytest

from beamscope.engine.document.counts import count_words, count_work
from beamscope.engine.document.memory import Memory, Pair
from beamscope.engine.document.rows import Row
from beamscope.engine.formats.document import Unit
from beamscope.engine.text.tagged import Side, Tag


@pytest.mark.parametrize(
    ("text", "words"),
    [("It's a well-known fact – 3.5 %.", 5), ("请插入USB设备。", 6), ("", 0), ("a\u00a0b\nc", 3)],
)
def test_words(text, words):
    assert count_words(text) == words


def test_each_segment_counts_once_under_the_first_kind_that_fits():
    known = "Close the front door"  # 20 characters, so each edit costs 5%.
    units = [
        Unit("", known, is_locked=True),
        Unit("", known, target="Zu"),
        Unit("", known, target="Zu", is_final=False),
        *[Unit("", known)] * 2,
        *(Unit("", "x" * edits + known[edits:]) for edits in (1, 2, 3, 4, 5)),
        *(Unit("", f"Brand new{Tag(number, Side.ALONE)}") for number in (1, 2, 3)),
    ]
    rows = [Row(number, 0, unit.source, "A draft", "machine", "model") for number, unit in enumerate(units)]
    progress = []
    assert count_work(rows, [SimpleNamespace(units=units)], Memory([Pair(known, "Zu")]), progress.append) == {
        "Locked": (1, 4, 20),
        "Already translated": (1, 4, 20),
        "Translated, to review": (1, 4, 20),
        "Exact matches": (2, 8, 40),
        "Repeated": (2, 4, 18),
        "Matches of 95–99%": (1, 4, 20),
        "Matches of 85–94%": (2, 8, 40),
        "Matches of 75–84%": (2, 8, 40),
        "New": (1, 2, 9),
        "Total": (13, 46, 227),
    }
    assert progress == list(range(1, 14))
