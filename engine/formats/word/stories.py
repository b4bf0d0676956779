"""Finding the paragraphs of one part, wherever they lie."""

from collections import defaultdict, deque
from collections.abc import Iterator

from beamscope.engine.formats.office.paragraphs import Paragraph
from beamscope.engine.formats.office.passages import Passage
from beamscope.engine.formats.office.pieces import Element
from beamscope.engine.formats.word.looks import Looks
from beamscope.engine.formats.word.markup import name_of
from beamscope.engine.formats.word.paragraphs import ParagraphReader, is_chosen
from beamscope.engine.formats.word.styles import Styles
from beamscope.engine.formats.word.writing import WordWriter

_SKIPPED = {"del", "moveFrom", "tblPr", "tblGrid", "trPr", "tcPr", "sectPr", "sdtPr", ":oMath", ":oMathPara"}
_STORIES = {"txbxContent", "footnote", "endnote", "comment"}
_PLACES = {"tbl": "table", "txbxContent": "text box"}


class StoryReader:
    def __init__(self, name: str, looks: Looks, styles: Styles, found: set[str]) -> None:
        self._name, self._looks, self._styles, self._found = name, looks, styles, found
        self._count = 0

    def story(self, root: Element, place: str) -> Iterator[Paragraph]:
        """One at a time, so that memory stays small. Each may be rewritten as it comes."""
        reader = ParagraphReader(self._looks, self._styles, self._found)
        for child in root:
            yield from self._visit(child, place, reader)
        if any(field.separator is None or not field.is_worded for field in reader.fields):
            self._found.add("open field")

    def _visit(self, element: Element, place: str, reader: ParagraphReader) -> Iterator[Paragraph]:
        name = name_of(element.tag)
        if name in _PLACES and _PLACES[name] not in place.lower():
            place = f"{place}, {_PLACES[name]}" if place else _PLACES[name].capitalize()
        if name == "p":
            yield from self._paragraph(element, place, reader)
        elif name in _STORIES:
            yield from self.story(element, place)
        elif name == ":AlternateContent":
            yield from self._alternatives(element, place, reader)
        elif name == "sdt" and is_chosen(element):
            self._found.add("control")
        elif name in ("t", ":t"):
            if any(map(str.isalpha, element.text or "")):
                self._found.add("stray")
        elif name == ":textpath" and element.get("string"):
            self._found.add("WordArt")
        elif name not in _SKIPPED:
            for child in element:
                yield from self._visit(child, place, reader)

    def _paragraph(self, element: Element, place: str, reader: ParagraphReader) -> Iterator[Paragraph]:
        self._count += 1
        yield Paragraph(f"{self._name}#{self._count}", element, place, reader.paragraph(element), WordWriter)
        kept, reader.kept = reader.kept, []
        for each in kept:
            yield from self._visit(each, place, reader)

    def _alternatives(self, element: Element, place: str, reader: ParagraphReader) -> Iterator[Paragraph]:
        """Word stores a text box twice, for new and old readers. Passages that agree share a key."""
        earlier: list[tuple[Passage, str]] = []
        for branch in element:
            keys: defaultdict[str, deque[str]] = defaultdict(deque)
            for passage, key in earlier:
                keys[passage.source].append(key)
            for paragraph in self._visit(branch, place, reader):
                for passage, key in paragraph.passages.items():
                    if keys[passage.source]:
                        paragraph.passages[passage] = keys[passage.source].popleft()
                    else:
                        earlier.append((passage, key))
                yield paragraph
