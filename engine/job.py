"""One request to a model: checking it, building its prompts, and turning searches into events."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib import metadata
from typing import Any, get_args

import torch

from beamscope.engine import languages
from beamscope.engine.decoding import OPTIONS, Decoding, resolve
from beamscope.engine.documents.segments import is_verbatim
from beamscope.engine.errors import AbandonedError, BeamscopeError
from beamscope.engine.events import (
    Array,
    Calibration,
    Capture,
    Event,
    Finished,
    Hypothesis,
    Signature,
    Started,
    Step,
    Stop,
    TaskName,
)
from beamscope.engine.finishing import finish
from beamscope.engine.models.devices import reporting_memory
from beamscope.engine.models.loading import LONGEST_SOURCE, Model
from beamscope.engine.models.protocol import Prompt
from beamscope.engine.search import loop
from beamscope.engine.search.exact import ExactSearch
from beamscope.engine.search.strategy import Search
from beamscope.engine.steering import check_terms, steering_for, unwritable
from beamscope.engine.text.template import check_template

SURELY_FITS = 100  # Characters.


class Job:
    """A model with a language pair and options that have been checked."""

    def __init__(
        self,
        model: Model,
        source: str,
        target: str | None,
        decoding: Decoding | None = None,
        capture: Capture = "result",
        task: TaskName = "translate",
        template: str | None = None,
    ) -> None:
        for name, value, known in (
            ("capture level", capture, get_args(Capture)),
            ("task", task, get_args(TaskName)),
        ):
            if value not in known:
                raise BeamscopeError(f"Unknown {name} {value!r}. Choose {' or '.join(known)}.")
        info = model.info
        self.model = model
        self.capture = capture
        self.calibration: Calibration | None = None  # Set it for word links.
        self.is_abandoned: Callable[[], bool] = lambda: False  # Asked at each step that yields no event.
        self.decoding = resolve(decoding or Decoding(), info.defaults)
        check_terms(self.decoding)
        self.signature = Signature(
            info.name, info.revision, info.device, info.precision, self.decoding, _versions(), task, template
        )
        if template is not None:
            if task == "prompt" or info.template is None:
                what = (
                    "A prompt as typed" if task == "prompt" else f"{info.name} is not asked in words, so it"
                )
                raise BeamscopeError(f"{what} takes no template.")
            check_template(template)
        self.rules, self.languages, self.pair = model.rules, ("", ""), ("", "")
        if task == "translate":
            if target is None:
                raise BeamscopeError("A translation needs a target language.")
            self.rules = model.translation_rules
            self.languages = languages.resolve(source), languages.resolve(target)
            self.pair = info.coverage_with(template).match(info.name, *self.languages)

    @property
    def heads(self) -> tuple[tuple[int, int], ...]:
        return self.calibration.heads if self.calibration else ()

    @property
    def rows(self) -> int | None:
        """About how many hypotheses a sentence has at once. None if it must be decoded alone."""
        decoding = self.decoding
        if decoding.strategy == "exact":
            return None
        return (decoding.beams or decoding.samples or 1) * (4 if decoding.require else 1)

    def new_search(self, prompt: Prompt, **changes: Any) -> Search:
        """With this job's options, but for `changes`."""
        decoding = resolve(replace(self.decoding, **changes), self.model.info.defaults)
        steering = steering_for(self.model, prompt, decoding, self.rules)
        return loop.new_search(prompt, decoding, self.rules, steering)

    def steps(self, search: Search, *, record: bool) -> Iterator[Step | None]:
        """Run a search that is not the job's own."""
        with reporting_memory(self.model.info.device):
            with torch.inference_mode():
                decoder = self.model.network.decoder([search.prompt], attention=record)
            for _, step in loop.run(decoder, [search], record=record):
                if self.is_abandoned():
                    raise AbandonedError
                yield step

    def complete(self, search: Search) -> Search:
        for _ in self.steps(search, record=False):
            pass
        return search

    def stream(self, text: str) -> Iterator[Event]:
        return (event for _, event in self.events([text], [self.prompt(text)]))

    def prompt(self, text: str) -> Prompt | None:
        """For a search. None for a segment that is copied through."""
        if not text.strip() or (is_verbatim(text) and self.signature.task != "prompt"):
            return None
        prompt, longest = self.build_prompt(text), self.decoding.max_length or 0
        if longest > (room := self.room(prompt)):
            raise BeamscopeError(
                f"{self.model.info.name} has room for {room:,} output tokens, not {longest:,}. "
                "Lower the longest output."
            )
        return prompt

    def build_prompt(self, text: str) -> Prompt:
        family, as_typed = self.model.family, self.signature.task == "prompt"
        prompt = (
            family.as_typed(text) if as_typed else family.prompt(text, *self.pair, self.signature.template)
        )
        self._require_fit(text, prompt)
        return prompt

    def room(self, prompt: Prompt) -> int:
        """The most tokens that can follow a prompt."""
        positions, most = self.model.positions, int(OPTIONS["max_length"].highest)
        return min(positions - len(prompt.start) + 1, most) if positions else most

    def started(self, text: str, prompt: Prompt, encoder_attention: Array | None = None) -> Started:
        return Started(
            text,
            *self.languages,
            self.signature,
            prompt.text,
            prompt.tokens,
            self.capture,
            self.model.decoder_only,
            encoder_attention,
            self.calibration,
            unwritable(self.model, prompt, self.decoding.prefix),
        )

    def _require_fit(self, text: str, prompt: Prompt) -> None:
        name, limit = self.model.info.name, min(self.model.positions or LONGEST_SOURCE, LONGEST_SOURCE)
        if len(prompt.tokens) > limit:
            raise BeamscopeError(
                f"The segment that begins {text[:30]!r} has {len(prompt.tokens):,} tokens, and "
                f"{name} takes {limit:,}. Split it into sentences."
            )
        for token in prompt.tokens:
            if token.piece.id >= self.model.inputs:
                raise BeamscopeError(f"{name} has no embedding for {token.piece.data.decode().strip()}.")

    def events(self, texts: Sequence[str], prompts: Sequence[Prompt | None]) -> Iterator[tuple[int, Event]]:
        """The events of a batch, each with its segment's index."""
        began = time.perf_counter()
        decoded = {index: prompt for index, prompt in enumerate(prompts) if prompt}
        for index, text in enumerate(texts):
            if index not in decoded:
                yield index, Started(text, *self.languages, self.signature, "", (), self.capture)
                yield index, Finished((Hypothesis(text, 0.0, 0.0, ()),), (), Stop.COPIED)
        if not decoded:
            return
        full = self.capture == "full"
        indices = list(decoded)
        with reporting_memory(self.model.info.device):
            with torch.inference_mode():
                decoder = self.model.network.decoder(list(decoded.values()), attention=full)
            searches = [self.new_search(prompt) for prompt in decoded.values()]
            starts = [
                self.started(texts[index], prompt, decoder.encoder_attention(row))
                for row, (index, prompt) in enumerate(decoded.items())
            ]
            yield from zip(indices, starts, strict=True)
            if isinstance(search := searches[0], ExactSearch):  # It is never batched.
                beam = self.complete(self.new_search(search.prompt, strategy="beam"))
                search.guide = max(beam.finished, key=lambda path: path.log_prob, default=None)
            for row, step in loop.run(decoder, searches, record=full, heads=self.heads):
                if step:
                    yield indices[row], step
                elif self.is_abandoned():
                    raise AbandonedError
                if not searches[row].live:
                    seconds = time.perf_counter() - began
                    yield indices[row], finish(searches[row], starts[row], self.model.trained_length, seconds)


@cache
def _versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in ("beamscope", "torch", "transformers")}
