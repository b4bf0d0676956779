"""Many-to-many models: a token names the source language, and the target's is forced as the first output."""

from dataclasses import replace

from beamscope.engine.events import Piece
from beamscope.engine.models.families.family import CheckpointFiles, Family
from beamscope.engine.models.protocol import Prompt
from beamscope.engine.registry.info import Coverage


class _LanguageTokens(Family):
    spelling: str  # Of a language's token. Its group is a tag that `languages` can read.

    def __init__(self, files: CheckpointFiles) -> None:
        super().__init__(files)
        self._tokens = self._language_tokens(self.spelling)
        everything = frozenset(self._tokens)
        # A checkpoint that was tuned for one target names it in its generation config.
        fixed = files.generation.forced_bos_token_id, files.generation.decoder_start_token_id
        targets = frozenset(code for code, piece in self._tokens.items() if piece.id in fixed)
        sources = frozenset({"en"}) if "one-to-many" in files.name else everything
        self.coverage = Coverage(sources, targets or everything)

    def prompt(self, text: str, source: str, target: str, template: str | None) -> Prompt:
        tag, forced = self._tokens[source], self._tokens[target].id
        if getattr(self.tokenizer, "legacy_behaviour", False):
            return self._prompt(text, after=[self._end(), tag], forced=forced, language=source)
        return self._prompt(text, before=[tag], after=[self._end()], forced=forced, language=source)

    def tokenizer_ids(self, prompt: Prompt, source: str) -> list[int]:
        self.tokenizer.src_lang = self._tokens[source].data.decode().strip("_")
        return super().tokenizer_ids(prompt, source)

    def _frame(self) -> tuple[list[Piece], list[Piece]]:
        """The tokenizer would add English's token unasked."""
        return [], [self._end()]


class M2M100(_LanguageTokens):
    label = "M2M-100"
    spelling = r"__([a-z]{2,3})__"


class NLLB(_LanguageTokens):
    label = "NLLB-200"
    spelling = r"([a-z]{3}_[A-Z][a-z]{3})"


class MBart50(_LanguageTokens):
    label = "mBART-50"
    spelling = r"([a-z]{2})_[A-Z]{2}"  # What follows the language is not a region: ja_XX, ar_AR.


class MBart25(MBart50):
    """The source's token comes last, and the target's starts the decoder."""

    label = "mBART-25"

    def prompt(self, text: str, source: str, target: str, template: str | None) -> Prompt:
        prompt = self._prompt(text, after=[self._end(), self._tokens[source]], language=source)
        return replace(prompt, start=(self._tokens[target].id,))
