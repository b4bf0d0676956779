"""What the user lays down for a search: how it begins, and terms to avoid or to have."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from beamscope.engine.events import Array
from beamscope.engine.models.lexicon import Lexicon, Route
from beamscope.engine.search.filters import Filter, Histories
from beamscope.engine.text.terms import Term, is_letter

PREFIX = "given beginning"
END = "given end"


@dataclass(frozen=True)
class Beginning:
    """Tokens that are forced, then a last word that the model may spell its own way and may lengthen."""

    tokens: tuple[int, ...] = ()
    rest: Route | None = None
    ends: bool = False  # Whether the end is forced after the tokens.


@dataclass(frozen=True)
class Requirement:
    term: Term
    routes: tuple[Route, ...]  # One for each spelling. A term that starts a word has a space before it.


class Steering:
    def __init__(
        self,
        lexicon: Lexicon,
        start: int,
        ends: Sequence[int],
        beginning: Beginning,
        banned: Sequence[Term] = (),
        required: Sequence[Requirement] = (),
    ) -> None:
        """`start` is the length of the decoder's first input."""
        self.lexicon, self.beginning, self.required = lexicon, beginning, required
        self._start, self._ends = start, list(ends)
        self._bans = [_Ban(term, spelling, lexicon, ends) for term in banned for spelling in term.spellings()]
        given = lexicon.written(beginning.tokens) + (beginning.rest.data if beginning.rest else b"")
        self._given = len(given)
        # The given beginning stands, even where it has a banned term.
        self._early_bans = [ban for ban in self._bans if not ban.term.is_in(given.decode(errors="ignore"))]

    def written(self, history: Sequence[int]) -> bytes:
        return self.lexicon.written(history[self._start :])

    def forcing(self, step: int) -> Filter | None:
        """The filter that forces the prefix's next token or the end, or None when the model is free.

        It replaces all other filters. Unlike a forced language token, this token keeps its log-probability.
        """
        if step > len(self.beginning.tokens) and self.beginning.ends:
            return Filter(END, lambda scores, _: _allow_only(self._ends, scores))
        if step > len(self.beginning.tokens):
            return None
        token = self.beginning.tokens[step - 1]
        return Filter(PREFIX, lambda scores, _: _allow_only([token], scores))

    def filters(self) -> list[Filter]:
        completing = [Filter(PREFIX, self._complete)] if self.beginning.rest else []
        return [*completing, Filter("banned terms", self._ban)] if self._bans else completing

    def _complete(self, scores: Tensor, histories: Histories) -> None:
        rest = self.beginning.rest
        assert rest is not None
        for row, history in enumerate(histories):
            offset = len(self.written(history[len(self.beginning.tokens) :]))
            if offset < len(rest.data):
                may_end = not rest.data[offset:].strip()
                _allow_only(rest.tokens_at(offset) + self._ends * may_end, scores[row : row + 1])

    def _ban(self, scores: Tensor, histories: Histories) -> None:
        for row, history in enumerate(histories):
            text = self.written(history)
            for ban in self._bans if len(text) > self._given else self._early_bans:
                scores[row, torch.from_numpy(ban.tokens_after(text)).to(scores.device)] = -math.inf


class _Ban:
    """Forbids a term. A word is whole only once the next token begins, so that token is the one banned."""

    def __init__(self, term: Term, spelling: str, lexicon: Lexicon, ends: Sequence[int]) -> None:
        self.term, self._data, self._lexicon, self._ends = term, spelling.encode(), lexicon, ends
        self._known: dict[tuple[bytes, int], Array] = {}

    def tokens_after(self, text: bytes) -> Array:
        begun = overlap(text, self._data, self.term.starts_word)
        tail = b"_" if not begun and ends_in_letter(text) else self._data[:begun]
        if (tail, begun) not in self._known:
            self._known[tail, begun] = np.array(self._completing(tail, begun), np.int64)
        return self._known[tail, begun]

    def _completing(self, tail: bytes, begun: int) -> list[int]:
        lexicon, data = self._lexicon, self._data
        suspects = lexicon.containing(data)
        for length in range(1, min(begun + 1, len(data))):
            suspects += lexicon.starting_with(data[length:]) if tail.endswith(data[:length]) else []
        skip = 1 if begun == len(data) and not self.term.ends_word else 0  # Only a given beginning has it.
        tokens = [
            token
            for token in suspects
            if self.term.is_settled_in((tail[skip:] + lexicon.data(token)).decode(errors="ignore"))
        ]
        is_waiting = begun == len(data) and self.term.ends_word
        return [*tokens, *lexicon.boundaries.tolist(), *self._ends] if is_waiting else tokens


def overlap(text: bytes, term: bytes, starts_word: bool) -> int:
    """How many of a term's first bytes a text ends with."""
    for length in range(min(len(term), len(text)), 0, -1):
        if text.endswith(term[:length]) and not (starts_word and ends_in_letter(text[:-length])):
            return length
    return 0


def ends_in_letter(text: bytes) -> bool:
    last = text[-4:].decode(errors="ignore")[-1:]
    return bool(last) and is_letter(last)


def _allow_only(tokens: list[int], scores: Tensor) -> None:
    kept = scores[:, tokens]
    scores.fill_(-math.inf)
    scores[:, tokens] = kept
