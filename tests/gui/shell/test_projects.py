"""No way of opening a file destroys work, or passes old work off as new."""

import pytest
from PySide6.QtCore import Qt

from beamscope.engine.document.workbench import Workbench
from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import Corpus
from beamscope.gui.document import delivery

TERMS = "We sell boats.\n\nThe warranty lasts {} months.\n"
TMX = """<tmx version="1.4"><header srclang="en"/><body><tu>
<tuv xml:lang="en"><seg>We sell boats.</seg></tuv><tuv xml:lang="de"><seg>Boote!</seg></tuv>
</tu></body></tmx>"""


@pytest.fixture
def source(tmp_path):
    (path := tmp_path / "terms.txt").write_text(TERMS.format(24))
    return path


def start(app, source):
    app.window.open_file(source)
    desk = app.window.projects.document
    app.click(desk.dialog.start)
    return desk


def confirm_all(desk):
    for row, text in zip(list(desk.bench.rows), ("Wir verkaufen Boote.", "24 Monate Garantie."), strict=True):
        desk.editing.run(lambda bench, row=row, text=text: bench.edit(row, text, "confirmed"))


def test_a_second_window_waits_its_turn(launch, source, tmp_path):
    first = launch()
    confirm_all(start(first, source))
    Project.create(test_set := tmp_path / "set.beamproject", Corpus(["a"]), "en", "de").close()
    second = launch()
    desk = second.window.projects.document
    assert (desk.bench, "open in another Beamscope window" in desk.alert.label.text()) == (None, True)
    for app in (first, first, second):
        app.window.open_file(test_set)
    assert first.window.projects.evaluate.alert.isHidden()
    assert "open in another" in second.window.projects.evaluate.alert.label.text()
    first.window.close()
    second.window.workspaces.go_to("Document")
    second.press(desk.alert, "Try again")
    assert [row.state for row in desk.bench.rows] == ["confirmed"] * 2


def test_no_click_in_the_dialog_destroys_work(launch, source):
    app = launch()
    confirm_all(desk := start(app, source))
    before = list(desk.bench.rows)
    app.window.open_file(source)
    assert desk.dialog.notice.height() >= desk.dialog.notice.heightForWidth(desk.dialog.notice.width())
    app.qtbot.mouseDClick(desk.dialog.start, Qt.MouseButton.LeftButton)
    assert desk.bench.rows == before
    desk.dialog.reject()
    app.window.open_file(source)
    app.click(desk.dialog.afresh)
    kept = desk.bench.project.replaced
    assert kept.name in desk.notice.label.text()
    assert (desk.bench.confirmed(), Workbench.open(kept, snapshot=True).rows) == ([], before)


def test_a_revised_source_is_named_and_taken(launch, source, monkeypatch):
    app = launch()
    confirm_all(desk := start(app, source))
    assert "ready to export" in desk.status.label.text()
    source.write_text(TERMS.format(36))
    questions = []
    monkeypatch.setattr(delivery, "confirmed", lambda _, question, __: questions.append(question))
    desk.delivery.translation.trigger()
    assert "terms.txt has changed" in questions[0]
    app.window.close()
    desk = (app := launch()).window.projects.document
    assert desk.outdated.isVisible()
    assert "ready to export" not in desk.status.label.text()
    app.press(desk.outdated, "Use the new version")
    assert [(row.source, row.state) for row in desk.bench.rows] == [
        ("We sell boats.", "confirmed"),
        ("The warranty lasts 36 months.", "new"),
    ]
    assert desk.outdated.isHidden()


def test_other_files_are_named_and_a_memory_is_offered(launch, source):
    app = launch()
    (memory := source.with_name("old.tmx")).write_text(TMX)
    app.window.open_file(memory)
    assert "is a translation memory" in app.window.projects.document.notice.label.text()
    desk = start(app, source)
    app.press(desk.notice, "Add the memory old.tmx")
    assert desk.bench.rows[0].target == "Boote!"
    app.window.open_file(memory)
    assert [button.text() for button in desk.notice.buttons] == ["Add it as a memory"]
    (page := source.with_name("page.rst")).write_text("<p>Hello.</p>")
    app.window.open_file(page)
    assert "is reStructuredText, which is not a format that Beamscope reads" in desk.alert.label.text()
    app.press(desk.alert, "Open it as plain text")
    app.click(desk.dialog.start)
    assert desk.bench.title == "page.rst"
