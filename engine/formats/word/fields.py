"""Word's fields: an instruction, and a result that may hold the author's words."""

from dataclasses import dataclass

from beamscope.engine.formats.office.pieces import Group, Leaf, Piece, PieceRole, group_role
from beamscope.engine.formats.office.ranges import Enclosure

# Their results are the author's words, or copies of them. Word computes those of all other fields.
_WORDED = {"HYPERLINK", "TOC", "INDEX", "TOA", "REF", "STYLEREF", "FORMTEXT", "IF", "QUOTE", "AUTOTEXT",
    "AUTOTEXTLIST", "INCLUDETEXT"}  # fmt: skip
_COPIES = {"REF", "STYLEREF"}


@dataclass(eq=False)
class Field(Enclosure):
    instruction: str = ""
    separator: Leaf | None = None  # Between the instruction and the result.

    @property
    def kind(self) -> str:
        return next(iter(self.instruction.split(maxsplit=1)), "").upper()

    @property
    def is_worded(self) -> bool:
        return self.kind in _WORDED

    def group(self, result: list[Piece]) -> Group:
        shown = shown_text(result).strip()
        is_number = self.kind in _COPIES and sum(map(str.isalpha, shown)) < 2  # Such as 3.1 or (a).
        if self.is_worded and shown and not is_number:
            return Group(group_role(result), "link" if self.kind == "HYPERLINK" else "field", result)
        return Group(
            PieceRole.WORD if result else PieceRole.MARK,
            shown or f"{self.kind} field".strip(),
            [],
            closing=result,
        )

    def enclose(self, pieces: list[Piece]) -> Group:
        cut = pieces.index(self.separator) + 1 if self.separator in pieces else len(pieces) - 1
        group = self.group(pieces[cut:-1])
        group.opening, group.closing = pieces[:cut], [*group.closing, pieces[-1]]
        if self.separator is not None and self.separator not in pieces:  # It is nested deeper.
            group.role, group.children, group.opening = PieceRole.BORDER, pieces[1:-1], pieces[:1]
        return group


def shown_text(pieces: list[Piece]) -> str:
    text = ""
    for piece in pieces:
        if isinstance(piece, Group) and piece.children:
            text += shown_text(piece.children)
        elif piece.role in (PieceRole.TEXT, PieceRole.WORD, PieceRole.BORDER):
            text += piece.text
    return text
