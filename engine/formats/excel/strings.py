"""The text of a cell or a comment, plain or in runs, and of a page's header."""

from collections.abc import Mapping
from copy import deepcopy

import regex
from lxml import etree

from beamscope.engine.formats.office.language import Language
from beamscope.engine.formats.office.looks import value_of
from beamscope.engine.formats.office.passages import Passage
from beamscope.engine.formats.office.pieces import Element, Leaf, Look, Piece, PieceRole, qualified
from beamscope.engine.formats.office.values import require_length
from beamscope.engine.formats.office.writing import LINE_ENDS, PRESERVE, ParagraphWriter
from beamscope.engine.formats.safe_xml import local_name
from beamscope.engine.text.tagged import require_plain

_MOST_CHARACTERS = 32_767
_ESCAPE = regex.compile(r"_x((?![dD][89a-fA-F])[0-9a-fA-F]{4})_")
_NEEDS_ESCAPE = regex.compile(r"[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")
_CONTROLS = regex.compile(r"([\0-\x08\x0e-\x1f\ufffe\uffff]+)")
_NAMES = {"rFont": "rFonts", "name": "rFonts"}
_NOISE = {"family", "charset", "scheme"}
_HEADER_CODE = regex.compile(r'(&(?:"[^"]*"|\d+ ?|K[0-9A-Fa-f+-]{6}|P[+-]\d+|.))', regex.DOTALL)


def decoded(text: str) -> str:
    """Excel writes a character that XML lacks as in _x000D_ (ECMA-376, 22.9.2.19)."""
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text


def encoded(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def encoded_name(text: str) -> str:
    """For an attribute, where Excel escapes line breaks and tabs too."""
    return encoded(text).replace("\n", "_x000a_").replace("\t", "_x0009_")


def text_of(string: Element) -> str:
    """Without its phonetic guides."""
    return "".join(decoded(each.text or "") for each in _texts(string))


def append_space(string: Element) -> None:
    for last in _texts(string)[-1:]:
        last.text = f"{last.text or ''} "
        last.attrib.update(list(PRESERVE.items()))


def string_pieces(string: Element, font: Element | None = None) -> list[Piece]:
    """`font` is the cell's, which a run has if it has none of its own."""
    pieces: list[Piece] = []
    for element in _texts(string):
        run = next(element.iterancestors("{*}r"), None)
        own = None if run is None else run.find("{*}rPr")
        look = frozenset() if run is None else _look(font if own is None else own)
        shift = dict(look).get("vertAlign", "")
        for index, text in enumerate(_CONTROLS.split(require_plain(decoded(element.text or "")))):
            role = PieceRole.BORDER if index % 2 else PieceRole.TEXT
            if text := text.replace("\r\n", "\n"):
                pieces.append(Leaf(role, text, None, run, look=look, shift=shift))
    return pieces


def header_pieces(text: str) -> list[Piece]:
    """Codes such as &P for the page number are placeholders. Those for a section or a font are borders."""
    pieces: list[Piece] = []
    for index, part in enumerate(_HEADER_CODE.split(require_plain(text))):
        if index % 2 and part != "&&":
            pieces.append(Leaf(PieceRole.WORD if part[1] in "PNDTAFZ" else PieceRole.BORDER, part))
        elif part:
            pieces.append(Leaf(PieceRole.TEXT, "&" if index % 2 else part))
    return pieces


class StringWriter(ParagraphWriter):
    """What it writes is a string whatever it begins with, since a formula is another element."""

    def __init__(self, font: Element | None, language: Language, translations: Mapping[Passage, str]) -> None:
        super().__init__(language, translations)
        self._font = font
        self._written: list[tuple[Element | None, str]] = []  # The run to copy, and its new text.

    def write(self, paragraph: Element, pieces: list[Piece]) -> None:
        super().write(paragraph, pieces)
        require_length(whole := "".join(text for _, text in self._written), _MOST_CHARACTERS)
        if all(run is None for run, _ in self._written):
            _append_text(paragraph, whole)
        else:
            for index, (run, text) in enumerate(self._written):
                self._append_run(paragraph, run, text, is_first=index == 0)
        paragraph.extend(paragraph.findall("{*}phoneticPr"))  # It must stay last.

    def _content(self, parent: Element) -> list[Element]:
        return list(parent.iterchildren("{*}t", "{*}r", "{*}rPh"))

    def _keep(self, parent: Element, leaf: Leaf) -> None:
        self._written.append((leaf.run, leaf.text))

    def _add(self, parent: Element, model: Leaf, text: str) -> None:
        self._written.append((model.run, regex.sub(LINE_ENDS, "\n", text)))

    def _append_run(self, parent: Element, model: Element | None, text: str, *, is_first: bool) -> None:
        """As in Excel's own files, only the first run leaves its font to the cell."""
        run = etree.SubElement(parent, qualified(parent, "r"))
        if model is not None and (properties := model.find("{*}rPr")) is not None:
            run.append(deepcopy(properties))
        elif self._font is not None and not is_first:
            run.append(font := deepcopy(self._font))
            font.tag = qualified(parent, "rPr")
            for name in font.iterfind("{*}name"):
                name.tag = qualified(parent, "rFont")
        _append_text(run, text)


def _texts(string: Element) -> list[Element]:
    return [*string.iterchildren("{*}t"), *string.iterfind("{*}r/{*}t")]


def _append_text(parent: Element, text: str) -> None:
    etree.SubElement(parent, qualified(parent, "t"), PRESERVE).text = encoded(text)


def _look(font: Element | None) -> Look:
    settings = [] if font is None else [(local_name(each), value_of(each)) for each in font.iterchildren("*")]
    return frozenset(
        (_NAMES.get(name, name), setting)
        for name, setting in settings
        if name not in _NOISE and setting not in ("off", "baseline")
    )
