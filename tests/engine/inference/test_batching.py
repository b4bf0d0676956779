import itertools

import numpy as np
import pytest
import torch

from beamscope.engine import BeamscopeError, Decoding
from beamscope.engine.inference import batching
from beamscope.engine.search import loop
from beamscope.engine.translator import job_for
from tests.oracle import output_ids

TEXTS = [
    "Thank you.",
    "The committee will publish its report on the new railway line before the end of the year.",
    "",
    "Where is the station?",
    "12:30",
    "She said that the ferry had already left the harbour.",
    "Thank you.",
]


def outputs(trace):
    return [output_ids(hypothesis) for hypothesis in trace.hypotheses]


@pytest.mark.parametrize(
    "decoding",
    [
        Decoding(),
        Decoding(strategy="greedy", repetition_penalty=1.3),
        Decoding(beams=7, no_repeat_ngram=2, max_length=12),
        Decoding(strategy="nucleus", temperature=1.5, seed=3, max_length=20),
    ],
)
def test_a_batch_gives_what_each_sentence_gives_alone(t5, decoding):
    together = list(t5.translate_many(TEXTS, target="de", decoding=decoding, capture="full"))
    assert [trace.source for trace in together] == TEXTS
    for text, trace in zip(TEXTS, together, strict=True):
        alone = t5.translate(text, target="de", decoding=decoding)
        assert outputs(trace) == outputs(alone)
        assert trace.best.score == pytest.approx(alone.best.score, abs=1e-3)
        for ours, theirs in zip(trace.steps, alone.steps, strict=True):
            first, second = ours.expansions[0], theirs.expansions[0]
            np.testing.assert_allclose(first.source_attention, second.source_attention, atol=1e-3)


def test_an_endless_source_is_streamed_with_progress(t5, monkeypatch):
    monkeypatch.setitem(batching.WINDOW, "result", 4)
    told = []
    traces = t5.translate_many(itertools.cycle(TEXTS), target="de", progress=told.append)
    assert [trace.source for trace in itertools.islice(traces, 8)] == [*TEXTS, TEXTS[0]]
    assert told == list(range(1, 9))


def test_a_line_that_is_too_long_is_refused_before_any_is_decoded(t5):
    with pytest.raises(BeamscopeError, match="tokens"):
        next(t5.translate_many(["Hello."] * 600 + ["word " * 3000], target="de"))


@pytest.mark.parametrize("room", [2, 0])
def test_out_of_memory_halves_the_batch_until_one_sentence_fails(t5, monkeypatch, room):
    def cramped(prompts, attention):
        if len(prompts) > room:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return decoder(prompts, attention=attention)

    expected = [outputs(trace) for trace in t5.translate_many(TEXTS, target="de")]
    decoder = t5._model.network.decoder
    monkeypatch.setattr(t5._model.network, "decoder", cramped)
    if room:
        assert [outputs(trace) for trace in t5.translate_many(TEXTS, target="de")] == expected
    else:
        with pytest.raises(BeamscopeError, match="ran out of memory"):
            list(t5.translate_many(TEXTS, target="de"))


def test_a_path_keeps_only_its_own_attention(t5):
    job = job_for(t5, "en", "de")
    searches = [job.new_search(job.prompt(text)) for text in TEXTS[:2]]
    with torch.inference_mode():
        decoder = job.model.network.decoder([search.prompt for search in searches], attention=False)
    list(loop.run(decoder, searches, record=False, heads=job.heads))
    kept = [summary.heads for search in searches for summary in search.finished[0].summaries()]
    assert kept
    assert all(heads.flags.owndata for heads in kept)
