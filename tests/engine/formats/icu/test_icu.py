import random

import polib
import pytest
from babel import Locale

from beamscope.engine.document.tags.masking import mask
from beamscope.engine.formats.document import Translation
from beamscope.engine.formats.icu.syntax import parse, quote
from beamscope.engine.formats.icu.variants import IcuMessage
from tests.engine.formats.po.test_po import TEMPLATE, compiled, entry, opened, translated
from tests.engine.formats.written import shown, typed

BASKET = "Your basket has {count, plural, =0 {no books} one {one book} other {# books}}."
FILES = "{n, plural, one {# file} other {# files}}"


def message(text, language="de", existing="", flag=""):
    return opened(TEMPLATE + entry(flag, text, existing), language)


def for_model(document):
    return {unit.key[2:]: mask(unit.source, unit.codes).text for unit in document.units}


def written(data):
    [found] = polib.pofile(data.decode())
    return found.msgstr, found.fuzzy


def test_each_branch_is_translated_in_its_sentence():
    document = message(BASKET)
    assert [(unit.place, shown(unit.source)) for unit in document.units] == [
        ("count: =0", "Your basket has no books."),
        ("count: one", "Your basket has one book."),
        ("count: other", "Your basket has [1] books."),
    ]
    assert written(translated(document, "Leer.", "Ein Buch.", "[1] Bücher.")) == (
        "{count, plural, =0 {Leer.} one {Ein Buch.} other {# Bücher.}}",
        False,
    )


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        (FILES, "pl", {"one": "1 file", "few": "23 files", "many": "13 files", "other": "2.5 files"}),
        ("Disk 1: " + FILES, "de", {"one": "Disk 1: X1 file", "other": "Disk 1: 13 files"}),
        (FILES, "ja", {"other": "13 files"}),
        (FILES, "fr", {"one": "1 file", "many": "13 files", "other": "13 files"}),
        ("{n, plural, one {day} other {days}}", "de", {"one": "day", "other": "days"}),
        ("{n, plural, =1 {a day} other {{n} days}}", "de", {"=1": "a day", "other": "13 days"}),
        (
            "{n, plural, one {a day} other {# days}}",
            "ru",
            {"=1": "a day", "one": "21 days", "few": "23 days", "many": "13 days", "other": "2.5 days"},
        ),
        (
            "{n, plural, one {a day} other {# days}}",
            "hi",
            {"=0": "0 days", "one": "a day", "other": "13 days"},
        ),
        (
            "{n, plural, offset:1 =1 {You} one {You and # guest} other {All {n}: you and # guests}}",
            "de",
            {"=1": "You", "one": "You and 1 guest", "other": "All 14: you and 13 guests"},
        ),
        (
            "There {n, plural, one {is} other {are}} {n, plural, one {# cat} other {# cats}}",
            "de",
            {"one": "There is 1 cat", "other": "There are 13 cats"},
        ),
        (
            "{g, select, f {She has {n, plural, one {a cat} other {# cats}}} other {Nobody}}",
            "de",
            {"f/one": "She has a cat", "f/other": "She has 13 cats", "other": "Nobody"},
        ),
        (
            "{n, plural, other {# cats}} in {m, plural, other {# bags}}",
            "ja",
            {"other/other": "13 cats in 14 bags"},
        ),
        ("No. {p, selectordinal, one {# up} other {# down}}", "de", {"other": "No. 13 down"}),
        ("{n, plural, other {It''s '{'<b>#</b>'}' or '#'}}", "ja", {"other": "It's {13} or #"}),
    ],
)
def test_the_variants_that_a_model_is_shown(text, language, expected):
    assert for_model(message(text, language)) == expected


@pytest.mark.parametrize(
    ("text", "translation", "expected"),
    [
        (
            "{n, plural, other {# of {x}}}",
            "l'[2] d'un #[1] {a}'",
            "{n, plural, other {l''{x} d'un '#'# '{'a'}'''}}",
        ),
        ("{g, select, other {No. {x}}}", "#[1]", "{g, select, other {#{x}}}"),
        (
            "<b>{n, plural, other {# <i>x</i>}}</b>\n",
            "[2:y:2] [1]",
            "{n, plural, other {<b><i>y</i> #</b>}}\n",
        ),
        (
            "{n, plural, offset:1 other {# a}} {m, plural, other {# b}}",
            "[2] [1]",
            "{m, plural, other {{n, plural, offset:1 other {{m, number} #}}}}",
        ),
    ],
)
def test_what_is_written(text, translation, expected):
    data = translated(message(text, "ja"), translation)
    assert written(data) == (expected, False)
    assert shown(opened(data, "ja").units[0].target) == translation
    compiled(data)


@pytest.mark.parametrize("flag", ["icu-message", "python-brace", "java"])
def test_a_format_flag_does_not_change_icus_quoting(flag):
    data = translated(message(FILES, "ja", flag=flag), "d'un [1] %")
    assert written(data) == ("{n, plural, other {d'un # %}}", False)


def test_quoted_text_reads_back():
    chance = random.Random(1)
    for _ in range(500):
        text = "".join(chance.choices("'{}#<a ", k=chance.randint(1, 8)))
        for kind in ("plural", "select"):
            [choice] = parse(f"{{n, {kind}, other {{{quote(text, in_plural=kind == 'plural')}}}}}")
            assert choice.branches == {"other": [text]}


def test_a_language_gets_its_cldr_categories():
    for language in ("ar", "br", "cs", "cy", "es", "ga", "he", "lt", "lv", "ro", "sl", "uk", "zh"):
        rule = Locale(language).plural_form
        cases = [case for each in IcuMessage(FILES, "en", language).variants for case in each.cases.values()]
        assert {case.selector for case in cases} == rule.tags | {"other"}, language
        assert all(rule(case.number) == case.selector for case in cases), language


def test_an_untranslated_branch_keeps_its_source_and_is_fuzzy():
    assert written(translated(message(FILES), "[1] Datei")) == (
        "{n, plural, one {# Datei} other {# files}}",
        True,
    )


def test_an_existing_translation_keeps_branches_of_its_own():
    document = message(FILES, existing="Es {n, plural, =2 {sind beide} one {ist {n}} other {sind #}} da")
    assert [(unit.key, shown(unit.target), unit.is_final) for unit in document.units] == [
        ("1:=2", "Es sind beide da", True),
        ("1:one", "Es ist [1] da", True),
        ("1:other", "Es sind [1] da", True),
    ]
    assert written(document.write({"1:other": Translation(typed("[1] da"), "confirmed")})) == (
        "{n, plural, =2 {Es sind beide da} one {Es ist {n} da} other {# da}}",
        False,
    )


def test_missing_categories_need_review_and_empty_branches_a_translation():
    polish = message(FILES, "pl", "{n, plural, one {} other {# plików}}")
    assert [(unit.target and shown(unit.target), unit.is_final) for unit in polish.units] == [
        (None, True),
        ("[1] plików", False),
        ("[1] plików", False),
        ("[1] plików", True),
    ]
    french = message(FILES, "fr", "{n, plural, one {# fichier} other {# fichiers}}")
    assert all(unit.is_final and unit.target for unit in french.units)


@pytest.mark.parametrize(
    ("text", "existing", "flag", "cause"),
    [
        ("{n, plural, one {a}}", "", "", "is not valid ICU: Expected plural sub-message other"),
        (FILES, "{n, plural, eins {a} other {b}}", "", "'eins' is no plural category"),
        ("%s: " + FILES, "", "c", "unnumbered placeholders"),
        ("{n, plural, offset:1 other {# a}}{m, plural, offset:1 other {# b}}", "", "", "offsets"),
        ("".join(FILES.replace("n,", f"n{i},") for i in range(10)), "", "", "more than 1,000"),
    ],
)
def test_a_message_that_cannot_be_taken_apart_stays_whole_and_says_why(text, existing, flag, cause):
    document = message(text, existing=existing, flag=flag)
    assert [unit.key for unit in document.units] == ["1"]
    assert cause in document.notes[0]


@pytest.mark.parametrize(
    ("text", "language", "source", "target", "expected"),
    [
        (
            BASKET,
            "de",
            "Your basket has [1]no books[2]one book[3][4] books[5].",
            "Im Korb: [1]nichts[2]ein Buch[3][4] Bücher[5].",
            {"1:=0": "Im Korb: nichts.", "1:one": "Im Korb: ein Buch.", "1:other": "Im Korb: [1] Bücher."},
        ),
        ("{n, plural, one {day} other {days}}", "de", "[1]day[2]days[3]", "[1]Tag[2][3]", {"1:one": "Tag"}),
        (
            "{g, select, female {She} other {They}} liked <b>{name}</b>",
            "fr",
            "[1]She[2]They[3] liked [4:[5]:4]",
            "[4:[5]:4] vient d'[1]elle[2]eux[3]",
            {"1:female": "[1:[2]:1] vient d'elle", "1:other": "[1:[2]:1] vient d'eux"},
        ),
        ("Hi.\n{n, plural, other {Go.}}", "ja", "Hi.\x1f[1]Go.[2]", "A.\x1f[1]B.[2]", {"1:other": "A.\nB."}),
        (BASKET, "de", "Another text", "Ein anderer", {}),
    ],
)
def test_a_translation_of_the_whole_message_is_recut(text, language, source, target, expected):
    """The sources are as version 0.1.0 read them."""
    found = message(text, language).recut("1", typed(source), typed(target))
    assert {key: shown(text) for key, text in found.items()} == expected
