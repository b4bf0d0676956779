from beamscope.engine.document.rows import Row, is_literal, rows_of, translations
from beamscope.engine.document.tags.masking import mask
from beamscope.engine.document.tags.placing import place
from beamscope.engine.events import Word
from tests.engine.formats.icu.test_icu import FILES, message, written
from tests.engine.formats.written import shown

HELP = "Options:\n  -h, --help    Show help. Then\n                stop.\n  add\tAdd it\n"


def test_a_help_text_keeps_its_padding_and_its_options():
    document = message(HELP)
    rows = list(rows_of(document))
    assert [row.source for row in rows if is_literal(document, row)] == ["-h, --help", "add"]
    done = [
        Row(r.unit, r.start, r.source, r.source if is_literal(document, r) else r.source.upper(), "confirmed")
        for r in rows
    ]
    assert written(document.write(translations(document, done))) == (
        "OPTIONS:\n  -h, --help    SHOW HELP. THEN\n                STOP.\n  add\tADD IT\n",
        False,
    )


def masked(text, language, key):
    [unit] = [unit for unit in message(text, language).units if unit.key == key]
    return mask(unit.source, unit.codes)


def test_a_fraction_is_found_with_a_decimal_comma():
    target, flags = place(masked(FILES, "pl", "1:other"), "2,5 pliku", ())
    assert (shown(target), flags) == ("[1] pliku", [])


def test_two_counts_may_both_be_one():
    source = masked(FILES + " in {m, plural, one {# box} other {# boxes}}", "de", "1:one/one")
    target, flags = place(source, "1 Datei in 1 Kiste", ())
    assert (source.text, shown(target), flags) == ("1 file in 1 box", "[1] Datei in [2] Kiste", [])


def test_a_one_that_is_spelt_out_gives_way_to_the_placeholder():
    source = masked("{n, plural, one {# day ago} other {# days ago}}", "de", "1:one")
    links = [("Vor", (0, 3), (6, 9)), ("einem", (4, 9), (2, 5)), ("Tag", (10, 13), (2, 5))]
    words = [Word(text, span, 0.0, 0.0, (linked,)) for text, span, linked in links]
    target, flags = place(source, "Vor einem Tag", words, language="de")
    assert (shown(target), [flag.kind for flag in flags]) == ("Vor [1] Tag", ["tag"])


def test_an_ordinal_is_shown_as_one_word():
    assert masked("{p, selectordinal, one {#st} other {#th}} place", "fr", "1:one").text == "1st place"
