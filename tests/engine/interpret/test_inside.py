"""The logit lens and the worked attention head, against the search's own record and transformers."""

import copy
import json
from dataclasses import replace

import msgspec
import numpy as np
import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers.modeling_utils import ALL_ATTENTION_FUNCTIONS

from beamscope.cli.main import main
from beamscope.engine import BeamscopeError, Decoding, Trace
from beamscope.engine.analysis.inside import key_rows, telling_layers
from beamscope.engine.analysis.units import Branch
from beamscope.engine.findings import HeadNumbers, HeadQuestion, LayerPrediction, LensQuestion, LensToken
from beamscope.engine.inference.job import Job
from beamscope.engine.interpret.answering import answer
from beamscope.engine.models import internals
from beamscope.engine.models.loaders import LOADERS
from tests import recurrent
from tests.engine.models.test_plain import job_of

TEXT, BOOK = "The ferry is late.", "I have read the book."
FAMILIES = "marian-separate m2m nllb mbart madlad flan bart chat gpt translate-gemma".split()  # noqa: SIM905


class Recorded:
    def __init__(self, job, text=TEXT):
        decoding = Decoding(beams=2, max_length=7)
        languages = (each or "en" for each in job.languages)
        self.job = Job(job.model, *languages, decoding, "full", job.signature.task)
        self.trace = Trace.from_events(self.job.stream(text))
        self.branch = Branch(self.trace, self.trace.best.node)
        self.tokens = tuple(node.piece.id for node in self.branch.nodes)

    def ask(self, question):
        ids = [token.piece.id for token in self.trace.started.source_tokens]
        found = answer(self.job, self.trace.source, ids, question, lambda done, total: None)
        assert found.fits(len(ids))
        return found


@pytest.fixture(scope="module", params=[*FAMILIES, "t5-small"])
def recorded(request, checkpoints):
    if request.param == "t5-small":
        found = Recorded(Job(request.getfixturevalue("t5")._model, "en", "de"))
    else:
        found = Recorded(job_of(checkpoints[request.param]))
    yield found
    found.job.model.close()


def test_the_last_layer_is_what_the_search_recorded(recorded):
    lens, branch = recorded.ask(LensQuestion(recorded.tokens)), recorded.branch
    for token, node, expansion in zip(lens.tokens, branch.nodes, branch.expansions, strict=True):
        last, expected = token.layers[-1], expansion.candidates[:5]
        assert (token.piece, last.log_prob) == (node.piece, pytest.approx(node.log_prob, abs=2e-3))
        assert [each.piece for each in last.top] == [each.piece for each in expected]
        assert [each.log_prob for each in last.top] == pytest.approx([e.log_prob for e in expected], abs=2e-3)


def test_an_inner_layer_is_the_model_without_the_later_ones(recorded, monkeypatch):
    lens, module = recorded.ask(LensQuestion(recorded.tokens)), recorded.job.model.kept_open().module
    decoder, prompt = module.get_decoder(), recorded.job.build_prompt(TEXT)
    name = next(each for each in ("block", "layers", "h") if hasattr(decoder, each))
    layers, inputs = getattr(decoder, name), torch.tensor([[*prompt.start, *recorded.tokens[:-1]]])
    assert len(lens.tokens[0].layers) == len(layers) > 1
    for depth in range(1, len(layers)):
        monkeypatch.setitem(decoder._modules, name, layers[:depth])
        if module.config.is_encoder_decoder:
            result = module(torch.tensor([prompt.ids]), decoder_input_ids=inputs, use_cache=False)
        else:
            result = module(inputs, use_cache=False)
        for token, row in zip(lens.tokens, result.logits[0, -len(lens.tokens) :].log_softmax(1), strict=True):
            layer = token.layers[depth - 1]
            assert layer.log_prob == pytest.approx(float(row[token.id]), abs=2e-3)
            assert layer.top[0].id == row.argmax()
            assert layer.rank == pytest.approx(
                row.argsort(descending=True).tolist().index(token.id) + 1, 0.01
            )


@pytest.mark.parametrize("kind", ["cross", "encoder", "decoder"])
def test_a_heads_steps_lead_to_the_recorded_weights(recorded, kind):
    started, expansions = recorded.trace.started, recorded.branch.expansions
    if started.decoder_only and kind != "decoder":
        with pytest.raises(BeamscopeError, match="decoder-only"):
            recorded.ask(HeadQuestion(recorded.tokens, kind, 0, 0))
        return
    last = expansions[0].source_attention.shape[1] - 1
    for layer, head in ((0, 1), (1, last)):
        numbers = recorded.ask(HeadQuestion(recorded.tokens, kind, layer, head)).numbers
        scores = numbers.queries @ numbers.keys.T * numbers.scale + numbers.mask
        weights = torch.tensor(scores + (0 if numbers.bias is None else numbers.bias)).softmax(1).numpy()
        if kind == "encoder":
            expected = started.encoder_attention[layer, head]
        elif kind == "cross":
            expected = [each.source_attention[layer, head] for each in expansions]
        else:
            expected = [each.self_attention[layer, head] for each in expansions]
            if started.decoder_only:
                onto_prompt = (each.source_attention[layer, head] for each in expansions)
                expected = [np.r_[a, b[1:]] for a, b in zip(onto_prompt, expected, strict=True)]
            assert all(np.isinf(numbers.mask[i, len(row) :]).all() for i, row in enumerate(expected))
            expected = [np.pad(row, (0, weights.shape[1] - len(row))) for row in expected]
        np.testing.assert_allclose(weights, expected, atol=1e-3)
        np.testing.assert_allclose(numbers.weights, expected, atol=1e-3)
        np.testing.assert_allclose(weights @ numbers.values, numbers.outputs, atol=5e-3, rtol=1e-3)
    assert "eager" not in list(ALL_ATTENTION_FUNCTIONS)


def test_capped_scores_and_logits_of_grouped_rotary_heads():
    torch.manual_seed(0)
    sizes = {"vocab_size": 20, "hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 4}
    caps = {"attn_logit_softcapping": 0.5, "final_logit_softcapping": 0.5, "initializer_range": 1.0}
    config = transformers.Gemma2Config(**sizes, **heads, **caps, attn_implementation="eager")
    module, ids = transformers.Gemma2ForCausalLM(config).eval().requires_grad_(False), torch.arange(6)[None]
    numbers = internals.attention_head(module, lambda: module(ids), "decoder", 1, 3)
    expected = module(ids, output_attentions=True, output_hidden_states=True)
    weights = torch.tensor(numbers.scores + numbers.mask).softmax(1)
    torch.testing.assert_close(weights, expected.attentions[1][0, 3])
    assert (numbers.cap, numbers.group, numbers.is_rotary) == (0.5, 2, True)
    shallow = copy.deepcopy(module)
    del shallow.model.layers[1]
    found = internals.read_out(module, expected.hidden_states[1][0])
    torch.testing.assert_close(found, shallow(ids, use_cache=False).logits[0])


def test_our_own_architectures_join_or_say_why_not(checkpoints, monkeypatch):
    monkeypatch.setitem(LOADERS, recurrent.MODEL_TYPE, recurrent.Loader())
    attending, plain = (Recorded(job_of(checkpoints[name])) for name in ("recurrent-attention", "recurrent"))
    weights = attending.ask(HeadQuestion(attending.tokens, "cross", 0, 0)).numbers.weights
    expected = [each.source_attention[0, 0] for each in attending.branch.expansions]
    np.testing.assert_allclose(weights, expected, atol=1e-5)
    (only,) = plain.ask(LensQuestion(plain.tokens)).tokens[0].layers
    assert only.log_prob == pytest.approx(plain.branch.nodes[0].log_prob, abs=1e-4)
    with pytest.raises(BeamscopeError, match="no such attention"):
        plain.ask(HeadQuestion(plain.tokens, "cross", 0, 0))
    monkeypatch.setattr(HeadNumbers, "scores", property(lambda self: 9 * self.products))
    with pytest.raises(BeamscopeError, match="a step that Beamscope cannot show"):
        attending.ask(HeadQuestion(attending.tokens, "cross", 0, 0))


def test_a_trace_keeps_both_and_refuses_damaged_ones(t5, tmp_path):
    trace, path = t5.translate(BOOK, target="de"), tmp_path / "book.beamtrace"
    lens, head = t5.lens(BOOK, target="de"), t5.attention_head(BOOK, target="de", kind="decoder")
    trace.findings = {each.question: each for each in (lens, head)}
    trace.save(path)
    assert Trace.load(path).findings == trace.findings
    for damaged in (
        msgspec.structs.replace(lens, tokens=lens.tokens[1:]),
        msgspec.structs.replace(head, numbers=replace(head.numbers, values=head.numbers.values[1:])),
    ):
        trace.findings = {damaged.question: damaged}
        trace.save(path)
        with pytest.raises(BeamscopeError, match="damaged"):
            Trace.load(path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layer": 6, "head": 0}, "no such layer: this attention has 6"),
        ({"layer": 0, "head": -1}, "no such head: each layer has 8"),
        ({"layer": 0}, "both a layer and a head"),
        ({"kind": "source"}, "Unknown attention 'source'"),
    ],
)
def test_a_head_that_does_not_exist_is_refused(t5, options, message):
    with pytest.raises(BeamscopeError, match=message):
        t5.attention_head(BOOK, "Ich", target="de", **options)


def test_the_commands(t5, capsys, monkeypatch):
    monkeypatch.setattr(type(t5), "load", lambda *arguments, **options: t5)

    def run(*arguments):
        code = main([*arguments, "--to", "de", "--model", t5.info.name])
        captured = capsys.readouterr()
        return captured.err if code else captured.out

    given = "Ich las das Buch."
    tokens, scored = (
        json.loads(run("lens", BOOK, given, "--json"))["tokens"],
        t5.score(BOOK, given, target="de"),
    )
    for token, expected in zip(tokens, scored.tokens, strict=True):
        last = token["layers"][5]
        assert (token["id"], token["text"], last["rank"]) == (expected.id, expected.text, expected.rank)
        assert last["log_prob"] == pytest.approx(expected.log_prob, abs=1e-3)
        assert set(last["top"][0]) == {"id", "text", "log_prob"}
    assert "“▁Ich” leads from layer 5 of 6" in run("lens", BOOK)
    head = json.loads(run("head", BOOK, "--layer", "5", "--head", "6", "--token", "4", "--json"))
    (query,) = head["queries"]
    assert (query["text"], head["keys"][np.argmax(query["weights"])]["text"]) == (" Buch", " book")
    assert "-inf" in run("head", BOOK, given, "--attention", "decoder", "--token", "1")
    assert "--token must be from 1 to" in run("head", BOOK, given, "--token", "99")
    assert "no words to translate" in run("lens", " ")


@settings(max_examples=60)
@given(st.integers(1, 40), st.integers(0, 40), st.integers(3, 30))
def test_folded_keys_still_add_up(seen, masked, most):
    random, count = np.random.default_rng(seen), seen + masked
    mask, values = np.r_[np.zeros(seen), np.full(masked, -np.inf)][None], random.normal(size=(count, 3))
    products = random.normal(size=(1, count)) * 5
    weights = torch.tensor(products + mask).softmax(1).numpy()
    numbers = HeadNumbers(values[:1], values, values, products, mask, weights, weights @ values)
    rows = key_rows(numbers, 0, most)
    assert len(rows) == min(most, count)
    assert sorted(key for row in rows for key in row.keys) == list(range(count))
    assert (weights.argmax(),) in [row.keys for row in rows]
    np.testing.assert_allclose(sum(row.weight * row.value for row in rows), numbers.outputs[0])


@settings(max_examples=60)
@given(st.lists(st.integers(1, 2), min_size=1, max_size=30), st.integers(3, 12))
def test_the_layers_on_show_include_the_decision(ranks, most):
    token = LensToken(None, tuple(LayerPrediction(0.0, rank, ()) for rank in ranks))
    decided = next((index for index in range(len(ranks)) if set(ranks[index:]) == {1}), None)
    shown = telling_layers(token, most)
    assert token.decided == decided
    assert len(set(shown)) == min(most, len(ranks))
    assert {len(ranks) - 1, decided} - {None} <= set(shown)
