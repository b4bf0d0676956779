"""The model's part in "why not this translation?": following it, and trying other widths."""

from collections.abc import Sequence
from dataclasses import replace

from beamscope.engine.analysis.verdict import WIDTHS, Explanation, judge, tokens_of
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Step
from beamscope.engine.finishing import hypothesis_of
from beamscope.engine.job import Job
from beamscope.engine.scoring import prepare
from beamscope.engine.search.follow import Follow
from beamscope.engine.text.spelling import spell
from beamscope.engine.trace import Trace


def explain(job: Job, text: str, translation: str) -> Explanation:
    prepare(job, text, translation)
    trace = Trace.from_events(job.stream(text))
    explanation = judge(trace, follow(job, text, translation, tokens_of(trace, translation)))
    if explanation.verdict != "search-error":
        return explanation
    width = finding_width(job, text, [token.id for token in explanation.tokens])
    return replace(explanation, width=width, is_widened=True)


def follow(job: Job, text: str, translation: str, tokens: Sequence[int] | None) -> list[Step]:
    """Without `tokens`, the translation is tokenised as the model's training data would be."""
    if job.prompt(text) is None:
        raise BeamscopeError("This source has no words to translate, so there is no search to ask about.")
    prompt, answer = prepare(job, text, translation)
    search = Follow(job.new_search(prompt), tokens or [token.piece.id for token in answer])
    return [step for step in job.steps(search, record=True) if step]


def finding_width(job: Job, text: str, tokens: Sequence[int]) -> int | None:
    """For a strategy that has no length penalty, the beams have none either."""
    prompt = job.build_prompt(text)
    started = job.started(text, prompt)
    wanted = spell([job.rules.piece(token) for token in tokens], started).text
    options = {"strategy": "beam", "length_penalty": job.decoding.length_penalty or 0.0, "n_best": 1}
    for width in WIDTHS:
        search = job.complete(job.new_search(prompt, beams=width, **options))
        if search.finished and hypothesis_of(search.finished[0], started).text == wanted:
            return width
    return None
