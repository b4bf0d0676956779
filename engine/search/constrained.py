"""Beam search with required terms, after grid beam search (Hokamp and Liu, 2017).

Hypotheses compete only within a bank: those with as many terms written, and as much of the next. A term is
offered at every step, and stays where it costs the model least. One that names its source word counts once
for each time that the source has that word.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from beamscope.engine.decoding import Decoding
from beamscope.engine.events import Array, Fate, Node
from beamscope.engine.models.lexicon import Route
from beamscope.engine.models.protocol import Prompt, Rules
from beamscope.engine.search.beam import BeamSearch, Candidate, best_of
from beamscope.engine.search.prediction import Prediction
from beamscope.engine.search.steering import Requirement, ends_in_letter, overlap
from beamscope.engine.search.strategy import Path
from beamscope.engine.text.inflection import forms
from beamscope.engine.text.occurrences import occurrences

_BEHIND = 6.0  # Nats.
_GRACE = 6  # Steps.


class Bank(NamedTuple):
    met: int
    begun: int  # Bytes of a further term.


class Need(NamedTuple):
    """A required term, what counts as that term, and how often it must be written."""

    requirement: Requirement
    find: Callable[[str], Sequence[object]]
    times: int = 1

    def lacking(self, text: str) -> int:
        return max(self.times - len(self.find(text)), 0)


class ConstrainedSearch(BeamSearch):
    def __init__(self, prompt: Prompt, decoding: Decoding, rules: Rules) -> None:
        super().__init__(prompt, decoding, rules)
        self.logit_needs = replace(self.logit_needs, whole_rows=True)
        self._ended: dict[int, int] = {}  # By terms met, the step at which its best hypothesis wanted to end.

    @cached_property
    def _needs(self) -> list[Need]:
        assert self.steering is not None
        source, (source_language, language) = (
            self.prompt.presentation.source,
            self.prompt.presentation.languages,
        )
        found = occurrences(self.decoding.require, source, source_language)
        targets = {each.source: each.targets for each in found}
        # A given beginning may have translated the source word in its own way.
        has_beginning = bool(self.decoding.prefix.strip() or self.decoding.prefix_tokens)
        needs = []
        for each in self.steering.required:
            if each.term.source:
                own = [one for one in found if one.targets == targets.get(each.term.source)]
                pattern = forms(each.term.text, language, is_inflected=any(one.is_inflected for one in own))
                needs.append(Need(each, pattern.findall, 1 if has_beginning else max(len(own), 1)))
            else:
                needs.append(Need(each, each.term.spans))
        return needs

    @cached_property
    def _full(self) -> int:
        return sum(need.times for need in self._needs)

    def advance(self, step: int, predictions: Sequence[Prediction]) -> list[Node]:
        banks, full = self._sort_into_banks(step, predictions), self._full
        nodes: list[Node] = []
        live: list[Path] = []
        for bank in sorted(banks, key=lambda each: (-each.met, each.begun)):
            candidates = self._hopeful(step, bank, banks)
            going_on = [
                each for each in candidates if not self.ends(step, predictions[each[1]].tokens[each[2]])
            ]
            # Only if all else fails may a hypothesis end without every term.
            may_end = bank.met == full or not (self.finished or live or self._any_goes_on(step, predictions))
            note = f"{bank.met} of {full} required terms" + (", and part of another" if bank.begun else "")
            chosen = self.choose(
                step, candidates if may_end else going_on, predictions, self._room(bank), note
            )
            pruned = [node for node in chosen.nodes if node.fate is Fate.PRUNED]
            nodes += [node for node in chosen.nodes if node not in pruned[1:]]
            live += chosen.survivors
            self.finished = best_of(self.finished + chosen.finished, self.width)
        self.live = live
        if live and (stop := self.reason_to_stop(step, live, self.finished, self.width)):
            self.stop, self.live = stop, []
        return nodes

    def _hopeful(self, step: int, bank: Bank, banks: dict[Bank, list[Candidate]]) -> list[Candidate]:
        """The candidates of a bank that are worth keeping: all of them, if it has every required term.

        Any other bank is dropped _GRACE steps after its best wanted to end, if it has been overtaken.
        It also loses the candidates that trail the best with as many terms by _BEHIND or more.
        """
        if bank.met == self._full:
            return banks[bank]
        is_passed = self.finished or max(banks).met > bank.met
        if is_passed and step > self._ended.get(bank.met, step) + _GRACE:
            return []
        least = min(min(each)[0] for other, each in banks.items() if other == bank or other.met > bank.met)
        return [each for each in banks[bank] if each[0] < least + _BEHIND]

    def _room(self, bank: Bank) -> int:
        """How many hypotheses a bank may keep. Banks that lack terms get fewer when there are many terms."""
        share = (
            self.width if bank.met == self._full else min(self.width, max(2, 2 * self.width // self._full))
        )
        return max(share // 2, 1) if bank.begun else share

    def _any_goes_on(self, step: int, predictions: Sequence[Prediction]) -> bool:
        return any(
            log_prob > -math.inf and not self.ends(step, token)
            for prediction in predictions
            for token, log_prob in zip(prediction.tokens, prediction.filtered, strict=True)
        )

    def _sort_into_banks(self, step: int, predictions: Sequence[Prediction]) -> dict[Bank, list[Candidate]]:
        assert self.steering is not None
        steering = self.steering
        banks: dict[Bank, list[Candidate]] = defaultdict(list)
        stranded: dict[Bank, list[Candidate]] = defaultdict(list)
        texts = [steering.written(path.history) for path in self.live]
        reached = list(map(self._bank, texts))
        for row, (text, own, prediction) in enumerate(zip(texts, reached, predictions, strict=True)):
            # Past the model's own end of the sentence, a hypothesis would ramble: towards its terms, or
            # to spread their cost over more tokens. Only the furthest may, and only to add a term.
            is_over = prediction.tokens[0] in self.rules.end
            if is_over and reached.index(own) == row and not own.begun:
                self._ended.setdefault(own.met, step)
            is_needed = not self.finished and own.met == max(reached).met < self._full
            for tokens in self._offers(text):
                prediction.include_best_of(tokens)
            for candidate in self.candidates([row], predictions):
                token = prediction.tokens[candidate[2]]
                bank = self._bank(text + steering.lexicon.data(token))
                ends_well = token in self.rules.end and own.met == self._full
                is_wanted = not is_over or ends_well or (is_needed and bank > own)
                (banks if is_wanted else stranded)[bank].append(candidate)
        return banks if banks or self.finished else stranded

    def _offers(self, text: bytes) -> Iterator[Sequence[int] | Array]:
        """Sets of tokens that advance a required term. The best token of each set becomes a candidate."""
        assert self.steering is not None
        decoded = text.decode(errors="ignore")
        for need in self._needs:
            each = need.requirement
            if need.lacking(decoded):
                for route in each.routes:
                    if begun := _begun(text, route, each):
                        yield route.tokens_at(begun)
                    if not text[-1:].isspace():
                        yield route.tokens_at(0)
            elif need.lacking(decoded + "a"):  # A further letter would undo it.
                yield self.steering.lexicon.boundaries

    def _bank(self, text: bytes) -> Bank:
        decoded = text.decode(errors="ignore")
        lacking = [need.lacking(decoded) for need in self._needs]
        missing = [need.requirement for need, count in zip(self._needs, lacking, strict=True) if count]
        # Punctuation lets a term begin, but only a space of its own is a step towards one.
        begun = (
            length
            for each in missing
            for route in each.routes
            if (length := _begun(text, route, each)) > each.term.starts_word or text.endswith(b" ")
        )
        return Bank(self._full - sum(lacking), max(begun, default=0))


def _begun(text: bytes, route: Route, requirement: Requirement) -> int:
    """How many bytes of a required term's `route` end `text`. Any word gap counts as its leading space."""
    if not requirement.term.starts_word:
        return overlap(text, route.data[:-1], False)
    length = overlap(text, route.data[1:-1], True)
    return length + 1 if length or not ends_in_letter(text) else 0
