"""A program's string in a file whose syntax has no escape for its own placeholders."""

from typing import ClassVar

import regex

from beamscope.engine.formats.po.message import Message

WORD_JOINER = "\u2060"


class ResourceMessage(Message):
    """Text that the program would read as a placeholder or as markup gets an invisible word joiner."""

    SYNTAX: ClassVar[regex.Pattern[str]]  # Matches the first character of such text.

    def _quoted(self, tagged: str) -> str:
        def defused(found: regex.Match[str]) -> str:
            is_sources_own = tagged[found.start() : found.end() + 1] in self.marked.source  # As in "<file>".
            return found[0] if is_sources_own else found[0] + WORD_JOINER

        return self.SYNTAX.sub(defused, tagged)
