"""Where one translation departs from another."""

from difflib import SequenceMatcher

import regex

from beamscope.engine.events import Span
from beamscope.engine.text.words import UNSPACED

WORD = regex.compile(rf"[{UNSPACED}]\p{{M}}*|[^\W{UNSPACED}]+|\S")


def differences(text: str, reference: str) -> list[Span]:
    """The spans of `text` that the reference does not have. An empty span marks where words were left out."""
    words = list(WORD.finditer(text))
    matcher = SequenceMatcher(None, [word[0] for word in words], WORD.findall(reference), autojunk=False)
    spans = []
    for tag, start, end, _, _ in matcher.get_opcodes():
        if start < end and tag != "equal":
            spans.append((words[start].start(), words[end - 1].end()))
        elif tag == "insert":
            position = words[start - 1].end() if start else 0
            spans.append((position, position))
    return spans
