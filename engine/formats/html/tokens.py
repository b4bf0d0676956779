"""An HTML text cut into tokens as the HTML standard does, each with its place.

HTML parsers do not say where a token ends, which writing a page back unchanged needs.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

SPACE = " \t\n\f\r"
TEMPLATE_CODE = (
    r"\{\{\{?[^{}]*+\}\}\}?|\$\{[^{}]*+\}|\{%(?:(?!\{%).)*?%\}|\{#(?:(?!\{#).)*?#\}"
    r"|<%(?:(?!<%).)*?%>|<\?(?:php|=)(?:(?!<\?).)*?\?>"
)
"""What a server or a script fills in: {{ name }}, {% if %}, <?php ?>."""


def _up_to(ends: str) -> str:
    """A pattern for any text before one of these characters. Within a template's code they end nothing."""
    return rf"(?:[^{ends}{{<$]++|{TEMPLATE_CODE}|[^{ends}])*+"


_NAME = rf"(?=[^{SPACE}/>])=?{_up_to(SPACE + '/>=')}"
_VALUE = "|".join([*(f"{quote}{_up_to(quote)}{quote}?" for quote in "'\""), _up_to(SPACE + ">")])
_ATTRIBUTE = re.compile(rf"[{SPACE}/]*+({_NAME})(?:[{SPACE}]*+=[{SPACE}]*+({_VALUE}))?", re.DOTALL)
_MARKUP = re.compile(
    rf"(?P<template>{TEMPLATE_CODE})|<(?P<slash>/?)(?P<name>[A-Za-z][^{SPACE}/>]*+)"
    r"|<!--(?:-?>|.*?(?:--!?>|\Z))|<!\[CDATA\[(?:(?!<!\[CDATA\[).)*?\]\]>|<[!?/][^>]*+>?",
    re.DOTALL,
)
_TAG_END = re.compile(rf"[{SPACE}/]*+>")
_IN_SCRIPT = re.compile(rf"<!--(?!-*>)|-->|</?script[{SPACE}/>]", re.IGNORECASE)
RAW = ("script", "style", "xmp", "iframe", "noembed", "noframes")  # Their content is not markup.
_TEXT_ONLY = ("title", "textarea")


class Attribute(NamedTuple):
    value: str  # With its references, such as &amp;, as they are written.
    start: int  # Of its value as it is written, with any quotes.
    end: int


@dataclass(slots=True)
class Token:
    kind: Literal["text", "start", "end", "template", "other"]  # "other": a comment, a doctype, a script.
    start: int
    end: int
    name: str = ""
    attributes: dict[str, Attribute] = field(default_factory=dict)
    ends_in_slash: bool = False

    def get(self, name: str) -> str:
        """An attribute's value as a keyword: trimmed, and in lower case."""
        return self.attributes[name].value.strip().lower() if name in self.attributes else ""


def tokenize(text: str, *, is_xml: bool = False) -> Iterator[Token]:
    """The tokens cover the text. In XHTML, <script/> is an empty element."""
    position = 0
    while found := _MARKUP.search(text, position):
        if position < found.start():
            yield Token("text", position, found.start())
        if found["name"]:
            token = _tag(text, found)
        else:
            token = Token("template" if found["template"] else "other", *found.span())
        yield token
        position = token.end
        if token.kind == "start" and token.name in RAW + _TEXT_ONLY and not (is_xml and token.ends_in_slash):
            position = _raw_end(text, token)
            if token.end < position:
                yield Token("other" if token.name in RAW else "text", token.end, position)
    if position < len(text):
        yield Token("text", position, len(text))


def _tag(text: str, opening: re.Match[str]) -> Token:
    attributes: dict[str, Attribute] = {}
    position = opening.end()
    while found := _ATTRIBUTE.match(text, position):
        written, position = found[2] or "", found.end()
        value = written[1:-1] if written.startswith(("'", '"')) else written
        attribute = Attribute(value, position - len(written), position)
        attributes.setdefault(found[1].lower(), attribute)
    end = _TAG_END.match(text, position)
    if end is None:  # The file ends within the tag.
        return Token("other", opening.start(), len(text))
    kind: Literal["start", "end"] = "end" if opening["slash"] else "start"
    return Token(kind, opening.start(), end.end(), opening["name"].lower(), attributes, end[0].endswith("/>"))


def _raw_end(text: str, tag: Token) -> int:
    """Where the end tag of an element that holds no markup begins."""
    if tag.name != "script":
        end = re.compile(f"</{tag.name}[{SPACE}/>]", re.IGNORECASE).search(text, tag.end)
        return end.start() if end else len(text)
    in_comment = in_inner = False  # Within <!-- -->, a script may write a whole <script></script>.
    for found in _IN_SCRIPT.finditer(text, tag.end):
        if found[0] == "<!--":
            in_comment = True
        elif found[0] == "-->":
            in_comment = in_inner = False
        elif not found[0].startswith("</"):
            in_inner = in_comment
        elif in_inner:
            in_inner = False
        else:
            return found.start()
    return len(text)
