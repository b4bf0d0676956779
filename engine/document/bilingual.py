"""What glossaries and memories share: their XML, and finding a pair among their languages."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from lxml import etree

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats import safe_xml
from beamscope.engine.storage.plaintext import read_file

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def read_xml(path: Path, encoding: str | None) -> etree._Element:
    return safe_xml.parse(read_file(path), path.name, encoding=encoding).getroot()


def language_of(element: etree._Element) -> str:
    return code_of(element.get(XML_LANG) or element.get("lang") or "")


@cache
def code_of(tag: str) -> str:
    """Our code for a file's tag or name, without subtags that we do not know. Empty if it is no language."""
    parts = tag.strip().replace("_", "-").split("-")
    for end in range(min(len(parts), 3), 0, -1):
        try:
            return languages.resolve("-".join(parts[:end]))
        except BeamscopeError:
            continue
    return ""


class Sides:
    """Chooses, within each of a file's units, the languages that serve as source and target."""

    def __init__(self, name: str, source: str, target: str) -> None:
        self.name, self.pair = name, (languages.resolve(source), languages.resolve(target))
        self._chosen: dict[tuple[str, ...], tuple[str | None, str | None]] = {}

    def choose(self, codes: Iterable[str]) -> tuple[str | None, str | None]:
        if (key := tuple(codes)) not in self._chosen:
            source, target = self.pair
            self._chosen[key] = _nearest(key, source, target), _nearest(key, target, source)
        return self._chosen[key]

    def has_both(self) -> bool:
        """Whether any of the file's units names both languages."""
        return any(all(chosen) for chosen in self._chosen.values())

    def notes(self) -> list[str]:
        """A note for each language whose regional variant is not the one asked for, or is one of several."""
        notes = []
        for side, wanted in enumerate(self.pair):
            used = {chosen[side] or "" for chosen in self._chosen.values() if all(chosen)}
            offered = {code for code in self._seen() if _distance(code, wanted) is not None}
            general = _general(wanted)
            if used - {wanted, general} and len({wanted, *offered} - {general}) > 1:
                notes.append(f"For {languages.name(wanted)}, {self.name} gives {languages.listing(used)}.")
        return notes

    def refusal(self, things: str) -> BeamscopeError:
        source, target = map(languages.name, self.pair)
        seen = self._seen()
        has = f"It has {languages.listing(seen, 40)}." if seen else "It names no language."
        return BeamscopeError(f"{self.name} has no {things} in both {source} and {target}. {has}")

    def _seen(self) -> set[str]:
        return {code for codes in self._chosen for code in codes if code}


def left_out(name: str, count: int, one: str, many: str, reason: str) -> list[str]:
    """A warning that `count` entries of the file `name` were skipped. Empty when none were."""
    return [f"Left out of {name}: {count:,} {one if count == 1 else many} {reason}."] if count else []


def _nearest(codes: Iterable[str], wanted: str, other: str) -> str | None:
    """The code closest to `wanted`, among those that are closer to it than to the `other` language."""
    ranked = [
        (distance, code)
        for code in codes
        if (distance := _distance(code, wanted)) is not None
        and ((rival := _distance(code, other)) is None or distance < rival)
    ]
    return min(ranked)[1] if ranked else None


def _distance(code: str, wanted: str) -> int | None:
    """How far `code` is from `wanted`, from 0 to 3. None for another language or script."""
    if not code or languages.closest(wanted, [_general(code)]) is None:
        return None
    is_home = code.endswith(f"-{languages.base(code).upper()}") or code == "en-US"  # As in fr-FR.
    return 0 if code == wanted else 1 if code == _general(code) else 2 if is_home else 3


def _general(code: str) -> str:
    return "-".join(part for part in code.split("-") if part.islower() or part.istitle())
