"""The model's part in "why not this translation?": following it, and trying other searches."""

from collections.abc import Sequence
from dataclasses import replace

from beamscope.engine.analysis.verdict import Explanation, Followed, Trials, judge, tokens_of
from beamscope.engine.decoding import Decoding, resolve
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Guard
from beamscope.engine.inference.guarding import guard_options
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.scoring import prepare
from beamscope.engine.inference.steering import unwritable
from beamscope.engine.search.follow import Follow
from beamscope.engine.text.spelling import spell
from beamscope.engine.trace import Trace


def explain(job: Job, text: str, translation: str) -> Explanation:
    prepare(job, text, translation)
    trace = Trace.from_events(job.stream(text))
    followed = follow(job, text, translation, tokens_of(trace, translation), trace.started.guard)
    explanation = judge(trace, followed)
    if explanation.trials is None:
        return explanation
    tokens = [token.id for token in explanation.tokens]
    return explanation.after_trials(finding_width(job, text, tokens, explanation.trials))


def follow(
    job: Job, text: str, translation: str, tokens: Sequence[int] | None, guard: Guard | None
) -> Followed:
    """Force the model through `translation`, and record each step. `tokens` overrides its tokenisation."""
    if job.prompt(text) is None:
        raise BeamscopeError("This source has no words to translate, so there is no search to ask about.")
    prompt, answer = prepare(job, text, translation)
    like = job.new_search(prompt, **guard_options(job.decoding, guard))
    search = Follow(like, tokens or [token.piece.id for token in answer])
    typed = unwritable(job.model, prompt, translation)
    forced_steps = (step for step in job.steps(search, record=True) if step)
    steps = [replace(step, nodes=(replace(step.nodes[0], typed=typed),)) for step in forced_steps]
    beam = resolve(Decoding(length_penalty=job.decoding.length_penalty), job.model.info.defaults)
    forced = 0 if prompt.forced is None else 1
    return Followed(translation, steps, like.decoding, beam.length_penalty or 0.0, forced)


def finding_width(job: Job, text: str, tokens: Sequence[int], trials: Trials) -> int | None:
    """The first of the trial beam widths at which the search outputs these tokens' text, or None."""
    started, signature = job.started(text, job.build_prompt(text)), job.signature
    wanted = spell([job.rules.piece(token) for token in tokens], started).text
    for width in trials.widths:
        decoding = replace(
            job.decoding, strategy="beam", beams=width, length_penalty=trials.length_penalty, n_best=None
        )
        trial = Job(job.model, *job.languages, decoding, "result", signature.task, signature.template)
        trial.calibration, trial.is_abandoned = job.calibration, job.is_abandoned
        best = Trace.from_events(trial.stream(text)).best
        if best.text == wanted or [token.id for token in best.tokens] == list(tokens):
            return trial.decoding.beams
    return None
