"""Whose words a document's translation has, as the translator changes it."""

import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope.engine.document.authorship import as_typed, kept_words, with_kept, with_terms
from beamscope.engine.document.drafts import Draft
from beamscope.engine.events import Word
from beamscope.engine.quality.risk import own_segment_risk


def draft(text, risks):
    found = zip(regex.finditer(r"[\w-]+|\S", text), risks, strict=False)
    words = tuple(Word(each[0], each.span(), -1.0, risk) for each, risk in found)
    return Draft(text, own_segment_risk([w.risk for w in words], ["model"] * len(words)), (), words)


def edited(before, text):
    """The forced pass doubts every word."""
    return with_kept(as_typed(draft(text, [0.9] * 99)), kept_words(before.words, before.target, text))


def test_a_term_loses_its_risk_and_so_does_the_sentence():
    before = draft("Den Absperrhahn schließen.", [0.1, 0.9, 0.2, 0.0])
    after = with_terms(before, [(4, 11)])
    assert [(word.origin, word.risk) for word in after.words[:2]] == [("model", 0.1), ("term", 0)]
    assert after.risk < before.risk


def test_changed_words_stay_typed_through_later_edits_and_the_rest_keep_their_risks():
    first = edited(
        draft("Die Öl-Pumpe nicht öffnen.", [0.1, 0.7, 0.2, 0.8, 0.05]), "Die Öl-Wanne nicht öffnen."
    )
    second = edited(first, "Bitte: Die Öl-Wanne nicht öffnen.")
    assert [word.text for word in second.words if word.origin == "typed"] == ["Bitte", ":", "Öl-Wanne"]
    assert [word.risk for word in second.words] == [0, 0, 0.1, 0, 0.2, 0.8, 0.05]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=12), st.data())
def test_correcting_a_word_never_raises_the_risk(risks, data):
    words = [f"w{index}" for index in range(len(risks))]
    before = draft(" ".join(words), risks)
    words[data.draw(st.integers(0, len(words) - 1))] = data.draw(st.sampled_from(["neu", "ganz neu"]))
    assert edited(before, " ".join(words)).risk <= before.risk + 1e-9
