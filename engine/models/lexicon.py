"""A model's output vocabulary, looked up by spelling. Steering works on text, however it is tokenised."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from beamscope.engine.events import Array, Piece
from beamscope.engine.text.terms import is_letter

UNKNOWN_LETTER = "\ua78f"
"""How steering spells the unknown token. It is a letter, so that "c", the token and "ur" make one word."""

_AFTER_ALL = b"\xff"  # No UTF-8 text has this byte.


class Lexicon:
    def __init__(self, pieces: Sequence[Piece]) -> None:
        """Every piece, in the order of their ids."""
        self._pieces = pieces
        entries = sorted((data, piece.id) for piece in pieces if (data := self.data(piece.id)))
        self._spellings, self._ids = [data for data, _ in entries], [token for _, token in entries]

    def written(self, tokens: Sequence[int]) -> bytes:
        return b"".join(map(self.data, tokens))

    def data(self, token: int) -> bytes:
        piece = self._pieces[token]
        return {"text": piece.data, "unknown": UNKNOWN_LETTER.encode()}.get(piece.kind, b"")

    def starting_with(self, data: bytes) -> list[int]:
        first, last = (bisect_left(self._spellings, each) for each in (data, data + _AFTER_ALL))
        return self._ids[first:last]

    def containing(self, data: bytes) -> list[int]:
        return [token for token, spelling in zip(self._ids, self._spellings, strict=True) if data in spelling]

    def longest_start_of(self, data: bytes) -> list[int]:
        """One token, or none."""
        for end in range(len(data), 0, -1):
            place = bisect_left(self._spellings, data[:end])
            if self._spellings[place : place + 1] == [data[:end]]:
                return [self._ids[place]]
        return []

    @cached_property
    def boundaries(self) -> Array:
        """The tokens before which a word is whole."""
        return np.array([piece.id for piece in self._pieces if _is_boundary(piece)], np.int64)

    @cached_property
    def word_ends(self) -> Array:
        """The same, where a hyphen or an apostrophe joins two parts of one word."""
        joining = tuple(mark.encode() for mark in ("-", "'", "’"))
        return np.array(
            [t for t in self.boundaries.tolist() if not self.data(t).startswith(joining)], np.int64
        )


def _is_boundary(piece: Piece) -> bool:
    if piece.kind != "text" or not piece.data:
        return piece.kind == "end"
    first = piece.data.decode(errors="surrogateescape")[0]
    # Of a character that is cut short, only these two first bytes promise punctuation.
    return piece.data[0] in (0xE2, 0xE3) if "\udc80" <= first <= "\udcff" else not is_letter(first)


class Route:
    """The ways to write some bytes: the tokenizer's own, or with a last token that runs on past them."""

    def __init__(
        self, lexicon: Lexicon, data: bytes, pieces: Sequence[Piece], *, ends_word: bool = False
    ) -> None:
        """With `ends_word`, the last token may not run on with a letter."""
        self._lexicon, self.data, self._ends_word = lexicon, data, ends_word
        offsets = accumulate((len(lexicon.data(piece.id)) for piece in pieces), initial=0)
        fits = data.startswith(lexicon.written([piece.id for piece in pieces]))
        self._usual = {offset: [p.id] for offset, p in zip(offsets, pieces, strict=False)} if fits else {}

    def tokens_at(self, offset: int) -> list[int]:
        rest, lexicon = self.data[offset:], self._lexicon
        last = lexicon.starting_with(rest)
        if self._ends_word:
            beyond = (lexicon.data(token)[len(rest) :].decode(errors="ignore") for token in last)
            last = [
                token for token, more in zip(last, beyond, strict=True) if not (more and is_letter(more[0]))
            ]
        return last + (self._usual.get(offset) or lexicon.longest_start_of(rest))
