"""The styles of an OpenDocument part: what they make of a text, and new ones for its translation."""

from collections import ChainMap
from collections.abc import Iterable
from copy import deepcopy
from itertools import count

from lxml import etree

from beamscope.engine.formats.office.language import Language
from beamscope.engine.formats.office.looks import normal
from beamscope.engine.formats.office.pieces import Element, Leaf, PieceRole, Visibility

OFFICE, STYLE, TEXT, TABLE, DRAW = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "text", "table", "drawing")
)
FO, SVG = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}-compatible:1.0}}" for name in ("xsl-fo", "svg"))

_NAMES = {"font-weight": "b", "font-style": "i", "text-underline-style": "u", "text-position": "vertAlign",
    "text-line-through-style": "strike", "background-color": "highlight", "text-transform": "caps",
    "font-variant": "smallCaps", "font-size": "sz", "font-name": "rFonts", "font-family": "rFonts",
    "letter-spacing": "spacing"}  # fmt: skip
_NOISE = ("rsid", "language", "country", "script", "rfc-language-tag", "-asian", "-complex", "opacity")
_MIRRORED = {"start": "right", "left": "right", "end": "left", "right": "left"}  # As LibreOffice reads them.
_OFF = ("normal", "transparent")


class Styles:
    def __init__(self, root: Element, common: Element | None) -> None:
        """`root` is that of the part, which has its automatic styles. `common` holds the named ones."""
        self._root = root
        self._automatic = _by_name(root.iterfind(f"{OFFICE}automatic-styles/{STYLE}style"))
        self._named = {} if common is None else _by_name(common.iterfind(f"{OFFICE}styles/{STYLE}style"))
        self._known: dict[tuple[str, str], dict[str, str]] = {}
        self._made: dict[tuple[str, str], str] = {}

    def leaf(self, text: str, spans: tuple[Element, ...]) -> Leaf:
        """A text within these spans, the outermost first."""
        look: dict[str, str] = {}
        for span in spans:
            look |= self._settings(span.get(f"{TEXT}style-name", ""))
        leaf = Leaf(PieceRole.TEXT, text, wrappers=spans)
        height = look.get("vertAlign", "0").partition(" ")[0]
        if height.strip("0%"):
            leaf.shift = "subscript" if height.startswith(("sub", "-")) else "superscript"
        else:
            look.pop("vertAlign", None)
        if look.get("display") == "off":
            leaf.visibility = Visibility.HIDDEN
        elif look.get("strike", "off") != "off":
            leaf.visibility = Visibility.STRUCK
        leaf.look = frozenset(look.items())
        return leaf

    def of_language(self, language: Language) -> str:
        """The name of a text style that sets the proofing language and nothing else."""
        if ("text", "") not in self._made:
            properties = etree.SubElement(self._add("text", ""), f"{STYLE}text-properties")
            script = "complex" if language.is_complex else "asian" if language.is_east_asian else ""
            code, *rest = language.code.split("-")
            settings = {"language": code, "country": "none"}
            settings |= {"script" if len(each) == 4 else "country": each for each in rest}
            for name, setting in settings.items():
                properties.set(f"{STYLE}{name}-{script}" if script else f"{FO}{name}", setting)
        return self._made["text", ""]

    def with_direction(self, base: str, language: Language) -> str:
        """The name of a paragraph style like `base`, in the direction of the language."""
        if ("paragraph", base) not in self._made:
            style = self._add("paragraph", base)
            if (properties := style.find(f"{STYLE}paragraph-properties")) is None:
                style.insert(0, properties := etree.SubElement(style, f"{STYLE}paragraph-properties"))
            properties.set(f"{STYLE}writing-mode", "rl-tb" if language.is_right_to_left else "lr-tb")
            is_turned = language.is_right_to_left != language.was_right_to_left
            if is_turned and (mirrored := _MIRRORED.get(self._alignment(base))):
                properties.set(f"{FO}text-align", mirrored)
        return self._made["paragraph", base]

    def _alignment(self, name: str) -> str:
        """That of a paragraph style, or of its nearest parent that has one."""
        styles, seen = ChainMap(self._automatic, self._named), set()
        while name not in seen and (style := styles.get(("paragraph", name))) is not None:
            for properties in style.iterfind(f"{STYLE}paragraph-properties[@{FO}text-align]"):
                return properties.get(f"{FO}text-align", "")
            seen.add(name)
            name = style.get(f"{STYLE}parent-style-name", "")
        return "start"

    def _add(self, family: str, base: str) -> Element:
        """An automatic style cannot be a parent, so one of those is copied."""
        if (holder := self._root.find(f"{OFFICE}automatic-styles")) is None:
            holder = etree.Element(f"{OFFICE}automatic-styles")
            next(self._root.iterchildren(f"{OFFICE}body", f"{OFFICE}master-styles")).addprevious(holder)
        if (family, base) in self._automatic:
            holder.append(style := deepcopy(self._automatic[family, base]))
        else:
            style = etree.SubElement(holder, f"{STYLE}style", {f"{STYLE}family": family})
            if base:
                style.set(f"{STYLE}parent-style-name", base)
        names = (f"Translated{number}" for number in count(len(self._made) + 1))
        taken = ChainMap(self._automatic, self._named)
        name = next(each for each in names if (family, each) not in taken)
        style.set(f"{STYLE}name", name)
        self._automatic[family, name], self._made[family, base] = style, name
        return style

    def _settings(self, name: str) -> dict[str, str]:
        """Those of a text style, with its parents'."""
        if (key := ("text", name)) not in self._known:
            settings: dict[str, str] = {}
            self._known[key] = settings  # At once, in case its parents run in a circle.
            if (style := self._automatic.get(key, self._named.get(key))) is not None:
                settings |= self._settings(style.get(f"{STYLE}parent-style-name", ""))
                for properties in style.iterfind(f"{STYLE}text-properties"):
                    for attribute, setting in properties.items():
                        if not (own := etree.QName(attribute).localname).endswith(_NOISE):
                            settings[_NAMES.get(own, own)] = (
                                "off" if setting in _OFF else normal(str(setting))
                            )
                if key not in self._automatic:
                    settings["rStyle"] = name
        return self._known[key]


def _by_name(styles: Iterable[Element]) -> dict[tuple[str, str], Element]:
    return {(each.get(f"{STYLE}family", ""), each.get(f"{STYLE}name", "")): each for each in styles}
