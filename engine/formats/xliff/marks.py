"""The mixed content of an XLIFF source or target, as a flat list of texts and marks, and back."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import TypeAlias

import regex
from lxml import etree

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats import written_codes
from beamscope.engine.formats.icu import syntax as icu_syntax
from beamscope.engine.formats.po import syntax as po_syntax
from beamscope.engine.text.tagged import Code, Side, require_plain

Element: TypeAlias = etree._Element
Token: TypeAlias = "str | InlineCode"

SPACE = "{http://www.w3.org/XML/1998/namespace}space"
LANG = "{http://www.w3.org/XML/1998/namespace}lang"
ITS_TRANSLATE = "{http://www.w3.org/2005/11/its}translate"
PHRASE = "{http://www.memsource.com/mxlf/2.0}"
PHRASE_TAG = r"\{(?:\d+|[biu_^]{1,4})>|<(?:\d+|[biu_^]{1,4})\}|\{(?:\d+|j)\}"
"""Phrase's tags, in the text: {1>a pair<1}, {b>bold<b}, a lone {2}, and {j} between joined segments."""

_CODES = {"x", "bx", "ex", "bpt", "ept", "ph", "it", "sc", "ec", "sm", "em", "cp"}
_START_OF = {"ex": "bx", "ept": "bpt", "ec": "sc", "em": "sm"}
_ANGULAR = re.compile(r"(START|CLOSE)_(.+?)(?:_\d+)?")  # It writes an HTML element as two <x/>.
_MAY_HOLD_CODES = re.compile("[%$@!#<&{}]")
_ICU = re.compile(po_syntax.ICU)
_NOT_XML = re.compile("([\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff\ud800-\udfff])")


@dataclass(eq=False, slots=True)
class InlineCode:
    """A code, one end of an element that holds text, or a code that is written in the text, such as %s."""

    element: Element
    name: str
    identity: tuple[object, ...]  # The same in a source and in its target.
    side: Side = Side.ALONE  # Of the XML element. A <bpt> is ALONE, and has a role.
    role: Side = Side.ALONE
    link: tuple[str, str] = ("", "")  # Shared by a start and its end.
    partner: "InlineCode | None" = None  # If it is in the same list, and the pair crosses no other.
    written: written_codes.WrittenCode | None = None

    @property
    def translate(self) -> bool | None:
        if self.element.get("mtype") == "protected":
            return False
        return says_translate(self.element)


def local(element: Element) -> str:
    """Empty for a comment or a processing instruction."""
    tag = element.tag
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def says_translate(element: Element) -> bool | None:
    said = element.get("translate") or element.get(ITS_TRANSLATE)
    return (
        {"yes": True, "true": True, "no": False, "false": False}.get(said.strip().lower()) if said else None
    )


def text_of(element: Element) -> str:
    return "".join(map(str, element.itertext())) if len(element) else element.text or ""


def tokens_of(element: Element, *, is_phrase: bool = False) -> list[Token]:
    text = text_of(element)
    has_written = _MAY_HOLD_CODES.search(text)
    if not (len(element) or has_written):
        return [require_plain(text)] if text else []
    tokens = list(_flat(element, Counter()))
    if has_written:
        first = f"(?P<phrase>{PHRASE_TAG})" if is_phrase else "(?!)"
        scanner = po_syntax.scanner((), "", is_icu=bool(_ICU.search(text)), first=first)
        tokens = list(_with_written(tokens, scanner))
    _pair([token for token in tokens if isinstance(token, InlineCode)])
    return tokens


def scanned(tokens: list[Token], scanner: regex.Pattern[str]) -> list[Token]:
    """Some of an element's texts and marks as a content of their own, with the codes written in the texts."""
    own = [token if isinstance(token, str) else replace(token, partner=None) for token in tokens]
    own = list(_with_written(own, scanner))
    _pair([token for token in own if isinstance(token, InlineCode)])
    return own


def fill(target: Element, tokens: Iterable[Token], *, has_cp: bool = False) -> None:
    """Replaces its content. With `has_cp`, a character that XML forbids is written as <cp/>."""
    target.text = None
    del target[:]
    parents, last = [target], None
    for token in _escaped(tokens, target.tag.removesuffix(local(target)), has_cp):
        if isinstance(token, str):
            if last is None:
                parents[-1].text = (parents[-1].text or "") + token
            else:
                last.tail = (last.tail or "") + token
        elif token.side is Side.OPEN:
            parents.append(etree.SubElement(parents[-1], token.element.tag))
            parents[-1].attrib.update(token.element.attrib)
            last = None
        elif token.side is Side.CLOSE:
            last = parents.pop()
        else:
            last = deepcopy(token.element)
            last.tail = None
            parents[-1].append(last)


def _escaped(tokens: Iterable[Token], namespace: str, has_cp: bool) -> Iterator[Token]:
    for token in tokens:
        if not isinstance(token, str):
            yield token.written.text if token.written else token
            continue
        for index, part in enumerate(_NOT_XML.split(token)):
            if index % 2 and (not has_cp or "\ud800" <= part <= "\udfff"):
                raise BeamscopeError(f"It has the character U+{ord(part):04X}, which the file cannot hold.")
            if index % 2:
                yield InlineCode(etree.Element(namespace + "cp", hex=f"{ord(part):04X}"), "cp", ())
            elif part:
                yield part


def _flat(parent: Element, seen: Counter[tuple[str, str]]) -> Iterator[Token]:
    if parent.text:
        yield require_plain(parent.text)
    for element in parent:
        if name := local(element):
            get = element.get
            own = get("id") or get("startRef") or get("rid") or get("mid") or get("hex") or get("i") or ""
            if not own:
                own = (get("mtype") or "") if name == "mrk" else text_of(element)
                own += text_of(element) if own == "protected" else ""
            seen[name, own] += 1
            identity = (name, own, seen[name, own])
            if name in _CODES or not (element.text or len(element)):
                yield _code(InlineCode(element, name, identity), get("rid") or get("id") or get("i") or "")
            else:
                link = ("", str(identity))
                yield InlineCode(element, name, identity, Side.OPEN, Side.OPEN, link)
                yield from _flat(element, seen)
                yield InlineCode(element, name, (*identity, "end"), Side.CLOSE, Side.CLOSE, link)
        if element.tail:
            yield require_plain(element.tail)


def _with_written(tokens: list[Token], scanner: regex.Pattern[str]) -> Iterator[Token]:
    """Many tools leave placeholders and HTML in the text. They are found as in a PO message without flags."""
    blank = etree.Element("written")
    seen: Counter[str] = Counter()
    for token in tokens:
        if not isinstance(token, str):
            yield token
            continue
        text, end = "", 0
        for hit in scanner.finditer(token):
            text, end = text + token[end : hit.start()], hit.end()
            if hit.lastgroup == "quoted":
                text += icu_syntax.unquote(hit[0])
                continue
            if hit.lastgroup == "phrase":
                found = _phrase_tag(hit[0])
            elif hit["name"]:
                found = written_codes.element(hit[0], hit["name"])
            elif hit["entity"]:
                found = written_codes.WrittenCode(hit[0], Code(hit[0]))
            else:
                found = written_codes.WrittenCode(hit[0], po_syntax.placeholder(hit[0], is_date=False))
            seen[hit[0]] += 1
            role = Side.ALONE if found.name in ("br", "img") else found.side
            if text:
                yield text
            yield InlineCode(
                blank, "", ("", hit[0], seen[hit[0]]), role=role, link=("<", found.name), written=found
            )
            text = ""
        if text := text + token[end:]:
            yield text


def _phrase_tag(text: str) -> written_codes.WrittenCode:
    name = text[1:-1]
    if text.startswith("{") and text.endswith("}"):
        return written_codes.WrittenCode(text, Code(text, is_word=name != "j"))
    label = {"b": "bold", "i": "italic", "u": "underline", "^": "superscript", "_": "subscript"}.get(name)
    side = Side.OPEN if text.startswith("{") else Side.CLOSE
    return written_codes.WrittenCode(text, Code(label or f"tag {name}"), side, f"{{{name}")


def _code(mark: InlineCode, own: str) -> InlineCode:
    if mark.name in _START_OF:
        mark.role, mark.link = Side.CLOSE, (_START_OF[mark.name], mark.element.get("startRef") or own)
    elif mark.name in _START_OF.values():
        mark.role, mark.link = Side.OPEN, (mark.name, own)
    elif mark.name == "it":
        mark.role = Side.CLOSE if mark.element.get("pos") in ("close", "end") else Side.OPEN
        mark.link = ("it", str(mark.identity))
    elif mark.name == "x" and (found := _ANGULAR.fullmatch(own)):
        mark.role, mark.link = Side.OPEN if found[1] == "START" else Side.CLOSE, ("x", found[2])
    return mark


def _pair(marks: list[InlineCode]) -> None:
    """Elements are always pairs. Two codes are, unless they would cross an element or an earlier pair."""
    waiting: dict[tuple[str, str], list[InlineCode]] = defaultdict(list)
    for mark in marks:
        if mark.role is Side.OPEN:
            waiting[mark.link].append(mark)
        elif mark.role is Side.CLOSE and waiting[mark.link]:
            mark.partner = start = waiting[mark.link].pop()
            start.partner = mark
    levels: list[dict[InlineCode, None]] = [{}]  # The open codes in each open element, in order.
    for mark in marks:
        if mark.side is Side.OPEN:
            levels.append({})
        elif mark.side is Side.CLOSE:
            _part(levels.pop())
        elif mark.partner and mark.role is Side.OPEN:
            levels[-1][mark] = None
        elif mark.partner and mark.partner not in levels[-1]:
            _part([mark])
        elif mark.partner:
            while (inner := levels[-1].popitem()[0]) is not mark.partner:
                _part([inner])


def _part(marks: Iterable[InlineCode]) -> None:
    for mark in marks:
        if mark.partner:
            mark.partner.partner = None
            mark.partner = None
