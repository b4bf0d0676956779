"""Fields and ranges, whose two ends are separate elements that may lie in different paragraphs."""

from dataclasses import dataclass

from beamscope.engine.formats.word.markup import Group, Leaf, Piece, PieceRole, group_role

# Their results are the author's words, or copies of them. Word computes those of all other fields.
_WORDED = {"HYPERLINK", "TOC", "INDEX", "TOA", "REF", "STYLEREF", "FORMTEXT", "IF", "QUOTE", "AUTOTEXT",
    "AUTOTEXTLIST", "INCLUDETEXT"}  # fmt: skip
_COPIES = {"REF", "STYLEREF"}


@dataclass(eq=False)
class Field:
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


def shown_text(pieces: list[Piece]) -> str:
    text = ""
    for piece in pieces:
        if isinstance(piece, Group) and piece.children:
            text += shown_text(piece.children)
        elif piece.role in (PieceRole.TEXT, PieceRole.WORD, PieceRole.BORDER):
            text += piece.text
    return text


def paired(pieces: list[Piece]) -> list[Piece]:
    """Ends that nest become groups. Where a range and a field cross, the field wins."""
    done: list[Piece] = []
    starts: dict[object, int] = {}  # The open ones, innermost last.
    fields: list[int] = []
    for piece in pieces:
        if done and isinstance(ended := done[-1], Group) and _is_reference(piece, ended):
            ended.closing.append(piece)
            continue
        done.append(piece)
        if isinstance(piece, Group):
            continue
        if piece.opens is not None:
            starts.pop(piece.opens, None)
            starts[piece.opens] = len(done) - 1
            if isinstance(piece.opens, Field):
                fields.append(len(done) - 1)
        elif (start := starts.get(piece.closes)) is not None and not (fields and fields[-1] > start):
            while starts.popitem()[1] != start:
                pass
            if isinstance(piece.closes, Field):
                fields.pop()
                done[start:] = [_field_group(piece.closes, done[start:])]
            else:
                first, *inner, last = done[start:]
                done[start:] = [Group(group_role(inner), first.text, inner, opening=[first], closing=[last])]
    return done


def _is_reference(piece: Piece, group: Group) -> bool:
    """A comment's reference follows its range, and needs no tag of its own."""
    return piece.role is PieceRole.MARK and piece.text == group.text == "comment" and bool(group.closing)


def _field_group(field: Field, pieces: list[Piece]) -> Group:
    cut = pieces.index(field.separator) + 1 if field.separator in pieces else len(pieces) - 1
    group = field.group(pieces[cut:-1])
    group.opening, group.closing = pieces[:cut], [*group.closing, pieces[-1]]
    if field.separator is not None and field.separator not in pieces:  # It is nested deeper.
        group.role, group.children, group.opening = PieceRole.BORDER, pieces[1:-1], pieces[:1]
    return group
