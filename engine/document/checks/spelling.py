"""The words of a translation that neither a dictionary nor its source accounts for."""

import unicodedata
from collections.abc import Container, Iterable, Iterator

import regex

from beamscope.engine.text.gaps import UNKNOWN_MARK
from beamscope.engine.text.words import SPACED_LETTER

_LETTERS = rf"(?:{SPACED_LETTER}|{UNKNOWN_MARK})+"
_WORD = regex.compile(rf"({_LETTERS}(?:['’·‐‑-]{_LETTERS})*)([.-]?)")
_JOINT = regex.compile(r"(?<=['’])|[‐‑-]")  # The apostrophe of "l'" stays with it.
_UNCHECKED = regex.compile(rf"[\d_{UNKNOWN_MARK}]|^.['’]?$|^\p{{Lu}}{{2,5}}$")  # Codes, letters, acronyms.
_LONGEST_ENDING = 3
_SHORTEST_PART = 4  # With shorter ones, many typos would pass for compounds.
_LINKED_BY_S = ("ungs", "heits", "keits", "schafts", "ions", "täts")


def words_in(texts: Iterable[str]) -> set[str]:
    """Whole and in their parts, in small letters."""
    words = [word for text in texts for word, _ in _WORD.findall(_folded(text))]
    return {*words, *(part.rstrip("'") for word in words for part in _JOINT.split(word))}


def unknown_words(target: str, dictionary: Container[str], accepted: Container[str]) -> Iterator[str]:
    """`accepted` has words from `words_in`: those of the source, of its terms, and the user's own."""
    for word, mark in _WORD.findall(target):
        if not _is_known(word, mark, dictionary, accepted):
            parts = [part for part in _JOINT.split(word) if part]
            for part in parts:
                is_last = part is parts[-1]
                if not _is_known(part, mark if is_last else "-", dictionary, accepted):
                    yield word if part.endswith(("'", "’")) else part


def is_accepted(word: str, accepted: Container[str]) -> bool:
    """A name may take an ending, as in "Obamas"."""
    folded = _folded(word).rstrip("'")
    longest = min(_LONGEST_ENDING, len(folded) - 4) if word[0].isupper() else 0
    return folded in accepted or any(folded[:-ending] in accepted for ending in range(1, longest + 1))


def is_german_compound(word: str, dictionary: Container[str], most_parts: int = 3) -> bool:
    """Whether it is made of known words. German makes more compounds than a dictionary can foresee."""

    def is_word(part: str) -> bool:
        return part.capitalize() in dictionary  # Which a word in small letters is too, at a sentence's start.

    for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
        first, rest = word[:cut], word[cut:]
        begins = is_word(first) or (first.endswith(_LINKED_BY_S) and is_word(first[:-1]))
        if begins and rest.islower():
            is_last = rest in dictionary or (word[0].isupper() and is_word(rest))
            if is_last or (most_parts > 2 and is_german_compound(rest.capitalize(), dictionary, 2)):
                return True
    return False


def _is_known(word: str, mark: str, dictionary: Container[str], accepted: Container[str]) -> bool:
    """`mark` follows it: the stop of an abbreviation, or the hyphen of "Ein- und Ausgang"."""
    spelt = unicodedata.normalize("NFC", word).replace("’", "'")
    return (
        spelt in dictionary
        or bool(_UNCHECKED.search(word))
        or is_accepted(word, accepted)
        or (bool(mark) and spelt + mark in dictionary)
    )


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("’", "'").lower()
