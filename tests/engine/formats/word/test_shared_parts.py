"""Parts that many files share are read once."""

import io
import zipfile

import docx
import pytest

from beamscope.engine import BeamscopeError
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import open_document


def letter(*, is_hidden):
    document = docx.Document()
    document.styles["Quote"].font.hidden = is_hidden
    document.add_paragraph("Hello there.", "Quote")
    document.save(file := io.BytesIO())
    return file.getvalue()


def places(data):
    return {unit.place for unit in open_document(Source("a.docx", data, "en", "de")).units}


def test_a_file_never_gets_the_styles_of_another_and_its_damage_is_still_found():
    shown, hidden = letter(is_hidden=False), letter(is_hidden=True)
    assert ["Hidden text" in places(data) for data in (shown, hidden, shown)] == [False, True, False]
    damaged = bytearray(shown)
    damaged[zipfile.ZipFile(io.BytesIO(shown)).getinfo("word/styles.xml").header_offset + 500] ^= 0xFF
    with pytest.raises(BeamscopeError, match="damaged"):
        places(bytes(damaged))
