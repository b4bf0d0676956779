"""Checking any checkpoint: against transformers' tokenizer call and `generate()`, and for garbage."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import torch

from beamscope.engine.decoding import Decoding
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import TaskName
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.scoring import force
from beamscope.engine.models.loading import Model, quietly
from beamscope.engine.trace import Trace

TOLERANCE = 1e-3
LEAST_GAIN = 1.0
"""In nats per token: how much likelier a text must become when the model has it as its source."""
_SURE = 0.8  # The mean probability of the tokens of an output that the model has no doubt about.
_LONGEST = 64
# Names and numbers, which pass unchanged through a translation between any languages.
_PROBES = (
    "Toyota 4729, Kodak 8153, NATO 306",
    "Linux 5918, Pepsi 2647, FIFA 731",
    "Nokia 3865, Adidas 9072, BBC 514",
    "Sony 6291, Google 1483, IBM 957",
)


@dataclass(frozen=True)
class CheckResult:
    subject: str
    passed: bool
    detail: str
    verdicts: tuple[str, str] = ("same", "DIFFERENT")  # The words for passing and for failing.

    @property
    def verdict(self) -> str:
        return self.verdicts[0] if self.passed else self.verdicts[1]


def check(model: Model, text: str, source: str, target: str | None, task: TaskName) -> Iterator[CheckResult]:
    with model.open() as plain:
        if hasattr(plain.module, "generate"):  # Only transformers' architectures have one to compare with.
            yield from _compare(model, plain.module, text, source, target, task)
    yield soundness(
        Job(model, source, target, Decoding(strategy="greedy", max_length=_LONGEST), "result", task), text
    )


def soundness(job: Job, text: str) -> CheckResult:
    """Whether the weights work, judged without transformers, which may load them just as wrongly.

    A working model can write names and numbers that its source holds: far better than by guessing, and better
    than when the source holds others. A wrong output layer fails the first test, and a wrong encoder the
    second. A model that was taught too little to copy passes if it is sure of its output for `text`.
    """
    others = (*_PROBES[1:], _PROBES[0])
    copied = fmean(_mean_log_prob(job, probe, probe) for probe in _PROBES)
    unaided = fmean(_mean_log_prob(job, other, probe) for probe, other in zip(_PROBES, others, strict=True))
    guessed = -math.log(job.model.outputs)
    gain = copied - max(unaided, guessed)
    detail = f"names and numbers gain {gain:.1f} nats a token from the source; {LEAST_GAIN:.1f} is enough"
    is_sound = gain >= LEAST_GAIN
    if not is_sound:
        tokens = Trace.from_events(job.stream(text)).best.tokens
        is_sound = 2 < len(tokens) < (job.decoding.max_length or 0) and fmean(
            each.log_prob for each in tokens
        ) > math.log(_SURE)
        if is_sound:
            detail = "it copies no names or numbers, but is sure of its output for this text"
        else:
            detail += ". The model writes garbage: its weights are damaged or wrongly converted"
    return CheckResult("weights", is_sound, detail, ("sound", "BROKEN"))


def _mean_log_prob(job: Job, source: str, output: str) -> float:
    """The mean log-probability of the output's tokens, without a language token or the end token."""
    evidence = force(job, source, output).evidence
    return fmean(value for value, span in zip(evidence.log_probs, evidence.spans, strict=True) if span)


def _compare(
    model: Model, module: Any, text: str, source: str, target: str | None, task: TaskName
) -> Iterator[CheckResult]:
    for beams in (1, 4):
        job = Job(model, source, target, Decoding(beams=beams, n_best=1, max_length=_LONGEST), "result", task)
        prompt = job.prompt(text)
        if prompt is None:
            raise BeamscopeError("The text to check with has no words.")
        if beams == 1 and task == "translate":
            theirs = model.family.tokenizer_ids(prompt, job.pair[0])
            yield CheckResult("input tokens", theirs == prompt.ids, prompt.text)
        best = Trace.from_events(job.stream(text)).best
        start = {} if model.decoder_only else {"decoder_start_token_id": prompt.start[0]}
        ids = torch.tensor([prompt.ids], device=module.device)
        with quietly():
            result = module.generate(
                ids,
                attention_mask=torch.ones_like(ids),
                num_beams=beams,
                do_sample=False,
                max_new_tokens=_LONGEST,
                forced_bos_token_id=prompt.forced,
                eos_token_id=list(job.rules.end),
                return_dict_in_generate=True,
                output_scores=True,
                **start,
            )
        same = result.sequences[0, len(prompt.start) :].tolist() == [token.id for token in best.tokens]
        yield CheckResult(f"tokens at width {beams}", same, best.text)
        if beams > 1:
            score = float(result.sequences_scores[0])
            yield CheckResult(
                f"score at width {beams}",
                abs(score - best.score) <= TOLERANCE,
                f"{best.score:.4f} and {score:.4f}",
            )
