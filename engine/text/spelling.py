"""From a model's pieces to the text that people read."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass

from beamscope.engine import languages
from beamscope.engine.events import Node, Piece, Span, Started, Token
from beamscope.engine.text import symbols
from beamscope.engine.text.gaps import (
    STANDARD_LETTERS,
    UNKNOWN_MARK,
    Gap,
    Restored,
    gaps_of,
    likely_copies,
    source_gaps,
    sure_copies,
    unaccented,
)
from beamscope.engine.text.stand_ins import put_back
from beamscope.engine.text.terms import Term


@dataclass(frozen=True)
class Spelling:
    text: str
    spans: list[Span | None]  # One per piece. The bytes of one character share its span.
    own: list[str]  # One per piece, as the model wrote it.
    # Source characters that the model lacks, and whose place is a guess: their spans there and here.
    doubtful: tuple[tuple[Span, Span], ...] = ()


def spell(
    pieces: Sequence[Piece], started: Started, restored: Restored | None = None, typed: Sequence[str] = ()
) -> Spelling:
    """An unknown piece is spelt as the user typed it, as the source has it, or as in `restored`.

    `typed` is for a translation that was given whole, and takes the place of `Started.typed`.
    """
    gaps, offered = gaps_of(pieces), source_gaps(started)
    fillings, copies = _given(gaps, offered, typed or started.typed)
    for index, gap in enumerate(gaps):
        if index not in fillings and restored and gap.key in restored:
            fillings[index] = restored[gap.key]
    unused = _unused(offered, copies, fillings)
    likely = likely_copies({i: gap for i, gap in enumerate(gaps) if i not in fillings}, unused)
    fillings |= {index: gap.characters for index, gap in likely.items()}
    text, spans, own = _joined(pieces, [fillings.get(index, UNKNOWN_MARK) for index in range(len(gaps))])
    for term in started.accented:
        for start, end in Term(f"{unaccented(term)}*").spans(text):
            text = text[:start] + term + text[end:] if end - start == len(term) else text
    if languages.base(started.target_language) == "ro":
        text = text.translate(STANDARD_LETTERS)

    # From here on, the spans of guesses follow those of the pieces.
    places = [span for piece, span in zip(pieces, spans, strict=True) if piece.kind == "unknown"]
    lost = [gap for gap in unused if gap not in likely.values()]
    is_ambiguous = len(fillings) < len(gaps) or (bool(lost) and len({g.characters for g in unused}) > 1)
    guessed = {i: gap for i, gap in likely.items() if is_ambiguous or gap.is_in_word}
    guesses, spans = list(guessed.values()), spans + [places[index] for index in guessed]
    if text and pieces[-1].kind == "end" and started.signature.task == "translate":
        text = _with_symbols(text, spans, guesses, lost, started)
    text, spans = put_back(text, spans, started)
    pairs = zip(guesses, spans[len(pieces) :], strict=True)
    return Spelling(text, spans[: len(pieces)], own, tuple((g.span, s) for g, s in pairs if g.span and s))


def open_gaps(pieces: Sequence[Piece], started: Started) -> list[tuple[Gap, bool]]:
    """The gaps that neither the user's beginning nor the source plainly fills.

    With each comes whether it would otherwise take characters of the source.
    """
    gaps, offered = gaps_of(pieces), source_gaps(started)
    fillings, copies = _given(gaps, offered, started.typed)
    left = {index: gap for index, gap in enumerate(gaps) if index not in fillings}
    likely = likely_copies(left, _unused(offered, copies, fillings))
    return [(gap, index in likely) for index, gap in left.items()]


def _given(
    gaps: Sequence[Gap], offered: Sequence[Gap], typed: Sequence[str]
) -> tuple[dict[int, str], dict[int, Gap]]:
    """By a gap's index: the characters that are known for it, and the source's gap that it copies."""
    own = {i: each for i, each in enumerate(typed[: len(gaps)]) if each not in ("", UNKNOWN_MARK)}
    copies = {i: gap for i, gap in sure_copies(gaps, offered).items() if i not in own}
    return {index: gap.characters for index, gap in copies.items()} | own, copies


def _unused(offered: Sequence[Gap], copies: dict[int, Gap], fillings: dict[int, str]) -> list[Gap]:
    """The source's gaps whose characters the translation does not have yet."""
    unused = [gap for gap in offered if gap not in copies.values()]
    for filling in (each for index, each in fillings.items() if index not in copies):
        if same := next((gap for gap in unused if gap.characters == filling), None):
            unused.remove(same)
    return unused


def _joined(pieces: Sequence[Piece], fillings: Sequence[str]) -> tuple[str, list[Span | None], list[str]]:
    """The text with a filling for each unknown piece; and each piece's span and own spelling."""
    decoder, waiting = codecs.getincrementaldecoder("utf-8")("replace"), iter(fillings)
    text = ""
    spans, own = [], []
    for piece in pieces:
        if piece.kind == "text":
            part = decoder.decode(piece.data)
            part = part if text else part.lstrip()
            own.append(part)
        else:
            own.append(piece.data.decode(errors="replace"))
            part = next(waiting) if piece.kind == "unknown" else ""
        unfinished_character = piece.kind == "text" and bool(decoder.getstate()[0])
        start = len(text) + len(part) - len(part.lstrip())
        text += part
        spans.append((start, len(text) + unfinished_character))
    text = text.rstrip()
    inside = [
        (min(start, len(text)), min(end, len(text))) if piece.kind in ("text", "unknown") else None
        for piece, (start, end) in zip(pieces, spans, strict=True)
    ]
    return text, inside, own


def _with_symbols(
    text: str, spans: list[Span | None], guesses: list[Gap], lost: Sequence[Gap], started: Started
) -> str:
    """The text with the symbols that the model left out. `spans` move along, and guesses are added to both.

    What the user gave stays as it is.
    """
    decoding = started.signature.decoding
    insertions = [(symbols.insertion(gap, text), gap) for gap in lost if symbols.is_symbol(gap)]
    for (at, added, is_sure), gap in sorted(insertions, key=lambda each: each[0].position)[::-1]:
        if decoding.end_after_prefix or at < len(decoding.prefix.strip()):
            continue
        text, more = text[:at] + added + text[at:], len(added)
        spans[:] = [span and _moved(span, at, more) for span in spans]
        if not is_sure:
            start = at + added.index(gap.characters)
            guesses.append(gap)
            spans.append((start, start + len(gap.characters)))
    return text


def _moved(span: Span, position: int, inserted: int) -> Span:
    start, end = span
    if start >= position:
        return start + inserted, end + inserted
    return start, end + inserted if end > position else end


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
