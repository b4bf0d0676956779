"""Source text that stands in the translation untranslated."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import regex

from beamscope.engine import languages
from beamscope.engine.events import Flag
from beamscope.engine.quality.flags import quoted
from beamscope.engine.quality.literal_flags import BLANK
from beamscope.engine.text.known_words import word_list

_CHUNK = regex.compile(rf"\w(?:[^\s{BLANK}]*\w)?")
_COMMON = regex.compile(r"[\p{Ll}\p{Lo}\p{M}'’，、。ー-]+")  # No name, number, address or code.
_WIDE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]")
_LABEL_END = regex.compile(r"\s?[:：]")
_FEWEST = 3  # Common words in a copied run. Fewer are a loan phrase, unless they are the whole text.
_NEIGHBOURS = ("en", "de", "fr", "es")  # A word that two more of these have is a name, or international.


def copy_flags(source: str, translation: str, source_language: str, target_language: str) -> Iterator[Flag]:
    pair = languages.base(source_language), languages.base(target_language)
    if pair[0] == pair[1]:
        return
    left, right = (list(_CHUNK.finditer(text)) for text in (source, translation))
    matcher = SequenceMatcher(None, [each[0] for each in left], [each[0] for each in right], autojunk=False)
    theirs, ours = [], []
    for i, j, size in matcher.get_matching_blocks()[:-1]:
        run = left[i : i + size]
        is_whole = size == len(left) == len(right)
        is_label = i == j == 0 and any(_LABEL_END.match(source, each.end()) for each in run)
        if _is_untranslated([each[0] for each in run], pair, is_whole=is_whole, is_label=is_label):
            theirs.append((run[0].start(), run[-1].end()))
            ours.append((right[j].start(), right[j + size - 1].end()))
    if ours:
        spans = [(a + w.start(), a + w.end()) for a, b in ours for w in _parts(translation[a:b])]
        message = f"{quoted(translation, spans)} is copied from the source, not translated."
        yield Flag("copy", message, tuple(theirs), tuple(ours))


def _parts(copied: str) -> Iterator[regex.Match[str]]:
    """The stretches between what is carried over."""
    return regex.finditer(rf"\w(?:[^{BLANK}]*\w)?", copied)


def _is_untranslated(words: Sequence[str], pair: tuple[str, str], *, is_whole: bool, is_label: bool) -> bool:
    """Small letters show that words are no names. Where there are too few, the word lists decide."""
    common = sum(max(len(_WIDE.findall(word)) // 3, 1) for word in words if _COMMON.fullmatch(word))
    if common >= _FEWEST:
        return True
    if is_whole and common and len(words) > 1 and not word_list(pair[0]):
        return True
    if is_whole or is_label:
        return any(_is_foreign(word, *pair) for word in words) and not _is_name(words, pair[0])
    capitals = [word for word in words if word.isupper()]
    return len(capitals) >= _FEWEST and sum(_is_foreign(word, *pair) for word in capitals) >= _FEWEST - 1


def _is_name(words: Sequence[str], language: str) -> bool:
    """Whether all have capitals, and one is unknown, or is known in a second language and is no verb.

    The lists are in small letters and have names too, the German and the English one most of all.
    """
    known, abroad = word_list(language), word_list("en" if language == "de" else "de")
    return all(word[0].isupper() for word in words) and any(
        word not in known
        or (len(word) > 3 and word in abroad and f"{word.removesuffix('e')}ing" not in known)
        for word in map(str.lower, words)
    )


def _is_foreign(word: str, source: str, target: str) -> bool:
    """Whether it is a word of the source's language and not of the target's."""
    word = word.lower()
    if len(word) < 3 or word not in word_list(source):
        return False
    if known := word_list(target):
        return word not in known
    return sum(word in word_list(other) for other in _NEIGHBOURS if other != source) < 2
