"""Tagged text, segments, edits and the document project's file."""

import shutil
from contextlib import suppress
from dataclasses import replace

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from beamscope.engine import BeamscopeError
from beamscope.engine.document.delivery import export_memory, export_translation
from beamscope.engine.document.drafts import Draft
from beamscope.engine.document.memory import Pair
from beamscope.engine.document.project import ClientFile, DocumentProject
from beamscope.engine.document.terminology.glossary import Entry, read_glossary
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.events import Flag, Word
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import open_document
from beamscope.engine.formats.safe_xml import parse
from beamscope.engine.text.tagged import Code, Side, Tag, plain, tag_fault, to_tagged

XLIFF = b"""<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file source-language="en" original="a" datatype="plaintext"><body>
<trans-unit id="1"><source>Stop. <g id="7">Press it. Wait.</g> Go.</source></trans-unit>
<trans-unit id="2"><source>Stop.</source></trans-unit>
<trans-unit id="3"><source>Yes</source><target state="final">Ja</target></trans-unit>
<trans-unit id="4" translate="no"><source>ACME</source></trans-unit>
</body></file></xliff>"""
DRAFT = Draft(
    "Halt.",
    0.25,
    (Flag("name", "A name is lost.", ((0, 4),)),),
    (Word("Halt", (0, 4), -1.0, 0.5, ((0, 4),)),),
)


def tagged(text):
    """From (1 and 1) for a pair, and [2] for a lone tag."""
    sides = {"(": Side.OPEN, ")": Side.CLOSE, "[": Side.ALONE}
    return regex.sub(
        r"\(\d|\d\)|\[\d\]",
        lambda m: str(Tag(int(m[0].strip("()[]")), sides[m[0].strip("0123456789]")])),
        text,
    )


def start(path):
    document = open_document(Source("a.xlf", XLIFF, "en", "de"))
    return Workbench(DocumentProject.create(path, [ClientFile(document, path.with_name("a.xlf"))]))


def work_on(bench):
    glossary = bench.project.path.with_name("terms.csv")
    glossary.write_text("en,de\ngo,los\n")
    bench.set_resource("glossary", glossary.name, read_glossary(glossary, "en", "de")[0])
    bench.set_resource("memory", "old.tmx", [Pair("Go.", "Los.")])
    bench.fill_from_memory()
    bench.take([(bench.rows[0], DRAFT)], "model")
    bench.edit(bench.rows[1], tagged("(1Drücken 🔴."), "confirmed")


@pytest.fixture
def bench(tmp_path):
    return start(tmp_path / "a.beamproject")


@pytest.mark.parametrize(
    ("source", "target", "fault"),
    [
        ("(1a1) [2]", "[2] (1b1)", ""),
        ("(1a1) [2]", "(1b1)", "Tag 2 (icon) is missing"),
        ("[2]", "[2][2]", "twice"),
        ("a", "[2]", "not in the source"),
        ("(1a1) (3b3)", "(1 (3 1) 3)", "cross"),
        ("(1a1)", "1) (1", "cross"),
        ("1) (3b3)", "(3 1) 3)", "cross"),
        ("[4] [5]", "[5] [4]", "order"),
    ],
)
def test_faults_in_tags_are_named(source, target, fault):
    codes = {2: Code("icon"), 4: Code("%s", is_fixed=True), 5: Code("%d", is_fixed=True)}
    found = tag_fault(tagged(source), tagged(target), codes)
    assert fault in found
    assert bool(found) == bool(fault)


@given(st.lists(st.sampled_from(["a", "b", " ", "😀", tagged("[1]")])).map("".join), st.data())
def test_a_plain_span_is_found_in_the_tagged_text(text, data):
    start = data.draw(st.integers(0, len(plain(text))))
    end = data.draw(st.integers(start, len(plain(text))))
    inside = text[slice(*to_tagged(text, (start, end)))]
    assert plain(inside) == plain(text)[start:end]
    assert inside == inside.strip(tagged("[1]"))


@pytest.mark.parametrize("stored", ["", "v1", "v2"])
def test_a_project_opens_whole(tmp_path, fixtures, stored):
    path = tmp_path / "a.beamproject"
    if stored:
        shutil.copy(fixtures / f"{stored}-document.beamproject", path)
    else:
        work_on(first := start(path))
        first.project.close()
    bench = Workbench(DocumentProject(path))
    assert [(row.source, row.target, row.state) for row in bench.rows] == [
        ("Stop.", "Halt.", "machine"),
        (tagged("(1Press it."), tagged("(1Drücken 🔴."), "confirmed"),
        (tagged("Wait.1)"), None, "new"),
        ("Go.", "Los.", "machine"),
        ("Stop.", "Halt.", "machine"),
        ("Yes", "Ja", "confirmed"),
        ("ACME", None, "confirmed"),
    ]
    assert (bench.rows[4].risk, bench.rows[4].flags, bench.rows[4].words) == (0.25, DRAFT.flags, DRAFT.words)
    assert (bench.order(bench.rows[3]).require, bench.memory.exact("Go.")) == (("go => Los",), "Los.")
    export_translation(bench, out := tmp_path / "out.xlf")
    first = open_document(Source("out.xlf", out.read_bytes(), "en", "de")).units[0]
    assert (first.target, first.is_final) == (tagged("Halt. (1Drücken 🔴. Wait.1) Los."), False)


def test_repeats_follow_an_edit_unless_confirmed_and_edits_are_checked(bench):
    work_on(bench)
    bench.edit(bench.rows[4], "Stopp.", "confirmed")
    assert (bench.rows[0].target, bench.rows[0].state) == ("Stopp.", "edited")
    bench.edit(bench.rows[0], "Anhalten.")
    assert bench.rows[4].target == "Stopp."
    bench.edit(bench.rows[3], "Weiter.")
    assert [flag.kind for flag in bench.rows[3].flags] == ["term"]
    bench.review(bench.rows[0], replace(DRAFT, target="Stopp, stale."))
    assert bench.rows[0].risk is None


def test_a_repeat_with_a_wording_of_its_own_is_never_overwritten(bench):
    bench.edit(bench.rows[0], "Halt.")
    bench.edit(bench.rows[4], "Stopp.", "confirmed")
    assert bench.rows[0].target == "Stopp."  # So far they go together.
    bench.edit(bench.rows[0], "Anhalten.")
    bench.edit(bench.rows[4], "Stopp!")
    assert bench.confirm_all([bench.rows[4]]) == []
    assert [bench.rows[place].target for place in (0, 4)] == ["Anhalten.", "Stopp!"]


def test_a_late_memory_replaces_raw_output_and_nothing_else(bench):
    stop, go = bench.rows[0], bench.rows[3]
    assert bench.take([(stop, DRAFT), (go, Draft("Geh."))], "model") == 3
    bench.edit(bench.rows[4], "Halt.", "confirmed")
    bench.edit(bench.rows[3], "Weiter.")
    bench.set_resource("memory", "old.tmx", [Pair("Stop.", "Stopp."), Pair("Go.", "Los."), Pair("Yes", "Jo")])
    assert bench.fill_from_memory() == 1
    assert bench.take([(stop, DRAFT)], "model") == bench.fill_from_memory() == 0
    assert [bench.rows[n].target for n in (0, 3, 4, 5)] == ["Stopp.", "Weiter.", "Halt.", "Ja"]
    assert (bench.rows[0].origin, bench.rows[0].risk, bench.rows[0].flags) == ("memory", None, ())


def test_discarding_takes_raw_output_and_refusals_and_can_be_undone(bench):
    work_on(bench)
    bench.take([(bench.rows[2], Draft("", flags=DRAFT.flags))], "model")
    before = list(bench.rows)
    bench.discard_raw()
    changed = [row for row in bench.project.rows() if row not in before]
    assert [(plain(row.source), row.state, row.flags) for row in changed] == [
        (source, "new", ()) for source in ("Stop.", "Wait.", "Stop.")
    ]
    bench.move_in_history(-1)
    assert bench.rows == before


def test_term_flags_come_and_go_with_the_glossary(bench):
    work_on(bench)
    bench.edit(bench.rows[3], "Weiter.", "confirmed")
    entries = bench.project.resources("glossary", Entry)["terms.csv"]
    for given_entries, kinds in ((None, []), (entries, ["term"])):
        bench.set_resource("glossary", "terms.csv", given_entries)
        assert [flag.kind for flag in bench.project.rows()[3].flags] == kinds


def test_a_memory_holds_each_confirmed_pair_once(bench, tmp_path):
    for index in (0, 4):
        bench.edit(bench.rows[index], "Halt.", "confirmed")
    bench.edit(bench.rows[3], "Los.")
    export_memory(bench, path := tmp_path / "new.tmx")
    assert [each.text for each in etree.parse(path).iter("seg")] == ["Stop.", "Halt.", "Yes", "Ja"]


def test_what_would_spoil_the_file_is_refused(bench, tmp_path):
    bench.edit(bench.rows[1], "Drücken.")
    for refused, cause in (
        (lambda: bench.edit(bench.rows[1], "Drücken.", "confirmed"), "Tag 1 .* is missing"),
        (lambda: export_translation(bench, tmp_path / "out.xlf"), "Segment 2 cannot be written"),
        (lambda: export_translation(bench, bench.project.path), "project's own file"),
        (lambda: export_memory(bench, bench.project.path), "project's own file"),
        (lambda: bench.edit(bench.rows[6], "Firma"), "not to be translated"),
        (lambda: bench.merge(bench.rows[3]), "one paragraph"),
        (lambda: bench.split(bench.rows[0], 0), "between the words"),
    ):
        with pytest.raises(BeamscopeError, match=cause):
            refused()
    assert not (tmp_path / "out.xlf").exists()


def test_replacing_keeps_the_tags(bench):
    bench.edit(bench.rows[2], tagged("War1)ten."))
    bench.replace_all(regex.compile(tagged(r"War1)ten")), r"\1")
    assert bench.rows[2].target == tagged(r"\1" + "1).")


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from("emsur"), st.integers(0, 4), st.integers(0, 12)), max_size=12))
def test_any_edits_keep_the_source_whole_and_can_all_be_undone(tmp_path_factory, steps):
    bench = start(tmp_path_factory.mktemp("p") / "a.beamproject")
    before = list(bench.rows)
    for kind, index, position in steps:
        row = bench.rows[index % len(bench.rows)]
        step = {
            "e": lambda row=row: bench.edit(row, row.source.upper()),
            "m": lambda row=row: bench.merge(row),
            "s": lambda row=row, position=position: bench.split(row, position),
            "u": lambda: bench.move_in_history(-1),
            "r": lambda: bench.move_in_history(1),
        }[kind]
        with suppress(BeamscopeError):
            step()
        assert bench.project.rows() == bench.rows
        assert "".join(r.source for r in bench.rows).replace(" ", "") == "".join(
            r.source for r in before
        ).replace(" ", "")
    while bench.move_in_history(-1):
        pass
    assert bench.rows == before


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"<a><b></a>", "not well-formed"),
        (b'<!DOCTYPE a [<!ENTITY e SYSTEM "secret.txt">]><a>&e;</a>', "never expanded"),
        (
            b'<!DOCTYPE a [<!ENTITY e0 "ha">'
            + b"".join(b'<!ENTITY e%d "%s">' % (n + 1, b"&e%d;" % n * 10) for n in range(9))
            + b"]><a>&e9;</a>",
            "entit",
        ),
    ],
)
def test_hostile_xml_is_refused(data, cause):
    with pytest.raises(BeamscopeError, match=cause):
        parse(data, "a.xml")


def test_the_forms_of_a_plural_keep_their_own_translations(tmp_path):
    data = b'msgid "file"\nmsgid_plural "files"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    document = open_document(Source("a.pot", data, "en", "ru"))
    bench = Workbench(
        DocumentProject.create(tmp_path / "a.beamproject", [ClientFile(document, tmp_path / "a.pot")])
    )
    bench.edit(bench.rows[1], "файла")
    assert [(row.source, row.target) for row in bench.rows[1:]] == [("files", "файла"), ("files", None)]


def test_a_dismissed_flag_stays_away_while_it_says_the_same(bench):
    (flag,), other = DRAFT.flags, Flag("name", "Another name is lost.")
    bench.take([(bench.rows[0], DRAFT)], "model")
    assert [row.flags for row in bench.repeats(bench.rows[0])] == [(flag,)]
    bench.dismiss(bench.rows[0], flag)
    assert not any(row.flags for row in bench.project.rows())
    assert bench.rows[0].state == "machine"
    bench.move_in_history(-1)
    assert bench.rows[0].flags == (flag,)
    bench.move_in_history(1)
    bench.edit(bench.rows[0], "Nun halt.")
    path = bench.project.path
    bench.project.close()
    again = Workbench.open(path)
    again.review(again.rows[0], Draft("Nun halt.", 0.1, (replace(flag, target_spans=((4, 8),)), other)))
    assert [row.flags for row in again.rows if row.flags] == [(other,), (other,)]
    again.project.close()
