"""An architecture with a loader of its own, from a search through a saved trace to the Alignment panel."""

import numpy as np
import pytest
import torch
from PySide6.QtWidgets import QWidget

from beamscope.engine import BeamscopeError, Decoding, Trace, Translator
from beamscope.engine.alignment.attention import Kind
from beamscope.engine.alignment.store import CalibrationStore
from beamscope.engine.events import Calibration
from beamscope.engine.inference.check import check
from beamscope.engine.models.loaders import LOADERS
from beamscope.gui.inspection.attention_panel import AttentionPanel
from beamscope.gui.inspection.inspection import Inspection
from tests import recurrent
from tests.oracle import input_ids, output_ids
from tests.shortcuts import brief_calibration  # noqa: F401

TEXT = "The ferry is late."


@pytest.fixture
def load(checkpoints, monkeypatch, config):
    monkeypatch.setitem(LOADERS, recurrent.MODEL_TYPE, recurrent.Loader())
    return lambda name: Translator.load(checkpoints[name], device="cpu")


@pytest.fixture
def search(tmp_path):
    def saved_and_reopened(translator):
        trace = translator.translate(TEXT, target="de", decoding=Decoding(beams=3, min_length=6))
        trace.save(tmp_path / "search.beamtrace")
        reopened = Trace.load(tmp_path / "search.beamtrace")
        assert reopened == trace
        return reopened

    return saved_and_reopened


@pytest.fixture
def draw(qtbot):
    owner = QWidget()
    qtbot.addWidget(owner)
    inspection = Inspection(owner)
    inspection.set_subwords(True)
    panel = AttentionPanel(inspection)
    for widget in (panel, *panel.controls):
        widget.setParent(owner)
    panel.resize(700, 400)

    def canvas_of(trace, kind, drawing):
        inspection.show(trace)
        panel.show_as(kind, drawing)
        panel.refresh()
        panel.grab()  # An error in painting fails the test.
        return panel.currentWidget()

    yield canvas_of
    owner.close()


def test_without_its_loader_the_architecture_is_refused(checkpoints):
    with pytest.raises(BeamscopeError, match=recurrent.MODEL_TYPE):
        Translator.load(checkpoints["recurrent"])


def test_a_single_head_reaches_the_panel(load, search, draw):
    translator = load("recurrent-attention")
    trace = search(translator)
    source, inputs = torch.tensor([input_ids(trace)]), torch.tensor([[0, *output_ids(trace.best)[:-1]]])
    with translator._model.open() as plain, torch.no_grad():
        module = plain.module
        _, _, (expected,) = module(module.embedding(source), source >= 0, module.embedding(inputs))
    for drawing in ("lines", "heatmap"):
        np.testing.assert_allclose(draw(trace, Kind.SOURCE, drawing).map.weights, expected, atol=1e-5)
    np.testing.assert_allclose(draw(trace, Kind.SOURCE, "heads").map.weights, expected[None, None], atol=1e-5)
    for kind in (Kind.ENCODER, Kind.DECODER):
        assert draw(trace, kind, "lines").message == f"This model's {kind} has no self-attention."


def test_a_single_head_gives_word_links(load, search, draw):
    translator = load("recurrent-attention")
    CalibrationStore(translator.info.identity).write(Calibration(((0, 0),), ((0, 0),), agreement=1.0))
    links = draw(search(translator), Kind.LINKS, "lines").map
    assert (links.kind, links.columns[1].label) == (Kind.LINKS, "ferry")


def test_a_model_without_attention_says_so(load, search, draw):
    translator = load("recurrent")
    trace = search(translator)
    assert not translator.calibrate()
    for kind in (Kind.LINKS, Kind.SOURCE):
        for drawing in ("lines", "heatmap", "heads"):
            assert draw(trace, kind, drawing).message == "This model has no attention to the source."


def test_the_check_judges_its_weights_alone(load):
    results = check(load("recurrent")._model, TEXT, "en", "de", "translate")
    assert [(each.subject, each.verdict) for each in results] == [("weights", "BROKEN")]
