"""Word documents (.docx)."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import regex

from beamscope.engine import languages
from beamscope.engine.formats.document import Source, Unit
from beamscope.engine.formats.excel.embedded import DocumentWithCharts
from beamscope.engine.formats.office.graphics import GRAPHICS, graphic_paragraphs, graphic_parts
from beamscope.engine.formats.office.package import Application, Package
from beamscope.engine.formats.office.paragraphs import Paragraph, Part
from beamscope.engine.formats.office.pieces import Element
from beamscope.engine.formats.office.values import DESCRIPTION, descriptions
from beamscope.engine.formats.word.looks import Looks
from beamscope.engine.formats.word.markup import attribute
from beamscope.engine.formats.word.stories import StoryReader
from beamscope.engine.formats.word.styles import EFFECTS, Styles
from beamscope.engine.formats.word.tags import tag_markup
from beamscope.engine.formats.word.writing import bindings, renumber_revisions

_PLACES = {"header": "Header", "footer": "Footer", "footnotes": "Footnote", "endnotes": "Endnote",
    "comments": "Comment"}  # fmt: skip
_WORD = regex.compile(r"\p{L}{2}|\p{Han}")


class WordDocument(DocumentWithCharts):
    APPLICATION = Application("Word", "a Word document", ".docx", ".doc")

    def __init__(self, file: Source) -> None:
        self._looks = Looks(languages.is_right_to_left(file.source))
        super().__init__(file)
        # Projects from before descriptions were read have translations for the other units. Were a
        # description to come before a caption with the same words, migration could give it the caption's.
        self.units.sort(key=lambda unit: unit.place.lower().endswith(DESCRIPTION))

    def markup(self, unit: Unit) -> dict[str, str]:
        return self._markup[unit.key] if unit.codes else {}

    @cached_property
    def _markup(self) -> dict[str, dict[str, str]]:
        """By key. The parts are read again, so that only an export pays for it."""
        found: dict[str, dict[str, str]] = {}
        for name, part in self._parts.items():
            for paragraph in self._paragraphs(part, self._root(name)):
                for passage, key in self._keyed(paragraph):
                    found.setdefault(key, tag_markup(passage))
        return found

    def _find_parts(self) -> list[Part]:
        main = self._package.main_part("document")
        related = self._package.related(main)
        styles = dict(related).get("styles", "")
        self._styles = self._package.read_once(styles, _read_styles)
        stories = [Part(main, "document", "")]
        for wanted, place in _PLACES.items():
            stories += [Part(name, kind, place) for kind, name in sorted(related) if kind == wanted]
        self._note_related(stories)
        for kind, name in related:
            if kind == "numbering" and self._package.read_once(name, _has_numbering_words):
                self._found.add("numbering words")
        return self._with_workbooks(
            stories + [each for s in stories for each in graphic_parts(self._package, s)]
        )

    def _paragraphs(self, part: Part, root: Element) -> Iterator[Paragraph]:
        if part.kind in GRAPHICS:
            yield from graphic_paragraphs(part, root)
            return
        yield from descriptions(part, root)  # First, since writing a paragraph may reorder its pictures.
        has_bindings = root.find(".//{*}dataBinding") is not None
        for paragraph in StoryReader(part.name, self._looks, self._styles, self._found).story(
            root, part.place
        ):
            if has_bindings and bindings(paragraph.passages):
                self._found.add("bound")
            yield paragraph

    def _finish(self, roots: Mapping[str, Element]) -> Mapping[str, Element | bytes]:
        renumber_revisions(list(roots.values()))
        return super()._finish(roots)


def _read_styles(package: Package, part: str) -> Styles:
    """Styles are often the largest part by far, and parsing them is of no use if none has an effect."""
    return Styles(package.parse(part).getroot() if package.mentions(part, EFFECTS) else None)


def _has_numbering_words(package: Package, part: str) -> bool:
    return any(_WORD.search(attribute(label, "val")) for label in package.parse(part).iter("{*}lvlText"))
