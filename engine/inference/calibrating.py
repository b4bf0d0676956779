"""Finding the heads that link words, once for each checkpoint."""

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
_TRANSLATED = 12  # Of the sentences; translating takes far longer than a forced pass.
_LONGEST_OUTPUT = 64


class Calibrator:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._store = CalibrationStore(model.info.identity)
        self._found: Calibration | None = None
        self._work: Iterator[tuple[int, int]] | None = None

    @property
    def current(self) -> Calibration | None:
        self._found = self._found or self._store.read()
        return self._found

    def wait(self, progress: Progress | None = None) -> Calibration:
        return self._finish(self.steps(), progress)

    def steps(self) -> Iterator[tuple[int, int]]:
        """Whatever work is left, as sentences done and in all. It goes on where it was last left off."""
        while self.current is None:
            self._work = self._work or self._by_itself()
            if done := next(self._work, None):
                yield done
            else:
                self._work = None

    def afresh(self, progress: Progress | None = None) -> Calibration:
        """Without gold links, in place of any earlier calibration."""
        found = self._finish(self._by_itself(), progress)
        self._store.write(found)  # Here, a failure to store it is an error.
        return found

    def on_gold(
        self, job: Job, pairs: Sequence[Sequence[str]], golds: Sequence[Gold], progress: Progress
    ) -> Calibration:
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
        self._found = found
        return found

    def _finish(self, work: Iterator[tuple[int, int]], progress: Progress | None) -> Calibration:
        for done, total in work:
            if progress:
                progress(done, total)
        assert self._found is not None
        return self._found

    def _by_itself(self) -> Iterator[tuple[int, int]]:
        """Each sentence is paired with itself in another order, and some with the model's translation too.

        The first kind has anchors whatever the model's languages are. The second is what it really writes.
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
        self._found = choose_by_anchors(samples) if samples else Calibration((), ())
        with suppress(BeamscopeError):  # In a read-only folder it is merely done again next time.
            self._store.write(self._found)

    def _job(self) -> Job:
        """In the pair nearest to the sentences' English that the model has."""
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
    forced = force(job, source, target, every_head=True)
    evidence = forced.evidence
    is_whole = evidence.source and evidence.target and evidence.attention is not None
    return Sample(evidence, forced.shape) if is_whole else None
