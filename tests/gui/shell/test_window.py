from PySide6.QtGui import QFont, QFontInfo

from beamscope.engine import Decoding, Trace
from beamscope.engine.errors import BeamscopeError
from beamscope.gui.session.preferences import Preferences, save_preferences
from beamscope.gui.widgets.fonts import fallback_faces, with_faces
from beamscope.gui.widgets.theme import appearance


def test_the_first_launch_shows_a_recording_before_any_model(launch):
    app = launch()
    assert app.session.info is None
    assert "is a recording" in app.explore.notice.label.text()
    assert app.target.text == app.session.trace.best.text
    assert app.window.status.model.text().startswith("Recorded with")


def test_the_example_leaves_every_option_to_the_model(launch):
    app = launch()
    app.choose(app.toolbar.strategy, "Greedy")
    assert app.session.setup.decoding == Decoding(strategy="greedy", seed=1)


def test_text_settings_and_layout_are_remembered(launch):
    app = launch()
    app.source.replace_text("Mine.")
    app.explore.change(target="ro", decoding=Decoding(strategy="nucleus", top_p=0.5, seed=3))
    app.panels.docks[1].hide()
    appearance().apply("dark", 1.2)
    app.window.close()
    appearance().apply("light", 1.0)
    again = launch()
    assert (again.source.text, again.session.setup) == ("Mine.", app.session.setup)
    again.source.replace_text("Newer.")
    again.window.show()
    assert again.source.text == "Newer."
    assert [dock.objectName() for dock in again.panels.docks if not dock.isVisible()] == ["hypotheses"]
    assert (appearance().scheme, appearance().zoom) == ("dark", 1.2)


def test_two_windows_keep_each_others_changes(launch, tmp_path):
    save_preferences(tmp_path / "settings.json", Preferences(text="Mine."))
    first, second = launch(), launch()
    first.source.replace_text("Changed.")
    first.explore.change(target="ro")
    first.panels.docks[1].hide()
    first.window.close()
    second.explore.change(decoding=Decoding(strategy="greedy", seed=1))
    second.explore.subwords.trigger()
    second.window.close()
    again = launch()
    assert (again.source.text, again.session.setup.target) == ("Changed.", "ro")
    assert (again.session.setup.decoding.strategy, again.inspection.subwords) == ("greedy", True)
    assert not again.panels.docks[1].isVisible()


def test_a_saved_trace_opens_as_it_was(app, tmp_path):
    app.translate("Good morning.\nThank you.")
    shown = app.target.text
    app.window.save_file(tmp_path / "a.beamtrace")
    assert Trace.load_all(tmp_path / "a.beamtrace") == [each.reader for each in app.session.sentences]
    app.translate("Country")
    app.window.open_file(tmp_path / "a.beamtrace")
    app.settle()
    assert (app.source.text, app.target.text) == ("Good morning.\nThank you.", shown)
    app.source.undo()
    assert app.source.text == "Country"


def test_a_damaged_trace_is_explained_and_the_text_kept(app, fixtures, tmp_path):
    app.translate("Country")
    (tmp_path / "a.beamtrace").write_bytes((fixtures / "v1.beamtrace").read_bytes()[:5000])
    app.window.open_file(tmp_path / "a.beamtrace")
    assert "a.beamtrace is damaged" in app.window.alert.label.text()
    assert (app.source.text, app.target.text) == ("Country", "Land")


def test_a_failed_download_is_explained_and_the_text_kept(launch, new_hub):
    new_hub.repositories.clear()
    app = launch()
    app.translate("Mine.")
    assert "Could not download Helsinki-NLP/opus-mt-en-de: the server refused it" in app.problem
    assert "Could not download google-t5/t5-small: the server refused it" in app.problem
    assert "Retry" in [button.text() for button in app.explore.problem.buttons]
    assert app.source.text == "Mine."


def test_a_chinese_face_does_not_take_over_latin_text(qapp):
    font = QFont("Sans Serif")
    faced = with_faces(font, fallback_faces("zh"))
    assert QFontInfo(faced).family() == QFontInfo(font).family()
    assert "Noto Sans CJK SC" in faced.families()


def test_the_complaint_about_unsaved_settings_goes_once_they_are_saved(app, monkeypatch):
    def refuse(*_, **__):
        raise BeamscopeError("No space left on device.")

    with monkeypatch.context() as patch:
        patch.setattr("beamscope.gui.shell.window.save_preferences", refuse)
        app.window.remember()
    assert "No space left" in app.window.alert.label.text()
    app.window.remember()
    assert not app.window.alert.isVisible()
