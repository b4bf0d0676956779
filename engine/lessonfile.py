"""Lessons, and the `.beamlesson` file: a zip of pages and the traces that they show."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal, Self, TypeAlias

import msgspec

from beamscope.engine import tracefile
from beamscope.engine.alignment.attention import Kind
from beamscope.engine.alignment.ibm1 import MOST_ITERATIONS
from beamscope.engine.analysis.experiment import ChartName, Outcome
from beamscope.engine.analysis.reconstruction import Reconstruction
from beamscope.engine.analysis.reranking import Likelihood, Weights
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.findings import HeadKind, Method, Rival
from beamscope.engine.formats.registry import LESSON
from beamscope.engine.storage.archive import ArchiveFormat, member_names
from beamscope.engine.text.noise import Corruption, Noise
from beamscope.engine.trace import Trace, TraceEntry, decode_entries, encode_entries
from beamscope.engine.tracefile import Role, require

FORMAT = ArchiveFormat("beamlesson", "lesson file", "Remove some pages.")
_OUTLINE = "lesson.json"
_HEAVIEST = 3  # Of a reranking weight.

Index: TypeAlias = Annotated[int, msgspec.Meta(ge=0)]
Line: TypeAlias = Annotated[str, msgspec.Meta(pattern=r"\A[^\r\n]*\Z")]
Sentence: TypeAlias = Annotated[Line, msgspec.Meta(max_length=32_767)]  # What a line editor holds.
Drawing: TypeAlias = Literal["lines", "heatmap", "heads", "evidence"]
SearchDetail: TypeAlias = Literal["map", "unfolded", "tokens"]


class View(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What Explore shows of a recording. Segments, layers and heads count from 0."""

    segment: Index = 0
    role: Role = Role.TRANSLATION
    step: Index | None = None  # None is the last.
    hypothesis: int | None = None  # The node that it ends at. None is the leader.
    token: int | None = None  # A node.
    inspect: bool = True
    panel: str | None = None  # The enlarged one. None shows them all.
    subwords: bool = False
    pruned: bool = True
    detail: SearchDetail = "tokens"  # A page that does not name it was recorded from the token tree.
    fit: bool = False  # The whole token tree.
    attention: Kind = Kind.LINKS
    drawing: Drawing = "lines"
    method: Method = "occlusion"  # Of attribution.
    rival: Rival | None = None  # For the word of `token`.
    layer: Index | None = None  # None is the mean.
    head: Index | None = None
    head_kind: HeadKind = "cross"  # The attention that the Head panel works through.
    source_token: Index | None = None  # The encoder's query there. None follows the selected token.


class _Page(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    caption: str = ""
    recording: str | None = None  # A key of the lesson's recordings.
    view: View = View()


class TracePage(_Page, frozen=True, tag="trace"):
    """A recording, in Explore."""


class Ibm1Page(_Page, frozen=True, tag="ibm1"):
    """IBM Model 1, trained when the page is shown. It links the words of the page's recording."""

    corpus: Annotated[tuple[tuple[Line, Line], ...], msgspec.Meta(min_length=1)]
    iterations: Annotated[int, msgspec.Meta(ge=1, le=MOST_ITERATIONS)]
    words: tuple[str, str]  # The source word and the target word whose tables are shown.


class BleuPage(_Page, frozen=True, tag="bleu"):
    """BLEU for one sentence, worked out when the page is shown."""

    output: Sentence
    references: Annotated[tuple[Sentence, ...], msgspec.Meta(min_length=1)]
    language: str


class WhatIfPage(_Page, frozen=True, tag="what-if"):
    """The two runs of its recording side by side: with every attention head, then with some off."""


class NoisePage(_Page, frozen=True, tag="noise"):
    """One text under BART's kinds of noise, and what a model made of each."""

    corruptions: Annotated[tuple[Corruption, ...], msgspec.Meta(min_length=1)]
    reconstructions: tuple[Reconstruction, ...]
    selected: Noise | None = None  # The marked row. None is that of the text without noise.


class ExperimentPage(_Page, frozen=True, tag="experiment"):
    """What one of the Lab's experiments found, on one seed or several."""

    outcomes: Annotated[tuple[Outcome, ...], msgspec.Meta(min_length=1)]
    charts: tuple[ChartName, ...] = ()  # With none, those of the experiment's figure.


class RerankPage(_Page, frozen=True, tag="rerank"):
    """Its recording's n-best list, reranked by the noisy channel."""

    channel_model: str
    language_model: str
    channel: tuple[Likelihood, ...]  # Of the source, given each hypothesis.
    fluency: tuple[Likelihood, ...]  # Of each hypothesis.
    weights: Weights


Page: TypeAlias = ExperimentPage | TracePage | WhatIfPage | Ibm1Page | BleuPage | NoisePage | RerankPage
"""A new kind of page joins this union, and gets an exhibit in gui/lessons/player.py."""


@dataclass(frozen=True)
class Lesson:
    title: str = ""
    pages: tuple[Page, ...] = ()
    recordings: Mapping[str, Sequence[TraceEntry]] = field(default_factory=dict)

    def with_page(self, page: Page, entries: Sequence[TraceEntry] = (), at: int | None = None) -> Self:
        """The traces are copied, since a live one goes on growing. Pages that show the same share them."""
        recordings, key = dict(self.recordings), None
        if entries:
            content = encode_entries(entries)
            key = hashlib.sha256(content).hexdigest()[:16]
            recordings[key] = decode_entries(content)
        pages = list(self.pages)
        pages.insert(len(pages) if at is None else at, msgspec.structs.replace(page, recording=key))
        return replace(self, pages=tuple(pages), recordings=recordings)

    def with_pages(self, pages: Sequence[Page]) -> Self:
        """Its own pages, reordered, reworded or fewer."""
        used = {page.recording: self.recordings[page.recording] for page in pages if page.recording}
        return replace(self, pages=tuple(pages), recordings=used)

    def entries(self, page: Page) -> list[TraceEntry]:
        return list(self.recordings[page.recording]) if page.recording else []


@dataclass
class _Outline:
    title: str
    pages: tuple[Page, ...]


def write(path: str | os.PathLike[str], lesson: Lesson) -> None:
    if not lesson.pages:
        raise BeamscopeError("This lesson has no page yet. Add one before saving it.")
    members = {
        _OUTLINE: msgspec.json.format(msgspec.json.encode(_Outline(lesson.title, lesson.pages))),
        **{_member(key): encode_entries(entries) for key, entries in lesson.recordings.items()},
    }
    FORMAT.write(path, members)


def read(path: str | os.PathLike[str]) -> Lesson:
    with FORMAT.open(path) as read_member:
        outline = msgspec.json.decode(read_member(_OUTLINE), type=_Outline)
        require(bool(outline.pages), "it has no page")
        keys = dict.fromkeys(page.recording for page in outline.pages)
        recordings = {key: decode_entries(read_member(_member(key))) for key in keys if key}
        lesson = Lesson(outline.title, outline.pages, recordings)
        for number, page in enumerate(lesson.pages, 1):
            if page.recording or isinstance(page, TracePage | WhatIfPage | RerankPage):
                fault = _fault(page.view, lesson.entries(page))
                require(not fault, f"page {number} shows {fault} that its recording lacks")
            if isinstance(page, WhatIfPage):
                is_finished = [entry.trace.finished is not None for entry in lesson.entries(page)]
                require(is_finished == [True, True], f"page {number} does not have two finished runs")
            if isinstance(page, RerankPage):
                trace = shown_trace(page.view, lesson.entries(page))
                count = len(trace.hypotheses) if trace else 0
                is_scored = 0 < count == len(page.channel) == len(page.fluency)
                require(is_scored, f"page {number} does not have scores for each hypothesis")
                require(max(map(abs, page.weights)) <= _HEAVIEST, f"page {number} has a weight out of range")
        return lesson


def read_title(path: str | os.PathLike[str]) -> str:
    """Without reading the recordings."""
    with FORMAT.open(path) as read_member:
        return msgspec.json.decode(read_member(_OUTLINE), type=_Outline).title


def is_lesson(path: Path) -> bool:
    """By what the file holds, or where that cannot be told, by its name."""
    names = member_names(path)
    return _OUTLINE in names or (tracefile.RECORDS not in names and LESSON.matches(path))


def shown_trace(view: View, entries: Sequence[TraceEntry]) -> Trace | None:
    return next((e.trace for e in entries if (e.segment, e.role) == (view.segment, view.role)), None)


def node_ids(trace: Trace) -> set[int]:
    return {node.id for step in trace.steps for node in step.nodes}


def _member(key: str) -> str:
    return f"recordings/{key}.msgpack"


def _fault(view: View, entries: Sequence[TraceEntry]) -> str:
    if (trace := shown_trace(view, entries)) is None:
        return "a trace"
    if (view.step or 0) > len(trace.steps):
        return "a step"
    if {view.hypothesis, view.token} - {None} - node_ids(trace):
        return "a token"
    if view.source_token is not None and view.source_token >= len(trace.started.source_tokens):
        return "a source token"
    attention = next((each.source_attention for step in trace.steps for each in step.expansions), None)
    layers, heads = (0, 0) if attention is None else attention.shape[:2]
    if (encoder := trace.started.encoder_attention) is not None:
        layers, heads = max(layers, encoder.shape[0]), max(heads, encoder.shape[1])
    chosen = ((view.layer, layers), (view.head, heads))
    return "a head" if any(index is not None and index >= count for index, count in chosen) else ""
