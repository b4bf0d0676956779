"""Choosing the pairs on which teaching is judged, so that nothing very like them is learnt."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import regex
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from beamscope.engine.training.examples import Example

MOST_HELD_OUT = 200
NEAR = 0.9  # Sources with this similarity, by characters, count as the same sentence.
_TRIED = 5  # Candidates for each pair that is wanted.
_NOT_LETTERS = regex.compile(r"[^\p{L}\p{M}]+")


class Split(NamedTuple):
    """Indices of examples. Those in neither are too like a held-out one."""

    train: list[int]
    held_out: list[int]


def held_out_count(pairs: int) -> int:
    """A tenth, or of a few pairs up to a quarter."""
    return min(MOST_HELD_OUT, max(pairs // 10, min(30, pairs // 4)))


def split(examples: Sequence[Example]) -> Split:
    """Sentences with the fewest look-alikes are held out first, so that little is lost to training.

    Candidates are taken in the order of their hash. The choice therefore depends on no seed, and a pair that
    was held out of a smaller memory tends to stay so.
    """
    users: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))  # By language and wording.
    by_source: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)  # One pair for each target language.
    for index, (source, target, (source_language, target_language)) in enumerate(examples):
        users[source_language][wording := _wording(source)].add(index)
        users[target_language][_wording(target)].add(index)  # The opposite direction has it as a source.
        by_source[source_language, wording][target_language] = index
    wordings = {language: list(own) for language, own in users.items()}
    count, candidates, alone = held_out_count(len(examples)), list[tuple[set[int], set[int]]](), 0
    for language, wording in sorted(by_source, key=_hash)[: count * _TRIED]:
        near = process.extract(
            wording,
            wordings[language],
            scorer=Levenshtein.normalized_similarity,
            score_cutoff=NEAR - 1e-6,
            limit=None,
        )
        own = set(by_source[language, wording].values())
        alike = {index for other, _, _ in near for index in users[language][other]} - own
        candidates.append((own, alike))
        if (alone := alone + (0 if alike else len(own))) >= count:
            break
    held_out, withheld = set[int](), set[int]()
    for own, alike in sorted(candidates, key=lambda each: len(each[1])):
        if (
            len(held_out) < count
            and own.isdisjoint(withheld)
            and len(withheld | own | alike) <= len(examples) // 2
        ):
            held_out |= own
            withheld |= own | alike
    return Split([index for index in range(len(examples)) if index not in withheld], sorted(held_out))


def _wording(text: str) -> str:
    """Without case, numbers and punctuation."""
    return _NOT_LETTERS.sub(" ", text.casefold()).strip()


def _hash(key: tuple[str, str]) -> bytes:
    return hashlib.sha256(key[1].encode(errors="replace")).digest()
