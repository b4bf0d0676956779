import random

import pytest

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source, Translation
from beamscope.engine.formats.registry import open_document
from beamscope.engine.formats.text import LinesDocument

TEXT = "  One. Two. \tThree\r\n\r\n\tFür\rFive\n \n"


def opened(data, encoding=None):
    return open_document(Source("a.txt", data, "en", "de", encoding))


def test_units_are_lines_and_tab_separated_pieces():
    units = opened(TEXT.encode()).units
    assert [(unit.key, unit.source, unit.place) for unit in units] == [
        ("1", "One. Two.", "Line 1"),
        ("2", "Three", "Line 1"),
        ("3", "Für", "Line 3"),
        ("4", "Five", "Line 4"),
    ]


@pytest.mark.parametrize(
    ("saved", "named"), [("utf-8", None), ("utf-8-sig", None), ("utf-16", None), ("cp1252", "cp1252")]
)
def test_layout_is_kept_and_written_in_utf_8(saved, named):
    document = opened(TEXT.encode(saved), named)
    written = document.write({"1": Translation("Eins\n\tzwei ", "edited"), "4": Translation("五", "machine")})
    assert written.decode() == "  Eins zwei \tThree\r\n\r\n\tFür\r五\n \n"
    assert document.write({}) == TEXT.encode()


WRAPPED = """Rules\r
\r
> The committee has approved the new environ-\r
> mental rules for all manufac-\r
> turers in the region.\r
"""


def test_a_wrapped_paragraph_is_one_unit_and_is_wrapped_again():
    document = opened(WRAPPED.encode())
    assert [(unit.source, unit.place) for unit in document.units] == [
        ("Rules", "Line 1"),
        (
            "The committee has approved the new environmental rules for all manufacturers in the region.",
            "Line 3",
        ),
    ]
    german = "Der Ausschuss hat die neuen Umweltregeln für alle Hersteller der Region gebilligt."
    assert document.write({"2": Translation(german, "machine")}).decode() == (
        "Rules\r\n\r\n> Der Ausschuss hat die neuen Umweltregeln\r\n"
        "> für alle Hersteller der Region gebilligt.\r\n"
    )
    assert document.write({"2": Translation("桥" * 30, "machine")}).decode().splitlines()[2:] == [
        "> " + "桥" * 21,
        "> " + "桥" * 9,
    ]
    assert document.write({}) == WRAPPED.encode()


def test_each_line_can_be_read_by_itself():
    units = LinesDocument(Source("a.txt", WRAPPED.encode(), "en", "de")).units
    assert [(unit.key, unit.source) for unit in units] == list(
        zip("1234", filter(None, WRAPPED.splitlines()), strict=True)
    )


def test_random_texts_keep_their_white_space():
    chance = random.Random(1)
    for _ in range(200):
        text = "".join(chance.choices("abé  \t\r\n\f\u2028", k=chance.randrange(30)))
        document = LinesDocument(Source("a.txt", text.encode(), "en", "de"))
        upper = {unit.key: Translation(unit.source.upper(), "machine") for unit in document.units}
        assert document.write(upper).decode() == text.upper()


@pytest.mark.parametrize(("data", "cause"), [(b"F\xfcr", "not UTF-8"), ("\U00100005".encode(), "U\\+100005")])
def test_unreadable_text_is_refused(data, cause):
    with pytest.raises(BeamscopeError, match=cause):
        opened(data)


@pytest.mark.parametrize("character", ["\0", "\ud800"])
def test_what_no_file_holds_is_refused(character):
    with pytest.raises(BeamscopeError, match=f"line 1 has the character U\\+{ord(character):04X}"):
        opened(b"One").write({"1": Translation(character, "edited")})
