import re

import pytest

from beamscope.engine.document.tags.masking import mask
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Translation
from tests.engine.formats.icu.test_icu import BASKET, FILES
from tests.engine.formats.xliff.test_xliff import one, read, segment, shown, tagged, targets, two, written

MINUTES = '<x id="INTERPOLATION" equiv-text="{{minutes}}"/>'
AGO = f"{{VAR_PLURAL, plural, =0 {{just now}} =1 {{a minute ago}} other {{{MINUTES} minutes ago}}}}"
GERMAN = "{n, plural, one {# Datei} other {# Dateien}}"


def version_1(source, target=None, state=""):
    state = state and f' state="{state}"'
    return one(f"<source>{source}</source>" + (f"<target{state}>{target}</target>" if target else ""))


def version_2(source, target=None, state=""):
    return two(segment(source, f"<target>{target}</target>" if target else "", state and f'state="{state}"'))


BOTH = pytest.mark.parametrize("make", [version_1, version_2])


def existing(xml, language="de"):
    return [(shown(unit.target), unit.is_final) for unit in read(xml, language).units]


@BOTH
def test_each_branch_is_a_whole_sentence(make):
    assert [(unit.key, unit.place, shown(unit.source)) for unit in read(make(BASKET)).units] == [
        ("1.1:=0", "Unit 1 · count: =0", "Your basket has no books."),
        ("1.1:one", "Unit 1 · count: one", "Your basket has one book."),
        ("1.1:other", "Unit 1 · count: other", "Your basket has [1] books."),
    ]
    xml = written(make(BASKET), "Leer.", "Ein Buch.", "[1] Bücher.", state="confirmed")
    assert targets(xml) == ["{count, plural, =0 {Leer.} one {Ein Buch.} other {# Bücher.}}"]
    assert 'state="translated"' in xml


@pytest.mark.parametrize(
    ("source", "language", "expected"),
    [
        (AGO, "de", ["just now", "a minute ago", "13 minutes ago"]),
        (AGO, "pl", ["just now", "a minute ago", "23 minutes ago", "13 minutes ago", "2.5 minutes ago"]),
        ('{n, plural, one {a day} other {<x id="1"/> days}}', "hi", ["0 days", "a day", "13 days"]),
        ('<x id="1"/> has ' + FILES, "de", ["X1 has 1 file", "X1 has 13 files"]),
        ("{n, plural, other {It''s '{'#'}'}}", "ja", ["It's {13}"]),
        ("{VAR_SELECT, select, other {It''s '#'}}", "ja", ["It''s '#'"]),
        ("{n, plural, =0 {} one {#} other {# more}}", "de", ["13 more"]),
    ],
)
def test_what_a_model_is_shown(source, language, expected):
    assert [mask(u.source, u.codes).text for u in read(version_1(source), language).units] == expected


@pytest.mark.parametrize(
    ("source", "translation", "target"),
    [
        ('{n, plural, other {a <x id="1"/>}}', "#1 l'[1]", "{n, plural, other {'#'1 l''<x id=\"1\"/>}}"),
        (
            '{VAR_PLURAL, plural, other {a <x id="1"/>}}',
            "#1 l'[1]",
            '{VAR_PLURAL, plural, other {#1 l\'<x id="1"/>}}',
        ),
        (' <g id="1">A {n, plural, other {b}}</g>', "C", ' <g id="1">{n, plural, other {C}}</g>'),
        (
            '<mrk mtype="protected">Acme</mrk> {n, plural, other {sold #}}',
            "[2] a [1]",
            '{n, plural, other {# a <mrk mtype="protected">Acme</mrk>}}',
        ),
        (
            "<![CDATA[{n, plural, other {<b>#</b> a}}]]>",
            "A [1|[2]|1]",
            "<![CDATA[{n, plural, other {A <b>#</b>}}]]>",
        ),
    ],
)
def test_what_is_written_reads_back(source, translation, target):
    xml = written(version_1(source), translation, target="ja")
    assert targets(xml) == [target]
    assert existing(xml, "ja") == [(translation, False)]


def test_angular_cannot_show_a_brace():
    with pytest.raises(BeamscopeError, match=r"unit 1 .* brace"):
        written(version_1(AGO), "{", None, None)


def test_version_1_repeats_a_code_with_its_id():
    xml = written(version_1(AGO), "a", "b", "[1] c", "[1] d", "[1] e", target="pl")
    assert targets(xml)[0].count(MINUTES) == 3
    document = read(xml, "pl")
    assert [document.is_ambiguous(unit) for unit in document.units] == [False, False, True, True, True]
    assert list(document.markup(document.units[3]).values()) == [MINUTES]


@pytest.mark.parametrize(
    ("code", "translation", "copy"),
    [
        ('<ph id="1"/>', "[1]", '<ph id="1_3" copyOf="1"/>'),
        ('<ph id="1" dataRef="d"/>', "[1]", '<ph id="1_3" dataRef="d"/>'),
        ('<pc id="1">a</pc>', "[1|A|1]", '<pc id="1_3" copyOf="1">A</pc>'),
        ('<sc id="1"/>a<ec startRef="1"/>', "[1|A|1]", '<sc id="1_3" copyOf="1"/>A<ec startRef="1_3"/>'),
        ('<mrk id="1" type="term">a</mrk>', "[1|A|1]", '<mrk id="1_3" type="term">A</mrk>'),
    ],
)
def test_version_2_gives_each_copy_of_a_code_an_id_of_its_own(code, translation, copy):
    original = two(segment(f"{code} has {FILES}") + segment('b <ph id="1_2"/>'))
    texts = [f"{translation} {word} [2]" for word in "wxyz"]
    xml = written(original, *texts, "B [1]", target="pl")
    assert f"few {{{copy} x #}}" in xml
    document = read(xml, "pl")
    assert [shown(unit.target) for unit in document.units[:4]] == texts
    assert not document.notes
    for edited in document.units[:4]:
        again = document.write({edited.key: Translation(edited.target, "edited")}).decode()
        ids = re.findall(r' id="(.*?)"', "".join(targets(again)))
        assert len(ids) == len(set(ids)) == 5
        assert [shown(unit.target) for unit in read(again, "pl").units[:4]] == texts


@BOTH
def test_an_untranslated_branch_keeps_its_source_and_is_still_to_do(make):
    xml = written(make(FILES), "[1] Datei", None, state="confirmed")
    assert targets(xml) == ["{n, plural, one {# Datei} other {# files}}"]
    assert 'state="translated"' not in xml
    assert existing(xml) == [("[1] Datei", False), (None, True)]


@BOTH
def test_an_existing_translation_keeps_its_other_branches(make):
    xml = make(FILES, "Es {n, plural, =2 {sind beide} one {ist {n}} other {sind #}} da", "final")
    assert existing(xml) == [("Es sind beide da", True), ("Es ist [1] da", True), ("Es sind [1] da", True)]
    xml = written(xml, None, None, "[1] da", state="confirmed")
    assert targets(xml) == ["{n, plural, =2 {Es sind beide da} one {Es ist {n} da} other {# da}}"]
    assert 'state="translated"' in xml


@BOTH
def test_copies_and_missing_categories(make):
    assert existing(make(FILES, FILES)) == [(None, True)] * 2
    assert existing(make(FILES, FILES, "final")) == [("[1] file", True), ("[1] files", True)]
    polish = existing(make(FILES, GERMAN, "final"), "pl")
    assert [is_final for _, is_final in polish] == [True, False, False, True]


def test_a_locked_message_stays_whole():
    document = read(one(f"<source>{FILES}</source>", 'translate="no"'))
    assert ([(unit.key, unit.is_locked) for unit in document.units], document.notes) == ([("1.1", True)], [])


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (version_1("{n, plural, one {a}}"), "is not valid ICU"),
        (version_1(FILES, "{n, plural, eins {a} other {b}}"), "'eins' is no plural category"),
        (version_1('{n, plural, one {<g id="1">a} other {b</g>}}'), "crosses its branches"),
        (version_1(f'<ph id="1"><sub>a</sub></ph> {FILES}'), "text inside a tag"),
        (version_2(f'<ph id="1" canCopy="no"/> {FILES}'), "cannot be repeated"),
        (version_2(f'<sc id="1" isolated="yes"/> {FILES}'), "cannot be repeated"),
        (version_2(f'<ph id="1" canReorder="firstNo"/> {FILES}'), "may not be reordered"),
        (version_2('{n, plural, few {<ph id="1" canDelete="no"/>} other {a}}'), "must be kept"),
    ],
)
def test_a_message_that_cannot_be_taken_apart_stays_whole_and_says_why(xml, cause):
    document = read(xml)
    assert document.units[0].key == "1.1"
    assert cause in document.notes[0]


def test_a_translation_of_the_whole_message_is_recut():
    """The source is as version 0.1.0 read it."""
    document, source = read(version_1(AGO), "fr"), tagged("[1]just now[2]a minute ago[3][4] minutes ago[5]")
    found = document.recut("1.1", source, tagged("[1]là[2]une minute[3]d'[4] minutes[5]"))
    assert {key: shown(text) for key, text in found.items()} == {
        "1.1:=0": "là",
        "1.1:=1": "une minute",
        "1.1:many": "d'[1] minutes",
        "1.1:other": "d'[1] minutes",
    }
    assert document.recut("1.1", "Another text", "Un autre") == {}
