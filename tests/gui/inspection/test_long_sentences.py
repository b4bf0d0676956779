"""Alignment and Confidence at the length of news, in the room that a small window gives them."""

import math
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF
from PySide6.QtWidgets import QWidget

from beamscope.engine import Decoding
from beamscope.engine.alignment.attention import AttentionMap, Kind
from beamscope.engine.analysis.units import TokenGroup
from beamscope.gui.inspection.attention_bands import lay_out
from beamscope.gui.inspection.attention_heatmap import AttentionHeatmap
from beamscope.gui.inspection.attention_links import AttentionLinks
from beamscope.gui.inspection.confidence_view import ConfidenceView
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.widgets.theme import appearance

NEWS = (
    "The city council said on Monday that it would not reopen the old bridge until engineers had examined "
    "every cable, although many shop owners on the east bank have warned that they could lose half of their "
    "customers before the end of the year."
)


@pytest.fixture(scope="module")
def trace(t5):
    return t5.translate(NEWS, source="en", target="de", decoding=Decoding(beams=1))


@pytest.fixture
def inspection(qtbot, trace):
    if (appearance().scheme, appearance().zoom) != ("light", 1.0):
        appearance().apply("light", 1.0)
    qtbot.addWidget(owner := QWidget())
    inspection = Inspection(owner)
    inspection.show(trace)
    yield inspection  # noqa: PT022 (the owner must outlive the test)


@pytest.fixture
def shown(qtbot, inspection):
    def show(view_class, kind=Kind.LINKS, size=(990, 165)):
        qtbot.addWidget(view := view_class(inspection))
        view.resize(*size)
        view.show()
        refresh = getattr(view, "refresh", lambda: view.display(inspection.attention(kind), ""))
        inspection.changed.connect(refresh)
        refresh()
        return view

    return show


def assert_apart(boxes):
    assert not any(a.adjusted(0.01, 0.01, -0.01, -0.01).intersects(b) for a, b in combinations(boxes, 2))


def in_view(view, box):
    return view.area.adjusted(0, -1, 0, 1 - view.em).contains(box.translated(-view.offset))


def test_the_whole_pair_fits_at_full_size(shown):
    view = shown(AttentionLinks)
    placed, metrics = view.placed, QFontMetricsF(view.font())
    assert view.verticalScrollBar().maximum() == view.horizontalScrollBar().maximum() == 0
    for unit, box in zip([*view.map.columns, *view.map.rows], [*placed.top, *placed.bottom], strict=True):
        assert in_view(view, box)
        assert box.width() > metrics.horizontalAdvance(unit.label)
    assert all(placed.upper_end(*link) for link in np.argwhere(view.map.weights > view.map.threshold))
    assert placed.moved.any()  # German puts its verbs last.


@pytest.mark.parametrize("kind", list(Kind))
@pytest.mark.parametrize("subwords", [False, True])
def test_words_never_overlap_at_any_step(shown, inspection, kind, subwords):
    inspection.set_subwords(subwords)
    view = shown(AttentionLinks, kind, (500, 120))
    for step in (2, 20, inspection.steps):
        inspection.seek(step)
        placed = view.placed
        assert (len(placed.bottom), len(placed.top)) == view.map.weights.shape
        assert_apart([*placed.top, *placed.bottom, *placed.echoes.values()])
        view.grab()


@pytest.mark.parametrize("backwards", [(False, False), (False, True), (True, False), (True, True)])
def test_each_row_keeps_its_direction(qapp, backwards):
    units = [TokenGroup(label, (0, 1), (0,)) for label in ["שלום", "图书馆", "مكتبة"] * 12]
    links = AttentionMap(Kind.LINKS, units, units, np.eye(36), 0.4)
    placed = lay_out(links, qapp.font(), QSizeF(400, 150), backwards, is_page=False)
    assert (placed.top[0].x() > placed.top[1].x(), placed.bottom[0].x() > placed.bottom[1].x()) == backwards
    assert_apart([*placed.top, *placed.bottom])
    assert all(QRectF(0, 0, 400, 9999).contains(box) for box in [*placed.top, *placed.bottom])
    assert not placed.moved.any()
    assert not placed.echoes


def test_small_panels_scroll_to_the_selection(shown, inspection):
    lines, heatmap, confidence = (
        shown(each, size=(420, 130)) for each in (AttentionLinks, AttentionHeatmap, ConfidenceView)
    )
    for index in (len(lines.map.rows) - 1, 0, 20):
        unit = lines.map.rows[index]
        inspection.choose_unit(unit)
        assert in_view(lines, lines.placed.bottom[index])
        assert in_view(confidence, confidence.boxes[[bar.unit for bar in confidence.bars].index(unit)])
        tips = (
            heatmap.describe(QPointF(300, y)) for y in range(0, int(heatmap.area.height() - heatmap.em), 4)
        )
        assert any(f"<b>\u2068{unit.label}\u2069" in tip for tip in tips)


def test_the_mask_is_where_the_decoder_has_no_weights(inspection):
    for subwords in (False, True):
        inspection.set_subwords(subwords)
        attention = inspection.attention(Kind.DECODER)
        assert (attention.masked == (attention.weights == 0)).all()
    assert not inspection.attention(Kind.ENCODER).masked.any()


def test_a_heatmap_tells_high_from_highest_and_masked_from_zero(shown):
    view = shown(AttentionHeatmap, size=(500, 300))
    rows = [TokenGroup(label, (i, i + 1), (i,)) for i, label in enumerate("abc")]
    columns = [TokenGroup("start", None, (0,)), *(TokenGroup("x", (0, 1), (i,)) for i in (1, 2))]
    weights = np.array([[1, 0, 0], [0.84, 0.16, 0], [0.9, 0, 0.1]])
    view.display(AttentionMap(Kind.DECODER, rows, columns, weights), "")
    image, seen = view.viewport().grab().toImage(), {}
    for x in range(0, 500, 5):
        for y in range(0, 300, 5):
            if tip := view.describe(QPointF(x, y)):
                seen.setdefault(tip.split("<br>")[1][:12], []).append(image.pixelColor(x, y).name())
    usual = {meaning: max(set(colours), key=colours.count) for meaning, colours in seen.items()}
    assert {"Weight 0.000", "Weight 0.160", "Weight 1.000", "Masked befor"} <= set(usual)
    assert len(set(usual.values())) == len(usual)


def test_confidence_shows_every_word_with_the_models_numbers(shown, trace):
    view = shown(ConfidenceView)
    assert view.verticalScrollBar().maximum() == view.horizontalScrollBar().maximum() == 0
    assert "".join(bar.unit.label for bar in view.bars[:-1]) == trace.best.text.replace(" ", "")
    assert sum(math.log(bar.probability) for bar in view.bars) == pytest.approx(trace.best.log_prob, abs=1e-3)
    assert all(in_view(view, box) for box in view.boxes)
    assert_apart(view.boxes)
    strengths = [view.fill(probability).hsvSaturation() for probability in (1.0, 0.8, 0.5, 0.1)]
    assert strengths == sorted(set(strengths))


def test_confidence_takes_clicks_keys_and_hovers(shown, inspection, qtbot):
    view = shown(ConfidenceView)
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.boxes[30].center().toPoint())
    assert inspection.focus.depth - 1 in view.bars[30].unit.tokens
    qtbot.keyClick(view, Qt.Key.Key_Right)
    assert inspection.focus.depth - 1 in view.bars[31].unit.tokens
    view.hovered(view.boxes[1].center())
    assert inspection.highlight.target == (view.bars[1].unit.span,)
    assert "Entropy" in view.describe(view.boxes[1].center())
