"""No hypothesis, fork or margin is lost or invented, whatever the strategy and the step."""

import math
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope.engine import Decoding
from beamscope.engine.analysis.decision_map import DecisionMap
from beamscope.engine.analysis.folding import fold
from beamscope.engine.analysis.moments import key_moments
from beamscope.engine.analysis.phrases import Phraser
from beamscope.engine.analysis.race import Race
from beamscope.engine.events import Fate
from tests.toy import END, Table

SIZE = 7
LENGTHS = {"min_length": 3, "max_length": 8}
BEAMS = st.builds(
    lambda width, penalty: Decoding(beams=width, length_penalty=penalty, **LENGTHS),
    st.integers(1, 5),
    st.sampled_from([0.0, 1.0, 2.0]),
)
DECODINGS = BEAMS | st.sampled_from(
    [
        Decoding(strategy="greedy", no_repeat_ngram=2, **LENGTHS),
        Decoding(strategy="sample", seed=1, **LENGTHS),
        Decoding(strategy="top-k", top_k=2, seed=2, **LENGTHS),
        Decoding(strategy="nucleus", seed=3, **LENGTHS),
        Decoding(strategy="diverse", beams=4, groups=2, diversity=0.5, **LENGTHS),
        Decoding(strategy="mbr", samples=6, seed=4, **LENGTHS),
        Decoding(strategy="exact", budget=40, **LENGTHS),
    ]
)
SEEDS = st.integers(0, 10_000)
NEWS = (
    "A total of four road safety inspections were carried out and a roundabout was also considered, however, "
    "this idea was rejected on account of the narrowness of the junctions."
)


def tokens(trace, node):
    return tuple(each.piece.id for each in trace.path(node.id))


def log_prob(table, history):
    return sum(table.log_probs(history[:index])[token] for index, token in enumerate(history))


@settings(max_examples=60)
@given(SEEDS, DECODINGS)
def test_strands_hold_every_node_fork_and_hypothesis_once(seed, decoding):
    trace = Table(seed, SIZE).trace(decoding)
    for cursor in range(1, len(trace.steps) + 1):
        strands, nodes = fold(trace, cursor), [node for step in trace.steps[:cursor] for node in step.nodes]
        assert sorted(node.id for each in strands for node in each.nodes) == sorted(node.id for node in nodes)
        children = Counter(node.parent for node in nodes)
        assert {each.tip.id for each in strands} == {node.id for node in nodes} - set(children)
        forks = Counter(each.nodes[0].parent for each in strands[1:])
        assert forks == {parent: count - 1 for parent, count in children.items() if count > 1}
        for strand in strands[1:]:
            path = trace.path(strand.tip.id)
            assert tuple(path[-len(strand.nodes) :]) == strand.nodes
            assert strand.shared == len(set(path) & set(strands[0].nodes))
            assert len(path) == len(strand.nodes) or path[-len(strand.nodes) - 1] in strand.parent.nodes
            if strand.tip.fate is Fate.PRUNED:
                assert strand.margin == strand.tip.margin
    ranked = [(each.tip.id, each.margin) for each in strands if each.rank]
    assert ranked == [(each.node, trace.best.score - each.score) for each in trace.hypotheses]


@settings(max_examples=40)
@given(SEEDS, BEAMS)
def test_margins_and_gaps_are_those_of_the_table(seed, decoding):
    table = Table(seed, SIZE)
    trace = table.trace(decoding)
    race = Race(trace, len(trace.steps))
    if decoding.beams == 1:  # It normalises after its filters, as greedy search does.
        return
    for step in trace.steps:
        sums = {n: log_prob(table, tokens(trace, n)) for n in step.nodes if n in race.nodes}
        for node, total in sums.items():
            assert race.behind(node) == pytest.approx(max(sums.values()) - total, abs=1e-4)
    for strand in fold(trace, len(trace.steps)):
        if strand.ending == "pruned" and strand.tip.fate is Fate.KEPT and strand.margin is not None:
            own, kept = tokens(trace, strand.tip), trace.steps[strand.tip.depth].nodes
            cut = min(log_prob(table, tokens(trace, node)) for node in kept if node.fate is Fate.KEPT)
            best = max(log_prob(table, (*own, token)) for token in range(SIZE) if token != END)
            assert strand.margin == pytest.approx(cut - best, abs=1e-4)
            assert strand.margin > 0


@settings(max_examples=40)
@given(SEEDS, BEAMS)
def test_the_race_tells_where_greedy_search_parts_and_each_overtaking(seed, decoding):
    table = Table(seed, SIZE)
    trace = table.trace(decoding)
    greedy = [token.id for token in table.trace(Decoding(strategy="greedy", **LENGTHS)).best.tokens]
    race, winner = Race(trace, len(trace.steps)), trace.path(trace.best.node)
    path = race.greedy_path(winner)
    assert [node.piece.id for node in path.nodes] == greedy[: len(path.nodes)]
    differing = [
        i for i, (node, token) in enumerate(zip(winner, greedy, strict=False)) if node.piece.id != token
    ]
    assert path.parting == next(iter(differing), None)
    assert path.parting is None or path.choice.piece.id == greedy[path.parting]
    leads = [race.behind(node) == 0 for node in winner]
    expected = [
        node for node, before in zip(winner[1:], leads, strict=False) if not before and leads[node.depth - 1]
    ]
    assert [each.node for each in race.overtakings(winner)] == expected


@settings(max_examples=40)
@given(SEEDS, DECODINGS, st.booleans())
def test_every_rival_has_a_phrase_of_its_own_words(seed, decoding, subwords):
    trace = Table(seed, SIZE).trace(decoding)
    phraser = Phraser(trace, subwords)
    for cursor in range(len(trace.steps) + 1):
        decisions = DecisionMap(phraser, cursor)
        assert [node for word in decisions.words for node in word.nodes] == list(decisions.path)
        assert Counter(decisions.in_tree_order()) == Counter(decisions.rivals)
        for rival in decisions.rivals:
            own = {word.label for word in phraser.spelt(rival.tip.id)[1]}
            phrase = decisions.phrase(rival)
            assert {
                w for part in phrase.parts if part.kind in ("own", "added") for w in part.text.split()
            } <= own
            ours, theirs = tokens(trace, rival.tip), tokens(trace, decisions.path[-1])
            assert bool(phrase.parts) == (ours != theirs[: len(ours)])
            decisions.variation(rival)


@pytest.fixture(scope="module")
def news(t5):
    return t5.translate(NEWS, target="de")


def test_key_moments_are_the_runner_up_and_the_least_probable_word(news):
    moments = {moment.title: moment for moment in key_moments(news)}
    best, second = news.hypotheses[:2]
    parting = next(
        i for i, pair in enumerate(zip(best.tokens, second.tokens, strict=False)) if pair[0] != pair[1]
    )
    closest = moments["Closest call"]
    assert (closest.node.depth, closest.step, closest.rival.id) == (parting + 1, parting + 1, second.node)
    assert float(closest.figure.split()[-1]) == pytest.approx(best.score - second.score, abs=0.005)
    least = min(news.review.words, key=lambda word: word.log_prob)
    assert moments["Least sure word"].word == least.text
    assert float(moments["Least sure word"].figure[:-1]) == pytest.approx(
        100 * math.exp(least.log_prob), abs=0.5
    )


def test_a_word_that_the_user_gave_is_not_the_least_sure(t5):
    trace = t5.translate("The ferry is late.", target="de", decoding=Decoding(prefix="Das Zebra "))
    (least,) = (moment for moment in key_moments(trace) if moment.title == "Least sure word")
    assert least.word not in ("Das", "Zebra")


def test_phrases_are_whole_words_without_the_shared_ones(news):
    decisions = DecisionMap(Phraser(news), len(news.steps))
    for rival in decisions.rivals[:3]:
        text = news.hypotheses[rival.rank - 1].text
        own = [part.text for part in decisions.phrase(rival).parts if part.kind in ("own", "added")]
        assert all(each in text for each in own)
        assert 0 < len(decisions.phrase(rival).text) < len(text) / 2
