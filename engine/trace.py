"""The record of one search on one segment."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from beamscope.engine import tracefile
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import (
    ROOT,
    Event,
    Expansion,
    Finished,
    Flag,
    Hypothesis,
    Node,
    Review,
    Signature,
    Started,
    Step,
)
from beamscope.engine.findings import Finding, HeadKind, Question
from beamscope.engine.tracefile import Record, Role

if TYPE_CHECKING:
    from beamscope.engine.sharing.arrays import Attention
    from beamscope.engine.sharing.figures import Figure


class Trace:
    """Events, accumulated. A Trace needs no model, and is the same whether live, replayed or reopened.

    The constructor, `add`, `graft` and `given` serve the window, and are not public.
    """

    def __init__(self, started: Started) -> None:
        self.started = started
        self.steps: list[Step] = []
        self.finished: Finished | None = None
        self.given: tuple[Node, ...] = ()  # See `graft`.
        self.findings: dict[Question, Finding] = {}  # What was asked about the model afterwards.
        self._nodes: dict[int, Node] = {}
        self._expansions: dict[int, Expansion] = {}

    @classmethod
    def from_events(cls, events: Iterable[Event]) -> Self:
        stream = iter(events)
        first = next(stream, None)
        if not isinstance(first, Started):
            raise BeamscopeError("A trace begins with a Started event.")
        trace = cls(first)
        for event in stream:
            trace.add(event)
        return trace

    def add(self, event: Event) -> None:
        if isinstance(event, Started) or self.finished is not None:
            raise BeamscopeError("A trace holds one search: start a new Trace for the next.")
        if isinstance(event, Finished):
            self.finished = event
            return
        self.steps.append(event)
        self._nodes.update((node.id, node) for node in event.nodes)
        self._expansions.update((expansion.node, expansion) for expansion in event.expansions)

    def graft(self, nodes: Sequence[Node], expansions: Sequence[Expansion]) -> None:
        """Add a branch that the search did not take, in place of any earlier one. It is not saved."""
        for node in self.given:
            del self._nodes[node.id]
            self._expansions.pop(node.id, None)
        self.given = tuple(nodes)
        self._nodes.update((node.id, node) for node in nodes)
        for expansion in expansions:
            known = self._expansions.get(expansion.node, expansion)
            listed = {candidate.piece.id for candidate in known.candidates}
            new = tuple(each for each in expansion.candidates if each.piece.id not in listed)
            mass = max(known.remaining_mass - sum(math.exp(each.log_prob) for each in new), 0.0)
            self._expansions[expansion.node] = replace(
                known, candidates=known.candidates + new, remaining_mass=mass
            )

    def events(self) -> Iterator[Event]:
        yield self.started
        yield from self.steps
        if self.finished is not None:
            yield self.finished

    @property
    def source(self) -> str:
        return self.started.source

    @property
    def signature(self) -> Signature:
        return self.started.signature

    @property
    def hypotheses(self) -> tuple[Hypothesis, ...]:
        """Best first. Empty until the search has finished."""
        return self.finished.hypotheses if self.finished else ()

    @property
    def best(self) -> Hypothesis:
        if not self.hypotheses:
            raise BeamscopeError("This search has not finished, so it has no best hypothesis.")
        return self.hypotheses[0]

    @property
    def flags(self) -> tuple[Flag, ...]:
        return self.finished.flags if self.finished else ()

    @property
    def review(self) -> Review | None:
        """Risks and word links for the best hypothesis, if the model was run and asked to translate."""
        return self.finished.review if self.finished else None

    def node(self, node_id: int) -> Node:
        return self._nodes[node_id]

    def path(self, node_id: int) -> list[Node]:
        """The nodes from the first token to this one."""
        path = []
        while node_id != ROOT:
            path.append(self._nodes[node_id])
            node_id = path[-1].parent
        return path[::-1]

    def children(self, node_id: int) -> list[Node]:
        searched = (node for step in self.steps for node in step.nodes)
        return [node for node in (*searched, *self.given) if node.parent == node_id]

    def __contains__(self, node_id: int) -> bool:
        return node_id in self._nodes

    def expansion(self, node_id: int) -> Expansion | None:
        """What the model predicted after a node, if the search asked it."""
        return self._expansions.get(node_id)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_entries(path, [TraceEntry(self)])

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Trace":
        """The first trace in a `.beamtrace` file."""
        return Trace.load_all(path)[0]

    @staticmethod
    def load_all(path: str | os.PathLike[str]) -> "list[Trace]":
        return [entry.trace for entry in read_entries(path)]

    # The next five are for notebooks. `sharing` reads traces, so it is imported only when one is called.

    def to_dict(self) -> dict[str, Any]:
        """All but the attention, ready for `json.dumps`."""
        from beamscope.engine.sharing.data import as_dict

        return as_dict(self)

    def attention(
        self, kind: HeadKind = "cross", hypothesis: Hypothesis | None = None, *, words: bool = False
    ) -> "Attention":
        """`weights` as [layers, heads, rows, columns], with the labels of its `rows` and `columns`.

        They are of the best hypothesis unless another is given, and by token unless `words` is set. A word's
        weights are the sum over its columns and the mean over its rows.
        """
        from beamscope.engine.sharing.arrays import attention_of

        return attention_of(self, kind, hypothesis, words)

    def figure(self, view: str = "tree", **options: object) -> "Figure":
        """A view of `beamscope export` as SVG. The options are that command's, and so count from 1."""
        from beamscope.engine.sharing.figures import figure_of

        return figure_of(self, {"view": view, **options})

    def export(self, path: str | os.PathLike[str], view: str = "tree", **options: object) -> None:
        """Write that figure as .svg, .pdf or .png, or the whole search as one .html file."""
        from beamscope.engine.sharing.figures import export_trace

        export_trace(self, path, {"view": view, **options})

    def _repr_html_(self) -> str:
        from beamscope.engine.sharing.figures import notebook_html

        return notebook_html(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Trace):
            return NotImplemented
        return list(self.events()) == list(other.events())

    def __repr__(self) -> str:
        result = repr(self.best.text) if self.hypotheses else "unfinished"
        return f"<Trace {self.source!r} -> {result}, {len(self.steps)} steps>"


@dataclass(frozen=True)
class TraceEntry:
    """A trace with its place in a text, as a file holds it."""

    trace: Trace
    segment: int = 0
    role: Role = Role.TRANSLATION
    before: str = ""  # The separators around the segment in the source text.
    after: str = ""

    @classmethod
    def of(cls, record: Record) -> Self:
        ending = [record.finished] if record.finished else []
        trace = Trace.from_events([record.started, *record.steps, *ending])
        trace.findings = {finding.question: finding for finding in record.findings}
        return cls(trace, record.segment, record.role, record.before, record.after)

    def record(self) -> Record:
        trace, place = self.trace, (self.segment, self.role, self.before, self.after)
        return Record(*place, trace.started, trace.steps, trace.finished, list(trace.findings.values()))


def read_entries(path: str | os.PathLike[str]) -> list[TraceEntry]:
    return [TraceEntry.of(record) for record in tracefile.read(path)]


def write_entries(path: str | os.PathLike[str], entries: Sequence[TraceEntry]) -> None:
    tracefile.write(path, [entry.record() for entry in entries])


def encode_entries(entries: Sequence[TraceEntry]) -> bytes:
    return tracefile.encode([entry.record() for entry in entries])


def decode_entries(content: bytes) -> list[TraceEntry]:
    """Raises ValueError unless the traces hold together."""
    return [TraceEntry.of(record) for record in tracefile.decode(content)]
