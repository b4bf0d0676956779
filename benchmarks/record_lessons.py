"""Records the lessons in resources/lessons, and resources/example.beamtrace, with the real models.

A lesson is written only if every claim in its captions is true of the new recordings. The experiments
train any runs that the Lab lacks, which takes about 20 processor minutes in all.
"""

import argparse
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from beamscope.engine import Decoding, Trace, Translator, lessonfile
from beamscope.engine.analysis.experiment import ExperimentName, Outcome
from beamscope.engine.analysis.reconstruction import DENOISER, Reconstruction
from beamscope.engine.analysis.reranking import Likelihood
from beamscope.engine.events import Array, Expansion
from beamscope.engine.findings import Finding, Question
from beamscope.engine.formats.registry import LESSON
from beamscope.engine.inference.scoring import force
from beamscope.engine.interpret.answering import answer
from beamscope.engine.lessonfile import Lesson
from beamscope.engine.models.language_model import LanguageModel
from beamscope.engine.registry.info import STARTER_MODEL
from beamscope.engine.training.experimenting import run_experiment
from beamscope.engine.training.runs import runs_folder
from beamscope.engine.translator import job_for
from benchmarks.lessons import (
    attending,
    attributing,
    denoising,
    experimenting,
    failing,
    heads,
    reranking,
    scoring,
    searching,
)
from benchmarks.lessons.studio import Denoiser, Experimenter, Recorder, Script, Studio, Weigher

RESOURCES = Path(__file__).parent.parent / "resources"
EXAMPLE = (
    "Farmers in the south are asking the government for help, after the driest summer in fifty years "
    "destroyed almost half of this year's harvest in the region."
)

# By file name, which gui/lessons/courses.py places in a course. A script's docstring is its lesson's title.
SCRIPTS: dict[str, Script] = {
    "greedy-and-beam": searching.greedy_and_beam,
    "length-penalty": searching.length_penalty,
    "top-k-and-nucleus": searching.top_k_and_nucleus,
    "temperature": searching.temperature,
    "empty-optimum": searching.empty_optimum,
    "reordering": attending.reordering,
    "encoder-attention": attending.encoder_attention,
    "decoder-attention": attending.decoder_attention,
    "ibm-model-1": attending.ibm_model_1,
    "noisy-channel": reranking.noisy_channel,
    "gender-bias": failing.gender_bias,
    "pivot-errors": failing.pivot_errors,
    "bleu": scoring.bleu,
    "queries-keys-values": heads.queries_keys_and_values,
    "attention-is-not-explanation": attributing.attention_is_not_explanation,
    "gendered-word": attributing.gendered_word,
    "barts-noise": denoising.barts_noise,
    "bottleneck": experimenting.bottleneck,
    "reversed-source": experimenting.reversed_source,
    "little-data": experimenting.little_data,
    "zero-shot": experimenting.zero_shot,
}


def reconstruct(original: str, corrupted: str) -> Reconstruction:
    return _translator(DENOISER).reconstruct(original, corrupted)


def experiment(name: ExperimentName, seed: int) -> Outcome:
    """Its runs are those of the Lab, so that each is trained only once."""
    *_, outcome = run_experiment(name, runs_folder(), seed=seed, device="cpu")
    assert isinstance(outcome, Outcome)
    return outcome


def weigh(trace: Trace) -> tuple[tuple[Likelihood, ...], tuple[Likelihood, ...]]:
    """For each hypothesis, log p(x | y) and log p(y)."""
    started, texts = trace.started, [each.text for each in trace.hypotheses]
    back = job_for(_translator(reranking.CHANNEL_MODEL), started.target_language, started.source_language)
    forced = (force(back, text, trace.source).evidence.log_probs for text in texts)
    language_model = LanguageModel(reranking.LANGUAGE_MODEL, "cpu")
    return tuple(Likelihood(sum(each), len(each)) for each in forced), tuple(map(language_model.score, texts))


def compose(
    script: Script,
    recorder: Recorder,
    denoiser: Denoiser = reconstruct,
    experimenter: Experimenter = experiment,
    weigher: Weigher = weigh,
) -> Lesson:
    studio = Studio(recorder, answer_about, denoiser, experimenter, weigher)
    script(studio)
    return replace(studio.lesson, title=script.__doc__ or "")


@cache
def _translator(model: str) -> Translator:
    return Translator.load(model, device="cpu", precision="exact")


def record(model: str, text: str, source: str, target: str, decoding: Decoding) -> Trace:
    trace = _translator(model).translate(text, source=source, target=target, decoding=decoding)
    started = replace(trace.started, encoder_attention=_rounded(trace.started.encoder_attention))
    steps = (
        replace(step, expansions=tuple(map(_with_rounded_attention, step.expansions))) for step in trace.steps
    )
    assert trace.finished is not None
    return Trace.from_events([started, *steps, trace.finished])


def _with_rounded_attention(expansion: Expansion) -> Expansion:
    return replace(
        expansion,
        source_attention=_rounded(expansion.source_attention),
        self_attention=_rounded(expansion.self_attention),
    )


def _rounded(weights: Array | None) -> Array | None:
    """To within 0.00025. Attention is most of a file, which then compresses much better."""
    return None if weights is None else np.round(weights * 2048) / 2048


def answer_about(trace: Trace, question: Question) -> Finding:
    started = trace.started
    job = job_for(_translator(trace.signature.model), started.source_language, started.target_language)
    source_ids = [token.piece.id for token in started.source_tokens]
    return answer(job, trace.source, source_ids, question, lambda done, total: None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="parts of the names to record, such as 'pivot' or 'example'")
    only = parser.parse_args().only
    names = [name for name in ("example", *SCRIPTS) if not only or any(part in name for part in only)]
    if not names:
        parser.error(f"choose from example, {', '.join(SCRIPTS)}")
    for name in names:
        if name == "example":
            path = RESOURCES / "example.beamtrace"
            record(STARTER_MODEL, EXAMPLE, "en", "de", Decoding()).save(path)
        else:
            path = RESOURCES / "lessons" / f"{name}{LESSON.suffix}"
            lessonfile.write(path, compose(SCRIPTS[name], record))
        print(f"{path.name}: {path.stat().st_size / 1000:,.0f} kB", flush=True)


if __name__ == "__main__":
    main()
