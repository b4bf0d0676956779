import pytest
from PySide6.QtCore import Qt

from beamscope.engine import Decoding, lessonfile
from beamscope.engine.alignment.attention import Kind
from beamscope.gui.export.figure import export
from beamscope.gui.inspection.attention_panel import AttentionPanel

TEXT = "The old ferry is late."


@pytest.fixture
def comparer(app):
    comparer = app.window.comparer
    yield comparer
    while comparer.pins.runs:
        comparer.pins.remove(0)
    if comparer.window:
        comparer.window.what_if.switch_off(())
    comparer.shut_down()
    app.window.activateWindow()


def finished(app, page):
    app.wait(lambda: not page.what_if.is_running)
    assert not page.what_if.problem
    return page.what_if.runs


def test_heads_are_switched_off_in_the_grid_and_reach_no_later_run(app, comparer, t5, tmp_path):
    plain = app.translate(TEXT)
    app.menu("Compare", "What if")
    page = comparer.window.what_if
    for name in ("cross:5", "cross:6", "encoder:2.3", "decoder:1.1", "decoder:1.1"):
        app.click(page.grid.viewport(), page.grid.box(name).center().toPoint())
    intact, ablated = finished(app, page)
    names = ("encoder:2.3", "cross:5", "cross:6")
    expected = t5.translate(TEXT, target="de", decoding=Decoding(heads_off=names))
    assert ablated.signature.decoding.heads_off == names
    (outputs,) = (row[1:] for row in page.runs.rows if row[0].text == "Output")
    assert [cell.text for cell in outputs] == [plain.best.text, expected.best.text]
    assert outputs[1].changes

    export(tmp_path / "a.svg", page.caption(), page.grid, page.runs)
    assert "encoder self-attention layer 2 head 3" in (tmp_path / "a.svg").read_text()
    page.pin.trigger()
    assert comparer.pins.runs == [intact, ablated]

    page.show_run.trigger()
    app.settle()
    assert app.session.trace is ablated
    assert "heads off" in app.explore.notice.label.text()
    assert "heads off" in app.window.status.model.text()
    assert app.session.task.decoding.heads_off == names  # Alternatives and "why not this?" ask with it.
    assert app.session.setup.decoding.heads_off == ()
    app.press(app.explore.notice, "Run it with every head")
    app.settle()
    assert app.session.trace.best.log_prob == pytest.approx(plain.best.log_prob, abs=1e-4)
    assert "heads off" not in app.window.status.model.text()


def test_a_comparison_becomes_a_lesson_page(app, comparer, tmp_path):
    app.translate(TEXT)
    page = comparer.open_what_if(("cross:6",)).what_if
    runs, lessons = finished(app, page), app.window.lessons
    page.add_to_lesson.trigger()
    assert lessons.editor.save_to(tmp_path / "a.beamlesson")
    lessons.editor.edit(lessonfile.Lesson())
    lessons.editor.close()
    page.switch_off(())
    comparer.window.close()

    lessons.open(tmp_path / "a.beamlesson")
    exhibit = lessons.player.exhibit
    assert {(head.kind, head.layer) for head in exhibit.grid.off} == {("cross", 5)}
    (outputs,) = (row[1:] for row in exhibit.runs.rows if row[0].text == "Output")
    assert [cell.text for cell in outputs] == [run.best.text for run in runs]
    assert "Heads off: cross-attention layer 6 (whole)" in exhibit.figure()[0].lines
    lessons.player.run_again()
    assert finished(app, page)[1].signature.decoding.heads_off == ("cross:6",)
    lessons.player.leave()


def test_the_alignment_panel_offers_its_head_and_the_page_follows_the_sentence(app, comparer):
    app.translate(TEXT)
    panel = app.panels.get(AttentionPanel)
    app.bring_forward(panel)
    assert not panel.what_if.isVisible()
    panel.show_as(Kind.DECODER, "heads")
    app.inspection.choose_head(1, 2)
    app.settle()
    assert panel.what_if.isVisible()
    panel.what_if.click()
    page = comparer.window.what_if
    assert finished(app, page)[1].signature.decoding.heads_off == ("decoder:2.3",)
    panel.show_as(Kind.LINKS, "lines")
    app.inspection.choose_head(None, None)

    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Space):
        app.qtbot.keyClick(page.grid, key)
    app.translate("Good morning.")
    _, ablated = finished(app, page)
    assert (ablated.source, ablated.signature.decoding.heads_off) == (
        "Good morning.",
        ("encoder:1.1", "decoder:2.3"),
    )
