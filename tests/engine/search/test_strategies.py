"""Exact, diverse and minimum Bayes risk search."""

from collections import Counter

import numpy as np
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope.engine import Decoding, Trace, Translator
from beamscope.engine.events import Stop
from tests.toy import END, Table

SEEDS = st.integers(0, 10_000)
HOUSE = "The old house stands at the end of the street."


def tokens(path):
    return path.history[1:]


def exact(table, width=None, **options):
    limits = {name: value for name, value in options.items() if name != "budget"}
    beam = table.search([Decoding(beams=width, **limits)])[0][0] if width else None

    def guide(search):
        search.guide = beam and max(beam.finished, key=lambda path: path.log_prob)

    (search,), steps = table.search([Decoding(strategy="exact", **options)], record=True, prepare=guide)
    return search, steps


@settings(max_examples=40)
@given(SEEDS, st.sampled_from([None, 1, 3]), st.integers(0, 4))
def test_exact_search_equals_brute_force(seed, width, shortest):
    table = Table(seed)
    search, _ = exact(table, width, min_length=shortest, max_length=5)
    allowed = [(path, p) for path, p in table.everything(5) if END not in path[:shortest]]
    best, log_prob = max(allowed, key=lambda each: each[1])
    assert (tokens(search.finished[0]), search.stop) == (best, Stop.PROVEN)
    assert search.finished[0].log_prob == pytest.approx(log_prob, abs=1e-4)


@settings(max_examples=25)
@given(SEEDS, st.integers(1, 12))
def test_under_any_budget_exact_search_is_no_worse_than_the_beam(seed, budget):
    search, steps = exact(Table(seed, 6), 2, budget=budget, min_length=5, max_length=7)
    assert search.finished[0].log_prob >= search.guide.log_prob - 1e-4
    assert len(steps) <= max(budget, 7)


def test_an_exhausted_budget_proves_nothing():
    assert exact(Table(1, 6), 2, budget=8, min_length=6, max_length=7)[0].stop is Stop.BUDGET


@pytest.mark.parametrize("name", ["marian", "chat"])
def test_backing_up_leaves_the_models_numbers_true(checkpoints, name):
    from tests.oracle import Oracle

    translator = Translator.load(checkpoints[name])
    decoding = Decoding(strategy="exact", budget=25, min_length=3, max_length=4)
    trace = translator.translate("Good morning.", task="prompt", decoding=decoding)
    depths = [step.nodes[-1].depth for step in trace.steps]
    assert len(set(depths)) < len(depths)
    oracle, ids = Oracle(checkpoints[name]), [token.piece.id for token in trace.started.source_tokens]
    for step in trace.steps[-6:]:
        path = trace.path(step.nodes[-1].id)
        log_probs = oracle.force(ids, [node.piece.id for node in path])[0]
        assert path[-1].log_prob == pytest.approx(log_probs[-1, path[-1].piece.id], abs=1e-3)


def test_exact_search_shows_an_empty_optimum_and_survives_a_file(t5, t5_oracle, tmp_path):
    text = "Thirty wizened fishmongers squabbled over a leaky dinghy."
    trace = t5.translate(text, target="de", decoding=Decoding(strategy="exact", budget=20))
    assert (trace.best.text, trace.finished.stop) == ("", Stop.BUDGET)
    assert trace.best.log_prob > t5.translate(text, target="de").best.log_prob
    assert [flag.kind for flag in trace.flags] == ["omission"]
    t5_oracle.assert_forced_pass_agrees(trace)
    trace.save(tmp_path / "exact.beamtrace")
    assert Trace.load(tmp_path / "exact.beamtrace") == trace


@settings(max_examples=25)
@given(SEEDS, st.sampled_from([0.0, 0.7, 5.0]))
def test_diverse_search_equals_a_naive_one(seed, diversity):
    """With groups of one hypothesis, and no early end."""
    table, groups = Table(seed, 7), [(), (), ()]
    for _ in range(4):
        taken = Counter()
        for number, path in enumerate(groups):
            scores = table.log_probs(path) - [diversity * taken[token] for token in range(7)]
            scores[END] = -np.inf
            groups[number] = (*path, int(scores.argmax()))
            taken[groups[number][-1]] += 1
    decoding = Decoding(
        strategy="diverse", beams=3, groups=3, diversity=diversity, min_length=5, max_length=5
    )
    _, steps = table.search([decoding], record=True)
    kept = [[node.piece.id for node in step.nodes if node.fate == "kept"] for step in steps[:4]]
    assert list(zip(*kept, strict=True)) == groups


@settings(max_examples=15)
@given(SEEDS)
def test_one_group_is_beam_search(seed):
    plain, diverse = (
        Table(seed).search([Decoding(strategy=name, beams=3, groups=1, max_length=6)])[0][0].finished
        for name in ("beam", "diverse")
    )
    assert [(tokens(path), path.score) for path in diverse] == [(tokens(path), path.score) for path in plain]


def test_samples_follow_the_models_distribution():
    table, counts = Table(3), Counter()
    for seed in range(20):
        (search,), _ = table.search([Decoding(strategy="mbr", samples=100, top_p=1, seed=seed, max_length=2)])
        counts.update(map(tokens, search.finished))
    assert counts.total() == 2000
    for path, log_prob in table.everything(2):
        assert counts[path] / 2000 == pytest.approx(np.exp(log_prob), abs=0.035)


def test_the_consensus_equals_a_naive_one(t5, t5_oracle):
    decoding = Decoding(strategy="mbr", samples=10, seed=2)
    trace = t5.translate(HOUSE, target="de", decoding=decoding)
    counts = trace.finished.utilities.counts
    samples = [each.text for each, n in zip(trace.hypotheses, counts, strict=True) for _ in range(n)]
    assert len(samples) == 10 > len(counts) > 2
    means = {a: np.mean([sacrebleu.sentence_chrf(a, [b]).score for b in samples]) for a in samples}
    assert trace.best.text == max(means, key=means.get)
    assert {each.text: each.score for each in trace.hypotheses} == pytest.approx(means)
    first, second = samples[0], trace.hypotheses[1].text
    assert trace.finished.utilities.matrix[0][1] == sacrebleu.sentence_chrf(first, [second]).score
    t5_oracle.assert_forced_pass_agrees(trace)
    batched = list(t5.translate_many(["Yes.", HOUSE], target="de", decoding=decoding))[1]
    assert batched.best.text == trace.best.text
