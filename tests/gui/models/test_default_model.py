"""The model that the window gets for someone who has not chosen one."""

import shutil

from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import Corpus
from beamscope.engine.models.adding import add_model
from beamscope.engine.registry import manage
from beamscope.gui.session.preferences import load_preferences

OPUS, BACK, T5 = "Helsinki-NLP/opus-mt-en-de", "Helsinki-NLP/opus-mt-de-en", "google-t5/t5-small"


def notice(app):
    banner = app.window.model_notice
    return banner.label.text() if banner.isVisible() else ""


def installed():
    return [each.name for each in manage.survey().models if each.complete]


def test_the_first_launch_gets_opus_mt_even_if_it_is_interrupted(launch, new_hub):
    new_hub.stalling = True
    app = launch()
    app.wait(lambda: "model.safetensors" in new_hub.fetched)
    assert notice(app) == f"Downloading {OPUS} (300 MB; CC-BY-4.0) for English to German."
    assert app.window.status.model.text().startswith(f"Recorded with {T5}")
    app.source.replace_text("Good morning.")
    app.click(app.toolbar.translate)
    app.press(app.window.model_notice, "Cancel")
    app.settle()
    assert (app.session.stopped, app.window.library.downloads.queue, notice(app)) == (True, [], "")
    app.window.close()

    new_hub.stalling = False
    app = launch()
    app.settle()
    assert (app.session.trace.signature.model, app.session.trace.source) == (OPUS, "Good morning.")
    assert (installed(), notice(app), app.problem) == ([OPUS], "", "")


def test_a_refusal_falls_back_to_t5_and_no_offer_follows(launch, new_hub):
    new_hub.refusals[OPUS] = 403
    app = launch()
    assert app.translate("Good morning.").signature.model == T5
    assert notice(app).startswith(f"Could not download {OPUS}: the server refused it (HTTP 403). Using {T5}")
    assert (app.problem, app.window.alert.isVisible()) == ("", False)
    assert sum(OPUS in path for path in new_hub.asked) == 1


def test_someone_with_only_t5_is_offered_the_better_model_once(launch, new_hub, tmp_path):
    add_model(T5)
    new_hub.asked.clear()
    first = launch()
    first.wait(lambda: first.window.library.inventory.models)
    assert notice(first) == ""  # The example has a banner of its own.
    first.translate("Thank you.")
    assert notice(first).startswith(f"{OPUS} (300 MB; CC-BY-4.0) is a better model")
    for target, is_offered in (("fr", False), ("de", True)):
        first.explore.change(target=target)
        assert bool(notice(first)) == is_offered
    second = launch()
    second.wait(lambda: second.window.library.inventory.models)
    assert (notice(second), second.session.setup.model, new_hub.asked) == ("", T5, [])
    second.window.close()
    first.press(first.window.model_notice, "Get opus-mt-en-de")
    assert first.translate("Good morning.").signature.model == OPUS
    first.window.close()
    assert load_preferences(tmp_path / "settings.json")[0].setup.model == OPUS


def test_released_settings_keep_their_model(launch, new_hub, fixtures, tmp_path):
    setup = load_preferences(shutil.copy(fixtures / "v1-settings.json", tmp_path / "settings.json"))[0].setup
    add_model(OPUS)
    app = launch()
    app.wait(lambda: app.window.library.inventory.models)
    assert app.session.setup == setup
    assert not setup.awaits_default


def test_a_first_document_gets_the_default_for_its_own_pair(launch, new_hub, tmp_path):
    (path := tmp_path / "letter.txt").write_text("Guten Morgen.")
    app = launch(path)
    desk = app.window.projects.document
    for picker, language in zip(desk.dialog.pickers, ("German", "English"), strict=True):
        app.pick(picker, language)
    app.click(desk.dialog.start)
    new_hub.refusals[BACK] = 403
    app.click(desk.toolbar.run)
    app.wait(desk.alert.isVisible)
    assert f"Could not download {BACK}: the server refused it" in desk.alert.label.text()
    new_hub.refusals.clear()
    app.press(desk.alert, "Retry")
    app.wait(lambda: desk.bench.rows[0].target)
    assert (desk.bench.rows[0].target, installed()) == ("Good morning.", [BACK])
    assert not desk.alert.isVisible()


def test_a_first_test_set_gets_the_default_and_records_the_model_that_ran(launch, new_hub, tmp_path):
    Project.create(
        path := tmp_path / "set.beamproject", Corpus(["Good morning."], [], {}), "en", "de"
    ).close()
    new_hub.refusals[OPUS] = 403
    app = launch(path)
    evaluate = app.window.projects.evaluate
    evaluate.systems.run.trigger()
    dialog = evaluate.systems.dialog
    assert dialog.advice.text().startswith(f"{OPUS} (300 MB; CC-BY-4.0) will be downloaded first.")
    app.click(dialog.run)
    app.wait(lambda: evaluate.runner.progress == (1, 1))
    (outputs,) = evaluate.sheet.systems.values()
    assert (outputs.system.run.model, outputs.system.name) == (T5, "t5-small beam")
    assert f"Using {T5}" in notice(app)
