from dataclasses import fields, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beamscope.engine import Decoding, Trace
from beamscope.engine.analysis.runs import effort, fork
from beamscope.engine.analysis.settings import differing, settings, signature_line
from beamscope.engine.analysis.sweep import read_values, sweepable, usual_values, varied
from beamscope.engine.decoding import STRATEGIES, resolve
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Hypothesis, Token
from tests.toy import Table

WORDS = st.lists(st.sampled_from(["ab", "cd", "ef"]), max_size=6)


def spelled(words, pieces):
    """Each word in one token or two, with a log-probability of -1 for each token."""
    size = 2 // pieces
    spans = [(3 * i + j, 3 * i + j + size) for i in range(len(words)) for j in range(0, 2, size)]
    tokens = [Token(1, "", -1.0, span) for span in (*spans, None)]
    return Hypothesis(" ".join(words), -len(tokens), 0.0, tuple(tokens))


def with_decoding(trace, decoding):
    return Trace(replace(trace.started, signature=replace(trace.signature, decoding=decoding)))


@pytest.fixture
def recorded(fixtures):
    return Trace.load(fixtures / "v1.beamtrace")


@given(WORDS, WORDS)
def test_outputs_fork_after_their_common_words_however_they_are_tokenised(ours, theirs):
    found = fork(spelled(ours, 1), spelled(theirs, 2))
    if ours == theirs:
        assert found is None
        return
    shared = max(n for n in range(7) if ours[:n] == theirs[:n])
    assert found.shared == shared
    for choice, words, log_prob in ((found.ours, ours, -1), (found.theirs, theirs, -2)):
        expected = (words[shared], log_prob) if shared < len(words) else None
        assert (choice and (choice.text, choice.log_prob)) == expected


@pytest.mark.parametrize("decoding", [Decoding(strategy="greedy"), Decoding(beams=3)])
def test_effort_counts_the_rows_that_the_model_was_asked_for(recorded, decoding):
    class Counting(Table):
        asked = 0

        def _output(self):
            self.asked += len(self.rows)
            return super()._output()

    table = Counting(3, size=6)
    _, steps = table.search([replace(decoding, min_length=4, max_length=6)], record=True)
    assert effort(Trace.from_events([recorded.started, *steps])).extended == table.asked > 3
    assert effort(Trace(replace(recorded.started, capture="result"))) is None


def test_any_field_of_decoding_tells_runs_apart(recorded):
    plain = with_decoding(recorded, Decoding())
    samples = {"strategy": "greedy", "prefix": "Der", "prefix_tokens": (5,), "require": ("a",), "ban": ("b",)}
    samples["heads_off"] = ("cross:1",)
    for field in fields(Decoding):
        other = with_decoding(recorded, Decoding(**{field.name: samples.get(field.name, 1)}))
        ((label, values),) = differing([plain, other]).items()
        assert values == [settings(plain).get(label), settings(other)[label]]


def test_a_shared_signature_leaves_out_what_differs(recorded):
    narrow, wide = (with_decoding(recorded, Decoding(beams=n, length_penalty=0.6)) for n in (2, 8))
    assert "width 2" in signature_line(narrow)
    shared = signature_line(narrow, wide)
    assert "width" not in shared
    assert "length penalty 0.6" in shared
    assert recorded.signature.model in shared


@pytest.mark.parametrize(
    ("option", "typed", "values"),
    [
        ("beams", " 4,1, 2;2 ", [1, 2, 4]),
        ("beams", "1,2", [1, 2]),
        ("temperature", "0,5; 1,5", [0.5, 1.5]),
        ("temperature", "0,5, 1,5, 2", [0.5, 1.5, 2]),
        ("temperature", "0.5,1", [0.5, 1]),
        ("length_penalty", "−1,0,1", [-1, 0, 1]),
    ],
)
def test_values_are_read_as_people_type_them(option, typed, values):
    assert read_values(option, typed) == values


@pytest.mark.parametrize(
    ("option", "typed", "cause"),
    [
        ("beams", "1, 2.5", "not a whole number"),
        ("beams", "1, 65", "from 1 to 64"),
        ("beams", " ".join(map(str, range(1, 26))), "not 25"),
        ("temperature", "1, nan", "not nan"),
        ("temperature", "1,2", "not 1"),
        ("temperature", "", "not 0"),
    ],
)
def test_bad_values_are_refused(option, typed, cause):
    with pytest.raises(BeamscopeError, match=cause):
        read_values(option, typed)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_offered_sweep_changes_only_its_option(strategy):
    decoding = resolve(Decoding(strategy=strategy, beams=8, groups=4), {})
    for name in sweepable(decoding):
        values = read_values(name, " ".join(map(str, usual_values(name, decoding))))
        low, high = (resolve(varied(decoding, name, value), {}) for value in values[-2:])
        assert [getattr(low, name), getattr(high, name)] == values[-2:]
        assert replace(low, **{name: values[-1], "n_best": high.n_best}) == high
