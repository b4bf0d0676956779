"""Runs' formatting: which differences count, and what to call them."""

from functools import lru_cache

from beamscope.engine.formats.office.pieces import Element, Leaf, Look

_NOISY_ATTRIBUTES = ("}hint", "}id", "}date")
_TRUTH = {"1": "", "true": "", "on": "", "0": "off", "false": "off", "none": "off"}
_UNSEEN_ON_SPACES = {"b", "bCs", "i", "iCs", "color", "caps", "smallCaps", "rFonts", "spacing", "kern"}
_EMPHASIS = {
    "ins": "insertion", "moveTo": "moved text", "b": "bold", "i": "italic", "u": "underline",
    "strike": "strikethrough", "dstrike": "strikethrough", "vertAlign": "raised or lowered",
    "highlight": "highlight", "vanish": "hidden", "caps": "capitals", "smallCaps": "small capitals",
    "rStyle": "style", "link": "link",
}  # fmt: skip
_LABELS = _EMPHASIS | {"color": "colour", "sz": "size", "rFonts": "font", "shd": "shading"}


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


def normal(value: str) -> str:
    """Empty for every way to say yes, and "off" for every way to say no."""
    return _TRUTH.get(value, value)


def value_of(setting: Element) -> str:
    """A property's attributes and children, as a text to compare."""
    parts = []
    for each in setting.iter("*"):
        if each is not setting:
            parts.append(each.tag)
        for key, value in sorted((str(key), str(value)) for key, value in each.items()):
            if key.rpartition("}")[2] == "val":
                parts.append(normal(value))
            elif not key.endswith(_NOISY_ATTRIBUTES):
                parts.append(f"{key}={value}")
    return " ".join(parts)
