"""A Qt program's string: %1 and %n, rich text, and the & of an accelerator."""

from dataclasses import replace

import regex

from beamscope.engine.formats.po.message import Message
from beamscope.engine.formats.po.plurals import form_of
from beamscope.engine.formats.resource_message import WORD_JOINER, ResourceMessage
from beamscope.engine.formats.written_codes import Marked

_FLAGS = ("qt-format",)
_PAGE = regex.compile(
    r"(?is)(\s*+<(?:!DOCTYPE|html)\b.*?<body\b[^>]*>)(.*)(</body>.*)"
)  # As Designer writes.
_OPTIONAL_PLURAL = regex.compile(r"(?<=\p{Ll})\((e?s)\)")
_SHORTCUT = regex.compile(r"(?:(?:Ctrl|Alt|Shift|Meta)\+)+(?:\w+|\S)|F\d\d?")


class QtMessage(ResourceMessage):
    SYNTAX = regex.compile(r"<(?=[/A-Za-z])")

    def __init__(self, text: str) -> None:
        page = _PAGE.fullmatch(text)
        head, body, foot = page.groups() if page else ("", text, "")
        super().__init__(body, _FLAGS)
        self.text = text
        self._is_html |= bool(page)
        self._doubles_ampersands = "&&" in body and not self._is_html
        source = self.marked.source.replace("&& ", "& ") if self._doubles_ampersands else self.marked.source
        self.marked = replace(
            self.marked, before=head + self.marked.before, source=source, after=self.marked.after + foot
        )

    def _quoted(self, tagged: str) -> str:
        if self._doubles_ampersands:
            tagged = regex.sub(r"(?<!&)&(?![&\w])", "&&", tagged)
        if any(
            written.startswith("%") for written in self.marked.written.values()
        ):  # Else none is filled in.
            tagged = regex.sub(r"%(?=L?[\dn])", f"%{WORD_JOINER}", tagged)
        return super()._quoted(tagged)

    def _without_key(self, marked: Marked) -> Marked:
        """Qt's only marker is &."""
        hidden = {ord("_"): "\0", ord("~"): "\1"}
        found = super()._without_key(replace(marked, source=marked.source.translate(hidden)))
        return replace(found, source=found.source.translate({0: "_", 1: "~"}))


def numerus_forms(source: str, numbers_by_form: list[list[int]]) -> list[Message]:
    """One source serves all forms. "%n file(s)" is read as "%n file" or "%n files", as each needs."""
    singular, plural = (QtMessage(_OPTIONAL_PLURAL.sub(ending, source)) for ending in ("", r"\1"))
    return [form_of(numbers, singular, plural, _FLAGS) for numbers in numbers_by_form]


def is_shortcut(text: str) -> bool:
    """Whether it names keys, as "Ctrl+S" does. Qt reads such names in English in any language."""
    return all(_SHORTCUT.fullmatch(keys) for keys in text.split(", "))
