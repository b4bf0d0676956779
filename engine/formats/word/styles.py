"""Whether a run is hidden, struck out, raised or lowered, by its own formatting or through styles."""

from collections.abc import Mapping, Sequence

import regex

from beamscope.engine.formats.office.pieces import Element, Visibility, qualified
from beamscope.engine.formats.word.markup import attribute, name_of

Settings = Mapping[str, str]
"""The values of some run properties, by name."""

_WANTED = {"vanish", "strike", "dstrike", "vertAlign", "position", "rStyle"}
EFFECTS = (b"vanish", b"strike", b"vertAlign", b"position")
"""Styles that have none of these words change nothing here. The second is also part of "dstrike"."""
_OFF = {"0", "false", "off"}
_POSITION = regex.compile(r"([-+]?\d+(?:\.\d+)?)(mm|cm|in|pt|pc|pi)?")
_HALF_POINTS = {None: 1, "pt": 2, "pc": 24, "pi": 24, "in": 144, "cm": 56.7, "mm": 5.67}
_LEAST_SHIFT = 2  # In half-points. Files converted from PDF nudge ordinary words by less.


class Styles:
    def __init__(self, root: Element | None) -> None:
        """`root` is that of the styles part, if the document has one."""
        self._styles: dict[str, tuple[Settings, str]] = {}  # With its base. The large tree is not kept.
        self._usual: dict[str, str] = {}  # The default style of each type.
        self._defaults: Settings = {}
        self._known: dict[str, Settings] = {}
        if root is not None:
            self._defaults = _settings(root.find("{*}docDefaults/{*}rPrDefault"))
            for style in root.iterfind("{*}style"):
                link = style.find("{*}basedOn")
                base = "" if link is None else attribute(link, "val")
                self._styles[attribute(style, "styleId")] = _settings(style), base
                if attribute(style, "default") not in ("", *_OFF):
                    self._usual[attribute(style, "type")] = attribute(style, "styleId")

    def inherited(self, paragraph: Element) -> list[Settings]:
        """What the styles of its table and its own style give a paragraph's runs."""
        table = next(paragraph.iterancestors("{*}tbl"), None)
        named = [
            None if table is None else table.find("{*}tblPr/{*}tblStyle"),
            paragraph.find("{*}pPr/{*}pStyle"),
        ]
        of_table, own = ("" if each is None else attribute(each, "val") for each in named)
        styles = [self._style(of_table), self._style(own or self._usual.get("paragraph", ""))]
        return [style for style in styles if style]

    def effect(self, run: Element, inherited: Sequence[Settings]) -> tuple[Visibility, str]:
        """Its visibility, and "superscript", "subscript" or nothing."""
        direct = _settings(run)
        if not (direct or inherited or self._defaults):
            return Visibility.SHOWN, ""
        styles = [*inherited, self._style(direct.get("rStyle", ""))]
        last = {name: value for each in (self._defaults, *styles, direct) for name, value in each.items()}

        def is_toggled(name: str) -> bool:
            """Two styles that set such a property cancel each other (ECMA-376, 17.7.3)."""
            if name in direct:
                return _is_on(direct, name)
            return _is_on(self._defaults, name) or sum(_is_on(style, name) for style in styles) % 2 == 1

        if is_toggled("vanish"):
            return Visibility.HIDDEN, _shift(last)
        is_struck = is_toggled("strike") or _is_on(last, "dstrike")
        return Visibility.STRUCK if is_struck else Visibility.SHOWN, _shift(last)

    def _style(self, name: str) -> Settings:
        """With those of the styles that it is based on."""
        if name not in self._known:
            settings: dict[str, str] = {}
            base, seen = name, set()
            while base and base in self._styles and base not in seen:
                seen.add(base)
                own, base = self._styles[base]
                settings = {**own, **settings}
            self._known[name] = settings
        return self._known[name]


def _settings(owner: Element | None) -> Settings:
    properties = None if owner is None else next(owner.iterchildren(qualified(owner, "rPr")), None)
    if properties is None:
        return {}
    return {name: attribute(each, "val") for each in properties if (name := name_of(each.tag)) in _WANTED}


def _is_on(settings: Settings, name: str) -> bool:
    return settings.get(name, "off") not in _OFF


def _shift(settings: Settings) -> str:
    if settings.get("vertAlign") in ("superscript", "subscript"):
        return settings["vertAlign"]
    position = _POSITION.fullmatch(settings.get("position", ""))
    height = float(position[1]) * _HALF_POINTS[position[2]] if position else 0
    if abs(height) < _LEAST_SHIFT:
        return ""
    return "superscript" if height > 0 else "subscript"
