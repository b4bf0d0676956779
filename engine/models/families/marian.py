"""Marian (OPUS-MT): a fixed pair or group of languages. With several targets, >>xxx<< opens the source."""

import re
from collections.abc import Iterable

import huggingface_hub

from beamscope.engine import languages
from beamscope.engine.models.families.family import CheckpointFiles, Family
from beamscope.engine.models.protocol import Prompt
from beamscope.engine.registry.catalogue import listed
from beamscope.engine.registry.info import Coverage

_SERBO_CROATIAN = ("bs", "hr", "sr", "sr_Latn")
# What OPUS files under one code, and a model with that source therefore reads.
_ALSO_READ = {
    "sh": _SERBO_CROATIAN,
    "hbs": _SERBO_CROATIAN,
    "sr": ("sr_Latn",),
    "srp": ("sr_Latn",),
    "zh": ("zh_Hant",),
    "zho": ("zh_Hant",),
}


class Marian(Family):
    label = "Marian"

    def __init__(self, files: CheckpointFiles) -> None:
        super().__init__(files)
        self._tokens = self._language_tokens(r">>(\w+)<<")
        in_name = re.search(r"opus-mt-(?:tc-\w+-)?([^-/]+)-([^-/]+)$", files.name)
        source = self.tokenizer.source_lang or (in_name[1] if in_name else "")
        target = self.tokenizer.target_lang or (in_name[2] if in_name else "")
        sources, targets = (
            _sources(source.split("+")),
            frozenset(languages.by_code(target.split("+"))) or None,
        )
        if not targets or len(targets) > 1 or len(self._tokens) > 1 or targets <= self._tokens.keys():
            targets = frozenset(self._tokens) or targets
        self.coverage = Coverage(sources or self._group_members(), targets)
        if self.coverage.is_open:
            self.notes = (f"{files.name} does not list its languages. Check that it has the pair you chose.",)

    def prompt(self, text: str, source: str, target: str, template: str | None) -> Prompt:
        tag = [self._tokens[target]] if target in self._tokens else []
        return self._prompt(text, before=tag, after=[self._end()], language=source)

    def tokenizer_ids(self, prompt: Prompt, source: str) -> list[int]:
        return self._ids_with_tag(prompt)

    def _group_members(self) -> frozenset[str] | None:
        """For a source such as ROMANCE, whose members only the model card lists."""
        card = self.files.folder / "README.md"
        tags = huggingface_hub.metadata_load(card) if card.is_file() else None
        members = (tags or {}).get("language")
        if isinstance(members, list):
            # YAML reads Norwegian's code as false.
            codes = ["no" if each is False else str(each) for each in members]
            if len(languages.by_code(codes)) > 2:
                return _sources(codes)
        entry = listed(self.files.name)
        return entry.coverage.sources if entry else None


def _sources(tags: Iterable[str]) -> frozenset[str] | None:
    read = (each for tag in tags for each in (tag, *_ALSO_READ.get(tag, ())))
    return frozenset(languages.by_code(read)) or None
