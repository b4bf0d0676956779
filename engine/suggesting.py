"""Whole-word alternatives at one place in a translation."""

from collections.abc import Iterator, Sequence

from beamscope.engine.analysis.alternative import Alternative
from beamscope.engine.events import Started
from beamscope.engine.job import Job
from beamscope.engine.search.words import Found, WordSearch
from beamscope.engine.text.spelling import spell


def alternatives(job: Job, text: str, before: Sequence[int], count: int) -> Iterator[list[Alternative]]:
    """The words as soon as they are known, and again with their finished previews. Bans and limits hold."""
    prompt = job.build_prompt(text)
    plain = job.new_search(prompt, strategy="greedy", top_k=None, prefix="", prefix_tokens=(), require=())
    # A preview that loops is cut well before the longest output.
    longest = min(plain.decoding.max_length or 0, len(before) + 2 * len(prompt.tokens) + 20)
    search, started = WordSearch(plain, job.model.lexicon, before, count, longest), job.started(text, prompt)

    def listed() -> list[Alternative]:
        return [_alternative(found, started, len(before)) for found in search.words.values()]

    is_told = False
    for _ in job.steps(search, record=False):
        if search.is_settled and search.live and not is_told:
            is_told = True
            yield listed()
    yield listed()


def _alternative(found: Found, started: Started, first: int) -> Alternative:
    spelling = spell([node.piece for node in found.path.nodes()], started)
    spans = [span for span in spelling.spans[first : found.length] if span and span[0] < span[1]]
    return Alternative(found.log_prob, spelling.text, (spans[0][0], spans[-1][1]), found.is_complete)
