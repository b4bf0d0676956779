"""An evaluation project in memory, as columns. Every change goes to the file first."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import METRICS, Label, Output, Run, System
from beamscope.engine.events import Array, Flag

NUMBERS = ("confidence", "risk", *METRICS)


class Outputs:
    """One system's, by segment. A missing text is None, and a missing number NaN."""

    def __init__(self, system: System, count: int, run: Run | None) -> None:
        self.system = system
        self.run = run  # The system's own, or that of the model which checks outputs from a file.
        self.texts: list[str | None] = [None] * count
        self.present = np.zeros(count, bool)
        self.numbers: dict[str, Array] = {name: np.full(count, np.nan) for name in NUMBERS}
        self.verdicts: Array = np.full(count, "", object)
        self.flags: dict[int, tuple[Flag, ...]] = {}
        self.labels: dict[int, dict[str, Label]] = {}  # By segment, then by rater.

    def take(self, outputs: Iterable[Output]) -> None:
        for segment, text, confidence, risk, flags, verdict in outputs:
            self.texts[segment], self.present[segment], self.verdicts[segment] = text, True, verdict
            self.numbers["confidence"][segment], self.numbers["risk"][segment] = confidence, risk
            self.flags.pop(segment, None)
            if flags:
                self.flags[segment] = flags


class Sheet:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.source_language, self.target_language = project.fact("source"), project.fact("target")
        self.sources = project.sources()
        self.references: list[list[str]] = []  # Each as long as the sources. An empty text is missing.
        self.systems: dict[int, Outputs] = {}  # By id, oldest first.
        self.reload()

    @cached_property
    def lengths(self) -> Array:
        """Of the sources, in words; in characters for a language that has no spaces."""
        spaced = languages.writes_spaces(self.source_language)
        return np.array([len(text.split()) if spaced else len(text) for text in self.sources])

    def references_of(self, segment: int) -> list[str]:
        return [each[segment] for each in self.references if each[segment]]

    def reload(self) -> None:
        """After the project's references or systems have changed."""
        try:
            self.references = self.project.references()
            self.systems = {system.id: self._load(system) for system in self.project.systems()}
            self._take_labels(self.project.labels())
        except (IndexError, KeyError, TypeError, ValueError) as error:
            raise BeamscopeError(
                f"The project {self.project.path} is damaged: its tables disagree."
            ) from error

    def save_outputs(self, system: int, outputs: Sequence[Output]) -> None:
        self.project.save_outputs(system, outputs)
        self.systems[system].take(outputs)

    def set_checker(self, system: int, run: Run) -> None:
        """An earlier model's risks and flags are dropped."""
        texts = enumerate(self.systems[system].texts)
        self.save_outputs(system, [Output(segment, text) for segment, text in texts if text is not None])
        self.project.set_checker(system, run)
        self.systems[system].run = run

    def save_scores(self, system: int, metric: str, scores: Mapping[int, float]) -> None:
        self.project.save_scores(system, metric, scores)
        self.systems[system].numbers[metric][list(scores)] = list(scores.values())

    def save_labels(self, labels: Sequence[Label]) -> None:
        self.project.save_labels(labels)
        self._take_labels(labels)

    def remove_label(self, label: Label) -> None:
        self.project.remove_label(label)
        labels = self.systems[label.system].labels
        labels.get(label.segment, {}).pop(label.rater, None)
        if not labels.get(label.segment):
            labels.pop(label.segment, None)

    def _take_labels(self, labels: Iterable[Label]) -> None:
        for label in labels:
            self.systems[label.system].labels.setdefault(label.segment, {})[label.rater] = label

    def _load(self, system: System) -> Outputs:
        outputs = Outputs(system, len(self.sources), system.run or self.project.checker(system.id))
        if rows := self.project.outputs(system.id):
            segments, texts, confidence, risk, flags, verdicts, *scores = map(list, zip(*rows, strict=True))
            for segment, text in zip(segments, texts, strict=True):
                outputs.texts[segment] = text
            outputs.present[segments], outputs.verdicts[segments] = True, verdicts
            outputs.flags = {segment: own for segment, own in zip(segments, flags, strict=True) if own}
            for name, values in zip(NUMBERS, (confidence, risk, *scores), strict=True):
                outputs.numbers[name][segments] = np.array(values, float)
        return outputs
