"""PowerPoint presentations (.pptx): each slide with its graphics, notes and comments, then the masters."""

from collections.abc import Iterator

from beamscope.engine.formats.excel.embedded import DocumentWithCharts
from beamscope.engine.formats.office.drawing import drawn_paragraphs
from beamscope.engine.formats.office.graphics import GRAPHICS, graphic_paragraphs, graphic_parts
from beamscope.engine.formats.office.package import Application
from beamscope.engine.formats.office.paragraphs import Paragraph, Part, within
from beamscope.engine.formats.office.pieces import Element
from beamscope.engine.formats.office.values import Slot, descriptions, value

_MASTERS = {"slideMaster": "Master", "notesMaster": "Notes master", "handoutMaster": "Handout master"}
_ATTACHED = {"notesSlide": "notes", "comments": "comment"}
_COPIED_TO_SLIDES = ("ftr", "hdr", "dt")  # The types of placeholder whose text is no mere prompt.


class PowerPointDocument(DocumentWithCharts):
    APPLICATION = Application("PowerPoint", "a PowerPoint presentation", ".pptx", ".ppt")

    def _find_parts(self) -> list[Part]:
        main = self._package.main_part("presentation")
        hosts = [*self._slides(main), *self._masters(main)]
        self._note_related(hosts)
        parts = [part for host in hosts for part in (host, *graphic_parts(self._package, host))]
        return self._with_workbooks([*parts, Part(main, "presentation", "Section")])

    def _slides(self, main: str) -> Iterator[Part]:
        entries = self._root(main).iterfind("{*}sldIdLst/{*}sldId")
        for number, (_, slide) in enumerate(self._package.listed(main, entries), 1):
            yield Part(slide, "slide", place := f"Slide {number}")
            for kind, name in self._package.related(slide):
                if kind in _ATTACHED:
                    yield Part(name, kind, within(place, _ATTACHED[kind]))

    def _masters(self, main: str) -> Iterator[Part]:
        for kind, master in self._package.related(main):
            if kind in _MASTERS:
                yield Part(master, "master", _MASTERS[kind])
                layouts = (name for kind, name in self._package.related(master) if kind == "slideLayout")
                yield from (Part(name, "master", "Layout") for name in layouts)

    def _paragraphs(self, part: Part, root: Element) -> Iterator[Paragraph]:
        if part.kind in GRAPHICS:
            yield from graphic_paragraphs(part, root)
        elif part.kind == "presentation":
            for number, section in enumerate(root.iterfind(".//{*}sectionLst/{*}section"), 1):
                yield value(f"{part.name}#{number}", section, part.place, Slot("name"))
        elif part.kind == "master":  # The layouts repeat their master's footer.
            yield from drawn_paragraphs(part, root, "masters", _is_shown_on_slides)
            yield from descriptions(part, root)
        else:
            yield from drawn_paragraphs(part, root)
            for number, comment in enumerate(root.iterfind("{*}cm/{*}text"), 1):
                yield value(f"{part.name}#comment{number}", comment, part.place)
            yield from descriptions(part, root)


def _is_shown_on_slides(paragraph: Element) -> bool:
    """False for a master's prompts, such as "Click to add title"."""
    holders = [
        each for shape in paragraph.iterancestors("{*}sp") for each in shape.iterfind("*/{*}nvPr/{*}ph")
    ]
    return all(holder.get("type") in _COPIED_TO_SLIDES for holder in holders)
