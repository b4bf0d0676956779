"""The Evaluate workspace. tests/gui/jobs/test_study.py runs models in it."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QInputDialog
from sacrebleu import CHRF

from beamscope.engine import Decoding
from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import Corpus, Error, Label, Output, Run
from beamscope.gui.evaluate import systems
from beamscope.gui.evaluate.table import NAMES

SOURCES = [
    "Yesterday the children found an old map.",
    "Good morning. The ferry is late.",
    "Pay 12 euros.",
    "Yes.",
]
REFERENCES = [
    "Gestern haben die Kinder eine alte Karte gefunden.",
    "Guten Morgen. Die Fähre hat Verspätung.",
    "Zahle 12 Euro.",
    "Ja.",
]
THEIRS = ["Gestern fanden Kinder eine Karte.", "Guten Morgen.", "Zahle 21 Euro.", "Ja."]


@pytest.fixture
def evaluate(app, tmp_path):
    path = tmp_path / "set.beamproject"
    Project.create(path, Corpus(SOURCES, [REFERENCES], {"theirs": THEIRS}), "en", "de").close()
    app.window.open_file(path)
    yield app.window.projects.evaluate
    app.window.projects.evaluate.runner.stop()
    app.window.workspaces.go_to("Explore")


def column(evaluate, name):
    model = evaluate.segments.table.outputs
    return [model.index(row, NAMES.index(name)).data() for row in range(model.rowCount())]


def test_rows_are_sorted_filtered_and_searched(app, evaluate):
    filters = evaluate.segments.filters
    app.wait(lambda: all(column(evaluate, "score")))
    app.menu("Evaluate", "Sort by", "Score, worst first")
    assert column(evaluate, "source")[0] == SOURCES[1]
    app.menu("Evaluate", "Sort by", "Score, worst first")
    scores = list(map(float, column(evaluate, "score")))
    assert (scores, column(evaluate, "source")[0]) == (sorted(scores, reverse=True), "Yes.")
    filters.search.setText("FÄHRE")
    app.wait(lambda: column(evaluate, "segment") == ["2"])
    filters.search.clear()
    evaluate.segments.select("Two of them", {1: [0, 3]})
    assert column(evaluate, "segment") == ["4", "1"]
    assert filters.selection.isVisible()
    app.click(filters.selection)
    assert evaluate.segments.count.text() == "4 of 4 outputs"
    app.menu("Evaluate", "Sort by", "Segment number")


def test_verdicts_are_shown_and_filtered_and_a_system_is_renamed_and_removed(app, evaluate, monkeypatch):
    page = evaluate.segments
    assert not page.filters.verdict.isVisible()
    evaluate.sheet.save_outputs(1, [Output(1, THEIRS[1], verdict="search-error")])
    page.refresh()
    app.choose(page.filters.verdict, "Search error")
    assert (column(evaluate, "segment"), column(evaluate, "verdict")) == (["2"], ["search error"])
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("Acme", True))
    evaluate.systems.rename.trigger()
    assert page.detail.title.text() == "Segment 2 · Acme"
    assert page.detail.texts.verdict.text().startswith("Search error: the model scores a reference higher")
    monkeypatch.setattr(systems, "confirmed", lambda *_: True)
    evaluate.systems.remove.trigger()
    assert (evaluate.sheet.project.systems(), column(evaluate, "output")) == ([], [])


def test_a_system_from_a_file_shows_a_search_error_in_an_earlier_run(app, evaluate, tmp_path):
    Project.create(
        path := tmp_path / "later.beamproject", Corpus(SOURCES[:1], [["Nein."]]), "en", "de"
    ).close()
    app.window.open_file(path)
    sheet = evaluate.sheet
    sheet.project.add_run("greedy", Run("google-t5/t5-small", Decoding(strategy="greedy")))
    sheet.reload()
    sheet.save_outputs(1, [Output(0, THEIRS[0], verdict="best-known")])
    sheet.project.add([], {"later": REFERENCES[:1]})
    sheet.reload()
    evaluate.files.changed.emit()
    assert evaluate.bar.status.text() == "Judging greedy. Verdicts to renew: 1"
    app.wait(lambda: not evaluate.runner.activity)
    assert (sheet.systems[1].verdicts[0], sheet.rival(1, 0)) == ("search-error", REFERENCES[0])


def test_the_difference_is_from_the_baseline_of_the_metrics_page(app, evaluate):
    evaluate.sheet.project.add([], {"perfect": REFERENCES})
    evaluate.sheet.reload()
    evaluate.files.changed.emit()
    app.wait(lambda: all(column(evaluate, "score")))
    loss = f"{100 - CHRF().sentence_score(THEIRS[0], REFERENCES[:1]).score:.1f}"
    assert column(evaluate, "difference")[:2] == ["", f"+{loss}"]
    app.choose(evaluate.metrics.baseline, "perfect")
    assert column(evaluate, "difference")[:2] == [f"−{loss}", ""]


def test_messages_go_with_their_causes(app, evaluate, tmp_path):
    evaluate.files.export(evaluate.sheet, "csv", tmp_path / "missing" / "a.csv")
    assert evaluate.alert.isVisible()
    evaluate.files.export(evaluate.sheet, "csv", tmp_path / "a.csv")
    assert (evaluate.alert.isVisible(), evaluate.bar.status.text()) == (False, "Saved a.csv.")
    app.click(evaluate.segments.table.viewport(), QPoint(20, 8))
    assert evaluate.bar.status.text() == ""
    detail = evaluate.segments.detail
    app.qtbot.keyClick(detail.texts.output, Qt.Key.Key_W)
    assert detail.hint.text().startswith("Select a word")
    app.qtbot.keyClick(detail.texts.output, Qt.Key.Key_Right)
    assert not detail.hint.text().startswith("Select a word")


def test_a_failure_to_score_is_told_beside_the_table(app, evaluate):
    app.process(evaluate.metrics.scoring.link).kill()
    app.wait(evaluate.alert.isVisible)
    assert "Scoring stopped" in evaluate.alert.label.text()
    app.press(evaluate.alert, "Try again")
    app.wait(lambda: all(column(evaluate, "score")))


def test_the_view_holds_still_while_rows_arrive_above_it(app, evaluate, tmp_path):
    texts = [f"Line {n}." for n in range(200)]
    corpus = Corpus(texts, outputs={"late": [None] * 100 + texts[100:]})
    Project.create(path := tmp_path / "late.beamproject", corpus, "en", "de").close()
    app.window.open_file(path)
    table = evaluate.segments.table
    table.selectRow(50)
    top = column(evaluate, "source")[table.rowAt(0)]
    evaluate.sheet.save_outputs(1, [Output(n, texts[n]) for n in range(100)])
    evaluate.segments.refresh()
    assert (column(evaluate, "source")[table.rowAt(0)], table.current) == (top, (1, 150))


def test_tab_walks_the_page_and_the_run_dialog_in_reading_order(app, evaluate):
    def after(widget):
        widget.setFocus()
        app.qtbot.keyClick(widget, Qt.Key.Key_Tab)
        return widget.window().focusWidget()

    filters = evaluate.segments.filters
    assert after(filters.search) is evaluate.segments.table
    stop = evaluate.tabs
    assert filters.measure in [stop := after(stop) for _ in range(5)]
    evaluate.systems.run.trigger()
    dialog = evaluate.systems.dialog
    assert (after(dialog.strategy), after(dialog.name)) == (dialog.form.boxes["beams"], dialog.run)
    dialog.reject()


def test_a_model_checks_outputs_from_a_file(app, evaluate):
    evaluate.systems.check.trigger()
    app.click(evaluate.systems.dialog.run)
    app.wait(lambda: all(column(evaluate, "risk")))
    assert column(evaluate, "output") == THEIRS
    assert ("omission" in column(evaluate, "flags")[1], column(evaluate, "flags")[2]) == (True, "number")
    app.window.open_file(evaluate.sheet.project.path)
    assert evaluate.sheet.systems[1].run.model == "google-t5/t5-small"


def test_each_workspace_has_its_own_keys_and_is_reopened(launch, tmp_path):
    Project.create(path := tmp_path / "set.beamproject", Corpus(SOURCES), "en", "de").close()
    first = launch(path)
    assert not first.explore.translate.isEnabled()
    first.window.close()
    second = launch().window
    assert (second.workspaces.name, second.projects.evaluate.sheet.sources) == ("Evaluate", SOURCES)
    second.workspaces.switches["Explore"].trigger()
    assert second.explore.translate.isEnabled()


def test_a_labelled_error_leads_to_its_evidence_which_is_kept_with_it(app, evaluate):
    sheet, detail = evaluate.sheet, evaluate.segments.detail
    error = Error("Fluency/Grammar", "Minor", (15, 21))
    sheet.save_labels([Label(1, 0, "me", (error,))])
    evaluate.segments.table.selectRow(0)
    app.wait(lambda: detail.editor.errors)
    app.qtbot.keyClick(detail.texts.output, Qt.Key.Key_W)

    def kept():
        return sheet.project.labels()[0].errors[0]

    app.wait(lambda: kept().evidence)
    assert (app.window.workspaces.name, app.inspection.branch.text) == ("Explore", THEIRS[0])
    assert kept().evidence.startswith("Why “\u2068Kinder\u2069”")
    assert "children" in kept().evidence
    app.inspection.set_rival("die")
    app.wait(lambda: "and not" in kept().evidence)
    found = kept().evidence
    app.inspection.move_focus(1)
    app.wait(lambda: len(app.session.trace.findings) >= 3)
    assert kept() == replace(error, evidence=found)
