"""Word and sentence risks: what they draw on, whose words they count, and how they are shown."""

from dataclasses import replace

import pytest

from beamscope.engine import Decoding
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import Word
from beamscope.engine.quality.review import review_branch
from beamscope.engine.quality.risk_scale import WORD_LEVELS, about_word, is_measured, risk_label
from beamscope.engine.registry.info import STARTER_MODEL

VALVE = "Close the valve before you clean the filter."


def origins(review):
    return {word.text: word.origin for word in review.words if word.origin != "model"}


@pytest.mark.parametrize("strategy", ["beam", "greedy", "mbr"])
def test_a_recorded_search_gives_the_risks_of_the_live_one(t5, strategy):
    trace = t5.translate(VALVE, target="de", decoding=Decoding(strategy=strategy, samples=3, seed=1))
    again, _ = review_branch(Branch(trace, trace.best.node))
    assert again.risk == pytest.approx(trace.review.risk, abs=2e-3)
    assert [w.risk for w in again.words] == pytest.approx([w.risk for w in trace.review.words], abs=2e-3)


def test_a_word_that_the_rivals_lack_is_riskier(t5):
    trace = t5.translate(VALVE, target="de")
    word = next(word for word in trace.review.words if word.text == "Filter")
    best, *others = trace.hypotheses
    assert all("Filter" in each.text for each in others)
    changed = (replace(each, text=each.text.replace("Filter", "Deckel")) for each in others)
    trace.finished = replace(trace.finished, hypotheses=(best, *changed))
    again, _ = review_branch(Branch(trace, best.node))
    assert next(each for each in again.words if each.text == "Filter").risk > word.risk + 0.02


def test_numbers_units_and_literals_are_carried(t5):
    source = "Set 4.5 bar in setup.cfg for 3 days."
    review = t5.score(source, "Stellen Sie 4,5 bar in setup.cfg für 7 Tage ein.", target="de").review
    carried = origins(review)
    assert (set(carried.values()), "".join(carried)) == ({"carried"}, "4,5barsetup.cfg")
    assert all(0 < word.risk < WORD_LEVELS[0] for word in review.words if word.text in carried)


def test_a_required_term_has_no_risk_however_improbable(t5):
    review = t5.translate(VALVE, target="de", decoding=Decoding(require=("Absperrhahn",))).review
    [term] = [word for word in review.words if word.origin != "model"]
    assert (term.text, term.origin, term.risk) == ("Absperrhahn", "term", 0)
    assert term.log_prob < -5


def test_a_given_beginning_is_typed_as_text_or_as_tokens(t5):
    trace = t5.translate(VALVE, target="de", decoding=Decoding(prefix="Verriegle das "))
    assert origins(trace.review) == {"Verriegle": "typed", "das": "typed"}
    assert [word.risk for word in trace.review.words[:2]] == [0, 0]
    tokens = tuple(
        token.id for token in trace.best.tokens if token.span and token.span[1] <= len("Verriegle")
    )
    again = t5.translate(VALVE, target="de", decoding=Decoding(prefix_tokens=tokens))
    assert origins(again.review) == {"Verriegle": "typed"}


def test_only_what_was_measured_is_a_percentage(t5):
    german, french = (t5.translate("Good morning.", target=each).review for each in ("de", "fr"))
    assert (german.is_calibrated, french.is_calibrated) == (True, False)
    assert is_measured(STARTER_MODEL, "en-GB", "de-CH")
    assert not is_measured("Helsinki-NLP/opus-mt-en-de", "en", "de")
    assert [risk_label(risk, False) for risk in (0.1, 0.28, 0.9)] == ["low", "medium", "high"]
    word = Word("Hahn", (0, 4), -1.0, 0.8)
    assert (about_word(word, True), about_word(word, False)) == (["Risk 80%"], ["Risk high"])
    assert about_word(replace(word, origin="typed"), True) == ["Your wording"]
