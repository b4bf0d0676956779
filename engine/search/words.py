"""The most probable whole words at one place, each with a greedy completion of the sentence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from beamscope.engine.events import Array, Fate, Node
from beamscope.engine.models.lexicon import Lexicon
from beamscope.engine.search.prediction import LogitNeeds, Prediction
from beamscope.engine.search.strategy import Path, Search
from beamscope.engine.text.terms import is_letter

_LONGEST_WORD = 16  # Tokens.


@dataclass
class WordCandidate:
    log_prob: float  # Of its tokens, and of the word ending there; summed over the spellings met.
    length: int  # Tokens up to its end, from the start of the sentence.
    path: Path  # As far as the completion has got.
    is_complete: bool = False


class WordSearch(Search):
    """Beam search over one word's tokens. Each of the best words is then continued by greedy search."""

    logit_needs = LogitNeeds(1, filter_logits=True, renormalise=False, whole_rows=True)

    def __init__(
        self, like: Search, lexicon: Lexicon, before: Sequence[int], count: int, longest: int
    ) -> None:
        super().__init__(like.prompt, like.decoding, like.rules)
        self.steering, self._lexicon = like.steering, lexicon
        self._before, self._count, self._longest = before, count, longest
        self._spelling = list(self.live)  # They come first in `live`.
        self._completing: list[WordCandidate] = []
        self.words: dict[str, WordCandidate] = {}  # Best first.

    @property
    def is_settled(self) -> bool:
        """Whether the best words are known, and only their continuations are still being decoded."""
        return not self._spelling

    def advance(self, step: int, predictions: Sequence[Prediction]) -> list[Node]:
        if step <= len(self._before):
            self.live = self._spelling = [self._take(0, predictions[0], [self._before[step - 1]])]
            return []
        for row, found in enumerate(self._completing, len(self._spelling)):
            found.path = self._take(row, predictions[row])
        longer = []
        for row, path in enumerate(self._spelling):
            longer += self._spell(row, path, predictions[row])
        self.words = dict(sorted(self.words.items(), key=lambda item: -item[1].log_prob)[: self._count])
        floor = (
            min(each.log_prob for each in self.words.values())
            if len(self.words) == self._count
            else -math.inf
        )
        hopeful = [each for each in sorted(longer, reverse=True)[: self._count + 2] if each[0] > floor]
        self._spelling = [self._take(row, predictions[row], [token]) for _, row, token in hopeful]
        for found in self.words.values():
            found.is_complete = found.path.history[-1] in self.rules.end
        self._completing = [f for f in self.words.values() if not f.is_complete and step < self._longest]
        self.live = self._spelling + [found.path for found in self._completing]
        return []

    def _spell(self, row: int, path: Path, prediction: Prediction) -> list[tuple[float, int, int]]:
        """Note the word that ends here, if any, and return the best ways to lengthen it."""
        assert prediction.whole is not None
        log_probs, filtered = prediction.whole
        nodes, lexicon = path.nodes()[len(self._before) :], self._lexicon
        own = sum(node.log_prob for node in nodes)
        data = lexicon.written([node.piece.id for node in nodes])
        word = data.decode(errors="replace").strip()
        options = np.where(filtered > -math.inf, log_probs, -math.inf)
        options[list(self.rules.end)] = -math.inf
        if word and not word.endswith("\ufffd"):
            # Punctuation, or a token of a script without spaces, is whole as it stands.
            if not (is_letter(word[-1]) or word[-1] in "-'’"):
                self._note(word, own, row, prediction, None)
                return []
            ending = float(np.exp(options[lexicon.word_ends]).sum())
            ending += sum(math.exp(log_probs[t]) for t in self.rules.end if filtered[t] > -math.inf)
            if ending > 0:
                self._note(word, own + math.log(ending), row, prediction, lexicon.word_ends)
            options[lexicon.word_ends] = -math.inf
        elif not data and is_letter(lexicon.written(self._before).decode(errors="ignore")[-1:] or " "):
            starts = options[lexicon.word_ends]  # Any other token would lengthen the word before.
            options.fill(-math.inf)
            options[lexicon.word_ends] = starts
        if len(nodes) >= _LONGEST_WORD or path.depth + 1 >= self._longest:
            return []
        best = np.argpartition(-options, min(self._count + 2, len(options) - 1))[: self._count + 2]
        return [
            (own + float(options[t]), row, t)
            for t in best.tolist()
            if lexicon.data(t) and options[t] > -math.inf
        ]

    def _note(
        self, word: str, log_prob: float, row: int, prediction: Prediction, onward: Array | None
    ) -> None:
        known = self.words.get(word)
        if known is None or log_prob > known.log_prob:
            self.words[word] = WordCandidate(
                log_prob, self.live[row].depth, self._take(row, prediction, onward)
            )
        if known:
            self.words[word].log_prob = float(np.logaddexp(known.log_prob, log_prob))

    def _take(self, row: int, prediction: Prediction, among: Sequence[int] | Array | None = None) -> Path:
        rank = 0 if among is None else prediction.include_best_of(among) or 0
        return self.extend(row, self.node(row, prediction.option(rank), 0.0, Fate.KEPT))
