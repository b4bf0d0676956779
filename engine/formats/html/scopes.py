"""Which elements are open at each token of a page, and so whether it is translated."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from beamscope.engine.formats.html.tokens import RAW, Token
from beamscope.engine.formats.xliff.units import base


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


BLOCKS = _names(
    "address article aside blockquote body button canvas caption center col colgroup datalist dd details "
    "dialog dir div dl dt fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 head "
    "header hgroup hr html label legend li listing main menu meta nav noscript object ol optgroup option "
    "p pre search section select summary table tbody td template textarea tfoot th thead title tr ul video "
    "audio xmp"
)
"""No sentence runs across their tags."""
VOID = _names("area base basefont br col embed frame hr img input link meta param source track wbr")

_CODE = _names("code kbd listing pre rp rt samp tt var")
_FOREIGN = _names("math svg")
_KEEP_P_OPEN = _names(
    "audio button canvas datalist label meta noscript object select template textarea video"
)
_CELLS = ("td", "th")
_IMPLIED_ENDS = {  # What a start tag closes, unless one of the second group was opened since.
    "li": (("li",), ("ul", "ol", "menu")),
    "dt": (("dt", "dd"), ("dl",)),
    "dd": (("dt", "dd"), ("dl",)),
    "td": (_CELLS, ("table",)),
    "th": (_CELLS, ("table",)),
    "tr": (("tr", *_CELLS), ("table",)),
    "tbody": (("thead", "tbody", "caption"), ("table",)),
    "tfoot": (("thead", "tbody", "caption"), ("table",)),
    "option": (("option",), ()),
    "optgroup": (("optgroup", "option"), ()),
    "rt": (("rt", "rp"), ("ruby",)),
    "rp": (("rt", "rp"), ("ruby",)),
    "body": (("head",), ()),
}


class Scope(NamedTuple):
    """What an element's content inherits."""

    is_allowed: bool = True  # By translate="no" and "yes".
    is_code: bool = False
    in_other_language: bool = False
    is_foreign: bool = False  # SVG or MathML.
    block: str = ""  # The innermost.

    @property
    def is_translated(self) -> bool:
        return self.is_allowed and not (self.is_code or self.in_other_language or self.is_foreign)


class Scoped(NamedTuple):
    token: Token
    scope: Scope  # For a tag, that of its element's content.


def with_scopes(tokens: Iterable[Token], language: str, *, is_xml: bool) -> Iterator[Scoped]:
    """`language` is the source's. Only the page as a whole is translated whatever its `lang` says."""
    opened = _OpenElements()
    for token in tokens:
        if token.kind == "start":
            if not opened.scope.is_foreign:
                opened.close_before(token.name)
            scope = _within(opened.scope, token, language)
            if token.name not in VOID and not (token.ends_in_slash and (is_xml or scope.is_foreign)):
                opened.open(token.name, scope)
            yield Scoped(token, scope)
        elif token.kind == "end":
            yield Scoped(token, opened.close((token.name,), () if token.name == "table" else ("table",)))
        else:
            yield Scoped(token, opened.scope)


class _OpenElements:
    def __init__(self) -> None:
        self._stack = [("", Scope())]
        self._depths: dict[str, list[int]] = defaultdict(list)  # By name, so no search walks the stack.

    @property
    def scope(self) -> Scope:
        return self._stack[-1][1]

    def open(self, name: str, scope: Scope) -> None:
        self._depths[name].append(len(self._stack))
        self._stack.append((name, scope))

    def close_before(self, name: str) -> None:
        """Close the elements whose end tags may be left out before this start tag."""
        if name in BLOCKS and name not in _KEEP_P_OPEN:
            self.close(("p",), ("button", "object", "template", *_CELLS))
        if name in _IMPLIED_ENDS:
            self.close(*_IMPLIED_ENDS[name])

    def close(self, names: Iterable[str], barriers: Iterable[str]) -> Scope:
        """Close the outermost of these elements within the last barrier, and return its scope."""
        floor = max(self._innermost(barriers), default=0)
        depth = min((depth for depth in self._innermost(names) if depth > floor), default=len(self._stack))
        scope = self.scope
        while len(self._stack) > depth:
            name, scope = self._stack.pop()
            self._depths[name].pop()
        return scope

    def _innermost(self, names: Iterable[str]) -> list[int]:
        return [self._depths[name][-1] for name in names if self._depths[name]]


def _within(scope: Scope, tag: Token, language: str) -> Scope:
    if tag.name in BLOCKS:
        scope = scope._replace(block=tag.name)
    if tag.name in _CODE or tag.name in RAW:
        scope = scope._replace(is_code=True)
    if tag.name in _FOREIGN:
        scope = scope._replace(is_foreign=True)
    if not tag.attributes:
        return scope
    if tag.get("translate") == "no" or "notranslate" in tag.get("class").split():
        scope = scope._replace(is_allowed=False)
    elif "translate" in tag.attributes and tag.get("translate") in ("", "yes"):
        scope = scope._replace(is_allowed=True)
    if (named := tag.get("lang") or tag.get("xml:lang")) and tag.name not in ("html", "body"):
        scope = scope._replace(in_other_language=base(named) != base(language))
    return scope
