"""Decoder-only models, whose prompt is the start of the text that they continue."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import jinja2

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError, first_line
from beamscope.engine.events import SourceToken
from beamscope.engine.models.families.family import CheckpointFiles, Family, place
from beamscope.engine.models.families.worded import Worded, any_pair_warning
from beamscope.engine.models.protocol import Prompt, Rules
from beamscope.engine.models.vocabulary import Located
from beamscope.engine.registry.info import ANY_PAIR, Coverage
from beamscope.engine.text.normalise import Normalised, normalise
from beamscope.engine.text.template import fill_template

_SLOT = "\ue000"  # Stands for the user's message while the chat template is rendered.


class _DecoderOnly(Family):
    def _start(self, tokens: Sequence[SourceToken]) -> tuple[int, ...]:
        return tuple(token.piece.id for token in tokens)

    def _forced_first(self) -> None:
        return None


class CompletionModel(_DecoderOnly, Worded):
    label = "Language model"
    coverage = ANY_PAIR
    template = "{source}: {text}\n{target}:"

    def __init__(self, files: CheckpointFiles) -> None:
        super().__init__(files)
        self.notes = (any_pair_warning(files.name),)

    def translation_rules(self, rules: Rules) -> Rules:
        """It has not learnt to stop, so its translation ends with the line."""
        breaks = {each.piece for text in ("a\n", "a\n\n") for each in self.vocabulary.encode(text)}
        ends = {p.id: replace(p, kind="end") for p in breaks if b"\n" in p.data and not p.data.strip()}
        return replace(
            rules, end=(*sorted(ends), *rules.end), piece=lambda token: ends.get(token) or rules.piece(token)
        )

    def _gap(self, prompt: Prompt) -> str:
        return "" if prompt.plain[-1:].isspace() else " "


class _ChatTemplated(_DecoderOnly):
    """The request is the user's one message, inside the checkpoint's chat template."""

    def tokenizer_ids(self, prompt: Prompt, source: str) -> list[int]:
        return list(self.tokenizer(prompt.text, add_special_tokens=False).input_ids)

    def _chat_prompt(
        self,
        text: str,
        content: Callable[[str], object],
        *,
        prefix: str = "",
        suffix: str = "",
        verbatim: bool = False,
    ) -> Prompt:
        """`content` turns the message into what the template takes.

        The conversation is tokenised whole: SentencePiece would open each separate part with a space.
        """
        normalised = Normalised.unchanged(text) if verbatim else normalise(text, self.vocabulary.knows)
        message = prefix + normalised.text + suffix
        rendered = self._render(content(message))
        # Many templates trim the message.
        start = rendered.find(message.strip(), self._message_start(content))
        if start < 0:
            raise BeamscopeError(f"The chat template of {self.files.name} changes the user's message.")
        located = self.vocabulary.encode(rendered, controls=True)
        if not verbatim:
            located = list(self._controls_as_text(located, rendered, start, start + len(message.strip())))
        indent = len(message) - len(message.lstrip())
        tokens = tuple(place(located, normalised, start - indent + len(prefix)))
        return Prompt(rendered, tokens, self._start(tokens), None, message)

    def _controls_as_text(self, located: list[Located], text: str, start: int, end: int) -> Iterator[Located]:
        """A control token that the user typed, between `start` and `end`, is spelled out."""
        for token in located:
            spelling = text[token.start : token.end]
            is_typed = (
                token.start < end and token.end > start and spelling.strip().encode() == token.piece.data
            )
            if is_typed and token.piece.kind != "text":
                for piece, first, last in self.vocabulary.encode(spelling):
                    yield Located(piece, token.start + first, token.start + last)
            else:
                yield token

    def _written(self, prompt: Prompt, text: str) -> list[Located]:
        """After a line break, SentencePiece does not open the answer with a space."""
        if not prompt.text.endswith("\n"):
            return super()._written(prompt, text)
        found = self.vocabulary.encode_output("\n" + text)
        return [Located(piece, max(start - 1, 0), end - 1) for piece, start, end in found if end > 1]

    def _message_start(self, content: Callable[[str], object]) -> int:
        rendered = self._render(content(_SLOT))
        if rendered.count(_SLOT) != 1:
            raise BeamscopeError(
                f"The chat template of {self.files.name} does not hold the user's message once."
            )
        return rendered.index(_SLOT)

    def _render(self, content: object) -> str:
        chat = [{"role": "user", "content": content}]
        try:
            return str(
                self.tokenizer.apply_chat_template(
                    chat, add_generation_prompt=True, tokenize=False, enable_thinking=False
                )
            )
        except jinja2.TemplateError as error:
            raise BeamscopeError(
                f"The chat template of {self.files.name} refuses the request: {first_line(error)}."
            ) from error


class Chat(_ChatTemplated):
    label = "Chat model"
    coverage = ANY_PAIR
    template: str = "Translate this {source} text into {target}. Give only the translation.\n\n{text}"

    def __init__(self, files: CheckpointFiles) -> None:
        super().__init__(files)
        self.notes = (any_pair_warning(files.name),)
        self._message_start(str)  # A template that cannot be used is refused before the weights are read.

    def prompt(self, text: str, source: str, target: str, template: str | None) -> Prompt:
        prefix, suffix = fill_template(template or self.template, source, target)
        return self._chat_prompt(text, str, prefix=prefix, suffix=suffix)

    def as_typed(self, text: str) -> Prompt:
        return self._chat_prompt(text, str, verbatim=True)


class TranslateGemma(_ChatTemplated):
    """Its chat template words the request itself, from a text and two language codes."""

    label = "TranslateGemma"

    def __init__(self, files: CheckpointFiles) -> None:
        super().__init__(files)
        # The template holds a table from each code to its language's name.
        tags = re.findall(
            r"""["']([a-z]{2,3}(?:[-_]\w+)*)["']\s*:\s*["']""", self.tokenizer.get_chat_template()
        )
        self._tags = languages.by_code(tags) | {tag: tag for tag in tags if languages.canonical(tag) == tag}
        known = frozenset(filter(languages.is_named, self._tags)) or None
        self.coverage = Coverage(known, known)

    def prompt(self, text: str, source: str, target: str, template: str | None) -> Prompt:
        codes = {
            "source_lang_code": self._tags.get(source, source),
            "target_lang_code": self._tags.get(target, target),
        }
        return self._chat_prompt(text, lambda message: [{"type": "text", **codes, "text": message}])
