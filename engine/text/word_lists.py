"""Which characters fit a gap in a word, by the words and the alphabet of its language."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import filterfalse, groupby, product
from typing import NamedTuple, TypeAlias

import regex

from beamscope.engine import languages
from beamscope.engine.text.gaps import UNKNOWN_MARK, Gap, folded

Weights: TypeAlias = dict[str, float]
"""Fillings for a gap, each with how much speaks for it."""

_WORD = regex.compile(r"[\w\p{S}]+")
_LETTER = regex.compile(r"[\p{L}--\p{Lm}]|(?!\p{Inherited})\p{M}", regex.V1)
_OPENS_SENTENCE = regex.compile(r"(?r)(?:^|[.!?:…«“„\"(–—]|\s-)\W*")
_LIST_NAMES = {"bs": "sh", "hr": "sh", "sr-Latn": "sh", "no": "nb", "tl": "fil"}
_SURE = 0.8  # A filling is taken if it has this share of all the weight.
_REACH = 24  # Letters on each side of a gap.
_CONTEXT = 5  # The same, in a script without spaces.
_MOST_PAIRED = 10  # Letters that are also tried two at a time.
_COMMON = 1e-3  # A letter that is a word in itself is at least this frequent.
_EVERYDAY = 1e-5  # Words that are so frequent have only letters of the alphabet.
_UNLISTED = 1e-9  # The frequency of a character that is no word.
_USUAL_LETTER = 4  # Times in the names of countries, languages and months.
_LETTER_ODDS = 15.0  # How many times less likely a stem is to fit by chance, for each further letter.


class Fit(NamedTuple):
    """A listed word that covers a gap."""

    filling: str
    frequency: float
    before: int  # How many letters it takes in on each side.
    after: int


class WordIndex:
    """The words of some texts that a model cannot write whole, looked up by what it does write of them."""

    def __init__(self, texts: Iterable[str], writes: Callable[[str], bool]) -> None:
        self._fillings: dict[tuple[str, str], str] = {}
        for word in (word for text in texts for word in _WORD.findall(text) if not all(map(writes, word))):
            runs = [(known, "".join(run)) for known, run in groupby(word, writes)]
            written = [folded(run) if known else UNKNOWN_MARK for known, run in runs]
            for i, (known, run) in enumerate(runs):
                if not known:
                    self._fillings.setdefault(("".join(written[:i]), "".join(written[i + 1 :])), run)

    def longest(self, gap: Gap, shortest: int) -> str:
        """The filling of the longest word that fits: the gap's whole word, or `shortest` letters of it."""
        needed = min(shortest, len("".join(gap.word)))
        fitting = [each for each in _windows(gap, _REACH) if each in self._fillings]
        best = max(fitting, key=lambda each: len("".join(each)), default=None)
        return self._fillings[best] if best and len("".join(best)) >= needed else ""


class Speller:
    """For one model and target language. Its word list is read when the first gap needs it."""

    def __init__(self, language: str, writes: Callable[[str], bool]) -> None:
        self._language, self.writes = language, cache(writes)

    def whole(self, gap: Gap) -> Weights:
        """The fillings that make a listed word of the gap's word."""
        if not languages.writes_spaces(self._language) and not any(gap.spaced_word):
            return self._in_running_text(gap)
        left, right = map(folded, gap.word)
        if not (left or right) and not (_opens_sentence(gap) and regex.match(r"\s+\w", gap.after)):
            return {}
        fits = self._fits([(left, right)], self._suspects)
        return self._in_case(
            gap, ((f.filling, f.frequency) for f in fits if left or right or f.frequency >= _COMMON)
        )

    def partial(self, gap: Gap) -> Weights:
        """The language's letters that make a listed word of a part of it. Else all that the model lacks."""
        if gap.spaced_word[1].istitle() or not any(map(str.isalpha, "".join(gap.spaced_word))):
            return {}
        alphabet = _alphabet(self._language)
        own = [letter for letter in self._suspects if letter in alphabet]
        stems = (
            (fit.filling, fit.frequency * _LETTER_ODDS ** (fit.before + fit.after))
            for fit in self._fits(_windows(gap, _REACH), own)
            if fit.before + fit.after
        )
        return self._in_case(gap, stems) or self._in_case(gap, ((letter, 1.0) for letter in alphabet))

    def lacking(self) -> list[str]:
        """The letters of the alphabet that the model cannot write."""
        return [letter for letter in _alphabet(self._language) if not self.writes(letter)]

    @cached_property
    def _suspects(self) -> list[str]:
        """What a gap may stand for: a letter that the model lacks in some case, or two of the alphabet."""
        letters = _letters(self._language, 0.0)
        single = [c for c in letters if not (self.writes(c) and self.writes(c.capitalize()))]
        small = [letter for letter in self.lacking() if letter.islower()][:_MOST_PAIRED]
        return single + [first + second for first, second in product(small, repeat=2)]

    def _fits(self, windows: Iterable[tuple[str, str]], fillings: Sequence[str]) -> Iterator[Fit]:
        frequencies = _word_list(self._language)
        for left, right in windows:
            for filling in fillings:
                if frequency := frequencies.get(left + filling + right):
                    forms = {filling} if left else {filling, filling.capitalize()}
                    lacking = (form for form in sorted(forms) if not any(map(self.writes, form)))
                    yield from (Fit(form, frequency, len(left), len(right)) for form in lacking)

    def _in_running_text(self, gap: Gap) -> Weights:
        """Without spaces, a word fits only as well as the text around it still falls into words."""
        left, right = gap.word[0][-_CONTEXT:], gap.word[1][:_CONTEXT]
        weights: Weights = defaultdict(float)
        for filling, frequency, before, after in self._fits(_windows(gap, _CONTEXT), self._suspects):
            rest = self._likelihood(left[: max(len(left) - before, 0)]) * self._likelihood(right[after:])
            # On its own, any character would fit. That counts against the others, and for none.
            weights[filling if before + after else ""] += frequency * rest
        return weights

    def _likelihood(self, text: str) -> float:
        """Of the best way to cut a text into words."""
        best, frequencies = [1.0], _word_list(self._language)
        for end in range(1, len(text) + 1):
            cuts = (best[start] * frequencies.get(text[start:end], 0.0) for start in range(end))
            best.append(max(*cuts, best[-1] * _UNLISTED))
        return best[-1]

    def _in_case(self, gap: Gap, fillings: Iterable[tuple[str, float]]) -> Weights:
        """Each in the letter case that its place calls for, unless the model could have written that."""
        left, right = gap.spaced_word
        weights: Weights = defaultdict(float)
        for filling, weight in fillings:
            if (left + right).isupper() and len(left + right) > 1:
                cased = filling.upper()
            elif left:
                cased = filling.lower()
            else:  # A letter from outside the alphabet opens a name.
                is_foreign = filling[0] not in _alphabet(self._language)
                cased = filling.capitalize() if is_foreign or _opens_sentence(gap) else filling
            if not any(map(self.writes, cased)):
                weights[cased] += weight
        return weights


def clear_best(weights: Weights) -> str:
    """The filling that clearly outweighs the others, if one does. A small letter stands for its capital."""
    best = max(weights, key=lambda filling: (weights[filling], filling.islower()), default="")
    weight = sum(each for filling, each in weights.items() if filling.lower() == best.lower())
    return best if weight >= _SURE * sum(weights.values()) else ""


def _windows(gap: Gap, reach: int) -> Iterator[tuple[str, str]]:
    """The letters on each side of the gap, for each part of its word that covers it, as in a compound."""
    left, right = map(folded, gap.word)
    endings = [left[len(left) - length :] for length in range(min(len(left), reach) + 1)]
    return product(endings, [right[:length] for length in range(min(len(right), reach) + 1)])


def _opens_sentence(gap: Gap) -> bool:
    return _OPENS_SENTENCE.match(gap.before) is not None


def list_name(language: str) -> str | None:
    """wordfreq's name for a language, if it has a list in the same script."""
    import wordfreq  # It takes a while, and most translations have no gap.

    name = _LIST_NAMES.get(language, languages.base(language))
    is_same_script = language in _LIST_NAMES or languages.script(language) == languages.script(name)
    return name if is_same_script and name in wordfreq.available_languages() else None


@cache
def _word_list(language: str) -> Weights:
    """A language's words that have a letter outside ASCII, in lower case, with their frequencies."""
    import wordfreq

    if (name := list_name(language)) is None:
        return {}
    frequencies: Weights = {}
    for rank, words in enumerate(wordfreq.read_cBpack(wordfreq.available_languages()[name])):
        frequencies |= dict.fromkeys(filterfalse(str.isascii, words), wordfreq.cB_to_freq(-rank))
    return frequencies


@cache
def _letters(language: str, frequency: float) -> list[str]:
    """Those of the listed words that are at least so frequent."""
    words = (word for word, each in _word_list(language).items() if each >= frequency)
    return sorted(filter(_LETTER.match, set("".join(words))))


@cache
def _alphabet(language: str) -> list[str]:
    """In both cases. It is read from everyday words, and from CLDR's names in that language."""
    if not language or (locale := languages.locale(language)) is None:
        return []
    groups = locale.territories, locale.languages, locale.months["format"]["wide"]
    counts = Counter(c for names in groups for name in names.values() for c in name.lower() if c.isalpha())
    small = [letter for letter, count in counts.most_common() if count >= _USUAL_LETTER]
    small += _letters(language, _EVERYDAY)
    return list(dict.fromkeys(form for letter in small for form in (letter, letter.capitalize())))
