"""On random weights, so that they run on a machine that cannot reach the hub."""

import numpy as np
import pytest
import torch

from beamscope.engine import Decoding, Translator
from beamscope.engine.models.compact.network import CompactNetwork
from tests.oracle import Oracle, input_ids, output_ids

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="No CUDA device")
TEXTS = ["The ferry is late.", "Hello.", "Bring a coat, because the ferry is late."]
OPTIONS = {"target": "de", "decoding": Decoding(max_length=14), "capture": "full"}


@pytest.mark.parametrize("name", ["marian-separate", "flan", "chat", "gpt"])
def test_exact_is_the_cpus_forced_pass(checkpoints, name):
    translator = Translator.load(checkpoints[name], device="cuda")
    assert isinstance(translator._model.network, CompactNetwork) == (name != "gpt")
    for trace in translator.translate_many(TEXTS, **OPTIONS):
        Oracle(checkpoints[name]).assert_forced_pass_agrees(trace)


def test_fast_is_close(checkpoints):
    folder = checkpoints["marian-separate"]
    trace = Translator.load(folder, device="cuda", precision="fast").translate(TEXTS[0], **OPTIONS)
    output = output_ids(trace.best)
    expected = Oracle(folder).force(input_ids(trace), output)[0][np.arange(len(output)), output]
    assert [token.log_prob for token in trace.best.tokens] == pytest.approx(expected, abs=0.3)


def test_a_step_makes_one_transfer_to_the_host(checkpoints):
    translator = Translator.load(checkpoints["flan"], device="cuda")
    events = translator.stream(TEXTS[0], **OPTIONS)
    next(events)
    with torch.profiler.profile() as profile:
        next(events)
        next(events)
    assert sum("DtoH" in event.name for event in profile.events()) == 2


@pytest.mark.parametrize("method", ["occlusion", "gradient", "integrated-gradients"])
@pytest.mark.parametrize("name", ["marian-separate", "flan", "gpt"])
def test_evidence_is_the_cpus(checkpoints, name, method):
    options = {"target": "de", "method": method, "word": 2, "instead": "ist"}
    (found,), (expected,) = (
        Translator.load(checkpoints[name], device=device)
        .attribute(TEXTS[0], "Die Fähre hat", **options)
        .words
        for device in ("cuda", "cpu")
    )
    assert found.source + found.prefix == pytest.approx(expected.source + expected.prefix, abs=0.02, rel=0.02)
    assert found.source_reliance == pytest.approx(expected.source_reliance, abs=0.02)
