"""A translation memory: earlier translations, read from and written as TMX, and looked up."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from heapq import nlargest
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import regex
from lxml import etree
from rapidfuzz import process
from rapidfuzz.distance import LCSseq, Levenshtein

from beamscope.engine.document.bilingual import XML_LANG, Sides, language_of, left_out, read_xml
from beamscope.engine.document.similar import SimilarPairs
from beamscope.engine.document.tags.masking import Masked, mask
from beamscope.engine.document.tmx import read_segments, write_segment
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import SimilarPair
from beamscope.engine.formats.safe_xml import local_name
from beamscope.engine.storage.atomic import replacing
from beamscope.engine.storage.cancelling import cancellable
from beamscope.engine.text.counting import counted
from beamscope.engine.text.tagged import TAG, Code, Side, Tag, canonical, plain, tag_fault, tags_in

LOWEST_SCORE = 60
_COMPARED_IN_FULL = 2_000  # Sources.
_PHRASE = regex.compile(r"\p{L}[,;:]? \p{Ll}{2,}(?:[\s,;:!?]|\.?$)|[\p{Han}\p{Hiragana}\p{Thai}]{6}")


class Pair(NamedTuple):
    """A source segment and its translation, both with tags."""

    source: str
    target: str


class Match(NamedTuple):
    score: int  # The percentage of characters that need no edit. Only an exact match has 100.
    source: str  # As the memory has it.
    target: str  # With the numbers of the segment's own tags, and without any that it lacks.


def is_copy(pair: Pair) -> bool:
    """Whether a phrase stands untranslated. Names and single words are often rightly the same."""
    return pair.source == pair.target and bool(_PHRASE.search(plain(pair.source)))


def read_memory(
    path: Path, source: str, target: str, encoding: str | None = None
) -> tuple[list[Pair], list[str]]:
    """The pairs, oldest first, and notes on what was left out or assumed."""
    root, sides = read_xml(path, encoding), Sides(path.name, source, target)
    if local_name(root) != "tmx":
        raise BeamscopeError(f"{path.name} is not a TMX memory: it starts with <{local_name(root)}>.")
    dated, lacking = [], 0
    for unit in cancellable(root.iter("{*}tu")):
        variants = [(language_of(each), each) for each in unit.iterchildren("{*}tuv")]
        chosen = sides.choose(code for code, _ in variants)
        sources, targets = (
            [(each, text) for code, each in variants if code == side for text in each.iterchildren("{*}seg")]
            for side in chosen
        )
        found = [
            (_date(variant, unit), Pair(*texts))
            for _, original in sources[:1]
            for variant, translation in targets
            if all(map(str.strip, texts := read_segments(original, translation)))
        ]
        dated += found
        lacking += not found
    if not dated:
        raise sides.refusal("segments")
    notes = sides.notes() + left_out(path.name, lacking, "unit", "units", "without both languages")
    if copies := sum(is_copy(pair) for _, pair in dated):
        notes.append(
            f"Not filled in from {path.name}: {counted(copies, 'translation')} that only copy the source."
        )
    return [pair for _, pair in sorted(dated, key=lambda each: each[0])], notes


def write_memory(
    path: Path, pairs: Iterable[tuple[Pair, Mapping[str, str]]], source: str, target: str
) -> None:
    """Write the pairs as TMX 1.4. Each comes with the original markup of its tags."""
    root = etree.Element("tmx", version="1.4")
    header = {
        "creationtool": "Beamscope", "creationtoolversion": version("beamscope"), "segtype": "sentence",
        "o-tmf": "Beamscope", "adminlang": "en", "srclang": source, "datatype": "unknown",
    }  # fmt: skip
    etree.SubElement(root, "header", header).tail = "\n"
    body = etree.SubElement(root, "body")
    root.text = body.text = body.tail = "\n"
    for pair, markup in cancellable(pairs):
        unit = etree.SubElement(body, "tu")
        unit.tail = "\n"
        for language, text in zip((source, target), pair, strict=True):
            try:
                variant = etree.SubElement(unit, "tuv", {XML_LANG: language})
                write_segment(etree.SubElement(variant, "seg"), text, markup)
            except ValueError as error:
                raise BeamscopeError(
                    f"TMX cannot hold the control character in {plain(text)[:60]!r}. Remove it."
                ) from error
    with replacing(path) as file:
        etree.ElementTree(root).write(file, encoding="UTF-8", xml_declaration=True)


class Memory:
    """Pairs indexed for exact and fuzzy look-up. Of two with the same source, the later counts as newer."""

    def __init__(self, pairs: Iterable[Pair]) -> None:
        self._pairs: dict[str, list[Pair]] = {}
        for pair in pairs:
            self._pairs.setdefault(_words(pair.source), []).append(pair)
        self._texts = sorted(self._pairs, key=len)

    def __len__(self) -> int:
        return len(self._texts)

    @cached_property
    def similar(self) -> SimilarPairs:
        """The index of the pairs that may guide a model."""
        return SimilarPairs(pair for pairs in self._pairs.values() for pair in pairs if not is_copy(pair))

    @cached_property
    def accented_words(self) -> tuple[str, ...]:
        """The translations' words that have a Latin letter outside ASCII, each once."""
        targets = (pair.target for pairs in self._pairs.values() for pair in pairs)
        words = (
            word for text in targets if not text.isascii() for word in regex.findall(r"\p{Latin}+", text)
        )
        return tuple(dict.fromkeys(word for word in words if not word.isascii()))

    def exact(self, tagged: str, codes: Mapping[int, Code] | None = None) -> str | None:
        """The newest exact match's translation, or None. With `codes`, it must obey their tag order."""
        for pair in reversed(self._pairs.get(_words(tagged), ())):
            if _is_exact(pair, tagged) and not tag_fault(
                tagged, target := fitted(pair, tagged), dict(codes or {})
            ):
                return target
        return None

    def fuzzy(self, tagged: str, count: int, lowest: int = LOWEST_SCORE) -> list[Match]:
        """The best first, by the Levenshtein distance between the plain sources."""
        words = _words(tagged)
        start = bisect_left(self._texts, len(words) * lowest / 100, key=len)
        texts = self._texts[start : bisect_right(self._texts, len(words) * 100 / lowest, key=len)]
        if not (words and texts):
            return []
        # The common subsequence bounds the score from above, and is quicker. And cdist frees the GIL.
        bounds = process.cdist(
            [words], texts, scorer=LCSseq.normalized_similarity, score_cutoff=lowest / 100 - 1e-4
        )[0]
        best: list[tuple[int, str]] = []
        hopeful = bounds.nonzero()[0]
        for index in hopeful[(-bounds[hopeful]).argsort(kind="stable")]:
            if len(best) >= count > 0 and bounds[index] * 100 + 0.01 < best[-1][0] + 1:
                break
            if (score := _score(words, texts[index])) >= lowest:
                best = nlargest(count, [*best, (score, texts[index])], key=lambda each: each[0])
        return list(islice((match for each in best for match in self._matches(*each, tagged)), count))

    def closest(self, tagged: str, lowest: int) -> Match | None:
        """The best match, quickly enough for every segment of a job.

        In a large memory, only the sources that share the rarest words with the segment are compared.
        """
        is_small = len(self) <= _COMPARED_IN_FULL
        memory = self if is_small else Memory(Pair(*pair) for pair in self.similar.candidates(tagged)[::-1])
        return next(iter(memory.fuzzy(tagged, 1, lowest)), None)

    def _matches(self, score: int, words: str, tagged: str) -> Iterator[Match]:
        found: dict[str, Match] = {}
        newest_first = dict.fromkeys(reversed(self._pairs[words]))
        for pair in sorted(newest_first, key=lambda pair: not _is_exact(pair, tagged)):
            target = fitted(pair, tagged)
            own = 100 if _is_exact(pair, tagged) else min(score, 99)
            if target not in found:
                yield found.setdefault(target, Match(own, pair.source, target))


def shown_pairs(pairs: Iterable[SimilarPair], source: Masked) -> tuple[SimilarPair, ...]:
    """Tagged pairs as a model is shown them. Their placeholders get the segment's stand-ins, in order."""
    shown = []
    for pair in pairs:
        sides = (fitted(Pair(pair.source, side), source.tagged) for side in (pair.source, pair.target))
        first, second = (mask(side, source.codes, source.names).text for side in sides)
        shown.append(SimilarPair(first, second, pair.similarity))
    return tuple(pair for pair in shown if pair.source and pair.target)


def _date(*elements: etree._Element) -> str:
    """The latest creation or change date of these elements. TMX dates sort as text."""
    return max(each.get(name, "") for each in elements for name in ("changedate", "creationdate"))


def _words(tagged: str) -> str:
    return unicodedata.normalize("NFC", tagged if tagged.isascii() else plain(tagged)).strip()


def _score(first: str, second: str) -> int:
    longest = max(len(first), len(second))
    return 100 * (longest - Levenshtein.distance(first, second)) // longest


def _is_exact(pair: Pair, tagged: str) -> bool:
    own, other = (unicodedata.normalize("NFC", canonical(text)).strip() for text in (pair.source, tagged))
    return own == other and not is_copy(pair) and not tag_fault(pair.source, pair.target, {})


def fitted(pair: Pair, tagged: str) -> str:
    """The pair's translation, with its tags renumbered to match those of the segment `tagged`."""
    own = _by_kind(tagged)
    numbers = {
        Tag(old, side): str(Tag(new, side))
        for sides, olds in _by_kind(pair.source).items()
        for old, new in zip(olds, own[sides], strict=False)
        for side in sides
    }
    return TAG.sub(lambda found: numbers.pop(Tag.of(found[0]), ""), pair.target).strip()


def _by_kind(tagged: str) -> dict[tuple[Side, ...], list[int]]:
    sides: dict[int, tuple[Side, ...]] = defaultdict(tuple)
    for tag in tags_in(tagged):
        sides[tag.number] += (tag.side,)
    kinds = defaultdict(list)
    for number, kind in sides.items():
        kinds[kind].append(number)
    return kinds
