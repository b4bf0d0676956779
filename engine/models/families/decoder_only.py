"""Decoder-only models, whose prompt is the start of the text that they continue."""

from collections.abc import Sequence
from dataclasses import replace

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Piece, SourceToken
from beamscope.engine.models.families.family import Files
from beamscope.engine.models.families.worded import Worded, any_pair_warning
from beamscope.engine.models.info import ANY_PAIR
from beamscope.engine.models.protocol import Prompt, Rules

_SLOT = "\ue000"  # Stands for the user's message while the chat template is rendered.


class _DecoderOnly(Worded):
    coverage = ANY_PAIR

    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self.notes = (any_pair_warning(files.name),)

    def _start(self, tokens: Sequence[SourceToken]) -> tuple[int, ...]:
        return tuple(token.piece.id for token in tokens)

    def _forced_first(self) -> None:
        return None


class LanguageModel(_DecoderOnly):
    label = "Language model"
    template = "{source}: {text}\n{target}:"

    def translation_rules(self, rules: Rules) -> Rules:
        """It has not learnt to stop, so its translation ends with the line."""
        breaks = {each.piece for text in ("a\n", "a\n\n") for each in self.vocabulary.encode(text)}
        ends = {p.id: replace(p, kind="end") for p in breaks if b"\n" in p.data and not p.data.strip()}
        return replace(
            rules, end=(*sorted(ends), *rules.end), piece=lambda token: ends.get(token) or rules.piece(token)
        )

    def _gap(self, prompt: Prompt) -> str:
        return "" if prompt.plain[-1:].isspace() else " "


class Chat(_DecoderOnly):
    """The request is the user's one message."""

    label = "Chat model"
    template = "Translate this {source} text into {target}. Give only the translation.\n\n{text}"

    def __init__(self, files: Files) -> None:
        super().__init__(files)
        rendered = self._render(_SLOT)
        if rendered.count(_SLOT) != 1:
            raise BeamscopeError(f"The chat template of {files.name} does not hold the user's message once.")
        before, after = (self.vocabulary.encode(part, controls=True) for part in rendered.split(_SLOT))
        self._around = [each.piece for each in before], [each.piece for each in after]

    def tokenizer_ids(self, prompt: Prompt, source: str) -> list[int]:
        return list(self.tokenizer(self._render(prompt.plain), add_special_tokens=False).input_ids)

    def _render(self, message: str) -> str:
        chat = [{"role": "user", "content": message}]
        return str(
            self.tokenizer.apply_chat_template(
                chat, add_generation_prompt=True, tokenize=False, enable_thinking=False
            )
        )

    def _frame(self) -> tuple[list[Piece], list[Piece]]:
        return self._around
