"""Many segments at once: sorted by length into batches, and given back in order."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

from beamscope.engine.errors import MemoryExhaustedError
from beamscope.engine.events import Started
from beamscope.engine.inference.job import SURELY_FITS, Job
from beamscope.engine.models.devices import release_memory
from beamscope.engine.models.protocol import Prompt
from beamscope.engine.trace import Trace

WINDOW = {"result": 512, "full": 64}
"""How many segments are read ahead and sorted together. It bounds the memory, whatever a file's length."""

ROWS = {"cpu": 128, "cuda": 1024, "mps": 256}
"""Hypotheses in a batch."""

TOKENS_PER_ROW = 12
"""Source tokens in a batch, padding included, for each of those rows."""


class Batches:
    def __init__(self, job: Job, progress: Callable[[int], None] | None = None) -> None:
        self._job, self._progress, self._done = job, progress, 0
        self._rows = ROWS[job.model.info.device] if job.network.batches else 1

    def traces(self, texts: Iterable[str]) -> Iterator[Trace]:
        for text in texts if isinstance(texts, Sequence) else ():
            if len(text) > SURELY_FITS:
                self._job.prompt(text)  # One that is too long is refused now, not an hour from now.
        waiting = iter(texts)
        while window := list(itertools.islice(waiting, WINDOW[self._job.capture] if self._rows > 1 else 1)):
            yield from self._window(window)

    def _window(self, texts: list[str]) -> Iterator[Trace]:
        prompts = [self._job.prompt(text) for text in texts]
        lengths = [len(prompt.tokens) if prompt else 0 for prompt in prompts]
        queue = sorted(range(len(texts)), key=lambda index: -lengths[index])
        finished: dict[int, Trace] = {}
        given = 0
        while queue:
            batch = queue[: self._capacity(lengths[queue[0]])]
            try:
                for index, trace in self._batch(batch, texts, prompts):
                    finished[index] = trace
                    queue.remove(index)
                    self._done += 1
                    if self._progress:
                        self._progress(self._done)
                    while given in finished:
                        yield finished.pop(given)
                        given += 1
            except MemoryExhaustedError:
                if len(batch) == 1:
                    raise
            else:
                continue
            while self._capacity(lengths[batch[0]]) > len(batch) // 2:
                self._rows //= 2
            release_memory()  # Outside the handler, whose traceback holds the batch's tensors.

    def _capacity(self, longest: int) -> int:
        width = self._job.rows or self._rows
        return max(1, min(self._rows // width, self._rows * TOKENS_PER_ROW // max(longest, 1)))

    def _batch(
        self, batch: list[int], texts: list[str], prompts: list[Prompt | None]
    ) -> Iterator[tuple[int, Trace]]:
        traces: dict[int, Trace] = {}
        for place, event in self._job.events([texts[i] for i in batch], [prompts[i] for i in batch]):
            if isinstance(event, Started):
                traces[place] = Trace(event)
                continue
            traces[place].add(event)
            if traces[place].finished:
                yield batch[place], traces.pop(place)
