import random
import subprocess
from pathlib import Path

import PySide6
import pytest
from PySide6.QtCore import QTranslator

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source, Translation
from beamscope.engine.formats.qt.numerus import numbers_by_form
from beamscope.engine.formats.registry import declared_languages, open_document
from beamscope.engine.text.tagged import canonical
from tests.engine.formats.written import scrambled, shown, typed

EMPTY = '<translation type="unfinished"></translation>'


def ts(*messages, language=""):
    body = "".join(f"    {message}\n" for message in messages)
    named = f' language="{language}"' if language else ""
    return f"<!DOCTYPE TS>\n<TS version='2.1'{named}>\n<context><name>C</name>\n{body}</context>\n</TS>\n"


def message(source, translation=EMPTY, attributes=""):
    return f"<message{attributes}><source>{source}</source>{translation}</message>"


def read(text, target="de"):
    return open_document(Source("a.ts", text.encode() if isinstance(text, str) else text, "en", target))


def written(document, *texts, state="confirmed"):
    pairs = zip(document.units, texts, strict=True)
    return document.write({unit.key: Translation(typed(text), state) for unit, text in pairs if text})


def released(data, folder):
    """Qt's own reading of a file."""
    (folder / "a.ts").write_bytes(data)
    subprocess.run([Path(PySide6.__file__).with_name("lrelease"), "-silent", folder / "a.ts"], check=True)
    translator = QTranslator()
    assert translator.load(str(folder / "a.qm"))
    return lambda source, n=-1: translator.translate("C", source, None, n)


def test_states_are_read_and_written():
    text = ts(
        message("Old", '<translation type="vanished">Alt</translation>'),
        message("It&apos;s new"),
        message("Draft", "<translation type='unfinished'>Entwurf</translation>"),
        message("Done", "<translation>Fertig</translation>"),
        language="de_DE",
    ).replace("\n", "\r\n")
    document = read(text)
    assert [(u.target, u.is_final) for u in document.units] == [
        (None, True),
        ("Entwurf", False),
        ("Fertig", True),
    ]
    assert written(document, "Neu", None, None).decode() == text.replace(
        EMPTY, "<translation>Neu</translation>"
    )
    assert written(document, None, None, "Aus", state="machine").decode() == text.replace(
        "<translation>Fertig", '<translation type="unfinished">Aus'
    )
    assert declared_languages("a.ts", text.encode()) == ("", "de-DE")
    assert declared_languages("a.ts", ts(message("New"), language="en_US").encode()) == ("", "")


def test_qt_reads_accelerators_arguments_and_rich_text(tmp_path):
    page = "<html><head><style>p { a: b }</style></head><body><p>%s</p></body></html>"
    cases = [  # A source, as it is shown; a translation, as Qt has it.
        ("&Save && close", "Save & close", "Speichern & zu", "&Speichern && zu"),
        ("Copy %1 to %2", "Copy [1] to [2]", "Nach [2]: [1], %3 <b>", "Nach %2: %1, %\u20603 <\u2060b>"),
        ("Open_it", "Open_it", "A\x07B", "A\x07B"),
        (page % "Be <b>bold</b>", "Be [1:bold:1]", "[1:A:1] < B", page % "<b>A</b> &lt; B"),
    ]
    document = read(ts(*(message(f"<![CDATA[{case[0]}]]>", "") for case in cases), message("Ctrl+S")))
    assert [shown(unit.source) for unit in document.units[:-1]] == [case[1] for case in cases]
    assert document.passages(document.units[-1]) == []
    translate = released(written(document, *(case[2] for case in cases), None), tmp_path)
    assert [translate(case[0]) for case in cases] == [case[3] for case in cases]


@pytest.mark.parametrize(
    "language", ["de", "fr", "pt", "pt-PT", "tr", "ru", "pl", "ro", "lv", "sl", "cy", "ar"]
)
def test_each_plural_form_is_the_one_that_qt_chooses(language, tmp_path):
    document = read(ts(message("%n file(s)", attributes=' numerus="yes"')), language)
    forms = numbers_by_form(language)
    assert all(int(u.codes[1].sample) in numbers for u, numbers in zip(document.units, forms, strict=True))
    assert shown(document.units[-1].source) == "[1] files"
    translate = released(written(document, *(f"[1] form {n}" for n in range(len(forms)))), tmp_path)
    for index, numbers in enumerate(forms):
        assert {translate("%n file(s)", n) for n in numbers} == {f"%n form {index}"}


def test_a_message_with_an_untranslated_form_is_unfinished():
    document = read(ts(message("%n file(s)", attributes=' numerus="yes"')))
    again = read(written(document, "[1] Datei", None))
    assert [(shown(u.target), u.is_final) for u in again.units] == [
        ("[1] Datei", False),
        ("[1] files", False),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_translations_read_back(seed):
    chance = random.Random(seed)
    texts = ["%1 of %L2", "A &lt;b&gt;b&lt;/b&gt;", 'A<byte value="x7"/>b', " Two\nlines "]
    given = ["", EMPTY, "<translation/>", "<translation><lengthvariant>A</lengthvariant></translation>"]
    data = ts(*(message(text, chance.choice(given)) for text in texts)).encode(
        chance.choice(["utf-8", "utf-16"])
    )
    document = read(data)
    assert document.write({}) == data
    wanted = {unit.key: scrambled(unit, ["]]>", "größer", "&", '"'], chance) for unit in document.units}
    again = read(document.write({key: Translation(text, "edited") for key, text in wanted.items()}))
    assert [canonical(unit.target) for unit in again.units] == list(map(canonical, wanted.values()))


@pytest.mark.parametrize(
    ("data", "what"),
    [
        (b"export const a = <T>(b: T) => b;", "TypeScript"),
        ((b"G" + bytes(187)) * 3, "video"),
        (b"<a/>", "<a>"),
    ],
    ids=["script", "video", "xml"],
)
def test_other_files_with_this_extension_are_named(data, what):
    with pytest.raises(BeamscopeError, match=rf"a\.ts is not a Qt translation file: .*{what}"):
        read(data)
