import pytest

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source, Translation
from beamscope.engine.formats.registry import open_document
from tests.engine.formats.written import shown, typed

FILE = (
    "\ufeff<?xml version='1.0' encoding='utf-8'?>\r\n<xliff xmlns='urn:oasis:names:tc:xliff:document:1.2' "
    "xmlns:sdl='http://sdl.com/FileTypes/SdlXliff/1.0' xmlns:mq='MQXliff' m:level='2' version='1.2' "
    "xmlns:m='http://www.memsource.com/mxlf/2.0'>\r\n<file source-language='en' target-language='de'>"
    "<header><!-- <a> --><x:y xmlns:x='z' a='>' ><![CDATA[<b>]]>&quot;</x:y ></header>"
    "<body>{}</body></file></xliff>"
)


def read(text, suffix):
    return open_document(Source(f"a.{suffix}", text.encode(), "en", "de"))


def states(document):
    return [(unit.target and shown(unit.target), unit.is_final, unit.is_locked) for unit in document.units]


def written(document, *translations):
    pairs = zip(document.units, translations, strict=True)
    return document.write({u.key: Translation(typed(own[0]), own[1]) for u, own in pairs if own}).decode()


def replaced(text, *pairs):
    for old, new in pairs:
        assert text.count(old) == 1
        text = text.replace(old, new)
    return text


def test_trados_has_a_state_for_each_segment():
    words = {"1": "One.", "2": "Two.", "3": "Three.", "4_x0020_a": "Four.", "5": "Five."}
    segments = " ".join(f'<mrk mtype="seg" mid="{mid}">{word}</mrk>' for mid, word in words.items())
    text = FILE.format(
        f"<trans-unit id='a'><source>{' '.join(words.values())}</source><seg-source>{segments}</seg-source>"
        '<target><mrk mtype="seg" mid="1">Eins<mrk mtype="x-sdl-deleted">!</mrk>.</mrk> '
        '<mrk mtype="seg" mid="2">Zwo.</mrk> <mrk mtype="seg" mid="3" /> <mrk mtype="seg" mid="4_x0020_a" /> '
        '<mrk mtype="seg" mid="5" /></target><sdl:seg-defs><sdl:seg id="1" conf="ApprovedSignOff"/>'
        '<sdl:seg id="2" conf="Draft" origin="tm" percent="98"/><sdl:seg id="3" locked="true"/>'
        '<sdl:seg id="4 a" /><sdl:seg id="5" /></sdl:seg-defs></trans-unit>'
    )
    document = read(text, "sdlxliff")
    new = (None, True, False)
    assert states(document) == [("Eins.", True, False), ("Zwo.", False, False), (None, True, True), new, new]
    assert written(
        document, None, ("Zwei.", "confirmed"), ("No", "edited"), ("<4>", "machine"), None
    ) == replaced(
        text,
        ("Zwo.", "Zwei."),
        ('conf="Draft" origin="tm" percent="98"', 'conf="Translated" origin="interactive"'),
        ('mid="4_x0020_a" />', 'mid="4_x0020_a">&lt;4&gt;</mrk>'),
        ('id="4 a" />', 'id="4 a" conf="Draft" origin="mt" />'),
    )


def test_memoq_has_a_status_and_a_lock():
    unit = "<trans-unit {}><source>Go on. Now.</source><target>{}</target></trans-unit>\r\n".format
    text = FILE.format(
        unit('mq:status="NotStarted"', "")
        + unit('mq:status="PreTranslated"', "Los")
        + unit('mq:status="Proofread" mq:locked="locked"', "Fest")
    )
    document = read(text, "mqxliff")
    assert states(document) == [(None, True, False), ("Los", False, False), ("Fest", True, True)]
    assert document.units[0].is_segment
    assert written(document, ("Weiter", "edited"), ("Los", "confirmed"), ("No", "edited")) == replaced(
        text,
        ("NotStarted", "PartiallyEdited"),
        ("<target></target>", "<target>Weiter</target>"),
        ("PreTranslated", "ManuallyConfirmed"),
    )


def test_phrase_writes_its_tags_in_the_text():
    unit = '<trans-unit m:confirmed="{}" m:locked="{}"><source>{}</source><target>{}</target>'
    unit = (unit + "</trans-unit>").format
    text = FILE.format(
        unit(0, "false", "A {1&gt;big&lt;1} {b&gt;cat&lt;b} {2}", "Eine {2}") + unit(1, "true", "Dog", "Hund")
    )
    document = read(text, "mxliff")
    assert shown(document.units[0].source) == "A [1:big:1] [2:cat:2] [3]"
    assert states(document) == [("Eine [3]", False, False), ("Hund", True, True)]
    assert written(document, ("[3] [2:Katze:2] [1:groß:1]", "confirmed"), None) == replaced(
        text, ("Eine {2}", "{2} {b&gt;Katze&lt;b} {1&gt;groß&lt;1}"), ('confirmed="0"', 'confirmed="2"')
    )
    with pytest.raises(BeamscopeError, match=r"take its text \{7\} for a tag"):
        written(document, ("[3] [2:{7}:2] [1:groß:1]", "edited"), None)
