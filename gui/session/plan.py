"""What the toolbar asks for, and the sentences that it is asked of."""

from dataclasses import dataclass, field, replace

from beamscope.engine.decoding import Decoding
from beamscope.engine.events import TaskName
from beamscope.engine.registry.info import STARTER_MODEL
from beamscope.engine.text.segments import Segment, keep_whole, split_sentences
from beamscope.engine.trace import Trace, TraceEntry
from beamscope.engine.tracefile import Role
from beamscope.engine.worker.messages import ModelChoice
from beamscope.gui.session.steers import Steer


@dataclass(frozen=True)
class Setup:
    model: str = STARTER_MODEL  # With a pivot, the first leg's.
    source: str = "en"
    target: str = "de"
    decoding: Decoding = field(default_factory=lambda: Decoding(seed=1))
    device: str = "auto"
    precision: str = "exact"
    join_lines: bool = False
    task: TaskName = "translate"
    template: str | None = None
    via: str | None = None
    via_model: str | None = None
    back: bool = False
    awaits_default: bool = (
        False  # Nobody chose `model`. The pair's default replaces it once that is installed.
    )

    def __post_init__(self) -> None:
        # Heads are off for one comparison. A recording's must not reach later runs, or the saved settings.
        if self.decoding.heads_off:
            object.__setattr__(self, "decoding", replace(self.decoding, heads_off=()))

    def choice(self, model: str) -> ModelChoice:
        return ModelChoice(model, self.device, self.precision)

    def split(self, text: str, *, whole: bool = False) -> list[Segment]:
        whole = whole or self.task == "prompt"
        segments = (
            keep_whole(text) if whole else split_sentences(text, self.source, join_lines=self.join_lines)
        )
        return [segment for segment in segments if segment.text]

    def as_recorded(self, sentence: "Sentence") -> "Setup":
        """The languages, models and options that would make a recording again."""
        first = (sentence.reader or next(iter(sentence.traces.values()))).started
        last = sentence.traces[Role.TRANSLATION].started if Role.TRANSLATION in sentence.traces else first
        decoding, pivots = first.signature.decoding, last is not first
        n_best = None if decoding.n_best == decoding.beams else decoding.n_best
        return replace(
            self,
            model=first.signature.model,
            awaits_default=False,
            source=first.source_language or self.source,
            target=last.target_language or self.target,
            decoding=replace(
                Steer().applied(decoding, ""),
                n_best=n_best,
                seed=1 if decoding.seed is None else decoding.seed,
            ),
            task=first.signature.task,
            template=first.signature.template,
            via=first.target_language if pivots else None,
            via_model=last.signature.model if pivots else None,
            back=Role.BACK in sentence.traces,
        )


@dataclass
class Sentence:
    segment: Segment
    start: int  # Of its text in the whole source.
    traces: dict[Role, Trace] = field(default_factory=dict)

    @property
    def reader(self) -> Trace | None:
        """The trace whose source is the text that the user typed: with a pivot, the first leg's."""
        return self.traces.get(Role.FIRST_LEG) or self.traces.get(Role.TRANSLATION)

    def was_read_by(self, trace: Trace | None) -> bool:
        return trace is not None and (trace is self.reader or trace is self.traces.get(Role.DIRECT))


def lay_out(segments: list[Segment]) -> list[Sentence]:
    sentences, position = [], 0
    for segment in segments:
        sentences.append(Sentence(segment, position + len(segment.before)))
        position += len(segment.before) + len(segment.text) + len(segment.after)
    return sentences


def recorded_sentences(entries: list[TraceEntry]) -> list[Sentence]:
    groups: dict[int, dict[Role, TraceEntry]] = {}
    for entry in entries:
        groups.setdefault(entry.segment, {})[entry.role] = entry
    firsts = [
        g.get(Role.FIRST_LEG) or g.get(Role.TRANSLATION) or next(iter(g.values())) for g in groups.values()
    ]
    sentences = lay_out([Segment(entry.before, entry.trace.source, entry.after) for entry in firsts])
    for sentence, group in zip(sentences, groups.values(), strict=True):
        sentence.traces = {role: entry.trace for role, entry in group.items()}
    return sentences
