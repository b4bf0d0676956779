"""Word documents (.docx): a unit for each paragraph, or for each of its parts between tabs.

A hidden or struck-out stretch is a lone tag in its paragraph, and a unit of its own.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

import regex

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Document, Source, Translation, Unit
from beamscope.engine.formats.word.language import Language
from beamscope.engine.formats.word.looks import Looks
from beamscope.engine.formats.word.markup import Element, Visibility, attribute, name_of
from beamscope.engine.formats.word.package import Package
from beamscope.engine.formats.word.passages import Passage
from beamscope.engine.formats.word.stories import Paragraph, Part
from beamscope.engine.formats.word.styles import Styles
from beamscope.engine.formats.word.tags import tag_markup
from beamscope.engine.formats.word.writing import ParagraphWriter, renumber_revisions
from beamscope.engine.storage.cancelling import cancellable
from beamscope.engine.text.tagged import plain

_PLACES = {"header": "Header", "footer": "Footer", "footnotes": "Footnote", "endnotes": "Endnote",
    "comments": "Comment"}  # fmt: skip
_CONCEALED = {Visibility.HIDDEN: "Hidden text", Visibility.STRUCK: "Struck-out text"}
_UNTRANSLATED = {  # By the kind of a related part, or by what the readers found.
    "chart": "charts", "chartEx": "charts", "diagramData": "SmartArt", "oleObject": "embedded objects",
    "package": "embedded objects", "control": "drop-down lists and other controls",
    "aFChunk": "embedded documents", "WordArt": "WordArt and watermarks",
    "description": "descriptions of pictures", "numbering words": "words in automatic numbering",
    "field": "fields that Word fills in, such as dates and citations",
    "stray": "drawings or markup from other programs",
}  # fmt: skip
_WARNINGS = {
    "open field": "A field is never closed, so the text after it is not translated. Repair it in Word.",
    "ruby": "Phonetic guides (ruby) are left out of translated paragraphs.",
    "bound": "Content controls that show a document property lose that link when translated, "
    "since Word would put the source text back.",
    "origin": "The document's digital signature will not hold for its translation.",
}
_NOT_XML = regex.compile(r"[\0-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_WORD = regex.compile(r"\p{L}{2}|\p{Han}")


class WordDocument(Document):
    def __init__(self, file: Source) -> None:
        super().__init__(file)
        self._package = Package(file.data, file.name)
        self._looks = Looks(languages.is_right_to_left(file.source))
        self._found: set[str] = set()
        self._places = self._find_parts()
        styles = dict(self._package.related(next(iter(self._places)))).get("styles", "")
        self._styles = Styles(self._package.parse(styles).getroot() if styles in self._package else None)
        units: dict[str, Unit] = {}
        for name in self._places:
            root, paragraphs = self._read(name)
            has_bindings = root.find(".//{*}dataBinding") is not None
            for paragraph in cancellable(paragraphs):
                for passage, key in paragraph.passages.items():
                    place = _CONCEALED.get(passage.visibility, paragraph.place)
                    units.setdefault(key, Unit(key, passage.source, passage.codes, place))
                if has_bindings and _bindings(paragraph.passages):
                    self._found.add("bound")
        self.units = list(units.values())
        if kinds := dict.fromkeys(text for kind, text in _UNTRANSLATED.items() if kind in self._found):
            self.notes.append(f"Not translated: {'; '.join(kinds)}.")
        self.notes += [text for kind, text in _WARNINGS.items() if kind in self._found]

    def write(self, translations: Mapping[str, Translation]) -> bytes:
        texts = {
            unit.key: _writable(translations[unit.key].text)
            for unit in self.units
            if unit.key in translations
        }
        if not texts:
            return self.file.data
        language = Language(self.file.source, self.file.target)
        roots = {}
        for name in dict.fromkeys(key.rpartition("#")[0] for key in texts):
            roots[name], paragraphs = self._read(name)  # Afresh, since writing changes the tree.
            for paragraph in cancellable(paragraphs):
                if own := {
                    passage: texts[key] for passage, key in paragraph.passages.items() if key in texts
                }:
                    for binding in _bindings(own):
                        binding.getparent().remove(binding)  # type: ignore[union-attr]
                    ParagraphWriter(language, own).write(paragraph.element, paragraph.pieces)
        renumber_revisions(list(roots.values()))
        return self._package.replaced({name: root.getroottree() for name, root in roots.items()})

    def markup(self, unit: Unit) -> dict[str, str]:
        return self._markup[unit.key] if unit.codes else {}

    @cached_property
    def _markup(self) -> dict[str, dict[str, str]]:
        """By key. The parts are read again, so that only an export pays for it."""
        found: dict[str, dict[str, str]] = {}
        for name in self._places:
            for paragraph in self._read(name)[1]:
                for passage, key in paragraph.passages.items():
                    found.setdefault(key, tag_markup(passage))
        return found

    def _find_parts(self) -> dict[str, str]:
        """The place of each part that has paragraphs, in the order of translation."""
        top = dict(self._package.related(""))
        if "officeDocument" not in top:
            raise BeamscopeError(f"{self.file.name} is a zip archive, but not a Word document.")
        related = self._package.related(top["officeDocument"])
        places = {top["officeDocument"]: ""}
        for wanted, place in _PLACES.items():
            places |= {name: place for kind, name in sorted(related) if kind == wanted}
        self._found |= {*top, *(kind for name in places for kind, _ in self._package.related(name))}
        for kind, name in related:
            labels = self._package.parse(name).iter("{*}lvlText") if kind == "numbering" else ()
            if any(_WORD.search(attribute(label, "val")) for label in labels):
                self._found.add("numbering words")
        return places

    def _read(self, name: str) -> tuple[Element, Iterator[Paragraph]]:
        root = self._package.parse(name).getroot()
        if name_of(root.tag).startswith(":"):
            raise BeamscopeError(f"{self.file.name} is not a Word document: {name} is of another kind.")
        return root, Part(name, self._looks, self._styles, self._found).story(root, self._places[name])


def _writable(text: str) -> str:
    if found := _NOT_XML.search(text):
        raise BeamscopeError(
            f"The translation {plain(text)[:40]!r} has the character U+{ord(found[0]):04X}, "
            "which a Word document cannot hold."
        )
    return text.strip()


def _bindings(passages: Iterable[Passage]) -> list[Element]:
    """The links to stored values, of the content controls around their texts."""
    found = [
        binding
        for passage in passages
        for model in passage.models.values()
        if model.run is not None
        for control in model.run.iterancestors("{*}sdt")
        for binding in control.iterfind("{*}sdtPr/{*}dataBinding")
    ]
    return list(dict.fromkeys(found))
