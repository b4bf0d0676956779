"""Making the SVG that Qt writes look the same in other programs."""

from functools import cache
from itertools import groupby
from xml.etree import ElementTree

import regex
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QFontInfo, QTransform

_SVG, _LINKS = "http://www.w3.org/2000/svg", "http://www.w3.org/1999/xlink"
_NOT_XML = regex.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NUMBER = r"-?[\d.]+(?:e[-+]?\d+)?"
_POINT = regex.compile(f"({_NUMBER}),({_NUMBER})")
_BACKWARDS = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_FORWARDS = regex.compile(r"[\p{Bidi_Class=L}\u2068\u2069]")  # Isolates stand in our own, English, lines.


def portable(content: bytes) -> bytes:
    root = ElementTree.fromstring(_NOT_XML.sub("\ufffd", content.decode(errors="replace")))
    _tidy(root)
    _restore_directions(root)
    ElementTree.register_namespace("", _SVG)
    ElementTree.register_namespace("xlink", _LINKS)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _tidy(parent: ElementTree.Element) -> None:
    """Qt writes a flat run of groups, one for each change of pen, brush or transform."""
    for element in parent:
        _tidy(element)
        if (family := element.get("font-family")) is not None:
            element.set("font-family", _faces(family))
        if size := element.get("font-size"):
            element.set("font-size", str(int(float(size) + 0.5)))  # Qt laid the text out in whole pixels.
    kept = [each for each in parent if len(each) or each.tag != f"{{{_SVG}}}g"]
    parent[:] = kept
    matrix = regex.findall(_NUMBER, parent.get("transform", ""))
    if len(matrix) == 6 and any(each.get("vector-effect") == "non-scaling-stroke" for each in kept):
        _flatten(parent, QTransform(*map(float, matrix)))


def _restore_directions(root: ElementTree.Element) -> None:
    """Qt writes a line as runs from left to right, without saying which of them read from right to left.

    Their spaces would change ends, and their brackets would face away.
    """
    runs = [(group, run) for group in root.iter() for run in group.findall(f"{{{_SVG}}}text")]
    for _, members in groupby(runs, lambda each: (each[0].get("transform"), each[1].get("y"))):
        line = [run for _, run in members]
        mirrored = _mirrored_brackets(line)
        is_backwards = False  # A run of punctuation goes with the nearest letters to its right.
        for run in reversed(line):
            text = run.text or ""
            if _FORWARDS.search(text) or _BACKWARDS.search(text):
                is_backwards = not _FORWARDS.search(text)
            if is_backwards or run in mirrored:
                run.text = f"\u202b{text}\u200f\u202c"  # The mark holds a last space in place.


def _mirrored_brackets(line: list[ElementTree.Element]) -> list[ElementTree.Element]:
    """Lone brackets that close before they open, as those around a Latin word in right-to-left text do."""
    mirrored, depth = [], 0
    for run in line:
        if regex.fullmatch(r"\p{Ps}|\p{Pe}", text := (run.text or "").strip()):
            is_opening = bool(regex.match(r"\p{Ps}", text))
            if depth < 0 or (depth == 0 and not is_opening):
                mirrored.append(run)
            depth += 1 if is_opening else -1
    return mirrored if depth == 0 else []


@cache
def _faces(alias: str) -> str:
    """Only Qt knows a name such as "Sans Serif"."""
    family = QFontInfo(QFont(alias)).family().replace("'", "")
    return f"'{family}', sans-serif"


def _flatten(group: ElementTree.Element, matrix: QTransform) -> None:
    """Apply a group's transform to its lines' points. Many readers ignore that a stroke must not scale."""

    def moved(found: regex.Match[str]) -> str:
        point = matrix.map(QPointF(float(found[1]), float(found[2])))
        return f"{point.x():.2f},{point.y():.2f}"

    transform = group.attrib.pop("transform")
    for shape in group:
        if outline := next((name for name in ("d", "points") if name in shape.attrib), None):
            shape.set(outline, _POINT.sub(moved, shape.attrib[outline]))
        elif shape.tag == f"{{{_SVG}}}rect":
            sides = ("x", "y", "width", "height")
            box = matrix.mapRect(QRectF(*(float(shape.attrib[side]) for side in sides)))
            values = box.x(), box.y(), box.width(), box.height()
            shape.attrib.update({side: f"{value:.2f}" for side, value in zip(sides, values, strict=True)})
        else:
            shape.set("transform", transform)
            continue
        shape.attrib.pop("vector-effect", None)
