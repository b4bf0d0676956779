import math
from collections import defaultdict
from itertools import pairwise, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beamscope.engine.alignment import ibm1_corpus
from beamscope.engine.alignment.ibm1 import train
from beamscope.engine.alignment.ibm1_words import cut, link_units
from beamscope.engine.alignment.symmetrise import grow_diag_final
from beamscope.engine.errors import BeamscopeError

TEXTBOOK = [
    (["das", "Haus"], ["the", "house"]),
    (["das", "Buch"], ["the", "book"]),
    (["ein", "Buch"], ["a", "book"]),
]

sources = st.lists(st.sampled_from("abcdef"), min_size=1, max_size=5)
targets = st.lists(st.sampled_from("uvwx"), min_size=1, max_size=4)
corpora = st.lists(st.tuples(sources, targets), min_size=1, max_size=8)
link_sets = st.sets(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=8)


def naive_em(pairs, iterations):
    """Each iteration's table, as t[e, f] with None for NULL, and its log-likelihood per word."""
    vocabulary = {f for _, produced in pairs for f in produced}
    t = {(e, f): 1 / len(vocabulary) for es, fs in pairs for e in [None, *es] for f in fs}
    for _ in range(iterations + 1):
        count, total, logs = defaultdict(float), defaultdict(float), []
        for es, fs in pairs:
            for f in fs:
                z = sum(t[e, f] for e in [None, *es])
                logs.append(math.log(z / (len(es) + 1)))
                for e in [None, *es]:
                    count[e, f] += t[e, f] / z
                    total[e] += t[e, f] / z
        yield t, sum(logs) / len(logs)
        t = {(e, f): count[e, f] / total[e] for e, f in count}


def naive_grow_diag_final(forward, backward):
    links = forward & backward

    def reaches_a_free_word(i, j):
        return all(i != a for a, _ in links) or all(j != b for _, b in links)

    added = True
    while added:
        added = False
        for i, j in product(range(5), repeat=2):
            for di, dj in [(-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)]:
                new = i + di, j + dj
                if (i, j) in links and new in forward | backward and reaches_a_free_word(*new):
                    links.add(new)
                    added = True
    for direction in (forward, backward):
        for point in product(range(5), repeat=2):
            if point in direction and reaches_a_free_word(*point):
                links.add(point)
    return links


@given(corpora, st.integers(1, 4))
def test_em_equals_a_naive_one_in_both_directions(pairs, iterations):
    model = train(pairs, iterations)
    for direction, oriented in (("forward", pairs), ("backward", [pair[::-1] for pair in pairs])):
        table = getattr(model, direction)
        steps, likelihoods = zip(*naive_em(oriented, iterations), strict=True)
        assert [getattr(each, direction) for each in model.iterations] == pytest.approx(likelihoods)
        es, fs = (sorted({word for pair in oriented for word in pair[side]}) for side in (0, 1))
        expected = [steps[-1].get((e, f), 0) for e in [*es, "unseen", None] for f in [*fs, "unseen"]]
        assert list(table.probabilities([*es, "unseen"], [*fs, "unseen"]).flat) == pytest.approx(expected)
        for e in [*es, None]:
            row = table.translations(e, 10)
            assert set(row.words) == {f for other, f in steps[0] if other == e}
            assert list(row.history.flat) == pytest.approx([t[e, f] for t in steps for f in row.words], 1e-5)
            assert list(row.history[-1]) == sorted(row.history[-1], reverse=True)


@given(corpora)
def test_the_likelihood_never_falls(pairs):
    for before, after in pairwise(train(pairs, 8).iterations):
        assert after.forward >= before.forward - 1e-12
        assert after.backward >= before.backward - 1e-12


def test_small_blocks_change_nothing(monkeypatch):
    whole = train(TEXTBOOK * 3)
    monkeypatch.setattr(ibm1_corpus, "_BLOCK_CELLS", 8)
    split = train(TEXTBOOK * 3)
    assert (len(whole.corpus.blocks), len(split.corpus.blocks)) == (1, 5)
    assert split.iterations == whole.iterations


def test_the_textbook_example():
    heard = []
    model = train(TEXTBOOK, 30, heard.append)
    assert [each.number for each in heard] == list(range(31))
    assert heard[0].forward == pytest.approx(math.log(1 / 4))
    das = model.forward.translations("DAS", 1)
    assert (das.words, das.candidates, das.occurrences) == (["the"], 3, 2)
    assert list(das.history[[0, 1, -1], 0]) == pytest.approx([0.25, 0.5, 1], abs=0.001)
    assert model.backward.translations("house", 1).words == ["Haus"]
    assert model.links(["Haus", "ein"], ["A", "house"]) == {(0, 1), (1, 0)}


def test_a_word_is_listed_in_its_commonest_spelling():
    model = train([(["street"], [word]) for word in ("STRASSE", "Straße", "Straße", "straße")])
    assert model.forward.translations("Street", 5).words == ["Straße"]


def test_null_takes_a_word_that_nothing_explains():
    model = train([([e], [f, "do"]) for e, f in zip("abcd", "wxyz", strict=True)], 10)
    assert model.forward.translations(None, 1).words == ["do"]
    assert model.links(["a"], ["do", "w"]) == {(0, 1)}


def test_unseen_words_stay_unlinked():
    model = train(TEXTBOOK)
    assert model.links(["das", "Boot"], ["the", "boat"]) == {(0, 0)}
    assert model.links([], ["the"]) == set()
    assert model.forward.translations("Boot", 5) is None


def test_equal_words_are_linked_along_the_diagonal():
    links = train(TEXTBOOK).links(["das", "Haus", "das", "Buch"], ["the", "house", "the", "book"])
    assert links == {(0, 0), (1, 1), (2, 2), (3, 3)}


def test_pairs_with_an_empty_side_are_harmless():
    model = train([([], ["stray"]), *TEXTBOOK, (["das"], []), ([], [])])
    assert (model.iterations, model.corpus.skipped) == (train(TEXTBOOK).iterations, 3)
    assert train([([], [])]).links(["das"], ["the"]) == set()


@pytest.mark.parametrize(
    ("pairs", "iterations", "cause"),
    [
        ([*TEXTBOOK, (["a"], ["b"] * 5001)], 5, "Line 4 of the target text has 5,001 words"),
        ([(["a"] * 5000, ["b"] * 5000)] * 80, 5, "2,000,000,000 pairs .* Use 50%"),
        (TEXTBOOK, 0, "1 to 100 iterations"),
    ],
)
def test_limits_name_their_cause(pairs, iterations, cause):
    with pytest.raises(BeamscopeError, match=cause):
        train(pairs, iterations)


@given(link_sets, link_sets)
def test_grow_diag_final_equals_a_naive_one(forward, backward):
    assert grow_diag_final(forward, backward) == naive_grow_diag_final(forward, backward)


def test_grow_diag_final_drops_a_link_between_linked_words():
    both = {(0, 0), (2, 2)}
    assert grow_diag_final(both | {(0, 2), (1, 1)}, both | {(4, 0)}) == both | {(1, 1), (4, 0)}


def test_a_unit_of_several_characters_gets_their_links():
    pairs = [("big house", "大房子"), ("big book", "大书"), ("house", "房子"), ("book", "书")]
    model = train([(cut(source), cut(target)) for source, target in pairs], 10)
    links = link_units(model, ["big", "red", "house"], ["红", "大", "房子"])
    assert (links.pairs, links.unseen) == ({(0, 1), (2, 2)}, ({1}, {0}))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("„It’s well-known“—1,000.5 (so)…", '" It\'s well-known " — 1,000.5 ( so ) . . .'),
        ("Ha\u0308u\u00adser\u00a0नमस्ते", "Häuser नमस्ते"),
        ("我用iPhone。コーヒーを", "我 用 iPhone 。 コーヒー を"),
        ("ที่นี่", "ที่ นี่"),
    ],
)
def test_cutting_text_into_words(text, words):
    assert cut(text) == words.split()
