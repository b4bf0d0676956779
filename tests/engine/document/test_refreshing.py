import pytest
from hypothesis import given
from hypothesis import strategies as st

from beamscope.engine.document.drafts import Draft
from beamscope.engine.document.project import ClientFile, DocumentProject
from beamscope.engine.document.refreshing import Refreshing
from beamscope.engine.document.similar import (
    LOWEST_BEST,
    LOWEST_SIMILARITY,
    MOST_PAIRS,
    SimilarPairs,
    most_similar,
    similarity,
)
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import open_document

TEXT = " ".join(f"The customer pays {how}." for how in ("now", "later", "twice", "less")) + " It rains."


@pytest.fixture
def bench(tmp_path):
    file = ClientFile(open_document(Source("a.txt", TEXT.encode(), "en", "de")), tmp_path / "a.txt")
    bench = Workbench(DocumentProject.create(tmp_path / "a.beamproject", [file]))
    bench.take([(row, Draft("Kunde")) for row in bench.rows], "model")
    yield bench
    bench.project.close()


def correct(bench, refreshing, index):
    bench.edit(bench.rows[index], "Auftraggeber")
    row = bench.rows[index]
    bench.edit(row, row.target, "confirmed")
    refreshing.note_confirmed(row)


def targets(bench):
    return [row.target for row in bench.rows]


def test_a_correction_reaches_the_untouched_similar_rows_and_undo_takes_it_back(bench):
    bench.edit(bench.rows[3], "Meins")
    correct(bench, refreshing := Refreshing(bench), 0)
    rows = refreshing.next_batch()
    assert rows == bench.rows[1:3]
    assert [pair.target for pair in bench.order(rows[0]).similar] == ["Auftraggeber"]
    bench.edit(bench.rows[2], "Inzwischen")
    assert refreshing.take((row, Draft("Neu")) for row in rows) == 1
    assert (targets(bench), refreshing.next_batch()) == (
        ["Auftraggeber", "Neu", "Inzwischen", "Meins", "Kunde"],
        [],
    )
    bench.move_in_history(-1)
    bench.move_in_history(-1)
    assert (targets(bench), bench.rows[0].state) == (
        ["Auftraggeber", "Kunde", "Kunde", "Meins", "Kunde"],
        "edited",
    )
    assert (bench.order(rows[0]).similar, bench.project.rows()) == ((), bench.rows)
    bench.move_in_history(1)
    assert targets(bench)[1] == "Neu"


def test_drafts_that_come_after_an_undo_or_a_later_correction_are_not_used(bench):
    correct(bench, refreshing := Refreshing(bench), 0)
    rows = refreshing.next_batch()
    correct(bench, refreshing, 1)
    assert refreshing.take((row, Draft("Alt")) for row in rows) == 0
    rows = refreshing.next_batch()
    assert rows == bench.rows[2:4]
    bench.move_in_history(-1)
    assert (refreshing.take((row, Draft("Neu")) for row in rows), refreshing.next_batch()) == (0, [])


def test_confirming_the_models_own_wording_refreshes_nothing(bench):
    row, refreshing = bench.rows[0], Refreshing(bench)
    bench.edit(row, row.target, "confirmed")
    refreshing.note_confirmed(row)
    assert refreshing.next_batch() == []


sentences = st.lists(st.sampled_from("abcdef好Ü"), min_size=1, max_size=7).map(" ".join)


@given(st.lists(sentences, max_size=30), sentences)
def test_the_index_finds_similar_pairs_whenever_brute_force_does(sources, query):
    found = most_similar(query, SimilarPairs((source, str(age)) for age, source in enumerate(sources)))
    newest = {source: str(age) for age, source in enumerate(sources)}
    alike = [source for source in newest if similarity(query, source) >= LOWEST_SIMILARITY]
    is_worth_it = any(similarity(query, source) >= LOWEST_BEST for source in newest)
    assert len(found) == (min(len(alike), MOST_PAIRS) if is_worth_it else 0)
    assert all(pair.source in alike and pair.target == newest[pair.source] for pair in found)
    assert query not in newest or found[0].similarity == 1
