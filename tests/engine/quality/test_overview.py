"""Which sentences of a passage deserve a look."""

from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope.engine.events import Flag, Word
from beamscope.engine.quality.overview import SentenceReview, concerns
from beamscope.engine.quality.risk_scale import SEGMENT_LEVELS

FLAG = Flag("number", "“12” is missing.")
WORDS = (
    Word("Oslo", (0, 4), -9.0, 0.95, origin="carried"),
    Word("liegt", (5, 10), -1.0, 0.7),
    Word("weit", (11, 15), -2.0, 0.5),
)
reviews = st.builds(SentenceReview, st.none() | st.floats(0, 0.6), flags=st.sampled_from([(), (), (FLAG,)]))


def test_the_reason_is_the_flag_or_else_the_models_most_doubtful_word():
    sentences = [
        SentenceReview(0.5, WORDS),
        None,
        SentenceReview(0.1, WORDS, (FLAG, FLAG)),
        SentenceReview(0.2),
    ]
    assert [(each.index, each.reason) for each in concerns(sentences)] == [
        (2, "“12” is missing. (and 1 more)"),
        (0, "Least sure of “\u2068weit\u2069”"),
    ]


def test_the_riskiest_of_a_calm_passage_is_named_only_once_all_are_in():
    low, medium = SentenceReview(0.1, WORDS), SentenceReview(SEGMENT_LEVELS[0], WORDS)
    assert [(each.index, each.kind) for each in concerns([low, medium])] == [(1, "highest risk")]
    assert concerns([None, medium]) == concerns([low, low]) == concerns([]) == []


@settings(derandomize=True, deadline=None)
@given(st.lists(st.none() | reviews, max_size=12))
def test_every_flagged_or_risky_sentence_is_named_once_with_the_worst_first(sentences):
    named = [each.index for each in concerns(sentences) if each.kind != "highest risk"]
    wanted = [i for i, s in enumerate(sentences) if s and (s.flags or (s.risk or 0) >= SEGMENT_LEVELS[1])]
    assert sorted(named) == wanted
    gravity = [(bool(sentences[index].flags), sentences[index].risk or 0) for index in named]
    assert gravity == sorted(gravity, reverse=True)
