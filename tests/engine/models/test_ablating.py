"""The oracle is generate() on a model whose output projections have zeros in the columns of those heads."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from beamscope.engine import BeamscopeError, Decoding, Trace, Translator, ablation
from beamscope.engine.analysis.settings import signature_line
from beamscope.engine.findings import AttributionQuestion
from beamscope.engine.interpret.answering import answer
from beamscope.engine.models import loaders, networks
from beamscope.engine.models.reference import ReferenceNetwork
from beamscope.engine.translator import job_for
from tests import recurrent
from tests.oracle import Oracle, input_ids, output_ids
from tests.shortcuts import brief_calibration  # noqa: F401

TEXT = "The old ferry is late."
NEWS = "The council has approved a plan to rebuild the bridge."
T5 = {
    "encoder": "encoder.block.{}.layer.0.SelfAttention.o",
    "decoder": "decoder.block.{}.layer.0.SelfAttention.o",
    "cross": "decoder.block.{}.layer.1.EncDecAttention.o",
}
BART = {
    "encoder": "model.encoder.layers.{}.self_attn.out_proj",
    "decoder": "model.decoder.layers.{}.self_attn.out_proj",
    "cross": "model.decoder.layers.{}.encoder_attn.out_proj",
}
PROJECTIONS = {
    **dict.fromkeys(("marian", "m2m", "nllb", "mbart", "bart"), BART),
    **dict.fromkeys(("flan", "madlad"), T5),
    "chat": {"decoder": "model.layers.{}.self_attn.o_proj"},
    "gpt": {"decoder": "transformer.h.{}.attn.c_proj"},
    "translate-gemma": {"decoder": "model.language_model.layers.{}.self_attn.o_proj"},
}
OFF = {"encoder:1.2": (0, [1]), "decoder:1.4": (0, [3]), "decoder:2.1": (1, [0]), "cross:2": (1, range(4))}


def zero(oracle, projection, numbers, heads):
    layer = oracle.model.get_submodule(projection)
    weight = layer.weight if isinstance(layer, torch.nn.Linear) else layer.weight.T  # GPT-2's is transposed.
    size = weight.shape[1] // heads
    with torch.no_grad():
        for number in numbers:
            weight[:, number * size : (number + 1) * size] = 0


@pytest.mark.parametrize(
    ("name", "modules"), [*((name, False) for name in PROJECTIONS), ("marian", True), ("flan", True)]
)
def test_each_family_is_generate_with_zeroed_columns(checkpoints, monkeypatch, name, modules):
    if modules:
        monkeypatch.setattr(networks, "is_convertible", lambda config: False)
    translator, oracle = Translator.load(checkpoints[name], device="cpu"), Oracle(checkpoints[name])
    places = PROJECTIONS[name]
    assert isinstance(translator._model.network, ReferenceNetwork) == (
        modules or name in ("gpt", "translate-gemma")
    )
    off = [each for each in OFF if each.split(":")[0] in places]
    for each in off:
        zero(oracle, places[each.split(":")[0]].format(OFF[each][0]), OFF[each][1], 4)

    plain, decoding = Decoding(max_length=8), Decoding(max_length=8, heads_off=off)
    before = translator.translate(TEXT, task="prompt", decoding=plain)  # It fills the encoder's cache.
    events = translator.stream(TEXT, task="prompt", decoding=decoding)
    begun = [next(events), next(events)]
    meanwhile = translator.translate(TEXT, task="prompt", decoding=plain)
    trace = Trace.from_events([*begun, *events])
    oracle.assert_generates(trace)
    oracle.assert_forced_pass_agrees(trace)
    assert trace.best.log_prob != before.best.log_prob
    assert meanwhile.hypotheses == before.hypotheses

    job, ids = job_for(translator, "en", None, decoding, task="prompt"), output_ids(trace.best)
    with torch.inference_mode():
        forced = job.network.force(job.build_prompt(TEXT), ids).logits.log_softmax(1)
    assert forced.numpy() == pytest.approx(oracle.force(input_ids(trace), ids)[0], abs=1e-3)


def test_t5_small_is_generate_with_zeroed_columns_and_says_so(t5, tmp_path):
    oracle, decoding = Oracle(t5.info.name), Decoding(heads_off=["cross:6", "encoder:2.5", "decoder:3.8"])
    for kind, layer, numbers in (("cross", 5, range(8)), ("encoder", 1, [4]), ("decoder", 2, [7])):
        zero(oracle, T5[kind].format(layer), numbers, 8)
    before = t5.translate(NEWS, target="de")
    trace = t5.translate(NEWS, target="de", decoding=decoding)
    oracle.assert_generates(trace)
    assert t5.translate(NEWS, target="de").hypotheses == before.hypotheses
    batched, _ = t5.translate_many([NEWS, "Yes."], target="de", decoding=decoding)
    assert batched.best.log_prob == pytest.approx(trace.best.log_prob, abs=1e-3)

    found = t5.explain(NEWS, before.best.text, target="de", decoding=decoding)
    ids = output_ids(before.best)
    expected = oracle.force(input_ids(trace), ids)[0][range(len(ids)), ids].sum()
    assert found.log_prob == pytest.approx(expected, abs=2e-3)

    trace.save(tmp_path / "a.beamtrace")
    assert (
        "heads off encoder self-attention layer 2 head 5; decoder self-attention layer 3 head 8; "
        "cross-attention layer 6 (whole) ·"
    ) in signature_line(Trace.load(tmp_path / "a.beamtrace"))
    assert "heads" not in signature_line(before)


def test_links_are_never_read_from_a_head_that_is_off(t5):
    plain = t5.translate(TEXT, target="de")
    calibrated = ablation.name_of("cross", *plain.started.calibration.heads[0])
    blind, other = (
        t5.translate(TEXT, target="de", decoding=Decoding(heads_off=name))
        for name in (calibrated, "decoder:1.1")
    )
    assert [any(w.sources for w in each.review.words) for each in (plain, other, blind)] == [
        True,
        True,
        False,
    ]
    assert (plain.review.is_calibrated, other.review.is_calibrated) == (True, False)


def test_nothing_off_is_the_models_own_network(t5):
    assert job_for(t5, "en", "de").network is t5._model.network


def test_a_question_about_an_ablated_run_is_refused(t5):
    job = job_for(t5, "en", "de", Decoding(heads_off="cross:1"))
    with pytest.raises(BeamscopeError, match="heads switched off"):
        answer(job, TEXT, job.build_prompt(TEXT).ids, AttributionQuestion((5, 1), ((5,),), ((0,),)), print)


@pytest.mark.parametrize(
    ("model", "name", "message"),
    [
        ("marian", "cross:3", "has no cross:3. Its cross-attention has layers 1 to 2, and heads 1 to 4"),
        ("marian", "encoder:1.5", "has no encoder:1.5"),
        ("gpt", "cross:1", "has no cross-attention to switch off. Choose decoder heads"),
        ("recurrent-attention", "cross", "no attention heads that Beamscope can switch off"),
    ],
)
def test_heads_that_a_model_lacks_are_refused(checkpoints, monkeypatch, model, name, message):
    monkeypatch.setitem(loaders.LOADERS, recurrent.MODEL_TYPE, recurrent.Loader())
    translator = Translator.load(checkpoints[model], device="cpu")
    with pytest.raises(BeamscopeError, match=message):
        translator.translate(TEXT, task="prompt", decoding=Decoding(heads_off=name))


@pytest.mark.parametrize("names", ["", "cross:0", "cross:1.", "self:1", "cross:-1", ["cross", 3], None, 3])
def test_a_malformed_name_is_refused(names):
    with pytest.raises(BeamscopeError, match="heads_off takes"):
        Decoding(heads_off=names)


SHAPES = {"encoder": (1, 3), "cross": (2, 2)}


@given(st.sets(st.sampled_from(ablation.all_heads(SHAPES))))
def test_names_stand_for_exactly_their_heads(heads):
    names = ablation.shortest_names(heads, SHAPES)
    assert ablation.named_heads(names, SHAPES) == heads
    assert len(names) <= len(heads)
    assert Decoding(heads_off=[*(ablation.name_of(*head) for head in heads), *names]).heads_off == names
