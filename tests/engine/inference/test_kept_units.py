"""Beam search is made to keep a unit or currency that it has changed."""

import pytest

from beamscope.engine import Decoding


@pytest.mark.parametrize(
    ("source", "language", "kept"),
    [
        ("The wall is 6 feet high.", "de", "6 Fuß"),
        ("The wall is six feet high.", "de", "sechs Fuß"),
        ("THE WALL IS 6 FEET HIGH.", "de", "6 FUSS"),
        ("The repair cost £250.", "fr", "250 £"),
        ("They paid £3 million for it.", "fr", "3 millions de livres"),
    ],
)
def test_a_changed_unit_is_put_right(t5, source, language, kept):
    trace = t5.translate(source, target=language)
    assert kept in trace.best.text
    assert trace.started.guard
    assert not trace.flags


def test_a_sentence_that_comes_out_right_is_searched_as_it_is(t5):
    trace = t5.translate("We drove 300 miles.", target="de")
    assert (trace.best.text, trace.started.guard) == ("Wir fuhren 300 Meilen.", None)


@pytest.mark.parametrize(
    "options",
    [{"prefix": "Die Wand ist 6 Meter"}, {"require": ("Meter",)}, {"ban": ("Fuß",)}, {"strategy": "greedy"}],
)
def test_what_the_user_asked_for_stays_and_is_flagged(t5, options):
    trace = t5.translate("The wall is 6 feet high.", target="de", decoding=Decoding(**options))
    assert "6 Meter" in trace.best.text
    assert [flag.kind for flag in trace.flags] == ["unit"]
