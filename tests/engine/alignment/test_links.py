"""Word links from attention, and their error rate."""

import pytest

from beamscope.engine import BeamscopeError, Translator
from beamscope.engine.alignment.gold import accuracy, read_gold, spaced_links
from beamscope.engine.storage.parallel import read_parallel
from tests.checkpoints import LINES


def test_the_error_rate_is_a_hand_computation():
    golds = read_gold([("a b c", "x y z", "0-0 1-1 2p1 2?2"), ("a b", "x y", "0-1 1-0")], "gold")
    found = accuracy([frozenset({(0, 0), (2, 1), (1, 2)}), frozenset({(0, 1), (1, 0)})], golds)
    # Of 5 links, 3 are among the 4 sure ones, and 4 are at least possible.
    assert (found.error_rate, found.precision, found.recall) == pytest.approx((100 * (1 - 7 / 9), 80, 75))


@pytest.mark.parametrize(
    ("line", "fault"),
    [("0-0 1:1", "line 1: '1:1' is not a link"), ("1-1 2-2", "counted from 0"), ("0p0", "no sure link")],
)
def test_bad_gold_links_are_named(line, fault):
    with pytest.raises(BeamscopeError, match=fault):
        read_gold([("a b", "x y", line)], "gold")


def test_links_follow_a_reordering(t5):
    source = "Yesterday she has read the old letter."
    words = t5.score(source, "Sie hat den alten Brief gestern gelesen.", target="de").review.words
    linked = [[source[a:b] for a, b in word.sources] for word in words]
    assert linked == [["she"], ["has"], ["the"], ["old"], ["letter"], ["Yesterday"], ["read"], ["."]]


def test_chinese_is_reviewed_in_small_units(checkpoints):
    translator = Translator.load(checkpoints["flan"], device="cpu")
    text = LINES["zh"][2] + "PDF"
    words = translator.score("We meet tomorrow.", text, target="zh").review.words
    assert "".join(word.text for word in words) == text
    assert all(text[slice(*word.span)] == word.text for word in words)
    assert [word.text for word in words[-2:]] == ["。", "PDF"]
    assert max(len(word.text) for word in words[:-1]) <= 3


def test_links_halve_the_error_of_averaged_attention(t5, t5_oracle, data):
    rows = read_parallel([data / "alignments" / f"en-de.{end}" for end in ("en", "de", "gold")])[-30:]
    prefix, ours, averaged = "translate English to German: ", [], []
    for source, target, _ in rows:
        words = t5.score(source, target, target="de").review.words
        ours.append(spaced_links(source, target, [(s, word.span) for word in words for s in word.sources]))
        given = t5_oracle.tokenizer([prefix + source, target], return_offsets_mapping=True)
        inputs, outputs = given.offset_mapping
        real = [i for i, (_, end) in enumerate(inputs) if end > len(prefix)]
        weights = t5_oracle.force(*given.input_ids)[1].mean((1, 2))[:-1, real]
        spans = [tuple(at - len(prefix) for at in inputs[real[i]]) for i in weights.argmax(1)]
        averaged.append(spaced_links(source, target, zip(spans, outputs, strict=False)))
    error, baseline = (accuracy(each, read_gold(rows, "gold")).error_rate for each in (ours, averaged))
    assert error < 18
    assert 2 * error < baseline < 60
