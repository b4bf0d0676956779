"""A source that is saved again with changes."""

from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beamscope.engine import BeamscopeError, export_project
from beamscope.engine.document.carrying import carry_over
from beamscope.engine.document.delivery import OutdatedError, export_translation
from beamscope.engine.document.memory import Pair
from beamscope.engine.document.project import ClientFile
from beamscope.engine.document.revision import (
    Earlier,
    earlier_work,
    revise_project,
    revised_sources,
    start_project,
)
from beamscope.engine.document.rows import Row, rows_of
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import open_document
from beamscope.engine.text.tagged import tag_fault

TERMS = "We sell boats. The warranty lasts {} months.\n\nPlease sign here.\n"
SENTENCES = ["Open it.", "Do not open it.", "Open it again.", "Yes.", "It costs -5.", "It costs 5."]


def read(text, name="a.txt", target="de"):
    return open_document(Source(name, text.encode(), "en", target))


def translated(document):
    return [
        Row(row.unit, row.start, row.source, f"{row.source}{number}", "confirmed", "user")
        for number, row in enumerate(rows_of(document))
    ]


def xliff(source):
    return read(
        '<xliff version="1.2"><file source-language="en" original="a" datatype="x"><body>'
        f'<trans-unit id="1"><source>{source}</source></trans-unit></body></file></xliff>',
        "a.xlf",
    )


@pytest.fixture
def bench(tmp_path):
    (source := tmp_path / "a.txt").write_text(TERMS.format(24))
    bench = start_project(tmp_path / "a.beamproject", [ClientFile(read(TERMS.format(24)), source)])
    texts = "Wir verkaufen Boote.", "Die Garantie gilt 24 Monate.", "Bitte unterschreiben."
    for row, text, state in zip(list(bench.rows), texts, ("confirmed", "confirmed", "edited"), strict=True):
        bench.edit(row, text, state)
    with closing(bench.project):
        yield bench


def test_the_old_version_is_not_delivered_as_the_new(bench, tmp_path):
    assert not revised_sources(bench)
    (tmp_path / "a.txt").write_text(TERMS.format(36))
    with pytest.raises(OutdatedError, match=r"a\.txt has changed"):
        export_project(bench.project.path, out := tmp_path / "b.txt")
    assert not out.exists()
    export_project(bench.project.path, out, outdated=True)
    assert "24 Monate" in out.read_text()


def test_an_export_over_the_source_is_no_revision(bench, tmp_path):
    with pytest.raises(BeamscopeError, match="client's own file"):
        export_project(bench.project.path, tmp_path / "a.txt")
    export_translation(bench, tmp_path / "a.txt")
    assert not revised_sources(bench)


def test_a_new_version_keeps_the_work_and_the_old_project(bench, tmp_path):
    path, source = bench.project.path, tmp_path / "a.txt"
    assert earlier_work(path, ("en", "de"), source) is Earlier.SAME_FILE
    source.write_text(TERMS.format(36))
    assert earlier_work(path, ("en", "de"), source) is Earlier.OTHER_VERSION
    assert earlier_work(path, ("en", "fr"), source) is Earlier.OTHER_WORK
    bench.set_resource("memory", "old.tmx", [Pair("Go.", "Los.")])
    bench.project.close()
    new = revise_project(path, [source])
    assert [(row.target, row.state) for row in new.rows] == [
        ("Wir verkaufen Boote.", "confirmed"),
        (None, "new"),
        ("Bitte unterschreiben.", "edited"),
    ]
    assert new.memory.fuzzy(new.rows[1].source, 1)[0].target == "Die Garantie gilt 24 Monate."
    assert new.memory.exact("Go.") == "Los."
    assert Workbench.open(new.project.replaced).rows == bench.rows


paragraphs = st.lists(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=3), min_size=1, max_size=5)


@given(paragraphs, paragraphs)
def test_a_translation_goes_to_its_own_sentence_or_is_left(before, after):
    old, new = (read("\n\n".join(map(" ".join, each))) for each in (before, after))
    earlier = translated(old)
    carried = carry_over(earlier, new, is_revised=True)
    assert [row.source for row in carried.rows] == [sentence for each in after for sentence in each]
    kept = [row for row in carried.rows if row.target]
    assert sorted((row.source, row.target) for row in kept + carried.left) == sorted(
        (row.source, row.target) for row in earlier
    )
    assert not {row.source for row in carried.left} & {row.source for row in carried.rows if not row.target}


def test_merged_and_split_segments_are_carried_whole():
    earlier = [
        Row(0, 0, "One. Two.", "Eins, zwei.", "confirmed", "user"),
        Row(0, 10, "Three,", "Drei,", "confirmed", "user"),
        Row(0, 17, "four.", "vier.", "edited", "user"),
        Row(1, 0, "Give", "Gib", "confirmed", "user"),
        Row(1, 5, "the money.", "das Geld.", "confirmed", "user"),
    ]
    carried = carry_over(earlier, read("New. One. Two. Three, four.\n\nGive no money."), is_revised=True)
    assert [row.target for row in carried.rows] == [None, "Eins, zwei.", "Drei,", "vier.", None]
    assert carried.left == earlier[3:]


@pytest.mark.parametrize(
    ("source", "state", "is_sound"),
    [
        ('<x id="9"/>Hi. Press <g id="1">it</g> now.', "confirmed", True),
        ("Press it now.", "edited", True),
        ('Press <g id="1">it</g> now.<x id="2"/>', "edited", True),
        ('Press <g id="1">it</g> <g id="2">now</g>.', "edited", False),
        ('Press <g id="1">it</g>now.', "edited", True),
    ],
)
def test_changed_tags_and_spaces_need_confirming_again(source, state, is_sound):
    document = xliff(source)
    row = carry_over(translated(xliff('Press <g id="1">it</g> now.')), document, is_revised=True).rows[-1]
    assert (row.state, not tag_fault(row.source, row.target, document.units[0].codes)) == (state, is_sound)


def test_a_message_is_not_confirmed_with_its_twins_translation():
    old, new = (
        read("".join(f'msgctxt "{each}"\nmsgid "Open"\nmsgstr ""\n\n' for each in contexts), "a.po")
        for contexts in (["verb"], ["adjective", "verb"])
    )
    assert sorted(row.state for row in carry_over(translated(old), new, is_revised=True).rows) == [
        "edited",
        "new",
    ]
