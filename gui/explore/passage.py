"""One leg's translations of all the sentences, joined into a text."""

from bisect import bisect_right
from dataclasses import dataclass, replace

from beamscope.engine.analysis.narration import percent
from beamscope.engine.events import Finished, Flag
from beamscope.engine.quality.risk_scale import about_word
from beamscope.engine.text.segments import separator
from beamscope.engine.trace import Trace
from beamscope.engine.tracefile import Role
from beamscope.gui.inspection import scored_text
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.scored_text import ScoredText
from beamscope.gui.session.plan import Sentence
from beamscope.gui.session.session import Session

FIRST_LEG = "First leg: "
_PENDING = ScoredText("…")


@dataclass
class _Result:
    finished: Finished  # Replaced when the trace gains word links.
    node: int | None  # Of the chosen alternative.
    scored_text: ScoredText


class JoinedTranslation:
    """The lists have an item for each sentence, as of the last `update`."""

    def __init__(self, role: Role, session: Session, inspection: Inspection) -> None:
        self._role, self._session, self._undismissed = role, session, inspection.undismissed
        self._results: dict[int, _Result] = {}  # By the id of a finished trace.
        self.text = ""
        self.shown: list[ScoredText] = []
        self.results: list[ScoredText | None] = []  # Wherever playback stands. None while pending.
        self.starts: list[int] = []
        self.flags: list[tuple[Flag, ...]] = []
        self.is_complete = False

    @property
    def traces(self) -> list[Trace | None]:
        return [sentence.traces.get(self._role) for sentence in self._session.sentences]

    def update(self, inspection: Inspection | None) -> None:
        """With an inspection, its sentence is shown as it stands at the cursor."""
        session, traces = self._session, self.traces
        self._results = {key: self._results[key] for key in map(id, traces) if key in self._results}
        self.shown = list(map(self._finished, traces))
        self.results = [None if each is _PENDING else each for each in self.shown]
        self.is_complete = bool(traces) and all(each is not _PENDING for each in self.shown)
        self.flags = [
            self._undismissed(sentence.segment.text, (*self._earlier_flags(sentence), *each.flags))
            for sentence, each in zip(session.sentences, self.shown, strict=True)
        ]
        if inspection and inspection.branch:
            self.shown[session.index] = inspection.scored_text
        if prefix := self.prefix(session.index):
            self._hold(prefix, session.index)
        for index, (sentence, each) in enumerate(zip(session.sentences, self.shown, strict=True)):
            if each.flags:
                self.shown[index] = replace(each, flags=self._undismissed(sentence.segment.text, each.flags))
        text, self.starts = self._join(self.shown)
        self.text = text if any(traces) or prefix else ""

    def clear(self) -> None:
        self._results, self.shown, self.starts = {}, [], []

    def result(self) -> str | None:
        """The whole translation, wherever playback stands. None until every sentence is finished."""
        scored_texts = list(map(self._finished, self.traces))
        is_complete = scored_texts and all(each is not _PENDING for each in scored_texts)
        return self._join(scored_texts)[0] if is_complete else None

    def prefix(self, index: int) -> str:
        """The beginning that the user has given."""
        return self._session.steer(index).prefix if self._role is Role.TRANSLATION else ""

    def locate(self, position: int) -> tuple[int, int]:
        """A sentence's index, and the place within it."""
        index = max(bisect_right(self.starts, position) - 1, 0)
        return index, max(position - self.start_of(index), 0)

    def start_of(self, index: int) -> int:
        return self.starts[index] if index < len(self.starts) else 0

    def describe(self, position: int) -> list[str]:
        """The word at a position, its figures and its flags."""
        if not self.shown:
            return []
        index, place = self.locate(position)
        shown, lines = self.shown[index], list[str]()
        for word in shown.words:
            if word.span[0] <= place < word.span[1]:
                lines += [shown.text[slice(*word.span)], f"Probability {percent(word.log_prob)}"]
                lines += about_word(word.word, shown.is_calibrated) if word.word else []
        return lines + [f.message for f in shown.flags if any(a <= place < b for a, b in f.target_spans)]

    def _hold(self, prefix: str, index: int) -> None:
        """The user's words stay on show while the search catches up with them."""
        shown, trace = self.shown[index], self._session.sentences[index].traces.get(self._role)
        if trace and trace.finished:
            self.shown[index] = replace(shown, text=prefix) if shown.text == prefix.rstrip() else shown
        elif len(shown.text) <= len(prefix):
            self.shown[index] = ScoredText(prefix)

    def _earlier_flags(self, sentence: Sentence) -> list[Flag]:
        """A fault of the first leg is a fault of the translation, unless the user has rewritten that text."""
        first, session = sentence.traces.get(Role.FIRST_LEG), self._session
        if first and self._role is Role.TRANSLATION and not session.choices.edited(sentence, session.via):
            return [Flag(flag.kind, FIRST_LEG + flag.message) for flag in first.flags]
        return []

    def _finished(self, trace: Trace | None) -> ScoredText:
        if trace is None or trace.finished is None:
            return _PENDING
        node, known = self._session.choices.picked(trace), self._results.get(id(trace))
        if known is None or known.node != node or known.finished is not trace.finished:
            known = self._results[id(trace)] = _Result(
                trace.finished, node, scored_text.of_result(trace, node)
            )
        return known.scored_text

    def _join(self, scored_texts: list[ScoredText]) -> tuple[str, list[int]]:
        parts, starts, position = [], [], 0
        for index, (sentence, each) in enumerate(zip(self._session.sentences, scored_texts, strict=True)):
            before = separator(sentence.segment, index, self._session.legs[self._role].target)
            parts.append(before + each.text + sentence.segment.after)
            starts.append(position + len(before))
            position += len(parts[-1])
        return "".join(parts), starts
