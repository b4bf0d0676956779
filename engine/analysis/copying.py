"""Source text that stands in the translation untranslated."""

from collections.abc import Iterator
from difflib import SequenceMatcher

import regex

from beamscope.engine import languages
from beamscope.engine.analysis.evidence import Evidence
from beamscope.engine.analysis.flags import quoted
from beamscope.engine.events import Flag

_CHUNK = regex.compile(r"\w(?:\S*\w)?")
_COMMON = regex.compile(r"[\p{Ll}\p{Lo}\p{M}'’，、。ー-]+")  # No name, number, address or code.
_WIDE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]")
_FEWEST = 3  # Common words in a copied run. Fewer are a loan phrase, unless they are the whole text.


def copy_flags(evidence: Evidence) -> Iterator[Flag]:
    started = evidence.started
    if languages.base(started.source_language) == languages.base(started.target_language):
        return
    source, target = (list(_CHUNK.finditer(text)) for text in (started.source, evidence.text))
    matcher = SequenceMatcher(
        None, [each[0] for each in source], [each[0] for each in target], autojunk=False
    )
    theirs, ours = [], []
    for i, j, size in matcher.get_matching_blocks():
        words = [each[0] for each in source[i : i + size] if _COMMON.fullmatch(each[0])]
        common = sum(max(len(_WIDE.findall(word)) // 3, 1) for word in words)
        if common >= _FEWEST or (common and 1 < size == len(source) == len(target)):
            theirs.append((source[i].start(), source[i + size - 1].end()))
            ours.append((target[j].start(), target[j + size - 1].end()))
    if ours:
        message = f"{quoted(evidence.text, ours)} is copied from the source, not translated."
        yield Flag("copy", message, tuple(theirs), tuple(ours))
