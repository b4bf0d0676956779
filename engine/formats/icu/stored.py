"""A project's translation of an ICU message that was one unit, with its syntax as tags."""

import regex

from beamscope.engine.formats.document import UNKNOWN_SPACE
from beamscope.engine.text.tagged import TAG

ELISION = regex.compile(rf"(?<=\p{{L}})'(?={TAG.pattern})")  # In l'{name}, ICU would begin to quote.
_GAP = regex.compile(f"{UNKNOWN_SPACE}+")


def stored_translation(whole: str, source: str, target: str, *, has_quoting: bool = True) -> str:
    """`target` as a translation of the tagged message `whole`. Empty if `source` was another text."""
    if whole.split() != source.split() or not set(TAG.findall(target)) <= set(TAG.findall(whole)):
        return ""
    gaps = (whole[slice(*gap.span())] for gap in _GAP.finditer(source))
    target = _GAP.sub(lambda _: next(gaps, " "), target)
    return ELISION.sub("''", target) if has_quoting else target
