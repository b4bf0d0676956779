"""What the views draw, worked out from a Trace."""

import math

import numpy as np
import pytest

from beamscope.engine import Decoding
from beamscope.engine.alignment.attention import Kind, attention_map
from beamscope.engine.analysis.differences import differences
from beamscope.engine.analysis.narration import narrate, narrate_token
from beamscope.engine.analysis.standings import standings
from beamscope.engine.analysis.units import Branch
from tests.oracle import input_ids, output_ids


@pytest.fixture(scope="module")
def trace(t5):
    return t5.translate("The lighthouse keeper has not read the letter.", target="de")


def test_a_heads_map_is_the_forced_pass(trace, t5_oracle):
    hypothesis = trace.hypotheses[2]
    _, expected, _ = t5_oracle.force(input_ids(trace), output_ids(hypothesis))
    shown = attention_map(Branch(trace, hypothesis.node), Kind.SOURCE, 3, 5, subwords=True)
    np.testing.assert_allclose(shown.weights, expected[:, 3, 5], atol=2e-4)


@pytest.mark.parametrize("kind", [Kind.SOURCE, Kind.ENCODER, Kind.DECODER])
def test_word_maps_keep_all_of_the_weight(trace, kind):
    shown = attention_map(Branch(trace, trace.best.node), kind, None, None, subwords=False)
    np.testing.assert_allclose(shown.weights.sum(1), 1, atol=1e-4)
    assert not any("▁" in unit.label for unit in shown.rows + shown.columns)


def test_links_are_not_passed_off_as_attention(trace):
    with pytest.raises(ValueError, match="no attention"):
        attention_map(Branch(trace, trace.best.node), Kind.LINKS, None, None, subwords=False)


def test_the_decoder_never_attends_ahead(trace):
    weights = attention_map(Branch(trace, trace.best.node), Kind.DECODER, None, None, subwords=True).weights
    assert not np.triu(weights, 1).any()
    assert np.diag(weights).all()


def test_standings_follow_the_cursor(trace):
    assert [each.node.depth for each in standings(trace, 3) if each.state == "live"] == [3] * 4
    assert [each.score for each in standings(trace, len(trace.steps))] == [h.score for h in trace.hypotheses]


@pytest.mark.parametrize(
    ("strategy", "opening"), [("beam", "Kept 4"), ("greedy", "Took the most probable"), ("top-k", "Drew")]
)
def test_every_step_has_a_sentence(t5, strategy, opening):
    trace = t5.translate("The ferry is late.", target="de", decoding=Decoding(strategy=strategy, seed=2))
    lines = [narrate(trace, cursor) for cursor in range(len(trace.steps) + 1)]
    assert lines[1].startswith(opening)
    assert all(line.endswith(".") and "▁" not in line for line in lines)


def test_a_draw_is_told_with_the_probability_that_it_had_after_the_cut(t5):
    decoding = Decoding(strategy="top-k", top_k=5, seed=1)
    trace = t5.translate("The film was wonderful.", target="de", decoding=decoding)
    five = [math.exp(each.log_prob) for each in trace.steps[0].expansions[0].candidates[:5]]
    assert f"({five[0] / sum(five):.0%} in the draw, {five[0]:.0%} from the model)" in narrate(trace, 1)


def test_an_earlier_token_is_told_with_its_own_step(trace):
    path, end = trace.path(trace.best.node), len(trace.steps)
    assert narrate_token(trace, end, path[1]) == "At step 2, k" + narrate(trace, 2)[1:]
    assert narrate_token(trace, 2, path[1]) == narrate(trace, 2)


def test_differences_mark_changed_and_missing_words():
    assert differences("Der Brief ist da", "Der alte Brief war da") == [(3, 3), (10, 13)]
