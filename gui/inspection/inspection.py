"""The one selection that every panel shares: a trace, a step, a hypothesis, a token, and what is hovered."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from beamscope.engine.alignment.attention import AttentionMap, Kind, attention_map
from beamscope.engine.alignment.links import WordLinks, link_words
from beamscope.engine.analysis.attribution import AskedWords, about_all, about_word
from beamscope.engine.analysis.evidence import evidence_of
from beamscope.engine.analysis.moments import Moment, key_moments, least_sure_token
from beamscope.engine.analysis.standings import Standing, is_final, standings
from beamscope.engine.analysis.units import Branch, TokenGroup
from beamscope.engine.events import ROOT, Fate, Finished, Flag, Node, Span
from beamscope.engine.findings import DEFAULT_METHOD, AttributionQuestion, Method, Rival
from beamscope.engine.quality.dismissal import undismissed
from beamscope.engine.trace import Trace
from beamscope.gui.inspection.questions import Questions
from beamscope.gui.inspection.scored_text import ScoredText, of_branch

Side = Literal["source", "target"]
T = TypeVar("T")

_GATHERING_MS = 10  # Steps that come within this time are announced together.


@dataclass(frozen=True)
class Highlight:
    """A hovered word and its partners, as spans of the source and of the hypothesis on show."""

    source: tuple[Span, ...] = ()
    target: tuple[Span, ...] = ()

    def touches(self, side: Side, span: Span | None) -> bool:
        return span is not None and any(a < span[1] and span[0] < b for a, b in getattr(self, side))


class Inspection(QObject):
    changed = Signal()
    highlight_changed = Signal()
    rival_chosen = Signal()  # In another panel than the one that shows the evidence.
    noise_wanted = Signal(object)  # A Corruption, whose text, rate and seed are to be tried live.
    experiment_wanted = Signal(str)  # The name of one that is to be shown in the Lab.
    what_if_wanted = Signal(object)  # The names of heads to switch off, which may be none.
    picked = Signal(object, int)  # The user chose a trace's finished hypothesis, by its node.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.trace: Trace | None = None
        self.subwords = False
        self.raw = False  # Whether hovering follows raw attention in place of word links.
        self.layer: int | None = None
        self.head: int | None = None
        self.highlight = Highlight()
        self.questions = Questions(self)
        self.questions.advanced.connect(self.changed)
        self._cursor: int | None = None  # None follows the search as it grows.
        self.chosen: int | None = None
        self._focus: int | None = None
        self._moments: tuple[Finished | None, list[Moment]] = None, []
        self._moment: Moment | None = None
        self.method: Method = DEFAULT_METHOD
        self._rival: tuple[Node | None, Rival | None] = None, None  # With the token that it was chosen for.
        self._derived: dict[object, Any] = {}
        self._dismissed: dict[str, list[Flag]] = {}  # By the sentence that they are about.
        self._gathering = QTimer(self, singleShot=True, interval=_GATHERING_MS)
        self._gathering.timeout.connect(self._change)

    @property
    def steps(self) -> int:
        return len(self.trace.steps) if self.trace else 0

    @property
    def cursor(self) -> int:
        return self.steps if self._cursor is None else self._cursor

    @property
    def is_final(self) -> bool:
        return self.trace is not None and is_final(self.trace, self.cursor)

    @property
    def standings(self) -> list[Standing]:
        return self._once("standings", lambda: standings(self.trace, self.cursor) if self.trace else [])

    @property
    def branch(self) -> Branch | None:
        """The hypothesis on show, as far as the cursor: the chosen one, or else the leader."""
        return self._once("branch", self._branch)

    @property
    def focus(self) -> Node | None:
        """The token on show: the chosen one, or else the newest, or at the end the least sure word's."""
        return self._once("focus", self._find_focus)[0]

    @property
    def focus_reason(self) -> str:
        """Why the token on show was chosen for the user. Empty if it is the user's choice, or the newest."""
        return self._once("focus", self._find_focus)[1]

    @property
    def moments(self) -> list[Moment]:
        finished = self.trace.finished if self.trace else None
        if finished is not self._moments[0]:
            self._moments = finished, key_moments(self.trace) if self.trace else []
        return self._moments[1]

    @property
    def moment(self) -> Moment | None:
        """The key moment that the user went to, for as long as its token is on show."""
        moment = self._moment
        return moment if moment in self.moments and moment and moment.node.id == self._focus else None

    @property
    def has_chosen_token(self) -> bool:
        return self._focus is not None

    @property
    def rival(self) -> Rival | None:
        """What the word on show is set against. It lapses when another token is selected."""
        return self._rival[1] if self._rival[0] is self.focus else None

    def asked_words(self) -> AskedWords | None:
        """The question about the evidence for the word on show."""
        branch, focus = self.branch, self.focus
        if branch is None or focus is None:
            return None
        return self._once("asked", lambda: about_word(branch, focus.depth - 1, self.method, self.rival))

    def attribution_question(self, asked: AskedWords) -> AttributionQuestion:
        """The question about all words in place of that about one, if the trace has its answer."""
        if self.branch and asked.question.rival is None:
            whole = about_all(self.branch, self.method).question
            if whole in self.branch.trace.findings:
                return whole
        return asked.question

    def attention(self, kind: Kind = Kind.SOURCE) -> AttentionMap | None:
        branch = self.branch
        if branch is None:
            return None
        if kind is Kind.LINKS:
            return AttentionMap.of_links(links) if (links := self.word_links()) else None
        return self._once(kind, lambda: attention_map(branch, kind, self.layer, self.head, self.subwords))

    def word_links(self) -> WordLinks | None:
        branch = self.branch
        return self._once(Kind.LINKS, lambda: link_words(evidence_of(branch))) if branch else None

    @property
    def scored_text(self) -> ScoredText:
        branch = self.branch
        return (
            self._once("scored_text", lambda: of_branch(branch, self.subwords)) if branch else ScoredText("")
        )

    def show(self, trace: Trace | None, chosen: int | None = None) -> None:
        """Show a trace, or take note that the one on show has grown."""
        if trace is not self.trace:
            if trace and self.trace and trace.signature.model != self.trace.signature.model:
                self.layer = self.head = None
            self.trace, self._cursor, self.chosen, self._focus = trace, None, chosen, None
            self.questions.turn_to(trace)
        self._change()

    def note_step(self) -> None:
        """The search has grown. A quick decoder takes steps more often than anything can be redrawn."""
        self._derived.clear()
        if not self._gathering.isActive():
            self._gathering.start()

    def seek(self, step: int) -> None:
        self._cursor = None if step >= self.steps else max(step, 0)
        self._focus = None
        self._change()

    def choose(self, node: int, token: int | None = None) -> None:
        """Show the hypothesis that ends at a node, and one of its tokens."""
        self.chosen, self._focus, self._moment = node, token, None
        self._announce_pick()
        self._change()

    def choose_moment(self, moment: Moment, *, rewind: bool = False) -> None:
        """Show a key moment's token. With `rewind`, show the search as it stood then."""
        if self.trace is None or moment not in self.moments:
            return
        if rewind:
            self._cursor = None if moment.step == self.steps else moment.step
        self.chosen, self._focus, self._moment = self.trace.best.node, moment.node.id, moment
        self._announce_pick()
        self._change()

    def show_given(self, node: int | None) -> None:
        """Show a translation that was only asked about, which does not make it the user's choice."""
        self._cursor, self.chosen, self._focus = None, node, None
        self._change()

    def choose_token(self, node: int) -> None:
        """Show a token, within the hypothesis on show if that has it, or else within the best that does."""
        trace = self.trace
        if trace is None or self.branch is None or node not in trace:
            return  # A panel that has not been redrawn yet may still offer the previous trace's nodes.
        if all(each.id != node for each in self.branch.nodes):
            ends = [node.id for node in (*(each.node for each in self.standings), *trace.given[-1:])]
            self.chosen = next((end for end in ends if any(n.id == node for n in trace.path(end))), node)
            self._announce_pick()
        self._focus = node
        self._change()

    def choose_unit(self, unit: TokenGroup) -> None:
        """Show the least probable token of a word of the hypothesis on show."""
        if self.branch and unit.tokens[-1] < len(self.branch.nodes):
            nodes = [self.branch.nodes[index] for index in unit.tokens]
            self.choose_token(min(nodes, key=lambda node: node.log_prob).id)

    def move_focus(self, by: int) -> bool:
        """Show the next or previous word of the hypothesis on show, if there is one."""
        if self.branch is None or self.focus is None:
            return False
        units, token = self.branch.units(self.subwords), self.focus.depth - 1
        index = next(index for index, unit in enumerate(units) if token in unit.tokens) + by
        if 0 <= index < len(units):
            self.choose_unit(units[index])
        return 0 <= index < len(units)

    def choose_head(self, layer: int | None, head: int | None) -> None:
        self.layer, self.head = layer, head
        self._change()

    def set_subwords(self, subwords: bool) -> None:
        self.subwords = subwords
        self._change()

    def set_method(self, method: Method) -> None:
        self.method = method
        self._change()

    def set_rival(self, rival: Rival | None) -> None:
        self._rival = self.focus, rival
        self._change()

    def set_raw(self, raw: bool) -> None:
        self.raw = raw
        self._change()

    def hover(self, side: Side, position: int | None) -> None:
        """Light up the word at a character position, and the words that it is linked to."""
        highlight = Highlight()
        kind = Kind.SOURCE if self.raw or self.word_links() is None else Kind.LINKS
        if position is not None and (links := self.attention(kind)):
            units, others = (links.columns, links.rows) if side == "source" else (links.rows, links.columns)
            hits = [
                i for i, unit in enumerate(units) if unit.span and unit.span[0] <= position < unit.span[1]
            ]
            if hits:
                partners = (links.partners_of_column if side == "source" else links.partners_of_row)(hits[-1])
                own, theirs = _spans([units[hits[-1]]]), _spans([others[index] for index in partners])
                highlight = Highlight(own, theirs) if side == "source" else Highlight(theirs, own)
        self.set_highlight(highlight)

    def dismiss(self, sentence: str, *flags: Flag) -> None:
        """Set flags of a source sentence aside, for as long as the window is open."""
        self._dismissed.setdefault(sentence, []).extend(flags)
        self._change()

    def undismissed(self, sentence: str, flags: Iterable[Flag]) -> tuple[Flag, ...]:
        return undismissed(flags, self._dismissed.get(sentence, ()))

    def set_highlight(self, highlight: Highlight) -> None:
        if highlight != self.highlight:
            self.highlight = highlight
            self.highlight_changed.emit()

    def _find_focus(self) -> tuple[Node | None, str]:
        branch = self.branch
        if not (branch and branch.nodes):
            return None, ""
        if chosen := next((node for node in branch.nodes if node.id == self._focus), None):
            return chosen, self.moment.title if self.moment else ""
        if not self.is_final:
            return branch.nodes[-1], ""
        if branch.nodes[-1].fate is Fate.GIVEN:
            return branch.trace.given[0], "Where yours leaves the search"
        return least_sure_token(branch), "Least sure word"

    def _branch(self) -> Branch | None:
        if self.trace is None:
            return None
        if self.chosen is not None and self.chosen in self.trace and self.cursor:
            newest = max(
                node.id for node in self.trace.steps[self.cursor - 1].nodes
            )  # Ids rise with the steps.
            made = [
                node.id
                for node in self.trace.path(self.chosen)
                if self.cursor == self.steps
                or node.id <= newest
                or (node in self.trace.given and node.depth <= self.cursor)
            ]
            return Branch(self.trace, made[-1] if made else ROOT)
        return Branch(self.trace, self.standings[0].node.id if self.standings else ROOT)

    def _announce_pick(self) -> None:
        if self.trace and any(hypothesis.node == self.chosen for hypothesis in self.trace.hypotheses):
            self.picked.emit(self.trace, self.chosen)

    def _once(self, key: object, compute: Callable[[], T]) -> T:
        if key not in self._derived:
            self._derived[key] = compute()
        value: T = self._derived[key]
        return value

    def _change(self) -> None:
        self._gathering.stop()
        self._derived.clear()
        self.highlight = Highlight()
        self.changed.emit()


def _spans(units: list[TokenGroup]) -> tuple[Span, ...]:
    return tuple(unit.span for unit in units if unit.span)
