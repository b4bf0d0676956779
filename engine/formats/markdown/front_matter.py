"""The settings that a site's generator reads at the top of a Markdown file."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import regex
import yaml

from beamscope.engine.events import Span

_BLOCK = regex.compile(
    r"(?s)---[ \t]*\n(?!\s*\n)(?P<yaml>.*?)^(?:---|\.\.\.)[ \t]*$|\+\+\+[ \t]*\n.*?^\+\+\+[ \t]*$",
    regex.MULTILINE,
)
_PROSE_KEYS = ("title", "description")
_PLAIN = regex.compile(r"\p{L}[\p{L}\p{M}\p{N} .'’!()/-]*")


class MatterField(NamedTuple):
    key: str
    value: str
    span: Span  # Of the value as it is written.
    is_quoted: bool

    def written(self, translation: str) -> str:
        """In quotation marks, unless it had none and YAML reads it as text without."""
        text = " ".join(translation.split())
        if not self.is_quoted and _PLAIN.fullmatch(text) and yaml.safe_load(text) == text:
            return text
        quoted = json.dumps(text, ensure_ascii=False)
        return regex.sub(r"[\x7f-\x9f\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):04x}", quoted)


def front_matter_end(text: str) -> int:
    """Where a YAML or TOML block at the start of a text ends. 0 if there is none."""
    return found.end() if (found := _BLOCK.match(text)) else 0


def prose_fields(text: str) -> Iterator[MatterField]:
    """The title and the description, where they are YAML text that nothing else refers to."""
    found = _BLOCK.match(text)
    if not found or not found["yaml"]:
        return
    try:
        root = yaml.compose(found["yaml"], yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        return
    for key, value in root.value if isinstance(root, yaml.MappingNode) else ():
        if key.value in _PROSE_KEYS and value.tag == "tag:yaml.org,2002:str":
            start = found.start("yaml") + value.start_mark.index
            written = text[start : found.start("yaml") + value.end_mark.index].rstrip()
            if not written.startswith(("&", "!")) and "{{" not in written:
                yield MatterField(
                    key.value, " ".join(value.value.split()), (start, start + len(written)), bool(value.style)
                )
