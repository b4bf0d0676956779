import gettext
import io
import random
import shutil
import subprocess

import polib
import pytest

from beamscope.engine.document.tags.masking import mask
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source, Translation
from beamscope.engine.formats.registry import declared_languages, open_document
from tests.engine.formats.written import scrambled, shown, typed

HEADER = """msgid ""
msgstr ""
"Language: de\\n"
"MIME-Version: 1.0\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"Content-Transfer-Encoding: 8bit\\n"
"Plural-Forms: nplurals=2; plural=n != 1;\\n"

"""
TEMPLATE = """#, fuzzy
msgid ""
msgstr ""
"Language: \\n"
"Content-Type: text/plain; charset=CHARSET\\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\\n"

"""
PLURAL = '#, {}-format\nmsgid "{}"\nmsgid_plural "{}"\nmsgstr[0] ""\nmsgstr[1] ""\n\n'
FILES = PLURAL.format("python", "One file", "%(count)d files")
PROSE = "This paragraph was wrapped by the one who wrote\nit, in the middle of a sentence.\n"
# The format flag, the message, its unit, a translation, and what is written.
MESSAGES = [
    ("c", "%s is %5.1f%% full", "[1] is [2]% full", "[1]: [2] % voll", "%s: %5.1f %% voll"),
    ("c", "%1$s of %2$lu", "[1] of [2]", "[2] hat [1]", "%2$lu hat %1$s"),
    ("c", "Read %<PRIu64> bytes", "Read [1] bytes", "[1] Bytes", "%<PRIu64> Bytes"),
    ("python", "%(a)s met %(b)r", "[1] met [2]", "[2] traf [1]", "%(b)r traf %(a)s"),
    ("python-brace", "{a} in {{{b}}}", "[1] in {[2]}", "[2] {x} [1]", "{b} {{x}} {a}"),
    ("csharp", "{0:N2} of {1}", "[1] of [2]", "[2], [1]", "{1}, {0:N2}"),
    ("java", "It''s {0}", "It's [1]", "C'est [1]", "C''est {0}"),
    ("qt", "%1 of %L2", "[1] of [2]", "[2] % [1]", "%L2 % %1"),
    ("sh", "Copy $a to ${b}", "Copy [1] to [2]", "[2] aus [1]", "${b} aus $a"),
    ("ruby", "%{a} of %<b>d", "[1] of [2]", "[2] [1]", "%<b>d %{a}"),
    ("gcc-internal", "%qs is %<bad%>", "[1] is [2]bad[3]", "[1] [2]x[3]", "%qs %<x%>"),
    ("scheme", "Got ~a items", "Got [1] items", "~ [1]", "~~ ~a"),
    ("", "50% off, 100%", "50% off, 100%", "50 % weg", "50 % weg"),
    ("", "Hi %name, {{ a }} @b_c", "Hi [1], [2] [3]", "[3] [2] [1]", "@b_c {{ a }} %name"),
    ("", "\n  Done.\n", "Done.", "\nFertig.\n\n", "\n  Fertig.\n"),
    ("", "Done.", "Done.", '\n"Fertig" \\\n', '"Fertig" \\'),
    (
        "",
        "<p>A <b>b</b> &amp; c<br>d</p>",
        "A [1:b:1] & c[2]d",
        "[2]<&[1:x:1]",
        "<p><br>&lt;&amp;<b>x</b></p>",
    ),
    ("c", 'See <a href="%s">%d</a>', "See [1:[2]:1]", "[1:[2]:1] da", '<a href="%s">%d</a> da'),
    ("", "Usage: run <file>", "Usage: run <file>", "run <Datei>", "run <Datei>"),
    ("", "&Save", "Save", "Alles speichern & zu", "Alles &speichern && zu"),
    ("", "E_xit", "Exit", "Beenden", "_Beenden"),
    ("", "Save _As…", "Save As…", "Speichern _unter…", "Speichern _unter…"),
    ("", "&Open...", "Open...", "打开...", "打开(&O)..."),
    ("", "R&D in file_name", "R&D in file_name", "F&E", "F&E"),
    ("", PROSE, PROSE.replace("\n", " ").strip(), "Wort " * 12, "Wort " * 8 + "Wort\nWort Wort Wort\n"),
]


def opened(text, target="de", name="a.po", encoding=None):
    return open_document(
        Source(name, text if isinstance(text, bytes) else text.encode(), "en", target, encoding)
    )


def entry(flag, text, target=""):
    flags = f"#, {flag}-format\n" if flag else ""
    return f'{flags}msgid "{polib.escape(text)}"\nmsgstr "{polib.escape(target)}"\n\n'


def translated(document, *texts, state="confirmed"):
    pairs = zip(document.units, texts, strict=False)
    return document.write({unit.key: Translation(typed(text), state) for unit, text in pairs})


def msgfmt(data):
    if not shutil.which("msgfmt"):
        pytest.skip("gettext is not installed")
    return subprocess.run(["msgfmt", "-c", "-o", "-", "-"], input=data, capture_output=True, check=False)


def compiled(data):
    result = msgfmt(data)
    assert result.returncode == 0, result.stderr.decode(errors="replace")
    return gettext.GNUTranslations(io.BytesIO(result.stdout))


@pytest.mark.parametrize(("flag", "text", "source", "translation", "expected"), MESSAGES)
def test_codes_become_tags_and_come_back(flag, text, source, translation, expected):
    document = opened(HEADER + entry(flag, text))
    assert shown(document.units[0].source) == source
    [written] = polib.pofile(translated(document, translation).decode())
    assert (written.msgid, written.msgstr, written.fuzzy) == (text, expected, False)


@pytest.mark.parametrize(
    ("flag", "text", "is_fixed"),
    [
        ("c", "%s and %d", True),
        ("c", "%<PRIu64> in %s", True),
        ("c", "%1$s and %2$*3$d", False),
        ("python-brace", "{} and {:d}", True),
        ("python-brace", "{0} and {a.b}", False),
        ("qt", "%1 and %n", False),
        ("", "%s and %d", True),
        ("", "%d of %B, %Y", False),
    ],
)
def test_only_named_placeholders_may_change_places(flag, text, is_fixed):
    codes = opened(HEADER + entry(flag, text)).units[0].codes.values()
    assert {(code.is_word, code.is_fixed) for code in codes} == {(True, is_fixed)}


def test_random_translations_read_back_and_compile():
    chance = random.Random(4)
    chosen = [(flag, text) for flag, text, *_ in MESSAGES if flag or "<p>" in text]
    document = opened(HEADER + "".join(entry(*each) for each in chosen) + FILES)
    words = ["Wort", '"', "\\", "5 % x", "l'eau", "a\tb", "a\nb", "ü\u2028é", "a & b", "語"]
    for _ in range(8):
        texts = {
            unit.key: Translation(scrambled(unit, words, chance), "confirmed") for unit in document.units
        }
        written = document.write(texts)
        assert [(u.target, u.is_final) for u in opened(written).units] == [
            (t.text, True) for t in texts.values()
        ]
        compiled(written)


@pytest.mark.parametrize(
    ("flag", "text", "translation"),
    [("qt", "%1 left", "[1]0"), ("sh", "$a left", "[1] $"), ("java", "{0} left", "[1] {")],
)
def test_text_that_reads_as_a_placeholder_stays_fuzzy_and_says_why(flag, text, translation):
    written = translated(opened(HEADER + entry(flag, text)), translation)
    [unit] = opened(written).units
    assert not unit.is_final
    assert "taken for a placeholder" in unit.place
    assert b"Beamscope" not in translated(opened(written), "[1] da")
    compiled(written)


@pytest.mark.parametrize(
    ("language", "sources", "forms"),
    [
        ("de", ["One file", "[1] files"], {1: 0, 21: 1}),
        ("ru", ["[1] files"] * 3, {1: 0, 21: 0, 3: 1, 11: 2}),
        ("pl", ["One file", "[1] files", "[1] files"], {1: 0, 22: 1, 21: 2}),
        ("ja", ["[1] files"], {1: 0, 2: 0}),
        ("ar", ["[1] files", "One file", *["[1] files"] * 4], {0: 0, 1: 1, 2: 2, 3: 3}),
        ("sw", ["One file", "[1] files"], {1: 0, 2: 1}),
    ],
)
@pytest.mark.parametrize("header", [TEMPLATE, ""])
def test_a_template_gets_the_forms_of_its_language(language, sources, forms, header):
    document = opened(header + FILES, language, "a.pot")
    assert [shown(unit.source) for unit in document.units] == sources
    catalogue = compiled(translated(document, *(f"{form} я {text}" for form, text in enumerate(sources))))
    assert catalogue.info()["language"] == language
    assert {n: int(catalogue.ngettext("One file", "", n)[0]) for n in forms} == forms


def model_texts(document):
    return [mask(unit.source, unit.codes).text for unit in document.units]


@pytest.mark.parametrize(
    ("language", "flag", "one", "many", "expected"),
    [
        ("de", "c", "%d file", "%d files", ["1 file", "13 files"]),
        ("ro", "c", "%d file", "%d files", ["1 file", "13 files", "23 files"]),
        ("ru", "python", "One file", "%(n)d files", ["21 files", "23 files", "13 files"]),
        ("pl", "python", "One file", "%(n)d files", ["One file", "23 files", "13 files"]),
        ("ja", "c", "%d file", "%d files", ["13 files"]),
        ("de", "c", "%d file of 13", "%d files of 13", ["1 file of 13", "14 files of 13"]),
        ("de", "c", "%s has %s file", "%s has %s files", ["X1 has 1 file", "X1 has 13 files"]),
        ("de", "c", "%s file in %s is", "%s files in %s are", ["1 file in X1 is", "13 files in X1 are"]),
        ("de", "c", "%d of %d file", "%d of %d files", ["17 of 1 file", "17 of 13 files"]),
        ("de", "qt", "%1 has %n file", "%1 has %n files", ["X1 has 1 file", "X1 has 13 files"]),
        ("de", "c", "Open file %s", "Open files %s", ["Open file X1", "Open files X1"]),
        ("de", "", "day", "days", ["day", "days"]),
    ],
)
def test_a_model_is_shown_a_number_of_each_form(language, flag, one, many, expected):
    text = PLURAL.format(flag or "no-c", one, many)
    assert model_texts(opened(TEMPLATE + text, language, "a.pot")) == expected


@pytest.mark.parametrize("language", ["ar", "cs", "cy", "ga", "he", "lt", "lv", "pl", "ro", "ru", "sl"])
def test_gettext_takes_each_sample_to_its_own_form(language):
    document = opened(TEMPLATE + PLURAL.format("c", "%d file", "%d files"), language, "a.pot")
    catalogue = compiled(translated(document, *(f"{form} [1]" for form in range(6))))
    forms = {
        int(unit.key[2:]): int(catalogue.ngettext("%d file", "", int(unit.codes[1].sample))[0])
        for unit in document.units
        if unit.codes[1].sample
    }
    assert len(forms) > 1
    assert list(forms) == list(forms.values())


def test_forms_with_one_source_are_ambiguous():
    document = opened(TEMPLATE + FILES + entry("", "One file"), "pl", "a.pot")
    assert [document.is_ambiguous(unit) for unit in document.units] == [False, True, True, False]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  -h, --help     Show this help\n  -q\tbe quiet\n", ["Show this help", "be quiet"]),
        (
            "Options:\n -o, --out=FILE  write to\n                 a file",
            ["Options:", "write to\n" + " " * 17 + "a file"],
        ),
        ("  --a-long-option[=WHEN] use colour\n  --width N  set it", ["use colour", "set it"]),
        ("  --colour\n        use colour", ["use colour"]),
        ("  add     add a book\n  remove  Remove it", ["add a book", "Remove it"]),
        ("Name      Size\tLast change", ["Name", "Size", "Last change"]),
        ("Total:  %s", ["Total:"]),
        ("A slip of  the keyboard - no more", ["A slip of  the keyboard - no more"]),
        ("First line\n  second line", ["First line\n  second line"]),
        ("--help", ["--help"]),
    ],
)
def test_padding_and_options_lie_between_passages(text, expected):
    document = opened(HEADER + entry("", text))
    [unit] = document.units
    assert [unit.source[start:end] for start, end in document.passages(unit)] == expected


def test_the_markup_of_each_tag_is_as_written():
    document = opened(HEADER + entry("c", 'See <a href="x">%1$d</a> now'))
    markup = document.markup(document.units[0])
    assert {shown(tag): text for tag, text in markup.items()} == {
        "[1:": '<a href="x">',
        "[2]": "%1$d",
        ":1]": "</a>",
    }


def test_any_pair_of_singular_and_plural_compiles():
    families = {
        "c": ["a", "%d a", "%s a", "%d a %s", "%2$s a %1$d", "a\\n"],
        "python": ["a", "%d a", "%(n)d a", "%(n)d %(x)s", "%(x)s a"],
        "python-brace": ["a", "{n} a", "{x} {n} a"],
        **{flag: ["a", "%1 a", "%2 a", "%1 %2 a"] for flag in ("qt", "kde")},
        **{flag: ["a", "{0} a", "{1} a", "{0} {1} a"] for flag in ("java", "csharp")},
        **{
            flag: ["a", "%d a", "%d %s a"]
            for flag in ("php", "javascript", "perl", "lua", "ruby", "awk", "tcl")
        },
    }
    entries = [
        PLURAL.format(flag, f"{flag} {number} {one}", many)
        for flag, texts in families.items()
        for one in texts
        for number, many in enumerate(texts)
    ]
    for language in ("de", "fr", "ru", "ja", "ar"):
        document = opened(TEMPLATE + "".join(entries), language)
        compiled(document.write({unit.key: Translation(unit.source, "confirmed") for unit in document.units}))


def test_a_form_without_a_translation_is_filled_and_marked():
    [written] = polib.pofile(translated(opened(HEADER + FILES), "Eine Datei").decode())
    assert (written.msgstr_plural, written.fuzzy) == ({0: "Eine Datei", 1: "%(count)d files"}, True)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_only_the_translation_and_its_flag_change(end):
    text = HEADER + (
        '#Mine\n#. A verb\n#: a.c:1\n#, fuzzy, c-format\n#| msgid "Old"\n'
        'msgctxt "menu"\nmsgid "Op" "en\\041"\n'
        'msgstr ""\n"Alt"\n\n#, fuzzy\n#~| msgid "a"\n#~ msgid "b"\n#~ msgstr "c"\n\n'
        'domain "x"\nmsgid "Close"\nmsgstr "Zu"\n# The end'
    )
    document = opened(text.replace("\n", end))
    assert [(u.key, u.source, u.place, u.target, u.is_final) for u in document.units] == [
        ("1", "Open!", "Context: menu · Mine · A verb · a.c:1", "Alt", False),
        ("2", "Close", "", "Zu", True),
    ]
    written = document.write({"1": Translation("Auf", "confirmed"), "2": Translation("Ende", "edited")})
    for old, new in (
        ('fuzzy, c-format\n#| msgid "Old"', "c-format"),
        ('""\n"Alt"', '"Auf"'),
        ('msgid "Close"\nmsgstr "Zu"', '#, fuzzy\nmsgid "Close"\nmsgstr "Ende"'),
    ):
        text = text.replace(old, new)
    assert written.decode() == text.replace("\n", end)
    assert document.write({}) == document.file.data


def test_existing_translations_get_the_tags_of_their_source():
    document = opened(HEADER + entry("c", "%s has %d", "%2$d bei %1$s") + entry("c", "Hi %s", "Hi %s%d!"))
    assert [shown(unit.target) for unit in document.units] == ["[2] bei [1]", "Hi [1]!"]
    assert "has 1 with such, the first at line 14" in document.notes[0]


@pytest.mark.parametrize(
    ("declared", "saved", "named", "translation", "expected"),
    [
        ("CP1251", "cp1251", None, "Нет", "CP1251"),
        ("CP1251", "cp1251", None, "Größe", "UTF-8"),
        ("CP1251", "utf-8", None, "Нет", "UTF-8"),
        ("UTF-8", "cp1251", "cp1251", "Нет", "UTF-8"),
        ("UTF-8", "utf-8-sig", None, "Нет", "UTF-8"),
        ("UTF-8", "utf-16", None, "Нет", "UTF-8"),
        ("UTF-8", "utf-32", None, "Нет", "UTF-8"),
        ("SHIFT_JIS", "shift_jis", None, "表", "SHIFT_JIS"),
    ],
)
def test_the_written_charset_is_the_declared_one(declared, saved, named, translation, expected):
    text = HEADER.replace("UTF-8", declared) + entry("", "No") + entry("", "Yes", "Да")
    catalogue = compiled(translated(opened(text.encode(saved), encoding=named), translation))
    assert (catalogue.charset(), catalogue.gettext("No"), catalogue.gettext("Yes")) == (
        expected,
        translation,
        "Да",
    )


@pytest.mark.parametrize(
    ("name", "target", "expected"),
    [("pt_BR", "", "pt-BR"), ("sr@latin", "", "sr-Latn"), ("en", "", ""), ("en", "b", "en")],
)
def test_the_declared_language(name, target, expected):
    text = HEADER.replace(": de", f": {name}") + entry("", "a", target)
    for data in (text.encode(), text.encode("utf-32"), f"\ufeff{text}".encode("utf-32-be")):
        assert declared_languages("a.po", data) == ("", expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"Prose.", "Line 1 of a.po is not valid PO"),
        (b'msgid "a\nmsgstr ""', "Line 1 of a.po is not valid PO"),
        (b'msgid "a"\nmsgid "b"\nmsgstr ""', "Line 2 .* msgid where it does not belong"),
        (b'msgid "a"', "has no msgstr"),
        (b'msgid "\\377"\nmsgstr ""', "escapes are not utf-8"),
        (HEADER.encode() + b'msgid "\xfc"\nmsgstr ""', "not UTF-8 text \\(line 9"),
        (HEADER.replace(": de", ": fr"), "into French, not German"),
    ],
)
def test_bad_files_are_refused(text, cause):
    with pytest.raises(BeamscopeError, match=cause):
        opened(text)


def test_a_character_that_gettext_reserves_is_refused():
    with pytest.raises(BeamscopeError, match="line 9 has the character U\\+0004"):
        translated(opened(HEADER + entry("", "a")), "b\x04")


def test_real_files_still_compile(data):
    paths, chance = sorted((data / "formats" / "po").glob("*.po")), random.Random(5)
    assert paths
    for path in paths:
        original = path.read_bytes()
        target = declared_languages(path.name, original)[1] or "fr"
        if path.name == "msgctxt_notes.po":  # Its header has no msgid.
            assert b"syntax error" in msgfmt(original).stderr
            with pytest.raises(BeamscopeError, match="belongs to no message"):
                opened(original, target)
            continue
        document = opened(original, target)
        texts = {u.key: Translation(scrambled(u, ["Œuf", "да"], chance), "confirmed") for u in document.units}
        written = document.write(texts)
        assert [(u.source, u.is_final) for u in opened(written, target).units] == [
            (u.source, True) for u in document.units
        ]
        assert msgfmt(written).returncode == 0 or msgfmt(original).returncode != 0
