"""Runs' formatting: which differences count, and what to call them."""

from functools import lru_cache

from beamscope.engine.formats.word.markup import Element, Leaf, Look, attribute, name_of

_NOISE = {"lang", "noProof", "rtl", "cs"}
_COMPLEX_SCRIPT = {"bCs", "iCs", "szCs"}
_NOISY_ATTRIBUTES = ("}hint", "}id", "}date")
_TRUTH = {"1": "", "true": "", "on": "", "0": "off", "false": "off", "none": "off"}
_UNSEEN_ON_SPACES = {"b", "bCs", "i", "iCs", "color", "caps", "smallCaps", "rFonts", "spacing", "kern"}
_EMPHASIS = {
    "ins": "insertion", "moveTo": "moved text", "b": "bold", "i": "italic", "u": "underline",
    "strike": "strikethrough", "dstrike": "strikethrough", "vertAlign": "raised or lowered",
    "highlight": "highlight", "vanish": "hidden", "caps": "capitals", "smallCaps": "small capitals",
    "rStyle": "style",
}  # fmt: skip
_LABELS = _EMPHASIS | {"color": "colour", "sz": "size", "rFonts": "font", "shd": "shading"}


class Looks:
    def __init__(self, is_complex_script: bool) -> None:
        self._noise = _NOISE if is_complex_script else _NOISE | _COMPLEX_SCRIPT
        self._known: dict[object, Look] = {}

    def of(self, properties: Element) -> Look:
        key = tuple([(each.tag, *each.items()) for each in properties.iterdescendants()])
        if (look := self._known.get(key)) is None:
            found = {(name_of(each.tag), _value(each)) for each in properties.iterchildren("*")}
            look = frozenset(each for each in found if each[0] not in self._noise and each != ("rFonts", ""))
            self._known[key] = look
        return look


def revised(look: Look, revisions: tuple[Element, ...]) -> Look:
    return look | {(name_of(each.tag), attribute(each, "author")) for each in revisions}


@lru_cache(maxsize=1024)
def emphasis(look: Look) -> int:
    return sum(name in _EMPHASIS and value != "off" for name, value in look)


def same_on_spaces(first: Look, second: Look) -> bool:
    return all(name in _UNSEEN_ON_SPACES for name, _ in first ^ second)


def label(leaf: Leaf, around: Leaf) -> str:
    """How a text's formatting differs from that around it."""
    return _label(leaf.look, around.look, leaf.shift if leaf.shift != around.shift else "")


@lru_cache(maxsize=1024)
def _label(look: Look, around: Look, shift: str) -> str:
    changed = dict(look - around)
    words = [shift] if shift else []
    words += [
        f"not {word}" if changed[name] == "off" else word
        for name, word in _LABELS.items()
        if name in changed and name != "vertAlign"
    ]
    words.sort(key=lambda word: word.startswith("not "))  # "not bold, italic" would read as neither.
    return ", ".join(words) or ("formatting" if changed else "plain")


def _value(setting: Element) -> str:
    parts = []
    for each in setting.iter("*"):
        if each is not setting:
            parts.append(each.tag)
        for key, value in sorted((str(key), str(value)) for key, value in each.items()):
            if key.endswith("}val"):
                parts.append(_TRUTH.get(value, value))
            elif not key.endswith(_NOISY_ATTRIBUTES):
                parts.append(f"{key}={value}")
    return " ".join(parts)
