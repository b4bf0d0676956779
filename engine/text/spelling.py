"""From a model's pieces to the text that people read."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass

from beamscope.engine import languages
from beamscope.engine.events import Node, Piece, Span, Started, Token
from beamscope.engine.text.stand_ins import put_back

UNKNOWN_MARK = "⁇"
_STANDARD_LETTERS = {"ro": str.maketrans("şţŞŢ", "șțȘȚ")}


@dataclass(frozen=True)
class Spelling:
    text: str
    spans: list[Span | None]  # One per piece. The bytes of one character share its span.
    own: list[str]  # One per piece, as the model wrote it.
    carried: dict[int, Span]  # For an unknown piece's index, the source characters put in its place.


def spell(pieces: Sequence[Piece], started: Started) -> Spelling:
    unknown = [index for index, piece in enumerate(pieces) if piece.kind == "unknown"]
    typed = dict(zip(unknown, started.typed, strict=False))
    carried = _carry_over(pieces, unknown, started)
    carried = {
        i: span for i, span in carried.items() if i not in typed or typed[i] == started.source[slice(*span)]
    }
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    text = ""
    spans, own = [], []
    for index, piece in enumerate(pieces):
        if piece.kind == "text":
            part = decoder.decode(piece.data)
            part = part if text else part.lstrip()
            own.append(part)
        else:
            own.append(piece.data.decode(errors="replace"))
            part = ""
            if piece.kind == "unknown":
                part = (
                    started.source[slice(*carried[index])]
                    if index in carried
                    else typed.get(index, UNKNOWN_MARK)
                )
        unfinished_character = piece.kind == "text" and bool(decoder.getstate()[0])
        start = len(text) + len(part) - len(part.lstrip())
        text += part
        spans.append((start, len(text) + unfinished_character))
    text = text.rstrip().translate(_STANDARD_LETTERS.get(languages.base(started.target_language), {}))
    inside = [
        (min(start, len(text)), min(end, len(text))) if piece.kind in ("text", "unknown") else None
        for piece, (start, end) in zip(pieces, spans, strict=True)
    ]
    return Spelling(*put_back(text, inside, started), own, carried)


def as_tokens(nodes: Sequence[Node], spelling: Spelling) -> tuple[Token, ...]:
    """A path's tokens, given how it is spelt."""
    return tuple(
        Token(node.piece.id, text, node.log_prob, span)
        for node, text, span in zip(nodes, spelling.own, spelling.spans, strict=True)
    )


def subword_label(piece: Piece) -> str:
    """A piece as the model has it, with ▁ for a space and <E6> for a stray byte."""
    text = piece.data.decode(errors="surrogateescape").replace(" ", "▁").replace("\n", "⏎").replace("\t", "⇥")
    return "".join(f"<{ord(c) - 0xDC00:02X}>" if "\udc80" <= c <= "\udcff" else c for c in text)


def word_label(piece: Piece, before: Sequence[Piece]) -> str:
    """A piece for a view of words, given those before it. One that continues a word starts with a dot."""
    if piece.kind != "text":
        return {"end": "⟨end⟩", "unknown": UNKNOWN_MARK}.get(piece.kind) or piece.data.decode(
            errors="replace"
        )
    decoder = codecs.getincrementaldecoder("utf-8")("ignore")
    previous = decoder.decode(b"".join(each.data for each in before[-4:] if each.kind == "text"))
    text = decoder.decode(piece.data).replace("\n", "⏎").replace("\t", "⇥")
    if decoder.getstate()[0] or not text:
        return text.strip() + "…"
    is_spaced = text[0] < "\u0e00"  # Thai and CJK have no gaps between words.
    continues = is_spaced and previous[-1:].isalnum() and text[0].isalnum()
    return "·" + text if continues else text.strip() or "␣"


def _carry_over(pieces: Sequence[Piece], wanted: list[int], started: Started) -> dict[int, Span]:
    """Which unknown source characters each unknown output piece stands for.

    With as many on both sides they pair off in order. Otherwise a neighbouring piece must agree.
    """
    if not wanted:
        return {}
    tokens = started.source_tokens
    offered = {
        i: token.span for i, token in enumerate(tokens) if token.piece.kind == "unknown" and token.span
    }
    if len(wanted) == len(offered):
        return dict(zip(wanted, offered.values(), strict=True))
    source_pieces = [token.piece for token in tokens]
    carried = {}
    for index in wanted:
        around = _neighbours(pieces, index)
        match = next((i for i in offered if around & _neighbours(source_pieces, i)), None)
        if match is not None:
            carried[index] = offered.pop(match)
    return carried


def _neighbours(pieces: Sequence[Piece], index: int) -> set[tuple[int, bytes]]:
    near = [(side, pieces[index + side]) for side in (-1, 1) if 0 <= index + side < len(pieces)]
    return {(side, piece.data) for side, piece in near if piece.kind == "text" and piece.data.strip()}
