import math

import numpy as np
import pytest

from beamscope.engine import Decoding
from beamscope.engine.events import Guard
from beamscope.engine.inference import job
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
    assert "finds it, with width 2 and length penalty 1." in found.message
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


def test_a_ban_rules_a_translation_out_for_greedy_search_too(t5):
    found = explain(t5, BEST, strategy="greedy", ban="Karte")
    assert (found.verdict, found.score) == ("model-error", -math.inf)
    assert found.message.startswith("Ruled out")


def test_it_names_its_score_and_says_when_another_strategys_judges_differently(t5):
    source, strategies = "Gutach: Increased safety for pedestrians", (Decoding(strategy="greedy"), Decoding())
    greedy, beam = (t5.translate(source, target="de", decoding=each).best for each in strategies)

    def figures(given, output):
        return f"(yours {given:.3f}, the output {output:.3f})".replace("-", "−")

    found = t5.explain(source, beam.text, target="de", decoding=strategies[0])
    assert found.message.startswith(
        f"Model error by log-probability: yours scores lower {figures(beam.log_prob, greedy.log_prob)}. "
        "Beam search goes by log-probability per token, which judges differently: yours scores higher "
        f"{figures(beam.score, greedy.log_prob / len(greedy.tokens))}. Beam search finds it"
    )
    assert t5.translate(source, target="de", decoding=Decoding(beams=found.width)).best.text == beam.text
    found = t5.explain(source, greedy.text, target="de")
    assert "Greedy and exact search go by log-probability, which judges differently" in found.message
    assert "with width 1 and length penalty 0" in found.message


def test_a_source_in_capitals_or_with_an_address_is_explained_as_the_model_saw_it(t5):
    source = "1. THE HOUSE IS OLD."
    found = t5.explain(source, "Das Haus ist alt.", target="de")
    assert found.verdict == "found"
    assert "It is judged as “1. DAS HAUS IST ALT.”" in found.message
    source = "The house is at https://example.org/?lang=en today."
    output = t5.translate(source, target="de").best
    kept = t5.explain(source, output.text.replace("Haus", "Gebäude"), target="de")
    assert ("X1" in "".join(token.text for token in kept.tokens), "X1" in kept.message) == (True, False)
    changed = t5.explain(source, output.text.replace("=en", "=de"), target="de")
    assert "sees “https://example.org/?lang=en” only as “X1”" in changed.message


@pytest.mark.parametrize(
    ("guard", "cause"),
    [(Guard(ban=("Haus",)), "It has “Haus”, which was banned"), (Guard(("X1",)), "It lacks “/srv/a”")],
)
def test_a_guarded_search_is_judged_under_its_guard(t5, monkeypatch, guard, cause):
    monkeypatch.setattr(job, "guarded", lambda _, search, *__: search(guard))
    found = t5.explain("The house is old, see /srv/a.", "Das Haus ist alt.", target="de")
    assert (found.verdict, found.score) == ("model-error", -math.inf)
    assert cause in found.message
