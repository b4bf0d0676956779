"""What the user put in place of the model's best: an alternative hypothesis, or an edited pivot text."""

from collections.abc import Iterable

from beamscope.engine.trace import Trace
from beamscope.engine.tracefile import Role
from beamscope.gui.session.plan import Sentence


class Choices:
    def __init__(self, remembered: Iterable[tuple[str, str | None, str]] = ()) -> None:
        self._picks: dict[int, tuple[Trace, int]] = {}  # By the trace's id, which holding it keeps unique.
        self._edits = {(sentence, via): text for sentence, via, text in remembered}

    def pick(self, trace: Trace, node: int) -> None:
        self._picks[id(trace)] = trace, node

    def picked(self, trace: Trace | None) -> int | None:
        """The last node of the chosen alternative, if that is not the best hypothesis."""
        held, node = self._picks.get(id(trace), (None, None))
        return node if held and node != held.best.node else None

    def keep_picks(self, traces: Iterable[Trace]) -> None:
        self._picks = {key: self._picks[key] for key in map(id, traces) if key in self._picks}

    def output(self, trace: Trace | None) -> str | None:
        """The text of the hypothesis in use, or None until the search has finished."""
        if trace is None or trace.finished is None:
            return None
        node = self.picked(trace)
        return next((each for each in trace.hypotheses if each.node == node), trace.best).text

    def edit(self, sentence: Sentence, via: str | None, text: str | None) -> None:
        """Replace a sentence's pivot text with the user's. None restores the model's."""
        self._edits.pop((sentence.segment.text, via), None)
        if text is not None:
            self._edits[sentence.segment.text, via] = text

    def edited(self, sentence: Sentence, via: str | None) -> str | None:
        return self._edits.get((sentence.segment.text, via))

    def edits_within(self, text: str) -> list[tuple[str, str | None, str]]:
        """The sentences of a text whose pivot text was edited, each with the pivot language and that text."""
        return [(*key, edited) for key, edited in self._edits.items() if key[0] in text]

    def input_of(self, sentence: Sentence, role: Role, via: str | None) -> str | None:
        """The text that a leg translates, or None while the leg before it is unfinished."""
        if role is Role.BACK:
            return self.output(sentence.traces.get(Role.TRANSLATION))
        if role is Role.TRANSLATION and via:
            made, edited = self.output(sentence.traces.get(Role.FIRST_LEG)), self.edited(sentence, via)
            return made if made is None or edited is None else edited
        return sentence.segment.text
