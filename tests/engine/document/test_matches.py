"""Close matches in pre-translation, confirming many segments, and comments."""

import random
from contextlib import closing

import pytest
import regex

from beamscope.engine import export_project
from beamscope.engine.document.drafts import Draft
from beamscope.engine.document.matches import close_match, is_very_close, match_draft
from beamscope.engine.document.memory import Memory, Pair
from beamscope.engine.document.project import ClientFile
from beamscope.engine.document.revision import start_project
from beamscope.engine.document.rows import rows_of
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import open_document
from beamscope.engine.text.tagged import plain, tag_fault
from tests.engine.document.test_workbench import tagged

TEXT = (
    "The warranty lasts 36 months. Close the red valve now!\n\nNothing like it.\n\nClose the red valve now!\n"
)
PAIRS = [
    Pair("The warranty lasts 24 months.", "Die Garantie gilt 24 Monate."),
    Pair("Close the red valve now.", "Schließen Sie jetzt das rote Ventil."),
]


def read(text):
    return open_document(Source("a.md", text.encode(), "en", "de"))


@pytest.fixture
def bench(tmp_path):
    bench = start_project(tmp_path / "a.beamproject", [ClientFile(read(TEXT), tmp_path / "a.md")])
    bench.set_resource("memory", "old.tmx", PAIRS)
    with closing(bench.project):
        yield bench


@pytest.mark.parametrize(
    ("segment", "source", "is_filled"),
    [
        ("Set the dial to the mark!", "set the dial to the mark.", True),
        ("*Set the dial to the mark*.", "Set the dial to the mark.", True),
        ("Set the *dial* to the mark.", "Set the dial to the mark.", False),
        ("Set the dial to -5 degrees.", "Set the dial to 5 degrees.", False),
        ("Set the dial to 1.5 degrees.", "Set the dial to 1,5 degrees.", False),
        ("Set the dial to .5 degrees.", "Set the dial to 5 degrees.", False),
        ("The whole dial costs $5.", "The whole dial costs €5.", False),
        ("Set the dial to about 5%.", "Set the dial to about 5.", False),
        ("Do not set the dial to the mark.", "Do set the dial to the mark.", False),
        ("Set the dial to the mark.", "Set the dial to the [1]mark.", False),
    ],
)
def test_only_a_match_with_the_same_words_and_numbers_takes_the_models_place(segment, source, is_filled):
    document = read(segment)
    (row,) = rows_of(document)
    match = close_match(document, row, Memory([Pair(tagged(source), "Drehen.")]))
    assert is_very_close(document, row, match) == is_filled
    draft = match_draft(document, row, match)
    assert (plain(draft.target), tag_fault(row.source, draft.target, {})) == ("Drehen.", "")
    assert f"match of {match.score}%" in draft.flags[0].message


def test_a_match_keeps_its_tags_under_the_segments_numbers():
    document = read("*Hello.* Close the **blue** valve now.")
    row = list(rows_of(document))[1]
    memory = Memory([Pair(tagged("Close the (1red1) valve now."), tagged("Das (1rote1) Ventil zu."))])
    draft = match_draft(document, row, close_match(document, row, memory))
    assert draft.target == tagged("Das (2rote2) Ventil zu.")
    assert [flag.message for flag in draft.flags] == [
        "It comes from a match of 84%, whose source has “red” for “blue”."
    ]


def test_the_model_drafts_a_close_match_and_the_score_stays(bench):
    assert bench.find_close_matches() == 2
    assert [(row.state, row.match) for row in bench.rows] == [
        ("new", 93), ("machine", 95), ("new", None), ("machine", 95),
    ]  # fmt: skip
    bench.take([(bench.rows[0], Draft("Die Garantie gilt 36 Monate."))], "model")
    assert (bench.project.rows()[0].match, bench.rows[0].is_close) == (93, False)
    bench.set_resource("memory", "new.tmx", [Pair("Close the red valve now!", "Zu damit!")])
    bench.fill_from_memory()
    assert [(row.target, row.match, row.flags) for row in bench.rows[1::2]] == [("Zu damit!", 100, ())] * 2


def test_another_number_is_never_delivered_in_silence(bench, tmp_path):
    def warnings():
        return " ".join(export_project(bench.project.path, tmp_path / "b.md"))

    assert bench.find_close_matches(has_model=False) == 3
    assert "3 segments taken unchanged from a close match" in warnings()
    assert bench.confirm_all(bench.rows) == bench.rows
    for target, state in (("Die Garantie gilt 24 Monate.", "confirmed"), ("Garantie: 24 Monate.", "edited")):
        bench.edit(bench.rows[0], target, state)
        assert "Segment 1: The source has 36, but the translation has 24." in warnings()
    bench.edit(bench.rows[0], "Garantie: 36 Monate.")
    assert "The source has" not in warnings()


def test_confirming_many_is_one_step(bench):
    bench.edit(bench.rows[0], "36 Monate Garantie.")
    bench.edit(bench.rows[1], "Ventil zu!")
    before = list(bench.rows)
    assert bench.confirm_all(bench.rows[:3]) == [before[2]]
    assert [row.state for row in bench.project.rows()] == ["confirmed", "confirmed", "new", "edited"]
    bench.move_in_history(-1)
    assert bench.project.rows() == before


def test_a_comment_stays_with_its_segment(bench):
    bench.comment(bench.rows[0], "Ask.")
    bench.comment(bench.rows[1], "Which valve?")
    for change in (
        lambda: bench.take([(row, Draft("Text.")) for row in bench.rows], "model"),
        bench.discard_raw,
        bench.find_close_matches,
        lambda: bench.edit(bench.rows[3], "Zu."),
        lambda: bench.replace_all(regex.compile("Zu"), "Auf"),
        lambda: bench.confirm_all(bench.rows),
        lambda: bench.edit(bench.rows[1], ""),
    ):
        change()
        assert [row.comment for row in bench.project.rows()] == ["Ask.", "Which valve?", "", ""]
    bench.merge(bench.rows[0])
    bench.split(bench.rows[0], 12)
    assert [row.comment for row in bench.rows] == ["Ask.\nWhich valve?", "", "", ""]


def test_a_large_memorys_index_finds_the_match_of_a_full_comparison():
    draw = random.Random(0)
    words = ["".join(draw.choices("abcdefgh", k=5)) for _ in range(300)]
    sources = [draw.choices(words, k=8) for _ in range(2100)]
    memory = Memory(Pair(" ".join(source), str(number)) for number, source in enumerate(sources))
    for source in sources[::100]:
        segment = " ".join([*source[:-1], draw.choice(words)])
        assert [memory.closest(segment, 75)] == memory.fuzzy(segment, 1, 75)
