"""Each workspace refuses a model that needs more memory than is free, and offers to load it anyway."""

from dataclasses import replace

import numpy as np
import pytest

from beamscope.engine import Decoding
from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import Corpus, Run
from beamscope.engine.evaluation.results import MetricChoices
from beamscope.engine.registry.installed import InstalledModels
from beamscope.gui.evaluate.probe.page import ProbePage
from beamscope.gui.metrics.feature import SentenceMetrics
from beamscope.gui.session.plan import Setup
from tests.oversized import oversized


@pytest.fixture
def model(checkpoints, tmp_path):
    return oversized(checkpoints["flan"], tmp_path / "large")


@pytest.fixture
def large_embedder(checkpoints, tmp_path, monkeypatch):
    name, settings = oversized(checkpoints["xlm-r"], tmp_path / "encoder"), MetricChoices.settings
    monkeypatch.setattr(MetricChoices, "settings", lambda *given: replace(settings(*given), embedder=name))
    monkeypatch.setattr(InstalledModels, "has", lambda *_: True)


@pytest.fixture
def evaluate(app, tmp_path):
    path = tmp_path / "set.beamproject"
    Project.create(path, Corpus(["Yes."], [["Ja."]], {"theirs": ["Doch."]}), "en", "de").close()
    app.window.open_file(path)
    yield app.window.projects.evaluate
    app.window.projects.evaluate.runner.stop()
    app.window.projects.evaluate.metrics.set_sheet(None)
    app.window.workspaces.go_to("Explore")


def insist(app, banner):
    app.wait(banner.isVisible)
    assert "needs about" in banner.label.text()
    app.press(banner, "Load it anyway")
    assert not banner.isVisible()


def test_document_goes_on_pretranslating(app, model, tmp_path):
    (path := tmp_path / "letter.txt").write_text("Yes.")
    app.window.open_file(path)
    desk = app.window.projects.document
    app.click(desk.dialog.start)
    try:
        desk.pretranslation.picker.chosen.emit(model)
        app.click(desk.toolbar.run)
        insist(app, desk.alert)
        app.wait(lambda: not desk.drafter.is_running)
        assert desk.bench.rows[0].target is not None
    finally:
        desk.drafter.link.end()
        app.window.workspaces.go_to("Explore")


def test_evaluate_goes_on_with_its_run(app, evaluate, model):
    evaluate.systems.check_with(evaluate.sheet, 1, Run(model, Decoding(), "cpu", "exact"))
    insist(app, evaluate.alert)
    app.wait(lambda: not evaluate.runner.activity)
    assert evaluate.runner.progress == (1, 1)


def test_the_probe_loads_it(app, model):
    setup = Setup(model=model, device="cpu", decoding=Decoding(strategy="greedy", max_length=4))
    page = ProbePage(app.window.library, lambda: setup)
    app.qtbot.addWidget(page)
    page.show()
    loaded = []
    page.prober.link.loaded.connect(loaded.append)
    try:
        page.go.click()
        insist(app, page.problem)
        assert not loaded
        app.wait(lambda: loaded or not page.prober.running)
        assert loaded
    finally:
        page.shut_down()


def test_the_metrics_page_scores_with_it(app, evaluate, large_embedder):
    evaluate.metrics.ticks["wmd"].click()
    insist(app, evaluate.alert)
    app.wait(lambda: not evaluate.metrics.scoring.busy)
    assert not np.isnan(evaluate.sheet.systems[1].numbers["wmd"][0])


def test_one_sentence_keeps_its_other_metrics_meanwhile(app, large_embedder):
    feature = SentenceMetrics(app.window.context)
    try:
        feature.open_with("Ja.", "Yes.", ["Yes."], "de", "en")
        window = feature.window
        app.wait(window.problem.isVisible)
        assert (window.values["chrf"].text(), window.values["wmd"].text()) == ("100.0", "–")
        insist(app, window.problem)
        app.wait(lambda: not window.busy)
        assert window.found.scores["wmd"] == pytest.approx(0, abs=1e-2)
    finally:
        feature.shut_down()
