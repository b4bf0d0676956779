"""How the user has steered each sentence's translation, with undo."""

from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Self

from beamscope.engine.decoding import Decoding

_Key = tuple[str, str]  # A source sentence and the target language.
_REMEMBERED = 200


@dataclass(frozen=True)
class Steer:
    prefix: str = ""
    tokens: tuple[int, ...] = ()  # The same beginning, if it was taken from the search tree of `model`.
    model: str = ""
    require: tuple[str, ...] = ()
    ban: tuple[str, ...] = ()

    @classmethod
    def of(cls, decoding: Decoding, model: str) -> Self:
        return cls(decoding.prefix, decoding.prefix_tokens, model, decoding.require, decoding.ban)

    def beginning(self, prefix: str, tokens: tuple[int, ...] = (), model: str = "") -> Self:
        return replace(self, prefix=prefix, tokens=tokens, model=model)

    def applied(self, decoding: Decoding, model: str) -> Decoding:
        tokens = self.tokens if model == self.model else ()
        prefix = "" if tokens else self.prefix
        return replace(decoding, prefix=prefix, prefix_tokens=tokens, require=self.require, ban=self.ban)

    def __bool__(self) -> bool:
        return bool(self.prefix or self.tokens or self.require or self.ban)


class Steers:
    def __init__(self) -> None:
        self._now: dict[_Key, Steer] = {}
        self.earlier: list[dict[_Key, Steer]] = []
        self.later: list[dict[_Key, Steer]] = []

    def get(self, key: _Key) -> Steer:
        return self._now.get(key, Steer())

    def set(self, key: _Key, steer: Steer) -> None:
        if steer != self.get(key) and (steer or self.get(key)):
            self.earlier, self.later = [*self.earlier[-_REMEMBERED:], self._now], []
            self._now = self._now | {key: steer}

    def carry_terms(self, old: _Key, new: _Key) -> None:
        """A sentence that is edited, and not replaced, keeps its terms. It loses its beginning."""
        terms = self.get(old).beginning("")
        if (
            terms
            and new not in self._now
            and SequenceMatcher(None, old[0].split(), new[0].split()).ratio() >= 0.5
        ):
            self._now = self._now | {new: terms}

    def undo(self) -> None:
        if self.earlier:
            self.later.append(self._now)
            self._now = self.earlier.pop()

    def redo(self) -> None:
        if self.later:
            self.earlier.append(self._now)
            self._now = self.later.pop()
