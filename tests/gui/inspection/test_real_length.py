"""Hypotheses and Next token on a sentence of real length, at the sizes of the default layout."""

import math
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt

from beamscope.engine import Decoding
from beamscope.gui.inspection.hypotheses_table import BEHIND, LOG_P, TEXT, HypothesesTable
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.next_token_view import NextTokenView
from beamscope.gui.widgets.theme import appearance

SENTENCE = (
    "After a long debate on Monday evening, the town council decided that the old bridge over the river "
    "would not be rebuilt before next summer, although many residents had asked for it."
)


@pytest.fixture(scope="module")
def trace(t5):
    return t5.translate(SENTENCE, target="de", decoding=Decoding(beams=12))


@pytest.fixture
def show(qtbot):
    appearance()  # Its first use restyles every widget.

    def make(kind, trace, width, height):
        inspection = Inspection(None)
        inspection.show(trace)
        view = kind(inspection)
        qtbot.addWidget(view)
        inspection.changed.connect(view.refresh)
        view.resize(width, height)
        view.show()
        view.refresh()
        return view, inspection

    return make


def test_a_narrow_table_elides_and_a_large_one_or_an_export_does_not(show, trace):
    table, _ = show(HypothesesTable, trace, 440, 215)
    assert "…" in table.text_layout(1).text()
    assert table.isColumnHidden(LOG_P)
    assert f"log p {table.rows.cell(1, LOG_P)}" in table.rows.index(1, TEXT).data(Qt.ItemDataRole.ToolTipRole)
    gaps = [trace.best.score - each.score for each in trace.hypotheses[1:]]
    assert [float(table.rows.cell(row, BEHIND)) for row in range(1, 12)] == pytest.approx(gaps, abs=0.00051)
    assert not any("…" in row[TEXT].text for row in table.stand_in().rows)
    table.resize(1260, 900)
    assert (table.context, table.isColumnHidden(LOG_P)) == (None, False)


def test_the_best_row_shows_what_the_others_replace(show, trace):
    table, _ = show(HypothesesTable, trace, 440, 215)
    replaced = [each.other.span for row in range(1, 12) for each in table.rows.lines.differences(row)]
    assert len(replaced) >= 11
    assert all(trace.best.text[start:end] in table.text_layout(0).text() for start, end in replaced)


@pytest.mark.parametrize("language", ["de", "he"])
def test_a_click_on_a_difference_selects_its_fork(show, trace, qtbot, language, monkeypatch):
    monkeypatch.setattr(trace, "started", replace(trace.started, target_language=language))
    table, inspection = show(HypothesesTable, trace, 440, 400)
    (start, end), _ = table.rows.lines.line(1, table.context).forks[0]
    line = table.text_layout(1).lineForTextPosition(end - 1)
    assert (line.naturalTextRect().right() == pytest.approx(line.width(), abs=1)) or language == "de"
    x = (line.cursorToX(max(start, line.textStart()))[0] + line.cursorToX(end - 1)[0]) / 2
    point = table.visualRect(table.rows.index(1, TEXT)).topLeft() + QPoint(int(x) + 6, int(line.y()) + 10)
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=point)
    best, second = (trace.path(each.node) for each in trace.hypotheses[:2])
    assert inspection.branch.tip == second[-1].id
    assert inspection.has_chosen_token
    assert inspection.focus == next(b for a, b in zip(best, second, strict=False) if a != b)


def test_the_selected_row_scrolls_into_view(show, trace):
    table, inspection = show(HypothesesTable, trace, 440, 215)
    for row in (11, 0, 7):
        inspection.choose(trace.hypotheses[row].node)
        assert table.viewport().rect().contains(table.visualRect(table.rows.index(row, TEXT)))


def test_choosing_a_row_in_view_scrolls_nothing(show, trace):
    table, inspection = show(HypothesesTable, trace, 440, 215)
    inspection.choose(trace.hypotheses[11].node)
    top = table.rowViewportPosition(10)
    inspection.choose(trace.hypotheses[10].node)
    assert table.rowViewportPosition(10) == top


def test_next_token_keeps_the_chosen_and_all_of_the_probability(show, t5):
    trace = t5.translate(
        "The lighthouse keeper is late.", target="de", decoding=Decoding(strategy="top-k", seed=2)
    )
    view, inspection = show(NextTokenView, trace, 255, 130)
    for node in inspection.branch.nodes:
        inspection.choose_token(node.id)
        assert 2 <= len(view.shown) < len(view.bars)
        assert view.verticalScrollBar().maximum() == 0
        assert [bar.node for bar in view.shown if bar.taken] == [node.id]
        assert sum(math.exp(bar.log_prob) for bar in view.shown) == pytest.approx(1, abs=1e-3)
        assert sum(math.exp(bar.filtered) for bar in view.shown) == pytest.approx(1, abs=1e-3)
        with view.whole():
            assert view.shown == view.bars


def test_next_token_names_the_word_and_why_it_was_selected(show, trace):
    view, inspection = show(NextTokenView, trace, 255, 165)
    assert view.reason == inspection.focus_reason != ""
    unit = max(inspection.branch.units(subwords=False), key=lambda unit: len(unit.tokens))
    inspection.choose_token(inspection.branch.nodes[unit.tokens[1]].id)
    assert (view.word, view.reason) == (unit.label, "")
