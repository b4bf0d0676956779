"""The Layers and Head panels, in the window, in a lesson and as figures."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from beamscope.cli.main import main
from beamscope.engine import lessonfile
from beamscope.gui.inspection.head_panel import HeadPanel
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.lens_view import LensView
from beamscope.gui.lessons.views import current_view, show_selection, show_switches
from benchmarks.record_lessons import RESOURCES
from tests.cli.test_export import texts

LESSON = RESOURCES / "lessons" / "queries-keys-values.beamlesson"


@pytest.fixture
def book(app):
    trace = app.translate("I have read the book.")
    app.inspection.choose_token(trace.path(trace.best.node)[3].id)
    yield trace
    app.panels.get(HeadPanel).show_as("cross")
    app.bring_forward(app.panels.attention)


def test_the_last_layer_is_the_next_token_panel(app, book):
    view = app.panels.get(LensView)
    app.bring_forward(view)
    app.wait(lambda: view.lens)
    assert view.headline.startswith("“\u2068Buch\u2069” leads from layer 4 of 6")
    expected = [bar.log_prob for bar in app.next_token_view.bars[:5]]
    last = view.lens.tokens[view.index].layers[-1]
    assert [each.log_prob for each in last.top] == pytest.approx(expected, abs=1e-3)
    assert "After layer 6" in view.describe(view.cards[-1].area.center())
    app.inspection.seek(2)
    app.settle()
    assert (view.message, view.index, len(book.findings)) == ("", 1, 1)


def test_the_head_follows_the_word_and_the_shared_head(app, book):
    panel, inspection = app.panels.get(HeadPanel), app.inspection

    def shown(*expected):
        app.wait(
            lambda: (q := panel.found and panel.found.question) and (q.kind, q.layer, q.head) == expected
        )
        return panel.found.numbers.weights[panel.query]

    app.bring_forward(panel)
    shown("cross", *book.started.calibration.on_time[0])
    assert "Buch" in panel.headline.partition("book")[0]
    inspection.choose_head(4, 5)
    recorded = inspection.branch.expansions[3].source_attention[4, 5]
    np.testing.assert_allclose(shown("cross", 4, 5), recorded, atol=1e-4)
    app.choose(panel.kind, "Encoder")
    shown("encoder", 4, 5)
    assert panel.source.currentText() == "book"
    app.qtbot.keyClick(panel, Qt.Key.Key_Left)
    np.testing.assert_allclose(shown("encoder", 4, 5), book.started.encoder_attention[4, 5, 8], atol=1e-4)
    view = current_view(app.explore)
    inspection.move_focus(-3)
    app.wait(lambda: panel.source.currentText() == "I")
    show_selection(app.explore, view)
    show_switches(app.explore, view)
    app.wait(lambda: panel.source.currentText() == "the")


@pytest.fixture
def recording():
    lesson = lessonfile.read(LESSON)
    return lesson.entries(lesson.pages[0])[0].trace


@pytest.mark.parametrize("size", [(130, 60), (990, 165), (1260, 480)])
def test_both_draw_at_any_size_with_no_model(recording, qtbot, size):
    lens = LensView(inspection := Inspection(None))
    head = HeadPanel(inspection)
    for control in head.controls:
        control.setParent(head)
    inspection.show(recording)
    inspection.choose_head(4, 3)
    inspection.choose_token(recording.path(recording.best.node)[1].id)
    head.show_as("decoder")
    for view in (lens, head):
        qtbot.addWidget(view)
        view.resize(*size)
        view.refresh()
        view.grab()
        assert view.message == ""
    assert sum(row.weight for row in head.rows) == pytest.approx(1)
    assert sum(len(row.keys) for row in head.rows if row.is_masked) == 6
    assert bool(lens.grid) == head.is_roomy == (size[1] == 480)
    if size[1] > 60:
        assert head.verticalScrollBar().maximum() == lens.verticalScrollBar().maximum() == 0


def test_figures_come_from_the_trace_alone(recording, qapp, tmp_path, capsys):
    path, figure = tmp_path / "book.beamtrace", tmp_path / "figure.svg"

    def export(options):
        code = main(["export", str(path), "--output", str(figure), "--view", *options.split()])
        text = capsys.readouterr().err if code else " ".join(texts(figure))
        return text.replace("\u2068", "").replace("\u2069", "")

    recording.save(path)
    assert "leads from layer 4 of 6" in export("lens --token 4")
    assert "a weight of 0.99" in export("head --attention cross --token 4")
    assert "a weight of 0.42" in export("head --attention encoder --source-token 8")
    assert "−∞" in export("head --layer 5 --head 4 --token 3")
    assert "It has: cross, layer 5, head 6; encoder" in export("head --layer 2")
    recording.findings.clear()
    recording.save(path)
    assert "holds no lens" in export("lens")
