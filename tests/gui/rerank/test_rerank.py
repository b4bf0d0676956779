import math
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from beamscope.engine import Decoding, Trace
from beamscope.engine.analysis.reranking import Weights
from beamscope.engine.models.adding import add_model
from beamscope.engine.models.language_model import LanguageModel
from beamscope.engine.trace import TraceEntry
from beamscope.engine.tracefile import Role
from beamscope.gui.rerank.feature import Reranking
from beamscope.gui.rerank.table import MOVE, TEXT
from tests.gui.ibm1.test_ibm1 import is_gone
from tests.hub_server import Hub

XLMR = "FacebookAI/xlm-roberta-base"
SOURCE = "The house is old."
DIRECT, CHANNEL, FLUENCY, SCORE = 3, 4, 5, 7


@pytest.fixture
def window(app, monkeypatch):
    monkeypatch.setattr(app.window.ibm1, "window", None)
    feature = Reranking(app.window.context, app.window.ibm1)
    feature.action.trigger()
    app.settle()
    yield feature.window
    feature.shut_down()
    feature.window.deleteLater()
    feature.action.deleteLater()


@pytest.fixture
def hub(app, checkpoints, tmp_path, monkeypatch):
    """Offers a tiny model under XLM-R's name, to a cache that the main window's engine does not see."""
    app.translate(SOURCE)
    server = Hub({XLMR: {path.name: path.read_bytes() for path in checkpoints["xlm-r"].iterdir()}})
    with monkeypatch.context() as patch:
        patch.setenv("BEAMSCOPE_CONFIG", str(tmp_path / "config"))
        for name, value in server.environment(tmp_path).items():
            patch.setenv(name, value)
        yield server
    server.close()
    app.window.library.survey()
    app.settle()


def cells(window, number):
    window.refresher.flush()
    return [window.table.topLevelItem(row).text(number) for row in range(window.table.topLevelItemCount())]


def numbers(window, number):
    return [float(cell.replace("−", "-")) for cell in cells(window, number)]


def is_scored(window, number):
    return set(cells(window, number)) - {"–"}


def show(app, trace, *texts):
    """As a recording, with other texts for its hypotheses."""
    hypotheses = tuple(replace(each, text=text) for each, text in zip(trace.hypotheses, texts, strict=False))
    edited = Trace.from_events([trace.started, *trace.steps, replace(trace.finished, hypotheses=hypotheses)])
    app.explore.show_recording("test", [TraceEntry(edited)])


def test_weights_rerank_at_once_and_a_row_becomes_the_translation(app, window):
    assert cells(window, TEXT) == []
    assert "Translate a sentence" in window.table.message
    app.choose(window.channel.picker, "None")
    app.explore.change(decoding=Decoding(beams=4))
    hypotheses = app.translate(SOURCE).hypotheses
    assert sorted(cells(window, TEXT)) == sorted(each.text for each in hypotheses)
    assert "without log p(x|y) and log p(y)" in window.formula.text()
    window.set_weights(Weights(0, 0, 0, 0))
    assert cells(window, MOVE) == ["="] * 4

    app.qtbot.keyClick(window.cards[3].slider, Qt.Key.Key_End)
    longest = sorted(hypotheses, key=lambda each: -len(each.tokens))
    assert [each.hypothesis for each in window.table.ranked] == longest != list(hypotheses)
    assert numbers(window, SCORE) == [3 * len(each.tokens) for each in longest]
    assert numbers(window, DIRECT) == [round(each.log_prob, 2) for each in longest]
    assert cells(window, MOVE)[0] == f"▲ {hypotheses.index(longest[0])}"
    assert window.scoring.link.pid is None

    app.click(window.table.viewport(), window.table.visualItemRect(window.table.topLevelItem(0)).center())
    app.wait(lambda: app.target.text == longest[0].text and window.table.in_use == longest[0].node)
    app.qtbot.keyClick(window.table, Qt.Key.Key_Down)
    app.qtbot.keyClick(window.table, Qt.Key.Key_Return)
    app.wait(lambda: app.target.text == longest[1].text)


def test_unfinished_single_and_copied_searches_say_so(app, window, t5):
    trace = t5.translate(SOURCE, target="de")
    app.inspection.show(Trace.from_events([trace.started, *trace.steps[:2]]))
    assert cells(window, TEXT) == []
    assert "has not finished" in window.table.message
    app.inspection.show(t5.translate("https://example.org", target="de"))
    assert cells(window, TEXT) == []
    assert "copied" in window.table.message
    show(app, trace, "<b>Haus</b>")
    assert cells(window, TEXT) == ["<b>Haus</b>"]
    assert window.table.text_layout(0).text() == "<b>Haus</b>"
    assert "One hypothesis cannot be reranked" in window.notes.text()


def test_a_pivots_leg_brings_its_own_languages(app, window, t5):
    first, second = t5.translate(SOURCE, target="fr"), t5.translate("Good morning.", target="ro")
    second.started = replace(second.started, source_language="fr")
    app.explore.show_recording("test", [TraceEntry(first, role=Role.FIRST_LEG), TraceEntry(second)])
    for role, trace, pair, way_back in (
        (Role.FIRST_LEG, first, "English to French", "fr-en"),
        (Role.TRANSLATION, second, "French to Romanian", "ro-fr"),
    ):
        app.session.inspect(0, role)
        assert sorted(cells(window, TEXT)) == sorted(each.text for each in trace.hypotheses)
        assert (window.pair.text(), window.source.text()) == (pair, f"x = {trace.source}")
        assert window.channel.picker.findText(way_back, Qt.MatchFlag.MatchContains) >= 0


def test_ibm_model_1_serves_both_windows(app, window, t5, tmp_path):
    show(app, t5.translate("the old house", target="de"), "das Buch", "das Haus", "")
    app.choose(window.channel.picker, "IBM Model 1")
    ibm1 = app.window.ibm1.window
    try:
        app.wait(lambda: window.channel.button.text() == "Train…")
        for field, text in (
            (ibm1.bar.source, "the house\nthe book"),
            (ibm1.bar.target, "das Haus\ndas Buch"),
        ):
            (path := tmp_path / text[:3]).write_text(text, "utf-8")
            field.setText(str(path))
        ibm1.bar.iterations.setValue(1)
        app.click(ibm1.bar.train)
        app.wait(lambda: is_scored(window, CHANNEL) and ibm1.trainer.answer)
        by_hand = {"das Haus": 1 / 2 * 1 / 3, "das Buch": 1 / 2 * 1 / 6, "(empty)": 1 / 2 * 1 / 4}
        assert numbers(window, CHANNEL) == [round(math.log(by_hand[text]), 2) for text in cells(window, TEXT)]
        assert "lacks 1 of the source's 3 words" in window.notes.text()
        ibm1.trainer.stop()
        assert not is_scored(window, CHANNEL)
    finally:
        ibm1.shut_down()


def test_a_language_model_is_downloaded_used_and_removed(app, hub, window, checkpoints, t5):
    card, trace = window.fluency, t5.translate(SOURCE, target="de")
    app.wait(lambda: card.button.text() == "Download (1.1 GB)")
    assert hub.fetched == []
    hub.stalling = True
    app.click(card.button)
    app.wait(lambda: "model.safetensors" in hub.fetched and card.button.text() == "Cancel")
    app.click(card.button)
    hub.stalling = False
    app.wait(lambda: card.button.text().startswith("Download"))
    app.click(card.button)
    app.wait(lambda: window.scoring.running)
    app.process(window.scoring.link).kill()
    app.wait(lambda: "stopped unexpectedly" in window.problem.label.text())
    assert cells(window, TEXT)

    reverse = add_model(str(checkpoints["marian"]))
    app.window.library.survey()
    app.click(card.button)
    app.wait(lambda: is_scored(window, FLUENCY) and is_scored(window, CHANNEL))
    assert (window.channel.model, window.problem.isVisible()) == (reverse, False)
    model = LanguageModel(str(checkpoints["xlm-r"]), "cpu")
    expected = [model.score(text).log_prob for text in cells(window, TEXT)]
    assert numbers(window, FLUENCY) == pytest.approx(expected, abs=0.01)
    app.click(window.presets[1])
    sums = map(sum, zip(numbers(window, CHANNEL), numbers(window, FLUENCY), strict=True))
    assert numbers(window, SCORE) == pytest.approx(sorted(sums, reverse=True), abs=0.02)

    show(app, trace, "Guten Morgen.", "")
    app.wait(lambda: "An empty text has no token" in window.notes.text())
    show(app, trace, "Guten Morgen.", "7" * 70)
    app.wait(lambda: "takes 64" in window.problem.label.text())
    assert is_scored(window, CHANNEL)
    assert not is_scored(window, FLUENCY)
    pid = window.scoring.link.pid
    window.close()
    app.wait(lambda: is_gone(pid))

    assert app.window.library.inventory.has(XLMR)
    assert app.toolbar.model.findData(reverse) >= 0 > app.toolbar.model.findData(XLMR)
    manager = app.explore.manager
    app.explore.models.trigger()
    manager.for_pair.setChecked(False)
    manager.search.setText("xlm-r")
    assert (manager.current.name, manager.use.isEnabled(), manager.remove.isEnabled()) == (XLMR, False, True)
    manager.search.clear()
    manager.close()
    app.window.library.survey(XLMR)
    app.wait(lambda: not app.window.library.inventory.has(XLMR))
