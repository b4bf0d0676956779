import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from beamscope.engine import Decoding, lessonfile
from beamscope.engine.lessonfile import Lesson, TracePage
from beamscope.gui.export.figure import export
from beamscope.gui.lessons.courses import COURSES, lessons_of, shipped_lessons
from beamscope.gui.lessons.views import current_view, enlarged_panel
from beamscope.gui.session.preferences import Preferences, load_preferences, save_preferences
from beamscope.gui.widgets.theme import appearance
from tests.hub_server import Hub


def named(part):
    return next(path for path in shipped_lessons() if part in path.name)


def press(app, key):
    app.window.activateWindow()
    app.wait(app.window.isActiveWindow)
    app.qtbot.keyClick(app.window, key)


@pytest.fixture
def lessons(app):
    """The shared window's, which other tests need back as it was."""
    lessons = app.window.lessons
    yield lessons
    app.window.presentation.leave()
    lessons.player.leave()
    lessons.editor.setWindowModified(False)
    lessons.editor.edit(Lesson())
    lessons.editor.close()
    app.panels.reset()


def test_every_page_replays_with_no_model_and_no_network(launch, monkeypatch, tmp_path):
    hub = Hub({})
    for name, value in hub.environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    hub.close()
    app = launch(shipped_lessons()[0])
    lessons = app.window.lessons
    player = lessons.player
    for course in COURSES:
        first, *_, last = lessons_of(course)
        app.menu("Lessons", course, lessonfile.read_title(first))
        lessons.bar.previous.trigger()
        for path in lessons_of(course):
            lesson = lessonfile.read(path)
            for page in lesson.pages:
                app.explore.refresher.flush()
                assert not app.inspection.questions.open
                assert (lessons.bar.title.text(), lessons.bar.caption.text()) == (lesson.title, page.caption)
                if isinstance(page, TracePage):
                    assert app.inspection.trace == lessonfile.shown_trace(page.view, lesson.entries(page))
                    assert current_view(app.explore) == page.view
                assert not any((app.session.busy, app.problem, app.window.library.downloads.queue))
                is_between = page is lesson.pages[-1] and path != last
                assert lessons.bar.next.text() == ("&Next lesson" if is_between else "&Next page")
                lessons.bar.next.trigger()
        assert (player.path, player.page) == (last, lesson.pages[-1])


def test_each_lesson_is_in_one_course_and_leads_back_to_the_one_before(app, lessons):
    assert sorted(shipped_lessons()) == sorted(shipped_lessons()[0].parent.iterdir())
    lessons.open(named("reversed"))
    lessons.bar.previous.trigger()
    assert (lessons.bar.title.text(), lessons.bar.count.text()) == ("The bottleneck", "3 of 3")


def test_the_noisy_channel_follows_its_weights_and_exports(app, lessons, tmp_path):
    lessons.open(named("noisy-channel"))
    page, exhibit = lessons.player.page, lessons.player.exhibit
    for card, weight in zip(exhibit.cards, (0.5, 2, 1, -1), strict=True):
        card.set_weight(weight)
    scores = {
        each.text: 0.5 * each.log_prob + 2 * channel.log_prob + fluency.log_prob - len(each.tokens)
        for each, channel, fluency in zip(
            app.session.trace.hypotheses, page.channel, page.fluency, strict=True
        )
    }
    assert [each.hypothesis.text for each in exhibit.table.ranked] == sorted(scores, key=scores.get)[::-1]
    caption, views = exhibit.figure()
    export(tmp_path / "a.svg", caption, *views)
    assert f"{-max(scores.values()):.2f}" in (tmp_path / "a.svg").read_text("utf-8")
    lessons.bar.again.trigger()
    assert exhibit.weights == page.weights


def test_a_presentation_goes_on_in_the_lab_and_returns_to_the_lesson(app, lessons):
    window = app.window
    lessons.open(named("bottleneck"))
    window.presentation.enter()
    zoom = appearance().zoom
    lessons.bar.again.trigger()
    assert (window.workspaces.name, window.isFullScreen(), window.menuBar().isVisible()) == (
        "Lab",
        True,
        True,
    )
    press(app, Qt.Key.Key_PageDown)
    assert (window.workspaces.name, lessons.player.index) == ("Explore", 1)
    assert (appearance().zoom, window.menuBar().isVisible()) == (zoom, False)


def test_a_page_runs_live_and_goes_back_to_its_recording(app, lessons):
    app.window.open_file(named("nucleus"))
    recorded = app.session.trace
    lessons.bar.again.trigger()
    app.settle()
    assert app.session.trace is not recorded
    assert app.session.trace.best.text == recorded.best.text
    assert lessons.bar.origin.text().startswith("Live")
    lessons.bar.again.trigger()
    assert app.session.trace is recorded


def test_ibm_model_1_trains_live_to_the_figure_in_the_caption(app, lessons):
    app.window.open_file(named("ibm"))
    lessons.player.turn_to(2)
    rows = lessons.player.exhibit.ibm1.tables[0].rows
    app.wait(rows.topLevelItemCount)
    best = rows.topLevelItem(0)
    assert best.text(0) == "kleines"
    assert best.text(rows.columnCount() - 1) in lessons.bar.caption.text()
    app.window.open_file(named("ibm").with_name("absent.beamlesson"))
    assert app.window.alert.isVisible()
    lessons.player.leave()
    assert app.explore.isVisible()


def test_leaving_a_lesson_brings_back_the_users_work(app, lessons):
    app.explore.change(target="fr", decoding=Decoding(beams=3, seed=1))
    trace = app.translate("Good morning.")
    app.inspection.choose(trace.hypotheses[1].node)
    app.inspection.seek(2)
    app.panels.docks[1].hide()
    setup, view, result = app.session.setup, current_view(app.explore), app.explore.translation.result()
    for part in ("decoder", "pivot"):
        app.window.open_file(named(part))
    assert app.source.text != "Good morning."
    lessons.bar.leave.trigger()
    app.settle()
    assert (app.source.text, app.session.setup, current_view(app.explore)) == ("Good morning.", setup, view)
    assert app.explore.translation.result() == result == trace.hypotheses[1].text
    assert [dock.isVisible() for dock in app.panels.docks[:3]] == [True, False, True]


def test_closing_while_presenting_a_lesson_saves_the_users_own_settings(launch, tmp_path):
    save_preferences(tmp_path / "settings.json", Preferences(text="Mine.", zoom=1.1, inspect=False))
    launch().window.close()
    before, _ = load_preferences(tmp_path / "settings.json")
    app = launch(named("decoder"))
    app.window.presentation.enter()
    app.window.lessons.bar.next.trigger()
    app.window.lessons.bar.again.trigger()
    app.window.close()
    after, _ = load_preferences(tmp_path / "settings.json")
    assert (after.text, after.setup, after.zoom) == ("Mine.", before.setup, 1.1)
    assert (after.inspect, after.subwords) == (False, False)
    again = launch()
    again.explore.inspect.trigger()
    assert not again.window.isFullScreen()
    assert all(each.isVisible() for each in (again.toolbar, *again.panels.docks[:5]))


@pytest.mark.parametrize("key", [Qt.Key.Key_Escape, Qt.Key.Key_F11])
def test_presenting_by_the_keyboard(app, lessons, key):
    window, size = app.window, app.window.size()
    window.open_file(named("greedy"))
    press(app, Qt.Key.Key_F11)
    assert window.isFullScreen()
    assert not any(each.isVisible() for each in (window.menuBar(), window.status, app.toolbar))
    up, down = Qt.Key.Key_PageUp, Qt.Key.Key_PageDown
    for turn, index in ((down, 1), (up, 0), (down, 1), (down, 2)):
        press(app, turn)
        assert lessons.player.index == index
    app.settle()
    press(app, Qt.Key.Key_F8)  # Its menu is hidden.
    assert app.inspection.cursor == lessons.player.page.view.step + 1
    appearance().apply("light", 1.7)
    app.explore.stop.setEnabled(True)  # As during a search, when Esc would stop that.
    press(app, key)
    assert (window.isFullScreen(), appearance().zoom, app.explore.stop.shortcut()) == (False, 1.0, "Esc")
    assert all(each.isVisible() for each in (window.menuBar(), window.status, app.toolbar, lessons.bar))
    app.qtbot.waitUntil(lambda: window.size() == size and window.minimumWidth() > 1)


def test_presenting_without_a_lesson_shows_one_panel_and_then_all_again(app, lessons):
    app.translate("Country")
    app.window.presentation.enter()
    assert enlarged_panel(app.explore) == "tree"
    app.choose(lessons.bar.controls.panel, "Confidence")
    assert [dock.windowTitle() for dock in app.panels.docks if dock.isVisible()] == ["Confidence"]
    app.window.presentation.leave()
    assert all(dock.isVisible() for dock in app.panels.docks[:5])
    assert not lessons.bar.isVisible()


def test_making_saving_and_opening_a_lesson(app, lessons, tmp_path):
    editor = lessons.editor
    lessons.add_page.trigger()
    assert "Translate a sentence first" in editor.problem.label.text()
    app.translate("Good morning. Thank you.")
    for sentence, step, caption in ((0, 1, "one"), (1, 2, "<b>two</b>"), (1, 3, "three")):
        app.session.inspect(sentence)
        app.inspection.seek(step)
        lessons.add_page.trigger()
        app.qtbot.keyClicks(editor.caption, caption)
    editor.remove.click()
    editor.up.click()
    assert not editor.save_to(tmp_path / "absent" / "Talk.beamlesson")
    assert editor.save_to(tmp_path / "Talk.beamlesson")
    app.window.open_file(tmp_path / "Talk.beamlesson")
    assert (lessons.bar.title.text(), lessons.bar.count.text()) == ("Talk", "1 of 2")
    assert (lessons.bar.caption.text(), app.source.text, app.inspection.cursor) == (
        "<b>two</b>",
        "Thank you.",
        2,
    )
    lessons.edit.trigger()
    editor.remove.click()
    assert (lessons.bar.caption.text(), app.source.text, app.inspection.cursor) == ("one", "Good morning.", 1)


def test_an_unsaved_lesson_is_not_lost_unasked(app, lessons, monkeypatch):
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Cancel)
    app.window.open_file(named("greedy"))
    lessons.add_page.trigger()
    lessons.edit.trigger()
    assert not app.window.close()
    assert len(lessons.editor.lesson.pages) == 1


def test_a_damaged_lesson_is_explained_and_the_text_kept(app, lessons, fixtures, tmp_path):
    app.translate("Country")
    (tmp_path / "a.beamlesson").write_bytes((fixtures / "v1.beamlesson").read_bytes()[:5000])
    app.window.open_file(tmp_path / "a.beamlesson")
    assert "a.beamlesson is damaged or is not a lesson file" in app.window.alert.label.text()
    assert (app.source.text, lessons.player.lesson) == ("Country", None)
