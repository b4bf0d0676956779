"""What is marked in a segment's two texts: terms, flags, risky words, and what is searched for."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from beamscope.engine.document.rows import Row
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.text.tagged import to_tagged
from beamscope.gui.inspection.doubt import doubt_mark
from beamscope.gui.inspection.pane import flag_marks
from beamscope.gui.inspection.scored_text import Scored
from beamscope.gui.widgets.marked_editor import Mark, Underline
from beamscope.gui.widgets.theme import appearance

Sought = regex.Pattern[str] | None


def source_marks(bench: Workbench, row: Row, sought: Sought) -> list[Mark]:
    colours = appearance().colours
    line = Underline.SingleUnderline, colours.finished
    terms = (
        Mark(hit.span, colours.tint(colours.finished, 0.16), underline=line)
        for hit in bench.glossary.find(bench.wording(row))
    )
    flags = flag_marks((span for flag in row.flags for span in flag.source_spans), 0)
    return placed(row.source, *terms, *flags) + list(_found(row.source, sought))


def target_marks(row: Row, sought: Sought) -> list[Mark]:
    words = () if row.state == "confirmed" else row.words
    doubts = filter(None, (doubt_mark(Scored.of(word)) for word in words))
    flags = flag_marks((span for flag in row.flags for span in flag.target_spans), 0)
    return placed(row.target or "", *doubts, *flags) + list(_found(row.target or "", sought))


def placed(tagged: str, *marks: Mark) -> list[Mark]:
    """From the plain text's positions to the tagged one's."""
    return [replace(mark, span=to_tagged(tagged, mark.span)) for mark in marks]


def _found(tagged: str, sought: Sought) -> Iterator[Mark]:
    colours = appearance().colours
    return (
        Mark(hit.span(), colours.tint(colours.accent, 0.35))
        for hit in (sought.finditer(tagged) if sought else ())
    )
