import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from beamscope.engine import Decoding, Trace
from beamscope.gui.compare.comparer import Comparer
from beamscope.gui.export.figure import export

TEXT = "Yesterday the children found an old map."


@pytest.fixture
def comparer(app):
    comparer = Comparer(app.window.context)
    yield comparer
    comparer.shut_down()
    app.window.activateWindow()


def pin(app, comparer, text, **options):
    app.explore.change(decoding=Decoding(**options))
    trace = app.translate(text)
    comparer.pin.trigger()
    return trace


def table(window):
    return {row[0].text: row[1:] for row in window.runs.rows}


def sweep(app, comparer, option, values):
    page = comparer.open(sweep=True).sweep
    page.option.setCurrentIndex(page.option.findData(option))
    page.values.setText(values)
    app.click(page.run)
    return page


def test_pins_stand_side_by_side(app, comparer, tmp_path):
    assert not comparer.pin.isEnabled()
    beam, greedy = pin(app, comparer, TEXT), pin(app, comparer, TEXT, strategy="greedy")
    comparer.pin.trigger()
    window = comparer.open()
    rows = table(window)
    assert [cell.text for cell in rows["Output"]] == [beam.best.text, greedy.best.text]
    ours, theirs = next(
        pair
        for pair in zip(greedy.best.text.split(), beam.best.text.split(), strict=False)
        if len(set(pair)) > 1
    )
    start, end = rows["Output"][1].changes[0]
    assert greedy.best.text[start:end] == ours
    assert 0 < rows["Diverges"][1].text.index(ours) < rows["Diverges"][1].text.index(theirs)
    assert f"{abs(greedy.best.log_prob - beam.best.log_prob):.2f})" in rows["log p"][1].text
    assert "(" not in rows["Score"][1].text
    assert rows["Candidates evaluated"][1].text.startswith(f"{len(greedy.best.tokens)} in")
    assert "Width: 4" in rows["Settings that differ"][0].text
    assert "Source" not in rows

    other = pin(app, comparer, "The children found a map.")
    assert table(window)["Source"][2].changes
    assert "(" not in table(window)["log p"][2].text
    window.save_file(tmp_path / "pins.beamtrace")
    assert Trace.load_all(tmp_path / "pins.beamtrace") == [beam, greedy, other]

    app.qtbot.keyClick(window.runs, Qt.Key.Key_Left)
    window.baseline.trigger()
    assert comparer.pins.runs == [greedy, beam, other]
    window.show_run.trigger()
    app.settle()
    assert (app.inspection.trace, app.source.text) == (greedy, TEXT)
    for _ in range(3):
        window.remove.trigger()
    assert window.runs.message
    assert not window.save.isEnabled()
    window.open_file(tmp_path / "pins.beamtrace")
    assert comparer.pins.runs == [beam, greedy, other]
    window.open_file(tmp_path / "missing.beamtrace")
    assert "Cannot open" in window.problem.label.text()


def test_pins_that_no_file_holds_are_asked_about(app, comparer, tmp_path, monkeypatch):
    answers = QMessageBox.StandardButton
    given = [answers.Cancel, answers.Save]
    monkeypatch.setattr(QMessageBox, "question", lambda *_: given.pop(0))
    monkeypatch.setattr(QFileDialog, "exec", lambda _: True)
    monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(tmp_path / "pins.beamtrace")])
    assert comparer.may_close()
    trace = pin(app, comparer, "Good morning.")
    assert [comparer.may_close() for _ in range(3)] == [False, True, True]
    assert Trace.load_all(tmp_path / "pins.beamtrace") == [trace]


def test_closing_can_be_called_off_for_a_pin(launch, monkeypatch):
    app = launch()
    app.menu("Compare", "Pin this run")
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Cancel)
    assert not app.window.close()
    assert app.window.isVisible()


def test_a_sweep_shows_each_values_own_search(app, comparer, t5, tmp_path):
    app.explore.change(decoding=Decoding(strategy="greedy"))
    shown = app.translate(TEXT)
    page = sweep(app, comparer, "beams", "4, 1")
    app.wait(lambda: not page.sweep.is_running)
    expected = [t5.translate(TEXT, source="en", target="de", decoding=Decoding(beams=n)).best for n in (1, 4)]
    assert page.plot.heights == pytest.approx([each.log_prob for each in expected], abs=1e-3)
    assert [(row[1].text, row[2].text) for row in page.table.rows[1:]] == [
        ("A", expected[0].text),
        ("B", expected[1].text),
    ]
    assert app.session.trace is shown
    export(tmp_path / "sweep.svg", page.caption(), page.plot, page.table)
    assert "The effect of width" in (tmp_path / "sweep.svg").read_text("utf-8")

    page.table.choose(1)
    page.pin.trigger()
    app.wait(lambda: comparer.pins.runs)
    assert comparer.pins.runs[0].best.text == expected[1].text
    assert comparer.pins.runs[0].steps


def test_a_sweep_stops_and_reports_what_it_cannot_do(app, comparer):
    app.explore.change(decoding=Decoding(max_length=6))
    app.translate("Hello.")
    page = sweep(app, comparer, "beams", "1, x")
    assert "“x” is not" in comparer.window.problem.label.text()
    sweep(app, comparer, "temperature", "1, 2, 3").stop.trigger()
    assert [point.problem for point in page.sweep.points] == ["Stopped."] * 3
    assert not app.session.busy
    sweep(app, comparer, "min_length", "2, 9")
    app.wait(lambda: not page.sweep.is_running)
    assert page.sweep.points[0].trace
    assert "cannot exceed" in page.table.rows[2][2].text
