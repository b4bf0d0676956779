"""A loaded model, and the searches that it runs."""

import os
import weakref
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Self

from beamscope.engine import languages
from beamscope.engine.analysis.reconstruction import Reconstruction
from beamscope.engine.analysis.verdict import Explanation
from beamscope.engine.decoding import Decoding
from beamscope.engine.document.drafting import draft_all
from beamscope.engine.document.drafts import Order
from beamscope.engine.document.jobs import JobPlan, JobResult, translate_job
from beamscope.engine.document.pretranslation import Drafted
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Capture, Event, TaskName
from beamscope.engine.findings import DEFAULT_METHOD, AttentionHead, HeadKind, Lens, LensQuestion, Method
from beamscope.engine.inference.batching import Batches
from beamscope.engine.inference.calibrating import Calibrator
from beamscope.engine.inference.explaining import explain
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.reconstructing import reconstruct
from beamscope.engine.inference.scoring import score, score_all
from beamscope.engine.interpret.answering import ask
from beamscope.engine.interpret.attribution_text import TextAttribution, attribute_text
from beamscope.engine.interpret.head import head_question
from beamscope.engine.interpret.subject import Subject, given_or_own
from beamscope.engine.models.loading import Model, load_model
from beamscope.engine.quality.score import Score
from beamscope.engine.registry.info import STARTER_MODEL, ModelInfo, Progress
from beamscope.engine.trace import Trace


class Translator:
    """Translates segments. Make one with `Translator.load`, and use it from one thread at a time."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._calibrator = Calibrator(model)
        weakref.finalize(self, model.close)  # Or Python would close it at exit, when torch is half gone.

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] = STARTER_MODEL,
        *,
        device: str = "auto",
        precision: str = "exact",
        progress: Progress | None = None,
    ) -> Self:
        """Load a hub id or a folder. If it must be downloaded, `progress` is told bytes done and in all."""
        return cls(load_model(os.fspath(model), device, precision, progress))

    @property
    def info(self) -> ModelInfo:
        """Not public."""
        return self._model.info

    def translate(
        self,
        text: str,
        *,
        source: str = "en",
        target: str | None = None,
        decoding: Decoding | None = None,
        capture: Capture = "full",
        task: TaskName = "translate",
        template: str | None = None,
    ) -> Trace:
        """Search for the translation of one segment.

        `capture="result"` keeps only hypotheses and flags. `task="prompt"` gives the model the text as typed,
        and needs no languages. `template` words the request to a model that is asked in words.
        """
        job = job_for(self, source, target, decoding, capture, task, template)
        return Trace.from_events(job.stream(text))

    def stream(
        self,
        text: str,
        *,
        source: str = "en",
        target: str | None = None,
        decoding: Decoding | None = None,
        capture: Capture = "full",
        task: TaskName = "translate",
        template: str | None = None,
    ) -> Iterator[Event]:
        """The same search, event by event. Each step is computed when it is asked for."""
        return job_for(self, source, target, decoding, capture, task, template).stream(text)

    def translate_many(
        self,
        texts: Iterable[str],
        *,
        source: str = "en",
        target: str | None = None,
        decoding: Decoding | None = None,
        capture: Capture = "result",
        task: TaskName = "translate",
        template: str | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> Iterator[Trace]:
        """A Trace for each segment, in order.

        Segments are read ahead and decoded in batches. `progress` is told how many are finished.
        """
        if isinstance(texts, str):
            raise BeamscopeError("translate_many takes a list of texts. For one text, use translate.")
        job = job_for(self, source, target, decoding, capture, task, template)
        return Batches(job, progress).traces(texts)

    def translate_files(
        self,
        input: str | os.PathLike[str],
        output: str | os.PathLike[str] | None = None,
        *,
        project: str | os.PathLike[str] | None = None,
        source: str = "en",
        target: str,
        decoding: Decoding | None = None,
        glossary: str | os.PathLike[str] | None = None,
        memory: str | os.PathLike[str] | None = None,
        client: str = "",
        encoding: str | None = None,
        template: str | None = None,
    ) -> JobResult:
        """Translate a file, or every file of a folder that has a reader, into `output` or a new `project`.

        A file of a folder that cannot be read or written is named in the result, and does not stop the rest.
        """
        if output is None and project is None:
            raise BeamscopeError("Give an output, a project or both.")
        output, project, glossary, memory = (
            None if each is None else Path(each) for each in (output, project, glossary, memory)
        )
        pair = languages.resolve(source), languages.resolve(target)
        encodings = {Path(input): encoding} if encoding else {}
        plan = JobPlan(
            Path(input), pair, output, project, glossary, memory, client, encodings, model=self.info.name
        )
        options = decoding or Decoding()

        def translate(orders: list[Order]) -> Iterator[Drafted]:
            job = job_for(self, source, target, replace(options, prefix=""), template=template)
            return ((draft, ()) for draft, _ in draft_all(job, orders))

        return translate_job(plan, options, translate)

    def score(
        self,
        text: str,
        translation: str,
        *,
        source: str = "en",
        target: str,
        template: str | None = None,
    ) -> Score:
        """What the model makes of one segment's given translation: probabilities, risks, links, flags."""
        return score(job_for(self, source, target, template=template), text, translation)

    def score_many(
        self,
        pairs: Iterable[tuple[str, str]],
        *,
        source: str = "en",
        target: str,
        template: str | None = None,
    ) -> Iterator[Score]:
        """A Score for each text and its translation, in order."""
        return score_all(job_for(self, source, target, template=template), pairs)

    def explain(
        self,
        text: str,
        translation: str,
        *,
        source: str = "en",
        target: str,
        decoding: Decoding | None = None,
        template: str | None = None,
    ) -> Explanation:
        """Whether a given translation is the output, or else the search or the model is to blame."""
        return explain(job_for(self, source, target, decoding, "full", template=template), text, translation)

    def attribute(
        self,
        text: str,
        translation: str | None = None,
        *,
        source: str = "en",
        target: str,
        method: Method = DEFAULT_METHOD,
        word: int | None = None,
        instead: str | None = None,
        decoding: Decoding | None = None,
        template: str | None = None,
        progress: Progress | None = None,
    ) -> TextAttribution:
        """Which source words, and which earlier words, made the model write each word of a translation.

        Words are whitespace-separated. `word` picks one, from 0, and `instead` is a rival to set it against.
        Without a translation, the model's own is found with `decoding`.
        """
        job = Job(self._model, source, target, decoding, template=template)
        return attribute_text(job, text, translation, method, word, instead, progress)

    def lens(
        self,
        text: str,
        translation: str | None = None,
        *,
        source: str = "en",
        target: str,
        template: str | None = None,
    ) -> Lens:
        """The prediction after each decoder layer, for each token of a translation or of the model's own."""
        job = Job(self._model, source, target, template=template)
        prompt, tokens = given_or_own(job, text, translation)
        return ask(Subject(job, prompt), LensQuestion(tokens), Lens)

    def attention_head(
        self,
        text: str,
        translation: str | None = None,
        *,
        source: str = "en",
        target: str,
        kind: HeadKind | None = None,
        layer: int | None = None,
        head: int | None = None,
        template: str | None = None,
    ) -> AttentionHead:
        """One head's queries, keys, values, products, mask and weights. Layers and heads count from 0.

        `kind` is "cross", "encoder" or "decoder". By default it is a head that links words.
        """
        job = job_for(self, source, target, template=template)
        prompt, tokens = given_or_own(job, text, translation)
        return ask(Subject(job, prompt), head_question(job, tokens, kind, layer, head), AttentionHead)

    def reconstruct(self, original: str, corrupted: str) -> Reconstruction:
        """What a denoising model such as BART writes for `corrupted`, and its loss on `original`."""
        return reconstruct(self._model, original, corrupted)

    def calibrate(self, *, progress: Progress | None = None) -> bool:
        """Find the heads that link words, unless that is done, and return whether the model has any.

        The first translation or score does this unasked. `progress` is told sentences done and in all.
        """
        return self._calibrator.wait(progress).is_usable


def job_for(
    translator: Translator,
    source: str,
    target: str | None,
    decoding: Decoding | None = None,
    capture: Capture = "result",
    task: TaskName = "translate",
    template: str | None = None,
) -> Job:
    """A Job on the translator's model. For a translation, the model is calibrated first. Not public."""
    job = Job(translator._model, source, target, decoding, capture, task, template)
    if task == "translate":
        job.calibration = translator._calibrator.wait()
    return job
