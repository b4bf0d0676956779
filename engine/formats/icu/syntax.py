"""ICU MessageFormat as a tree, and its rules for quoting text."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from pyicumessageformat import Parser  # type: ignore[import-untyped]

from beamscope.engine.errors import BeamscopeError

_CHOICE = re.compile(r"\{\s*[^\s{},]+\s*,\s*(?:plural|select|selectordinal)\s*,")
_EXACT = re.compile(r"=-?\d{1,18}(?:\.\d{1,18})?")
CATEGORIES = ("zero", "one", "two", "few", "many", "other")


class IcuError(BeamscopeError):
    """A message that cannot be translated branch by branch. The text completes "The message …"."""


class Switch(NamedTuple):
    """What a choice depends on. Choices with equal switches always take the same case."""

    name: str
    kind: str  # "plural", "selectordinal" or "select".
    offset: int = 0


@dataclass(frozen=True)
class Argument:
    written: str  # Such as "{name}" or "{total, number, percent}".


@dataclass(frozen=True)
class Count:
    """A "#": the number of the enclosing plural, less its offset."""

    switch: Switch


@dataclass(frozen=True)
class Choice:
    switch: Switch
    branches: dict[str, "list[Part]"]  # By selector: "=0", "one", "female".


Part: TypeAlias = str | Argument | Count | Choice  # A str is text, without its quoting.


def has_choice(message: str) -> bool:
    """Whether a message appears to hold a plural, selectordinal or select."""
    return bool(_CHOICE.search(message))


def parse(message: str) -> list[Part]:
    try:
        return _parts(Parser({"include_indices": True}).parse(message), message, None)
    except SyntaxError as error:
        raise IcuError(f"is not valid ICU: {error}") from error


def quote(text: str, *, in_plural: bool) -> str:
    """Text as a message must write it. An apostrophe is doubled only where it could begin a quotation."""
    syntax = _syntax_characters(in_plural)

    def quoted(found: re.Match[str]) -> str:
        doubled = found[0].replace("'", "''")
        return doubled if found[0] == "'" else f"'{doubled}'"

    return re.sub(rf"[{syntax}][{syntax}']*|'(?=['{{}}#<>]|\Z)", quoted, text)


def unquote(quotation: str) -> str:
    """The text that a match of `token_pattern`'s group "quoted" stands for."""
    return quotation[0] if len(quotation) <= 2 else quotation[1:-1].replace("''", "'")


def token_pattern(*, in_plural: bool) -> str:
    """A regular expression for the quotations and placeholders of a message without choices."""
    count = "|#" if in_plural else ""
    sign = "%" if in_plural else "%#"  # Plain text, though other formats begin a placeholder with it.
    quoted = rf"[{sign}](?=\{{)|''|'[{_syntax_characters(in_plural)}](?:[^']|'')*+'"
    return rf"(?P<quoted>{quoted})|\$?\{{(?:[^{{}}']|'[^']*')*\}}{count}"


def _syntax_characters(in_plural: bool) -> str:
    return "{}#" if in_plural else "{}"


def _parts(nodes: list[Any], message: str, enclosing: Switch | None) -> list[Part]:
    parts: list[Part] = []
    for node in nodes:
        if isinstance(node, str):
            parts.append(node)
        elif "options" in node:
            switch = Switch(node["name"], node["type"], node.get("offset", 0))
            for selector in node["options"]:
                if switch.kind != "select" and not (selector in CATEGORIES or _EXACT.fullmatch(selector)):
                    raise IcuError(f"is not valid ICU: {selector!r} is no plural category")
            branches = {key: _parts(branch, message, switch) for key, branch in node["options"].items()}
            parts.append(Choice(switch, branches))
        elif enclosing and node.get("hash"):
            parts.append(Count(enclosing))
        else:
            parts.append(Argument(message[node["start"] : node["end"]]))
    return parts
