"""An evaluation project in memory, as columns. Every change goes to the file first."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import (
    METRICS,
    STORED_METRICS,
    Item,
    Label,
    Output,
    Rejudged,
    Run,
    System,
)
from beamscope.engine.events import Array, Flag

NUMBERS = ("confidence", "risk", *STORED_METRICS)


def lengths_of(texts: Iterable[str], language: str) -> Array:
    """In words, or in characters for a language that has no spaces."""
    spaced = not language or languages.writes_spaces(language)
    return np.array([len(text.split()) if spaced else len(text) for text in texts])


class Outputs:
    """One system's, by segment. A missing text is None, and a missing number NaN."""

    def __init__(self, system: System, count: int, run: Run | None) -> None:
        self.system = system
        self.run = run  # The system's own, or that of the model which checks outputs from a file.
        self.texts: list[str | None] = [None] * count
        self.present = np.zeros(count, bool)
        self.numbers: dict[str, Array] = {name: np.full(count, np.nan) for name in NUMBERS}
        self.verdicts: Array = np.full(count, "", object)
        self.outdated = np.zeros(count, bool)  # A translation is known that the verdict takes no account of.
        self.flags: dict[int, tuple[Flag, ...]] = {}
        self.labels: dict[int, dict[str, Label]] = {}  # By segment, then by rater.

    def take(self, outputs: Iterable[Output]) -> None:
        for segment, text, confidence, risk, flags, verdict, _ in outputs:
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
        return lengths_of(self.sources, self.source_language)

    def scored_metrics(self) -> list[str]:
        """Those by which any output has a score."""
        numbers = [each.numbers for each in self.systems.values()]
        return [metric for metric in METRICS if any(np.isfinite(own[metric]).any() for own in numbers)]

    def references_of(self, segment: int) -> list[str]:
        return [each[segment] for each in self.references if each[segment]]

    def item(self, system: int, segment: int) -> Item:
        """What a system's model is given to translate a segment, or to check or rejudge its output."""
        outputs = self.systems[system]
        others = (each.texts[segment] for each in self.systems.values() if each is not outputs)
        is_rejudged = outputs.system.run and outputs.present[segment]
        return Item(
            segment,
            self.sources[segment],
            tuple(self.references_of(segment)),
            tuple(text for text in others if text),
            outputs.texts[segment],
            self.project.comparison(system, segment) if is_rejudged else None,
            tuple(self._written_by_same_model(outputs.system, segment)),
        )

    def _written_by_same_model(self, system: System, segment: int) -> Iterator[tuple[str, tuple[int, ...]]]:
        for key, other in self.systems.items():
            run, text = other.system.run, other.texts[segment]
            is_same = system.run and run and run.model == system.run.model
            if (
                is_same
                and text
                and key != system.id
                and (tokens := self.project.comparison(key, segment).tokens)
            ):
                yield text, tokens

    def rival(self, system: int, segment: int) -> str:
        """The translation to ask "why not this?" about: one that scores higher, else the first reference."""
        return self.project.comparison(system, segment).rival or next(iter(self.references_of(segment)), "")

    def about_verdict(self, system: int, segment: int) -> str:
        """What an output's verdict rests on, or "" if it has none."""
        verdict, references = self.systems[system].verdicts[segment], self.references_of(segment)
        if verdict == "search-error":
            rival = self.rival(system, segment)
            names = (
                f"the output of {x.system.name}" for x in self.systems.values() if x.texts[segment] == rival
            )
            known = "a reference" if rival in references else next(names, "a known translation")
            return f"Search error: the model scores {known} higher, but the search missed it."
        return {
            "best-known": "Best known: no known translation scores higher. It may be wrong.",
            "found": "Found: the output is a reference.",
            "model-error": "Model error: the output is wrong, yet the model scores no reference higher.",
        }.get(verdict, "")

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
        self._read_verdicts([each.segment for each in outputs])

    def save_verdicts(self, system: int, verdicts: Sequence[Rejudged]) -> None:
        self.project.save_verdicts(system, verdicts)
        self._read_verdicts([each.segment for each in verdicts])

    def outdate_verdicts(self, system: int, segments: Sequence[int]) -> None:
        self.project.outdate_verdicts(system, segments)
        self._read_verdicts(segments)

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
        self._apply_labels(self.systems[label.system], label.segment)

    def _take_labels(self, labels: Iterable[Label]) -> None:
        for label in labels:
            self.systems[label.system].labels.setdefault(label.segment, {})[label.rater] = label
            self._apply_labels(self.systems[label.system], label.segment)

    def _read_verdicts(self, segments: Sequence[int]) -> None:
        for system, segment, verdict, is_outdated in self.project.verdicts(segments):
            if outputs := self.systems.get(system):
                outputs.verdicts[segment], outputs.outdated[segment] = verdict, is_outdated
                self._apply_labels(outputs, segment)

    def _apply_labels(self, outputs: Outputs, segment: int) -> None:
        """Only a person can tell a model error: an output that is wrong, and yet outscores a reference."""
        if outputs.verdicts[segment] in ("best-known", "model-error"):
            errors = (error for label in outputs.labels.get(segment, {}).values() for error in label.errors)
            is_wrong = any(error.severity.lower() != "neutral" for error in errors)
            is_model_error = is_wrong and self.references_of(segment)
            outputs.verdicts[segment] = "model-error" if is_model_error else "best-known"

    def _load(self, system: System) -> Outputs:
        outputs = Outputs(system, len(self.sources), system.run or self.project.checker(system.id))
        if rows := self.project.outputs(system.id):
            segments, texts, confidence, risk, flags, verdicts, *scores = map(list, zip(*rows, strict=True))
            for segment, text in zip(segments, texts, strict=True):
                outputs.texts[segment] = text
            outputs.present[segments], outputs.verdicts[segments] = True, verdicts
            outputs.outdated[self.project.outdated(system.id)] = True
            outputs.flags = {segment: own for segment, own in zip(segments, flags, strict=True) if own}
            for name, values in zip(NUMBERS, (confidence, risk, *scores), strict=True):
                outputs.numbers[name][segments] = np.array(values, float)
        return outputs
