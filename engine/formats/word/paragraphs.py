"""Reading a paragraph into pieces."""

import re

from beamscope.engine.formats.office.pieces import (
    Element,
    Group,
    Leaf,
    Look,
    Piece,
    PieceRole,
    cut_at_tabs,
    group_role,
    leaves,
)
from beamscope.engine.formats.office.ranges import paired
from beamscope.engine.formats.word.fields import Field
from beamscope.engine.formats.word.looks import Looks, revised
from beamscope.engine.formats.word.markup import attribute, name_of
from beamscope.engine.formats.word.styles import Styles
from beamscope.engine.text.tagged import require_plain

_PROPERTIES = {"pPr", "smartTagPr", "customXmlPr", "fldData"}

_CHARACTERS = {"br": "\n", "cr": "\n", "noBreakHyphen": "\u2011"}
_HOLDERS = {"hyperlink": "link", "smartTag": "smart tag", "customXml": "custom XML", "dir": "direction",
    "bdo": "direction"}  # fmt: skip
_RANGES = {"bookmark": "bookmark", "commentRange": "comment", "perm": "editable range"}
_KEPT = {
    "tab": (PieceRole.BORDER, " "),
    "ptab": (PieceRole.BORDER, " "),
    "br": (PieceRole.BORDER, " "),
    "softHyphen": (PieceRole.HYPHEN, ""),
    "sym": (PieceRole.WORD, "symbol"),
    "pgNum": (PieceRole.WORD, "page number"),
    ":oMath": (PieceRole.WORD, "formula"),
    ":oMathPara": (PieceRole.BORDER, " "),
    "object": (PieceRole.WORD, "object"),
    "drawing": (PieceRole.MARK, "picture"),
    "pict": (PieceRole.MARK, "picture"),
    ":AlternateContent": (PieceRole.MARK, "drawing"),
    "footnoteReference": (PieceRole.MARK, "footnote"),
    "endnoteReference": (PieceRole.MARK, "endnote"),
    "commentReference": (PieceRole.MARK, "comment"),
    "del": (PieceRole.MARK, "deletion"),
    "moveFrom": (PieceRole.MARK, "deletion"),
}
_CHOSEN_CONTROLS = {"date", "dropDownList", "comboBox", ":checkbox", "citation"}
_UNUSUAL = re.compile(r"[\t\r\n\uf020-\uf0ff\U00100000-\U0010ffff]")
_PLAIN: Look = frozenset()


def is_chosen(control: Element) -> bool:
    """Whether a content control's text is picked from a list, a calendar or the like."""
    return any(name_of(each.tag) in _CHOSEN_CONTROLS for each in control.iterfind("{*}sdtPr/*"))


class ParagraphReader:
    """For the paragraphs of one story in their order, since fields run across them."""

    def __init__(self, looks: Looks, styles: Styles, found: set[str]) -> None:
        self._looks, self._styles = looks, styles
        self._found = found  # What the translator should hear of.
        self._unused_bookmarks: set[object] = set()
        self.fields: list[Field] = []
        self.kept: list[Element] = []  # Elements that may hold paragraphs of their own.

    def paragraph(self, paragraph: Element) -> list[Piece]:
        pieces = self._read(paragraph)
        inherited = self._styles.inherited(paragraph)
        for leaf in leaves(pieces):
            run = leaf.run
            if (
                run is None and leaf.role is PieceRole.WORD and leaf.element is not None
            ):  # A field kept whole.
                run = leaf.element.find(".//{*}r")
            if run is not None:
                leaf.visibility, leaf.shift = self._styles.effect(run, inherited)
        return pieces

    def _read(self, parent: Element, revisions: tuple[Element, ...] = ()) -> list[Piece]:
        pieces: list[Piece] = []
        self._children(parent, revisions, pieces)
        return paired(pieces) if len(pieces) > 1 else pieces

    def _children(self, parent: Element, revisions: tuple[Element, ...], pieces: list[Piece]) -> None:
        for child in parent:
            name = name_of(child.tag)
            if name == "r":
                self._run(child, revisions, pieces)
            elif name in _PROPERTIES or name == "proofErr":
                continue
            elif name in ("ins", "moveTo") and len(child):
                self._children(child, (*revisions, child), pieces)
            elif name in _HOLDERS:
                inner = self._read(child, revisions)
                pieces.append(Group(group_role(inner), _HOLDERS[name], inner, child, child))
            elif name == "fldSimple":
                pieces.append(self._simple_field(child, revisions))
            elif name == "sdt" and (content := child.find("{*}sdtContent")) is not None:
                pieces.append(self._control(child, content, revisions))
            elif name.endswith(("Start", "End")):
                pieces.append(self._range_end(child, name))
            else:
                pieces.append(self._whole(child, name, None, revisions))

    def _run(self, run: Element, revisions: tuple[Element, ...], pieces: list[Piece]) -> None:
        look = revised(_PLAIN, revisions) if revisions else _PLAIN
        for child in run:
            name = name_of(child.tag)
            if name == "rPr":
                look = revised(self._looks.of(child), revisions) if revisions else self._looks.of(child)
            elif name == "lastRenderedPageBreak":
                continue
            elif name == "fldChar":
                pieces.append(self._field_character(Leaf(PieceRole.BORDER, "", child, run, revisions)))
            elif name == "instrText" or (self.fields and self._is_computed()):
                pieces.append(Leaf(PieceRole.BORDER, self._field_text(child, name), child, run, revisions))
            elif name == "t":
                text = child.text or ""
                if _UNUSUAL.search(text):
                    pieces += cut_at_tabs(Leaf(PieceRole.TEXT, text, None, run, revisions, look))
                elif text:
                    pieces.append(Leaf(PieceRole.TEXT, text, None, run, revisions, look))
            elif name in _CHARACTERS and all(value == "textWrapping" for value in child.values()):
                pieces.append(Leaf(PieceRole.TEXT, _CHARACTERS[name], None, run, revisions, look))
            elif name == "ruby" and (base := child.find("{*}rubyBase")) is not None:
                self._found.add("ruby")
                self._children(base, revisions, pieces)
            else:
                pieces.append(self._whole(child, name, run, revisions))

    def _whole(
        self, element: Element, name: str, run: Element | None, revisions: tuple[Element, ...]
    ) -> Leaf:
        if len(element):
            self.kept.append(element)
        role, label = _KEPT.get(name, (PieceRole.MARK, "mark"))
        return Leaf(role, label, element, run, revisions)

    def _is_computed(self) -> bool:
        return any(field.separator is None or not field.is_worded for field in self.fields)

    def _field_text(self, element: Element, name: str) -> str:
        if len(element):  # A drawing canvas is the result of a SHAPE field.
            self.kept.append(element)
        text = require_plain(element.text or "") if name in ("t", "instrText") else ""
        if self.fields and self.fields[-1].separator is None:
            self.fields[-1].instruction += text
            return ""
        if any(map(str.isalpha, text)):
            self._found.add("field")
        return text

    def _field_character(self, leaf: Leaf) -> Leaf:
        assert leaf.element is not None
        kind = attribute(leaf.element, "fldCharType")
        if kind == "begin":
            leaf.opens = field = Field()
            self.fields.append(field)
        elif self.fields and kind == "separate":
            self.fields[-1].separator = leaf
        elif self.fields:
            leaf.closes = self.fields.pop()
        return leaf

    def _simple_field(self, element: Element, revisions: tuple[Element, ...]) -> Piece:
        field = Field(require_plain(attribute(element, "instr")), Leaf(PieceRole.BORDER))
        self.fields.append(field)
        group = field.group(self._read(element, revisions))
        self.fields = [other for other in self.fields if other is not field]
        if not group.children:
            return Leaf(PieceRole.WORD, group.text, element)
        group.holder = group.element = element
        return group

    def _control(self, control: Element, content: Element, revisions: tuple[Element, ...]) -> Piece:
        if is_chosen(control):
            self._found.add("control")
            shown = "".join(text.text or "" for text in content.iter("{*}t"))
            return Leaf(
                PieceRole.WORD, require_plain(shown).strip() or "content control", control, None, revisions
            )
        inner = self._read(content, revisions)
        return Group(group_role(inner), "content control", inner, content, control)

    def _range_end(self, element: Element, name: str) -> Leaf:
        kind = name.removesuffix("Start").removesuffix("End")
        key = kind, attribute(element, "id")
        if attribute(element, "name").startswith(("_GoBack", "_Hlk")):  # Word's traces of editing.
            self._unused_bookmarks.add(key)
        if key in self._unused_bookmarks:
            return Leaf(PieceRole.ASIDE, "", element)
        opens, closes = (key, None) if name.endswith("Start") else (None, key)
        return Leaf(
            PieceRole.ANCHOR, _RANGES.get(kind, "tracked change"), element, opens=opens, closes=closes
        )
