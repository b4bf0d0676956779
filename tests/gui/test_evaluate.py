"""The Evaluate workspace, from a project to a diagnosis."""

import psutil
import pytest
from PySide6.QtCore import Qt

from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import Corpus
from beamscope.gui.evaluate import runner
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


def test_a_run_survives_a_kill_and_its_rows_open_in_explore(app, evaluate, monkeypatch):
    monkeypatch.setattr(runner, "_CHUNK", 1)
    evaluate.run.trigger()
    evaluate.dialog.form.set_option("beams", 1)
    assert evaluate.dialog.name.text() == "t5-small beam 1"
    app.click(evaluate.dialog.run)
    app.wait(lambda: evaluate.runner.progress[0])
    psutil.Process(evaluate.runner.batch.link.pid).kill()
    app.wait(evaluate.alert.isVisible)
    done = evaluate.runner.progress[0]
    app.window.open_file(evaluate.sheet.project.path)
    assert evaluate.status.text() == f"Stopped: {done} of 4 outputs saved"
    app.click(evaluate.resume_button)
    app.wait(lambda: len(column(evaluate, "output")) == 8)
    ours = evaluate.sheet.systems[2]
    assert list(ours.verdicts[[0, 3]]) == ["search-error", "found"]

    evaluate.segments.table.selectRow(3)
    evaluate.explore.trigger()
    app.settle()
    assert app.window.workspaces.name == "Explore"
    assert (app.session.trace.source, app.session.trace.best.text) == (SOURCES[1], ours.texts[1])
    assert app.explore.steering.given.text() == REFERENCES[1]
    assert app.explore.steering.why_not.explanation.verdict == ours.verdicts[1]


def test_rows_are_sorted_filtered_and_searched(app, evaluate):
    filters, header = evaluate.segments.filters, evaluate.segments.table.horizontalHeader()
    app.wait(lambda: all(column(evaluate, "score")))
    header.setSortIndicator(NAMES.index("score"), Qt.SortOrder.DescendingOrder)
    scores = list(map(float, column(evaluate, "score")))
    assert (scores, column(evaluate, "source")[0]) == (sorted(scores, reverse=True), "Yes.")
    filters.search.setText("FÄHRE")
    app.wait(lambda: column(evaluate, "segment") == ["2"])
    filters.search.clear()
    evaluate.segments.select("Two of them", {1: [0, 3]})
    assert column(evaluate, "segment") == ["4", "1"]
    app.click(filters.selection)
    assert evaluate.segments.count.text() == "4 of 4 outputs"
    header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)


def test_a_model_checks_outputs_from_a_file(app, evaluate):
    evaluate.judge.trigger()
    app.click(evaluate.dialog.run)
    app.wait(lambda: all(column(evaluate, "risk")))
    assert column(evaluate, "output") == THEIRS
    assert ("omission" in column(evaluate, "flags")[1], column(evaluate, "flags")[2]) == (True, "number")


def test_each_workspace_has_its_own_keys_and_is_reopened(launch, tmp_path):
    Project.create(path := tmp_path / "set.beamproject", Corpus(SOURCES), "en", "de").close()
    first = launch(path)
    assert not first.explore.translate.isEnabled()
    first.window.close()
    second = launch().window
    assert (second.workspaces.name, second.projects.evaluate.sheet.sources) == ("Evaluate", SOURCES)
    second.workspaces.switches["Explore"].trigger()
    assert second.explore.translate.isEnabled()
