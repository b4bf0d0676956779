import json
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication
from sacrebleu import BLEU, CHRF, TER

from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import Corpus, Output
from beamscope.engine.evaluation.results import MetricChoices, load, stored_table
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.gui.evaluate.scores.page import MetricsPage
from beamscope.gui.export.figure import export
from beamscope.gui.metrics.feature import SentenceMetrics
from beamscope.gui.models.library import Library
from tests.corpora import noisy_corpus

SOURCES, REFERENCE, SECOND, FIRST_OUTPUT, SECOND_OUTPUT = noisy_corpus(5)


def make_sheet(folder, second=SECOND_OUTPUT):
    corpus = Corpus(SOURCES, [REFERENCE], {"one": FIRST_OUTPUT, "two": second})
    return Sheet(Project.create(folder / "set.beamproject", corpus, "en", "de"))


@pytest.fixture
def page(qtbot):
    page = MetricsPage(Library(QApplication.instance()))
    qtbot.addWidget(page)
    yield page
    page.shut_down()


def settle(qtbot, page):
    qtbot.waitUntil(lambda: not page.scoring.busy, timeout=60_000)
    assert not page.scoring.problems


def pick(picker, value):
    picker.setCurrentIndex(picker.findData(value))
    picker.activated.emit(picker.currentIndex())


def test_the_hidden_page_follows_outputs_references_and_choices(qtbot, page, tmp_path):
    sheet = make_sheet(tmp_path, [*SECOND_OUTPUT[:35], *[None] * 5])
    with qtbot.waitSignal(page.scored, timeout=60_000):
        page.set_sheet(sheet)
    settle(qtbot, page)
    assert "different segments" in page.caveat.label.text()
    assert np.isnan(sheet.systems[2].numbers["chrf"]).sum() == 5

    sheet.save_outputs(2, [Output(n, SECOND_OUTPUT[n]) for n in range(35, 40)])
    assert stored_table(sheet) is None
    page.ticks["ter"].click()  # Its request is under way when the references change.
    sheet.project.add([["", *SECOND[1:]]], {})
    sheet.reload()
    page.refresh()
    pick(page.tokeniser, "char")
    pick(page.baseline, 2)
    page.ticks["wmd"].click()
    settle(qtbot, page)
    assert "needs the model" in page.supplies.label.text()
    assert not page.caveat.label.text()

    again = Sheet(Project(sheet.project.path, snapshot=True))
    rows, signatures = (table := stored_table(again)).rows, table.signatures
    assert rows[2][0] == "two (baseline)"
    metrics = {"bleu": BLEU(tokenize="char", effective_order=True), "chrf": CHRF(), "ter": TER()}
    for cell, (name, metric) in zip(rows[2][2:], metrics.items(), strict=True):
        whole = metric.corpus_score(SECOND_OUTPUT, [REFERENCE, [None, *SECOND[1:]]])
        assert cell.startswith(f"{whole.score:.1f} ±")
        each = [metric.sentence_score(SECOND_OUTPUT[n], again.references_of(n)).score for n in range(40)]
        assert again.systems[2].numbers[name] == pytest.approx(each)
    assert "nrefs:var" in signatures[0]

    page.set_sheet(again)
    assert not page.scoring.busy
    assert page.table.rows == rows
    page.copy("latex")
    assert r"\toprule" in QApplication.clipboard().text()


def test_stored_results_of_version_1_are_read(tmp_path, fixtures):
    sheet = make_sheet(tmp_path)
    for name, value in json.loads((fixtures / "metrics-v1.json").read_bytes()).items():
        sheet.project.set_fact(name, json.dumps(value))
    table = stored_table(sheet)
    assert (table.rows[1], table.signatures) == (["one", "40", "30.0 ± 2.0 (p = 0.020)*"], ["TER: nrefs:1"])
    sheet.project.set_fact("metric-choices", '{"metrics": ["ter", "wmd-source"], "fluency": "gpt2"}')
    assert load(sheet, MetricChoices).columns(sheet) == ["bleu", "chrf", "ter"]
    sheet.project.set_fact("metric-results", "{")
    assert stored_table(sheet) is None


def test_the_window_follows_explore_and_explains_bleu(app, tmp_path):
    feature = SentenceMetrics(app.window.context)
    try:
        feature.open_with("x", "the big black big dog is black", ["the big dog is black"], "de", "en")
        window = feature.window
        app.wait(lambda: not window.busy)
        export(tmp_path / "bleu.svg", window.caption(), window.bleu)
        assert "5/7 = 71.4%" in (tmp_path / "bleu.svg").read_text("utf-8")
        assert (window.values["ter"].text(), window.values["wmd"].text()) == ("40.0", "–")
        trace = app.translate("Good morning.")
        assert (window.output.text(), window.references.toPlainText()) == (trace.best.text, "")
        window.references.setPlainText(f"Hallo\n{trace.hypotheses[1].text}")
        app.inspection.choose(trace.hypotheses[1].node)
        app.wait(lambda: not window.busy)
        assert window.values["chrf"].text() == "100.0"
    finally:
        feature.shut_down()


def test_the_lesson_scores_what_is_typed(app):
    lessons = app.window.lessons
    app.window.open_file(Path(__file__).parents[3] / "resources" / "lessons" / "bleu.beamlesson")
    try:
        lessons.player.turn_to(3)
        exhibit = lessons.player.exhibit
        assert f"{exhibit.view.explained.score:.1f}" in lessons.bar.caption.text()
        exhibit.output.clear()
        app.qtbot.keyClicks(exhibit.output, lessons.player.page.references[0])
        assert exhibit.view.explained.score == pytest.approx(100)
    finally:
        lessons.player.leave()
