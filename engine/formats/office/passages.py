"""The stretches of a paragraph that are translated, as tagged text."""

import re
from dataclasses import replace

from beamscope.engine.formats.office.looks import emphasis, label, same_on_spaces
from beamscope.engine.formats.office.pieces import Group, Leaf, Look, Piece, PieceRole, leaves, texts
from beamscope.engine.formats.office.visibility import Concealed, set_apart
from beamscope.engine.text.tagged import Code, Side, Tag

_WORDING = re.compile(r"[^\W_]")
_LONGEST_MARK = 20  # More raised text than this may be a paragraph's usual formatting.


class Passage:
    """Neighbouring pieces, with no border among them and words at both ends."""

    def __init__(self, pieces: list[Piece]) -> None:
        self.visibility = min(leaf.visibility for leaf in texts(pieces))
        self.pieces = pieces = set_apart(pieces, self.visibility)
        self.apart: list[Passage] = []  # The hidden and struck-out stretches, each behind a lone tag.
        self.codes: dict[int, Code] = {}
        self.meanings: dict[int, Piece] = {}  # By tag number.
        self.models: dict[int, Leaf] = {}  # Whose formatting the text in a pair takes. 0 is for the rest.
        self.asides: list[Piece] = []
        if len(pieces) == 1 and isinstance(pieces[0], Leaf):
            self.models[0], self.source = pieces[0], pieces[0].text
        else:
            self.source = self._tagged(pieces, 0)

    def _tagged(self, pieces: list[Piece], number: int) -> str:
        self.models[number] = model = _model(pieces)
        parts: list[str] = []
        look, closing = model.look, ""
        end = 0  # Of the last text among the parts, where its formatting closes.
        for piece, own in zip(pieces, _looks(pieces, model.look), strict=True):
            if piece.role is PieceRole.ASIDE:
                self.asides.append(piece)
            elif piece.role is PieceRole.TEXT:
                if own != look:
                    parts.insert(end, closing)
                    look, closing = own, ""
                    if isinstance(piece, Leaf) and own != model.look:
                        pair = self._add(piece, Code(label(replace(piece, look=own), model)))
                        self.models[pair], closing = piece, str(Tag(pair, Side.CLOSE))
                        parts.append(str(Tag(pair, Side.OPEN)))
                parts.append(piece.text if isinstance(piece, Leaf) else self._group(piece, model))
                end = len(parts)
            elif piece.role is not PieceRole.HYPHEN:
                is_word = piece.role is PieceRole.WORD and not _shift(
                    [piece], model
                )  # Not a raised citation.
                code = Code(piece.text, is_word, piece.role is PieceRole.ANCHOR)
                parts.append(str(Tag(self._add(piece, code), Side.ALONE)))
                if isinstance(piece, Concealed):
                    self.apart += passages(piece.children)
        parts.insert(end, closing)
        return "".join(parts)

    def _group(self, group: Group, around: Leaf) -> str:
        shift = _shift(group.children, around)
        number = self._add(group, Code(f"{group.text}, {shift}" if shift else group.text))
        return f"{Tag(number, Side.OPEN)!s}{self._tagged(group.children, number)}{Tag(number, Side.CLOSE)!s}"

    def _add(self, piece: Piece, code: Code) -> int:
        number = len(self.codes) + 1
        self.codes[number], self.meanings[number] = code, piece
        return number


def passages(pieces: list[Piece]) -> list[Passage]:
    """White space at a passage's ends becomes pieces of its own, in the list that is given."""
    found: list[Passage] = []
    done: list[Piece] = []
    stretch: list[Piece] = []
    for piece in pieces:
        if piece.role is PieceRole.BORDER:
            done += [*_stretch(stretch, found), piece]
            stretch = []
            if isinstance(piece, Group):
                found += passages(piece.children)
        else:
            stretch.append(piece)
    pieces[:] = done + _stretch(stretch, found)
    return found


def _stretch(pieces: list[Piece], found: list[Passage]) -> list[Piece]:
    if not any(_WORDING.search(leaf.text) for leaf in texts(pieces)):
        return pieces
    content = [index for index, piece in enumerate(pieces) if _is_content(piece)]
    start, end = content[0], content[-1] + 1
    before, inner, after = pieces[:start], pieces[start:end], pieces[end:]
    if len(inner) == 1 and isinstance(inner[0], Group):  # What covers all the words needs no tag.
        found += passages(inner[0].children)
        return pieces
    if isinstance(first := inner[0], Leaf) and first.text[0].isspace():
        inner[0] = replace(first, text=first.text.lstrip())
        before.append(replace(first, text=first.text.removesuffix(inner[0].text)))
    if isinstance(last := inner[-1], Leaf) and last.text[-1].isspace():
        inner[-1] = replace(last, text=last.text.rstrip())
        after.insert(0, replace(last, text=last.text.removeprefix(inner[-1].text)))
    found.append(passage := Passage(inner))
    return before + passage.pieces + after


def _is_content(piece: Piece) -> bool:
    return piece.role is PieceRole.WORD or (piece.role is PieceRole.TEXT and not piece.text.isspace())


def _shift(pieces: list[Piece], around: Leaf) -> str:
    """Which way they are raised or lowered, if all that they show is so, unlike the text around them."""
    shifts = {
        leaf.shift for leaf in leaves(pieces) if leaf.text.strip() and leaf.role is not PieceRole.ANCHOR
    }
    return shifts.pop() if len(shifts) == 1 and around.shift not in shifts else ""


def _model(pieces: list[Piece]) -> Leaf:
    """A text that is no raised mark, with the least emphasis, and of those the commonest formatting."""
    candidates = list(texts(pieces))
    if sum(len(leaf.text) for leaf in candidates if leaf.shift) <= _LONGEST_MARK:
        level = [leaf for leaf in candidates if not leaf.shift]
        candidates = level if any(leaf.text.strip() for leaf in level) else candidates
    direct = set(pieces)
    own = [leaf for leaf in candidates if leaf in direct]
    candidates = [leaf for leaf in own if not leaf.text.isspace()] or own or candidates
    if all(leaf.look == candidates[0].look for leaf in candidates):
        return candidates[0]
    lengths: dict[Look, int] = {}
    for leaf in candidates:
        lengths[leaf.look] = lengths.get(leaf.look, 0) + len(leaf.text)
    usual = min(lengths, key=lambda look: (emphasis(look), -lengths[look]))
    return next(leaf for leaf in candidates if leaf.look == usual)


def _looks(pieces: list[Piece], usual: Look) -> list[Look]:
    """A space whose formatting does not show goes with the words around it."""
    looks = [
        each.look if isinstance(each, Leaf) and each.role is PieceRole.TEXT else usual for each in pieces
    ]
    for index in range(1, len(pieces) - 1):
        if pieces[index].text.isspace():
            own, before, after = looks[index], looks[index - 1], looks[index + 1]
            choices = [before] if before == after else [usual, before, after]
            looks[index] = next((look for look in choices if same_on_spaces(own, look)), own)
    return looks
