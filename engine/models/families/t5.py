"""T5 and its descendants: the task is named by a prefix."""

import re
from typing import Any

from beamscope.engine import languages
from beamscope.engine.models.families.family import CheckpointFiles, Family
from beamscope.engine.models.families.worded import Worded, any_pair_warning
from beamscope.engine.models.protocol import Prompt
from beamscope.engine.registry.info import ANY_PAIR, Coverage


def translation_tasks(config: Any) -> dict[tuple[str, str], dict[str, Any]]:
    tasks = {}
    for key, settings in (getattr(config, "task_specific_params", None) or {}).items():
        if (pair := re.fullmatch(r"translation_(\w+)_to_(\w+)", key)) and "prefix" in settings:
            tasks[languages.resolve(pair[1]), languages.resolve(pair[2])] = settings
    return tasks


class T5(Worded):
    label = "T5"
    template = "translate {source} to {target}: {text}"

    def __init__(self, files: CheckpointFiles) -> None:
        super().__init__(files)
        self._tasks = translation_tasks(files.config)
        self.coverage = Coverage(frozenset(s for s, _ in self._tasks), frozenset(t for _, t in self._tasks))

    def _wording(self, source: str, target: str) -> str:
        task = self._tasks.get((source, target))
        return task["prefix"] + "{text}" if task else self.template

    def defaults(self) -> dict[str, float]:
        task = next(iter(self._tasks.values()), {})
        found = {"beams": task.get("num_beams"), "max_length": task.get("max_length", 1) - 1}
        return {name: value for name, value in found.items() if value}


class Instructed(T5):
    label = "Instruction-tuned T5"

    def __init__(self, files: CheckpointFiles) -> None:
        super().__init__(files)
        self.coverage = ANY_PAIR
        self.notes = (any_pair_warning(files.name),)


class Madlad(Family):
    """Only the target language is named, as in <2de>."""

    label = "MADLAD-400"

    def __init__(self, files: CheckpointFiles) -> None:
        super().__init__(files)
        self._tags = languages.by_code(self.vocabulary.controls(r"<2(\w+)>"))
        self.coverage = Coverage(frozenset(self._tags), frozenset(self._tags))

    def prompt(self, text: str, source: str, target: str, template: str | None) -> Prompt:
        tag = [found.piece for found in self.vocabulary.encode(f"<2{self._tags[target]}>", controls=True)]
        return self._prompt(text, before=tag, after=[self._end()], language=source)

    def tokenizer_ids(self, prompt: Prompt, source: str) -> list[int]:
        return self._ids_with_tag(prompt)
