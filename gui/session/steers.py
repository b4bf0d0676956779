"""How the user has steered each sentence's translation, with undo."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Self

from beamscope.engine.decoding import Decoding
from beamscope.engine.events import Span

_Key = tuple[str, str]  # A source sentence and the target language.
_REMEMBERED = 200


@dataclass(frozen=True)
class Steer:
    prefix: str = ""
    tokens: tuple[int, ...] = ()  # The same beginning, if it was taken from the search tree of `model`.
    model: str = ""
    require: tuple[str, ...] = ()
    ban: tuple[str, ...] = ()
    corrections: tuple[Span, ...] = ()  # The parts of the prefix that the user typed or chose, in order.
    ends: bool = False  # Whether the user ended the sentence after the beginning.

    @classmethod
    def of(cls, decoding: Decoding, model: str) -> Self:
        """The steering of a recorded search. Its whole prefix counts as corrected, since it does not say."""
        prefix, ends = decoding.prefix, decoding.end_after_prefix
        corrections = ((0, len(prefix)),) if prefix else ()
        return cls(prefix, decoding.prefix_tokens, model, decoding.require, decoding.ban, corrections, ends)

    def beginning(self, prefix: str, tokens: tuple[int, ...] = (), model: str = "") -> Self:
        return replace(self, prefix=prefix, tokens=tokens, model=model, corrections=(), ends=False)

    def applied(self, decoding: Decoding, model: str) -> Decoding:
        tokens = self.tokens if model == self.model else ()
        prefix = "" if tokens else self.prefix
        return replace(
            decoding,
            prefix=prefix,
            prefix_tokens=tokens,
            end_after_prefix=self.ends,
            require=self.require,
            ban=self.ban,
        )

    def __bool__(self) -> bool:
        return bool(self.prefix or self.tokens or self.require or self.ban)


class Steers:
    def __init__(self, remembered: Iterable[tuple[str, str, Steer]] = ()) -> None:
        self._now = {(sentence, target): steer for sentence, target, steer in remembered}
        self.earlier: list[dict[_Key, Steer]] = []
        self.later: list[dict[_Key, Steer]] = []

    def get(self, key: _Key) -> Steer:
        return self._now.get(key, Steer())

    def within(self, text: str) -> list[tuple[str, str, Steer]]:
        """The steered sentences of a text, each with its target language and its steering."""
        return [(*key, steer) for key, steer in self._now.items() if steer and key[0] in text]

    def set(self, key: _Key, steer: Steer) -> None:
        if steer != self.get(key) and (steer or self.get(key)):
            self.earlier, self.later = [*self.earlier[-_REMEMBERED:], self._now], []
            self.amend(key, steer)

    def amend(self, key: _Key, steer: Steer) -> None:
        """Set a sentence's steering without adding a step to the undo history."""
        self._now = self._now | {key: steer}

    def carry_terms(self, old: _Key, new: _Key) -> None:
        """Keep a sentence's terms, but not its prefix, when its source is edited and not replaced."""
        terms = self.get(old).beginning("")
        if (
            terms
            and new not in self._now
            and SequenceMatcher(None, old[0].split(), new[0].split()).ratio() >= 0.5
        ):
            self.amend(new, terms)

    def undo(self) -> None:
        if self.earlier:
            self.later.append(self._now)
            self._now = self.earlier.pop()

    def redo(self) -> None:
        if self.later:
            self.earlier.append(self._now)
            self._now = self.later.pop()
