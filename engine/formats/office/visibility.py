"""Setting hidden and struck-out text apart from the sentence that a reader sees."""

from dataclasses import replace

from beamscope.engine.formats.office.pieces import Group, Leaf, Piece, PieceRole, Visibility, leaves, texts

_LABELS = {Visibility.HIDDEN: "hidden text", Visibility.STRUCK: "struck-out text"}


class Concealed(Group):
    """A hidden or struck-out stretch. Its sentence has a lone tag for it."""

    __slots__ = ()


def set_apart(pieces: list[Piece], usual: Visibility) -> list[Piece]:
    """The pieces, with each stretch that is less visible than `usual` as one. Groups are changed in place."""
    done: list[Piece] = []
    start = 0
    while start < len(pieces):
        first, end = pieces[start], start + 1
        own = _visibility(first)
        if own is None or own <= usual:
            if isinstance(first, Group) and first.role is PieceRole.TEXT:
                first.children = set_apart(first.children, usual)
            done.append(first)
        else:
            for index in range(end, len(pieces)):
                if (following := _visibility(pieces[index])) == own:
                    end = index + 1
                elif following is not None:
                    break
            done += _concealed(pieces[start:end], own, done[-1] if done else None)
        start = end
    return done


def _visibility(piece: Piece) -> Visibility | None:
    """That of its most visible text. None for what has no words, such as a bookmark or a picture."""
    if piece.role is PieceRole.TEXT:
        return min(leaf.visibility for leaf in texts([piece]))
    if piece.role is PieceRole.WORD:
        return min((leaf.visibility for leaf in leaves([piece]) if leaf.text), default=None)
    return None


def _concealed(stretch: list[Piece], visibility: Visibility, before: Piece | None) -> list[Piece]:
    """A struck-out space still parts two words for the reader, so the sentence keeps one."""
    kept: list[Piece] = []
    first = stretch[0]
    follows_word = (
        isinstance(before, Leaf) and before.role is PieceRole.TEXT and not before.text[-1].isspace()
    )
    is_spaced = first.text.startswith(" ") and stretch[-1].text.endswith(" ")
    if visibility is Visibility.STRUCK and follows_word and is_spaced:
        assert before is not None
        kept = [replace(before, text=" ")]
        stretch = stretch[1:] if first.text == " " else [replace(first, text=first.text[1:]), *stretch[1:]]
    if not stretch:
        return kept
    role = PieceRole.ANCHOR if any(piece.role is PieceRole.ANCHOR for piece in stretch) else PieceRole.MARK
    return [*kept, Concealed(role, _LABELS[visibility], stretch)]
