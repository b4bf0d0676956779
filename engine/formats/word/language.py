"""Marking translated runs and paragraphs with their language and direction."""

from copy import deepcopy

from lxml import etree

from beamscope.engine.formats.office.language import Language
from beamscope.engine.formats.office.pieces import Element, qualified
from beamscope.engine.formats.word.markup import name_of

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


def mark_run(language: Language, run: Element, is_complex: bool) -> None:
    """Word takes the complex-script font only in a run marked rtl or cs (MS-OI29500, on 17.3.2.26)."""
    properties = _properties(run, "rPr")
    slot = "bidi" if language.is_complex else "eastAsia" if language.is_east_asian else "val"
    for setting in list(properties):
        name = name_of(setting.tag)
        if name in ("rtl", "cs", "noProof"):
            properties.remove(setting)
        elif name == "rFonts" and slot == "val":
            setting.attrib.pop(qualified(run, "hint"), "")
        elif name in ("b", "i", "sz") and language.is_complex:  # Such scripts heed only their own settings.
            for old in properties.findall(qualified(run, f"{name}Cs")):
                properties.remove(old)
            setting.addnext(twin := deepcopy(setting))
            twin.tag = qualified(run, f"{name}Cs")
    if is_complex:
        _setting(properties, "rtl" if language.is_right_to_left else "cs")
    _setting(properties, "lang").set(qualified(run, slot), language.code)


def mark_paragraph(language: Language, paragraph: Element) -> None:
    if language.is_right_to_left or language.was_right_to_left:
        direction = _setting(_properties(paragraph, "pPr"), "bidi")
        direction.set(qualified(paragraph, "val"), str(int(language.is_right_to_left)))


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
