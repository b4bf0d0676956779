"""Ranges and fields, whose two ends are separate elements that may lie in different paragraphs."""

from abc import ABC, abstractmethod

from beamscope.engine.formats.office.pieces import Group, Piece, PieceRole, group_role


class Enclosure(ABC):
    """A range that no other may cross, as a field in Word."""

    @abstractmethod
    def enclose(self, pieces: list[Piece]) -> Group:
        """The group for the pieces from its start to its end."""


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
            if isinstance(piece.opens, Enclosure):
                fields.append(len(done) - 1)
        elif (start := starts.get(piece.closes)) is not None and not (fields and fields[-1] > start):
            while starts.popitem()[1] != start:
                pass
            if isinstance(piece.closes, Enclosure):
                fields.pop()
                done[start:] = [piece.closes.enclose(done[start:])]
            else:
                first, *inner, last = done[start:]
                done[start:] = [Group(group_role(inner), first.text, inner, opening=[first], closing=[last])]
    return done


def _is_reference(piece: Piece, group: Group) -> bool:
    """A comment's reference follows its range, and needs no tag of its own."""
    return piece.role is PieceRole.MARK and piece.text == group.text == "comment" and bool(group.closing)
