"""Marking translated runs and paragraphs with their language and direction."""

from copy import deepcopy

import regex
from babel.core import get_global, parse_locale
from lxml import etree

from beamscope.engine import languages
from beamscope.engine.formats.word.markup import Element, name_of, qualified

_EAST_ASIAN = {"Hans", "Hant", "Jpan", "Kore"}
_COMPLEX = {"Thai", "Laoo", "Khmr", "Mymr", "Tibt", "Deva", "Beng", "Guru", "Gujr", "Orya", "Taml", "Telu",
    "Knda", "Mlym", "Sinh"}  # fmt: skip
# The schema fixes the order of properties. These are all that follow each one that is set here.
_AFTER_LANG = {"eastAsianLayout", "specVanish", "oMath", "rPrChange"}
_FOLLOWERS = {
    "lang": _AFTER_LANG,
    "rtl": {"cs", "em", "lang", *_AFTER_LANG},
    "cs": {"em", "lang", *_AFTER_LANG},
    "bidi": {"adjustRightInd", "snapToGrid", "spacing", "ind", "contextualSpacing", "mirrorIndents",
        "suppressOverlap", "jc", "textDirection", "textAlignment", "textboxTightWrap", "outlineLvl", "divId",
        "cnfStyle", "rPr", "sectPr", "pPrChange"},
}  # fmt: skip
_LEFT_TO_RIGHT = regex.compile(r"(\p{bc=L}(?:[^\p{bc=R}\p{bc=AL}]*[\p{bc=L}\p{bc=EN}])?)")


class Language:
    def __init__(self, source: str, target: str) -> None:
        script = languages.script(target)
        self._code = _word_code(target)
        self._was_right_to_left, self._is_right_to_left = map(languages.is_right_to_left, (source, target))
        self._is_complex = self._is_right_to_left or script in _COMPLEX
        self._foreign = _LEFT_TO_RIGHT if self._is_right_to_left else None
        if script in _COMPLEX:
            letter = rf"[^\P{{L}}\p{{Script={script}}}]"
            self._foreign = regex.compile(rf"({letter}(?:\P{{Script={script}}}*(?:{letter}|[0-9]))?)")
        self._slot = "bidi" if self._is_complex else "eastAsia" if script in _EAST_ASIAN else "val"

    def by_script(self, text: str) -> list[tuple[str, bool]]:
        """Its parts, and whether each is in the target's complex script.

        Latin words need runs of their own, or Word would reverse them or give them the other script's font.
        """
        if self._foreign is None:
            return [(text, False)]
        return [(part, index % 2 == 0) for index, part in enumerate(self._foreign.split(text)) if part]

    def mark_run(self, run: Element, is_complex: bool) -> None:
        """Word takes the complex-script font only in a run marked rtl or cs (MS-OI29500, on 17.3.2.26)."""
        properties = _properties(run, "rPr")
        for setting in list(properties):
            name = name_of(setting.tag)
            if name in ("rtl", "cs", "noProof"):
                properties.remove(setting)
            elif name == "rFonts" and self._slot == "val":
                setting.attrib.pop(qualified(run, "hint"), "")
            elif name in ("b", "i", "sz") and self._is_complex:  # Such scripts heed only their own settings.
                for old in properties.findall(qualified(run, f"{name}Cs")):
                    properties.remove(old)
                setting.addnext(twin := deepcopy(setting))
                twin.tag = qualified(run, f"{name}Cs")
        if is_complex:
            _setting(properties, "rtl" if self._is_right_to_left else "cs")
        _setting(properties, "lang").set(qualified(run, self._slot), self._code)

    def mark_paragraph(self, paragraph: Element) -> None:
        if self._is_right_to_left or self._was_right_to_left:
            direction = _setting(_properties(paragraph, "pPr"), "bidi")
            direction.set(qualified(paragraph, "val"), str(int(self._is_right_to_left)))


def _word_code(code: str) -> str:
    """Word finds its dictionaries by language and region, such as de-DE, zh-TW or sr-Latn-RS."""
    language, region, script, *_ = parse_locale(code, sep="-")
    likely = get_global("likely_subtags")
    usual = likely.get(f"{language}_{script}") or likely.get(language) or language
    region = region or parse_locale(usual)[1]
    script = {"zh": None, "sr": script or "Cyrl"}.get(language, script)
    return "-".join(filter(None, (language, script, region)))


def _properties(parent: Element, name: str) -> Element:
    found = parent.find(qualified(parent, name))
    if found is None:
        parent.insert(0, found := etree.SubElement(parent, qualified(parent, name)))
    return found


def _setting(properties: Element, name: str) -> Element:
    found = properties.find(qualified(properties, name))
    if found is None:
        found = etree.SubElement(properties, qualified(properties, name))
        for other in properties:
            if (other_name := name_of(other.tag)) in _FOLLOWERS[name] or other_name.startswith(":"):
                other.addprevious(found)
                break
    return found
