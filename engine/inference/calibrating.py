"""Calibration: finding the attention heads that align words, once for each model identity."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import resources

from beamscope.engine import languages
from beamscope.engine.alignment.gold import Gold
from beamscope.engine.alignment.heads import Sample, choose_by_anchors, choose_by_gold
from beamscope.engine.alignment.store import CalibrationStore
from beamscope.engine.decoding import Decoding
from beamscope.engine.errors import BeamscopeError, MemoryExhaustedError
from beamscope.engine.events import Calibration, Finished
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.scoring import force
from beamscope.engine.models.loading import Model
from beamscope.engine.registry.info import Progress

MOST_GOLD_PAIRS = 1000
_TRANSLATED = 12  # How many of the sentences are translated, which takes far longer than a forced pass.
_LONGEST_OUTPUT = 64


class Calibrator:
    """Gives a model's calibration: the stored one, or one that it computes and stores."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._store = CalibrationStore(model.info.identity)
        self._calibration: Calibration | None = None
        self._pending: Iterator[tuple[int, int]] | None = None

    @property
    def current(self) -> Calibration | None:
        """The calibration if there is one already. Nothing is computed."""
        self._calibration = self._calibration or self._store.read()
        return self._calibration

    def wait(self, progress: Progress | None = None) -> Calibration:
        """The calibration, computed now if there is none."""
        return self._run(self.steps(), progress)

    def steps(self) -> Iterator[tuple[int, int]]:
        """Calibrate step by step, yielding sentences done and in all. A later call resumes the work."""
        while self.current is None:
            self._pending = self._pending or self._self_calibrate()
            if done := next(self._pending, None):
                yield done
            else:
                self._pending = None

    def afresh(self, progress: Progress | None = None) -> Calibration:
        """Calibrate again without gold links, and replace the stored calibration."""
        found = self._run(self._self_calibrate(), progress)
        self._store.write(found)  # Here, a failure to store it is an error.
        return found

    def on_gold(
        self, job: Job, pairs: Sequence[Sequence[str]], golds: Sequence[Gold], progress: Progress
    ) -> Calibration:
        """Calibrate on sentence pairs that people have aligned, and replace the stored calibration."""
        if len(pairs) > MOST_GOLD_PAIRS:
            raise BeamscopeError(
                f"Calibration takes up to {MOST_GOLD_PAIRS:,} pairs, not {len(pairs):,}. 100 are enough."
            )
        samples, kept = [], []
        for done, ((source, target, *_), gold) in enumerate(zip(pairs, golds, strict=True), 1):
            if sample := sample_of(job, source, target):
                samples.append(sample)
                kept.append(gold)
            progress(done, len(pairs))
        found = choose_by_gold(samples, kept) if any(gold.sure for gold in kept) else Calibration((), ())
        if not found.is_usable:
            raise BeamscopeError(
                f"The best heads of {self.model.info.name} agree with only {found.agreement:.0%} of these "
                "links, so nothing was changed. Check that links count from 0, with the source's word first."
            )
        self._store.write(found)
        self._calibration = found
        return found

    def _run(self, work: Iterator[tuple[int, int]], progress: Progress | None) -> Calibration:
        for done, total in work:
            if progress:
                progress(done, total)
        assert self._calibration is not None
        return self._calibration

    def _self_calibrate(self) -> Iterator[tuple[int, int]]:
        """Calibrate on the shipped sentences, using words that both sides spell alike as known links.

        Each sentence is paired with a reordering of itself, which has such words in any model's languages.
        The first few are also paired with the model's own translation, which is what it really writes.
        """
        job, samples = self._job(), []
        sentences = (
            (resources.files("beamscope.resources") / "calibration.txt").read_text("utf-8").splitlines()
        )
        for done, sentence in enumerate(sentences):
            words = sentence.rstrip(".?").split()
            targets = [" ".join(words[len(words) // 2 :] + words[: len(words) // 2]) + "."]
            try:
                for event in job.stream(sentence) if done < _TRANSLATED else ():
                    yield done, len(sentences)
                    if isinstance(event, Finished) and len(event.hypotheses[0].tokens) < _LONGEST_OUTPUT:
                        targets.append(event.hypotheses[0].text)
                samples += [sample for target in targets if (sample := sample_of(job, sentence, target))]
            except MemoryExhaustedError:
                raise
            except BeamscopeError:  # The sentence does not fit this model. Its user's texts may.
                pass
            yield done + 1, len(sentences)
        self._calibration = choose_by_anchors(samples) if samples else Calibration((), ())
        with suppress(BeamscopeError):  # In a read-only folder it is merely done again next time.
            self._store.write(self._calibration)

    def _job(self) -> Job:
        """Greedy search from English, or from another language if the model does not read English."""
        coverage = self.model.info.coverage
        longest = min(_LONGEST_OUTPUT, self.model.positions or _LONGEST_OUTPUT)
        decoding = Decoding(strategy="greedy", min_length=0, max_length=longest)
        sources = ["en", *sorted(filter(languages.is_named, coverage.sources or ["de"]))]
        targets = ["de", "fr", "en", *sorted(filter(languages.is_named, coverage.targets or ()))]
        pair = next(((s, t) for s in sources for t in targets if coverage.covers(s, t)), None)
        if pair is None:
            return Job(self.model, "en", None, decoding, "full", "prompt")
        return Job(self.model, *pair, decoding, "full")


def sample_of(job: Job, source: str, target: str) -> Sample | None:
    """Every head's attention on a pair. None if a side has no words, or the model has no attention."""
    forced = force(job, source, target, every_head=True)
    evidence = forced.evidence
    is_whole = evidence.source and evidence.target and evidence.attention is not None
    return Sample(evidence, forced.shape) if is_whole else None
