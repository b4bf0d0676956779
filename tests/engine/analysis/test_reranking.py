"""The terms of noisy-channel reranking against plain loops and sums by hand."""

import math

import pytest
import torch
import transformers as tf
from hypothesis import given
from hypothesis import strategies as st

from beamscope.engine import Translator
from beamscope.engine.alignment.ibm1 import train
from beamscope.engine.analysis.reranking import Likelihood, Weights, rerank
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Hypothesis, Token
from beamscope.engine.models import language_model
from beamscope.engine.models.language_model import LanguageModel
from beamscope.engine.worker import serving
from beamscope.engine.worker.handlers import loading
from beamscope.engine.worker.messages import Envelope, Loading, ModelChoice, Progress
from beamscope.engine.worker.requests import ScoreChannel, ScoreFluency
from tests.checkpoints import LINES

TEXTS = (*LINES["de"], LINES["zh"][0], "")


def masked_one_by_one(folder, text):
    tokenizer, model = (
        tf.AutoTokenizer.from_pretrained(folder),
        tf.AutoModelForMaskedLM.from_pretrained(folder),
    )
    ids, total = tokenizer(text).input_ids, 0.0
    for place in range(1, len(ids) - 1):
        gapped = [*ids[:place], tokenizer.mask_token_id, *ids[place + 1 :]]
        total += model(torch.tensor([gapped])).logits[0, place].log_softmax(0)[ids[place]].item()
    return total


def serve(request, superseded=lambda: False, insisted=frozenset()):
    replies = []
    serving.serve(Envelope(request, insisted=insisted), replies.append, superseded)
    return replies


@pytest.mark.parametrize("name", ["xlm-r", "bert"])
@pytest.mark.parametrize("batch", [1, 50, 1024])
def test_pseudo_log_likelihood_equals_masking_one_token_at_a_time(checkpoints, monkeypatch, name, batch):
    monkeypatch.setattr(language_model, "BATCH_TOKENS", batch)
    model = LanguageModel(str(checkpoints[name]), "cpu")
    for text in TEXTS:
        assert model.score(text).log_prob == pytest.approx(
            masked_one_by_one(checkpoints[name], text), abs=1e-3
        )


def test_only_masked_positions_reach_the_output_layer(checkpoints):
    model, rows = LanguageModel(str(checkpoints["xlm-r"]), "cpu"), []
    layer = model._model.module.get_output_embeddings()
    layer.register_forward_hook(lambda _, inputs, output: rows.append(output.shape[:-1].numel()))
    units = model.score(TEXTS[0]).units
    assert rows == [units]


@pytest.mark.parametrize("name", ["gpt", "chat"])
def test_a_causal_model_scores_each_token_and_the_end(checkpoints, name):
    folder = checkpoints[name]
    tokenizer, oracle = (
        tf.AutoTokenizer.from_pretrained(folder),
        tf.AutoModelForCausalLM.from_pretrained(folder),
    )
    model = LanguageModel(str(folder), "cpu")
    for text in TEXTS:
        ids = [tokenizer.eos_token_id, *tokenizer(text).input_ids, tokenizer.eos_token_id]
        steps = (
            oracle(torch.tensor([ids[:n]])).logits[0, -1].log_softmax(0)[ids[n]] for n in range(1, len(ids))
        )
        assert model.score(text).log_prob == pytest.approx(sum(steps).item(), abs=1e-3)


@pytest.mark.parametrize("name", ["xlm-r", "bert"])
def test_the_longest_text_is_scored_and_a_longer_one_refused(checkpoints, name):
    model = LanguageModel(str(checkpoints[name]), "cpu")
    longest = "7" * (62 - model.score("7").units + 1)
    assert model.score(longest).units == 62
    with pytest.raises(BeamscopeError, match=r"has 65 tokens, and .* takes 64"):
        model.score(longest + "7")


def test_unknown_characters_are_counted_and_a_typed_mask_is_text(checkpoints):
    model = LanguageModel(str(checkpoints["xlm-r"]), "cpu")
    assert (model.score("Guten Morgen.").unknown, model.score("Guten ☃ Morgen.").unknown) == (0, 1)
    assert model.score("<mask>").units > 2


def test_other_models_are_refused(checkpoints, tmp_path):
    with pytest.raises(BeamscopeError, match="not a language model"):
        LanguageModel(str(checkpoints["flan"]), "cpu")
    with pytest.raises(BeamscopeError, match=r"no config\.json"):
        LanguageModel(str(tmp_path), "cpu")
    with pytest.raises(BeamscopeError, match="judges text and does not write any"):
        Translator.load("FacebookAI/xlm-roberta-base")


def test_the_channel_is_the_reverse_models_loss(checkpoints):
    folder, source = checkpoints["marian"], LINES["en"][0]
    tokenizer, oracle = tf.AutoTokenizer.from_pretrained(folder), tf.MarianMTModel.from_pretrained(folder)
    replies = serve(ScoreChannel(ModelChoice(str(folder), "cpu"), source, TEXTS, ("en", "de")))
    assert [each.done for each in replies if isinstance(each, Progress)] == list(range(len(TEXTS)))
    for text, value in zip(TEXTS, replies[-2].value, strict=True):
        batch = tokenizer(text, text_target=source, return_tensors="pt")
        assert value.log_prob == pytest.approx(-oracle(**batch).loss.item() * batch.labels.numel(), abs=1e-3)


def test_a_superseded_request_stops_and_a_large_model_waits_for_consent(checkpoints, monkeypatch):
    monkeypatch.setattr(loading, "_language_models", {})
    monkeypatch.setattr(loading, "shortage", lambda *_: "It needs more.")
    choice = ModelChoice(str(checkpoints["bert"]), "cpu")
    assert serve(ScoreFluency(choice, TEXTS))[-1].kind == "too-large"
    replies = serve(ScoreFluency(choice, TEXTS), lambda: True, frozenset([choice.name]))
    assert replies == [Loading(choice), Progress(0, len(TEXTS))]


def test_ibm_model_1_by_hand():
    """One iteration gives t(the | das) = 1/2, t(house | das) = 1/4, t(the | Haus) = t(house | Haus) = 1/2,
    and the same for NULL as for das, since both are in every pair."""
    table = train([(["the", "house"], ["das", "Haus"]), (["the", "book"], ["das", "Buch"])], 1).backward
    the, house = (1 / 2 + 1 / 2 + 1 / 2) / 3, (1 / 4 + 1 / 4 + 1 / 2) / 3
    assert table.log_prob(["Das", "Haus"], ["the", "house"]) == (pytest.approx(math.log(the * house)), 0)
    assert table.log_prob(["das", "Haus"], ["the", "old", "house"]) == (
        pytest.approx(math.log(the * house)),
        1,
    )
    assert table.log_prob(["Zelt"], ["house"]) == (pytest.approx(math.log(1 / 4 / 2)), 0)
    assert table.log_prob([], ["the", "house"]) == (pytest.approx(math.log(1 / 2 * 1 / 4)), 0)


def ranked(rows, weights, *, channels=None):
    hypotheses = [Hypothesis("", row[0], 0, (Token(0, "", 0, None),) * row[3]) for row in rows]
    channel, fluency = ([Likelihood(row[column], 1) for row in rows] for column in (1, 2))
    return rerank(hypotheses, channel[:channels], fluency, weights)


def test_each_weight_can_decide():
    rows = [(-1, -9, -9, 2), (-5, -2, -8, 3), (-6, -math.inf, -3, 4), (-7, -7, -7, 9)]
    for winner in range(4):
        assert ranked(rows, Weights(*(float(each == winner) for each in range(4))))[0].was == winner
    mixed = Weights(1, 2, 0.5, 1)
    assert [(e.was, e.score) for e in ranked(rows, mixed)] == [
        (1, -10),
        (3, -15.5),
        (0, -21.5),
        (2, -math.inf),
    ]
    best = ranked(rows, mixed, channels=3)[0]
    assert (best.was, best.terms, best.score) == (3, (-7, None, -7, 9), -1.5)


@given(
    st.lists(st.tuples(*[st.integers(-50, 0)] * 3, st.integers(1, 9)), min_size=1, max_size=8),
    st.builds(Weights, *[st.integers(0, 3)] * 4),
)
def test_more_weight_on_the_channel_never_worsens_the_winners_channel(rows, weights):
    before, after = (ranked(rows, each) for each in (weights, weights._replace(channel=weights.channel + 1)))
    assert after[0].terms[1] >= before[0].terms[1]
    assert sorted(each.was for each in after) == list(range(len(rows)))
    assert [each.was for each in ranked(rows, Weights(0, 0, 0, 0))] == list(range(len(rows)))
