"""Choosing and managing models, pivots and back-translation."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextLayout
from PySide6.QtWidgets import QMessageBox

from beamscope.engine import Decoding
from beamscope.engine.models.adding import add_model
from beamscope.engine.registry import manage
from beamscope.engine.tracefile import Role
from beamscope.gui.explore.template_dialog import TemplateDialog
from tests.checkpoints import LINES
from tests.hub_server import Hub, files_of

OPUS = "Helsinki-NLP/opus-mt-de-en"


@pytest.fixture
def install(app, checkpoints):
    added = []

    def add(name):
        added.append(add_model(str(checkpoints[name])))
        app.window.library.survey()
        app.settle()
        return added[-1]

    app.window.library.survey()
    app.settle()
    yield add
    for name in added:
        manage.remove(name)
    app.window.library.survey()
    app.settle()


def labels(banner):
    return [button.text() for button in banner.buttons]


def test_picking_languages_finds_the_installed_model(app, install):
    folder = install("de-en")
    app.translate("Good morning.")
    app.explore.swap.trigger()
    app.settle()
    assert (app.session.setup.model, app.source.text, app.target.text) == (
        folder,
        "Guten Morgen.",
        "Good morning.",
    )


def test_a_pair_without_a_model_offers_the_recommended_one(app, install):
    app.pick(app.toolbar.target, "Dutch")
    assert labels(app.explore.problem) == ["Get opus-mt-en-nl (300 MB)", "Models…"]
    app.pick(app.toolbar.target, "Wolof")
    assert "non-commercial" in labels(app.explore.problem)[0]


def test_a_pivot_is_offered_and_both_legs_can_be_inspected_and_edited(app, install, t5, tmp_path):
    install("de-en")
    app.explore.change_languages(source="de", target="fr")
    app.translate("Guten Morgen.")
    app.press(app.explore.problem, "Go through English")
    app.settle()
    pivot = app.explore.pivot
    assert pivot.editor.text == "Good morning."
    assert app.target.text == t5.translate("Good morning.", target="fr").best.text
    assert not app.explore.direct.isVisible()
    pivot.inspect.trigger()
    app.settle()
    assert app.column(1)[0] == "Good morning."

    pivot.editor.replace_text("The house is old.")
    expected = t5.translate("The house is old.", target="fr").best.text
    app.wait(lambda: app.target.text == expected)
    app.window.save_file(tmp_path / "a.beamtrace")
    pivot.revert.trigger()
    app.settle()
    assert pivot.editor.text == "Good morning."
    app.window.open_file(tmp_path / "a.beamtrace")
    app.settle()
    assert (app.source.text, pivot.editor.text, app.target.text) == (
        "Guten Morgen.",
        "The house is old.",
        expected,
    )
    pivot.revert.trigger()


def test_the_direct_translation_stands_beside_a_pivot(app, install):
    other = install("m2m")
    app.explore.change(via="de", via_model=other, target="fr")
    app.translate("Thank you.")
    assert app.explore.pivot.editor.text == app.session.sentences[0].traces[Role.TRANSLATION].source
    assert app.explore.direct.isVisible()
    assert app.session.sentences[0].traces[Role.DIRECT].source == "Thank you."
    assert app.explore.direct.editor.text == app.session.sentences[0].traces[Role.DIRECT].best.text


def test_back_translation_is_one_click_and_follows_the_chosen_alternative(app, install):
    trace = app.translate("Good morning.")
    app.explore.back_translate.trigger()
    assert labels(app.explore.notice) == ["Get opus-mt-de-en (300 MB)"]
    install("de-en")
    assert app.explore.back.editor.text == "Good morning."
    app.hypotheses.selectRow(1)
    app.settle()
    assert app.session.sentences[0].traces[Role.BACK].source == trace.hypotheses[1].text


def test_switching_model_frees_the_old_one(app, install):
    folder = install("de-en")
    app.translate("Good morning.")
    engine = app.process(app.session.link)
    before = engine.memory_info().rss
    app.choose(app.toolbar.model, "de-en")
    assert (app.session.setup.model, app.session.setup.source) == (folder, "de")
    assert engine.memory_info().rss < before - 80e6


def test_a_summariser_gets_the_text_as_one_prompt(app, install):
    install("bart")
    app.choose(app.toolbar.model, "bart")
    assert app.translate("One. Two.\nThree.").source == "One. Two.\nThree."
    assert (app.toolbar.mode.currentText(), app.toolbar.source.isVisible()) == ("As typed", False)


def test_a_chat_model_says_what_its_attention_is_and_takes_a_template(app, install):
    install("chat")
    app.choose(app.toolbar.model, "chat")
    app.translate("Good morning.")
    assert "accepts any pair" in app.explore.notice.label.text()
    assert app.panels.attention.links.caption.startswith("Raw self-attention onto the source span")
    app.explore.template.trigger()
    dialog = app.explore.findChild(TemplateDialog)
    dialog.editor.setPlainText("In {target}")
    dialog.accept()
    assert "exactly once" in dialog.advice.text()
    dialog.editor.setPlainText("In {target}: {text}")
    dialog.accept()
    app.settle()
    assert "In German: Good morning." in app.session.trace.started.model_input


def test_a_text_in_another_language_is_hinted_at(app, install):
    install("de-en")
    app.translate(LINES["de"][0])
    app.press(app.explore.notice, "Translate from German")
    app.settle()
    assert app.target.text == LINES["en"][0]


def test_arabic_runs_right_to_left_and_chinese_has_its_own_face(app, install):
    install("zh-ar")
    app.explore.change_languages(source="zh", target="ar")
    app.translate(LINES["zh"][2])
    assert app.target.text == LINES["ar"][2]
    line = app.target.document().firstBlock().layout().lineAt(0)
    assert line.cursorToX(len(app.target.text))[0] < line.cursorToX(0)[0] > app.target.width() / 2
    app.bring_forward(app.panels.attention)
    links = app.panels.attention.links
    assert links.placed.bottom[0].x() > links.placed.bottom[-1].x()
    assert links.placed.top[0].x() < links.placed.top[-1].x()
    for font in (app.source.font(), links.font()):
        layout = QTextLayout("门", font)
        layout.beginLayout()
        layout.createLine()
        layout.endLayout()
        assert not layout.glyphRuns()[0].rawFont().familyName().endswith((" JP", " KR"))


def test_the_manager_downloads_cancels_retries_and_removes(
    launch, checkpoints, monkeypatch, tmp_path, config
):
    hub = Hub({OPUS: files_of(checkpoints["de-en"])})
    for name, value in hub.environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    app = launch()
    app.explore.change(model="google-t5/t5-small", source="de", target="en", decoding=Decoding())
    app.translate("Guten Morgen.")
    app.press(app.explore.problem, "Models…")
    manager = app.explore.manager
    assert manager.current.name == OPUS

    hub.stalling = True
    app.click(manager.fetch)
    app.wait(lambda: "model.safetensors" in hub.fetched and manager.progress.value() > 0)
    app.click(manager.fetch)
    hub.stalling = False
    app.wait(lambda: manager.current.state == "incomplete")
    assert manager.fetch.text() == "Retry &download"
    app.click(manager.fetch)
    app.wait(manager.use.isEnabled)
    hub.close()
    app.click(manager.use)
    app.settle()
    assert app.target.text == "Good morning."

    app.explore.models.trigger()

    def agree(question):
        assert question.textFormat() == Qt.TextFormat.PlainText
        next(button for button in question.buttons() if button.text() == "Remove").click()

    monkeypatch.setattr(QMessageBox, "exec", agree)
    app.click(manager.remove)
    app.wait(lambda: manager.current.state == "available")
    assert not list((tmp_path / "hub").glob("models--Helsinki*"))
    manager.close()


def test_a_new_model_calibrates_in_the_background_and_its_translation_gains_the_result(app, install):
    install("de-en")
    app.choose(app.toolbar.model, "de-en")
    app.translate("Good morning.")
    app.wait(lambda: app.session.trace.started.calibration is not None)
    app.settle()
    assert app.session.calibrating is None
    usable = app.session.trace.started.calibration.is_usable
    assert app.panels.attention.links.caption.startswith("Word links" if usable else "Raw")
