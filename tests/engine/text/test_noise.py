import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.text.noise import MASK, NOISES, WORD_NOISES, corrupt, word_spans

PIECES = ["cat", "Dog.", "It ran!", " ", " ", "  ", "\n", ", ", "猫", "。", "「", "น้ำ", "é", "😀", MASK]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=20)
STORY = "The cat sat down. A dog came by. Both of them slept. Then it rained."


def numbered(count):
    return " ".join(f"w{n}" for n in range(count))


def rebuild(text, taken, put):
    """`text` without the spans `taken`, and with each of `put` written at its span of the result."""
    gone = {index for start, end in taken for index in range(start, end)}
    characters = [character for index, character in enumerate(text) if index not in gone]
    for (start, _), new in sorted(put):
        characters[start:start] = new
    return "".join(characters)


@given(
    TEXTS, st.sampled_from(NOISES), st.floats(0, 1) | st.none(), st.integers(), st.sampled_from([None, ", "])
)
def test_the_changes_turn_each_text_into_the_other(text, noise, rate, seed, separator):
    result = corrupt(text, noise, rate=rate, seed=seed, separator=separator)
    changes = result.changes
    for change in changes:
        assert text[slice(*change.original)] == change.before
        assert result.corrupted[slice(*change.corrupted)] == change.after
    forwards = rebuild(text, [c.original for c in changes], [(c.corrupted, c.after) for c in changes])
    back = rebuild(
        result.corrupted, [c.corrupted for c in changes], [(c.original, c.before) for c in changes]
    )
    assert (forwards, back) == (result.corrupted, text)
    assert result == corrupt(text, noise, rate=rate, seed=seed, separator=separator)


@given(TEXTS, st.sampled_from(NOISES))
def test_a_rate_of_zero_changes_nothing(text, noise):
    result = corrupt(text, noise, rate=0)
    assert (result.corrupted, result.changes) == (text, ())


@given(st.integers(0, 40), st.sampled_from(WORD_NOISES), st.floats(0, 1), st.integers())
def test_the_share_of_words_is_the_rate_and_spaces_leave_no_clue(count, noise, rate, seed):
    corrupted = corrupt(numbered(count), noise, rate=rate, seed=seed).corrupted
    kept = [word for word in corrupted.split() if word != MASK]
    assert abs(count - len(kept) - rate * count) <= 1
    assert kept == [word for word in numbered(count).split() if word in kept]
    assert corrupted == " ".join(corrupted.split())
    if noise != "infilling":
        assert corrupted.count(MASK) == (count - len(kept) if noise == "masking" else 0)


@pytest.mark.parametrize("noise", WORD_NOISES)
def test_short_texts_have_the_rate_on_average(noise):
    texts = [corrupt("a b c", noise, rate=0.2, seed=seed).corrupted for seed in range(2000)]
    kept = sum(word != MASK for text in texts for word in text.split())
    assert 1 - kept / 6000 == pytest.approx(0.2, abs=0.015)


def test_span_lengths_are_poisson_with_a_mean_of_three():
    changes = corrupt(numbered(40_000), "infilling").changes
    lengths = Counter(len(change.before.split()) for change in changes)
    for length in range(9):
        expected = math.exp(-3) * 3**length / math.factorial(length)
        assert lengths[length] / len(changes) == pytest.approx(expected, abs=0.015)
    assert all((change.action == "insert") == (not change.before) for change in changes)


def test_permutation_draws_every_other_order_of_whole_sentences():
    texts = {corrupt(STORY, "permutation", seed=seed).corrupted for seed in range(300)}
    assert len(texts) == math.factorial(4) - 1
    assert STORY not in texts
    assert all(sorted(text[:-1].split(". ")) == sorted(STORY[:-1].split(". ")) for text in texts)


def test_a_separator_says_what_sentences_are():
    assert (
        corrupt("forty-two, three hundred", "permutation", separator=", ").corrupted
        == "three hundred, forty-two"
    )
    assert not corrupt("forty-two, three hundred", "permutation").changes


def test_rotation_starts_at_any_other_word():
    texts = {corrupt("a b c d", "rotation", seed=seed).corrupted for seed in range(50)}
    assert texts == {"b c d a", "c d a b", "d a b c"}


def test_a_character_is_a_word_where_no_spaces_are_written():
    text = "「猫」はBART を見た。น้ำ"
    assert [text[start:end] for start, end in word_spans(text)] == [
        "「猫」",
        "は",
        "BART",
        "を",
        "見",
        "た。",
        "น้ำ",
    ]
    assert not any(
        " " in corrupt("我们今天去公园散步。", "infilling", seed=seed).corrupted for seed in range(200)
    )
    assert corrupt("下雨了。我们回家。", "permutation", language="zh").corrupted == "我们回家。下雨了。"


@pytest.mark.parametrize(
    ("noise", "options", "cause"),
    [
        ("blur", {}, "no noise called 'blur'"),
        ("masking", {"rate": 30}, "from 0 to 1"),
        ("masking", {"rate": math.nan}, "from 0 to 1"),
        ("permutation", {"separator": ""}, "separator"),
    ],
)
def test_bad_options_are_named(noise, options, cause):
    with pytest.raises(BeamscopeError, match=cause):
        corrupt(STORY, noise, **options)
