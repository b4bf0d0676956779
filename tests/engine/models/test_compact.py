import dataclasses
import sys

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope.engine import Decoding, Translator
from beamscope.engine.events import Piece, SourceToken
from beamscope.engine.models import networks
from beamscope.engine.models.compact import kernels
from beamscope.engine.models.compact.decoder import CompactNetwork
from beamscope.engine.models.compact.kernels import works
from beamscope.engine.models.compact.mapping import Mapped
from beamscope.engine.models.protocol import Prompt
from beamscope.engine.models.reference import ReferenceNetwork
from tests.oracle import Oracle, input_ids, output_ids
from tests.shortcuts import brief_calibration  # noqa: F401

COMPACT = ["marian", "marian-big", "marian-separate", "m2m", "nllb", "mbart", "madlad", "flan", "bart"]
SHORT = Decoding(max_length=12)
# Asked of the processor, since asking the kernels would skip the tests of one that is broken.
HAS_KERNELS = bool(torch.cpu.get_capabilities().get("avx2"))
NO_KERNELS = "The packed kernels need an x86 processor with AVX2"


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


@pytest.mark.parametrize("precision", ["exact", "fast"])
def test_a_machine_without_the_packed_kernels_gets_the_same_result(checkpoints, monkeypatch, precision):
    monkeypatch.setattr(kernels, "works", lambda kernel: False)
    translator = Translator.load(checkpoints["flan"], device="cpu", precision=precision)
    assert isinstance(network(translator), CompactNetwork)
    Oracle(checkpoints["flan"]).assert_generates(translator.translate("Hi.", target="de", decoding=SHORT))


@pytest.mark.parametrize("obstacle", ["architecture", "kernel", "error"])
def test_where_fast_cannot_run_exact_is_run_signed_and_explained(checkpoints, monkeypatch, obstacle):
    folder = checkpoints["gpt" if obstacle == "architecture" else "flan"]
    if obstacle == "kernel":
        monkeypatch.setattr(kernels, "works", lambda kernel: kernel is not kernels.int8 and works(kernel))
    if obstacle == "error":
        monkeypatch.setitem(networks.TOLERANCES, "fast", 0.0)
    translator = Translator.load(folder, device="cpu", precision="fast")
    trace = translator.translate("Hi.", target="de", decoding=SHORT)
    assert (trace.signature.precision, says_not_fast(translator)) == ("exact", True)
    Oracle(folder).assert_forced_pass_agrees(trace)


@pytest.mark.skipif(not HAS_KERNELS, reason=NO_KERNELS)
@pytest.mark.parametrize("rectified", [False, True])
def test_int8_keeps_eight_bits_of_its_inputs_and_no_sum_overflows(rectified):
    """Weights of one size round without loss, and give the largest sums. So do inputs on the 8-bit grid."""
    torch.manual_seed(0)
    weight = torch.cat([torch.ones(1, 64), -torch.ones(1, 64), torch.randn(30, 64).sign()])
    top = 255 if rectified else 127
    inputs = torch.randint(0 if rectified else -top, top, (4, 64)).float()
    inputs[0], inputs[:, 0] = top, top
    found = kernels.int8(weight, None, rectified)(inputs)
    torch.testing.assert_close(found, F.linear(inputs, weight), atol=0.01, rtol=1e-5)


@pytest.mark.parametrize("outputs", [24, 8192 + 70])
@pytest.mark.parametrize("biased", [False, True])
@pytest.mark.parametrize(
    ("kernel", "error"),
    [(kernels.packed_float32, 1e-6), (kernels.float16, 1e-3), (kernels.bfloat16, 0.01), (kernels.int8, 0.03)],
)
def test_kernels_are_the_plain_product_whatever_the_size_of_other_rows(kernel, error, outputs, biased):
    if kernel is not kernels.bfloat16 and not HAS_KERNELS:
        pytest.skip(NO_KERNELS)
    assert works(kernel)
    torch.manual_seed(0)
    weight, bias = torch.randn(outputs, 64), torch.randn(outputs) if biased else None
    inputs = torch.randn(3, 64) * torch.tensor([[0.01], [1.0], [1e4]])
    expected = F.linear(inputs, weight, bias)
    assert ((kernel(weight, bias)(inputs) - expected).norm(dim=1) < error * expected.norm(dim=1)).all()


def test_exact_narrows_only_weights_that_lose_nothing():
    weight = torch.randn(50, 50, generator=torch.Generator().manual_seed(0))
    assert kernels.fits_float16(weight.bfloat16().float())
    assert not kernels.fits_float16(weight)
    assert not kernels.fits_float16(weight.bfloat16().float() * 2**17)


def test_only_a_view_of_a_file_is_unloaded_and_it_keeps_its_values(tmp_path):
    own = torch.arange(2.0**18)
    own.numpy().tofile(tmp_path / "weights")
    view = torch.from_file(str(tmp_path / "weights"), size=len(own))
    mapped = Mapped([own, view])
    assert (own in mapped, view in mapped) == (False, sys.platform == "linux")
    mapped.unload(own)
    mapped.unload_all()
    assert own.tolist() == view.tolist() == list(range(2**18))


def test_fast_is_close_to_a_forced_pass_and_signed(t5, t5_oracle):
    fast = Translator.load(t5.info.name, device="cpu", precision="fast")
    trace = fast.translate("The weather is nice today, so we are going to the park.", target="de")
    output = output_ids(trace.best)
    expected = t5_oracle.force(input_ids(trace), output)[0][np.arange(len(output)), output]
    errors = np.abs([token.log_prob for token in trace.best.tokens] - expected)
    assert errors.max() < 0.3
    is_rounded = errors.max() > 1e-4
    assert is_rounded or not HAS_KERNELS
    assert trace.signature.precision == ("fast" if is_rounded else "exact")
    assert says_not_fast(fast) != is_rounded


def test_the_encoder_runs_once_while_only_settings_change(checkpoints, monkeypatch):
    translator, calls = Translator.load(checkpoints["flan"], device="cpu"), []
    translator.calibrate()
    text = "The ferry is late."  # A shorter one gets a trial search, without the encoder's attention.
    encodings = network(translator).encodings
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
    (compact, oracle), random = pair, np.random.default_rng(seed)
    sources = [random.integers(5, 40, random.integers(1, 9)).tolist() for _ in range(4)]
    prompts = [Prompt("", tuple(SourceToken(Piece(i, b""), None) for i in ids), (7,)) for ids in sources]
    decoder = compact.decoder(prompts, attention=True)
    rows, output = [(number, []) for number in range(4)], decoder.first()
    for _ in range(20):
        parents = sorted(random.integers(0, len(rows), random.integers(3, 14)).tolist())
        tokens = random.integers(5, 40, len(parents)).tolist()
        rows = [(rows[p][0], [*rows[p][1], token]) for p, token in zip(parents, tokens, strict=True)]
        output = decoder.advance(parents, tokens)
    for row, (number, history) in enumerate(rows):
        log_probs, attention, _ = oracle.force(sources[number], [*history, 0], start=7)
        np.testing.assert_allclose(output.logits[row].log_softmax(0), log_probs[-1], atol=1e-3)
        found = output.source_attention[row, ..., : len(sources[number])]
        np.testing.assert_allclose(found, attention[-1], atol=1e-3)
