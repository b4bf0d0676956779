"""One request to a model: checking it, building its prompts, and turning searches into events."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib import metadata
from typing import Any, get_args

import torch

from beamscope.engine import languages
from beamscope.engine.decoding import OPTIONS, Decoding, resolve
from beamscope.engine.errors import AbandonedError, BeamscopeError
from beamscope.engine.events import (
    Array,
    Calibration,
    Capture,
    Event,
    Finished,
    Guard,
    Hypothesis,
    Signature,
    SimilarPair,
    SourceToken,
    Started,
    Step,
    Stop,
    TaskName,
)
from beamscope.engine.inference.finishing import finish
from beamscope.engine.inference.guarding import guard_options, guarded, may_need_guard
from beamscope.engine.inference.guiding import PairReader, departures, is_swayed, usable
from beamscope.engine.inference.restoring import Restorer
from beamscope.engine.inference.steering import accented_terms, check_terms, steering_for, unwritable
from beamscope.engine.models.ablating import ablated
from beamscope.engine.models.devices import reporting_memory
from beamscope.engine.models.loading import LONGEST_SOURCE, Model
from beamscope.engine.models.protocol import Prompt, source_vector
from beamscope.engine.search import loop
from beamscope.engine.search.exact import ExactSearch
from beamscope.engine.search.strategy import Search
from beamscope.engine.text.occurrences import substitutes
from beamscope.engine.text.stand_ins import Presentation
from beamscope.engine.text.template import check_template
from beamscope.engine.trace import Trace

SURELY_FITS = 100  # A text of so few characters fits any model, and need not be tokenised to check.


class Job:
    """A model, a language pair and decoding options, checked against each other. It runs searches."""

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
        self.known: Sequence[str] = ()  # The user's words in the target language, for their rare letters.
        self.similar: Mapping[str, Sequence[SimilarPair]] = {}  # By source text, the pairs that guide it.
        self.is_abandoned: Callable[[], bool] = lambda: False  # Asked at each step that yields no event.
        self.decoding = resolve(decoding or Decoding(), info.defaults)
        check_terms(self.decoding)
        self.network = ablated(model.network, self.decoding.heads_off, info.name)  # Never use the model's.
        self.pair_reader = PairReader(self.network)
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
        is_steered = decoding.prefix or decoding.prefix_tokens or decoding.require or decoding.ban
        # A batch shares one steering, which knows where the output begins. In a chat, that differs.
        if decoding.strategy == "exact" or (is_steered and self.model.decoder_only):
            return None
        return (decoding.beams or decoding.samples or 1) * (4 if decoding.require else 1)

    def new_search(self, prompt: Prompt, **changes: Any) -> Search:
        """A search with this job's decoding options, of which `changes` overrides some."""
        return self._new_searches([prompt], **changes)[0]

    def _new_searches(self, prompts: Sequence[Prompt], **changes: Any) -> list[Search]:
        decoding = resolve(replace(self.decoding, **changes), self.model.info.defaults)
        with reporting_memory(self.model.info.device):
            guides = self.pair_reader.guides(prompts, self._example, self.calibration)
        searches = []
        for prompt, guide in zip(prompts, guides, strict=True):
            steering = steering_for(self.model, prompt, decoding, self.rules)
            searches.append(loop.new_search(prompt, decoding, self.rules, steering))
            searches[-1].memory = guide
        return searches

    def steps(self, search: Search, *, record: bool) -> Iterator[Step | None]:
        """Run a search made by the caller. Each step is yielded with `record`, and otherwise None for it."""
        with reporting_memory(self.model.info.device):
            with torch.inference_mode():
                decoder = self.network.decoder([search.prompt], attention=record)
            for _, step in loop.run(decoder, [search], record=record):
                if self.is_abandoned():
                    raise AbandonedError
                yield step

    def complete(self, search: Search) -> Search:
        """Run a search to its end without recording it."""
        for _ in self.steps(search, record=False):
            pass
        return search

    def stream(self, text: str) -> Iterator[Event]:
        return (event for _, event in self.events([text], [self.prompt(text)]))

    def prompt(self, text: str) -> Prompt | None:
        """The model's input for a search. None for a segment without words, which is copied unchanged."""
        if not text.strip():
            return None
        if self.signature.task == "translate" and not Presentation.of(text, self.languages).has_words:
            return None
        prompt, longest = self.build_prompt(text), self.decoding.max_length or 0
        if longest > (room := self.room(prompt)):
            raise BeamscopeError(
                f"{self.model.info.name} has room for {room:,} output tokens, not {longest:,}. "
                "Lower the longest output."
            )
        if self.signature.task == "translate" and self.decoding.strategy != "exact":
            return replace(prompt, similar=usable(self.similar.get(text, ()), text, self.languages[0]))
        return prompt

    def build_prompt(self, text: str) -> Prompt:
        """The model's input for any text. One that is too long for the model is refused."""
        family, template = self.model.family, self.signature.template
        if self.signature.task == "prompt":
            prompt = family.as_typed(text)
        else:
            terms = substitutes(self.decoding.require, text, self.languages, family.vocabulary.knows)
            presentation = replace(Presentation.of(text, self.languages), terms=terms)
            prompt = family.presented(presentation, *self.pair, template)
        self._require_fit(text, prompt)
        return prompt

    def answer(self, prompt: Prompt, translation: str) -> list[SourceToken]:
        """The tokens that the model must write for a translation, the end included, if they fit."""
        ending = [SourceToken(self.rules.piece(token), None) for token in self.rules.end[:1]]
        answer = [*self.model.family.answer(prompt, translation), *ending]
        if len(answer) > (room := self.room(prompt)):
            raise BeamscopeError(
                f"The translation that begins {translation[:30]!r} has {len(answer):,} tokens, and "
                f"{self.model.info.name} has room for {room:,}. Split it into sentences."
            )
        return answer

    def _example(self, pair: SimilarPair) -> tuple[Prompt, list[SourceToken]] | None:
        try:
            return (prompt := self.build_prompt(pair.source)), self.answer(prompt, pair.target)
        except BeamscopeError:  # It is too long for the model, which then goes by the other pairs.
            return None

    def room(self, prompt: Prompt) -> int:
        """How many tokens the model can generate after this prompt."""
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
            prompt.presentation.stand_ins,
            prompt.presentation.capitals,
            accented=accented_terms(self.model, prompt, self.decoding),
            similar=prompt.similar,
        )

    def restorer(self, prompt: Prompt, started: Started) -> Restorer:
        return Restorer(self.model, self.network, prompt, started, self.known)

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
        """The events of a batch, each with its segment's index.

        A search that may lose a number or a placeholder is first run as a trial, and repeated with
        constraints (a guard) if it does. So is one that similar pairs guide, which may give way to the
        model's own. Only the events of the search that is kept are yielded.
        """
        decoded = {index: prompt for index, prompt in enumerate(prompts) if prompt}
        for index, text in enumerate(texts):
            if index not in decoded:
                yield index, Started(text, *self.languages, self.signature, "", (), self.capture)
                yield index, Finished((Hypothesis(text, 0.0, 0.0, ()),), (), Stop.COPIED)
        guardable = {i for i, prompt in decoded.items() if may_need_guard(texts[i], prompt, self.decoding)}
        needs_trial = guardable | {index for index, prompt in decoded.items() if prompt.similar}
        record = self.capture == "full"
        tried = {index: decoded[index] for index in needs_trial} if record else decoded
        events: dict[int, list[Event]] = {index: [] for index in needs_trial}
        for index, event in self._searches(texts, tried, record=False):
            if index in needs_trial:
                events[index].append(event)
            else:
                yield index, event
        trials = {index: Trace.from_events(each) for index, each in events.items()}
        for index, unguided in self._more_faithful(texts, decoded, trials).items():
            trials[index], decoded[index] = unguided, replace(decoded[index], similar=())
        for index, trace in trials.items():
            if index in guardable:
                trace = guarded(trace, partial(self._trial, texts, {index: decoded[index]}))
            if not record:
                yield from ((index, event) for event in trace.events())
            elif trace.started.guard:
                yield from self._searches(
                    texts, {index: decoded.pop(index)}, trace.started.guard, record=True
                )
        if record:
            yield from self._searches(texts, decoded, record=True)

    def _more_faithful(
        self, texts: Sequence[str], prompts: dict[int, Prompt], trials: dict[int, Trace]
    ) -> dict[int, Trace]:
        """The model's own searches, for those guided trials that follow their source less well."""
        doubted = {
            index: replace(prompts[index], similar=())
            for index, trace in trials.items()
            if is_swayed(trace) and departures(trace, trace.started.similar)
        }
        events: dict[int, list[Event]] = {index: [] for index in doubted}
        for index, event in self._searches(texts, doubted, record=False):
            events[index].append(event)
        return {
            index: own
            for index, own in zip(events, map(Trace.from_events, events.values()), strict=True)
            if departures(own, prompts[index].similar) < departures(trials[index], prompts[index].similar)
        }

    def _trial(self, texts: Sequence[str], alone: dict[int, Prompt], guard: Guard) -> Trace:
        return Trace.from_events(event for _, event in self._searches(texts, alone, guard, record=False))

    def _searches(
        self, texts: Sequence[str], prompts: dict[int, Prompt], guard: Guard | None = None, *, record: bool
    ) -> Iterator[tuple[int, Event]]:
        """Decode the texts with these indices together."""
        if not prompts:
            return
        began, indices = time.perf_counter(), list(prompts)
        with reporting_memory(self.model.info.device):
            with torch.inference_mode():
                decoder = self.network.decoder(list(prompts.values()), attention=record)
            searches = self._new_searches(list(prompts.values()), **guard_options(self.decoding, guard))
            starts = [
                replace(
                    self.started(texts[index], prompt, decoder.encoder_attention(row)),
                    guard=guard,
                    source_vector=source_vector(decoder, row),
                )
                for row, (index, prompt) in enumerate(prompts.items())
            ]
            yield from zip(indices, starts, strict=True)
            if isinstance(search := searches[0], ExactSearch):  # It is never batched.
                beam = self.complete(self.new_search(search.prompt, strategy="beam"))
                search.guide = max(beam.finished, key=lambda path: path.log_prob, default=None)
            for row, step in loop.run(decoder, searches, record=record, heads=self.heads):
                if step:
                    yield indices[row], step
                elif self.is_abandoned():
                    raise AbandonedError
                if not searches[row].live:
                    seconds = time.perf_counter() - began
                    search, started = searches[row], starts[row]
                    restorer = self.restorer(search.prompt, started)
                    yield indices[row], finish(search, started, restorer, self.model.trained_length, seconds)


@cache
def _versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in ("beamscope", "torch", "transformers")}
