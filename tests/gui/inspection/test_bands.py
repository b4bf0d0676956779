from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope.gui.inspection.bands import Widths, place, reordered, row_widths, wrap
from beamscope.gui.widgets.word_rows import flow

quick = settings(max_examples=80, deadline=None, derandomize=True)
word_widths = st.lists(st.integers(4, 60), min_size=1, max_size=30)


@st.composite
def pairs(draw, most_links=40):
    upper, lower = draw(word_widths), draw(word_widths)
    links = np.zeros((len(lower), len(upper)))
    cells = st.tuples(st.integers(0, len(lower) - 1), st.integers(0, len(upper) - 1))
    for cell in draw(st.lists(cells, max_size=most_links)):
        links[cell] = draw(st.integers(4, 10)) / 10
    return Widths(upper, lower, 5, draw(st.integers(30, 500))), links


@quick
@given(pairs(), st.integers(0, 5))
def test_every_word_is_placed_once_and_every_link_has_both_ends_in_a_band(pair, wanted):
    widths, links = pair
    bands = wrap(widths, links, links > 0, wanted)
    assert [i for band in bands for i in band.upper] == list(range(len(widths.upper)))
    assert [j for band in bands for j in band.lower] == list(range(len(widths.lower)))
    for band in bands:
        partners = {i for j in band.lower for i in np.flatnonzero(links[j])}
        assert set(band.echoes) == partners - set(band.upper)
        edges = place(band, widths, links, reordered(links))
        for lefts, sizes in zip(edges, row_widths(band, widths), strict=True):
            assert (lefts >= -1e-6).all()
            assert (lefts[1:] >= (lefts + sizes)[:-1] - 1e-6).all()
            if len(band.upper) + len(band.lower) > 1:
                assert (lefts + sizes <= widths.band + 1e-6).all()


@quick
@given(pairs(most_links=7))
def test_the_links_in_order_are_the_heaviest_set_that_does_not_cross(pair):
    _, links = pair

    def cross(cells):
        return any((a[0] - b[0]) * (a[1] - b[1]) < 0 for a, b in combinations(cells, 2))

    cells, moved = [tuple(cell) for cell in np.argwhere(links)], reordered(links)
    subsets = (subset for size in range(len(cells) + 1) for subset in combinations(cells, size))
    heaviest = max(sum(links[cell] for cell in subset) for subset in subsets if not cross(subset))
    assert not cross([cell for cell in cells if not moved[cell]])
    assert links[~moved].sum() == pytest.approx(heaviest)


def test_a_band_ends_early_rather_than_part_a_swapped_pair():
    links = np.eye(8)[[0, 1, 2, 3, 5, 4, 6, 7]]
    bands = wrap(Widths([10] * 8, [10] * 8, 0, 50), links, links > 0, 2)
    assert [(band.upper, band.lower) for band in bands] == [(range(4),) * 2, (range(4, 8),) * 2]


def test_words_stand_under_their_partners():
    widths, links = Widths([10, 40, 10], [30, 10, 20], 0, 200), np.eye(3)
    (band,) = wrap(widths, links, links > 0, 1)
    above, below = place(band, widths, links, reordered(links))
    assert above + np.array(widths.upper) / 2 == pytest.approx(below + np.array(widths.lower) / 2, abs=1)


def test_full_bands_stay_while_the_translation_grows():
    lower, firsts = [14] * 30, set()
    for written in range(8, 31):
        links = np.eye(30)[:written]
        firsts.add(wrap(Widths([10] * 30, lower[:written], 0, 100), links, links > 0, 9)[0])
    assert len(firsts) == 1


@quick
@given(word_widths, st.integers(30, 300), st.booleans())
def test_flowed_words_keep_their_order_and_do_not_overlap(widths, room, backwards):
    words = list(zip(flow(widths, room, backwards=backwards), widths, strict=True))
    assert all(left >= 0 and left + width <= max(room, width) for (_, left), width in words)
    for ((row, left), width), ((next_row, next_left), next_width) in pairwise(words):
        assert next_row in (row, row + 1)
        if next_row == row:
            assert next_left + next_width <= left if backwards else left + width <= next_left
