"""Writing Word's runs."""

from collections.abc import Iterable
from copy import deepcopy
from itertools import count

import regex
from lxml import etree

from beamscope.engine.formats.office.passages import Passage
from beamscope.engine.formats.office.pieces import Element, Leaf, Piece, qualified
from beamscope.engine.formats.office.writing import LINE_ENDS, PRESERVE, ParagraphWriter, wrapped
from beamscope.engine.formats.word.language import mark_paragraph, mark_run
from beamscope.engine.formats.word.markup import name_of

_SPECIAL = regex.compile(rf"({LINE_ENDS}|[\t\u2011\xad])")
_ELEMENTS = {"\t": "tab", "\u2011": "noBreakHyphen", "\xad": "softHyphen"}  # The others end a line.


class WordWriter(ParagraphWriter):
    def write(self, paragraph: Element, pieces: list[Piece]) -> None:
        for binding in bindings(passage for passage, _ in self._starts.values()):
            binding.getparent().remove(binding)  # type: ignore[union-attr]
        super().write(paragraph, pieces)
        mark_paragraph(self._language, paragraph)

    def _content(self, parent: Element) -> list[Element]:
        return [child for child in parent if name_of(child.tag) in ("r", "proofErr", "ins", "moveTo")]

    def _keep(self, parent: Element, leaf: Leaf) -> None:
        if leaf.element is None:
            fill_run(_new_run(parent, leaf), leaf.text)
        else:
            (wrapped(parent, leaf) if leaf.run is None else _new_run(parent, leaf)).append(leaf.element)

    def _add(self, parent: Element, model: Leaf, text: str) -> None:
        for part, is_complex in self._language.by_script(text):
            fill_run(run := _new_run(parent, model), part)
            mark_run(self._language, run, is_complex)


def bindings(passages: Iterable[Passage]) -> list[Element]:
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


def renumber_revisions(roots: list[Element]) -> None:
    """A tracked change that now lies in several runs needs a number for each."""
    changes = [each for root in roots for each in root.iter("{*}ins", "{*}moveTo", "{*}rPrChange")]
    seen: set[str | None] = set()
    numbers = count(2**30)  # Far above Word's own, which count from 0.
    taken = {change.get(qualified(change, "id")) for change in changes}
    for change in changes:
        if (number := change.get(key := qualified(change, "id"))) in seen:
            change.set(key, next(str(new) for new in numbers if str(new) not in taken))
        seen.add(number)


def _new_run(parent: Element, leaf: Leaf) -> Element:
    assert leaf.run is not None
    run = etree.SubElement(wrapped(parent, leaf), leaf.run.tag)
    if (properties := next(leaf.run.iterchildren(qualified(run, "rPr")), None)) is not None:
        run.append(deepcopy(properties))
    return run


def fill_run(run: Element, text: str) -> None:
    for index, part in enumerate(_SPECIAL.split(text)):
        if index % 2:
            etree.SubElement(run, qualified(run, _ELEMENTS.get(part, "br")))
        elif part:
            etree.SubElement(run, qualified(run, "t"), PRESERVE).text = part
