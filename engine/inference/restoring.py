"""Finding the letters that a model meant where it wrote its unknown token."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import regex
import torch

from beamscope.engine.events import Piece, Started
from beamscope.engine.inference.steering import tokenise
from beamscope.engine.models.loading import Model
from beamscope.engine.models.protocol import Network, Prompt
from beamscope.engine.text.gaps import UNKNOWN_MARK, Gap, unaccented
from beamscope.engine.text.spelling import open_gaps
from beamscope.engine.text.stand_ins import Presentation
from beamscope.engine.text.terms import Term
from beamscope.engine.text.word_lists import Weights, WordIndex, clear_best

_SHORTEST_NAME = 2  # Letters, beside its gaps.
_RIVAL = 0.002  # A filling with less than this share of the best one's weight is not put to the model.
_MOST_TRIED = 4
_PRIOR = 0.5  # The power of the weights in a score, to which the model brings its own sense of frequency.
_SHORTEST_STEM = 3  # Letters that a word must share with one of the user's, unless the two are the same.


class Restorer:
    """For the outputs of one search. It asks the user's own words, then a word list, then the model."""

    def __init__(
        self, model: Model, network: Network, prompt: Prompt, started: Started, known: Sequence[str] = ()
    ) -> None:
        """`known` are texts in the target language that may hold a word, such as a memory's."""
        self._model, self._prompt, self._started, self._known = model, prompt, started, known
        self._network = network  # The search's, which may have heads off.
        self._speller = model.speller(started.target_language)
        self._fillings: dict[str, str] = {}  # Empty for a gap that stays.

    def restored(self, outputs: Iterable[Sequence[Piece]]) -> dict[str, str]:
        """The characters for the gaps of these outputs and of earlier ones, by `Gap.key`."""
        for pieces in outputs:
            for gap, may_be_copy in open_gaps(pieces, self._started):
                if gap.key not in self._fillings:
                    self._fillings[gap.key] = self._filling(gap, may_be_copy)
        return {key: filling for key, filling in self._fillings.items() if filling}

    @cached_property
    def _terms(self) -> WordIndex:
        required = (Term(each).text for each in self._started.signature.decoding.require)
        return WordIndex(required, self._speller.writes)

    @cached_property
    def _texts(self) -> WordIndex:
        texts = (self._started.model_input, self._started.signature.decoding.prefix, *self._known)
        return WordIndex(texts, self._speller.writes)

    def _filling(self, gap: Gap, may_be_copy: bool) -> str:
        if any(gap.word) and (
            own := self._terms.longest(gap, _SHORTEST_STEM) or self._texts.longest(gap, _SHORTEST_STEM)
        ):
            return own
        if not any(gap.spaced_word) and (term := self._terms.longest(gap, 0)):
            return term
        if self._started.target_language and (words := self._speller.whole(gap)):
            weights = self._reweighed(gap, words)
            # Between two real words that the model has judged, a narrow lead is enough.
            return clear_best(weights) or ("" if weights is words else max(weights, key=weights.__getitem__))
        if may_be_copy:
            return ""
        return (
            self._terms.longest(gap, 1)
            or self._as_in_source(gap)
            or clear_best(self._reweighed(gap, self._speller.partial(gap)))
        )

    def _as_in_source(self, gap: Gap) -> str:
        """For a name that the source has without accents: the alphabet's letter, or else the source's."""
        sides = gap.spaced_word
        if len("".join(sides).replace(UNKNOWN_MARK, "")) < _SHORTEST_NAME:
            return ""
        left, right = (regex.escape(side).replace(UNKNOWN_MARK, r"\p{L}{1,3}") for side in sides)
        found = regex.search(rf"\b(?=\p{{Lu}}){left}(\p{{L}}{{1,3}}){right}\b", self._started.source)
        if not found:
            return ""
        return next((each for each in self._speller.lacking() if unaccented(each) == found[1]), found[1])

    def _reweighed(self, gap: Gap, weights: Weights) -> Weights:
        """Rescore the likeliest fillings of a gap with the model, each in a spelling that it can read."""
        ranked = sorted(weights, key=lambda filling: -weights[filling])
        rivals = {
            each: self._readable(each) for each in ranked if weights[each] >= _RIVAL * weights[ranked[0]]
        }
        if not 2 <= len(set(rivals.values())) <= _MOST_TRIED or not all(rivals.values()):
            return weights
        scores = {form: self._log_prob(gap.before + form + gap.after) for form in set(rivals.values())}
        best = max(scores.values())
        return {
            filling: weights[filling] ** _PRIOR * math.exp(scores[form] - best)
            for filling, form in rivals.items()
        }

    def _readable(self, filling: str) -> str:
        forms = filling.lower(), unaccented(filling.lower().replace("œ", "oe").replace("æ", "ae"))
        return next((form for form in forms if all(map(self._speller.writes, form))), "")

    def _log_prob(self, written: str) -> float:
        prompt, positions = replace(self._prompt, presentation=Presentation()), self._model.positions
        ids = [token.piece.id for token in tokenise(self._model, prompt, written)]
        ids = ids[: positions - len(prompt.start)] if positions else ids
        with torch.inference_mode():
            log_probs = self._network.force(prompt, ids).logits.float().log_softmax(1)
            return float(log_probs[range(len(ids)), ids].sum())
