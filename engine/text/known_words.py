"""The words of the dozen languages that pyspellchecker has lists for."""

from collections.abc import Collection
from functools import cache


@cache
def word_list(language: str) -> Collection[str]:
    """A language's words, in small letters. Empty if there is no list for it."""
    from spellchecker import SpellChecker  # Kept out of the first paint.

    if language not in SpellChecker.languages():
        return ()
    return SpellChecker(language=language).word_frequency.dictionary
