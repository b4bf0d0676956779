"""What a rater chooses from, and their changes on the way to the project's file."""

from pathlib import Path

import regex

from beamscope.engine.evaluation.records import Label
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.events import Span
from beamscope.engine.text.words import UNSPACED

SEVERITIES = ("Major", "Minor", "Neutral")
CATEGORIES = {
    "am": "Accuracy/Mistranslation",
    "ao": "Accuracy/Omission",
    "aa": "Accuracy/Addition",
    "au": "Accuracy/Untranslated text",
    "fg": "Fluency/Grammar",
    "fp": "Fluency/Punctuation",
    "fs": "Fluency/Spelling",
    "fr": "Fluency/Register",
    "fi": "Fluency/Inconsistency",
    "fd": "Fluency/Display",
    "fc": "Fluency/Character encoding",
    "sa": "Style/Awkward",
    "tc": "Terminology/Inappropriate for context",
    "ti": "Terminology/Inconsistent use of terminology",
    "la": "Locale convention/Address format",
    "lc": "Locale convention/Currency format",
    "ld": "Locale convention/Date format",
    "ln": "Locale convention/Name format",
    "lp": "Locale convention/Telephone format",
    "lt": "Locale convention/Time format",
    "nt": "Non-translation!",
    "se": "Source error",
    "ot": "Other",
}
"""By their keys. The hierarchy is that of Freitag et al. (2021), spelt as in their files."""

_STOP = regex.compile(rf"(?:(?![{UNSPACED}])(?=\w)\X)+|(?=\S)\X")
_Key = tuple[Path, int, int, str]  # A project, a system, a segment and a rater.


def stops(text: str) -> list[Span]:
    """What a selection moves by: words, punctuation, and the characters of scripts that have no spaces."""
    return [found.span() for found in _STOP.finditer(text)]


def categories_for(typed: str) -> list[str]:
    """The category with these keys, then those with a word that begins with each word typed."""
    parts = regex.findall(r"\w+", typed.casefold())
    named = [
        name
        for name in CATEGORIES.values()
        if all(regex.search(rf"\b{part}", name.casefold()) for part in parts)
    ]
    keyed = CATEGORIES.get(typed.strip().casefold())
    return list(dict.fromkeys([keyed, *named])) if keyed else named


class Ledger:
    """A change that cannot be saved waits here, and is tried again with the next."""

    def __init__(self) -> None:
        self._unsaved: dict[_Key, Label | None] = {}  # None is a removal.
        self._earlier: dict[_Key, list[Label | None]] = {}

    def label(self, sheet: Sheet, system: int, segment: int, rater: str) -> Label | None:
        saved = sheet.systems[system].labels.get(segment, {}).get(rater)
        return self._unsaved.get((sheet.project.path, system, segment, rater), saved)

    def change(self, sheet: Sheet, system: int, segment: int, rater: str, label: Label | None) -> None:
        key, before = (sheet.project.path, system, segment, rater), self.label(sheet, system, segment, rater)
        if label != before:
            self._earlier.setdefault(key, []).append(before)
            self._unsaved[key] = label

    def undo(self, sheet: Sheet, system: int, segment: int, rater: str) -> None:
        """Each output has a history of its own, so nothing changes out of sight."""
        key = sheet.project.path, system, segment, rater
        if earlier := self._earlier.get(key):
            self._unsaved[key] = earlier.pop()

    def forget_history(self) -> None:
        self._earlier.clear()

    def waiting(self, sheet: Sheet) -> list[_Key]:
        return [
            key
            for key in self._unsaved
            if key[0] == sheet.project.path
            and key[1] in sheet.systems
            and key[2] < len(sheet.sources)
            and sheet.systems[key[1]].present[key[2]]
        ]

    def save(self, sheet: Sheet, key: _Key) -> None:
        if label := self._unsaved[key]:
            sheet.save_labels([label])
        else:
            sheet.remove_label(Label(*key[1:]))
        del self._unsaved[key]
