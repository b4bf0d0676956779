"""Giving each tag a slot in the translation, so that pairs nest as they do in the source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from beamscope.engine.document.tags.anchors import Anchor, Anchors, trimmed
from beamscope.engine.document.tags.masking import Masked, MaskedPart
from beamscope.engine.events import Span
from beamscope.engine.formats.subtitles.cue_passage import CUE_BREAK
from beamscope.engine.text.tagged import Side, Tag


class Slot(NamedTuple):
    mark: MaskedPart | None  # None where a stand-in is one too many.
    span: Span  # What it replaces in the model's text.
    is_guess: bool = False


@dataclass(eq=False)
class _Node:
    first: MaskedPart
    last: MaskedPart  # The same, unless it is a pair.
    children: list["_Node"] = field(default_factory=list)


class Layout:
    def __init__(self, source: Masked, text: str, anchors: Anchors) -> None:
        self._source, self._text, self._anchors = source, text, anchors

    def slots(self, marks: Sequence[MaskedPart], start: int) -> list[Slot]:
        """In order, none before `start`."""
        return list(self._within(_tree(marks), None, (start, len(self._text))))

    def _within(self, nodes: list[_Node], parent: _Node | None, room: Span) -> Iterator[Slot]:
        wanted = {node: self._anchor(node, parent, room) for node in nodes}
        given: dict[_Node, Span] = {}
        # Short pairs choose first, and lone tags last.
        for node in sorted(nodes, key=lambda n: (n.first is n.last, wanted[n].span[1] - wanted[n].span[0])):
            given[node] = self._free_part(node, wanted[node].span, room, given)
        for node in sorted(nodes, key=lambda n: (*given[n], n.first.index)):
            start, end = given[node]
            was = wanted[node].span
            is_moved = (
                start == end and was != (start, end) and (was[0] < was[1] or node.first.tag is not None)
            )
            is_guess = wanted[node].is_guess or is_moved or (parent is not None and was != (start, end))
            yield Slot(node.first, (start, start), is_guess)
            if node.last is not node.first:
                yield from self._within(node.children, node, (start, end))
                yield Slot(node.last, (end, end), is_guess)

    def _anchor(self, node: _Node, parent: _Node | None, room: Span) -> Anchor:
        text = self._source.text
        outer = trimmed(text, parent.first.span[1], parent.last.span[0]) if parent else (0, len(text))
        start, end = node.first.span[0], node.last.span[1]
        if node.first.text in self._source.names:  # A placeholder that the model lost.
            return Anchor(self._anchors.point(start).span, True)
        if node.first.is_carried and (anchor := self._anchors.after_copy(start)):
            return anchor
        if node.first.tag and node.first.tag.number in self._source.endings:
            return self._anchors.ending(start, end)
        if end <= outer[0] or start >= outer[1]:
            edge = room[end > outer[0]]
            return Anchor((edge, edge))
        if start <= outer[0] and end >= outer[1]:
            return Anchor(trimmed(self._text, *room))
        if node.first.is_carried:
            return self._anchors.raised_mark(start)
        if node.first.tag and self._source.label(node.first.text) == CUE_BREAK:
            return self._anchors.cue_gap(start)
        if node.first.separates:
            return self._anchors.gap(start)
        return self._anchors.point(start) if start == end else self._anchors.stretch(start, end)

    def _free_part(self, node: _Node, span: Span, room: Span, given: dict[_Node, Span]) -> Span:
        start, end = (min(max(each, room[0]), room[1]) for each in span)
        taken = sorted(each for each in given.values() if each[0] < end and start < each[1])
        edges = [(start, start), *taken, (end, end)]
        parts = [trimmed(self._text, a[1], b[0]) for a, b in pairwise(edges) if a[1] < b[0]]
        if parts := [part for part in parts if part[0] < part[1]]:
            return max(parts, key=lambda part: part[1] - part[0])
        for other, (first, last) in given.items():
            if first < start < last or (first == start < min(last, end)):
                start = first if node.first.index < other.first.index else last
                break
        return start, start


def _tree(marks: Sequence[MaskedPart]) -> list[_Node]:
    """A tag whose partner is not among these stands outside every pair."""
    present = {mark.tag for mark in marks}
    roots: list[_Node] = []
    opened: list[_Node] = []
    for mark in marks:
        tag, node = mark.tag, _Node(mark, mark)
        siblings = opened[-1].children if opened else roots
        if tag is None or tag.side is Side.ALONE:
            siblings.append(node)
        elif Tag(tag.number, Side(1 - tag.side)) not in present:
            roots.append(node)
        elif tag.side is Side.OPEN:
            siblings.append(node)
            opened.append(node)
        elif opened:
            opened.pop().last = mark
        else:
            roots.append(node)
    return roots
