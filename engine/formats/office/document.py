"""An Office file: a unit for each paragraph, or for each of its parts between tabs.

A hidden or struck-out stretch is a lone tag in its paragraph, and a unit of its own.
"""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar

import regex

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Document, Source, Translation, Unit
from beamscope.engine.formats.office.language import Language
from beamscope.engine.formats.office.package import Application, Package
from beamscope.engine.formats.office.paragraphs import Paragraph, Part
from beamscope.engine.formats.office.passages import Passage
from beamscope.engine.formats.office.pieces import Element, Visibility
from beamscope.engine.storage.cancelling import cancellable
from beamscope.engine.text.tagged import plain

_CONCEALED = {Visibility.HIDDEN: "Hidden text", Visibility.STRUCK: "Struck-out text"}
_UNTRANSLATED = {  # By the kind of a related part, or by what the readers found.
    "oleObject": "embedded objects", "package": "embedded objects",
    "control": "drop-down lists and other controls", "ctrlProp": "drop-down lists and other controls",
    "aFChunk": "embedded documents", "WordArt": "WordArt and watermarks",
    "numbering words": "words in automatic numbering",
    "field": "fields that are filled in automatically, such as dates and citations",
    "stray": "drawings or markup from other programs",
    "formula words": "words within formulas and drop-down lists", "pivotTable": "pivot tables",
    "mention": "comments that mention a person",
}  # fmt: skip
_WARNINGS = {
    "open field": "A field is never closed, so the text after it is not translated. Repair it in Word.",
    "ruby": "Phonetic guides (ruby) are left out of translated paragraphs.",
    "bound": "Content controls that show a document property lose that link when translated, "
    "since Word would put the source text back.",
    "chart data": "A chart's data lies in a workbook that is not translated with it. "
    "Editing or updating that data puts the source labels back.",
    "origin": "The document's digital signature will not hold for its translation.",
}
_NOT_XML = regex.compile(r"[\0-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class OfficeDocument(Document):
    """A format says which parts have text, and reads each into paragraphs."""

    APPLICATION: ClassVar[Application]

    def __init__(self, file: Source) -> None:
        super().__init__(file)
        self._package = Package(file.data, file.name, self.APPLICATION)
        self._found = {kind for kind, _ in self._package.related("")}  # What the translator should hear of.
        self._parts: dict[str, Part] = {}
        for part in self._find_parts():
            self._parts.setdefault(part.name, part)
        self._keys: dict[str, set[str]] = {name: set() for name in self._parts}  # Of each part's units.
        self._originals: dict[str, str] = {}  # The key of the unit that an equal passage belongs to.
        self.units = self._read_units()
        if kinds := dict.fromkeys(text for kind, text in _UNTRANSLATED.items() if kind in self._found):
            self.notes.append(f"Not translated: {'; '.join(kinds)}.")
        self.notes += [text for kind, text in _WARNINGS.items() if kind in self._found]

    def write(self, translations: Mapping[str, Translation]) -> bytes:
        texts = {
            unit.key: writable(translations[unit.key].text, self.APPLICATION).strip()
            for unit in self.units
            if unit.key in translations and not unit.is_locked
        }
        if not texts:
            return self.file.data
        language = Language(self.file.source, self.file.target)
        # Each part is parsed afresh, since writing changes its tree.
        roots = {name: self._root(name) for name, keys in self._keys.items() if not keys.isdisjoint(texts)}
        for name, root in roots.items():
            for paragraph in cancellable(self._paragraphs(self._parts[name], root)):
                if own := {passage: texts[key] for passage, key in self._keyed(paragraph) if key in texts}:
                    paragraph.writer(language, own).write(paragraph.element, paragraph.pieces)
        return self._package.replaced({**roots, **self._finish(roots)})

    @abstractmethod
    def _find_parts(self) -> Iterable[Part]:
        """Those that may have text, in the order of translation. It is called once, before any is read."""

    @abstractmethod
    def _paragraphs(self, part: Part, root: Element) -> Iterator[Paragraph]:
        """With the same keys at every call. Each may be rewritten as it comes."""

    def _finish(self, roots: Mapping[str, Element]) -> Mapping[str, Element | bytes]:
        """Put the last touches to the translated parts, and return other parts that must change with them."""
        return {}

    def _root(self, name: str) -> Element:
        return self._package.parse(name).getroot()

    def _note_related(self, parts: Iterable[Part]) -> None:
        self._found |= {kind for part in parts for kind, _ in self._package.related(part.name)}

    def _keyed(self, paragraph: Paragraph) -> Iterator[tuple[Passage, str]]:
        """Its passages, each with the key of its unit."""
        return ((passage, self._originals.get(key, key)) for passage, key in paragraph.passages.items())

    def _read_units(self) -> list[Unit]:
        units: dict[str, Unit] = {}
        firsts: dict[tuple[str, str, bool], str] = {}
        for name, part in self._parts.items():
            for paragraph in cancellable(self._paragraphs(part, self._root(name))):
                for passage, own in paragraph.passages.items():
                    key, is_locked = own, paragraph.is_locked
                    if paragraph.family:
                        key = firsts.setdefault((paragraph.family, passage.source, is_locked), own)
                        self._originals[own] = key
                    self._keys[name].add(key)
                    if key not in units:
                        place = _CONCEALED.get(passage.visibility, paragraph.place)
                        units[key] = Unit(key, passage.source, passage.codes, place, is_locked=is_locked)
        return list(units.values())


def writable(text: str, application: Application) -> str:
    """The text, unless it has a character that XML lacks."""
    if found := _NOT_XML.search(text):
        raise BeamscopeError(
            f"The translation {plain(text)[:40]!r} has the character U+{ord(found[0]):04X}, "
            f"which {application.document} cannot hold."
        )
    return text
