"""From similar pairs to the `Guide` of a search, and the check that the result follows its own source."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import regex
from torch import Tensor

from beamscope.engine import languages
from beamscope.engine.events import Array, Calibration, SimilarPair, SourceToken
from beamscope.engine.models.forcing import read_all
from beamscope.engine.models.protocol import Network, Prompt
from beamscope.engine.quality.names import CAPITAL_NOUNS
from beamscope.engine.quality.negation import count_negations
from beamscope.engine.search.guidance import Entries, Guide
from beamscope.engine.search.tensors import chosen_heads
from beamscope.engine.text.spans import overlaps
from beamscope.engine.text.words import WORD, folded_words
from beamscope.engine.trace import Trace

Prepare = Callable[[SimilarPair], tuple[Prompt, list[SourceToken]] | None]
"""A pair as the model's input and output. None if it is too long for the model."""

_LINKED = 0.5  # An entry with this share of its attention to words on some of them translates those.
_CLOSE = 0.5  # Of similarity.
_KEPT_BYTES = 2**25
_SHORTEST = 4  # Letters. A shorter word is seldom more than grammar, which the new source may share anyway.
_STEM = 5  # Words that begin with the same letters count as forms of one.
_MEANING = ("number", "negation", "name", "omission", "addition")
_CODE = regex.compile(r"\d|_|.\p{Lu}")  # As in 42, pg_dump or WAL.


@dataclass(frozen=True, eq=False)
class _Read:
    """A pair, as the model wrote it."""

    answer: list[SourceToken]
    states: Array  # [answer, width]
    attention: dict[str, Array]  # By source word, its share [answer] of the attention that words get.


def usable(pairs: Sequence[SimilarPair], text: str, language: str) -> tuple[SimilarPair, ...]:
    """Without close pairs that have more or fewer negations than the new source.

    Those would dictate their whole sentence. A distant pair only lends words, which `departures` checks.
    """
    pairs = [pair for pair in pairs if pair.source]  # Those of a saved trace have no text.
    own = count_negations(text, language) if pairs else 0
    return tuple(p for p in pairs if p.similarity < _CLOSE or count_negations(p.source, language) == own)


class PairReader:
    """Has a model read similar pairs. It keeps the latest, since a document's segments share many."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._kept: dict[tuple[str, str], _Read] = {}  # The longest unused first.

    def guides(
        self, prompts: Sequence[Prompt], prepare: Prepare, calibration: Calibration | None
    ) -> list[Guide | None]:
        """One for each prompt that has similar pairs."""
        distinct = {(pair.source, pair.target): pair for prompt in prompts for pair in prompt.similar}
        read = {key: self._kept.pop(key) for key in distinct if key in self._kept}
        ready = [(p, *both) for key, p in distinct.items() if key not in read and (both := prepare(p))]
        answers = [[token.piece.id for token in answer] for _, _, answer in ready]
        heads = calibration.late if calibration and calibration.is_usable else ()
        for index, output in read_all(self._network, [prompt for _, prompt, _ in ready], answers):
            pair, prompt, answer = ready[index]
            assert output.states is not None
            states, attention = output.states.float().cpu().numpy().copy(), chosen_heads(output, heads)
            read[pair.source, pair.target] = _Read(answer, states, _by_word(prompt, attention))
        self._kept |= read
        size = sum(each.states.nbytes for each in self._kept.values())
        while size > _KEPT_BYTES:
            size -= self._kept.pop(next(iter(self._kept))).states.nbytes
        return [_guide(prompt, read) for prompt in prompts]


def is_swayed(trace: Trace) -> bool:
    """Whether similar pairs gave the best hypothesis any word."""
    return trace.review is not None and any(word.pair for word in trace.review.words)


def departures(trace: Trace, pairs: Sequence[SimilarPair]) -> int:
    """How often a translation seems not to follow its source: in a number, a name, a negation or a phrase."""
    source, written = folded_words(trace.source), trace.best.text.casefold()
    language = trace.started.source_language
    # The first word has a capital whether it is a name or not, and so is rightly lost as a rule.
    own = _names(trace.source, language) - {word for word in source[:1] if word.isalpha()}
    theirs = [_names(pair.source, language) for pair in pairs]
    lost = [word for word in own - set.intersection(*theirs) if word not in written]
    borrowed = [word for word in (set.union(*theirs) - set(source)) & set(folded_words(written)) if word[2:]]
    return len(lost) + len(borrowed) + sum(flag.kind in _MEANING for flag in trace.flags)


def _guide(prompt: Prompt, read: dict[tuple[str, str], _Read]) -> Guide | None:
    parts = [
        Entries(
            keys=own.states,
            values=np.array([token.piece.id for token in own.answer]),
            pairs=np.full(len(own.answer), place),
            similarity=np.full(len(own.answer), pair.similarity, np.float32),
            is_barred=_barred(pair, own, prompt),
        )
        for place, pair in enumerate(prompt.similar)
        if (own := read.get((pair.source, pair.target)))
    ]
    return Guide(Entries(*map(np.concatenate, zip(*parts, strict=True)))) if parts else None


def _barred(pair: SimilarPair, read: _Read, prompt: Prompt) -> Array:
    """Which of a pair's tokens copy, or are linked to, a word that the prompt's source lacks."""
    words = set(folded_words(prompt.presentation.source))
    names = _names(pair.source, prompt.presentation.languages[0]) - words
    stems = {word[:_STEM].removesuffix("s") for word in words}
    lacking = names | {
        word
        for word in set(folded_words(pair.source))
        if (len(word) >= _SHORTEST or not word.isascii()) and word[:_STEM].removesuffix("s") not in stems
    }
    copies = [
        found.span()
        for found in WORD.finditer(pair.target)
        if (word := found[0].casefold()) in names or (word not in words and regex.search(r"\d", word))
    ]
    is_copy = np.array([bool(token.span and overlaps(token.span, copies)) for token in read.answer])
    return np.asarray(is_copy | (sum(read.attention.get(word, 0.0) for word in lacking) > _LINKED))


def _by_word(prompt: Prompt, attention: Tensor | None) -> dict[str, Array]:
    """From the attention [answer, heads, source tokens] of the heads that link a token one step late."""
    if attention is None:
        return {}
    text, weights = prompt.presentation.source, attention.float().mean(1).cpu().numpy()
    weights = np.concatenate([weights[1:], np.zeros_like(weights[:1])])
    at = {place: found[0].casefold() for found in WORD.finditer(text) for place in range(*found.span())}
    sums: dict[str, Array] = {}
    for column, token in enumerate(prompt.tokens):
        if word := next((at[place] for place in range(*token.span or (0, 0)) if place in at), None):
            sums[word] = sums.get(word, 0) + weights[:, column]
    total = sum(sums.values()) + 0.1  # Where the heads rest on no word, no word gets a large share.
    return {word: each / total for word, each in sums.items()}


def _names(text: str, language: str) -> set[str]:
    """Its numbers, codes and capitalised words, case-folded. The first word may well be a name too."""
    has_capital_nouns = languages.base(language) in CAPITAL_NOUNS
    return {
        word.casefold()
        for word in WORD.findall(text)
        if _CODE.search(word) or (word[0].isupper() and not has_capital_nouns)
    }
