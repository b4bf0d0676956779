from types import SimpleNamespace

import pytest

from beamscope.engine import Decoding
from beamscope.engine.events import Flag, Word
from beamscope.engine.inference.pivoting import Quality, joined, translate_route

A, B = ((0, 1),), ((2, 3),)


@pytest.mark.parametrize(("one", "other", "both"), [(0.5, 0.2, 0.6), (None, 0.25, 0.25), (None, None, None)])
def test_a_pivot_is_poor_if_either_leg_is(one, other, both):
    assert joined(Quality(one, (), ()), Quality(other, (), ())).risk == pytest.approx(both)


def test_nothing_points_into_the_pivot_text():
    first = Quality(0, (Flag("name", "first", A, B),), (Word("a", (0, 1), -1, 0.5, A),))
    second = Quality(0, (Flag("name", "second", A, B),), (Word("b", (2, 3), -2, 0.25, B),))
    _, flags, words = joined(first, second)
    assert flags == (Flag("name", "first", A, ()), Flag("name", "second", (), B))
    assert words == (Word("b", (2, 3), -2, 0.25),)


def echo(texts, decoding):
    """A leg that writes out what it was asked."""
    for text in texts:
        yield SimpleNamespace(
            best=SimpleNamespace(text=f"{decoding.prefix}({text}){''.join(decoding.require)}")
        )


@pytest.mark.parametrize(("prefix_each", "second"), [(False, "((b))!"), (True, "P((b))!")])
def test_only_the_last_leg_is_steered(prefix_each, second):
    route = translate_route([echo, echo], "ab", Decoding(prefix="P", require=("!",)), prefix_each=prefix_each)
    assert [[leg.best.text for leg in legs] for legs in route] == [["(a)", "P((a))!"], ["(b)", second]]
