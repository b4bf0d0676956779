import dataclasses
import shutil
import sys

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope.engine import Decoding, Translator
from beamscope.engine.events import Piece, SourceToken
from beamscope.engine.models import networks, program
from beamscope.engine.models.compact import decoder as stepping
from beamscope.engine.models.compact.mapping import Mapped
from beamscope.engine.models.compact.network import CompactNetwork
from beamscope.engine.models.protocol import Prompt
from beamscope.engine.models.reference import ReferenceNetwork
from tests.oracle import Oracle, input_ids, output_ids
from tests.shortcuts import brief_calibration  # noqa: F401

COMPACT = ["marian", "marian-big", "marian-separate", "m2m", "nllb", "mbart", "madlad", "flan", "bart"]
COMPACT += ["chat", "llama-inst"]
SHORT = Decoding(max_length=12)
TO_GERMAN = {"target": "de", "decoding": SHORT}


def network(translator):
    return translator._model.network


def says_not_fast(translator):
    return any("exact precision, not fast" in note for note in translator.info.notes)


@pytest.mark.parametrize("name", COMPACT)
def test_each_family_gets_the_compact_decoder(checkpoints, name):
    assert isinstance(network(Translator.load(checkpoints[name], device="cpu")), CompactNetwork)


@pytest.mark.parametrize("precision", ["exact", "fast"])
def test_a_decoder_that_disagrees_is_not_used(checkpoints, monkeypatch, precision):
    def wrong(module, fast):
        right = convert(module, fast=fast)
        return dataclasses.replace(right, decoder=dataclasses.replace(right.decoder, scaling=1.0))

    convert = networks.convert
    monkeypatch.setattr(networks, "convert", wrong)
    translator = Translator.load(checkpoints["marian"], device="cpu", precision=precision)
    assert isinstance(network(translator), ReferenceNetwork)
    assert any("disagrees" in note for note in translator.info.notes)
    assert (translator.info.precision, says_not_fast(translator)) == ("exact", precision == "fast")
    trace = translator.translate("Guten Tag.", source="de", target="en", decoding=SHORT)
    Oracle(checkpoints["marian"]).assert_generates(trace)
    Oracle(checkpoints["marian"]).assert_forced_pass_agrees(trace)


@pytest.mark.parametrize("name", ["flan", "m2m", "marian-separate", "chat"])
def test_torch_alone_gets_the_same_result_as_it_must_on_a_gpu(checkpoints, monkeypatch, name):
    monkeypatch.setattr(program, "library", lambda: None)
    translator = Translator.load(checkpoints[name], device="cpu")
    assert not network(translator).transformer.output.weight.ndim > 2
    for trace in translator.translate_many(["Hi.", "The ferry is late."], **TO_GERMAN, capture="full"):
        Oracle(checkpoints[name]).assert_forced_pass_agrees(trace)


@pytest.mark.parametrize("kind", ["Llama", "Mistral", "Qwen2", "Qwen3"])
def test_chat_models_decode_in_batches_at_their_own_16_bits(checkpoints, tmp_path, kind):
    folder = shutil.copytree(checkpoints["chat"], tmp_path / "model", ignore=shutil.ignore_patterns("model*"))
    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "head_dim": 8}
    sizes |= {"num_attention_heads": 4, "num_key_value_heads": 2, "vocab_size": 330, "sliding_window": None}
    torch.manual_seed(0)
    module = getattr(transformers, f"{kind}ForCausalLM")(getattr(transformers, f"{kind}Config")(**sizes))
    for parameter in module.parameters():
        parameter.data.normal_(0.0 if parameter.ndim > 1 else 1.0, 0.3)
    module.generation_config = transformers.GenerationConfig.from_pretrained(folder)
    module.bfloat16().save_pretrained(folder)
    translator, oracle = Translator.load(folder, device="cpu"), Oracle(folder)
    assert network(translator).transformer.output.weight.dtype == torch.bfloat16
    texts = ["Bring a coat, because the ferry is late.", "Hi.", "Bring a hat."]
    for trace in (
        *translator.translate_many(texts, **TO_GERMAN, capture="full"),
        translator.translate("Bring it.", **TO_GERMAN),
    ):
        oracle.assert_generates(trace)
        oracle.assert_forced_pass_agrees(trace)


@pytest.mark.parametrize("obstacle", ["architecture", "kernel", "error"])
def test_where_fast_cannot_run_exact_is_run_signed_and_explained(checkpoints, monkeypatch, obstacle):
    folder = checkpoints["gpt" if obstacle == "architecture" else "flan"]
    if obstacle == "kernel":
        monkeypatch.setattr(program, "library", lambda: None)
    if obstacle == "error":
        monkeypatch.setitem(networks.TOLERANCES, "fast", 0.0)
    translator = Translator.load(folder, device="cpu", precision="fast")
    trace = translator.translate("Hi.", target="de", decoding=SHORT)
    assert (trace.signature.precision, says_not_fast(translator)) == ("exact", True)
    Oracle(folder).assert_forced_pass_agrees(trace)


def test_only_a_view_of_a_file_is_unloaded_and_it_keeps_its_values(tmp_path):
    own = torch.arange(2.0**18)
    own.numpy().tofile(tmp_path / "weights")
    view = torch.from_file(str(tmp_path / "weights"), size=len(own))
    mapped = Mapped([own, view])
    assert (own in mapped, view in mapped) == (False, sys.platform == "linux")
    mapped.unload(own)
    mapped.unload_all()
    assert own.tolist() == view.tolist() == list(range(2**18))


def test_fast_is_close_to_a_forced_pass_and_the_same_in_a_batch(t5, t5_oracle):
    fast = Translator.load(t5.info.name, device="cpu", precision="fast")
    texts = [
        "The weather is nice today, so we are going to the park.",
        "Hello, old friend.",
        "Who is it, then?",
    ]
    trace = fast.translate(texts[0], target="de")
    output = output_ids(trace.best)
    expected = t5_oracle.force(input_ids(trace), output)[0][np.arange(len(output)), output]
    assert 1e-4 < np.abs([token.log_prob for token in trace.best.tokens] - expected).max() < 0.3
    assert (trace.signature.precision, says_not_fast(fast)) == ("fast", False)
    alone = [fast.translate(text, target="de", capture="result").hypotheses for text in texts]
    assert [each.hypotheses for each in fast.translate_many(texts, target="de")] == alone


def test_the_encoder_runs_once_while_only_settings_change(checkpoints, monkeypatch):
    translator, calls = Translator.load(checkpoints["flan"], device="cpu"), []
    translator.calibrate()
    text = "The ferry is late."  # A shorter one gets a trial search, without the encoder's attention.
    encodings = network(translator).reader.encodings
    encode = encodings._encoder
    monkeypatch.setattr(encodings, "_encoder", lambda *given: calls.append(1) or encode(*given))
    first = translator.translate(text, target="de", decoding=SHORT)
    translator.translate(text, target="de", decoding=Decoding(strategy="greedy", max_length=5))
    assert translator.translate(text, target="de", decoding=SHORT).hypotheses == first.hypotheses
    assert len(calls) == 1
    translator.translate(text, target="fr", decoding=SHORT)
    assert len(calls) == 2


@pytest.fixture(scope="module", params=["flan", "m2m"])
def pair(request, checkpoints):
    folder = checkpoints[request.param]
    return network(Translator.load(folder, device="cpu")), Oracle(folder)


@settings(max_examples=10)
@given(st.integers(0, 2**32))
@torch.inference_mode()
def test_any_forks_and_retirements_equal_a_forced_pass(pair, seed):
    """Wide steps outgrow the cache, and many steps the lineage."""
    (compact, oracle), random = pair, np.random.default_rng(seed)
    sources = [random.integers(5, 40, random.integers(1, 9)).tolist() for _ in range(4)]
    prompts = [Prompt("", tuple(SourceToken(Piece(i, b""), None) for i in ids), (7,)) for ids in sources]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stepping, "STEPS_AHEAD", 3)
        decoder = compact.decoder(prompts, attention=True)
    rows, output = [(number, []) for number in range(4)], decoder.first()
    for _ in range(20):
        parents = sorted(random.integers(0, len(rows), random.integers(3, 60)).tolist())
        tokens = random.integers(5, 40, len(parents)).tolist()
        rows = [(rows[p][0], [*rows[p][1], token]) for p, token in zip(parents, tokens, strict=True)]
        output = decoder.advance(parents, tokens)
    for row, (number, history) in enumerate(rows):
        log_probs, attention, _ = oracle.force(sources[number], [*history, 0], start=7)
        np.testing.assert_allclose(output.logits[row].log_softmax(0), log_probs[-1], atol=1e-3)
        found = output.source_attention[row, ..., : len(sources[number])]
        np.testing.assert_allclose(found, attention[-1], atol=1e-3)
