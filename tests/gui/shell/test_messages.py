"""A message goes when its cause has gone."""

from beamscope.engine.errors import BeamscopeError
from beamscope.gui.shell import window as window_module


def test_a_complaint_about_the_settings_goes_once_they_are_saved(app, monkeypatch):
    def refuse(*_, **__):
        raise BeamscopeError("The disk is full.")

    window = app.window
    with monkeypatch.context() as patch:
        patch.setattr(window_module, "save_preferences", refuse)
        window.remember()
    assert "The disk is full." in window.alert.label.text()
    window.remember()
    assert not window.alert.isVisible()
    window.alert.say("Something else went wrong.")
    window.remember()
    assert window.alert.isVisible()


def test_a_failed_download_is_forgotten_when_it_is_tried_again(app, tmp_path):
    downloads, model = app.window.library.downloads, str(tmp_path / "absent")
    downloads.failed.emit(model, "It failed.")
    assert app.window.alert.isVisible()
    downloads.start(model)
    downloads.cancel(model)
    assert not app.window.alert.isVisible()


def test_a_passing_message_is_seen_outside_explore_and_stays_there(app):
    window = app.window
    window.workspaces.go_to("Lab")
    assert not window.status.isVisible()
    window.context.notify("Exported a figure")
    assert window.status.isVisible()
    window.workspaces.go_to("Explore")
    assert window.status.currentMessage() == ""


def test_a_complaint_about_the_labs_form_goes_with_an_edit_or_the_form(app):
    app.window.workspaces.go_to("Lab")
    lab = app.window.lab.workspace
    for move_on in (lambda: lab.form.pairs.setText("en-de"), lambda: lab.show_experiment("reversal")):
        lab.show_run(None)
        lab.form.pairs.setText("en")
        lab.form.submitted.emit()
        assert lab.problem.isVisible()
        move_on()
        assert not lab.problem.isVisible()
    lab.form.pairs.setText("en-de")
    app.window.workspaces.go_to("Explore")
