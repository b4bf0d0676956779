"""Whole-word alternatives at one place in a translation."""

from collections.abc import Iterator, Sequence

from beamscope.engine.analysis.alternative import Alternative
from beamscope.engine.inference.job import Job
from beamscope.engine.search.words import WordCandidate, WordSearch
from beamscope.engine.text.spelling import Spelling, spell


def alternatives(job: Job, text: str, before: Sequence[int], count: int) -> Iterator[list[Alternative]]:
    """Yield the `count` best words to follow the tokens `before`, under the job's bans and length limits.

    The list comes once when the words are known, and again when each has the rest of its sentence.
    """
    prompt = job.build_prompt(text)
    plain = job.new_search(prompt, strategy="greedy", top_k=None, prefix="", prefix_tokens=(), require=())
    # A preview that loops is cut well before the longest output.
    longest = min(plain.decoding.max_length or 0, len(before) + 2 * len(prompt.tokens) + 20)
    search, started = WordSearch(plain, job.model.lexicon, before, count, longest), job.started(text, prompt)
    restorer = job.restorer(prompt, started)

    def listed() -> list[Alternative]:
        words = list(search.words.values())
        outputs = [[node.piece for node in found.path.nodes()] for found in words]
        restored = restorer.restored(outputs)
        spellings = (spell(pieces, started, restored) for pieces in outputs)
        return [_alternative(*each, len(before)) for each in zip(words, spellings, strict=True)]

    is_told = False
    for _ in job.steps(search, record=False):
        if search.is_settled and search.live and not is_told:
            is_told = True
            yield listed()
    yield listed()


def _alternative(found: WordCandidate, spelling: Spelling, first: int) -> Alternative:
    spans = [span for span in spelling.spans[first : found.length] if span and span[0] < span[1]]
    return Alternative(found.log_prob, spelling.text, (spans[0][0], spans[-1][1]), found.is_complete)
