import math

import numpy as np
import pytest

from beamscope.engine import Decoding
from tests.oracle import input_ids

MAP = "Yesterday the children found an old map."
BEST = "Gestern haben die Kinder eine alte Karte gefunden."


def explain(t5, translation, **options):
    return t5.explain(MAP, translation, target="de", decoding=Decoding(**options))


def test_the_output_is_found(t5):
    found = explain(t5, f" {BEST} ")
    assert (found.verdict, found.lost_at_step, found.score) == ("found", None, found.best_score)


@pytest.mark.parametrize("options", [{"strategy": "greedy"}, {"beams": 1}])
def test_a_search_error_names_its_step_its_margin_and_a_width(t5, t5_oracle, options):
    found = explain(t5, BEST, **options)
    assert (found.verdict, found.lost_at_step, found.width) == ("search-error", 3, 2)
    assert "width 2 finds it" in found.message
    trace = t5.translate(MAP, target="de", decoding=Decoding(beams=2))
    assert trace.best.text == BEST
    ids = [token.id for token in found.tokens]
    third = t5_oracle.force(input_ids(trace), ids)[0][2]
    assert found.margin == pytest.approx(third.max() - third[ids[2]], abs=1e-3)


def test_a_model_error_has_the_models_numbers_and_its_costliest_word(t5, t5_oracle):
    found, trace = (
        explain(t5, "Gestern haben die Kinder eine alte Banane gefunden."),
        t5.translate(MAP, target="de"),
    )
    ids = [token.id for token in found.tokens]
    own = t5_oracle.force(input_ids(trace), ids)[0][np.arange(len(ids)), ids]
    assert (found.verdict, found.width) == ("model-error", None)
    assert (found.log_prob, found.score) == pytest.approx((own.sum(), own.mean()), abs=2e-3)
    assert "Costliest: “Banane”" in found.message
    step = found.lost_at_step
    cut = min(node.score for node in trace.steps[step - 1].nodes if node.fate == "kept")
    assert found.tokens[step - 1].text.strip() in "Banane"
    assert found.margin == pytest.approx(cut - own[:step].sum(), abs=2e-3)


def test_a_runner_up_never_left_the_search(t5):
    second = t5.translate(MAP, target="de").hypotheses[1]
    found = explain(t5, second.text)
    assert (found.verdict, found.lost_at_step, found.score) == ("model-error", None, second.score)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"ban": "Karte"}, "banned terms"),
        ({"max_length": 5}, "longest output"),
        ({"require": "Plan"}, "“Plan”"),
    ],
)
def test_a_translation_that_the_settings_rule_out_says_which(t5, options, cause):
    found = explain(t5, BEST, **options)
    assert found.score == -math.inf
    assert cause in found.message
