"""What a family adapter provides, and the prompt building that all of them share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from beamscope.engine import languages
from beamscope.engine.events import Piece, SourceToken
from beamscope.engine.models.protocol import Prompt, Rules
from beamscope.engine.models.vocabulary import Located, Vocabulary
from beamscope.engine.registry.info import Coverage
from beamscope.engine.text.normalise import Normalised, normalise
from beamscope.engine.text.stand_ins import Presentation


@dataclass(frozen=True)
class CheckpointFiles:
    """A checkpoint's own description of itself."""

    name: str
    folder: Path
    config: Any
    generation: Any
    vocabulary: Vocabulary
    keeps_16_bits: bool = False  # Whether a loader may leave weights as narrow as they are stored.


class Family(ABC):
    label: str
    coverage: Coverage
    notes: tuple[str, ...] = ()
    template: str | None = None  # For a family that is asked in words: the default wording.

    def __init__(self, files: CheckpointFiles) -> None:
        self.files = files
        self.vocabulary = files.vocabulary
        self.tokenizer = files.vocabulary.tokenizer

    @abstractmethod
    def prompt(self, text: str, source: str, target: str, template: str | None) -> Prompt:
        """The languages are members of `coverage`, unless there is a template."""

    def presented(self, presentation: Presentation, source: str, target: str, template: str | None) -> Prompt:
        """A prompt with stand-ins and sentence case. Its tokens' spans are in the source as typed."""
        if not (presentation.stand_ins or presentation.capitals or presentation.terms):
            return replace(
                self.prompt(presentation.source, source, target, template), presentation=presentation
            )
        shown = presentation.shown(lambda word: len(self.vocabulary.encode(f" {word}")))
        prompt = self.prompt(shown.text, source, target, template)
        return replace(prompt, tokens=tuple(_as_typed(prompt.tokens, shown)), presentation=presentation)

    def as_typed(self, text: str) -> Prompt:
        """The text unchanged and with its control tokens read, inside what the tokenizer always adds."""
        before, after = self._frame()
        return self._prompt(text, before=before, after=after, forced=self._forced_first(), verbatim=True)

    def shown_answer(self, prompt: Prompt, text: str) -> Normalised:
        """A given translation with the prompt's stand-ins and letter case."""
        return prompt.presentation.shown_translation(
            text, lambda word: len(self.vocabulary.encode_output(f" {word}"))
        )

    def answer(self, prompt: Prompt, text: str) -> list[SourceToken]:
        """The tokens that write a text, with their spans in it. The end of the sentence is not added."""
        shown = self.shown_answer(prompt, text)
        normalised, gap = normalise(shown.text, self.vocabulary.writes), self._gap(prompt)
        written = self._written(prompt, gap + normalised.text) if normalised.text else []
        forced = [] if prompt.forced is None else [SourceToken(self.vocabulary.piece(prompt.forced), None)]
        return forced + _as_typed(place(written, normalised, len(gap)), shown)

    def defaults(self) -> dict[str, float]:
        """Decoding options for which the generation config has no value."""
        return {}

    def translation_rules(self, rules: Rules) -> Rules:
        return rules

    def tokenizer_ids(self, prompt: Prompt, source: str) -> list[int]:
        """The same input as the checkpoint's own tokenizer makes it, for checking."""
        return list(self.tokenizer(prompt.plain).input_ids)

    def _prompt(
        self,
        text: str,
        *,
        prefix: str = "",
        suffix: str = "",
        before: Sequence[Piece] = (),
        after: Sequence[Piece] = (),
        forced: int | None = None,
        verbatim: bool = False,
        language: str = "en",
    ) -> Prompt:
        """The model reads `before`, then prefix, text and suffix tokenised together, then `after`."""
        normalised = (
            Normalised.unchanged(text) if verbatim else normalise(text, self.vocabulary.knows, language)
        )
        plain = prefix + normalised.text + suffix
        tokens = (
            *(SourceToken(piece, None) for piece in before),
            *place(self.vocabulary.encode(plain, controls=verbatim), normalised, len(prefix)),
            *(SourceToken(piece, None) for piece in after),
        )
        opening, closing = (
            b"".join(p.data for p in side).decode(errors="replace") for side in (before, after)
        )
        seen = f"{opening} {plain} {closing}".strip()
        return Prompt(seen, tokens, self._start(tokens), forced, plain)

    def _language_tokens(self, spelling: str) -> dict[str, Piece]:
        """By our codes. The pattern's one group is the model's tag for the language."""
        tokens = self.vocabulary.controls(spelling)
        return {code: tokens[tag] for code, tag in languages.by_code(tokens).items()}

    def _ids_with_tag(self, prompt: Prompt) -> list[int]:
        """`tokenizer_ids` for a family whose users type the language's tag before the text."""
        return list(self.tokenizer(prompt.text.removesuffix(f" {self.tokenizer.eos_token}")).input_ids)

    def _written(self, prompt: Prompt, text: str) -> list[Located]:
        """The tokens with which the model writes a text after a prompt."""
        return self.vocabulary.encode_output(text)

    def _gap(self, prompt: Prompt) -> str:
        """What the model writes before its first word."""
        return ""

    def _start(self, tokens: Sequence[SourceToken]) -> tuple[int, ...]:
        generation = self.files.generation
        start = generation.decoder_start_token_id
        return (int(generation.bos_token_id if start is None else start),)

    def _forced_first(self) -> int | None:
        forced: int | None = self.files.generation.forced_bos_token_id
        return forced

    def _frame(self) -> tuple[list[Piece], list[Piece]]:
        """What the tokenizer puts before and after any text."""
        framed, bare = (self.tokenizer("a", add_special_tokens=add).input_ids for add in (True, False))
        pieces, start = list(map(self.vocabulary.piece, framed)), framed.index(bare[0])
        return pieces[:start], pieces[start + len(bare) :]

    def _end(self) -> Piece:
        return self.vocabulary.encode(self.tokenizer.eos_token, controls=True)[-1].piece


def _as_typed(tokens: Sequence[SourceToken], shown: Normalised) -> list[SourceToken]:
    return [SourceToken(token.piece, token.span and shown.origin(*token.span)) for token in tokens]


def place(located: Sequence[Located], normalised: Normalised, offset: int) -> list[SourceToken]:
    """Tokens with their spans in the typed text, given that its normalised form starts at `offset`."""
    text = normalised.text
    tokens = []
    for piece, start, end in located:
        start, end = max(start - offset, 0), min(end - offset, len(text))
        if start < end and text[start].isspace():
            start += len(text[start:end]) - len(text[start:end].lstrip())
        if start == end < len(text) and not piece.data.strip():
            end += 1  # A lone space belongs to the word that it opens.
        tokens.append(SourceToken(piece, normalised.origin(start, end) if start < end else None))
    return tokens
