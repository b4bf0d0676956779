"""Given translations: their probabilities, against transformers' forced pass, and their reviews."""

import numpy as np
import pytest

from beamscope.engine import Score, Translator
from beamscope.engine.models import networks
from beamscope.engine.models.compact.network import CompactNetwork
from beamscope.engine.models.reference import ReferenceNetwork
from tests.oracle import Oracle
from tests.shortcuts import brief_calibration  # noqa: F401

SOURCE, TARGET = "The ferry is late.", "Die Fähre hat Verspätung."


@pytest.mark.parametrize(
    ("name", "network", "wording", "answer"),
    [
        ("flan", CompactNetwork, "translate English to German: {}", "{}"),
        ("flan", ReferenceNetwork, "translate English to German: {}", "{}"),
        ("marian-separate", CompactNetwork, "{}", "{}"),
        ("marian-separate", ReferenceNetwork, "{}", "{}"),
        ("gpt", ReferenceNetwork, "English: {}\nGerman:", " {}\n"),
    ],
)
def test_scores_are_the_forced_pass(checkpoints, monkeypatch, name, network, wording, answer):
    if network is ReferenceNetwork:
        monkeypatch.setattr(networks, "is_convertible", lambda config: False)
    translator, oracle = Translator.load(checkpoints[name], device="cpu"), Oracle(checkpoints[name])
    assert isinstance(translator._model.network, network)
    score = translator.score(SOURCE, TARGET, target="de")

    output = oracle.tokenizer(text_target=answer.format(TARGET)).input_ids
    rows, _, _ = oracle.force(oracle.tokenizer(wording.format(SOURCE)).input_ids, output)
    chosen = rows[np.arange(len(output)), output]
    ranks = [np.argsort(-row).tolist().index(token) + 1 for row, token in zip(rows, output, strict=True)]
    assert isinstance(score, Score)
    assert [(token.id, token.rank) for token in score.tokens] == list(zip(output, ranks, strict=True))
    assert [token.log_prob for token in score.tokens] == pytest.approx(chosen, abs=1e-3)
    assert [t.entropy for t in score.tokens] == pytest.approx(-(np.exp(rows) * rows).sum(1), abs=2e-3)
    assert (score.log_prob, score.perplexity) == pytest.approx((chosen.sum(), np.exp(-chosen.mean())), 1e-3)


def test_both_captures_give_one_review_and_a_forced_pass_its_words_and_links(t5):
    text = "The committee will publish its findings on the harbour next spring."
    full, light = (t5.translate(text, target="de", capture=each) for each in ("full", "result"))
    expected = full.review
    assert sum(bool(word.sources) for word in expected.words) > 6
    for found in (light.review, t5.score(text, full.best.text, target="de").review):
        for word, own in zip(found.words, expected.words, strict=True):
            assert (word.text, word.span, word.sources) == (own.text, own.span, own.sources)
            assert word.log_prob == pytest.approx(own.log_prob, abs=1e-3)
    assert light.review.risk == pytest.approx(expected.risk, abs=1e-3)
    assert [w.risk for w in light.review.words] == pytest.approx([w.risk for w in expected.words], abs=1e-3)


def test_a_wrong_word_is_the_riskiest(t5):
    right, wrong = (
        t5.score("She has read the old letter.", f"Sie hat den alten {noun} gelesen.", target="de").review
        for noun in ("Brief", "Hund")
    )
    assert max(wrong.words, key=lambda word: word.risk).text == "Hund"
    assert 0 < right.risk < wrong.risk < 1


@pytest.mark.parametrize(
    ("source", "translation", "marked"),
    [
        ("Maria has read the old letter.", "Maria hat den alten Brief gelesen.", []),
        (
            "The museum opens today, although workers are still repairing windows.",
            "Das Museum öffnet heute.",
            [("omission", ["although workers are still repairing windows"], [])],
        ),
        (
            "The museum opens today.",
            "Das Museum öffnet heute, obwohl Arbeiter noch Fenster reparieren.",
            [("addition", [], ["obwohl Arbeiter noch Fenster reparieren"])],
        ),
        (
            "The museum opens when the weather is good.",
            "Das Museum öffnet, when the weather is good.",
            [("copy", ["when the weather is good"], ["when the weather is good"])],
        ),
        (
            "The letter from Novak has arrived.",
            "Der Brief von Schmidt ist angekommen.",
            [("name", ["Novak"], ["Schmidt"])],
        ),
        ("Good morning.", "", [("omission", ["Good morning."], [])]),
    ],
)
def test_flags_mark_what_went_wrong(t5, source, translation, marked):
    assert marked == [
        (f.kind, [source[a:b] for a, b in f.source_spans], [translation[a:b] for a, b in f.target_spans])
        for f in t5.score(source, translation, target="de").flags
    ]
