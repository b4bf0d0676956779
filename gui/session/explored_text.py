"""The text in Explore, with its sentences, steering and traces. It asks nothing of the engine."""

from dataclasses import replace

from PySide6.QtCore import QObject

from beamscope.engine.events import SimilarPair
from beamscope.engine.registry.routing import Leg
from beamscope.engine.trace import Trace, TraceEntry
from beamscope.engine.tracefile import Role
from beamscope.engine.worker.messages import Task
from beamscope.gui.session.choices import Choices
from beamscope.gui.session.plan import Sentence, Setup, lay_out, recorded_sentences
from beamscope.gui.session.problems import LONGEST_TEXT
from beamscope.gui.session.route import main_legs
from beamscope.gui.session.steers import Steer, Steers


class ExploredText(QObject):
    """The user's own text, or a recording's. `Session` adds the work that fills in its traces."""

    def __init__(self, setup: Setup, parent: QObject) -> None:
        super().__init__(parent)
        self.setup = setup
        self.text = ""
        self.unsplit: str | None = None  # A text that is one segment, however many sentences it has.
        self.sentences: list[Sentence] = []
        self.legs: dict[Role, Leg] = main_legs(setup)
        self.choices = Choices()
        self.steers = Steers()
        self.similar: dict[tuple[str, str], tuple[SimilarPair, ...]] = {}  # By sentence and target language.
        self.index = 0
        self.role = Role.TRANSLATION
        self.recording: str | None = None  # The name of the file on show, while there is one.
        self._recorded_steers: dict[tuple[str, str], Steer] = {}  # Of the recording on show.

    @property
    def progress(self) -> tuple[int, int]:
        """How many searches have finished, and how many the text needs."""
        traces = (trace for sentence in self.sentences for trace in sentence.traces.values())
        return sum(trace.finished is not None for trace in traces), len(self.sentences) * len(self.legs)

    @property
    def trace(self) -> Trace | None:
        """The trace of the sentence and leg being inspected."""
        return self.sentences[self.index].traces.get(self.role) if self.sentences else None

    @property
    def task(self) -> Task | None:
        """The search that gives the inspected trace, or for a recording one that makes it again."""
        if (trace := self.trace) is None:
            return None
        started, signature = trace.started, trace.signature
        pair = started.source_language or self.setup.source, started.target_language or self.setup.target
        model = self.setup.choice(signature.model)
        task = Task(model, trace.source, *pair, signature.decoding, signature.task, signature.template)
        return replace(task, similar=started.similar)

    @property
    def via(self) -> str | None:
        return self.legs[Role.FIRST_LEG].target if Role.FIRST_LEG in self.legs else None

    def steer(self, index: int | None = None) -> Steer:
        """The prefix and terms of a sentence, by default of the inspected one."""
        index = self.index if index is None else index
        if index >= len(self.sentences):
            return Steer()
        key = self._key(self.sentences[index])
        return self.steers.get(key) if self.recording is None else self._recorded_steers.get(key, Steer())

    def sentence_at(self, position: int) -> int:
        return max(0, sum(sentence.start <= position for sentence in self.sentences) - 1)

    def entries(self) -> list[TraceEntry]:
        """The traces to save. A segment's translation comes first, since `Trace.load` returns the first."""
        return [
            TraceEntry(sentence.traces[role], index, role, sentence.segment.before, sentence.segment.after)
            for index, sentence in enumerate(self.sentences)
            for role in Role
            if role in sentence.traces
        ]

    def _take_text(self, text: str, caret: int | None) -> None:
        self._leave_recording(text)
        self.text = text
        earlier = self.sentences
        self.sentences = (
            lay_out(self.setup.split(text, whole=text == self.unsplit)) if len(text) <= LONGEST_TEXT else []
        )
        for old, new in (
            zip(earlier, self.sentences, strict=True) if len(earlier) == len(self.sentences) else ()
        ):
            if old.segment != new.segment:
                self.steers.carry_terms(self._key(old), self._key(new))
        self.index = (
            max(0, min(self.index, len(self.sentences) - 1)) if caret is None else self.sentence_at(caret)
        )

    def _take_recording(self, name: str, entries: list[TraceEntry]) -> None:
        self.sentences = recorded_sentences(entries)
        self.text = "".join(s.segment.before + s.segment.text + s.segment.after for s in self.sentences)
        self.setup = self.setup.as_recorded(self.sentences[0])
        self.legs = main_legs(self.setup) | {
            role: Leg(trace.signature.model, trace.started.source_language, trace.started.target_language)
            for role, trace in self.sentences[0].traces.items()
        }
        self._recorded_steers, self.similar = {}, {}
        for sentence in self.sentences:
            first, second = (sentence.traces.get(role) for role in (Role.FIRST_LEG, Role.TRANSLATION))
            if second:
                signature = second.signature
                self._recorded_steers[self._key(sentence)] = Steer.of(signature.decoding, signature.model)
                self.similar[self._key(sentence)] = second.started.similar
            if first and second and second.source != self.choices.output(first):
                self.choices.edit(sentence, self.via, second.source)
        self.recording, self.index, self.role = name, 0, Role.TRANSLATION

    def _leave_recording(self, text: str) -> None:
        """Adopt the recording's steering. It replaces the user's own only if `text` is the recorded text."""
        if self.recording is not None:
            for key, steer in self._recorded_steers.items():
                if steer and (text == self.text or not self.steers.get(key)):
                    self.steers.set(key, steer)
        self.recording = None

    def _key(self, sentence: Sentence) -> tuple[str, str]:
        return sentence.segment.text, self.setup.target
