import csv
import io
from itertools import permutations

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu import BLEU

from beamscope.engine.evaluation import tables
from beamscope.engine.evaluation.bleu import explain_bleu
from beamscope.engine.evaluation.distance import transport
from beamscope.engine.evaluation.lexical import tokeniser_for
from beamscope.engine.evaluation.measures import Estimate, MetricColumn, ScoredSegment, Settings, Tally
from beamscope.engine.evaluation.scorers import scorer_for
from beamscope.engine.evaluation.significance import summarise
from beamscope.engine.models.embedder import Embedded, Embedder

SENTENCES = st.lists(st.sampled_from(["a", "b", "c", "A", "b,"]), max_size=9).map(" ".join)


def test_repeated_words_are_clipped():
    words = explain_bleu("the big black big dog is black", ["the big dog is black"], Settings()).precisions[0]
    assert (words.matched, len(words.ngrams)) == (5, 7)
    assert [index for index, (_, fate) in enumerate(words.ngrams) if fate == "clipped"] == [3, 6]


@given(SENTENCES, st.lists(SENTENCES, min_size=1, max_size=3))
def test_the_marked_ngrams_are_those_that_sacrebleu_counts(output, references):
    found = explain_bleu(output, references, Settings())
    expected = BLEU(effective_order=True).sentence_score(output, references)
    assert [each.matched for each in found.precisions] == expected.counts
    assert [len(each.ngrams) for each in found.precisions] == expected.totals
    scorer = scorer_for("bleu", Settings())
    assert (
        scorer.segment_score(*scorer.statistics([ScoredSegment("", output, tuple(references))]))
        == expected.score
    )


def test_the_language_chooses_the_tokeniser():
    assert [tokeniser_for(each) for each in ("", "de", "zh-Hant", "ja", "ko", "th")] == [
        *("13a", "13a", "zh", "ja-mecab", "ko-mecab", "char")
    ]


@pytest.mark.parametrize("words", ["a b c d", "Кот спит на окне", "猫 在 窗 上", "बिल्ली खिड़की पर है"])
def test_rouge_reads_any_script(words):
    a, b, c, d = words.split()
    space = "" if a == "猫" else " "
    segment = ScoredSegment("", space.join([a, b, d, c]), ("zzz", space.join([a, b, c]).upper()))
    scores = [
        scorer_for(name, Settings()).statistics([segment])[0][0] for name in ("rouge1", "rouge2", "rouge")
    ]
    assert scores == pytest.approx([600 / 7, 40, 600 / 7])


@pytest.mark.parametrize(("m", "n"), [(1, 3), (2, 3), (5, 5), (6, 2)])
def test_the_plan_is_the_cheapest_of_all(m, n):
    """With each word copied until both sides are equally long, a plan is a permutation."""
    a, b = (np.random.default_rng(seed).normal(size=(size, 4)) for seed, size in enumerate((m, n)))
    found, size = transport(Embedded(("",) * m, a), Embedded(("",) * n, b)), np.lcm(m, n)
    a, b = a.repeat(size // m, 0), b.repeat(size // n, 0)
    best = min(np.linalg.norm(a - b[list(order)], axis=1).mean() for order in permutations(range(size)))
    assert found.distance == pytest.approx(best)
    assert found.plan.sum(1) == pytest.approx([1 / m] * m)
    assert found.plan.sum(0) == pytest.approx([1 / n] * n)


def test_word_vectors_are_the_encoders_own_whatever_the_batch(checkpoints):
    folder = checkpoints["xlm-r"]
    short, empty, long = Embedder(str(folder), "cpu").embed(["Guten Morgen", "", "Die Fähre hat " * 40])
    inputs = transformers.AutoTokenizer.from_pretrained(folder)("Guten Morgen", return_tensors="pt")
    with torch.no_grad():
        states = transformers.AutoModel.from_pretrained(folder)(**inputs).last_hidden_state[0]
    last = states[[word == 1 for word in inputs.word_ids()]].mean(0)
    assert short.words == ("Guten", "Morgen")
    assert short.vectors[1] == pytest.approx((last / last.norm()).numpy(), abs=1e-5)
    assert len(long.words) == len(long.vectors) == 120
    assert (transport(empty, short).distance, transport(empty, empty).distance) == (2, 0)


def test_systems_are_tested_on_the_segments_that_they_share():
    scores = np.column_stack([np.arange(60.0), np.ones(60)])
    tallies = {1: Tally(np.ones(60, bool), scores), 2: Tally(np.arange(60) < 40, scores)}
    column = summarise("rouge", scorer_for("rouge", Settings()), tallies, {1}, [1])
    assert [each.score for each in column.estimates.values()] == [29.5, 19.5]
    assert column.p_values == {1: {2: 1.0}}
    table = tables.corpus_table({1: "a", 2: "b"}, [column], 1, 60)
    assert "different segments" in table.caveat
    assert not table.best


def test_names_stay_text_in_every_form():
    column = MetricColumn(
        "ter", "sig", {1: Estimate(9, 8, 10, 50), 2: Estimate(5, 4, 6, 50)}, {1: {2: 0.01}}, True
    )
    table = tables.corpus_table({1: "=a_b & 5%", 2: "x|<y>\t"}, [column], 1, 50)
    assert r"=a\_b \& 5\% (baseline) & 50 & 9.0 $\pm$ 1.0 \\" in tables.as_latex(table)
    assert r"| x\|\<y\> | 50 | **5.0 ± 1.0 (p = 0.010)\*** |" in tables.as_markdown(table)
    assert list(csv.reader(io.StringIO(tables.as_tsv(table)), "excel-tab"))[1][0] == "'=a_b & 5% (baseline)"
